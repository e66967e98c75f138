//! Events. What one can be used for depends on the call that made it and on its flags.

use std::collections::HashMap;

use super::export::entry_points;
use super::pointer::{Nullable, Out};
use super::process::Process;
use super::support::Support;
use crate::error::ensure;
use crate::handle::Handle;
use crate::{Event, EventOptions, Result, Stream};

const SYNC: u32 = 0x1;
const STREAM_PROGRESS: u32 = 0x2;
const TIME_LINE: u32 = 0x8;
const DEVICE_USE_ONLY: u32 = 0x10;
const EXTERNAL: u32 = 0x20;
const IPC: u32 = 0x40;

#[derive(Clone, Copy, PartialEq)]
enum Maker {
    /// `aclrtCreateEvent`.
    Plain,
    /// `aclrtCreateEventWithFlag`.
    WithFlag,
    /// `aclrtCreateEventExWithFlag`.
    Extended,
}

#[derive(Clone, Copy)]
struct Origin {
    maker: Maker,
    flags: u32,
}

impl Origin {
    fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Whether it holds one of the device's events for as long as it lives, and so is the program's to reset.
    fn is_reserved(self) -> bool {
        self.maker == Maker::WithFlag && self.has(SYNC | EXTERNAL)
    }
}

/// The program's live events.
#[derive(Default)]
pub(super) struct Events {
    origins: HashMap<Event, Origin>,
    reserved: usize,
}

fn create(process: &Process, event: Out<Event>, origin: Origin) -> Result<()> {
    event.set("event", || {
        let (Origin { maker, flags }, product) = (origin, process.root.product());
        let (more, alone) = if maker == Maker::Extended { (0, IPC) } else { (DEVICE_USE_ONLY, EXTERNAL) };
        let known = flags == alone || flags != 0 && flags & !(SYNC | STREAM_PROGRESS | TIME_LINE | more) == 0;
        ensure!(known, BadValue, "{flags:#x} is no set of flags that this call takes");
        let support = Support::of(product);
        let supported = support.device_use_only || !origin.has(DEVICE_USE_ONLY);
        ensure!(supported, Unsupported, "{} has no ACL_EVENT_DEVICE_USE_ONLY", product.name);

        let runtime = process.current()?;
        let events = &mut process.state().events;
        let has_room = !origin.is_reserved() || events.reserved < support.events;
        ensure!(has_room, OutOfMemory, "all {} events of the device are in use", support.events);
        let capturable = maker == Maker::Extended && !origin.has(IPC);
        let event = runtime.create_event(EventOptions { timed: origin.has(TIME_LINE), capturable })?;
        events.origins.insert(event, origin);
        events.reserved += usize::from(origin.is_reserved());
        Ok(event)
    })
}

/// An event that the host may use.
fn usable(process: &Process, event: Nullable<Event>) -> Result<(Event, Origin)> {
    let event = event.required()?;
    let origin = *process.state().events.origins.get(&event).ok_or_else(|| event.unknown())?;
    ensure!(!origin.has(DEVICE_USE_ONLY), BadValue, "the host cannot use an event with ACL_EVENT_DEVICE_USE_ONLY");
    Ok((event, origin))
}

entry_points!(
    fn aclrtCreateEvent(process: &Process, event: Out<Event>) -> Result<()> {
        create(process, event, Origin { maker: Maker::Plain, flags: SYNC | TIME_LINE })
    }

    fn aclrtCreateEventWithFlag(process: &Process, event: Out<Event>, flags: u32) -> Result<()> {
        create(process, event, Origin { maker: Maker::WithFlag, flags })
    }

    fn aclrtCreateEventExWithFlag(process: &Process, event: Out<Event>, flags: u32) -> Result<()> {
        create(process, event, Origin { maker: Maker::Extended, flags })
    }

    fn aclrtDestroyEvent(process: &Process, event: Nullable<Event>) -> Result<()> {
        let (event, events) = (event.required()?, &mut process.state().events);
        let origin = events.origins.remove(&event).ok_or_else(|| event.unknown())?;
        events.reserved -= usize::from(origin.is_reserved());
        process.root.destroy_event(event)
    }

    fn aclrtRecordEvent(process: &Process, event: Nullable<Event>, stream: Nullable<Stream>) -> Result<()> {
        let ((event, _), (runtime, stream)) = (usable(process, event)?, process.on(stream)?);
        runtime.record_event(event, stream)
    }

    fn aclrtStreamWaitEvent(process: &Process, stream: Nullable<Stream>, event: Nullable<Event>) -> Result<()> {
        let ((event, origin), (runtime, stream)) = (usable(process, event)?, process.on(stream)?);
        ensure!(
            origin.has(SYNC | EXTERNAL | IPC),
            Unsupported,
            "a stream can wait only for an event with ACL_EVENT_SYNC"
        );
        let is_known = !origin.has(EXTERNAL) || runtime.is_recorded(event)?;
        ensure!(is_known, Unsupported, "aicsim does not implement waiting for an ACL_EVENT_EXTERNAL before its record");
        runtime.wait_event(stream, event)
    }

    fn aclrtResetEvent(process: &Process, event: Nullable<Event>, stream: Nullable<Stream>) -> Result<()> {
        let ((event, origin), (runtime, stream)) = (usable(process, event)?, process.on(stream)?);
        ensure!(
            origin.is_reserved(),
            Unsupported,
            "only an event from aclrtCreateEventWithFlag with ACL_EVENT_SYNC can be reset"
        );
        runtime.reset_event(event, stream)
    }

    fn aclrtSynchronizeEvent(process: &Process, event: Nullable<Event>) -> Result<()> {
        process.root.synchronize_event(usable(process, event)?.0)
    }

    fn aclrtQueryEventStatus(process: &Process, event: Nullable<Event>, complete: Out<i32>) -> Result<()> {
        complete.set("status", || {
            let (event, origin) = usable(process, event)?;
            let can_be_complete = origin.maker == Maker::Extended || process.root.is_recorded(event)?;
            Ok((can_be_complete && process.root.query_event(event)?).into())
        })
    }

    fn aclrtEventElapsedTime(
        process: &Process,
        ms: Out<f32>,
        start: Nullable<Event>,
        end: Nullable<Event>,
    ) -> Result<()> {
        ms.set("ms", || Ok((process.root.elapsed_us(usable(process, start)?.0, usable(process, end)?.0)? / 1e3) as f32))
    }

    fn aclrtEventGetTimestamp(process: &Process, event: Nullable<Event>, timestamp_us: Out<u64>) -> Result<()> {
        timestamp_us.set("timestamp", || Ok(process.root.event_time_us(usable(process, event)?.0)? as u64))
    }
);
