//! The stopped chip as gdbstub sees it, and what gdb has asked for.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gdbstub::common::{Pid, Signal, Tid};
use gdbstub::target::ext::base::BaseOps;
use gdbstub::target::ext::base::multithread::{
    MultiThreadBase, MultiThreadResume, MultiThreadResumeOps, MultiThreadSchedulerLocking,
    MultiThreadSchedulerLockingOps, MultiThreadSingleStep, MultiThreadSingleStepOps,
};
use gdbstub::target::ext::breakpoints::{
    Breakpoints, BreakpointsOps, HwWatchpoint, HwWatchpointOps, SwBreakpoint, SwBreakpointOps, WatchKind,
};
use gdbstub::target::ext::exec_file::{ExecFile, ExecFileOps};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, MonitorCmdOps};
use gdbstub::target::ext::thread_extra_info::{ThreadExtraInfo, ThreadExtraInfoOps};
use gdbstub::target::{Target, TargetError, TargetResult};
use sim_core::debug::{Position, Stopped, Thread};
use sim_isa::CoreKind;
use sim_isa::address::{GLOBAL_BASE, unmarked};
use sim_launch::Prepared;

use crate::monitor;
use crate::registers::{RegisterFile, ScalarUnit};

/// How gdb has let the chip go on.
#[derive(Clone, Copy, Default)]
pub struct Resumption {
    /// The thread that is to stop after one instruction, and where it was.
    pub step: Option<(Tid, Position)>,
    /// The thread that it named last, and the signal that it passed to that.
    pub named: Option<(Tid, Option<Signal>)>,
    /// Whether only that thread may stop.
    pub is_locked: bool,
    /// Whether the chip has yet to move.
    pub is_fresh: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Watchpoint {
    /// As gdb gave it, perhaps with marks.
    pub address: u64,
    pub bytes: u64,
    pub kind: WatchKind,
}

pub struct Chip {
    /// The cores that are threads.
    pub kind: CoreKind,
    /// While gdb has it stopped, with the block that stopped it.
    pub stopped: Option<(Stopped, u32)>,
    pub resumption: Resumption,
    pub breakpoints: BTreeSet<u64>,
    pub watchpoints: Vec<Watchpoint>,
    /// Every core has its own memories at the same addresses, so a watchpoint there is for the thread in which gdb
    /// read its first value. gdb takes watchpoints out at each stop, so this outlasts them.
    owners: Vec<(Watchpoint, Tid)>,
    readers: HashMap<u64, Tid>,
    executable: PathBuf,
    /// For the names of buffers.
    prepared: Prepared,
}

/// Thread IDs start from 1.
pub fn tid_of(actor: u32) -> Tid {
    Tid::MIN.saturating_add(actor as usize)
}

fn copy_part(all: &[u8], offset: usize, into: &mut [u8]) -> usize {
    into.iter_mut().zip(all.iter().skip(offset)).map(|(to, from)| *to = *from).count()
}

impl Chip {
    pub fn new(kind: CoreKind, executable: PathBuf, prepared: Prepared) -> Self {
        let (stopped, resumption, breakpoints, watchpoints, owners, readers) = Default::default();
        Self { kind, stopped, resumption, breakpoints, watchpoints, owners, readers, executable, prepared }
    }

    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.stopped.iter().flat_map(|it| &it.0.threads).filter(|thread| thread.name().kind == self.kind)
    }

    /// Whether `watchpoint` is about the memory that `tid` sees.
    pub fn concerns(&self, watchpoint: &Watchpoint, tid: Tid) -> bool {
        unmarked(watchpoint.address) >= GLOBAL_BASE || self.owners.contains(&(*watchpoint, tid))
    }

    fn thread(&self, tid: Tid) -> Option<&Thread> {
        self.threads().find(|thread| tid_of(thread.actor()) == tid)
    }
}

impl Target for Chip {
    type Arch = ScalarUnit;
    type Error = Infallible;

    fn base_ops(&mut self) -> BaseOps<'_, ScalarUnit, Infallible> {
        BaseOps::MultiThread(self)
    }

    fn support_breakpoints(&mut self) -> Option<BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }

    fn support_exec_file(&mut self) -> Option<ExecFileOps<'_, Self>> {
        Some(self)
    }
}

/// Writes are refused, since stopping must change no result.
impl MultiThreadBase for Chip {
    fn read_registers(&mut self, registers: &mut RegisterFile, tid: Tid) -> TargetResult<(), Self> {
        let thread = self.thread(tid).ok_or(TargetError::NonFatal)?;
        *registers = RegisterFile::new(thread.registers(), thread.position().1);
        Ok(())
    }

    fn write_registers(&mut self, _: &RegisterFile, _: Tid) -> TargetResult<(), Self> {
        Err(TargetError::NonFatal)
    }

