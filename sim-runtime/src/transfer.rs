//! Copies and fills, blocking and queued.

use std::ops::Range;

use sim_core::Footprint;
use sim_core::product::Feature;

use crate::capture::UnsafeCall;
use crate::error::ensure;
use crate::memory::Board;
use crate::runtime::State;
use crate::schedule::Work;
use crate::{Address, Operation, Result, Runtime, Space, Stream};

/// Where a copy reads.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// Device or pinned memory.
    Memory(Address),
    /// Ordinary host memory.
    Pageable(&'a [u8]),
}

/// Where a copy writes.
#[derive(Debug)]
pub enum Destination<'a> {
    /// Device or pinned memory.
    Memory(Address),
    /// Ordinary host memory.
    Pageable(&'a mut [u8]),
}

impl From<Address> for Source<'_> {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

impl From<Address> for Destination<'_> {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

/// The shape of a copy: `height` rows of `width` bytes. A number of bytes converts to one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The bytes in a row.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// From the start of one row of the destination to that of the next.
    pub destination_pitch: u64,
    /// The same for the source.
    pub source_pitch: u64,
}

impl From<u64> for Extent {
    fn from(bytes: u64) -> Self {
        Self { width: bytes, height: 1, destination_pitch: bytes, source_pitch: bytes }
    }
}

impl Extent {
    pub(crate) fn bytes(self) -> u64 {
        self.width.saturating_mul(self.height)
    }

    pub(crate) fn check(self) -> Result<()> {
        let pitch = self.destination_pitch.min(self.source_pitch);
        ensure!(self.width <= pitch, InvalidParameter, "the width of {} is above a pitch of {pitch}", self.width);
        Ok(())
    }

    /// Whether it leaves no gaps in the destination.
    pub(crate) fn is_dense(self) -> bool {
        self.height == 1 || self.width == self.destination_pitch
    }

    /// From the first byte to the end of the last, on the side with this `pitch`.
    pub(crate) fn reach(self, pitch: u64) -> u64 {
        if self.bytes() == 0 { 0 } else { pitch.saturating_mul(self.height - 1).saturating_add(self.width) }
    }

    fn rows(self, start: Address, pitch: u64) -> Vec<Range<u64>> {
        if pitch == self.width {
            return [start.span(self.bytes())].into();
        }
        (0..self.height).map(|row| start.offset(row * pitch).span(self.width)).collect()
    }
}

impl Runtime {
    /// Copies at once, without waiting for any stream, and returns when the copy would have ended.
    pub fn copy(&self, to: Destination, from: Source, extent: Extent) -> Result<()> {
        let mut state = self.enter()?;
        state.permit(self.context, UnsafeCall::Blocking)?;
        state.copy_now(to, from, extent)
    }

    /// Queues a copy. If either side is pageable, this waits for the stream and then copies at once.
    pub fn copy_async(&self, to: Destination, from: Source, extent: Extent, stream: Stream) -> Result<()> {
        let mut state = self.enter()?;
        let found = state.own_stream(self.context, stream)?;
        let Some((to_device, from_device)) = state.check_copy(&to, &from, extent)? else { return Ok(()) };
        ensure!(to_device || from_device, Unsupported, "a copy from host to host cannot be queued");
        let product = self.product();
        let supported = !(to_device && from_device) || extent.height == 1 || product.has(Feature::AsyncDeviceCopy2d);
        ensure!(supported, Unsupported, "{} cannot queue a 2D copy from device to device", product.name);
        if let (&Destination::Memory(to), Source::Memory(from)) = (&to, from) {
            return state.submit(self.context, stream, Work::Copy { to, from, extent });
        }
        ensure!(found.capture.is_none(), BadValue, "a copy of pageable memory cannot be captured; use aclrtMallocHost");
        state.permit(self.context, UnsafeCall::PageableAsync)?;
        let tail = state.scheduler.tail(found.lane);
        state.scheduler.wait(&tail, None);
        state.copy_now(to, from, extent)
    }

    /// Copies `bytes` to device or pinned memory, as [`copy`](Self::copy) does.
    pub fn write(&self, to: Address, bytes: &[u8]) -> Result<()> {
        self.copy(to.into(), Source::Pageable(bytes), (bytes.len() as u64).into())
    }

