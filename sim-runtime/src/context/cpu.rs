//! The CPU's context, where all work is done before its call returns.

use std::collections::BTreeMap;

use super::Context;
use crate::error::{ensure, error};
use crate::{Address, Result};

/// A [`Context`] on the calling thread. Its allocations and workspaces are its own, and it ignores stream numbers.
#[derive(Debug)]
pub struct CpuContext {
    allocations: BTreeMap<Address, Vec<u8>>,
    next: Address,
    /// Each slot's buffer and its size.
    workspaces: BTreeMap<usize, (Address, u64)>,
    lent_slots: Vec<usize>,
    random: fastrand::Rng,
}

impl CpuContext {
    /// A context whose random numbers follow from `seed`.
    pub fn new(seed: u64) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self {
            allocations: BTreeMap::new(),
            next: Address(1),
            workspaces: BTreeMap::new(),
            lent_slots: Vec::new(),
            random,
        }
    }

    /// The `bytes` bytes at `address`, for an operator to work on.
    pub fn bytes(&mut self, address: Address, bytes: u64) -> Result<&mut [u8]> {
        let found = self.allocations.range_mut(..=address).next_back();
        found
            .and_then(|(start, contents)| contents.get_mut((address.0 - start.0) as usize..)?.get_mut(..bytes as usize))
            .ok_or_else(|| error!(BadValue, "the {bytes} bytes at {address} are not in one live allocation"))
    }

    fn grow(&mut self, buffer: Option<(Address, u64)>, bytes: u64) -> Result<(Address, u64)> {
        if let Some(large_enough) = buffer.filter(|&(_, size)| size >= bytes) {
            return Ok(large_enough);
        }
        let address = self.allocate(bytes.max(1))?;
        buffer.map_or(Ok(()), |(outgrown, _)| self.free(outgrown))?;
        Ok((address, bytes))
    }
}

impl Context for CpuContext {
    type Event = ();

    fn allocate(&mut self, bytes: u64) -> Result<Address> {
        ensure!(bytes > 0, InvalidParameter, "an allocation cannot have 0 bytes");
        let mut contents = Vec::new();
        let reserved = contents.try_reserve_exact(bytes as usize);
        ensure!(reserved.is_ok(), OutOfMemory, "the host cannot provide {bytes} bytes");
        contents.resize(bytes as usize, 0);
        let address = self.next;
        self.next = address.offset(bytes + 1);
        self.allocations.insert(address, contents);
        Ok(address)
    }

    fn free(&mut self, address: Address) -> Result<()> {
        let freed = self.allocations.remove(&address);
        ensure!(freed.is_some(), BadValue, "{address} is not the start of a live allocation");
        Ok(())
    }

    fn upload(&mut self, to: Address, from: &[u8]) -> Result<()> {
        self.bytes(to, from.len() as u64).map(|bytes| bytes.copy_from_slice(from))
    }

    fn download(&mut self, to: &mut [u8], from: Address) -> Result<()> {
        self.bytes(from, to.len() as u64).map(|bytes| to.copy_from_slice(bytes))
    }

    fn copy(&mut self, to: Address, from: Address, bytes: u64) -> Result<()> {
        let contents = self.bytes(from, bytes)?.to_vec();
        self.upload(to, &contents)
    }

    fn fill(&mut self, to: Address, value: u8, bytes: u64) -> Result<()> {
        self.bytes(to, bytes).map(|bytes| bytes.fill(value))
    }

    fn switch_to_stream(&mut self, _id: usize) -> Result<()> {
        Ok(())
    }

    fn record(&mut self) -> Result<()> {
        Ok(())
    }

    fn wait(&mut self, (): &()) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn with_workspace<T>(
        &mut self,
        slot: usize,
        bytes: u64,
        user: impl FnOnce(&mut Self, Address) -> Result<T>,
    ) -> Result<T> {
        ensure!(!self.lent_slots.contains(&slot), BadValue, "this thread is already using that workspace");
        let buffer = self.grow(self.workspaces.get(&slot).copied(), bytes)?;
        self.workspaces.insert(slot, buffer);
        self.lent_slots.push(slot);
        let outcome = user(self, buffer.0);
        self.lent_slots.pop();
        outcome
    }

    fn random(&mut self) -> &mut fastrand::Rng {
        &mut self.random
    }
}
