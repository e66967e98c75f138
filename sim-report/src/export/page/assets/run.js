// The page of a run.

/** The critical path as one bar. */
function pathBar({ cycles, pipes, flags, idle }) {
  const parts = [...Object.entries(pipes).sort((one, other) => other[1] - one[1]), ["flags", flags], ["idle", idle]];
  const shown = parts.filter(([, time]) => time > 0).map(([name, time]) => ({ name, share: time / cycles, background: PIPE_COLOURS[name] ?? (name === "idle" ? GREY : WAIT_COLOUR) }));
  const bar = el("div.stack", { ariaHidden: "true" }, shown.map(({ share, background }) => el("span", { style: { width: `${100 * share}%`, background } })));
  return el("div.path", bar, legend(shown.filter((it) => it.share >= 0.005).map((it) => [`${it.name} ${percent(it.share)}`, it.background])));
}

function adviceNote({ kind, message, help, location }) {
  return el("div.note", el("p", el("b", `advice[${kind}] `), sourceLink(location), " ", prose(message)), el("p", el("b", "help "), prose(help)));
}

function summarySection(run, launch, launches) {
  const { critical_path: path, bottleneck, advice } = launch.profile;
  return section(
    "Summary",
    launches,
    figures(
      ["product", run.product],
      [run.is_scheduled ? "time, which means little here" : launch.completed ? "time" : "stopped after", `${launch.time_us.toFixed(2)} µs`],
      ["cycles", grouped(launch.cycles)],
      ["blocks / cores", `${launch.blocks} / ${launch.cores.length}`],
      ["bottleneck", bottleneck?.pipe ?? "unknown"],
      ["findings", launch.findings.length + run.findings.length],
      ...(run.expect.length > 0 ? [["values", run.expect.every((it) => it.passed) ? "as expected" : "wrong"]] : []),
    ),
    bottleneck && [el("h3", "Critical path"), pathBar(path)],
    advice.map(adviceNote),
    run.timing.low_us && el("p", `On the chip, likely ${run.timing.low_us.toFixed(2)} to ${run.timing.high_us.toFixed(2)} µs.`),
    !run.is_scheduled && el("p.faint", `The timing is ${trust(run.timing)}. Apart from those, most times on the chip are within a factor of ${run.timing.error_factor}.`),
  );
}

function whySection({ profile }) {
  const { lines, stalls, peaks, hit_rates: hits, critical_path: path } = profile;
  const critical = lines.map((line) => [sum(Object.values(line.critical)) / path.cycles, line]).filter(([share]) => share >= 0.005);
  const caches = Object.entries({ DCache: hits.dcache, "L2 reads": hits.l2_read, "L2 writes": hits.l2_write }).filter(([, rate]) => rate !== null);
  const part = (title, titles, rows) => rows.length > 0 && el("div", el("h3", title), table(titles, rows));
  return section("Why", el(
    "div.columns",
    part("Critical path by line", ["share", "pipes", "line"], critical.slice(0, 8).map(([share, it]) => [meter(share, RED), Object.keys(it.critical).join(", "), sourceLink(it)])),
    part("Stalls", ["of core time", "reason", "longest at"], stalls.slice(0, 8).map((it) => [meter(it.share, "#c9a05c"), it.reason, sourceLink(it.location)])),
    part("Against the peaks", ["share", "of", "reached"], peaks.map((it) => [meter(it.share), it.resource, `${precise(it.achieved)} of ${precise(it.peak)} ${it.unit}`])),
    part("Caches and banks", ["share", "of"], caches.map(([name, rate]) => [meter(rate, GREEN), `${name} hit`])),
  ));
}

function memorySection({ local_memory: maps }) {
  const names = distinct(maps.flatMap((map) => map.buffers.map((it) => it.name)));
  const draw = (pen) => {
    const { x, y, bottom } = frame(pen, 28 * maps.length, linear("% of the memory", 0, 100), categories("", maps.map((map) => map.memory)));
    maps.forEach(({ buffers, peak, capacity }, row) => {
      const bar = (address, bytes, colour) => pen.rect(x((100 * address) / capacity), y(row) - 10, Math.max(x((100 * bytes) / capacity) - x(0) - 1, 1), 20, colour);
      if (buffers.length === 0) bar(0, peak, GREY);
      for (const { name, address, bytes, count } of buffers) {
        for (let index = 0; index < count; index++) bar(address + index * bytes, bytes, seriesColour(names.indexOf(name)));
      }
    });
    return { bottom };
  };
  const rows = maps.flatMap((map) => map.buffers.map((it) => [map.memory, it.name, it.address, it.count, it.bytes]));
  const numbers = () => [["memory", "buffer", "address", "count", "bytes of each"], ...rows];
  return maps.length > 0 && section(
    "Local memory",
    table(["memory", "peak", "bytes", "in block"], maps.map((it) => [it.memory, meter(it.peak / it.capacity), `${grouped(it.peak)} of ${grouped(it.capacity)}`, it.block])),
    figure("Buffers by address", { draw, key: names.map((name, index) => [name, seriesColour(index)]), numbers }),
  );
}

function coresSection({ cores, profile }) {
  const pipes = Object.keys(PIPE_COLOURS).filter((pipe) => cores.some((core) => core.busy[pipe]));
  const series = pipes.map((name) => ({ name, colour: PIPE_COLOURS[name], values: cores.map((core) => core.busy[name] ?? null) }));
  const whole = { name: "whole", colour: "#1d2430", values: cores.map((core) => core.cycles) };
  const balance = profile.balance.map((it) => el("p", `${it.used} of ${it.available} ${it.kind} cores ran, for ${grouped(it.least)} to ${grouped(it.most)} cycles.`));
  return cores.length > 0 && section("Cores", balance, barChart("Busy time of each core", cores.map((core) => core.name), [whole, ...series], ["core", "cycles"]));
}

function rooflineSection(run, { profile: { peaks } }) {
  const bytes = peaks.find((peak) => peak.resource === "L2")?.amount;
  const units = peaks.filter((peak) => peak.unit === "Gop/s");
  const bandwidths = [["memory", run.memory_gb_per_s], ["L2", run.l2_gb_per_s]];
  return bytes && units.length > 0 && section("Roofline", el("div.columns", units.map((unit) => roofline(unit, bytes, bandwidths))));
}

function runPage(run, chosen = 0) {
  const launch = run.launches[chosen];
  if (!launch) return show(section("Summary", el("p", run.has_run ? "No launch can be drawn." : "No kernel was launched.")), findingsSection(run.findings));
  const names = run.launches.map((it, index) => `${index + 1}: ${it.kernel}, ${it.time_us.toFixed(2)} µs${it.findings.length > 0 ? ", with findings" : ""}`);
  const launches = names.length > 1 && el("div.controls", chooser("Launch", names, (index) => runPage(run, index), chosen));
  document.querySelector("h1").textContent = launch.kernel;
  show(
    summarySection(run, launch, launches),
    findingsSection([...launch.findings, ...run.findings]),
    expectationsSection(run.expect),
    explainedSection(run.explained),
    run.story.length > 0 && section("Story", storyTable(run.story)),
    timelineSection(launch),
    whySection(launch),
    sourceSection(launch.findings, launch.profile),
    memorySection(launch),
    rooflineSection(run, launch),
    coresSection(launch),
  );
}