    /// Copies `bytes` bytes out of device or pinned memory, as [`copy`](Self::copy) does.
    pub fn read(&self, from: Address, bytes: u64) -> Result<Vec<u8>> {
        self.enter()?.scheduler.board.check(from, bytes)?;
        let mut contents = vec![0; bytes as usize];
        self.copy(Destination::Pageable(&mut contents), from.into(), bytes.into())?;
        Ok(contents)
    }

    /// Sets `bytes` bytes of device or pinned memory at once, without waiting for any stream.
    pub fn fill(&self, to: Address, value: u8, bytes: u64) -> Result<()> {
        let mut state = self.enter()?;
        state.permit(self.context, UnsafeCall::Blocking)?;
        let scheduler = &mut state.scheduler;
        let on_device = scheduler.board.check(to, bytes)? == Space::Device;
        let footprint = scheduler.board.fill(to, value, bytes)?;
        scheduler.host_did(Operation::Fill, footprint);
        let end = scheduler.book_copy(on_device, on_device, bytes);
        scheduler.pass_until(end);
        Ok(())
    }

    /// Queues a fill.
    pub fn fill_async(&self, to: Address, value: u8, bytes: u64, stream: Stream) -> Result<()> {
        let mut state = self.enter()?;
        state.scheduler.board.check(to, bytes)?;
        state.submit(self.context, stream, Work::Fill { to, value, bytes })
    }
}

impl State {
    /// Whether each side of a valid copy is on the device, or `None` if it copies nothing.
    fn check_copy(&self, to: &Destination, from: &Source, extent: Extent) -> Result<Option<(bool, bool)>> {
        extent.check()?;
        if extent.bytes() == 0 {
            return Ok(None);
        }
        let on_device = |side: Source, pitch| match (side, extent.reach(pitch)) {
            (Source::Memory(address), reach) => Ok(self.scheduler.board.check(address, reach)? == Space::Device),
            (Source::Pageable(bytes), reach) => {
                ensure!(
                    reach <= bytes.len() as u64,
                    BadValue,
                    "the copy spans {reach} bytes of a slice of {}",
                    bytes.len()
                );
                Ok(false)
            }
        };
        let to = match to {
            Destination::Memory(address) => Source::Memory(*address),
            Destination::Pageable(bytes) => Source::Pageable(bytes),
        };
        Ok(Some((on_device(to, extent.destination_pitch)?, on_device(*from, extent.source_pitch)?)))
    }

    fn copy_now(&mut self, to: Destination, from: Source, extent: Extent) -> Result<()> {
        let Some((to_device, from_device)) = self.check_copy(&to, &from, extent)? else { return Ok(()) };
        let footprint = self.scheduler.board.copy(to, from, extent)?;
        self.scheduler.host_did(Operation::Copy, footprint);
        let end = self.scheduler.book_copy(to_device, from_device, extent.bytes());
        self.scheduler.pass_until(end);
        Ok(())
    }
}

impl Board {
    /// Moves the bytes of a copy whose extent has been checked.
    pub fn copy(&mut self, to: Destination, from: Source, extent: Extent) -> Result<Footprint> {
        let mut footprint = Footprint::default();
        let staged;
        let source = match from {
            Source::Pageable(bytes) => bytes,
            Source::Memory(address) => {
                footprint.read = extent.rows(address, extent.source_pitch);
                staged = self.bytes(address, extent.reach(extent.source_pitch)).map(|bytes| bytes.to_vec());
                // A failed copy must still end the watch on its destination.
                if let (Err(_), Destination::Memory(to)) = (&staged, &to) {
                    self.bytes(*to, extent.reach(extent.destination_pitch))?;
                }
                staged.as_deref().map_err(Clone::clone)?
            }
        };
        let destination = match to {
            Destination::Pageable(bytes) => bytes,
            Destination::Memory(address) => {
                footprint.written = extent.rows(address, extent.destination_pitch);
                self.bytes(address, extent.reach(extent.destination_pitch))?
            }
        };
        let rows =
            destination.chunks_mut(extent.destination_pitch as usize).zip(source.chunks(extent.source_pitch as usize));
        for (to, from) in rows.take(extent.height as usize) {
            to[..extent.width as usize].copy_from_slice(&from[..extent.width as usize]);
        }
        Ok(footprint)
    }

    pub fn fill(&mut self, to: Address, value: u8, bytes: u64) -> Result<Footprint> {
        self.bytes(to, bytes)?.fill(value);
        Ok(Footprint { read: Vec::new(), written: [to.span(bytes)].into() })
    }
}
