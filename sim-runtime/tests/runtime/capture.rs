//! Stream capture: its modes, its errors, and the replay of its graphs.

use std::thread;

use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::CaptureMode::{self, Global, Relaxed, ThreadLocal};
use sim_runtime::ErrorCode::{self, *};
use sim_runtime::{Address, CaptureStatus, Event, EventOptions, Extent, Runtime, Source, Space, Stream};

use crate::common::{a2, hazards, kernel, launch, pointer, refused, streams, watched, word};

const MODES: [CaptureMode; 3] = [Global, ThreadLocal, Relaxed];
const ALLOWED: [Option<ErrorCode>; 4] = [None; 4];
const REFUSED: [Option<ErrorCode>; 4] =
    [Some(CaptureModeForbids), Some(CaptureModeForbids), Some(CaptureModeForbids), Some(CaptureModeForbidsAsync)];

fn event(runtime: &Runtime) -> Event {
    runtime.create_event(EventOptions::default()).unwrap()
}

fn order(runtime: &Runtime, before: Stream, after: Stream) {
    let event = event(runtime);
    runtime.record_event(event, before).unwrap();
    runtime.wait_event(after, event).unwrap();
}

/// What each unsafe call returns to this thread while it has the mode `own`.
fn unsafe_calls(runtime: &Runtime, own: CaptureMode, buffer: Address, idle: Stream) -> [Option<ErrorCode>; 4] {
    assert_eq!(own.exchange(), Global);
    let rows = Extent { width: 1, height: 2, destination_pitch: 2, source_pitch: 1 };
    let results = [
        runtime.write(buffer, &[1]),
        runtime.copy(buffer.into(), Source::Pageable(&[1, 2]), rows),
        runtime.fill(buffer, 1, 4),
        runtime.copy_async(buffer.into(), Source::Pageable(&[1]), 1.into(), idle),
    ];
    assert_eq!(Global.exchange(), own);
    results.map(|result| result.err().map(|error| error.code))
}

fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

