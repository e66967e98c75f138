//! Runs the scalar unit, and carries out or issues the custom instructions that it meets.

use sim_isa::plan::{Atomic, AtomicOperation};
use sim_isa::scalar::{STACK_LIMIT, Stop};
use sim_isa::system::{self, HaltReason, SystemInstruction};
use sim_isa::table::{self, Role};
use sim_isa::{Fault, Instruction, Memory, Operation, Pipe};

use super::Core;
use super::context::{Abort, Attempt, Incomplete, Stall};
use super::flag_issuer::FlagIssuer;
use super::scalar_bus::{ScalarBus, Shadows};
use crate::coverage::Covering;
use crate::debug::Onlooker;
use crate::observer::Moment;
use crate::port::{Request, SharedMemory};
use crate::report::{Detail, FindingKind};
use crate::taint::Taint;

/// The most that one block may print.
const MOST_OUTPUT_BYTES: usize = 1 << 20;

impl Core {
    /// Runs until the scalar unit stalls or reaches `until`, or touches memory at `limit` or later.
    #[inline]
    pub(super) fn run_scalar(
        &mut self,
        gm: &SharedMemory,
        until: u64,
        mut limit: u64,
        onlooker: &mut Onlooker,
    ) -> Attempt {
        let mut is_retry = false;
        loop {
            let mut hart_until = until.min(self.cx.timeline.sample_scalar(self.hart.site(), self.hart.cycle));
            let (stop, wants_shadows) = if std::mem::take(&mut self.has_returned_ahead) {
                (Stop::Returned, false)
            } else if onlooker.is_none() && self.cx.recorder.is_none() {
                self.run_hart(gm, [until, limit], &mut hart_until, std::mem::take(&mut is_retry))
            } else {
                self.run_in_steps(gm, [hart_until, limit], std::mem::take(&mut is_retry), onlooker)
            };
            if self.cache.trail.is_some() {
                return self.run_ahead(stop, gm, [until, limit]);
            }
            let number = match stop {
                Stop::Custom(number) => number,
                Stop::Blocked if wants_shadows => {
                    self.hart.keep_shadows(false);
                    is_retry = true;
                    continue;
                }
                Stop::Blocked | Stop::Limit => return Ok(()),
                Stop::Returned => return self.exit(),
                Stop::Illegal(word) => {
                    return Err(self.fail(FindingKind::IllegalInstruction, Detail::IllegalWord(word)));
                }
                Stop::StackOverflow => {
                    return Err(self.fail(FindingKind::OutOfBounds, Detail::StackOverflow(STACK_LIMIT)));
                }
            };
            if let Some(cycles) = self.icache.fetch(self.hart.site().pc, &self.cx.setup) {
                self.hold_until(Moment { at: self.hart.cycle + u64::from(cycles), ..Moment::default() }, Stall::Memory);
            }
            self.cx.order.position += 1;
            let result = self.execute(number, gm)?;
            self.hart.finish_custom(&self.code, result);
            if result.is_some() {
                self.cx.record_result();
            }
            if let Some(shadow) = self.fetched.take() {
                self.hart.shadow_result(shadow);
            }
            // A query orders nothing, so the accesses of a loop that has one can still share their records.
            let is_query = result.is_some() && table::entry(number).is_some_and(|entry| entry.role == Role::Query);
            self.cx.order.position = if is_query { self.cx.order.position - 1 } else { self.cx.order.position + 1 };
            // The instruction may lead to a completion that comes before the next access.
            limit = 0;
            if self.hart.cycle >= hart_until || self.cx.stall.is_some() || self.cx.abort.is_some() {
                return Ok(());
            }
        }
    }