    fn read_addrs(&mut self, address: u64, into: &mut [u8], tid: Tid) -> TargetResult<usize, Self> {
        self.readers.insert(address, tid);
        let read = self.stopped.as_ref().zip(self.thread(tid)).map(|(it, thread)| it.0.read(thread, address, into));
        read.filter(|&count| count > 0).ok_or(TargetError::NonFatal)
    }

    fn write_addrs(&mut self, _: u64, _: &[u8], _: Tid) -> TargetResult<(), Self> {
        Err(TargetError::NonFatal)
    }

    fn list_active_threads(&mut self, is_active: &mut dyn FnMut(Tid)) -> Result<(), Infallible> {
        self.threads().for_each(|thread| is_active(tid_of(thread.actor())));
        Ok(())
    }

    fn support_resume(&mut self) -> Option<MultiThreadResumeOps<'_, Self>> {
        Some(self)
    }

    fn support_thread_extra_info(&mut self) -> Option<ThreadExtraInfoOps<'_, Self>> {
        Some(self)
    }
}

impl MultiThreadResume for Chip {
    fn resume(&mut self) -> Result<(), Infallible> {
        // To step over a breakpoint or a watchpoint, gdb may leave watchpoints out.
        if !self.resumption.is_locked {
            self.owners.retain(|(watchpoint, _)| self.watchpoints.contains(watchpoint));
        }
        Ok(())
    }

    fn clear_resume_actions(&mut self) -> Result<(), Infallible> {
        self.resumption = Resumption { is_fresh: true, ..Resumption::default() };
        Ok(())
    }

    fn set_resume_action_continue(&mut self, tid: Tid, signal: Option<Signal>) -> Result<(), Infallible> {
        self.resumption.named = Some((tid, signal));
        Ok(())
    }

    fn support_single_step(&mut self) -> Option<MultiThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_scheduler_locking(&mut self) -> Option<MultiThreadSchedulerLockingOps<'_, Self>> {
        Some(self)
    }
}

impl MultiThreadSingleStep for Chip {
    fn set_resume_action_step(&mut self, tid: Tid, signal: Option<Signal>) -> Result<(), Infallible> {
        self.resumption.step = self.thread(tid).map(|thread| (tid, thread.position()));
        self.set_resume_action_continue(tid, signal)
    }
}

impl MultiThreadSchedulerLocking for Chip {
    fn set_resume_action_scheduler_lock(&mut self) -> Result<(), Infallible> {
        self.resumption.is_locked = true;
        Ok(())
    }
}

impl ThreadExtraInfo for Chip {
    fn thread_extra_info(&self, tid: Tid, into: &mut [u8]) -> Result<usize, Infallible> {
        Ok(copy_part(self.thread(tid).map(monitor::headline).unwrap_or_default().as_bytes(), 0, into))
    }
}

impl Breakpoints for Chip {
    fn support_sw_breakpoint(&mut self) -> Option<SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl SwBreakpoint for Chip {
    fn add_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        self.breakpoints.insert(address);
        Ok(true)
    }

    fn remove_sw_breakpoint(&mut self, address: u64, _: usize) -> TargetResult<bool, Self> {
        Ok(self.breakpoints.remove(&address))
    }
}

impl HwWatchpoint for Chip {
    fn add_hw_watchpoint(&mut self, address: u64, bytes: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        let watchpoint = Watchpoint { address, bytes, kind };
        if self.owners.iter().all(|it| it.0 != watchpoint) {
            self.owners.extend(self.readers.get(&address).map(|&tid| (watchpoint, tid)));
        }
        let has_owner = self.owners.iter().any(|it| it.0 == watchpoint) || unmarked(address) >= GLOBAL_BASE;
        self.watchpoints.extend(has_owner.then_some(watchpoint));
        Ok(has_owner)
    }

    fn remove_hw_watchpoint(&mut self, address: u64, bytes: u64, kind: WatchKind) -> TargetResult<bool, Self> {
        let index = self.watchpoints.iter().position(|it| *it == Watchpoint { address, bytes, kind });
        Ok(index.map(|index| self.watchpoints.remove(index)).is_some())
    }
}

impl MonitorCmd for Chip {
    fn handle_monitor_cmd(&mut self, command: &[u8], mut out: ConsoleOutput<'_>) -> Result<(), Infallible> {
        if let Some((stopped, block)) = &self.stopped {
            let answer = monitor::answer(&String::from_utf8_lossy(command), stopped, *block, &self.prepared);
            // gdb drops a packet that is longer than its buffer.
            for line in answer.unwrap_or_else(|error| format!("{error:#}\n")).split_inclusive('\n') {
                out.write_raw(line.as_bytes());
                out.flush();
            }
        }
        Ok(())
    }
}

impl ExecFile for Chip {
    fn get_exec_file(&self, _: Option<Pid>, offset: u64, length: usize, into: &mut [u8]) -> TargetResult<usize, Self> {
        let length = length.min(into.len());
        Ok(copy_part(self.executable.as_os_str().as_bytes(), offset as usize, &mut into[..length]))
    }
}
