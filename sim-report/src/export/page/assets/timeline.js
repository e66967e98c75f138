// The zoomable timeline of cores and pipes.

const WAIT_COLOUR = "#e3c9a0";
/** Arrows are drawn when there are no more than this many to a pixel of width. */
const ARROWS_PER_PIXEL = 0.12;
/** The most cores that are drawn at once. */
const CORES_PER_VIEW = 144;
const LEAST_CYCLES = 20;

/** Fills a band with the slices of `track`: one by one if they are few, and otherwise by how much of each pixel they cover. */
function drawTrack(plot, track, top, height, colour, label) {
  const { ctx, bbox: { left, width }, scales: { x: { min, max } } } = plot;
  const [first, last] = track.within(min, max);
  const scale = width / (max - min);
  ctx.fillStyle = colour;
  if (last - first > width / 2) {
    for (let x = 0, before = track.coveredBefore(min); x < width; x += 2) {
      const covered = track.coveredBefore(min + (x + 2) / scale);
      ctx.globalAlpha = Math.min(0.2 + (0.8 * (covered - before) * scale) / 2, 1);
      if (covered > before) ctx.fillRect(left + x, top, 2, height);
      before = covered;
    }
    ctx.globalAlpha = 1;
    return;
  }
  for (let index = first; index < last; index++) {
    const from = Math.max((track.starts[index] - min) * scale, 0);
    const length = Math.min((track.starts[index] + track.lengths[index] - min) * scale, width) - from;
    if (length <= 0) continue;
    ctx.fillRect(left + from, top, length > 4 && label ? length - 1 : length, height);
    const text = length > 50 && label?.(track.values[index]);
    if (text && ctx.measureText(text).width < length - 8) {
      ctx.fillStyle = colour === WAIT_COLOUR ? "#1d2430" : "#fff";
      ctx.fillText(text, left + from + 4, top + height / 2 + 1);
      ctx.fillStyle = colour;
    }
  }
}

function drawArrow(ctx, [fromX, fromY], [toX, toY], head) {
  const angle = Math.atan2(toY - fromY, toX - fromX);
  ctx.moveTo(fromX, fromY);
  ctx.lineTo(toX, toY);
  for (const turn of [-0.45, 0.45]) {
    ctx.moveTo(toX, toY);
    ctx.lineTo(toX - head * Math.cos(angle + turn), toY - head * Math.sin(angle + turn));
  }
}

/** Draws an arrow from each set to its wait, for the cores that have few enough in view. */
function drawArrows(plot, { arrows: { ends, lengths, sources, targets }, lanes }, middles) {
  const { ctx, bbox, scales: { x: { min, max } } } = plot;
  const [first, last] = [countUpTo(ends, min), countUpTo(ends, max)];
  if (last - first > ARROWS_PER_PIXEL * bbox.width * distinct(lanes.map((lane) => lane.core)).length) return;
  ctx.beginPath();
  for (let index = first; index < last; index++) {
    const [from, to] = [middles.get(sources[index]), middles.get(targets[index])];
    const x = (cycle) => plot.valToPos(cycle, "x", true);
    if (from && to) drawArrow(ctx, [x(ends[index] - lengths[index]), from], [x(ends[index]), to], 5 * uPlot.pxRatio);
  }
  Object.assign(ctx, { strokeStyle: "rgba(29, 36, 48, .55)", lineWidth: uPlot.pxRatio });
  ctx.stroke();
}

function drawLanes(plot, timeline, lanes, instructions) {
  const { ctx, bbox } = plot;
  const [row, middles, ratio] = [bbox.height / lanes.length, new Map(), uPlot.pxRatio];
  const label = (instruction) => row > 16 * ratio && instructions[instruction].name;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  Object.assign(ctx, { textAlign: "left", textBaseline: "middle", font: `${10 * ratio}px system-ui, sans-serif` });
  lanes.forEach((lane, place) => {
    const [top, height] = [bbox.top + place * row + 2 * ratio, row - 6 * ratio];
    ctx.fillStyle = GREY;
    if (lane.core !== lanes[place - 1]?.core) ctx.fillRect(bbox.left, top - 2 * ratio, bbox.width, 1);
    drawTrack(plot, lane.sync, top, height, WAIT_COLOUR, label);
    drawTrack(plot, lane.work, top, height, PIPE_COLOURS[lane.pipe], label);
    drawTrack(plot, lane.critical, top + height, 3 * ratio, RED);
    middles.set(lane.index, top + height / 2);
  });
  drawArrows(plot, timeline, middles);
  ctx.restore();
}

