//! Streams and events.

use std::time::Duration;

use super::export::entry_points;
use super::pointer::{Nullable, Out};
use super::process::Process;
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

entry_points!(
    fn aclrtCreateStream(process: &Process, stream: Out<Stream>) -> Result<()> {
        stream.set("stream", || process.current()?.create_stream())
    }

    fn aclrtCreateStreamWithConfig(process: &Process, stream: Out<Stream>, _priority: u32, flags: u32) -> Result<()> {
        ensure!(flags & !STREAM_HINTS == 0, Unsupported, "aicsim does not implement the stream flags {flags:#x}");
        stream.set("stream", || process.current()?.create_stream())
    }

    fn aclrtCtxGetCurrentDefaultStream(process: &Process, stream: Out<Stream>) -> Result<()> {
        stream.set("stream", || process.current()?.default_stream())
    }

    fn aclrtDestroyStream(process: &Process, stream: Nullable<Stream>) -> Result<()> {
        let stream = stream.required()?;
        process.current()?.destroy_stream(stream)
    }

    fn aclrtSynchronizeStream(process: &Process, stream: Nullable<Stream>) -> Result<()> {
        let (runtime, stream) = process.on(stream)?;
        runtime.synchronize_stream(stream)
    }

    fn aclrtSynchronizeStreamWithTimeout(process: &Process, stream: Nullable<Stream>, timeout_ms: i32) -> Result<()> {
        let (runtime, stream) = process.on(stream)?;
        ensure!(timeout_ms >= -1, BadValue, "the timeout is {timeout_ms} ms; -1 means none");
        runtime.synchronize_stream_within(stream, u64::try_from(timeout_ms).ok().map(Duration::from_millis))
    }

    fn aclrtStreamQuery(process: &Process, stream: Nullable<Stream>, not_ready: Out<i32>) -> Result<()> {
        not_ready.set("status", || {
            let (runtime, stream) = process.on(stream)?;
            Ok((!runtime.query_stream(stream)?).into())
        })
    }

    fn aclrtStreamWaitEvent(process: &Process, stream: Nullable<Stream>, event: Nullable<Event>) -> Result<()> {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.wait_event(stream, event)
    }

    fn aclrtCreateEvent(process: &Process, event: Out<Event>) -> Result<()> {
        create_event(process, event, EVENT_SYNC | EVENT_TIME_LINE, false)
    }

    fn aclrtCreateEventWithFlag(process: &Process, event: Out<Event>, flags: u32) -> Result<()> {
        create_event(process, event, flags, false)
    }

    fn aclrtCreateEventExWithFlag(process: &Process, event: Out<Event>, flags: u32) -> Result<()> {
        create_event(process, event, flags, true)
    }

    fn aclrtDestroyEvent(process: &Process, event: Nullable<Event>) -> Result<()> {
        process.root.destroy_event(event.required()?)
    }

    fn aclrtRecordEvent(process: &Process, event: Nullable<Event>, stream: Nullable<Stream>) -> Result<()> {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.record_event(event, stream)
    }

    fn aclrtResetEvent(process: &Process, event: Nullable<Event>, stream: Nullable<Stream>) -> Result<()> {
        let (event, (runtime, stream)) = (event.required()?, process.on(stream)?);
        runtime.reset_event(event, stream)
    }

    fn aclrtSynchronizeEvent(process: &Process, event: Nullable<Event>) -> Result<()> {
        process.root.synchronize_event(event.required()?)
    }

    fn aclrtQueryEventStatus(process: &Process, event: Nullable<Event>, complete: Out<i32>) -> Result<()> {
        complete.set("status", || Ok(process.root.query_event(event.required()?)?.into()))
    }

    fn aclrtEventElapsedTime(
        process: &Process,
        ms: Out<f32>,
        start: Nullable<Event>,
        end: Nullable<Event>,
    ) -> Result<()> {
        ms.set("ms", || Ok((process.root.elapsed_us(start.required()?, end.required()?)? / 1e3) as f32))
    }

    fn aclrtEventGetTimestamp(process: &Process, event: Nullable<Event>, timestamp_us: Out<u64>) -> Result<()> {
        timestamp_us.set("timestamp", || Ok(process.root.event_time_us(event.required()?)? as u64))
    }
);
