//! How fast the engine runs the kinds of work that stress different parts of it. Kernels are compiled beforehand.

use std::path::Path;
use std::process::Command;

use criterion::{BatchSize, Criterion, Throughput};
use sim_core::Device;
use sim_core::report::Report;
use sim_isa::Pipe;
use sim_launch::study::Check;
use sim_launch::{Description, Prepared};
use sim_study::explore::{Settings, Subject, sample, search};
use sim_study::profile::Profiler;

/// As in the `aicsim` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `blocks` blocks of the kernel in `source`, with `NAME=VALUE` arguments and macros.
fn prepare(source: &str, blocks: u32, arguments: &[String], defines: &[&str]) -> Prepared {
    let mut description = Description::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    description.set_blocks(blocks);
    defines.iter().for_each(|definition| description.define(definition));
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

fn matmul(size: u64) -> Prepared {
    let tiling = format!(
        "tiling=(M: {size}, N: {size}, Ka: {size}, Kb: {size}, singleCoreM: 256, singleCoreN: 256, singleCoreK: {size},
         baseM: 128, baseN: 256, baseK: 64, stepKa: 4, stepKb: 4, depthA1: 8, depthB1: 8, ..)"
    );
    let matrix = |name: &str, element: &str| format!("{name}={element}[{size},{size}]:1");
    prepare("kernels/matmul.cpp", 24, &[matrix("a", "f16"), matrix("b", "f16"), matrix("c", "f32"), tiling], &[])
}

/// Times `run` with its profile, as `aicsim run` does, and with each thing that it can leave out. `work` says how many
/// units of throughput a run is.
fn measure(criterion: &mut Criterion, name: &str, run: &Prepared, work: impl Fn(&Report) -> u64) {
    let launch = &run.launches[0];
    let report = run.device.clone().run(launch).expect("a valid launch");
    assert!(report.completed, "{name} does not finish");
    let mut group = criterion.benchmark_group(name);
    group.sample_size(10).throughput(Throughput::Elements(work(&report)));
    // No threads means one for each processor.
    for (variant, checks, timing_only, threads) in [
        ("whole", true, false, 0),
        ("unchecked", false, false, 0),
        ("timing only", true, true, 0),
        ("one thread", true, false, 1),
    ] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let fresh = || {
            let mut device = run.device.clone();
            (device.options_mut().checks, device.options_mut().timing_only) = (checks, timing_only);
            device
        };
        let simulate = |device: &mut Device| {
            pool.install(|| device.run_observed(launch, &mut Profiler::new(run.product.clone(), 0)))
        };
        group.bench_function(variant, |bencher| bencher.iter_batched_ref(fresh, simulate, BatchSize::PerIteration));
    }
}

fn sampling(criterion: &mut Criterion) {
    const RUNS: u64 = 2000;
    let slots = prepare("kernels/slots.cpp", 16, &["out=i32[16]".into(), "stride=1".into()], &[]);
    let out = slots.buffers[0].address;
    let line = out..out + 64;
    let subject = Subject { device: &slots.device, launches: &slots.launches, observed: std::slice::from_ref(&line) };
    let mut group = criterion.benchmark_group("16-block SetValue, runs");
    group.throughput(Throughput::Elements(RUNS)).sample_size(10);
    group.bench_function("sampled", |bencher| bencher.iter(|| sample(subject, RUNS, &mut |_| {})));
}

fn lab(criterion: &mut Criterion) {
    const LAUNCHES: u64 = 2048;
    let slots = prepare("kernels/slots.cpp", 48, &["out=i32[48]".into(), "stride=1".into()], &[]);
    let lines = slots.buffers[0].address..slots.buffers[0].address + 192;
    let subject = Subject { device: &slots.device, launches: &slots.launches, observed: std::slice::from_ref(&lines) };
    let count = || search(subject, Settings::default(), &mut |_| {});
    criterion.benchmark_group("48-block SetValue").sample_size(10).bench_function("counted", |it| it.iter(count));

    let mut chunks =
        Description::from_file(Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels/chunks.ron")).expect("it loads");
    chunks.set_variable("n", "1..=256").expect("a valid range");
    let check = Check::new(chunks).expect("its variables are used");
    let mut group = criterion.benchmark_group("check, launches");
    group.throughput(Throughput::Elements(LAUNCHES)).sample_size(10);
    group.bench_function("small", |bencher| bencher.iter(|| check.run(None, &()).expect("the kernel compiles").tried));
}

/// Whole commands. Each but the compiles finds its kernel in the cache.
fn commands(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let run = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
        let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).args(line.split(' ')).output();
        assert!(matches!(output.expect("aicsim starts").status.code(), Some(0 | 1)), "{line}");
    };
    let mut group = criterion.benchmark_group("whole process");
    group.sample_size(10);
    let constants = "--arg x=f16[50331648]:1.5 --arg y=f16[50331648]:2 --arg z=f16[50331648] --arg length=50331648";
    for (name, line) in [
        ("cached run", "run kernels/slots-padded.ron"),
        ("add of constants", &format!("run kernels/add.cpp --blocks 48 -DTILE=8192 {constants}")),
        ("explain", "run kernels/add.ron --explain z[999999]"),
        ("repair", "repair kernels/slots.ron"),
        ("timeline", &format!("run kernels/add.ron -DTILE=128 --timeline {}", folder.path().join("t.json").display())),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| run(line)));
    }
    let compile = || run(&format!("cc kernels/add.cpp -DUNCACHED={}", fastrand::u64(..)));
    group.bench_function("compile", |bencher| bencher.iter(compile));
    let for_a_key = || run(&format!("cc kernels/add.cpp --tiling-key {}", fastrand::u32(..)));
    group.bench_function("compile for another key", |bencher| bencher.iter(for_a_key));
}

fn main() {
    const HALVES: u64 = 48 << 20;
    const SHARE: u64 = 1 << 14;
    const SIDE: u64 = 3072;
    let criterion = &mut Criterion::default().configure_from_args();
    let scalar_instructions = |report: &Report| instructions(report, &[Pipe::Scalar]);
    let pipe_instructions = |report: &Report| instructions(report, &[Pipe::Vector, Pipe::Mte2, Pipe::Mte3]);

    let hash = prepare("benches/hash.cpp", 1, &["out=u32[1]".into(), "rounds=1000000".into()], &[]);
    measure(criterion, "scalar loop, instructions", &hash, scalar_instructions);
    measure(criterion, "48-core add, elements", &add(HALVES, &[]), |_| HALVES);
    measure(criterion, "small tiles, pipe instructions", &add(HALVES / 32, &["TILE=64"]), pipe_instructions);
    measure(criterion, "24-core matmul, multiply-adds", &matmul(SIDE), |_| SIDE.pow(3));
    let buffers = ["x=f16[786432]:1", "y=f16[786432]:2", "z=f16[786432]", "length=786432"].map(String::from);
    measure(criterion, "SetValue add, elements", &prepare("kernels/add-scalar.cpp", 1, &buffers, &[]), |_| 786_432);
    for (name, step) in [("SetValue in runs, stores", 1), ("SetValue scattered, stores", 4099)] {
        let arguments = [format!("out=u32[{}]", 48 * SHARE), format!("share={SHARE}"), format!("step={step}")];
        measure(criterion, name, &prepare("benches/stores.cpp", 48, &arguments, &[]), |_| 48 * SHARE);
    }
    sampling(criterion);
    lab(criterion);
    commands(criterion);
    criterion.final_summary();
}