    /// Runs to `hart_until`, which flags move on towards `until`. Also says whether a load was put off for its shadow.
    #[inline]
    pub(super) fn run_hart(
        &mut self,
        gm: &SharedMemory,
        [until, limit]: [u64; 2],
        hart_until: &mut u64,
        is_retry: bool,
    ) -> (Stop, bool) {
        let (keeps_shadows, kind) = (self.hart.shadows().is_some(), self.cx.setup.kind);
        let mut bus =
            ScalarBus::new(&mut self.cx, &mut self.cache, &mut self.pipes, gm, limit, keeps_shadows, is_retry);
        bus.flag_issuer =
            (!keeps_shadows).then_some(FlagIssuer { icache: &self.icache, until, hart_until: *hart_until });
        bus.can_run_ahead = !keeps_shadows;
        let stop = match &self.coverage {
            None => self.hart.run(&self.code, &mut bus, *hart_until),
            Some(coverage) => self.hart.run(&self.code, &mut Covering { bus: &mut bus, coverage, kind }, *hart_until),
        };
        *hart_until = bus.flag_issuer.as_ref().map_or(*hart_until, |issuer| issuer.hart_until);
        (stop, matches!(bus.shadows, Shadows::Wanted))
    }

    /// Returns the instruction's result, if it has one.
    #[inline]
    fn execute(&mut self, number: u32, gm: &SharedMemory) -> Attempt<Option<u64>> {
        let twin = if self.hart.shadows().is_some() { self.judge_shadows(number, gm).map(Box::new) } else { None };
        let redirected = self.cx.setup.tables.as_ref().and_then(|tables| tables.redirect(number, &self.hart));
        let registers = redirected.as_ref().unwrap_or(self.hart.registers());
        match &Instruction::issue(number, registers, &mut self.control) {
            Ok(Instruction::System(instruction)) => self.execute_system(instruction, gm),
            Ok(Instruction::Work(operation)) => self.issue_job(number, operation, twin, gm).map(|()| None),
            Ok(Instruction::Setting) => {
                self.note_setting();
                Ok(None)
            }
            Err(fault) => Err(self.raise(*fault)),
        }
    }

    #[cold]
    fn raise(&mut self, fault: Fault) -> Incomplete {
        self.cx.raise(fault, Pipe::Scalar, self.hart.site(), self.hart.cycle)
    }

    #[cold]
    pub(super) fn fail(&mut self, kind: FindingKind, detail: Detail) -> Incomplete {
        self.cx.fail(self.hart.cycle, kind, self.here(), detail)
    }

    #[inline]
    fn issue_job(
        &mut self,
        instruction: u32,
        operation: &Operation,
        twin: Option<Box<(Operation, Taint)>>,
        gm: &SharedMemory,
    ) -> Attempt {
        let Some(Role::Work(pipe)) = table::entry(instruction).map(|entry| entry.role) else {
            return Err(self.raise(Fault::UnknownInstruction(instruction)));
        };
        self.wait_for_room(pipe)?;
        if self.cx.wraps.has_strides() {
            self.cx.judge_strides(instruction, self.hart.registers(), &self.control);
        }
        let mut job = self.pipes.new_job(operation);
        operation.plan(&mut job.plan).map_err(|fault| self.raise(fault))?;
        let Some(cost) = self.cx.setup.costs.of(&job.plan).filter(|_| pipe != Pipe::Scalar) else {
            return Err(self.fail(FindingKind::IllegalInstruction, Detail::NoSuchUnit));
        };
        (job.instruction, job.cost, job.site, job.twin) = (instruction, cost, self.hart.site(), twin);
        self.cx.admit(&mut job, pipe, self.hart.cycle, &gm.memory)?;
        if let Some(breach) = operation.breach(&job.plan) {
            self.cx.report_breach(breach, job.site);
        }
        if operation.inherits_mask() && !job.plan.accesses.is_empty() {
            self.report_inherited_mask();
        }
        self.cx.timeline.counters.bank_conflict_cycles += cost.conflicts;
        self.pipes.issue(pipe, job, self.hart.cycle, &mut self.cx);
        Ok(())
    }

