//! Runs the scalar unit, and carries out or issues the custom instructions that it meets.

use sim_isa::plan::Work;
use sim_isa::scalar::{STACK_LIMIT, Stop};
use sim_isa::system::{self, HaltReason, SystemInstruction};
use sim_isa::table::{self, Role};
use sim_isa::{Fault, Instruction, Memory, Operation, Pipe, Site};

use super::auto_sync::AutoSync;
use super::pipe::{Queued, Task};
use super::scalar_bus::ScalarBus;
use super::{Abort, Backend, Core, Job, LocalBuffer, Moment, Request, Shared, Stage, Stall};
use crate::report::{Action, Detail, FindingKind, Severity};

/// The most that one block may print.
const MOST_OUTPUT_BYTES: usize = 1 << 20;

/// How an instruction ended, if it did: with a result or with none. Otherwise it is tried again, or the launch is over.
pub(super) type Outcome = Option<Option<u64>>;
pub(super) const DONE: Outcome = Some(None);

impl Core {
    /// Runs until the scalar unit stalls, reaches `until`, or has to let the pipes catch up.
    #[inline]
    pub(super) fn run_scalar(&mut self, shared: &Shared, until: u64) {
        loop {
            let until = until.min(self.back.timeline.sample_scalar(self.hart.site(), self.hart.cycle));
            match self.hart.run(&self.code, &mut ScalarBus { back: &mut self.back, shared }, until) {
                Stop::Custom(number) => {
                    self.fetch_code();
                    self.back.order.position += 1;
                    let Some(result) = self.execute(number, shared) else { return };
                    self.hart.finish_custom(&self.code, result);
                    self.back.order.position += 1;
                    // The instruction may lead to a completion that comes before the next access.
                    self.back.scalar_limit = 0;
                    if self.hart.cycle >= until || self.back.stall.is_some() || self.back.abort.is_some() {
                        return;
                    }
                }
                Stop::Blocked | Stop::Limit => return,
                Stop::Returned => return self.exit().unwrap_or_default(),
                Stop::Illegal(word) => return self.fail(FindingKind::IllegalInstruction, Detail::IllegalWord(word)),
                Stop::StackOverflow => return self.fail(FindingKind::OutOfBounds, Detail::StackOverflow(STACK_LIMIT)),
            }
        }
    }

    #[inline]
    fn execute(&mut self, number: u32, shared: &Shared) -> Outcome {
        let redirected = self.back.setup.tables.as_ref().and_then(|tables| tables.redirect(number, &self.hart));
        let registers = redirected.as_ref().unwrap_or(self.hart.registers());
        let outcome = match &Instruction::issue(number, registers, &mut self.back.control) {
            Ok(Instruction::System(instruction)) => return self.execute_system(instruction, shared),
            Ok(Instruction::Work(operation)) => self.issue_job(number, operation, shared),
            Ok(Instruction::Setting) => Ok(DONE),
            Err(fault) => Err(*fault),
        };
        outcome.unwrap_or_else(|fault| {
            self.back.raise(fault, Pipe::Scalar, self.hart.site(), self.hart.cycle);
            None
        })
    }

    #[cold]
    pub(super) fn fail(&mut self, kind: FindingKind, detail: Detail) {
        let witness = self.back.witness(Pipe::Scalar, Action::Execute, self.hart.site());
        self.back.fail(self.hart.cycle, kind, witness, detail);
    }

    /// Holds the scalar unit until `release`, or stalls it if that is not known yet.
    #[inline]
    pub(super) fn wait_for(&mut self, release: Option<Moment>, stall: Stall) -> Option<()> {
        match release {
            Some(release) => self.hold_until(release, stall),
            None => self.back.stall = Some(stall),
        }
        release.map(drop)
    }

    #[inline]
    pub(super) fn wait_for_room(&mut self, pipe: Pipe) -> Option<()> {
        self.wait_for(self.back.pipes[pipe].room(self.back.setup.limits.queue_depths[pipe]), Stall::Room(pipe))
    }

