// The kinds of chart, over uPlot.

const AXIS = { stroke: "#66707f", grid: { stroke: "#eceef2", width: 1 }, ticks: { show: false }, font: "11px system-ui, sans-serif", labelFont: "12px system-ui, sans-serif" };
const SERIES_COLOURS = [BLUE, "#e8832a", GREEN, "#8b5cc7", "#1fa3ad", "#b8962e", "#d45b9c", "#7a8595"];

const charts = new Map();
const resizer = new ResizeObserver((entries) => entries.forEach(({ target }) => charts.get(target)?.fit()));

/** Forgets the charts that are no longer on the page, once the new ones are. */
function dropCharts() {
  queueMicrotask(() => {
    for (const [holder, { plot }] of charts) {
      if (holder.isConnected) continue;
      plot.destroy();
      resizer.unobserve(holder);
      charts.delete(holder);
    }
  });
}

/** An element that holds a chart of its own width. `describe(plot, x, y)` gives the tip at a position in pixels. */
function chart(options, data, describe) {
  const holder = el("div.chart");
  const defaults = { width: 600, height: 280, legend: { show: false }, cursor: { show: false }, padding: [16, 24, 0, 0] };
  const plot = new uPlot({ ...defaults, ...options }, data, holder);
  const fit = () => holder.clientWidth && holder.clientWidth !== plot.width && plot.setSize({ width: holder.clientWidth, height: plot.height });
  plot.over.addEventListener("mousemove", (event) => showTip(event, describe?.(plot, event.offsetX, event.offsetY)));
  plot.over.addEventListener("mouseleave", (event) => showTip(event, null));
  charts.set(holder, { plot, fit });
  resizer.observe(holder);
  return holder;
}

/** An axis with a place for each of `names`, which labels as many as fit. */
function categories(names, label, more = {}) {
  const vertical = more.scale === "y";
  // Two neighbours each reach half their width towards the other.
  const pairs = names.map((name, index) => String(name).length + String(names[index + 1] ?? name).length);
  const space = vertical ? 16 : 6 + 3 * pairs.slice(0, -1).reduce((most, letters) => Math.max(most, letters), 2);
  const splits = (plot) => {
    const step = Math.ceil((names.length * space * uPlot.pxRatio) / (vertical ? plot.bbox.height : plot.bbox.width));
    return names.map((_, index) => index).filter((index) => index % Math.max(step, 1) === 0);
  };
  const values = (_, indices) => indices.map((index) => String(names[index]));
  return { ...AXIS, label, grid: { show: false }, size: vertical ? 60 : 28, splits, values, ...more };
}

const categoryScale = (names) => ({ time: false, range: () => [-0.5, names.length - 0.5] });
const fromZero = { range: (_, least, most) => [0, 1.08 * (most || 1)] };
const valueAxis = (label) => ({ ...AXIS, label, size: 60, values: (_, values) => values.map((it) => (it === null ? "" : precise(it))) });

/** Groups of bars. Each series has a `name`, a `colour` or `colours`, and a value for each of `names`. */
function barChart(names, series, label, title) {
  const width = 0.8 / series.length;
  const draw = (plot) => series.forEach(({ values, colour, colours }, place) => values.forEach((value, index) => {
    const [left, right] = [place, place + 1].map((it) => plot.valToPos(index - 0.4 + it * width, "x", true));
    const [top, bottom] = [value ?? 0, 0].map((it) => plot.valToPos(it, "y", true));
    plot.ctx.fillStyle = colours?.[index] ?? colour;
    plot.ctx.fillRect(left, top, Math.max(right - left - 1, 1), bottom - top);
  }));
  const describe = (plot, x) => {
    const index = Math.round(plot.posToVal(x, "x"));
    const known = series.filter((it) => it.values[index] !== null && it.values[index] !== undefined);
    return [names[index], ...known.map((it) => `${it.name}: ${precise(it.values[index])}`)].join("\n");
  };
  const options = {
    scales: { x: categoryScale(names), y: fromZero },
    axes: [categories(names, title), valueAxis(label)],
    series: [{}, ...series.map(() => ({ paths: () => null, points: { show: false } }))],
    hooks: { draw: [draw] },
  };
  const bars = chart(options, [names.map((_, index) => index), ...series.map((it) => it.values)], describe);
  return [bars, series.length > 1 && legend(series.map((it) => [it.name, it.colour]))];
}

/** A line for each series over `names`. Each series has a `name` and `values`, with null where there is none. */
function lineChart(names, series, label, title) {
  const colour = (index) => SERIES_COLOURS[index % SERIES_COLOURS.length];
  const describe = (plot, x) => {
    const index = Math.round(plot.posToVal(x, "x"));
    return [`${title}=${names[index]}`, ...series.map((it) => `${it.name}: ${it.values[index] ? precise(it.values[index]) : "none"}`)].join("\n");
  };
  const options = {
    height: 340,
    scales: { x: categoryScale(names), y: { distr: 3 } },
    axes: [categories(names, title), valueAxis(label)],
    series: [{}, ...series.map((_, index) => ({ stroke: colour(index), width: 2, points: { show: true, size: 7, fill: colour(index) } }))],
  };
  const lines = chart(options, [names.map((_, index) => index), ...series.map((it) => it.values)], describe);
  return [lines, legend(series.map((it, index) => [it.name, colour(index)]))];
}

