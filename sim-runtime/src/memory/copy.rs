//! The two ends and the shape of a copy, and the moving of its bytes.

use std::ops::Range;

use sim_cache::Undefined;
use sim_core::Footprint;

use super::AddressSpace;
use crate::error::ensure;
use crate::{Address, HostFinding, Result};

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

impl AddressSpace {
    /// Moves the bytes of a copy whose extent has been checked.
    pub fn copy(&mut self, to: Destination, from: Source, extent: Extent) -> Result<Footprint> {
        let mut footprint = Footprint::default();
        let ends = (
            if let Source::Memory(address) = from { Some(address) } else { None },
            if let Destination::Memory(address) = to { Some(address) } else { None },
        );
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
        self.carry_undefined(ends, extent, &footprint);
        Ok(footprint)
    }

    /// Within the device a copy's undefined bytes stay so. On their way to the host they are reported.
    fn carry_undefined(
        &mut self,
        (from, to): (Option<Address>, Option<Address>),
        extent: Extent,
        footprint: &Footprint,
    ) {
        let memory = self.device.memory();
        let undefined = Vec::from_iter(footprint.read.iter().flat_map(|row| memory.undefined(row.clone())));
        let to = to.filter(|to| memory.allocation(to.0).is_some());
        if to.is_some() {
            self.define(footprint.written.iter().cloned());
        }
        let Some(from) = from.filter(|_| !undefined.is_empty() && self.device.options().checks) else { return };
        if let Some(to) = to {
            for (bytes, why) in undefined {
                let (row, column) =
                    ((bytes.start - from.0) / extent.source_pitch, (bytes.start - from.0) % extent.source_pitch);
                let start = to.offset(row * extent.destination_pitch + column);
                self.device.memory_mut().mark(start.span(bytes.end - bytes.start), Some(why));
            }
            return;
        }
        // What a kernel made undefined has been reported with its launch.
        let runs = undefined.into_iter().filter(|(_, why)| *why == Undefined::Unwritten).map(|(bytes, _)| bytes);
        if let Some((first, (start, allocation))) = runs.clone().next().zip(self.locate(from)) {
            let (first, count) =
                (first.start - start.0..first.end - start.0, runs.map(|run| run.end - run.start).sum());
            self.unwritten.push(HostFinding::Unwritten { allocation, first, count });
        }
    }

    pub fn fill(&mut self, to: Address, value: u8, bytes: u64) -> Result<Footprint> {
        self.bytes(to, bytes)?.fill(value);
        self.define([to.span(bytes)]);
        Ok(Footprint { read: Vec::new(), written: [to.span(bytes)].into() })
    }
}
