// Buffers that are not as expected, where their elements came from, and the story of a schedule.

function expectationNote({ buffer, file, passed, mismatches, largest_error: largest, rtol, atol, first, pattern = [] }) {
  const measure = `The largest error is ${largest}, with rtol ${rtol} and atol ${atol}.`;
  if (passed) return el("div.note", el("p", el("code", buffer), ` matches ${file}. ${measure}`));
  return el(
    "div.note.error",
    el("p", el("b", "error "), el("code", buffer), ` differs from ${file} in ${grouped(mismatches)} of its elements. ${measure}`),
    pattern.map((remark) => el("p", remark)),
    table(["element", "is", "expected"], first.map((it) => [it.index, it.got, it.expected])),
  );
}

const expectationsSection = (expectations) => expectations.length > 0 && section("Expected values", expectations.map(expectationNote));

function explanation({ element, value, steps }) {
  const operand = (verb, it) => el("div", `${verb} `, el("code", it.place), ` = ${it.value}, ${it.origin}`, it.reach > 0 && `, and others up to ${grouped(it.reach)} on`);
  const row = (step, index) => [
    index + 1,
    step.text,
    [
      step.operands.map((it) => operand("reads", it)),
      step.has_more_operands && el("div", "and earlier loads, which are not listed"),
      step.erased && operand("erases", step.erased),
      step.scalar !== null && el("div", `with the scalar ${step.scalar}`),
    ],
    [step.call, " ", sourceLink(step), step.pass && `, pass ${grouped(step.pass)}`],
  ];
  const way = steps.length > 0 ? table(["step", "what happens", "from", "where"], steps.map(row)) : el("p", "No write reached it.");
  return [el("h3", el("code", element), ` is ${value}`), way];
}

const explainedSection = (explained) => explained.length > 0 && section("Explained", el("p.faint", "The last write comes first."), explained.map(explanation));

const storyTable = (story) => table(["step", "what happens", "line"], story.map((step, place) => [place + 1, step.text, sourceLink(step.location)]));