    #[inline]
    fn execute_system(&mut self, instruction: &SystemInstruction, gm: &SharedMemory) -> Attempt<Option<u64>> {
        use SystemInstruction::*;
        let (timeline, setup) = (&self.cx.timeline, &self.cx.setup);
        match *instruction {
            SetFlag(flag) => self.set_flag(flag)?,
            WaitFlag(flag) => self.wait_flag(flag)?,
            PipeBarrier(barrier) => self.barrier(barrier.pipe.pipe())?,
            DataBarrier(fence) => self.fence(fence)?,
            Flush(flush) => self.flush(flush)?,
            Preload(preload) => self.preload(preload, gm)?,
            BypassLoad(load) => return self.bypass_load(load, gm).map(Some),
            BypassStore(store) => self.bypass_store(store, None, gm)?,
            AtomicStore(store) if !Atomic::ELEMENTS.contains(&store.address.element) => {
                let message = format!("st_atomic does not take {}", store.address.element.name());
                return Err(self.fail(FindingKind::IllegalInstruction, Detail::BadArgument(message)));
            }
            AtomicStore(store) => self.bypass_store(store, Some(AtomicOperation::Add), gm)?,
            CrossCoreSet(set) => self.signal(set)?,
            CrossCoreWait(wait) => self.await_signal(wait.id as u8 & 15)?,
            Print(print) => self.print(print),
            Halt(halt) => return Err(self.halt(halt)),
            NoteBuffer(buffer) => self.cx.declare_buffer(buffer, self.hart.site()),
            NoteMisuse(broken) | NoteExcess(broken) => {
                let system::BrokenRule { rule, subject, amount, limit } = broken;
                let memory = Memory::LOCAL.get(usize::from(subject)).copied().unwrap_or(Memory::Ub);
                self.cx.log.error(
                    FindingKind::BufferMisuse,
                    self.here(),
                    Detail::Misuse { rule, memory, amount, limit },
                );
                // A limit says that the queue has a tensor to go on with.
                if matches!(instruction, NoteMisuse(_)) && (rule != system::Misuse::QueueEmpty || limit == 0) {
                    return Err(self.cx.end_launch(self.hart.cycle, Abort::Fault));
                }
            }
            NoteTruncation(system::Truncation { asked, moved }) => {
                self.cx.log.warn(FindingKind::TruncatedCopy, self.here(), Detail::Truncated { asked, moved })
            }
            BlockIndex => return Ok(Some(timeline.block.into())),
            BlockCount => return Ok(Some(setup.launch.blocks.into())),
            SubBlockIndex => return Ok(Some(self.sub_block.into())),
            SubBlockCount => return Ok(Some(setup.siblings.into())),
            VectorsPerCube => return Ok(Some(setup.vectors_per_cube.into())),
            CoreIndex => return Ok(Some(timeline.core.index.into())),
            TilingKey => return Ok(Some(setup.launch.tiling_key)),
            Workspace => return Ok(Some(setup.launch.workspace)),
            SystemCounter => {
                let ticks = self.hart.cycle as f64 * *setup.product.counter_mhz / *setup.product.clock_mhz;
                return Ok(Some(ticks as u64));
            }
        }
        Ok(None)
    }

    fn print(&mut self, print: system::Print) {
        if self.output.len() < MOST_OUTPUT_BYTES {
            self.output.push_str(&print.render(&|address| self.hart.private_bytes(address)));
            if self.output.len() >= MOST_OUTPUT_BYTES {
                self.output.push_str("\n[the rest of this block's output is left out]\n");
            }
        }
    }

    fn halt(&mut self, halt: system::Halt) -> Incomplete {
        let (message, site) = (halt.text(&|address| self.hart.private_bytes(address)), self.hart.site());
        match halt.reason {
            HaltReason::Assertion => self.fail(FindingKind::Assertion, Detail::Assertion(message)),
            HaltReason::BadArgument => self.fail(FindingKind::IllegalInstruction, Detail::BadArgument(message)),
            HaltReason::Refused => self.cx.end_launch(self.hart.cycle, Abort::Refused(message, site)),
            HaltReason::Unimplemented => self.cx.end_launch(self.hart.cycle, Abort::Unimplemented(message, site)),
        }
    }

    fn exit(&mut self) -> Attempt {
        self.drain(true)?;
        self.flush_at_exit()?;
        self.pipes.flags.report_left_set(&mut self.cx);
        self.report_modes_left_on();
        self.cx.stall = Some(Stall::Ended);
        self.cx.outbox.send(self.hart.cycle, Request::Exit);
        Ok(())
    }
}
