//! How fast the engine runs the kinds of work that stress different parts of it. Compiling is not timed.

use std::path::Path;

use aicsim::launch::{Description, Prepared};
use criterion::{BatchSize, Criterion, Throughput};
use sim_core::report::Report;
use sim_isa::Pipe;

/// `blocks` blocks of the kernel in `source`, with `NAME=VALUE` arguments and macros.
fn prepare(source: &str, blocks: u32, arguments: &[String], defines: &[&str]) -> Prepared {
    let mut description = Description::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    description.set_blocks(blocks);
    defines.iter().for_each(|definition| description.build.define(definition));
    for (name, value) in arguments.iter().filter_map(|argument| argument.split_once('=')) {
        description.set_argument(name, value).expect("a valid argument");
    }
    description.prepare(&|message| eprintln!("{message}")).expect("the kernel compiles")
}

fn add(length: u64, defines: &[&str]) -> Prepared {
    let buffers = [format!("x=f16[{length}]:random"), format!("y=f16[{length}]:1.5"), format!("z=f16[{length}]")];
    prepare("kernels/add.cpp", 48, &[&buffers[..], &[format!("length={length}")]].concat(), defines)
}

/// How many instructions `pipes` executed, flags and barriers included.
fn instructions(report: &Report, pipes: &[Pipe]) -> u64 {
    report.cores.iter().flat_map(|core| pipes.iter().map(|&pipe| core.counters.instructions[pipe])).sum()
}

/// Times `run` with and without checks. `work` says how many units of throughput a run is.
fn measure(criterion: &mut Criterion, name: &str, run: &Prepared, work: impl Fn(&Report) -> u64) {
    let launch = &run.launches[0];
    let report = run.device.clone().run(launch).expect("a valid launch");
    assert!(report.completed, "{name} does not finish");
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).throughput(Throughput::Elements(work(&report)));
    for (variant, checks) in [("checked", true), ("unchecked", false)] {
        let fresh = || {
            let mut device = run.device.clone();
            device.options_mut().checks = checks;
            device
        };
        group.bench_function(variant, |bencher| {
            bencher.iter_batched_ref(fresh, |device| device.run(launch), BatchSize::PerIteration);
        });
    }
}

fn main() {
    const HALVES: u64 = 48 << 20;
    let criterion = &mut Criterion::default().configure_from_args();
    let scalar_instructions = |report: &Report| instructions(report, &[Pipe::Scalar]);
    let pipe_instructions = |report: &Report| instructions(report, &[Pipe::Vector, Pipe::Mte2, Pipe::Mte3]);

    let hash = prepare("benches/hash.cpp", 1, &["out=u32[1]".into(), "rounds=1000000".into()], &[]);
    measure(criterion, "scalar loop, instructions", &hash, scalar_instructions);
    measure(criterion, "48-core add, elements", &add(HALVES, &[]), |_| HALVES);
    measure(criterion, "small tiles, pipe instructions", &add(HALVES / 32, &["TILE=64"]), pipe_instructions);
    let slots = prepare("kernels/slots.cpp", 16, &["out=i32[16]".into(), "stride=1".into()], &[]);
    measure(criterion, "16-block SetValue, runs", &slots, |_| 1);
    criterion.final_summary();
}
