// The user's source, annotated with cycles and findings.

const DATA = JSON.parse(document.getElementById("data").textContent);
/** The row of each line that is on the page, by file and then by line. */
const sourceRows = new Map();

const placeName = ({ file, line }) => `${file.split("/").at(-1)}:${line}`;

function goToLine({ file, line }) {
  const row = sourceRows.get(file)?.[line - 1];
  document.querySelector(".chosen")?.classList.remove("chosen");
  row?.classList.add("chosen");
  row?.scrollIntoView({ block: "center" });
}

function sourceLink(location) {
  if (!location) return null;
  const onclick = (event) => {
    event.preventDefault();
    goToLine(location);
  };
  return el("a.place", { href: "#source", title: location.file, onclick }, placeName(location));
}

function annotations(line, cycles) {
  const critical = sum(Object.values(line?.critical ?? {}));
  const busy = Object.entries(line?.busy ?? {}).sort((one, other) => other[1] - one[1]);
  const title = busy.map(([pipe, time]) => `${pipe} ${grouped(time)}`).join(", ");
  return [
    el("td", critical >= cycles / 200 && meter(critical / cycles, RED)),
    el("td", { title, style: { color: PIPE_COLOURS[busy[0]?.[0]] } }, busy.length > 0 && `${busy[0][0]} ${grouped(sum(busy.map((it) => it[1])))}`),
    el("td", line?.stalled > 0 && grouped(line.stalled)),
  ];
}

/** The files that `findings` or `profile` point into. There need be no profile. */
function sourceSection(findings, profile) {
  const flagged = findings.flatMap((finding) => finding.locations);
  sourceRows.clear();
  const files = DATA.sources.map(({ file, text }) => {
    const byLine = (places) => new Map(places.filter((it) => it.file === file).map((it) => [it.line, it]));
    const [lines, flags] = [byLine(profile?.lines ?? []), byLine(flagged)];
    if (profile && lines.size + flags.size === 0) return null;
    if (text === null) return el("p.faint", `${file} could not be read.`);
    const rows = text.trimEnd().split(/\r?\n/).map((code, index) => {
      const cells = profile && annotations(lines.get(index + 1), profile.critical_path.cycles);
      return el(flags.has(index + 1) ? "tr.flagged" : "tr", { title: flags.get(index + 1)?.label ?? "" }, cells, el("td", index + 1), el("td", code));
    });
    sourceRows.set(file, rows);
    const header = profile && el("tr", ["critical path", "busy", "stalled", "", ""].map((title) => el("th", title)));
    return [el("h3", file), el("div.scroll", el("table.source", header, rows))];
  });
  const note = profile && el("p.faint", "Busy and stalled cycles are summed over all cores. Scalar time is sampled.");
  return files.some(Boolean) && section("Source", note, files);
}
