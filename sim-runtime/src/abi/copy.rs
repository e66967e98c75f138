//! Copies and fills. The direction of a copy comes from its pointers, and its kind only says what is allowed.

use sim_core::product::Feature;

use super::export::entry_points;
use super::pointer::{Bytes, Nullable};
use super::process::Process;
use crate::error::{ensure, error};
use crate::{Destination, Extent, Result, Runtime, Source, Space, Stream};

/// The limits of a queued 2D copy.
const MAX_WIDTH: usize = 5_000_000;
const MAX_HEIGHT: usize = 5 << 20;

/// `aclrtMemcpyKind`.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    HostToHost,
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
    Default,
    /// From the host to the device, with the source read before the call returns.
    Buffered,
    WithinDevice,
    BetweenDevices,
}

impl Kind {
    fn new(number: i32) -> Result<Self> {
        use Kind::*;
        let all =
            [HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default, Buffered, WithinDevice, BetweenDevices];
        let found = all.into_iter().find(|&kind| kind as i32 == number);
        found.ok_or_else(|| error!(InvalidParameter, "{number} is no kind of copy"))
    }

    fn between(runtime: &Runtime, to: Bytes, from: Bytes) -> Self {
        let on_device = |side: Bytes| side.address("").is_ok_and(|it| runtime.space_of(it) == Some(Space::Device));
        match (on_device(from), on_device(to)) {
            (false, false) => Self::HostToHost,
            (false, true) => Self::HostToDevice,
            (true, false) => Self::DeviceToHost,
            (true, true) => Self::DeviceToDevice,
        }
    }
}

/// Hands the two ends of a copy, whatever memory they are in, to `copy`.
fn with_ends(
    runtime: &Runtime,
    mut to: Bytes,
    from: Bytes,
    extent: Extent,
    copy: impl FnOnce(Destination, Source) -> Result<()>,
) -> Result<()> {
    extent.check()?;
    if extent.bytes() == 0 {
        return Ok(());
    }
    let (to_address, from_address) = (to.address("dst")?, from.address("src")?);
    let (to_pageable, from_pageable) =
        (runtime.space_of(to_address).is_none(), runtime.space_of(from_address).is_none());
    let read = || from.host(extent.reach(extent.source_pitch) as usize, "src");
    let staged;
    let source = match (from_pageable, to_pageable) {
        (false, _) => Source::Memory(from_address),
        (true, false) => Source::Pageable(read()?),
        // The two may overlap.
        (true, true) => {
            staged = read()?.to_vec();
            Source::Pageable(&staged)
        }
    };
    let destination = match to_pageable {
        true => Destination::Pageable(to.host_mut(extent.reach(extent.destination_pitch) as usize, "dst")?),
        false => Destination::Memory(to_address),
    };
    copy(destination, source)
}

/// Refuses a 2D copy unless both its kind and its pointers cross the host link, or stay `within_device`.
fn check_rows(kinds: [Kind; 2], extent: Extent, within_device: bool) -> Result<()> {
    let is_allowed = |kind| match kind {
        Kind::HostToDevice | Kind::DeviceToHost | Kind::Default => true,
        Kind::DeviceToDevice => within_device,
        _ => false,
    };
    let [stated, actual] = kinds;
    let allowed = is_allowed(stated) && (is_allowed(actual) || extent.bytes() == 0);
    let more = if within_device { ", or within the device" } else { "" };
    ensure!(allowed, InvalidParameter, "this 2D copy can only go from host to device or from device to host{more}");
    Ok(())
}

fn one_row(count: usize, limit: usize) -> Result<Extent> {
    ensure!(count <= limit, BadValue, "the count of {count} bytes is above the destination's size of {limit}");
    Ok((count as u64).into())
}

fn rows(sizes: [usize; 4]) -> Extent {
    let [destination_pitch, source_pitch, width, height] = sizes.map(|size| size as u64);
    Extent { width, height, destination_pitch, source_pitch }
}

entry_points!(
    fn aclrtMemcpy(process: &Process, to: Bytes, limit: usize, from: Bytes, count: usize, kind: i32) -> Result<()> {
        let (runtime, extent, _) = (process.current()?, one_row(count, limit)?, Kind::new(kind)?);
        with_ends(&runtime, to, from, extent, |to, from| runtime.copy(to, from, extent))
    }

    fn aclrtMemcpyAsync(
        process: &Process,
        to: Bytes,
        limit: usize,
        from: Bytes,
        count: usize,
        kind: i32,
        stream: Nullable<Stream>,
    ) -> Result<()> {
        let ((runtime, stream), extent, kind) = (process.on(stream)?, one_row(count, limit)?, Kind::new(kind)?);
        let is_upload = Kind::between(&runtime, to, from) == Kind::HostToDevice;
        with_ends(&runtime, to, from, extent, |to, from| match (kind, to) {
            (Kind::HostToHost, _) => {
                Err(error!(Unsupported, "a copy of kind ACL_MEMCPY_HOST_TO_HOST cannot be queued"))
            }
            (Kind::BetweenDevices, _) => Err(error!(BadValue, "a copy between devices needs two, and there is one")),
            (Kind::Buffered, Destination::Memory(to)) if is_upload => runtime.copy_buffered(to, from, extent, stream),
            (_, to) => runtime.copy_async(to, from, extent, stream),
        })
    }

    fn aclrtMemcpy2d(
        process: &Process,
        to: Bytes,
        to_pitch: usize,
        from: Bytes,
        from_pitch: usize,
        width: usize,
        height: usize,
        kind: i32,
    ) -> Result<()> {
        let (runtime, extent) = (process.current()?, rows([to_pitch, from_pitch, width, height]));
        check_rows([Kind::new(kind)?, Kind::between(&runtime, to, from)], extent, false)?;
        with_ends(&runtime, to, from, extent, |to, from| runtime.copy(to, from, extent))
    }

    fn aclrtMemcpy2dAsync(
        process: &Process,
        to: Bytes,
        to_pitch: usize,
        from: Bytes,
        from_pitch: usize,
        width: usize,
        height: usize,
        kind: i32,
        stream: Nullable<Stream>,
    ) -> Result<()> {
        let ((runtime, stream), extent) = (process.on(stream)?, rows([to_pitch, from_pitch, width, height]));
        let within_device = runtime.product().has(Feature::AsyncDeviceCopy2d);
        check_rows([Kind::new(kind)?, Kind::between(&runtime, to, from)], extent, within_device)?;
        let fits = width <= MAX_WIDTH && height <= MAX_HEIGHT;
        ensure!(fits, BadValue, "a queued 2D copy has at most {MAX_HEIGHT} rows of {MAX_WIDTH} bytes");
        with_ends(&runtime, to, from, extent, |to, from| runtime.copy_async(to, from, extent, stream))
    }

    fn aclrtMemset(process: &Process, to: Bytes, limit: usize, value: i32, count: usize) -> Result<()> {
        let address = to.address("devPtr")?;
        process.current()?.fill(address, value as u8, one_row(count, limit)?.width)
    }

    fn aclrtMemsetAsync(
        process: &Process,
        to: Bytes,
        limit: usize,
        value: i32,
        count: usize,
        stream: Nullable<Stream>,
    ) -> Result<()> {
        let (address, (runtime, stream)) = (to.address("devPtr")?, process.on(stream)?);
        runtime.fill_async(address, value as u8, one_row(count, limit)?.width, stream)
    }
);
