//! The data of a run's page.
//!
//! Long lists of numbers are strings of them with commas between, which take a tenth of the memory of JSON arrays.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use serde_json::{Value, json};
use sim_cache::Region;
use sim_core::report::Detail;
use sim_isa::Memory;
use sim_launch::{Finding, FindingDetail, Findings, Launched, Run};
use sim_study::profile::{Doing, Instruction, Profile};

use super::Page;
use crate::finding::Context;
use crate::program::Ended;
use crate::style::paragraphs;
use crate::{Terms, profile};

/// The most accesses that the history of a line lists.
const MOST_HISTORY: usize = 200;

impl Page {
    /// The page of a run.
    pub fn of_run(run: &Run, terms: Terms) -> Self {
        let (context, mut report) = (Context::of(&run.prepared, terms), crate::json(run, terms));
        let text = run.discrepancies.iter().fold(crate::text(run, terms), |text, line| format!("{text}{line}\n"));
        let mut page = Self::of_launches(&context, &Vec::from_iter(&run.launches), &run.findings, text, run.failed());
        for field in ["timing", "expect", "explained", "story"] {
            page.document[field] = report[field].take();
        }
        page.document["is_scheduled"] = run.prepared.description.schedule.is_some().into();
        page
    }

    /// The page of a host program, which has made `launches`.
    pub fn of_program(ended @ &Ended { run, setup, status, .. }: &Ended, launches: &[&Launched], terms: Terms) -> Self {
        let context = Context::of_program(setup, terms);
        let errors = run.unsupported.iter().map(|message| format!("error: {message}"));
        let exit = (status != 0 && ended.signal.is_none()).then(|| format!("note: the program exited with {status}"));
        let parts = run.findings.iter().map(|it| context.text(it)).chain(errors).chain(exit).chain([ended.text()]);
        let text = paragraphs(&Vec::from_iter(parts));
        let mut page = Self::of_launches(&context, launches, &run.findings, text, run.status(status) != 0);
        page.document["has_run"] = (run.totals.tasks > 0).into();
        page
    }

    fn of_launches(context: &Context, launches: &[&Launched], findings: &Findings, text: String, failed: bool) -> Self {
        let product = context.product;
        let is_of_no_launch = |finding: &&Finding| {
            !matches!(
                finding.detail,
                FindingDetail::Kernel { .. } | FindingDetail::Violation { .. } | FindingDetail::Incomplete(_)
            )
        };
        let mut document = json!({
            "product": product.name, "clock_mhz": *product.clock_mhz, "timing": crate::json::timing(product),
            "memory_gb_per_s": *product.memory.gb_per_s, "l2_gb_per_s": *product.l2.gb_per_s,
            "findings": findings.iter().filter(is_of_no_launch).map(|it| context.json(it)).collect::<Value>(),
            "expect": [], "explained": [], "story": [],
        });
        // The macro would copy them.
        document["launches"] = launches.iter().map(|&it| launch(context, it)).collect();
        let title = launches.first().map_or("no launch", |launch| &launch.report.kernel).to_owned();
        Self { kind: "run", title, document, text, failed }
    }
}

fn launch(context: &Context, launched @ Launched { report, profile }: &Launched) -> Value {
    let cores = report.cores.iter().map(
        |core| json!({"name": core.name.to_string(), "cycles": core.cycles, "busy": profile::by_pipe(&core.counters.busy)}),
    );
    let findings = Findings::of_launch(report, context.policy);
    let findings = findings.iter().map(|finding| {
        let mut value = context.json(finding);
        value["history"] = history(finding, launched, (*context.product.dcache.line_bytes).into());
        value
    });
    let mut value = json!({
        "kernel": report.kernel, "blocks": report.blocks, "completed": report.completed, "cycles": report.cycles,
        "time_us": report.time_us, "cores": cores.collect::<Value>(), "findings": findings.collect::<Value>(),
        "profile": profile::json(profile), "local_memory": crate::local_memory::json(report),
    });
    value["timeline"] = timeline(profile, report.start_cycle);
    value
}

