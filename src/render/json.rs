//! The JSON report.

use serde_json::{Value, json};
use sim_cache::GlobalMemory;
use sim_core::product::Product;
use sim_core::report::{CoreName, PerPipe};
use sim_isa::Pipe;

use super::finding::Setting;
use super::why;
use crate::data::Number;
use crate::export::Launched;
use crate::launch::{Buffer, Expectation, Outcome};

/// The version of every JSON document. Fields may be added without changing it.
pub const SCHEMA: u32 = 1;

/// How far the times of `product` can be trusted.
pub fn timing(product: &Product) -> Value {
    let (assumed, numbers) = product.assumed_timing();
    json!({"numbers": numbers, "assumed": assumed, "calibrated": product.is_calibrated()})
}

/// The report of a run. With several launches, the figures at the top are totals.
pub fn report(outcome: &Outcome) -> Value {
    let (run, setting) = (&outcome.run, Setting::of(&outcome.run));
    let cores = outcome.cores().into_iter().map(|(name, time)| core(name, time.cycles, time.busy));
    let allowed = outcome.allowed.iter().map(|finding| json!({"kind": finding.kind.name(), "count": finding.count}));
    json!({
        "schema": SCHEMA,
        "product": run.product.name,
        "seed": run.description.options.seed,
        "completed": outcome.completed(),
        "cycles": outcome.cycles(),
        "time_us": outcome.time_us(),
        "timing": timing(&run.product),
        "cores": cores.collect::<Value>(),
        "bottleneck": outcome.longest().and_then(why::bottleneck),
        "launches": outcome.launched().into_iter().map(launch).collect::<Value>(),
        "findings": outcome.findings().iter().map(|finding| setting.json(finding)).collect::<Value>(),
        "allowed": allowed.collect::<Value>(),
        "buffers": buffers(&outcome.printed, run.device.memory()),
        "expect": outcome.expectations.iter().map(expectation).collect::<Value>(),
        "output": outcome.reports.iter().map(|report| report.output.as_str()).collect::<String>(),
        "story": super::story::json(&outcome.story, &run.buffers),
        "notes": super::text::caveats(outcome),
        "host": {"compile_s": run.compile_s, "simulate_s": outcome.simulate_s},
    })
}

/// The elements of each buffer by its name, flattened.
pub fn buffers(buffers: &[Buffer], memory: &GlobalMemory) -> Value {
    buffers.iter().map(|buffer| (buffer.name.as_str(), buffer.numbers(memory).map(number).collect::<Value>())).collect()
}

/// JSON has no infinity or NaN, so those become strings.
pub(super) fn number(number: Number) -> Value {
    match number {
        Number::Integer(value) => json!(value),
        Number::Float(value) if value.is_finite() => json!(value),
        Number::Float(value) => json!(value.to_string().to_lowercase()),
    }
}

fn core(name: CoreName, cycles: u64, busy: PerPipe<u64>) -> Value {
    let busy: Value = Pipe::ALL.into_iter().map(|pipe| (pipe.name(), busy[pipe])).collect();
    json!({"name": name.to_string(), "cycles": cycles, "busy": busy})
}

/// One launch, with the cores that it ran on.
pub fn launch_in_full(launched: Launched) -> Value {
    let mut value = launch(launched);
    value["bottleneck"] = json!(why::bottleneck(launched.profile));
    value["cores"] = launched.report.cores.iter().map(|it| core(it.name, it.cycles, it.counters.busy)).collect();
    value
}

fn launch(Launched { report, profile }: Launched) -> Value {
    json!({
        "kernel": report.kernel, "blocks": report.blocks, "completed": report.completed,
        "cycles": report.cycles, "time_us": report.time_us, "profile": why::json(profile),
    })
}

fn expectation(Expectation { buffer, file, comparison }: &Expectation) -> Value {
    let first = comparison.first.iter();
    let first = first.map(|it| json!({"index": it.index, "got": number(it.got), "expected": number(it.expected)}));
    json!({
        "buffer": buffer.name, "file": file.display().to_string(), "passed": comparison.mismatches == 0,
        "rtol": comparison.tolerance.relative, "atol": comparison.tolerance.absolute,
        "mismatches": comparison.mismatches, "largest_error": number(Number::Float(comparison.largest_error)),
        "first": first.collect::<Value>(),
    })
}
