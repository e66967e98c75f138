//! The text report.

use sim_core::product::Product;
use sim_core::report::{Report, Severity};
use sim_isa::Pipe;
use sim_study::profile::CriticalPath;

use super::finding::Setting;
use super::style::{ERROR, FAINT, GOOD, STRONG, core_kind, counted, paint};
use super::{values, why};
use crate::launch::Outcome;

const BAR_WIDTH: usize = 30;
/// The most findings that are shown in full.
const SHOWN_FINDINGS: usize = 20;

/// The kernel's output, the findings, the buffers, the time, and the verdict.
pub fn report(outcome: &Outcome) -> String {
    let (setting, findings) = (Setting::of(&outcome.run), outcome.findings());
    let mut parts: Vec<String> = outcome.reports.iter().map(|report| report.output.clone()).collect();
    parts.extend(findings.iter().take(SHOWN_FINDINGS).map(|finding| setting.text(finding)));
    if findings.len() > SHOWN_FINDINGS {
        parts.push(format!("... and {} more findings; --json lists them all", findings.len() - SHOWN_FINDINGS));
    }
    parts.push(super::story::text(&outcome.story, &outcome.run.buffers));
    parts.extend(outcome.printed.iter().map(|buffer| values::buffer(buffer, outcome.run.device.memory())));
    parts.push(outcome.expectations.iter().map(values::expectation).collect());
    parts.push(timing(outcome));
    let notes: String = caveats(outcome).iter().map(|note| paint(FAINT, format!("note: {note}")) + "\n").collect();
    parts.push(notes + &verdict(outcome));
    let parts = parts.iter().filter(|part| !part.is_empty()).map(|part| part.trim_end_matches('\n').to_owned() + "\n");
    parts.collect::<Vec<_>>().join("\n")
}

fn time(cycles: u64, time_us: f64) -> String {
    paint(STRONG, format!("{}, {time_us:.2} us", counted(cycles, "cycle")))
}

/// One line with a launch's size and time.
pub fn headline(report: &Report, product: &Product) -> String {
    let (blocks, cores) = (counted(report.blocks.into(), "block"), counted(report.cores.len() as u64, "core"));
    let stopped = if report.completed { "" } else { "stopped after " };
    let (product, time) = (&product.name, time(report.cycles, report.time_us));
    format!("{} on {product}, {blocks} on {cores}: {stopped}{time}", paint(STRONG, &report.kernel))
}

fn timing(outcome: &Outcome) -> String {
    let mut text: String = outcome.reports.iter().map(|report| headline(report, &outcome.run.product) + "\n").collect();
    if outcome.reports.len() > 1 {
        text += &format!("{} launches: {}\n", outcome.reports.len(), time(outcome.cycles(), outcome.time_us()));
    }
    let Some(longest) = outcome.longest().filter(|_| outcome.completed()) else { return text };
    if longest.path.core.is_none() {
        return text + &bars(outcome, &longest.path);
    }
    let title = if outcome.reports.len() > 1 { "the longest launch:\n" } else { "" };
    format!("{text}{}\n{title}{}", bars(outcome, &longest.path), why::text(longest))
}

/// How busy each pipe was, on average over the cores of each kind.
fn bars(outcome: &Outcome, path: &CriticalPath) -> String {
    let cores: Vec<_> = outcome.cores().into_iter().collect();
    let groups: Vec<_> = cores.chunk_by(|(one, _), (other, _)| one.kind == other.kind).collect();
    let mut text = String::new();
    for group in &groups {
        let kind = group[0].0.kind;
        if groups.len() > 1 {
            text += &format!("  {}\n", counted(group.len() as u64, &format!("{} core", core_kind(kind))));
        }
        let cycles: u64 = group.iter().map(|(_, time)| time.cycles).sum();
        for pipe in Pipe::ALL {
            let busy: u64 = group.iter().map(|(_, time)| time.busy[pipe]).sum();
            if busy == 0 {
                continue;
            }
            let share = (busy as f64 / cycles as f64).min(1.0);
            let filled = (share * BAR_WIDTH as f64).round() as usize;
            let bar = "█".repeat(filled) + &paint(FAINT, "·".repeat(BAR_WIDTH - filled));
            let limits = path.bottleneck() == Some(pipe) && path.kinds[pipe] == Some(kind);
            let remark = if limits { "  bottleneck" } else { "" };
            text += &format!("  {:<8}{bar} {:>3.0}%{remark}\n", pipe.name(), 100.0 * share);
        }
    }
    text
}

/// How far the times of `product` can be trusted.
pub fn trust(product: &Product) -> String {
    let ((assumed, numbers), name) = (product.assumed_timing(), &product.name);
    match product.is_calibrated() {
        true => format!("{assumed} of the {numbers} timing numbers of {name} are assumed"),
        false => format!("the timing of {name} is uncalibrated: {assumed} of its {numbers} numbers are assumed"),
    }
}

/// What a reader should know before trusting the report.
pub(super) fn caveats(outcome: &Outcome) -> Vec<String> {
    let (description, product) = (&outcome.run.description, &outcome.run.product);
    let timing = trust(product);
    let has_outputs = !description.outputs.save.is_empty() || !description.outputs.expect.is_empty();
    let timing_only = outcome.run.device.options().timing_only;
    let caveats = [
        (product.assumed_timing().0 > 0, timing.as_str()),
        (
            description.schedule.as_ref().is_some_and(|schedule| !schedule.is_timed()),
            "the schedule fixes an order and not a timing, so the cycles mean little",
        ),
        (!description.options.checks, "races and cache hazards were not looked for"),
        (
            outcome.reports.iter().any(|report| report.history_trimmed),
            "the checker forgot old accesses to bound its memory, so it may have missed a race",
        ),
        (
            description.options.timing_only && !timing_only,
            "the kernel's course depends on computed values, so it ran with them in spite of --timing-only",
        ),
        (
            timing_only && !outcome.printed.is_empty(),
            "with --timing-only, values that come from vector or cube arithmetic may be wrong",
        ),
        (!outcome.completed() && has_outputs, "the run did not finish, so no buffer was saved or checked"),
    ];
    let caveats = caveats.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
    caveats.chain(outcome.run.notes.clone()).collect()
}

fn verdict(outcome: &Outcome) -> String {
    let findings = outcome.findings();
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let mismatched = outcome.expectations.iter().filter(|it| it.comparison.mismatches > 0).count();
    let counts = [
        (count(Severity::Error) + mismatched, "error"),
        (count(Severity::Warning), "warning"),
        (outcome.allowed.len(), "allowed finding"),
    ];
    let listed: Vec<String> = counts.iter().filter(|it| it.0 > 0).map(|&(n, noun)| counted(n as u64, noun)).collect();
    let text = if listed.is_empty() { "no findings".to_owned() } else { listed.join(", ") };
    paint(if outcome.failed() { ERROR } else { GOOD }, text)
}
