//! Contexts and workspaces.

use std::sync::Barrier;
use std::thread;

use sim_runtime::ErrorCode::{BadValue, VectorCoreFault};
use sim_runtime::{Address, CaptureMode, Context, CpuContext, NpuContext, Result};

use crate::common::{a2, hazards, kernel, launch, pointer, refused, streams, watched, word};

/// Swaps the halves of random bytes by way of a workspace and a second stream. Gives the bytes before and after.
fn swap_halves(context: &mut impl Context) -> Result<[[u8; 8]; 2]> {
    let (before, mut after) = (context.random().u64(..).to_le_bytes(), [0; 8]);
    let buffer = context.allocate(8)?;
    context.upload(buffer, &before)?;
    context.with_workspace(0, 4, |context, scratch| {
        refused(context.with_workspace(0, 4, |_, _| Ok(())), BadValue);
        context.copy(scratch, buffer, 4)?;
        context.copy(buffer, buffer.offset(4), 4)?;
        context.copy(buffer.offset(4), scratch, 4)?;
        context.fill(scratch, 0, 4)
    })?;
    let swapped = context.record()?;
    context.switch_to_stream(1)?;
    context.wait(&swapped)?;
    context.download(&mut after, buffer)?;
    refused(context.fill(buffer, 0, 9), BadValue);
    context.free(buffer)?;
    refused(context.free(buffer), BadValue);
    context.finish().map(|()| [before, after])
}

#[test]
fn one_operator_gives_the_same_bytes_on_both_contexts() {
    let (runtime, notices) = watched("a2");
    let [mut before, after] = swap_halves(&mut CpuContext::new(7)).unwrap();
    assert_eq!(swap_halves(&mut NpuContext::new(&runtime, 7).unwrap()), Ok([before, after]));
    before.rotate_left(4);
    assert_eq!(before, after);
    assert_eq!(hazards(&notices), []);
}

fn on_new_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn stream_numbers_belong_to_a_thread_and_a_device() {
    let (runtime, other_device) = (a2(), a2());
    let stream_of = |runtime, id| {
        let mut context = NpuContext::new(runtime, 0).unwrap();
        context.switch_to_stream(id).unwrap();
        context.current_stream()
    };
    let elsewhere = || on_new_thread(|| stream_of(&runtime, 0));
    let (own, foreign) = (stream_of(&runtime, 0), elsewhere());
    assert_eq!(stream_of(&runtime, 0), own);
    assert_eq!(elsewhere(), foreign, "the stream of a thread that has ended is used again");
    assert!(![foreign, stream_of(&other_device, 0)].contains(&own));
    assert_ne!(stream_of(&runtime, 1), own);
}

#[test]
fn a_new_thread_inherits_no_fault() {
    for (name, uploads) in [("bump", false), ("bump", true), ("through_workspace", false)] {
        let runtime = a2();
        let (kernel, buffer) = (kernel(&runtime, name), runtime.allocate(64).unwrap());
        let start = |target| {
            let mut context = NpuContext::new(&runtime, 0)?;
            context.launch(kernel, 1, &[&pointer(target), &[0; 4]])?;
            // An upload makes the host wait for the stream, but returns no fault.
            if uploads { context.upload(buffer, &[0]) } else { Ok(()) }.map(|()| context)
        };
        on_new_thread(|| start(Address(1 << 44)).map(drop)).unwrap();
        assert_eq!(on_new_thread(|| start(buffer)?.finish()), Ok(()), "{name}, {uploads}");
        refused(runtime.synchronize(), VectorCoreFault);
    }
}

#[test]
fn a_new_thread_inherits_no_captured_or_destroyed_stream() {
    let runtime = a2();
    let context = || NpuContext::new(&runtime, 0).unwrap();
    on_new_thread(|| runtime.begin_capture(context().current_stream(), CaptureMode::Relaxed)).unwrap();
    on_new_thread(|| runtime.destroy_stream(context().current_stream())).unwrap();
    on_new_thread(|| context().finish()).unwrap();
}

