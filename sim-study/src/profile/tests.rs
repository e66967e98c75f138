//! Profiles of traces, which need no compiler.

use sim_core::{Device, Launch, Options};
use sim_isa::trace::Trace;
use sim_isa::{Memory, Pipe};

use super::*;

const BUFFERS: &str =
    r#"buffers: [(name: "x", type: f32, length: 64), (name: "tile", type: f32, length: 64, local: true)]"#;
const ROUND: &str = r#"
    CopyIn("x", "tile"), SetFlag(mte2, vector, 0), WaitFlag(mte2, vector, 0),
    VectorAdd("tile", 1), SetFlag(vector, mte2, 0), WaitFlag(vector, mte2, 0),"#;
/// Never folds.
const ENDLESS: usize = usize::MAX;

/// The launch of `cores`, and its profile with a window of that size.
fn profile(cores: &[String], window: usize, events: usize) -> (Report, Profile) {
    let product = Arc::new(Product::named("a2").unwrap());
    let trace = Trace::parse("t.ron", &format!("({BUFFERS}, cores: [[{}]])", cores.join("], ["))).unwrap();
    let mut device = Device::new(product.clone(), Options::default());
    let pointer = device.memory_mut().allocate("x", 256).unwrap().to_le_bytes().to_vec();
    let launch = Launch::new(Arc::new(trace.assemble(product.vector_kind()).unwrap()), 0, cores.len() as u32, pointer);
    let mut profiler = Profiler { window, ..Profiler::new(product, events) };
    let report = device.run_observed(&launch, &mut profiler).unwrap();
    assert!(report.completed);
    let profile = profiler.take_last(&report);
    (report, profile)
}

/// Cores that take turns at being the slowest between barriers.
fn relay() -> Vec<String> {
    let phase = |core, phase| ROUND.repeat(if phase % 3 == core { 150 } else { 40 }) + "SyncAll,";
    (0..3).map(|core| (0..9).map(|index| phase(core, index)).collect()).collect()
}

#[test]
fn the_path_of_a_chain_holds_all_of_its_work() {
    let (report, profile) = profile(&[ROUND.repeat(10)], ENDLESS, 0);
    let (path, counters) = (&profile.path, &report.cores[0].counters);
    assert_eq!(path.pipes[Pipe::Mte2], counters.busy[Pipe::Mte2]);
    assert_eq!(path.pipes[Pipe::Vector], counters.busy[Pipe::Vector]);
    assert_eq!(path.pipes.0.iter().sum::<u64>() + path.flags, report.cycles);
    assert_eq!((path.bottleneck(), path.idle), (Some(Pipe::Mte2), 0));
    assert_eq!(profile.cores[&report.cores[0].name].moved(Memory::Gm, Memory::Ub), 10 * 256);
}

#[test]
fn work_in_the_shadow_of_a_longer_job_is_not_on_the_path() {
    let (report, profile) =
        profile(&[r#"CopyIn("x[0..8]", "tile[0..8]"), VectorAdd("tile[32..64]", 1)"#.into()], ENDLESS, 0);
    assert!(report.cores[0].counters.busy[Pipe::Vector] > 0);
    assert_eq!(profile.path.pipes[Pipe::Vector], 0);
    assert_eq!(profile.path.pipes[Pipe::Mte2], report.cores[0].counters.busy[Pipe::Mte2]);
}

#[test]
fn the_path_crosses_to_the_core_that_the_others_wait_for() {
    let (report, profile) = profile(&relay(), ENDLESS, usize::MAX);
    let cores = profile.recording.critical.iter().map(|&(event, _)| profile.recording.events[event as usize].core);
    assert_eq!(cores.collect::<std::collections::BTreeSet<_>>().len(), 3);
    assert!(report.cores.iter().all(|core| core.counters.busy[Pipe::Mte2] < profile.path.pipes[Pipe::Mte2]));
    let waited: u64 = report.cores.iter().map(|core| core.counters.cross_core_waiting).sum();
    assert!(
        profile.stalls.iter().any(|stall| (stall.reason, stall.cycles) == (ActivityKind::CrossCoreWait(0), waited))
    );
}

#[test]
fn folding_changes_nothing() {
    let whole = profile(&relay(), ENDLESS, usize::MAX).1;
    assert!(whole.recording.events.len() > 10_000);
    for window in [16, path::WINDOW] {
        let folded = profile(&relay(), window, usize::MAX).1;
        assert_eq!((&folded.path, &folded.lines), (&whole.path, &whole.lines));
        assert_eq!(folded.recording.critical, whole.recording.critical);
    }
}

#[test]
fn a_short_recording_leaves_the_figures_whole() {
    let [whole, short] = [usize::MAX, 100].map(|events| profile(&relay(), path::WINDOW, events).1);
    assert_eq!(
        (short.recording.events.len(), short.recording.dropped),
        (100, whole.recording.events.len() as u64 - 100)
    );
    assert_eq!((short.path, short.stalls), (whole.path, whole.stalls));
}

#[test]
fn lanes_never_overlap_and_keep_the_busy_time() {
    let burst = r#"CopyIn("x[0..32]", "tile[0..32]"), CopyIn("x[32..64]", "tile[32..64]"), Barrier(mte2),"#;
    let (report, profile) = profile(&[format!("{burst}{ROUND}").repeat(20)], ENDLESS, usize::MAX);
    assert_eq!(profile.recording.arrows.len(), 40);
    for ((_, pipe), lane) in profile.recording.lanes(&profile.instructions) {
        assert_eq!(
            lane.work.iter().map(|(time, _)| time.end - time.start).sum::<u64>(),
            report.cores[0].counters.busy[pipe]
        );
        assert!([&lane.work, &lane.sync].iter().all(|slices| slices.windows(2).all(|it| it[0].0.end <= it[1].0.start)));
        for ((work, _), (sync, _)) in lane.work.iter().flat_map(|work| lane.sync.iter().map(move |sync| (work, sync))) {
            let is_inside = work.start <= sync.start && sync.end <= work.end;
            assert!(is_inside || sync.end <= work.start || work.end <= sync.start, "{work:?} {sync:?}");
        }
    }
}
