//! Allocations, copies and fills.

use super::export::entry_points;
use super::pointer::{Bytes, Nullable, Out};
use super::process::Process;
use crate::error::ensure;
use crate::{Address, Destination, Extent, Result, Runtime, Source, Space, Stream};

/// `aclrtMalloc` rounds a size up to a multiple of this, and then adds this much again.
const GRANULE: u64 = 32;

fn allocate(process: &Process, pointer: Out<Address>, size: usize, padding: u64, policy: i32) -> Result<()> {
    pointer.set("devPtr", || {
        ensure!(size > 0, InvalidParameter, "an allocation cannot have 0 bytes");
        ensure!((0..=2).contains(&policy), BadValue, "{policy} is no allocation policy");
        let bytes = (size as u64).checked_next_multiple_of(GRANULE).unwrap_or(u64::MAX).saturating_add(padding);
        let address = process.current()?.allocate(bytes)?;
        process.state().allocations.insert(address);
        Ok(address)
    })
}

/// Copies between pointers of any kind. `kind` is checked but not obeyed: the direction comes from the pointers.
fn copy(
    runtime: &Runtime,
    mut to: Bytes,
    from: Bytes,
    extent: Extent,
    kind: i32,
    stream: Option<Stream>,
) -> Result<()> {
    ensure!((0..=4).contains(&kind), BadValue, "{kind} is no kind of copy");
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
    match stream {
        Some(stream) => runtime.copy_async(destination, source, extent, stream),
        None => runtime.copy(destination, source, extent),
    }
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
    fn aclrtMalloc(process: &Process, pointer: Out<Address>, size: usize, policy: i32) -> Result<()> {
        allocate(process, pointer, size, GRANULE, policy)
    }

    fn aclrtMallocAlign32(process: &Process, pointer: Out<Address>, size: usize, policy: i32) -> Result<()> {
        allocate(process, pointer, size, 0, policy)
    }

    fn aclrtFree(process: &Process, pointer: Bytes) -> Result<()> {
        let address = pointer.address("devPtr")?;
        let allocated = process.state().allocations.remove(&address);
        ensure!(allocated, BadValue, "{address} is not the start of a live device allocation");
        process.root.free(address, Space::Device)
    }

    fn aclrtMallocHost(process: &Process, pointer: Out<Address>, size: usize) -> Result<()> {
        pointer.set("hostPtr", || process.root.allocate_pinned(size as u64))
    }

    fn aclrtFreeHost(process: &Process, pointer: Bytes) -> Result<()> {
        process.root.free(pointer.address("hostPtr")?, Space::Pinned)
    }

    fn aclrtGetMemInfo(process: &Process, attribute: i32, free: Out<usize>, total: Out<usize>) -> Result<()> {
        ensure!((0..=1).contains(&attribute), Unsupported, "aicsim knows ACL_DDR_MEM and ACL_HBM_MEM, not {attribute}");
        let runtime = process.current()?;
        let bytes = *runtime.product().memory.bytes;
        free.set("free", || Ok((bytes - runtime.used_bytes()) as usize))?;
        total.set("total", || Ok(bytes as usize))
    }

    fn aclrtMemcpy(process: &Process, to: Bytes, limit: usize, from: Bytes, count: usize, kind: i32) -> Result<()> {
        copy(&process.current()?, to, from, one_row(count, limit)?, kind, None)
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
        let (runtime, stream) = process.on(stream)?;
        copy(&runtime, to, from, one_row(count, limit)?, kind, Some(stream))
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
        copy(&process.current()?, to, from, rows([to_pitch, from_pitch, width, height]), kind, None)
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
        let (runtime, stream) = process.on(stream)?;
        copy(&runtime, to, from, rows([to_pitch, from_pitch, width, height]), kind, Some(stream))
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
