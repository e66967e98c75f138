//! Under a debugger every instruction stops the hart, and every miss stalls it. A plain run must give the same.

use std::collections::BTreeSet;
use std::path::Path;

use sim_core::debug::{Debugger, Happening, Scene};
use sim_core::{Device, Observer};
use sim_launch::{Description, Prepared};
use sim_study::profile::Profiler;

struct Idle;

impl Debugger for Idle {
    fn notice(&mut self, _: &Scene, _: Happening) {}
}

impl Observer for Idle {
    fn debugger(&mut self) -> Option<&mut dyn Debugger> {
        Some(self)
    }
}

fn prepare(source: &str, blocks: u32, arguments: &[(&str, &str)], adjust: impl FnOnce(&mut Description)) -> Prepared {
    let mut description = Description::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    description.set_blocks(blocks);
    arguments.iter().for_each(|(name, value)| description.set_argument(name, value).unwrap());
    adjust(&mut description);
    description.prepare(&|_| {}).unwrap()
}

/// Gives the kinds of its findings.
#[track_caller]
fn runs_as_under_a_debugger(run: &Prepared) -> BTreeSet<String> {
    let outcome = |observer: &mut dyn Observer| {
        let mut device: Device = run.device.clone();
        let report = device.run_observed(&run.launches[0], observer).unwrap();
        let memory = Vec::from_iter(device.memory().allocations().iter().map(|it| it.contents().to_vec()));
        (report, memory)
    };
    let mut profiler = Profiler::new(run.product.clone(), 0);
    let ((plain, plain_memory), (stepped, stepped_memory)) = (outcome(&mut profiler), outcome(&mut Idle));
    assert!(plain.completed && plain_memory == stepped_memory);
    assert_eq!((plain.cycles, &plain.cores, &plain.lost), (stepped.cycles, &stepped.cores, &stepped.lost));
    let [kinds, stepped_kinds] =
        [&plain, &stepped].map(|report| BTreeSet::from_iter(report.findings.iter().map(|it| format!("{:?}", it.kind))));
    assert_eq!(kinds, stepped_kinds);

    // The spans that are made afterwards account for all of the scalar unit's time.
    let profile = profiler.take_last(&plain);
    let scalar = profile.instructions.iter().filter(|it| it.pipe == sim_isa::Pipe::Scalar && it.doing.is_busy());
    let spent: u64 = scalar.map(|it| it.totals.busy + it.totals.held).sum();
    assert_eq!(spent, profile.counters.busy[sim_isa::Pipe::Scalar]);
    kinds
}

#[test]
fn stores_that_run_ahead_of_their_fills() {
    let designs =
        [("policy", "line"), ("policy", "masked"), ("line_bytes", "32"), ("line_bytes", "256"), ("ways", "1")];
    for (seed, (field, value)) in designs.into_iter().cycle().take(10).enumerate() {
        let (shared, seed) = (seed % 2 == 1, seed.to_string());
        let arguments = [("out", "i32[4,8192]:random"), ("seed", &seed), ("shared", if shared { "1" } else { "0" })];
        let design = |it: &mut Description| it.overrides.push((format!("dcache.{field}"), value.into()));
        let kinds = runs_as_under_a_debugger(&prepare("tests/kernels/wander.cpp", 4, &arguments, design));
        assert_eq!(kinds.is_empty(), !shared, "{kinds:?}");
    }
}

#[test]
fn flags_that_are_queued_while_the_hart_runs_on() {
    let arguments = [("x", "f16[65536]:random"), ("y", "f16[65536]:2"), ("z", "f16[65536]"), ("length", "65536")];
    let run = prepare("kernels/add.cpp", 8, &arguments, |it| it.define("TILE=64"));
    assert!(runs_as_under_a_debugger(&run).is_empty());
}
