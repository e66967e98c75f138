//! Decides where the chip stops.

use std::collections::HashMap;
use std::net::TcpStream;

use anyhow::{Result, ensure};
use gdbstub::common::{Signal, Tid};
use gdbstub::target::ext::breakpoints::WatchKind;
use sim_cache::Region;
use sim_core::debug::{Access, Debugger, Happening, Position, Scene};
use sim_core::report::{CoreName, Party};
use sim_core::{LaunchId, Observer, Sites};
use sim_isa::address::unmarked;

use crate::findings::Expected;
use crate::link::{Link, Parting, Reason};
use crate::monitor;
use crate::target::{Chip, Resumption, Watchpoint, tid_of};

/// gdb calls it an emulation trap, and stops at it even in the middle of a step.
const FINDING: Signal = Signal::SIGEMT;
/// Ends a step in which no other thread may stop, if the instruction has to wait for them. gdb takes it for a signal
/// that came first: it lets all threads run in silence, and steps again when the instruction is tried again.
const NOT_YET: Signal = Signal::SIGALRM;
/// How many happenings pass between two looks for Ctrl-C.
const POLL_INTERVAL: u32 = 1 << 14;

pub struct Session<'a> {
    /// `None` once gdb has gone.
    link: Option<Link>,
    chip: Chip,
    expected: Vec<Expected>,
    /// Findings that have happened, and wait for a moment at which gdb takes a stop.
    due: Vec<Expected>,
    /// The instruction that each thread last began. Trying it again is no new arrival at a breakpoint.
    begun: HashMap<Tid, Position>,
    /// The launches that have to end before the one that is debugged; negative after it.
    launches_before: isize,
    has_stopped: bool,
    is_interrupted: bool,
    is_killed: bool,
    happenings: u32,
    on_message: &'a dyn Fn(&str),
}

impl Observer for &mut Session<'_> {
    fn cancels(&self) -> bool {
        self.is_killed
    }

    fn launch_ended(&mut self, _: LaunchId, _: &Sites) {
        self.launches_before -= 1;
    }

    fn debugger(&mut self) -> Option<&mut dyn Debugger> {
        if self.launches_before == 0 && self.link.is_some() { Some(&mut **self) } else { None }
    }
}

impl Debugger for Session<'_> {
    fn notice(&mut self, scene: &Scene, happening: Happening) {
        if let Err(error) = self.follow(scene, happening) {
            self.link = None;
            (self.on_message)(&format!("the connection to gdb is lost, so the run goes on alone: {error:#}"));
        }
    }
}

impl<'a> Session<'a> {
    pub fn new(
        stream: TcpStream,
        mut chip: Chip,
        expected: Vec<Expected>,
        launches_before: usize,
        on_message: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let (link, launches_before) = (Some(Link::new(stream, &mut chip)?), launches_before as isize);
        let (due, begun, has_stopped, is_interrupted, is_killed, happenings) = Default::default();
        Ok(Self {
            link,
            chip,
            expected,
            due,
            begun,
            launches_before,
            has_stopped,
            is_interrupted,
            is_killed,
            happenings,
            on_message,
        })
    }

    /// Tells gdb of the findings that show only at the end, and of the exit `status`.
    pub fn finish(mut self, status: u8) -> Result<()> {
        ensure!(!self.is_killed, "gdb killed the run");
        if let Some(mut link) = self.link.take() {
            let rest = String::from_iter(self.due.iter().chain(&self.expected).map(|it| format!("{}\n", it.text)));
            // The run is over, so a gdb that has gone costs nothing.
            _ = link.say(&rest).and_then(|()| link.stop(Reason::Exited(status), &mut self.chip));
        }
        Ok(())
    }

    fn follow(&mut self, scene: &Scene, happening: Happening) -> Result<()> {
        let Some(link) = &mut self.link else { return Ok(()) };
        self.happenings = self.happenings.wrapping_add(1);
        if self.happenings.is_multiple_of(POLL_INTERVAL) {
            self.is_interrupted |= link.is_interrupted()?;
        }
        let (tid, is_thread) = (tid_of(scene.actor()), scene.name().kind == self.chip.kind);
        let mut has_happened = |it: &mut Expected| match &happening {
            Happening::Instruction(Some(bytes)) => it.is_completed_by(scene, bytes),
            Happening::Finding(parties) => it.is_noted_as(parties),
            Happening::Stuck => it.ends_launch,
            _ => false,
        };
        self.due.extend(self.expected.extract_if(.., &mut has_happened));
        let mut is_at_instruction = false;
        match happening {
            Happening::Instruction(_) if is_thread => {
                is_at_instruction = true;
                self.arrive(scene, tid)?
            }
            Happening::Access(access) => self.access(scene, tid, &access)?,
            Happening::Pause if self.steps_alone(tid) => self.put_off(scene, tid)?,
            _ => {}
        }
        while !self.due.is_empty() && self.has_stopped && !self.chip.resumption.is_locked && self.link.is_some() {
            let Expected { text, parties, ends_launch, .. } = self.due.remove(0);
            let culprit = parties.first().filter(|_| ends_launch).map(|Party { core, block, .. }| (*core, *block));
            let at = culprit.unwrap_or((scene.name(), scene.block()));
            self.stop(scene, at, &format!("{text}\n"), |tid| Reason::SignalWithThread { tid, signal: FINDING })?;
        }
        // Only a thread that is about to try an instruction can step with no other going on.
        while let Some((stepping, _)) = self.chip.resumption.step
            && self.steps_alone(stepping)
            && self.chip.resumption.is_fresh
            && !(is_at_instruction && stepping == tid)
        {
            self.put_off(scene, stepping)?;
        }
        self.chip.resumption.is_fresh = false;
        Ok(())
    }

