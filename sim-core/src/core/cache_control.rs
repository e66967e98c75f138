//! Flushes, preloads, data barriers, and the accesses that go past the DCache.

use sim_cache::hazard::Way;
use sim_isa::table::{Pointer, space::Gm};
use sim_isa::{Pipe, system};

use super::issue::{DONE, Outcome};
use super::scalar_bus::ScalarAccess;
use super::{Backend, Core, Request, Shared, Stall};
use crate::diagnosis::Witness;
use crate::product::Feature;
use crate::report::{Action, Detail, FindingKind, Severity};

/// `DcciDst::CACHELINE_UB`.
const FLUSH_TO_UB: u8 = 1;
/// `MemDsbT::UB`.
const FENCE_OF_UB: u8 = 2;

impl Core {
    fn scalar_access<const T: char>(&self, pointer: Pointer<Gm, T>, offset: i64, writes: bool) -> ScalarAccess {
        let (address, from_tensor) = (pointer.address.offset.wrapping_add_signed(offset), pointer.address.from_tensor);
        let bytes = pointer.element.bytes() as u8;
        ScalarAccess { address, bytes, writes, from_tensor, site: self.hart.site(), cycle: self.hart.cycle }
    }

    /// Runs `send` once however often the instruction is tried, and then waits for all writes if `waits`.
    fn send_writes(&mut self, waits: bool, send: impl FnOnce(&mut Self)) -> Option<()> {
        if !self.back.cached.sent {
            send(self);
        }
        self.back.cached.sent = true;
        if waits {
            self.wait_for(self.back.cached.writes_landed(), Stall::Writes)?;
        }
        self.back.cached.sent = false;
        Some(())
    }

    pub(super) fn fence(&mut self, fence: system::Fence) -> Outcome {
        if fence.scope != FENCE_OF_UB {
            self.wait_for(self.back.cached.writes_landed(), Stall::Writes)?;
            self.back.order.fence();
        }
        DONE
    }

    pub(super) fn flush(&mut self, flush: system::Flush) -> Outcome {
        if flush.destination == FLUSH_TO_UB {
            return DONE;
        }
        let line = (!flush.entire).then(|| self.back.cached.dcache.line_of(flush.address.address.offset));
        // Where kernels have no barrier to wait with, the flush itself is taken to wait.
        let waits = !self.back.setup.product.has(Feature::DataSyncBarrier);
        self.send_writes(waits, |core| core.start_flush(line))?;
        if waits {
            self.back.order.fence();
        }
        DONE
    }

    /// Flushes one line, or all.
    fn start_flush(&mut self, line: Option<u64>) {
        let (site, back) = (self.hart.site(), &mut self.back);
        let spec = &back.setup.product.dcache;
        self.hart.cycle += u64::from(if line.is_some() { *spec.flush_line_cycles } else { *spec.flush_all_cycles });
        let cached = &mut back.cached;
        let (dirty, mut stored): (Vec<_>, Vec<_>) = match line {
            Some(line) => (
                cached.dcache.flush_line(line).into_iter().collect(),
                cached.holds.remove(&line).and_then(|hold| hold.store).map(|_| line).into_iter().collect(),
            ),
            None => (
                cached.dcache.flush_all().collect(),
                cached.holds.drain().filter_map(|(line, hold)| hold.store.map(|_| line)).collect(),
            ),
        };
        stored.sort_unstable();
        for line in stored {
            back.outbox
                .send(self.hart.cycle, Request::Flushed { line, view: back.order.view(), origin: back.origin(site) });
        }
        dirty.into_iter().for_each(|line| back.write_back(line, site, self.hart.cycle));
        back.order.end_epoch();
    }

    pub(super) fn flush_at_exit(&mut self) -> Option<()> {
        self.send_writes(true, |core| {
            if core.back.setup.options.exit_flush { core.start_flush(None) } else { core.report_unflushed() }
        })
    }

    fn report_unflushed(&mut self) {
        let back = &mut self.back;
        let mut stores: Vec<_> = back.cached.holds.values().filter_map(|hold| hold.store).collect();
        stores.sort_unstable_by_key(|store| store.1);
        for (site, region) in stores {
            let store = back.witness(Pipe::Scalar, Action::Store, site).at(back.local.place(&region));
            back.report(FindingKind::UnflushedWrite, Severity::Error, store, Detail::Unflushed { barrier_only: false });
        }
    }

    /// The scalar unit waits for the line, where the chip would overlap the fill with later work.
    pub(super) fn preload(&mut self, preload: system::Preload, shared: &Shared) -> Outcome {
        let access = self.scalar_access(preload.address, preload.offset, false);
        if shared.memory.allocation(access.address).is_some() || self.back.reply.is_some() {
            self.back.bring_in(&access)?;
        }
        DONE
    }

    fn admit_bypass(&mut self, access: &ScalarAccess, action: Action, shared: &Shared) -> Option<()> {
        let witness = |back: &Backend| Witness { action, ..access.witness(back) };
        self.back.admit_global(&access.region(), access.writes, access.cycle, &shared.memory, witness).map(drop)
    }

    pub(super) fn bypass_load(&mut self, load: system::BypassLoad, shared: &Shared) -> Outcome {
        if let Some(reply) = self.back.reply.take() {
            self.back.order.acquire(&reply.learnt);
            let mut word = [0; 8];
            word[..reply.bytes.len()].copy_from_slice(&reply.bytes);
            return Some(Some(u64::from_le_bytes(word)));
        }
        let access = self.scalar_access(load.address, load.offset.into(), false);
        self.admit_bypass(&access, Action::BypassLoad, shared)?;
        self.back.ask(access.cycle, Request::BypassLoad(self.back.seen(&access, Way::BypassLoad)));
        None
    }

    pub(super) fn bypass_store(&mut self, store: system::BypassStore, shared: &Shared) -> Outcome {
        let access = self.scalar_access(store.address, store.offset.into(), true);
        if !self.back.cached.sent {
            self.admit_bypass(&access, Action::BypassStore, shared)?;
            let back = &mut self.back;
            // In an epoch of its own, it differs from the fills before it and from the accesses after it.
            back.order.end_epoch();
            back.outbox.send(access.cycle, Request::BypassStore(back.seen(&access, Way::BypassStore), store.value.0));
            back.order.end_epoch();
            // Under a stepper, only waiting keeps later requests from overtaking it.
            if !back.setup.is_timed() {
                (back.cached.sent, back.stall) = (true, Some(Stall::Memory));
                return None;
            }
            back.cached.writes_under_way += 1;
        }
        (self.back.cached.sent, self.back.reply) = (false, None);
        DONE
    }
}
