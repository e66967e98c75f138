//! The instructions that flush, preload, wait for writes, or go past the DCache.

use sim_cache::hazard::AccessKind;
use sim_isa::plan::{Atomic, AtomicOperation};
use sim_isa::system;
use sim_isa::table::{Pointer, space::Gm};

use super::Core;
use super::context::{Abort, Attempt, Context, Stall};
use super::scalar_access::ScalarAccess;
use crate::log::RawParty;
use crate::port::{COUNTERS, Request, SharedMemory};
use crate::product::Feature;
use crate::report::Action;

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
    fn send_writes(&mut self, waits: bool, send: impl FnOnce(&mut Self)) -> Attempt {
        if !std::mem::replace(&mut self.has_sent, true) {
            send(self);
        }
        if waits {
            self.wait_for(self.cache.writes_landed(), Stall::Writes)?;
        }
        self.has_sent = false;
        Ok(())
    }

    pub(super) fn fence(&mut self, fence: system::Fence) -> Attempt {
        if fence.scope != FENCE_OF_UB {
            self.wait_for(self.cache.writes_landed(), Stall::Writes)?;
            self.cx.order.fence();
        }
        Ok(())
    }

    pub(super) fn flush(&mut self, flush: system::Flush) -> Attempt {
        if flush.destination == FLUSH_TO_UB {
            return Ok(());
        }
        // Where kernels have no barrier to wait with, the flush itself is taken to wait.
        let waits = !self.cx.setup.product.has(Feature::DataSyncBarrier);
        self.send_writes(waits, |core| core.start_flush((!flush.entire).then_some(flush.address.address.offset)))?;
        if waits {
            self.cx.order.fence();
        }
        Ok(())
    }

    fn start_flush(&mut self, address: Option<u64>) {
        let spec = &self.cx.setup.product.dcache;
        self.hart.cycle += u64::from(if address.is_some() { *spec.flush_line_cycles } else { *spec.flush_all_cycles });
        self.cache.flush(address, self.hart.site(), self.hart.cycle, &mut self.cx);
    }

    pub(super) fn flush_at_exit(&mut self) -> Attempt {
        self.send_writes(true, |core| {
            if core.cx.setup.options.exit_flush {
                core.start_flush(None)
            } else {
                core.cache.report_unflushed(&mut core.cx)
            }
        })
    }

    /// The scalar unit waits for the line, where the chip would overlap the fill with later work.
    pub(super) fn preload(&mut self, preload: system::Preload, gm: &SharedMemory) -> Attempt {
        let access = self.scalar_access(preload.address, preload.offset, false);
        if gm.memory.allocation(access.address).is_some() || self.cx.answer.is_some() {
            self.cache.preload(&access, &mut self.cx)?;
        }
        Ok(())
    }

    fn admit_bypass(&mut self, access: &ScalarAccess, action: Action, gm: &SharedMemory) -> Attempt {
        let party = |cx: &Context| RawParty { action, ..cx.scalar_party(access) };
        self.cx.admit_global(&access.region(), access.writes, access.cycle, &gm.memory, party).map(drop)
    }

    pub(super) fn bypass_load(&mut self, load: system::BypassLoad, gm: &SharedMemory) -> Attempt<u64> {
        if let Some(answer) = self.cx.answer.take() {
            self.cx.order.acquire(&answer.learnt);
            let access = self.scalar_access(load.address, load.offset.into(), false);
            self.fetched = self.cx.shadow_of_global(&access, gm, |_| false);
            return Ok(answer.word());
        }
        let access = self.scalar_access(load.address, load.offset.into(), false);
        self.admit_bypass(&access, Action::BypassLoad, gm)?;
        Err(self.cx.ask(access.cycle, Request::Load(self.cx.gm_access(&access, AccessKind::BypassLoad).into())))
    }

    pub(super) fn bypass_store(
        &mut self,
        store: system::BypassStore,
        operation: Option<AtomicOperation>,
        gm: &SharedMemory,
    ) -> Attempt {
        if self.cx.answer.take().is_some() {
            return Ok(());
        }
        let access = self.scalar_access(store.address, store.offset.into(), true);
        if gm.memory.allocation(access.address).is_some_and(|buffer| buffer.name() == COUNTERS) {
            let what = format!("a store to the address of {COUNTERS}");
            return Err(self.cx.end_launch(self.hart.cycle, Abort::Unimplemented(what, self.hart.site())));
        }
        let atomic = operation.map(|operation| Atomic { operation, element: store.address.element });
        let (action, kind) = match atomic {
            Some(_) => (Action::Atomic, AccessKind::Atomic),
            None => (Action::BypassStore, AccessKind::BypassStore),
        };
        self.admit_bypass(&access, action, gm)?;
        self.cache.send_store(&access, kind, (store.value.0, atomic), &mut self.cx)
    }
}
