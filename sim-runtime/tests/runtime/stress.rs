//! Many threads on one runtime.

use std::thread;

use sim_runtime::{CaptureMode, Context, EventOptions, NpuContext, Space};

use crate::common::{hazards, kernel, launch, pointer, streams, watched, word};

const THREADS: u8 = 16;
const ROUNDS: u8 = 25;

fn on_many_threads(work: impl Fn(u8) + Sync) {
    thread::scope(|scope| {
        for index in 0..THREADS {
            let work = &work;
            scope.spawn(move || work(index));
        }
    });
}

#[test]
fn threads_capture_and_replay_side_by_side() {
    let (runtime, notices) = watched("a2");
    let bump = kernel(&runtime, "bump");
    let before = runtime.used_bytes();
    on_many_threads(|index| {
        // Other threads hold global captures, which would refuse this thread's reads.
        CaptureMode::ThreadLocal.exchange();
        let mode = [CaptureMode::Global, CaptureMode::ThreadLocal, CaptureMode::Relaxed][usize::from(index % 3)];
        let ([origin, branch], counter) = (streams(&runtime), runtime.allocate(64).unwrap());
        let event = runtime.create_event(EventOptions::default()).unwrap();
        for round in 1..=i32::from(ROUNDS) {
            runtime.begin_capture(origin, mode).unwrap();
            assert_eq!(runtime.read(counter, 4).is_ok(), mode == CaptureMode::Relaxed);
            for (before, after) in [(origin, branch), (branch, origin)] {
                runtime.record_event(event, before).unwrap();
                runtime.wait_event(after, event).unwrap();
                launch(&runtime, bump, 1, &[&pointer(counter), &i32::from(index).to_le_bytes()], after);
            }
            let model = runtime.end_capture(origin).unwrap();
            (0..2).for_each(|_| runtime.execute_model(model, origin).unwrap());
            runtime.synchronize_stream(origin).unwrap();
            assert_eq!(word(&runtime, counter), 4 * round * i32::from(index));
            runtime.destroy_model(model).unwrap();
        }
        runtime.free(counter, Space::Device).unwrap();
    });
    assert_eq!((hazards(&notices), runtime.used_bytes()), (vec![], before));
}

#[test]
fn threads_share_a_growing_workspace_without_seeing_each_others_bytes() {
    let (runtime, notices) = watched("a2");
    let size = |index, round| 1 + u64::from(index) * u64::from(round);
    on_many_threads(|index| {
        let mut context = NpuContext::new(&runtime, 0).unwrap();
        let results = context.allocate(ROUNDS.into()).unwrap();
        for round in 0..ROUNDS {
            let bytes = size(index, round);
            let user = |context: &mut NpuContext, scratch| {
                context.fill(scratch, index ^ round, bytes)?;
                thread::yield_now();
                context.copy(results.offset(round.into()), scratch, 1)
            };
            context.with_workspace(0, bytes, user).unwrap();
        }
        let mut seen = [0; ROUNDS as usize];
        context.download(&mut seen, results).unwrap();
        assert_eq!(seen.to_vec(), (0..ROUNDS).map(|round| index ^ round).collect::<Vec<_>>());
        context.free(results).unwrap();
    });
    assert_eq!((hazards(&notices), runtime.used_bytes()), (vec![], size(THREADS - 1, ROUNDS - 1)));
}