    /// Whether gdb steps `tid` and takes no other thread's stop, and can be asked to wait.
    fn steps_alone(&self, tid: Tid) -> bool {
        let Resumption { step, named, is_locked, .. } = self.chip.resumption;
        self.link.is_some() && is_locked && step.is_some_and(|it| it.0 == tid) && named != Some((tid, Some(NOT_YET)))
    }

    fn may_stop(&self, tid: Tid) -> bool {
        !self.chip.resumption.is_locked || self.chip.resumption.named.is_some_and(|it| it.0 == tid)
    }

    fn put_off(&mut self, scene: &Scene, tid: Tid) -> Result<()> {
        self.begun.remove(&tid);
        self.stop(scene, (scene.name(), scene.block()), "", |_| Reason::SignalWithThread { tid, signal: NOT_YET })
    }

    fn arrive(&mut self, scene: &Scene, tid: Tid) -> Result<()> {
        let (position, here) = (scene.position(), (scene.name(), scene.block()));
        let is_new = self.begun.insert(tid, position) != Some(position);
        let has_stepped = self.chip.resumption.step.is_some_and(|step| step.0 == tid && step.1 != position);
        let signal = |signal| move |tid| Reason::SignalWithThread { tid, signal };
        if !self.may_stop(tid) {
            Ok(())
        } else if has_stepped || !self.has_stopped {
            self.stop(scene, here, "", signal(Signal::SIGTRAP))
        } else if is_new && self.chip.breakpoints.contains(&position.1.into()) {
            self.stop(scene, here, "", Reason::SwBreak)
        } else if std::mem::take(&mut self.is_interrupted) {
            self.stop(scene, here, "", signal(Signal::SIGINT))
        } else {
            Ok(())
        }
    }

    fn access(&mut self, scene: &Scene, tid: Tid, access: &Access) -> Result<()> {
        let is_hit = |it: &&Watchpoint| {
            it.kind != if access.writes { WatchKind::Read } else { WatchKind::Write }
                && Region::new(unmarked(it.address), it.bytes).overlap(&access.region).is_some()
                && self.chip.concerns(it, tid)
        };
        let hit = self.chip.watchpoints.iter().find(is_hit).filter(|_| self.may_stop(tid));
        let Some(&Watchpoint { address, kind, .. }) = hit else { return Ok(()) };
        let here = (scene.name(), scene.block());
        self.stop(scene, here, &monitor::access(scene, access), |tid| Reason::Watch { tid, kind, addr: address })?;
        // On RISC-V a watchpoint comes before its access, so gdb now steps over that. Here it has happened already.
        if let Some((tid, _)) = self.chip.resumption.step.filter(|_| self.chip.resumption.is_locked) {
            self.stop(scene, here, "", |_| Reason::SignalWithThread { tid, signal: Signal::SIGTRAP })?;
        }
        Ok(())
    }

    /// Stops in the thread of a block on a core; if that is none of gdb's, in the nearest that is.
    fn stop(
        &mut self,
        scene: &Scene,
        (core, block): (CoreName, u32),
        text: &str,
        reason: impl FnOnce(Tid) -> Reason,
    ) -> Result<()> {
        let Some(mut link) = self.link.take() else { return Ok(()) };
        link.say(text)?;
        self.chip.stopped = Some((scene.stop(), block));
        let nearest = self.chip.threads().min_by_key(|it| (it.block() != block, it.name() != core));
        let parting = match nearest.map(|thread| tid_of(thread.actor())) {
            Some(tid) => link.stop(reason(tid), &mut self.chip),
            None => Ok(Parting::Resumed(link.into())),
        };
        (self.chip.stopped, self.has_stopped) = (None, true);
        match parting? {
            Parting::Resumed(link) => self.link = Some(*link),
            Parting::Detached => {}
            Parting::Killed => self.is_killed = true,
        }
        Ok(())
    }
}
