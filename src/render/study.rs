//! Comparisons and sweeps as text and CSV. They are laid out from JSON, since a sweep's points may come from files.

use serde_json::Value;
use sim_isa::Pipe;

use super::csv;
use super::style::{ERROR, FAINT, GOOD, STRONG, counted, grouped, paint, percent, table};
use crate::study::{fastest, items};

/// A string without its quotes, and nothing for `null`.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// How much of their time the cores that used `pipe` kept it busy.
fn utilisation(report: &Value, pipe: &str) -> Option<f64> {
    let times =
        items(&report["cores"]).iter().filter_map(|core| core["busy"][pipe].as_f64().zip(core["cycles"].as_f64()));
    let (busy, cycles) = times.filter(|time| time.0 > 0.0).reduce(|sum, it| (sum.0 + it.0, sum.1 + it.1))?;
    Some(busy / cycles)
}

/// How much of the memory's bandwidth the longest launch used.
fn memory_share(report: &Value) -> Option<f64> {
    let longest = items(&report["launches"]).iter().max_by_key(|launch| launch["cycles"].as_u64())?;
    items(&longest["profile"]["peaks"]).iter().find(|peak| peak["resource"] == "memory")?["share"].as_f64()
}

/// The kinds of finding, and whether a buffer is not as expected.
fn troubles(report: &Value) -> Vec<String> {
    let mut kinds: Vec<String> = items(&report["findings"]).iter().map(|finding| plain(&finding["kind"])).collect();
    kinds.sort();
    kinds.dedup();
    kinds.extend(
        items(&report["expect"]).iter().any(|it| it["passed"] == false).then(|| "unexpected-values".to_owned()),
    );
    kinds
}

/// Says what to show of an entry.
type Cell<'a, T> = &'a dyn Fn(&Value) -> T;

/// A table with a row for each entry, which starts with its `labels` and ends with `more`.
fn entries(entries: &[Value], labels: (Vec<String>, Cell<Vec<String>>), more: (&str, Cell<String>)) -> String {
    let is_used = |pipe: &&str| entries.iter().any(|entry| utilisation(&entry["report"], pipe).is_some());
    let pipes: Vec<&str> = Pipe::ALL.into_iter().map(Pipe::name).filter(is_used).collect();
    let titles = [&["time", "cycles", "bottleneck"], &pipes[..], &["memory", "findings", more.0]].concat();
    let header = labels.0.into_iter().chain(titles.into_iter().map(str::to_owned)).collect();
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent);
    let figures = |entry: &Value| {
        let report = &entry["report"];
        let Some(time_us) = report["time_us"].as_f64() else { return vec!["cannot run".to_owned()] };
        let cycles = grouped(report["cycles"].as_u64().unwrap_or(0));
        let time = if report["completed"] == true { format!("{time_us:.2} us") } else { "stopped".to_owned() };
        let busy = pipes.iter().map(|pipe| share(utilisation(report, pipe)));
        let findings = Some(troubles(report).join(", ")).filter(|it| !it.is_empty()).unwrap_or("none".to_owned());
        let rest = [share(memory_share(report)), findings, more.1(entry)];
        [time, cycles, plain(&report["bottleneck"]["pipe"])].into_iter().chain(busy).chain(rest).collect()
    };
    let rows = entries.iter().map(|entry| [labels.1(entry), figures(entry)].concat());
    let text = table(&std::iter::once(header).chain(rows).collect::<Vec<_>>());
    let (header, rows) = text.split_once('\n').unwrap_or_default();
    format!("{}\n{rows}", paint(STRONG, header))
}

/// Each reason for which entries could not run, once, and then the fastest entry.
fn verdict(entries: &[Value], name: &dyn Fn(&Value) -> String) -> String {
    let mut errors: Vec<(&str, &Value, u64)> = Vec::new();
    for (error, entry) in entries.iter().filter_map(|entry| Some((entry["error"].as_str()?, entry))) {
        match errors.iter_mut().find(|known| known.0 == error) {
            Some(known) => known.2 += 1,
            None => errors.push((error, entry, 0)),
        }
    }
    let errors = errors.into_iter().map(|(error, first, others)| {
        let others = if others > 0 { format!(" and {}", counted(others, "other")) } else { String::new() };
        format!("\n{}: {}\n", paint(ERROR, format!("{}{others} cannot run", name(first))), error.trim_end())
    });
    let best = match fastest(entries).map(|entry| (name(entry), entry["report"]["time_us"].as_f64().unwrap_or(0.0))) {
        Some((name, time_us)) => paint(GOOD, format!("fastest with no error: {name}, {time_us:.2} us")),
        None => paint(ERROR, "nothing ran without an error"),
    };
    format!("{}\n{best}\n", errors.collect::<String>())
}

/// The products side by side.
pub fn comparison(document: &Value) -> String {
    let (runs, name) = (items(&document["runs"]), |run: &Value| plain(&run["product"]));
    let timing = |run: &Value| {
        let (numbers, state) =
            (&run["report"]["timing"], if run["calibrated"] == true { "calibrated" } else { "uncalibrated" });
        format!("{state}, {} of {} assumed", numbers["assumed"], numbers["numbers"])
    };
    let legend = "A pipe's column is how busy it was, and `memory` how much of the peak bandwidth was used.";
    let table = entries(runs, (vec!["product".to_owned()], &|run| vec![name(run)]), ("timing", &timing));
    format!("{table}{}\n{}", paint(FAINT, legend), verdict(runs, &name))
}

fn keys(sweep: &Value) -> Vec<String> {
    items(&sweep["axes"]).iter().map(|axis| plain(&axis["key"])).collect()
}

/// The points of a sweep, and the fastest.
pub fn sweep(document: &Value) -> String {
    let (points, keys) = (items(&document["points"]), keys(document));
    if points.is_empty() {
        return format!("shard {} has no points\n", plain(&document["shard"]));
    }
    let values = |point: &Value| keys.iter().map(|key| plain(&point["vary"][key])).collect::<Vec<_>>();
    let name = |point: &Value| {
        keys.iter().zip(values(point)).map(|(key, it)| format!("{key}={it}")).collect::<Vec<_>>().join(" ")
    };
    entries(points, (keys.clone(), &values), ("", &|_| String::new())) + &verdict(points, &name)
}

/// One line for each point of a sweep.
pub fn sweep_csv(document: &Value) -> String {
    let (keys, pipes) = (keys(document), Pipe::ALL.map(Pipe::name));
    let titles = ["time_us", "cycles", "completed", "bottleneck"].map(str::to_owned).into_iter();
    let titles = titles
        .chain(pipes.map(|pipe| format!("{pipe}_busy")))
        .chain(["memory_share", "findings", "error"].map(str::to_owned));
    let rows = items(&document["points"]).iter().map(|point| {
        let report = &point["report"];
        let values = keys.iter().map(|key| &point["vary"][key]);
        let figures = [&report["time_us"], &report["cycles"], &report["completed"], &report["bottleneck"]["pipe"]];
        let shares = pipes.into_iter().map(|pipe| utilisation(report, pipe)).chain([memory_share(report)]);
        let shares = shares.map(|share| share.map_or(String::new(), |share| format!("{share:.4}")));
        csv::row(
            values.chain(figures).map(plain).chain(shares).chain([troubles(report).join(" "), plain(&point["error"])]),
        )
    });
    csv::row(keys.iter().cloned().chain(titles)) + &rows.collect::<String>()
}
