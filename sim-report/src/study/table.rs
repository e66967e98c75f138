//! Comparisons and sweeps as text.

use std::iter::once;

use sim_isa::Pipe;

use super::document::{AtPoint, Attempt, Comparison, Entry, OnProduct, Suite, SweepResult};
use super::stored::Summary;
use crate::style::{ERROR, FAINT, GOOD, STRONG, counted, grouped, interval, paint, percent, table};

const SHOWN_TIES: usize = 4;
const RANGE_LEGEND: &str =
    "`range` is where the chip's time should lie. Only with --uncertainty does it cover assumed numbers.";

/// A title, and the cell under it for each entry that ran.
type Column<'a, T> = (&'a str, &'a dyn Fn(&T, &Summary) -> String);

/// A table with a row for each entry, which starts with its `labels` and ends with `more`.
fn entries<T>(entries: &[Entry<T>], labels: (Vec<String>, impl Fn(&T) -> Vec<String>), more: &[Column<T>]) -> String {
    let is_used = |&pipe: &Pipe| entries.iter().filter_map(Entry::summary).any(|run| run.busy_share(pipe).is_some());
    let pipes = Pipe::ALL.into_iter().filter(is_used).collect::<Vec<_>>();
    let titles = ["time", "cycles", "bottleneck"].into_iter().chain(pipes.iter().map(|pipe| pipe.name()));
    let titles = titles.chain(["memory", "findings"]).chain(more.iter().map(|column| column.0)).chain(["range"]);
    let header = labels.0.into_iter().chain(titles.map(str::to_owned)).collect();
    let share = |share: Option<f64>| share.map_or("-".to_owned(), percent);
    let figures = |entry: &Entry<T>| {
        let Some(run) = entry.summary() else { return vec!["cannot run".to_owned()] };
        let time = if run.completed { format!("{:.2} us", run.time_us) } else { "stopped".to_owned() };
        let busy = pipes.iter().map(|&pipe| share(run.busy_share(pipe)));
        let findings = Some(run.problems().join(", ")).filter(|it| !it.is_empty()).unwrap_or("none".to_owned());
        let rest =
            [share(run.memory_share()), findings].into_iter().chain(more.iter().map(|it| it.1(&entry.about, run)));
        let range = run.range().map(|range| format!("{:.2} to {:.2}", range.start(), range.end()));
        [time, grouped(run.cycles), run.bottleneck()].into_iter().chain(busy).chain(rest).chain(range).collect()
    };
    let rows = entries.iter().map(|entry| [labels.1(&entry.about), figures(entry)].concat());
    let text = table(&once(header).chain(rows).collect::<Vec<_>>());
    let (header, rows) = text.split_once('\n').unwrap_or_default();
    format!("{}\n{rows}", paint(STRONG, header))
}

/// Each reason for which entries could not run, once, and then the fastest entry.
fn verdict<T>(entries: &[Entry<T>], name: impl Fn(&T) -> String) -> String {
    let mut errors: Vec<(&str, &T, u64)> = Vec::new();
    for Entry { about, result } in entries {
        let Attempt::Error(error) = result else { continue };
        match errors.iter_mut().find(|known| known.0 == error) {
            Some(known) => known.2 += 1,
            None => errors.push((error, about, 0)),
        }
    }
    let errors = errors.into_iter().map(|(error, first, others)| {
        let others = if others > 0 { format!(" and {}", counted(others, "other")) } else { String::new() };
        format!("\n{}: {}\n", paint(ERROR, format!("{}{others} cannot run", name(first))), error.trim_end())
    });
    let best = match Entry::fastest(entries) {
        Some((best, run)) => paint(GOOD, format!("fastest with no error: {}, {:.2} us", name(best), run.time_us)),
        None => paint(ERROR, "nothing ran without an error"),
    };
    let ties = Entry::ties(entries);
    let mut named = Vec::from_iter(ties.iter().take(SHOWN_TIES).map(|it| name(it)));
    named.extend((ties.len() > SHOWN_TIES).then(|| counted((ties.len() - SHOWN_TIES) as u64, "other")));
    let ties = if named.is_empty() { String::new() } else { format!("it ties with {}\n", named.join(", ")) };
    format!("{}\n{best}\n{ties}", errors.collect::<String>())
}

fn calibration(is_calibrated: bool) -> &'static str {
    if is_calibrated { "calibrated" } else { "uncalibrated" }
}