#[test]
fn the_modes_decide_every_unsafe_call() {
    let runtime = a2();
    let ([stream, idle], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    // For each mode of the capture: the capturer's verdicts, then another thread's, by the caller's own mode.
    let table = [
        (Global, [REFUSED, REFUSED, ALLOWED], [REFUSED, ALLOWED, ALLOWED]),
        (ThreadLocal, [REFUSED, REFUSED, ALLOWED], [ALLOWED; 3]),
        (Relaxed, [ALLOWED; 3], [ALLOWED; 3]),
    ];
    for (begun, capturer, other) in table {
        runtime.begin_capture(stream, begun).unwrap();
        let verdicts = || MODES.map(|own| unsafe_calls(&runtime, own, buffer, idle));
        assert_eq!((verdicts(), on_another_thread(verdicts)), (capturer, other), "{begun:?}");
        assert!(matches!(runtime.capture_status(stream), Ok(CaptureStatus::Active(_))));
        let model = runtime.end_capture(stream).unwrap();
        assert_eq!(runtime.model_json(model).unwrap().matches("\"id\"").count(), 1, "nothing was recorded");
    }
}

#[test]
fn the_strictest_capture_of_the_callers_context_counts() {
    let runtime = a2();
    let ([lax, strict, idle], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    runtime.begin_capture(lax, Relaxed).unwrap();
    runtime.begin_capture(strict, Global).unwrap();
    assert_eq!(on_another_thread(|| unsafe_calls(&runtime, Global, buffer, idle)), REFUSED);
    let elsewhere = runtime.create_context();
    assert_eq!(unsafe_calls(&elsewhere, Global, buffer, elsewhere.create_stream().unwrap()), ALLOWED);
    runtime.free(runtime.allocate(1).unwrap(), Space::Device).unwrap();
    runtime.end_capture(strict).unwrap();
    assert_eq!(unsafe_calls(&runtime, Global, buffer, idle), ALLOWED);
}

#[test]
fn a_capturing_stream_refuses_what_would_wait_for_it() {
    let runtime = a2();
    let ([stream, other], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    let (captured, outside) = (event(&runtime), event(&runtime));
    let plain = runtime.create_event(EventOptions { timed: true, capturable: false }).unwrap();
    runtime.begin_capture(other, Relaxed).unwrap();
    let finished = runtime.end_capture(other).unwrap();
    runtime.record_event(outside, other).unwrap();

    runtime.begin_capture(stream, Relaxed).unwrap();
    let Ok(CaptureStatus::Active(model)) = runtime.capture_status(stream) else { panic!("no capture") };
    runtime.record_event(captured, stream).unwrap();
    refused(runtime.begin_capture(stream, Relaxed), StreamCapturing);
    refused(runtime.synchronize_stream(stream), StreamCapturing);
    refused(runtime.query_stream(stream), StreamCapturing);
    refused(runtime.destroy_stream(stream), StreamCapturing);
    refused(runtime.execute_model(finished, stream), StreamCapturing);
    refused(runtime.synchronize(), StreamCapturing);
    refused(runtime.synchronize_event(captured), EventCaptured);
    refused(runtime.query_event(captured), EventCaptured);
    refused(runtime.elapsed_us(outside, captured), EventCaptured);
    refused(runtime.elapsed_us(captured, outside), EventCaptured);
    refused(runtime.copy_async(buffer.into(), Source::Pageable(&[1]), 1.into(), stream), BadValue);
    refused(runtime.execute_model(model, other), ModelCapturing);
    refused(runtime.destroy_model(model), ModelCapturing);
    refused(runtime.wait_event(runtime.default_stream().unwrap(), captured), CaptureOfDefaultStream);
    refused(runtime.wait_event(stream, outside), CaptureDependency);
    refused(runtime.record_event(plain, stream), Unsupported);
    refused(runtime.wait_event(stream, plain), Unsupported);
    assert_eq!(runtime.end_capture(stream), Ok(model));
    refused(runtime.create_context().destroy_model(model), ModelContext);
}

#[test]
fn a_capture_must_end_where_it_began() {
    let runtime = a2();
    let ([stream, joined], default) = (streams(&runtime), runtime.default_stream().unwrap());
    refused(runtime.begin_capture(default, Global), Unsupported);
    refused(runtime.end_capture(default), Unsupported);
    refused(runtime.end_capture(stream), StreamNotCapturing);

    runtime.begin_capture(stream, Global).unwrap();
    let Ok(CaptureStatus::Active(model)) = runtime.capture_status(stream) else { panic!("no capture") };
    order(&runtime, stream, joined);
    assert_eq!(runtime.capture_status(joined), Ok(CaptureStatus::Active(model)));
    refused(runtime.end_capture(joined), CaptureUnmatched);
    refused(runtime.end_capture(stream), StreamUnjoined);
    assert_eq!(runtime.capture_status(joined), Ok(CaptureStatus::None));
    refused(runtime.execute_model(model, stream), ModelContext);

    for mode in MODES {
        runtime.begin_capture(stream, mode).unwrap();
        let ended = on_another_thread(|| runtime.end_capture(stream));
        assert_eq!(ended.err().map(|error| error.code), (mode != Relaxed).then_some(CaptureWrongThread));
        assert_eq!(runtime.capture_status(stream), Ok(CaptureStatus::None));
    }
}

#[test]
fn work_after_the_joining_record_leaves_a_stream_unjoined() {
    let runtime = a2();
    let ([stream, branch], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    runtime.begin_capture(stream, Global).unwrap();
    order(&runtime, stream, branch);
    order(&runtime, branch, stream);
    runtime.fill_async(buffer, 1, 4, branch).unwrap();
    refused(runtime.end_capture(stream), StreamUnjoined);
}

#[test]
fn captures_that_meet_are_both_invalidated() {
    let runtime = a2();
    let (both @ [one, other], event, buffer) = (streams(&runtime), event(&runtime), runtime.allocate(4).unwrap());
    both.iter().for_each(|&stream| runtime.begin_capture(stream, Global).unwrap());
    runtime.record_event(event, one).unwrap();
    refused(runtime.wait_event(other, event), CaptureConflict);
    for stream in both {
        assert!(matches!(runtime.capture_status(stream), Ok(CaptureStatus::Invalidated(_))));
        refused(runtime.fill_async(buffer, 1, 4, stream), CaptureInvalidated);
        refused(runtime.end_capture(stream), CaptureInvalidated);
        runtime.synchronize_stream(stream).unwrap();
    }
}

#[test]
fn only_some_products_capture() {
    for (product, captures) in [("a3", true), ("inference", true), ("200i-500", false), ("training", false)] {
        let runtime = watched(product).0;
        let result = runtime.begin_capture(runtime.create_stream().unwrap(), Global);
        assert_eq!(result.err().map(|error| error.code), (!captures).then_some(Unsupported), "{product}");
    }
}

#[test]
fn a_graph_of_three_streams_replays_in_order_on_any_stream() {
    let (runtime, notices) = watched("a2");
    let ([origin, second, third, player], bump) = (streams(&runtime), kernel(&runtime, "bump"));
    let [counter, snapshot] = [(); 2].map(|()| runtime.allocate(64).unwrap());
    runtime.begin_capture(origin, Global).unwrap();
    order(&runtime, origin, second);
    launch(&runtime, bump, 1, &[&pointer(counter), &2_i32.to_le_bytes()], second);
    order(&runtime, second, third);
    runtime.copy_async(snapshot.into(), counter.into(), 4.into(), third).unwrap();
    // The second stream is joined only by way of the third.
    order(&runtime, third, origin);
    let model = runtime.end_capture(origin).unwrap();
    runtime.synchronize().unwrap();
    assert_eq!(word(&runtime, counter), 0);

    let dot = runtime.model_dot(model).unwrap();
    assert!(
        dot.starts_with("digraph") && dot.contains("stream 2: bump<<<1>>>") && dot.contains("stream 3: copy 4 bytes"),
        "{dot}"
    );
    assert_eq!(dot.matches("dashed").count(), 3, "{dot}");

    runtime.destroy_stream(second).unwrap();
    for stream in [player, origin, player] {
        runtime.execute_model(model, stream).unwrap();
    }
    runtime.synchronize_stream(player).unwrap();
    assert_eq!((word(&runtime, counter), word(&runtime, snapshot)), (6, 6));
    assert_eq!(hazards(&notices), []);
}

#[test]
fn a_model_fails_once_its_memory_is_gone() {
    let runtime = a2();
    let ([stream], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    runtime.begin_capture(stream, Global).unwrap();
    runtime.fill_async(buffer, 1, 4, stream).unwrap();
    let model = runtime.end_capture(stream).unwrap();
    runtime.free(buffer, Space::Device).unwrap();
    runtime.execute_model(model, stream).unwrap();
    refused(runtime.synchronize_stream(stream), TaskFailed);
}

#[test]
fn destroying_a_running_model_waits_ten_seconds() {
    let slow = Product::named("a2").unwrap().with([("host.copy_overhead_us", "1000000")]).unwrap();
    let runtime = Runtime::new(slow, Options::default(), ());
    let ([stream], buffer) = (streams(&runtime), runtime.allocate(4).unwrap());
    runtime.begin_capture(stream, Global).unwrap();
    (0..15).for_each(|_| runtime.fill_async(buffer, 1, 4, stream).unwrap());
    let model = runtime.end_capture(stream).unwrap();
    runtime.execute_model(model, stream).unwrap();
    refused(runtime.destroy_model(model), ModelRunning);
    assert_eq!(runtime.now().as_secs(), 10);
    runtime.destroy_model(model).unwrap();
    assert_eq!(runtime.now().as_secs(), 15);
}