    #[inline]
    pub(super) fn enqueue(&mut self, pipe: Pipe, task: Task) -> Outcome {
        let back = &mut self.back;
        let issued = back.timeline.scalar_at(self.hart.cycle);
        back.pipes[pipe].queue.push_back(Queued { task, site: self.hart.site(), issued, clock: back.order.at_issue() });
        back.unsettle(pipe);
        DONE
    }

    #[inline]
    fn issue_job(&mut self, instruction: u32, operation: &Operation, shared: &Shared) -> Result<Outcome, Fault> {
        let Some(Role::Work(pipe)) = table::entry(instruction).map(|entry| entry.role) else {
            return Err(Fault::UnknownInstruction(instruction));
        };
        if self.wait_for_room(pipe).is_none() {
            return Ok(None);
        }
        // A job is large, so it is filled in where it will stay.
        let mut job = self.back.spare_jobs.pop().unwrap_or_else(|| Box::new(Job::new(operation.clone())));
        job.operation.clone_from(operation);
        operation.plan(&mut job.plan)?;
        let (site, back) = (self.hart.site(), &mut self.back);
        let Some(cost) = back.setup.costs.of(&job.plan.work).filter(|_| pipe != Pipe::Scalar) else {
            self.fail(FindingKind::IllegalInstruction, Detail::NoSuchUnit);
            return Ok(None);
        };
        if back.admit(&mut job.plan, pipe, site, self.hart.cycle, &shared.memory).is_none() {
            return Ok(None);
        }
        back.timeline.counters.bank_conflict_cycles += cost.conflicts;
        let (mut after, mut synced_epoch) = (0, 0);
        if back.setup.limits.auto_sync && AutoSync::covers(pipe) {
            after = back.auto_sync.note_job(pipe, back.pipes[pipe].issued() + 1, &job.plan);
            synced_epoch = back.order.epoch();
            back.order.end_epoch();
            back.local.forget_gaps();
        }
        job.find_global();
        job.makes_room = match job.plan.work {
            Work::Transfer { bytes, .. } if job.first_global.is_some() => {
                back.pipes[pipe].admit(bytes, &back.setup.product.dma)
            }
            _ => 0,
        };
        (job.instruction, job.cost, job.site, job.stage) = (instruction, cost, site, Stage::Waiting);
        (job.position, job.synced_epoch) = (back.order.position, synced_epoch);
        back.pipes[pipe].jobs.push_back(job);
        Ok(self.enqueue(pipe, Task::Start { after }))
    }

