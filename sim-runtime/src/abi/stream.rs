//! Streams and events.

use std::time::Duration;

use super::pointer::{Nullable, Out};
use super::process::Process;
use super::{Status, call};
use crate::error::ensure;
use crate::{Event, EventOptions, Result, Stream};

const EVENT_SYNC: u32 = 0x1;
const EVENT_STREAM_PROGRESS: u32 = 0x2;
const EVENT_TIME_LINE: u32 = 0x8;
const EVENT_EXTERNAL: u32 = 0x20;
/// `ACL_STREAM_FAST_LAUNCH` and `ACL_STREAM_FAST_SYNC`, which only trade the host's time for its memory or power.
const STREAM_HINTS: u32 = 0x3;

fn create_event(process: &Process, event: Out<Event>, flags: u32, capturable: bool) -> Result<()> {
    event.set("event", || {
        ensure!(flags & EVENT_EXTERNAL == 0, Unsupported, "aicsim does not implement ACL_EVENT_EXTERNAL");
        let known = flags != 0 && flags & !(EVENT_SYNC | EVENT_STREAM_PROGRESS | EVENT_TIME_LINE) == 0;
        ensure!(known, BadValue, "{flags:#x} is no set of event flags");
        process.current()?.create_event(EventOptions { timed: flags & EVENT_TIME_LINE != 0, capturable })
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCreateStream(stream: Out<Stream>) -> Status {
    call("aclrtCreateStream", |process| stream.set("stream", || process.current()?.create_stream()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCreateStreamWithConfig(stream: Out<Stream>, _priority: u32, flags: u32) -> Status {
    call("aclrtCreateStreamWithConfig", |process| {
        ensure!(flags & !STREAM_HINTS == 0, Unsupported, "aicsim does not implement the stream flags {flags:#x}");
        stream.set("stream", || process.current()?.create_stream())
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCtxGetCurrentDefaultStream(stream: Out<Stream>) -> Status {
    call("aclrtCtxGetCurrentDefaultStream", |process| stream.set("stream", || process.current()?.default_stream()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtDestroyStream(stream: Nullable<Stream>) -> Status {
    call("aclrtDestroyStream", |process| {
        let stream = stream.required()?;
        process.current()?.destroy_stream(stream)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtSynchronizeStream(stream: Nullable<Stream>) -> Status {
    call("aclrtSynchronizeStream", |process| {
        let (runtime, stream) = process.on(stream)?;
        runtime.synchronize_stream(stream)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtSynchronizeStreamWithTimeout(stream: Nullable<Stream>, timeout_ms: i32) -> Status {
    call("aclrtSynchronizeStreamWithTimeout", |process| {
        let (runtime, stream) = process.on(stream)?;
        ensure!(timeout_ms >= -1, BadValue, "the timeout is {timeout_ms} ms; -1 means none");
        runtime.synchronize_stream_within(stream, u64::try_from(timeout_ms).ok().map(Duration::from_millis))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtStreamQuery(stream: Nullable<Stream>, not_ready: Out<i32>) -> Status {
    call("aclrtStreamQuery", |process| {
        not_ready.set("status", || {
            let (runtime, stream) = process.on(stream)?;
            Ok((!runtime.query_stream(stream)?).into())
        })
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtStreamWaitEvent(stream: Nullable<Stream>, event: Nullable<Event>) -> Status {
    call("aclrtStreamWaitEvent", |process| {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.wait_event(stream, event)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCreateEvent(event: Out<Event>) -> Status {
    call("aclrtCreateEvent", |process| create_event(process, event, EVENT_SYNC | EVENT_TIME_LINE, false))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCreateEventWithFlag(event: Out<Event>, flags: u32) -> Status {
    call("aclrtCreateEventWithFlag", |process| create_event(process, event, flags, false))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtCreateEventExWithFlag(event: Out<Event>, flags: u32) -> Status {
    call("aclrtCreateEventExWithFlag", |process| create_event(process, event, flags, true))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtDestroyEvent(event: Nullable<Event>) -> Status {
    call("aclrtDestroyEvent", |process| process.root.destroy_event(event.required()?))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtRecordEvent(event: Nullable<Event>, stream: Nullable<Stream>) -> Status {
    call("aclrtRecordEvent", |process| {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.record_event(event, stream)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtResetEvent(event: Nullable<Event>, stream: Nullable<Stream>) -> Status {
    call("aclrtResetEvent", |process| {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.reset_event(event, stream)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtSynchronizeEvent(event: Nullable<Event>) -> Status {
    call("aclrtSynchronizeEvent", |process| process.root.synchronize_event(event.required()?))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtQueryEventStatus(event: Nullable<Event>, complete: Out<i32>) -> Status {
    call("aclrtQueryEventStatus", |process| {
        complete.set("status", || Ok(process.root.query_event(event.required()?)?.into()))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtEventElapsedTime(ms: Out<f32>, start: Nullable<Event>, end: Nullable<Event>) -> Status {
    call("aclrtEventElapsedTime", |process| {
        ms.set("ms", || Ok((process.root.elapsed_us(start.required()?, end.required()?)? / 1e3) as f32))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtEventGetTimestamp(event: Nullable<Event>, timestamp_us: Out<u64>) -> Status {
    call("aclrtEventGetTimestamp", |process| {
        timestamp_us.set("timestamp", || Ok(process.root.event_time_us(event.required()?)? as u64))
    })
}