/** The same for chances. Each value has a `chance`, and the `low` and `high` ends of its interval. */
function chanceChart(names, series, label, title) {
  const colour = (index) => SERIES_COLOURS[index % SERIES_COLOURS.length];
  const percent = (share) => (100 * share).toFixed(1);
  const draw = (plot) => series.forEach(({ values }, place) => values.forEach((value, index) => {
    if (!value) return;
    const [top, bottom] = [value.high, value.low].map((it) => plot.valToPos(100 * it, "y", true));
    plot.ctx.fillStyle = colour(place);
    plot.ctx.fillRect(plot.valToPos(index, "x", true) - 1, top, 2, bottom - top);
  }));
  const describe = (plot, x) => {
    const index = Math.round(plot.posToVal(x, "x"));
    const words = (value) => (value ? `${percent(value.chance)}% (${percent(value.low)} to ${percent(value.high)})` : "none");
    return [`${title}=${names[index]}`, ...series.map((it) => `${it.name}: ${words(it.values[index])}`)].join("\n");
  };
  const options = {
    height: 340,
    scales: { x: categoryScale(names), y: { range: () => [0, 104] } },
    axes: [categories(names, title), valueAxis(label)],
    series: [{}, ...series.map((_, index) => ({ stroke: colour(index), width: 2, points: { show: true, size: 7, fill: colour(index) } }))],
    hooks: { draw: [draw] },
  };
  const lines = chart(options, [names.map((_, index) => index), ...series.map((it) => it.values.map((value) => value && 100 * value.chance))], describe);
  return [lines, legend(series.map((it, index) => [it.name, colour(index)]))];
}

/** A map of coloured cells. `cell(column, row)` gives a `colour` and a `text`, or nothing. */
function cellChart(columns, rows, cell, titles) {
  const draw = (plot) => rows.forEach((_, row) => columns.forEach((_, column) => {
    const [left, right] = [column - 0.5, column + 0.5].map((it) => plot.valToPos(it, "x", true));
    const [top, bottom] = [row - 0.5, row + 0.5].map((it) => plot.valToPos(it, "y", true));
    const { colour = "#fff", mark = "" } = cell(column, row) ?? {};
    Object.assign(plot.ctx, { fillStyle: colour, textAlign: "center", textBaseline: "middle" });
    plot.ctx.fillRect(left, top, Math.max(right - left - 1, 1), Math.max(bottom - top - 1, 1));
    plot.ctx.fillStyle = "#1d2430";
    if (plot.ctx.measureText(mark).width < right - left && bottom - top > 11) plot.ctx.fillText(mark, (left + right) / 2, (top + bottom) / 2);
  }));
  const options = {
    height: Math.min(rows.length * 24, 600) + 80,
    scales: { x: categoryScale(columns), y: { ...categoryScale(rows), dir: -1 } },
    axes: [categories(columns, titles[0]), categories(rows, titles[1], { scale: "y" })],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: { draw: [draw] },
  };
  const describe = (plot, x, y) => cell(Math.round(plot.posToVal(x, "x")), Math.round(plot.posToVal(y, "y")))?.text;
  return chart(options, [[0, 1], [0, 1]], describe);
}

/** One unit's operations a second against operations a byte, under the roofs of memory and L2. */
function roofline(unit, bytes, bandwidths) {
  const intensity = unit.amount / bytes;
  const knees = bandwidths.map(([, rate]) => unit.peak / rate);
  const xs = distinct([intensity, ...knees]).sort((one, other) => one - other);
  xs.unshift(xs[0] / 8);
  xs.push(xs.at(-1) * 8);
  const roofs = bandwidths.map(([, rate]) => xs.map((x) => Math.min(unit.peak, x * rate)));
  const colours = [BLUE, GREY];
  const options = {
    scales: { x: { time: false, distr: 3, range: () => [xs[0], xs.at(-1)] }, y: { distr: 3 } },
    axes: [{ ...valueAxis("operations for each byte of GM"), size: 28 }, valueAxis(`${unit.resource} Gop/s`)],
    series: [{}, ...colours.map((stroke) => ({ stroke, width: 2, points: { show: false } })), { stroke: RED, points: { show: true, size: 11, fill: RED } }],
  };
  const point = `this launch: ${precise(unit.achieved)} Gop/s at ${precise(intensity)} a byte`;
  const names = bandwidths.map(([name, rate], index) => [`${name}, ${precise(rate)} GB/s`, colours[index]]);
  return el("div", chart(options, [xs, ...roofs, xs.map((x) => (x === intensity ? unit.achieved : null))]), legend([...names, [point, RED]]));
}
