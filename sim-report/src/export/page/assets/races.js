// The pages of `explore` and `align`.

const MOST_OUTCOMES = 256;
const MOST_ELEMENTS = 128;
const SAFE = "#a8dcbd";
const UNSAFE = "#f0a3a3";

const safetyCell = (it, place) => it && {
  colour: it.safe ? SAFE : UNSAFE, mark: it.safe ? "" : "×", text: `${place}: ${it.safe ? "safe" : it.findings.join(", ")}`,
};
const safetyLegend = () => legend([["safe under any timing", SAFE], ["× can lose data", UNSAFE]]);

/** The elements in which the outcomes differ, or the first ones if they do not. */
function differingElements(outcomes) {
  const all = Object.entries(outcomes[0]?.buffers ?? {}).flatMap(([name, values]) => values.map((_, index) => ({ name, index })));
  const differing = all.filter(({ name, index }) => outcomes.some((it) => it.buffers[name][index] !== outcomes[0].buffers[name][index]));
  return (differing.length > 0 ? differing : all).slice(0, MOST_ELEMENTS);
}

function outcomesChart(outcomes) {
  const elements = differingElements(outcomes);
  const values = elements.map(({ name, index }) => outcomes.map((outcome) => outcome.buffers[name][index]));
  const ranks = values.map((column) => distinct(column).sort((one, other) => one - other));
  const names = elements.map(({ name, index }) => `${name}[${index}]`);
  const cell = (column, row) => {
    const value = values[column]?.[row];
    const depth = ranks[column]?.indexOf(value) / Math.max(ranks[column]?.length - 1, 1);
    return value === undefined ? null : { colour: `rgba(43, 123, 211, ${0.08 + 0.5 * depth})`, mark: String(value), text: `outcome ${row + 1}: ${names[column]} = ${value}` };
  };
  const note = el("p.faint", `Up to ${MOST_ELEMENTS} elements in which the outcomes differ. In each column, darker is larger.`);
  return elements.length > 0 && [cellChart(names, outcomes.map((_, index) => index + 1), cell, [undefined, "outcome"]), note];
}

function storySection(outcomes) {
  const holder = el("div");
  const choose = (index) => {
    const { schedule, story } = outcomes[index];
    const steps = story.map((step, place) => [place + 1, step.text, sourceLink(step.location)]);
    holder.replaceChildren(el("p", "Replay it with ", el("code", `--schedule ${schedule}`)), steps.length > 0 ? table(["step", "what happens", "line"], steps) : "");
  };
  choose(0);
  return section("Schedules", el("div.controls", chooser("Outcome", outcomes.map((_, index) => index + 1), choose)), holder);
}

function linesSection(lines, lost) {
  const rows = lines.map((line) => [line.elements, line.blocks.join(", "), line.description]);
  const places = (ranges) => ranges.map(({ buffer, start, end }) => `${buffer}[${start}..${end}]`).join(", ");
  const losses = Object.entries(lost).filter(([, ranges]) => ranges.length > 0);
  return section("Contested lines", table(["elements", "blocks", "outcomes"], rows), losses.map(([when, ranges]) => el("p", `${when} lost: ${places(ranges)}`)));
}

function explorePage({ product, outcomes, total_outcomes: total, at_most: most, lines, lost, exhaustive, runs, states, notes, losses, findings }) {
  // Totals are text, since they can be too large for a number.
  const count = [total ?? outcomes.length, most].filter((it) => it !== undefined).map((it) => BigInt(it).toLocaleString("en")).join(" to ");
  const shown = outcomes.slice(0, MOST_OUTCOMES);
  const counts = runs && barChart(shown.map((_, index) => index + 1), [{ name: "runs", colour: BLUE, values: shown.map((it) => it.count) }], "runs", "outcome");
  const chances = { name: "% of runs", colour: RED, values: losses.map((loss) => 100 * loss.chance) };
  show(
    section(
      "Summary",
      figures(["product", product], ["outcomes", count], [runs ? "runs" : "states", grouped(runs ?? states)], ["exhaustive", exhaustive ? "yes" : "no"]),
      notes.map((note) => el("p.faint", note)),
    ),
    lines?.length > 0 && linesSection(lines, lost),
    shown.length > 0 && section("Outcomes", Number(total ?? outcomes.length) > shown.length && el("p", `${shown.length} of them are shown.`), outcomesChart(shown), counts),
    losses.length > 0 && section("Losses", barChart(losses.map((loss) => `${loss.buffer}[${loss.index}]`), [chances], "% of runs that lose it")),
    shown.length > 0 && storySection(shown),
    findingsSection(findings),
    sourceSection(findings),
  );
}

function alignPage(map) {
  const [strides, offsets] = ["stride", "offset"].map((field) => distinct(map.cells.map((cell) => cell[field])));
  const cells = new Map(map.cells.map((cell) => [`stride ${cell.stride}, offset ${cell.offset}`, cell]));
  const cell = (column, row) => {
    const place = `stride ${strides[row]}, offset ${offsets[column]}`;
    return safetyCell(cells.get(place), place);
  };
  show(
    section("Summary", figures(
      ["product", map.product], ["line", `${map.line_bytes} bytes`], ["blocks", map.blocks], ["each stores", `${map.bytes} bytes`],
      ["smallest safe stride, aligned", map.smallest_safe_stride ?? "none"], ["at any offset", map.smallest_safe_stride_at_any_offset ?? "none"],
    )),
    section("Map", cellChart(offsets, strides, cell, ["offset in bytes", "stride in bytes"]), safetyLegend()),
  );
}

function placementPage({ product, line_bytes: line, verdict, shifts, shared_lines: shared, findings }) {
  const [buffers, offsets] = ["buffer", "offset"].map((field) => distinct(shifts.map((shift) => shift[field])));
  const cell = (column, row) => {
    const shift = shifts.find((it) => it.buffer === buffers[row] && it.offset === offsets[column]);
    return safetyCell(shift, `${buffers[row]} moved by ${offsets[column]} bytes`);
  };
  show(
    section("Summary", figures(["product", product], ["line", `${line} bytes`], ["verdict", verdict])),
    shifts.length > 0 && section("Placements", cellChart(offsets, buffers, cell, ["bytes past a line boundary"]), safetyLegend()),
    shared.length > 0 && section("Shared lines", table(["elements", "blocks"], shared.map((it) => [String(it.elements), it.blocks.join(", ")]))),
    findingsSection(findings),
    sourceSection(findings),
  );
}
