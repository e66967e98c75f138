// Builds elements. Strings only ever become text nodes, so source text and names cannot become markup.

const PIPE_COLOURS = {
  scalar: "#7a8595", vector: "#2e9e63", cube: "#8b5cc7", mte1: "#b8962e", mte2: "#2b7bd3", mte3: "#e8832a", fixpipe: "#1fa3ad",
};
const RED = "#c62828";
const GREEN = "#2e9e63";
const BLUE = "#2b7bd3";
const GREY = "#b4bcc8";

/** `el("td.faint", {title: "x"}, "text", child)`. The properties may be left out, and so may any child. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { style, ...properties } = children.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

const grouped = (number) => Math.round(number).toLocaleString("en-US");
const percent = (share) => `${Math.round(100 * share)}%`;
const precise = (number) => (number >= 1000 ? grouped(number) : String(Number(number.toPrecision(3))));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const distinct = (items) => [...new Set(items)];

function section(title, ...children) {
  return el("section", { id: title.toLowerCase().replaceAll(" ", "-") }, el("h2", title), children);
}

/** Replaces the page's sections, and lists them in the header. */
function show(...sections) {
  dropCharts();
  const shown = sections.filter(Boolean);
  document.querySelector("main").replaceChildren(...shown);
  const links = shown.map((it) => el("a", { href: `#${it.id}` }, it.firstChild.textContent));
  document.querySelector("nav").replaceChildren(...links);
}

function table(titles, rows) {
  const header = el("tr", titles.map((title) => el("th", title)));
  return el("div.scroll", el("table", header, rows.map((row) => el("tr", row.map((cell) => el("td", cell))))));
}

/** Headline figures, from pairs of a name and a value. */
function figures(...pairs) {
  return el("div.figures", pairs.map(([name, value]) => el("div", el("span.faint", name), el("b", value))));
}

function meter(share, colour = BLUE) {
  const filled = el("span", { style: { width: percent(Math.min(share, 1)), background: colour } });
  return el("span.metered", el("span.meter", filled), percent(share));
}

function legend(pairs) {
  return el("p", pairs.map(([name, background]) => [el("span.key", el("i", { style: { background } }), name), " "]));
}

/** A drop-down list that calls `onChoose` with the index of the choice. */
function chooser(label, names, onChoose, chosen = 0) {
  const list = el("select", { onchange: () => onChoose(list.selectedIndex) }, names.map((name) => el("option", name)));
  list.selectedIndex = chosen;
  return el("label", `${label} `, list);
}

const tip = document.body.appendChild(el("div.tip", { hidden: true }));

/** Shows `text` beside the mouse, or hides the tip if there is none. */
function showTip(event, text) {
  tip.hidden = !text;
  tip.textContent = text ?? "";
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}
