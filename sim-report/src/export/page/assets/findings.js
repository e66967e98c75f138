// Findings, with the bytes and the history of their cache lines.

/** Who wrote which bytes of the line, and which were lost. */
function linePicture({ bytes, owners, lost }) {
  const edges = [...owners.flatMap((owner) => owner.bytes), ...lost].flatMap(({ start, end }) => [start, end]);
  const cuts = distinct([0, bytes, ...edges]).sort((one, other) => one - other);
  const cells = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const covers = (ranges) => ranges.some((range) => range.start <= start && start < range.end);
    const writers = owners.filter((owner) => covers(owner.bytes));
    const title = `bytes ${start}..${end}: ${writers.map((it) => `block ${it.block} on ${it.core}`).join(", ") || "not written"}`;
    const kind = covers(lost) ? "span.lost" : writers.length > 0 ? "span.owned" : "span";
    return el(kind, { title, style: { flexGrow: end - start } }, writers.map((it) => it.block).join(","));
  });
  return [el("h3", `The line's ${bytes} bytes, by the block that wrote them`), el("div.cells", cells), legend([["kept", "#cfe3f7"], ["lost in this run", "#f8cfcf"]])];
}

/** A row for each core, with a bar from each read of the line to the write that follows it. */
function historyChart(accesses) {
  const cores = distinct(accesses.map((it) => it.core));
  const [first, last] = [accesses[0].cycle, accesses.at(-1).cycle];
  const margin = (last - first) / 30 + 1;
  const draw = (plot) => {
    const reads = new Map();
    for (const { core, cycle, writes } of accesses) {
      const [x, y, size] = [plot.valToPos(cycle, "x", true), plot.valToPos(cores.indexOf(core), "y", true), 4 * uPlot.pxRatio];
      plot.ctx.fillStyle = GREY;
      if (writes && reads.has(core)) plot.ctx.fillRect(reads.get(core) + size, y - size / 4, x - reads.get(core) - size, size / 2);
      plot.ctx.fillStyle = writes ? RED : BLUE;
      plot.ctx.fillRect(x - size, y - size, 2 * size, 2 * size);
      if (writes) reads.delete(core);
      else reads.set(core, x);
    }
  };
  const options = {
    height: 16 * cores.length + 80,
    scales: { x: { time: false, range: () => [first - margin, last + margin] }, y: { ...categoryScale(cores), dir: -1 } },
    axes: [{ ...valueAxis("cycle"), size: 28 }, categories(cores, undefined, { scale: "y" })],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: { draw: [draw] },
  };
  return el("div", chart(options, [[0, 1], [0, 1]]), legend([["reads from GM", BLUE], ["writes to GM", RED]]));
}

function lineHistory({ accesses, count }) {
  if (accesses.length === 0) return null;
  const rows = accesses.map((it) => [grouped(it.cycle), it.core, it.block, it.instruction.name, sourceLink(it.instruction.location)]);
  const listed = table(["cycle", "core", "block", "access", "line"], rows);
  listed.style.maxHeight = `${Math.max(16 * distinct(accesses.map((it) => it.core)).length + 100, 200)}px`;
  const extent = count > accesses.length ? `: the first ${accesses.length} of ${grouped(count)} accesses` : "";
  return [el("h3", `The line's history in this run${extent}`), el("div.columns.history", historyChart(accesses), listed)];
}

function findingNote(finding) {
  const places = finding.locations.map((it) => el("p", `(${it.number}) `, sourceLink(it), ` ${it.label}`));
  // The picture replaces the note that draws the line in characters.
  const notes = finding.notes.filter((note) => !finding.cache_line || !note.includes("\n"));
  return el(
    `div.note.finding.${finding.severity}`,
    el("p", el("b", `${finding.severity}[${finding.kind}] `), finding.message, finding.products && el("span.faint", ` on ${finding.products.join(", ")}`)),
    places,
    notes.map((note) => el(note.includes("\n") ? "pre" : "p", note)),
    finding.count > 1 && el("p", `This happened ${grouped(finding.count)} times.`),
    el("p", el("b", "help "), finding.help),
    finding.cache_line && linePicture(finding.cache_line),
    finding.history && lineHistory(finding.history),
  );
}

function findingsSection(findings) {
  return findings.length > 0 && section("Findings", findings.map(findingNote));
}