    #[inline]
    fn execute_system(&mut self, instruction: &SystemInstruction, shared: &Shared) -> Outcome {
        use SystemInstruction::*;
        let (back, setup) = (&self.back, &self.back.setup);
        let value = match *instruction {
            SetFlag(flag) => return self.pipe_flag(flag).and_then(|flag| self.set_flag(flag)),
            WaitFlag(flag) => return self.pipe_flag(flag).and_then(|flag| self.wait_flag(flag)),
            PipeBarrier(barrier) => return self.barrier(barrier.pipe.pipe()),
            DataBarrier(fence) => return self.fence(fence),
            Flush(flush) => return self.flush(flush),
            Preload(preload) => return self.preload(preload, shared),
            BypassLoad(load) => return self.bypass_load(load, shared),
            BypassStore(store) => return self.bypass_store(store, shared),
            CrossCoreSet(set) => return self.signal(set),
            CrossCoreWait(wait) => return self.await_signal(wait.id as u8 & 15),
            Print(print) => return self.print(print),
            Halt(halt) => return self.halt(halt),
            NoteBuffer(system::LocalBuffer { address, bytes, .. }) => {
                self.back.local.declare(LocalBuffer {
                    address: sim_isa::address::unmarked(address),
                    bytes,
                    site: self.hart.site(),
                });
                return DONE;
            }
            NoteMisuse(system::BrokenRule { rule, subject, amount, limit }) => {
                let memory = Memory::LOCAL.get(usize::from(subject)).copied().unwrap_or(Memory::Ub);
                let detail = Detail::Misuse { rule, memory, amount, limit };
                // A limit says that the queue has a tensor to go on with.
                if rule == system::Misuse::QueueEmpty && limit > 0 {
                    let witness = back.witness(Pipe::Scalar, Action::Execute, self.hart.site());
                    self.back.report(FindingKind::BufferMisuse, Severity::Error, witness, detail);
                    return DONE;
                }
                self.fail(FindingKind::BufferMisuse, detail);
                return None;
            }
            NoteTruncation(system::Truncation { asked, moved }) => {
                let witness = back.witness(Pipe::Scalar, Action::Execute, self.hart.site());
                self.back.report(
                    FindingKind::TruncatedCopy,
                    Severity::Warning,
                    witness,
                    Detail::Truncated { asked, moved },
                );
                return DONE;
            }
            BlockIndex => back.timeline.block.into(),
            BlockCount => setup.launch.blocks.into(),
            SubBlockIndex => back.sub_block.into(),
            SubBlockCount => setup.siblings.into(),
            VectorsPerCube => setup.vectors_per_cube.into(),
            CoreIndex => back.timeline.core.index.into(),
            TilingKey => setup.launch.tiling_key,
            Workspace => setup.launch.workspace,
            SystemCounter => (self.hart.cycle as f64 * *setup.product.counter_mhz / *setup.product.clock_mhz) as u64,
        };
        Some(Some(value))
    }

    fn print(&mut self, print: system::Print) -> Outcome {
        let output = &mut self.back.output;
        if output.len() < MOST_OUTPUT_BYTES {
            output.push_str(&print.render(&|address| self.hart.private_bytes(address)));
            if output.len() >= MOST_OUTPUT_BYTES {
                output.push_str("\n[the rest of this block's output is left out]\n");
            }
        }
        DONE
    }

    fn halt(&mut self, halt: system::Halt) -> Outcome {
        let message = halt.text(&|address| self.hart.private_bytes(address));
        match halt.reason {
            HaltReason::Assertion => self.fail(FindingKind::Assertion, Detail::Assertion(message)),
            HaltReason::BadArgument => self.fail(FindingKind::IllegalInstruction, Detail::BadArgument(message)),
            HaltReason::Refused => self.back.end_launch(self.hart.cycle, Abort::Refused(message, self.hart.site())),
            HaltReason::Unimplemented => {
                self.back.end_launch(self.hart.cycle, Abort::Unimplemented(message, self.hart.site()))
            }
        }
        None
    }

    fn exit(&mut self) -> Option<()> {
        self.drain(true)?;
        self.flush_at_exit()?;
        self.back.report_flags_left_set();
        self.back.stall = Some(Stall::Ended);
        self.back.outbox.send(self.hart.cycle, Request::Exit);
        Some(())
    }
}

impl Backend {
    /// Ends the launch because an instruction cannot execute.
    #[cold]
    pub(super) fn raise(&mut self, fault: Fault, pipe: Pipe, site: Site, at: u64) {
        let witness = self.witness(pipe, Action::Execute, site);
        match fault {
            Fault::Unimplemented(what) => self.end_launch(at, Abort::Unimplemented(what.into(), site)),
            Fault::OutOfBounds { memory, offset } => {
                let capacity = self.setup.limits.capacities.get(memory as usize).copied().unwrap_or(0);
                self.fail(
                    at,
                    FindingKind::OutOfBounds,
                    witness.within(memory, offset),
                    Detail::OutsideMemory { capacity },
                );
            }
            Fault::WrongMemory { .. } => self.fail(at, FindingKind::OutOfBounds, witness, Detail::Fault(fault)),
            _ => self.fail(at, FindingKind::IllegalInstruction, witness, Detail::Fault(fault)),
        }
    }
}