/** The chart of `lanes`. `view` holds the cycles in sight, which outlive it. */
function lanesChart(timeline, lanes, instructions, view) {
  const names = lanes.map((lane) => `${lane.core} ${lane.pipe}`);
  const sliceAt = (plot, x, y) => {
    const [lane, cycle] = [lanes[Math.round(plot.posToVal(y, "y"))], plot.posToVal(x, "x")];
    const track = [lane?.work, lane?.sync].find((it) => it?.at(cycle) >= 0);
    const index = track?.at(cycle);
    return track && { lane, cycle, start: track.starts[index], length: track.lengths[index], ...instructions[track.values[index]] };
  };
  const describe = (...position) => {
    const it = sliceAt(...position);
    const critical = it?.lane.critical.at(it.cycle) >= 0 ? "\non the critical path" : "";
    return it && `${it.lane.core} ${it.lane.pipe}: ${it.name}\n${grouped(it.length)} cycles from ${grouped(it.start)}\n${it.location ? placeName(it.location) : ""}${critical}`;
  };
  const options = {
    height: lanes.length * (lanes.length > 24 ? 14 : 24) + 44,
    padding: [0, 24, 4, 0],
    cursor: { y: false, points: { show: false }, drag: { x: true, dist: 4, setScale: false }, bind: { dblclick: () => null } },
    scales: { x: { time: false, range: () => [view.from, view.to] }, y: { ...categoryScale(names), dir: -1 } },
    axes: [
      { ...AXIS, side: 0, size: 30, space: 90, values: (_, cycles) => cycles.map(grouped) },
      categories(names, undefined, { scale: "y", size: 100, splits: () => names.map((_, index) => index) }),
    ],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: {
      draw: [(plot) => drawLanes(plot, timeline, lanes, instructions)],
      setSelect: [(plot) => {
        const { left, width } = plot.select;
        plot.setSelect({ width: 0, height: 0 }, false);
        if (width > 0) view.set(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
      }],
    },
  };
  const holder = chart(options, [[0, view.end], [0, 1]], describe);
  const { plot } = charts.get(holder);
  view.redraw = () => plot.setScale("x", { min: view.from, max: view.to });
  plot.over.addEventListener("dblclick", (event) => {
    const location = sliceAt(plot, event.offsetX, event.offsetY)?.location;
    if (location) goToLine(location);
  });
  plot.over.addEventListener("wheel", (event) => {
    const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
    if (event.ctrlKey) view.zoom(1.003 ** event.deltaY, plot.posToVal(event.offsetX, "x"));
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(sideways / plot.width);
    else return;
    event.preventDefault();
  }, { passive: false });
  return holder;
}

/** The cycles in sight. */
class View {
  constructor(end) {
    Object.assign(this, { end, caption: el("span.faint.range"), redraw: () => {} });
    this.set(0, end);
  }

  set(from, to) {
    const length = Math.min(Math.max(to - from, LEAST_CYCLES), this.end);
    this.from = Math.min(Math.max(from, 0), this.end - length);
    this.to = this.from + length;
    this.caption.textContent = `cycles ${grouped(this.from)} to ${grouped(this.to)}`;
    this.redraw();
  }

  zoom(factor, around = (this.from + this.to) / 2) {
    this.set(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  pan(share) {
    const distance = share * (this.to - this.from);
    this.set(this.from + distance, this.to + distance);
  }
}

function timelineSection({ timeline: packed, cycles, profile }) {
  if (packed.lanes.length === 0) return section("Timeline", el("p.faint", "No events were recorded for this launch."));
  const timeline = parseTimeline(packed);
  const view = new View(Math.max(packed.dropped > 0 ? 1 : cycles, ...timeline.lanes.map((lane) => lane.work.end)));
  const cores = distinct(timeline.lanes.map((lane) => lane.core));
  // The core on which the critical path ends comes first, so that the path is in sight.
  cores.sort((one, other) => (other === profile.bottleneck?.core) - (one === profile.bottleneck?.core));
  const holder = el("div.timeline");
  const choose = (choice) => {
    const chosen = choice === 0 ? cores.slice(0, CORES_PER_VIEW) : [cores[choice - 1]];
    const lanes = chosen.flatMap((core) => timeline.lanes.filter((lane) => lane.core === core));
    holder.replaceChildren(lanesChart(timeline, lanes, packed.instructions, view));
    dropCharts();
  };
  choose(0);
  const actions = { "Zoom in": () => view.zoom(1 / 3), "Zoom out": () => view.zoom(3), Earlier: () => view.pan(-0.5), Later: () => view.pan(0.5), Whole: () => view.set(0, view.end) };
  const buttons = Object.entries(actions).map(([name, onclick]) => el("button", { onclick }, name));
  const pipes = distinct(timeline.lanes.map((lane) => lane.pipe)).map((pipe) => [pipe, PIPE_COLOURS[pipe]]);
  const all = cores.length > CORES_PER_VIEW ? `the first ${CORES_PER_VIEW}` : "all";
  return section(
    "Timeline",
    el("div.controls", chooser("Cores", [all, ...cores], choose), buttons, view.caption),
    holder,
    legend([...pipes, ["waiting", WAIT_COLOUR], ["critical path", RED]]),
    el("p.faint", "Drag or Ctrl+wheel to zoom, Shift+wheel to move, double-click for the source line. Arrows from each flag's set to its wait appear when few are in sight."),
    packed.dropped > 0 && el("p", `Only the first ${grouped(packed.events)} events are shown; --max-events keeps more.`),
  );
}