#[test]
fn of_threads_that_nest_workspaces_in_a_circle_one_is_refused() {
    let (chips, all_inside) = ([a2(), a2()], Barrier::new(3));
    let places = [(&chips[0], 0), (&chips[0], 1), (&chips[1], 0)];
    let nest = |index: usize| {
        let [(outer, first), (inner, second)] = [places[index], places[(index + 1) % 3]];
        outer.with_workspace(outer.create_stream()?, first, 1, |_, _| {
            all_inside.wait();
            inner.with_workspace(inner.create_stream()?, second, 1, |_, _| Ok(()))
        })
    };
    let outcomes =
        thread::scope(|scope| [0, 1, 2].map(|it| scope.spawn(move || nest(it))).map(|it| it.join().unwrap()));
    assert_eq!(Vec::from_iter(outcomes.into_iter().filter_map(|it| Some(it.err()?.code))), [BadValue]);
}

#[test]
fn a_workspace_only_grows_and_keeps_its_old_buffer_while_that_is_in_use() {
    let (runtime, notices) = watched("a2");
    let ([stream], result) = (streams(&runtime), runtime.allocate(1).unwrap());
    let borrow = |slot, bytes| {
        let used = runtime.with_workspace(stream, slot, bytes, |own, scratch| {
            runtime.fill_async(scratch, bytes as u8, bytes, own)?;
            runtime.copy_async(result.into(), scratch.into(), 1.into(), own).map(|()| scratch)
        });
        (used.unwrap(), runtime.used_bytes() - 1)
    };
    let (first, smaller, larger) = (borrow(0, 100), borrow(0, 50), borrow(0, 200));
    assert_eq!((first.1, smaller, larger.1, borrow(1, 10).1), (100, first, 200, 210));
    assert_eq!(runtime.now().as_nanos(), 0, "the host did not wait");
    runtime.synchronize_stream(stream).unwrap();
    assert_eq!(runtime.read(result, 1).unwrap(), [10]);
    assert_eq!(hazards(&notices), []);
}

#[test]
fn a_capture_has_its_own_workspace_until_its_model_is_destroyed() {
    let runtime = a2();
    let ([stream, outside], result) = (streams(&runtime), runtime.allocate(2).unwrap());
    runtime.begin_capture(stream, CaptureMode::Relaxed).unwrap();
    for (index, bytes) in [(0, 10), (1, 20)] {
        let user = |own, scratch| {
            runtime.fill_async(scratch, bytes as u8, bytes, own)?;
            runtime.copy_async(result.offset(index).into(), scratch.into(), 1.into(), own)
        };
        runtime.with_workspace(stream, 0, bytes, user).unwrap();
    }
    runtime.with_workspace(outside, 0, 5, |own, scratch| runtime.fill_async(scratch, 0, 5, own)).unwrap();
    runtime.synchronize_stream(outside).unwrap();
    let model = runtime.end_capture(stream).unwrap();
    runtime.execute_model(model, stream).unwrap();
    runtime.destroy_model(model).unwrap();
    assert_eq!((runtime.read(result, 2).unwrap(), runtime.used_bytes()), (vec![10, 20], 2 + 5));
}

#[test]
fn kernels_that_need_a_system_workspace_share_one() {
    let (runtime, notices) = watched("a2");
    let (needy, results) = (kernel(&runtime, "through_workspace"), runtime.allocate(128).unwrap());
    let before = runtime.used_bytes();
    for (stream, index) in streams::<2>(&runtime).into_iter().zip(0..) {
        launch(&runtime, needy, 1, &[&pointer(results.offset(64 * index)), &(index as i32 + 5).to_le_bytes()], stream);
    }
    runtime.synchronize().unwrap();
    assert_eq!((word(&runtime, results), word(&runtime, results.offset(64))), (5, 6));
    assert_eq!(runtime.used_bytes() - before, *runtime.product().host.system_workspace_bytes);
    assert_eq!(hazards(&notices), []);
}