fn instruction(it: &Instruction) -> Value {
    let location = it.stack.first().map(|location| json!({"file": location.file, "line": location.line}));
    json!({"name": profile::doing(it.doing), "location": location, "waits": it.doing == Doing::MemoryStall})
}

fn packed(numbers: impl IntoIterator<Item = u64>) -> String {
    let mut text = String::new();
    numbers.into_iter().for_each(|number| write!(text, "{number},").expect("a string takes any text"));
    text
}

fn timeline(profile: &Profile, origin: u64) -> Value {
    let (recording, instructions) = (&profile.recording, &profile.instructions);
    let lanes = recording.lanes(instructions);
    let rows: BTreeMap<_, u64> = lanes.keys().copied().zip(0..).collect();
    let event = |index: u32| &recording.events[index as usize];
    let row = |index: u32| rows[&(event(index).core, instructions[event(index).instruction as usize].pipe)];
    // Each slice is its distance from the one before, its length and its instruction.
    let slices = |slices: &[(Range<u64>, u32)]| {
        let ends = std::iter::once(origin).chain(slices.iter().map(|(time, _)| time.end));
        packed(slices.iter().zip(ends).flat_map(|((time, index), before)| {
            [time.start.saturating_sub(before), time.end - time.start, event(*index).instruction.into()]
        }))
    };
    let lanes = lanes.iter().map(|((core, pipe), lane)| {
        json!({"core": core.to_string(), "pipe": pipe.name(), "work": slices(&lane.work), "sync": slices(&lane.sync)})
    });
    let mut arrows = recording.arrows.clone();
    arrows.sort_by_key(|&(_, wait)| event(wait).start);
    let ends = std::iter::once(origin).chain(arrows.iter().map(|&(_, wait)| event(wait).start));
    let arrows = arrows.iter().zip(ends).flat_map(|(&(set, wait), before)| {
        [event(wait).start - before, event(wait).start.saturating_sub(event(set).start), row(set), row(wait)]
    });
    let path = recording.critical.iter().flat_map(|&(index, cycles)| [event(index).start - origin, cycles, row(index)]);
    json!({
        "events": recording.events.len(), "dropped": recording.dropped,
        "instructions": instructions.iter().map(instruction).collect::<Value>(),
        "lanes": lanes.collect::<Value>(), "arrows": packed(arrows), "path": packed(path),
    })
}

/// The recorded accesses to the cache line that `finding` is about, in order of time.
fn history(finding: &Finding, Launched { report, profile }: &Launched, line_bytes: u64) -> Value {
    let place = match &finding.detail {
        FindingDetail::Kernel { detail: Detail::SharedLine { line, .. }, .. } => Some(&line.place),
        _ => finding.parties.iter().filter_map(|party| party.place.as_ref()).min_by_key(|place| place.bytes),
    };
    let Some(place) = place.filter(|place| place.memory == Memory::Gm) else { return Value::Null };
    let (line, recording) = (Region::new(place.address, 1).lines(line_bytes), &profile.recording);
    let touches = recording.touches.iter().filter(|touch| touch.region.overlap(&line).is_some());
    let mut events: Vec<_> = touches.map(|touch| &recording.events[touch.event as usize]).collect();
    events.sort_by_key(|event| (event.start, event.core));
    let listed = events.iter().take(MOST_HISTORY).map(|event| {
        let what = &profile.instructions[event.instruction as usize];
        let writes = match what.doing {
            Doing::Line(access) => {
                matches!(access, sim_core::LineAccess::WriteBack | sim_core::LineAccess::BypassStore)
            }
            _ => what.route.is_some_and(|(_, to)| to == Memory::Gm),
        };
        json!({
            "cycle": event.start - report.start_cycle, "core": event.core.to_string(), "block": event.block,
            "writes": writes, "instruction": instruction(what),
        })
    });
    json!({"accesses": listed.collect::<Value>(), "count": events.len()})
}