impl Comparison {
    fn table(&self) -> String {
        let timing = |on: &OnProduct, Summary { timing, .. }: &Summary| {
            format!("{}, {} of {} assumed", calibration(on.calibrated), timing.assumed, timing.numbers)
        };
        let keys = self.runs.iter().take(1).flat_map(|run| run.about.vary.keys().cloned());
        let values = |on: &OnProduct| {
            let values = on.vary.values().map(|value| value.as_str().unwrap_or_default().to_owned());
            once(on.product.clone()).chain(values).collect()
        };
        entries(&self.runs, (once("product".to_owned()).chain(keys).collect(), values), &[("timing", &timing)])
    }

    fn outcome(&self) -> String {
        verdict(&self.runs, |on| on.product.clone())
    }

    /// The products side by side.
    pub fn text(&self) -> String {
        let legend = "A pipe's column is how busy it was, and `memory` how much of the peak bandwidth was used.";
        format!("{}{}\n{}\n{}", self.table(), paint(FAINT, legend), paint(FAINT, RANGE_LEGEND), self.outcome())
    }
}

impl Suite {
    /// Each comparison, and then all their times in one table.
    pub fn text(&self) -> String {
        let each = self.comparisons.iter().map(|it| format!("{}\n{}{}\n", it.file, it.table(), it.outcome()));
        let products = || self.comparisons.iter().take(1).flat_map(|it| &it.runs).map(|run| &run.about);
        let times = self.comparisons.iter().map(|comparison| {
            let time = |entry: &Entry<OnProduct>| match entry.summary() {
                None => "-".to_owned(),
                Some(run) if run.has_failed() => "error".to_owned(),
                Some(run) => {
                    let is_best =
                        comparison.fastest.iter().chain(&comparison.ties).any(|it| *it == entry.about.product);
                    format!("{:.2}{}", run.time_us, if is_best { "*" } else { "" })
                }
            };
            once(comparison.file.clone()).chain(comparison.runs.iter().map(time)).collect()
        });
        let header = once("us".to_owned()).chain(products().map(|on| on.product.clone())).collect();
        let trust = once("timing").chain(products().map(|on| calibration(on.calibrated))).map(str::to_owned).collect();
        let all = table(&once(header).chain(times).chain([trust]).collect::<Vec<_>>());
        let legend = paint(FAINT, format!("* is the fastest, or ties with it. {RANGE_LEGEND}"));
        format!("{}{all}{legend}\n", each.collect::<String>())
    }
}

impl SweepResult {
    pub(super) fn keys(&self) -> Vec<String> {
        self.axes.iter().map(|axis| axis.key.clone()).collect()
    }

    pub(super) fn is_sampled(&self) -> bool {
        self.points.iter().filter_map(Entry::summary).any(|run| run.loss.is_some())
    }

    pub(super) fn values(&self, at: &AtPoint) -> Vec<String> {
        self.axes
            .iter()
            .map(|axis| at.vary.get(&axis.key).and_then(|it| it.as_str()).unwrap_or("").to_owned())
            .collect()
    }

    /// The points, and the fastest.
    pub fn text(&self) -> String {
        if self.points.is_empty() {
            return format!("shard {} has no points\n", self.shard);
        }
        let name = |at: &AtPoint| {
            self.keys().iter().zip(self.values(at)).map(|(key, it)| format!("{key}={it}")).collect::<Vec<_>>().join(" ")
        };
        let labels = (self.keys(), |at: &AtPoint| self.values(at));
        let traffic = |_: &AtPoint, run: &Summary| run.dcache.as_ref().map_or(String::new(), |it| grouped(it.bytes));
        let loss = |_: &AtPoint, run: &Summary| run.loss.map_or(String::new(), interval);
        let varies_dcache = self.axes.iter().any(|axis| axis.key.starts_with("set.dcache."));
        let timing = |_: &AtPoint, run: &Summary| run.timing.calibrated.map_or("", calibration).to_owned();
        let product = |_: &AtPoint, run: &Summary| run.product.clone();
        let columns: [(bool, Column<AtPoint>); 4] = [
            (self.axes.iter().all(|axis| axis.key != "product"), ("product", &product)),
            (varies_dcache, ("DCache bytes", &traffic)),
            (self.is_sampled(), ("runs that lose data", &loss)),
            (true, ("timing", &timing)),
        ];
        let more = Vec::from_iter(columns.into_iter().filter_map(|(applies, column)| applies.then_some(column)));
        format!(
            "{}{}\n{}",
            entries(&self.points, labels, &more),
            paint(FAINT, RANGE_LEGEND),
            verdict(&self.points, name)
        )
    }
}
