//! Races between the host and a stream, and between streams.

use sim_runtime::{EventOptions, Extent, Hazard, Operation, Space, Use};

use crate::common::{hazards, kernel, launch, pointer, streams, watched, word};

fn sides(hazard: &Hazard) -> [(Option<u32>, Operation, bool); 2] {
    [&hazard.first, &hazard.second].map(|Use { stream, operation, writes }| (*stream, operation.clone(), *writes))
}

#[test]
fn reading_a_result_without_synchronising_is_reported_and_stale() {
    let (runtime, notices) = watched("a2");
    let ([stream], bump, words) = (streams(&runtime), kernel(&runtime, "bump"), runtime.allocate(128).unwrap());
    launch(&runtime, bump, 2, &[&pointer(words), &3_i32.to_le_bytes()], stream);
    assert_eq!(word(&runtime, words.offset(64)), 0);
    runtime.synchronize_stream(stream).unwrap();
    let [hazard] = &hazards(&notices)[..] else { panic!("expected one hazard") };
    assert_eq!(sides(hazard), [(Some(1), Operation::Kernel("bump".into()), true), (None, Operation::Copy, false)]);
    assert_eq!((hazard.allocation.number, hazard.bytes.clone()), (1, 64..68));

    assert_eq!(word(&runtime, words.offset(64)), 3);
    assert_eq!(hazards(&notices), []);
}

#[test]
fn lucky_timing_hides_nothing() {
    let (runtime, notices) = watched("a2");
    let ([quick, slow], small, large) =
        (streams(&runtime), runtime.allocate(4).unwrap(), runtime.allocate(1 << 22).unwrap());
    runtime.fill_async(small, 1, 4, quick).unwrap();
    runtime.fill_async(large, 1, 1 << 22, slow).unwrap();
    runtime.synchronize_stream(slow).unwrap();
    assert_eq!(runtime.read(small, 4).unwrap(), [1; 4]);
    assert_eq!(hazards(&notices).len(), 1);
}

#[test]
fn streams_race_unless_an_event_orders_them() {
    for ordered in [false, true] {
        let (runtime, notices) = watched("a2");
        let ([one, other], buffer) = (streams(&runtime), runtime.allocate(16).unwrap());
        runtime.fill_async(buffer, 1, 8, one).unwrap();
        if ordered {
            let event = runtime.create_event(EventOptions::default()).unwrap();
            runtime.record_event(event, one).unwrap();
            runtime.wait_event(other, event).unwrap();
        }
        runtime.copy_async(buffer.offset(12).into(), buffer.offset(6).into(), 4.into(), other).unwrap();
        runtime.synchronize().unwrap();
        let found: Vec<_> = hazards(&notices).iter().map(|hazard| (sides(hazard), hazard.bytes.clone())).collect();
        let race = ([(Some(1), Operation::Fill, true), (Some(2), Operation::Copy, false)], 6..8);
        assert_eq!(found, if ordered { vec![] } else { vec![race] });
    }
}

#[test]
fn shared_reads_and_interleaved_rows_do_not_race() {
    let (runtime, notices) = watched("a2");
    let (source, target) = (runtime.allocate(8).unwrap(), runtime.allocate(16).unwrap());
    let rows = Extent { width: 2, height: 4, destination_pitch: 4, source_pitch: 2 };
    for (stream, offset) in streams::<2>(&runtime).into_iter().zip([0, 2]) {
        runtime.copy_async(target.offset(offset).into(), source.into(), rows, stream).unwrap();
    }
    runtime.read(source, 8).unwrap();
    runtime.synchronize().unwrap();
    assert_eq!(hazards(&notices), []);
}

#[test]
fn freeing_what_a_stream_still_uses_is_reported() {
    let (runtime, notices) = watched("a2");
    let ([stream], device, pinned) =
        (streams(&runtime), runtime.allocate(8).unwrap(), runtime.allocate_pinned(8).unwrap());
    runtime.copy_async(device.into(), pinned.into(), 8.into(), stream).unwrap();
    runtime.free(pinned, Space::Pinned).unwrap();
    runtime.free_async(device, stream).unwrap();
    assert_eq!(runtime.used_bytes(), 0);
    runtime.synchronize().unwrap();
    let found: Vec<_> = hazards(&notices).iter().map(sides).collect();
    assert_eq!(found, [[(Some(1), Operation::Copy, false), (None, Operation::Free, true)]]);
    assert_eq!((runtime.space_of(device), runtime.space_of(pinned)), (None, None));
}

#[test]
fn a_kernel_that_is_launched_after_the_free_is_reported_though_the_memory_lingers() {
    for frees_first in [true, false] {
        let (runtime, notices) = watched("a2");
        let ([busy, stream], bump) = (streams(&runtime), kernel(&runtime, "bump"));
        let (large, words) = (runtime.allocate(1 << 24).unwrap(), runtime.allocate(64).unwrap());
        runtime.fill_async(large, 0, 1 << 24, busy).unwrap();
        let free = |now: bool| now.then(|| runtime.free_async(words, stream).unwrap());
        free(frees_first);
        launch(&runtime, bump, 1, &[&pointer(words), &1_i32.to_le_bytes()], stream);
        free(!frees_first);
        runtime.synchronize().unwrap();
        let found: Vec<_> = hazards(&notices).into_iter().map(|it| (it.first.operation, it.second.operation)).collect();
        assert_eq!(found, Vec::from_iter(frees_first.then(|| (Operation::Free, Operation::Kernel("bump".into())))));
    }
}

#[test]
fn pinned_bytes_survive_being_watched() {
    let (runtime, notices) = watched("a2");
    let ([stream], bytes) = (streams(&runtime), 3 << 16);
    let (pinned, old, new) =
        (runtime.allocate_pinned(bytes).unwrap(), runtime.allocate(bytes).unwrap(), runtime.allocate(bytes).unwrap());
    runtime.fill(pinned, 7, bytes).unwrap();
    runtime.copy_async(old.into(), pinned.into(), bytes.into(), stream).unwrap();
    runtime.copy_async(pinned.offset(5).into(), new.into(), (bytes - 5).into(), stream).unwrap();
    runtime.synchronize().unwrap();
    assert_eq!(runtime.read(old, bytes).unwrap(), vec![7; bytes as usize]);
    assert_eq!(runtime.read(pinned, 6).unwrap(), [7, 7, 7, 7, 7, 0]);
    assert_eq!(hazards(&notices), []);
}
