//! What the handlers of the instructions are made of: operands, memory, jumps, and the way to the next one.
//!
//! A handler that calls nothing else needs no stack frame. So whatever is rare goes to a further handler, by `slowly`.

use super::code::{Cursor, DISCARD, MicroOp, index_of};
use super::dispatch::{ANY, Handler};
use super::float;
use super::hart::{Bus, EXIT_ADDRESS, Hart, SP, Stop};
use super::meaning::{handler_of, loaded};
use super::opcode::Opcode;
use super::private::{STACK_END, may_be_private};
use super::probe::{self, Probe, ProbeKind};
use super::run::Exit;
use super::shadow::access_of;
use crate::Site;
use crate::address::unmarked;

/// The handler that makes this call of a [`Step`].
macro_rules! handler {
    ($($call:tt)*) => {
        |hart, bus, at| super::step::Step::<B, NEXT> { hart, bus, at, op: at.op() }.$($call)*
    };
}
pub(super) use handler;

/// A handler's arguments. Its methods return what a handler does.
pub(super) struct Step<'a, B, const NEXT: usize> {
    pub hart: &'a mut Hart,
    pub bus: &'a mut B,
    pub at: Cursor<'a>,
    pub op: &'a MicroOp,
}

impl MicroOp {
    #[inline(always)]
    fn site(&self, hart: &Hart) -> Site {
        Site { pc: self.pc, stack: hart.calls.current() }
    }

    /// The cycle at which `hart` has come to it.
    #[inline(always)]
    fn now(&self, hart: &Hart) -> u64 {
        hart.cycle.wrapping_add(self.cycles_before.into())
    }
}

/// Any load, store or probe.
#[inline(never)]
fn slowly<B: Bus>(hart: &mut Hart, bus: &mut B, at: Cursor) -> u32 {
    let step = Step::<B, ANY> { hart, bus, at, op: at.op() };
    match access_of(step.op.opcode) {
        Some((bytes, writes)) => step.access(bytes, writes),
        None => step.probe(),
    }
}

impl<B: Bus, const NEXT: usize> Step<'_, B, NEXT> {
    #[inline(always)]
    fn operands(&self) -> (u64, u64) {
        (self.hart.registers[self.op.first as usize], self.hart.registers[self.op.second as usize])
    }

    #[inline(always)]
    fn address(&self) -> u64 {
        self.operands().0.wrapping_add(self.op.immediate as u64)
    }

    #[inline(always)]
    fn spend(&mut self, cycles: u32) {
        self.hart.cycle = self.hart.cycle.wrapping_add(cycles.into());
    }

    #[inline(always)]
    fn go_on(self) -> u32 {
        // SAFETY: the handler of `Yield` makes no step.
        let next = unsafe { self.at.next() };
        let known: Option<Handler<B>> =
            const { if NEXT == ANY { None } else { Some(handler_of::<B, ANY>(Opcode::ALL[NEXT])) } };
        known.unwrap_or_else(|| next.op().chained.handler())(self.hart, self.bus, next)
    }

    #[inline(always)]
    fn go_slowly(self) -> u32 {
        slowly(self.hart, self.bus, self.at)
    }

    #[inline(always)]
    pub fn finish(self, result: u64) -> u32 {
        self.hart.registers[self.op.destination as usize] = result;
        self.go_on()
    }

    #[inline(always)]
    fn exit(self, exit: Exit) -> u32 {
        self.hart.exit = Some(exit);
        self.op.index()
    }

    /// `why` is given the instruction's word.
    #[inline(always)]
    pub fn stop_with(self, why: impl FnOnce(u32) -> Stop) -> u32 {
        let stop = why(self.op.word);
        self.exit(Exit::Stop(stop))
    }

    #[inline(always)]
    fn finish_if_legal(self, result: Option<u64>) -> u32 {
        match result {
            Some(result) => self.finish(result),
            None => self.stop_with(|word| Stop::Illegal(Some(word))),
        }
    }

    #[inline(always)]
    pub fn with_register(self, function: impl FnOnce(u64, u64) -> u64) -> u32 {
        let (a, b) = self.operands();
        self.finish(function(a, b))
    }

    #[inline(always)]
    pub fn with_immediate(self, function: impl FnOnce(u64, u64) -> u64) -> u32 {
        let immediate = self.op.immediate as u64;
        self.with_register(|a, _| function(a, immediate))
    }

    #[inline(always)]
    pub fn unary(self, function: impl FnOnce(u64) -> u64) -> u32 {
        self.with_register(|a, _| function(a))
    }

    #[inline(always)]
    pub fn add_to_pc(self) -> u32 {
        let pc = u64::from(self.op.pc);
        self.with_immediate(|_, offset| pc.wrapping_add(offset))
    }

    #[inline(always)]
    pub fn float(self) -> u32 {
        let result = float::execute(self.op, &self.hart.registers, self.hart.float_control);
        if result.is_some_and(|result| float::overflows(self.op, &self.hart.registers, result)) {
            self.bus.overflowed(self.op.site(self.hart));
        }
        self.finish_if_legal(result)
    }

    #[inline(always)]
    pub fn custom(self) -> u32 {
        // SAFETY: as in `go_on`.
        let (number, next) = (self.op.immediate.cast_unsigned(), unsafe { self.at.next() }.op());
        let (site, cycles) = (self.op.site(self.hart), self.op.now(self.hart)..next.now(self.hart));
        match self.bus.issue_quickly(number, self.hart.registers(), site, cycles) {
            Some(until_cycle) => self.hart.until_cycle = until_cycle,
            None => return self.exit(Exit::Stop(Stop::Custom(number))),
        }
        self.go_on()
    }

    pub fn exchange_csr(self) -> u32 {
        if !self.bus.keeps_time() {
            return self.stop_with(|_| Stop::Blocked);
        }
        let (now, retired) = (self.op.now(self.hart), self.hart.retired.wrapping_add(self.op.index().into()));
        let old = self.hart.exchange_csr(self.op, now, retired);
        self.finish_if_legal(old)
    }

    #[inline(always)]
    pub fn load<const N: usize>(mut self, opcode: Opcode) -> u32 {
        let address = self.address();
        if let Some(held) = self.hart.memory.held(address) {
            let Some(value) = held.get(..N).map(value_of) else { return self.go_slowly() };
            return self.finish(loaded(opcode, value));
        }
        let Some((value, stall)) =
            self.bus.load_quickly(address, N as u8, self.op.site(self.hart), self.op.now(self.hart))
        else {
            return self.go_slowly();
        };
        self.spend(stall);
        self.finish(loaded(opcode, value))
    }

    #[inline(always)]
    pub fn store<const N: usize>(mut self) -> u32 {
        let (address, value) = (self.address(), self.stored(N as u8));
        if let Some(held) = self.hart.memory.held(address) {
            let Some(bytes) = held.get_mut(..N) else { return self.go_slowly() };
            bytes.copy_from_slice(&value.to_le_bytes()[..N]);
            return self.go_on();
        }
        let when = || (self.op.site(self.hart), self.op.now(self.hart));
        let Some(stall) = self.bus.store_quickly(address, N as u8, value, when) else {
            return self.go_slowly();
        };
        self.spend(stall);
        self.go_on()
    }

    #[inline(always)]
    fn stored(&self, bytes: u8) -> u64 {
        self.operands().1 & u64::MAX >> (64 - 8 * bytes)
    }

    /// An access that has a mark, for which the stack must grow, or that the bus must check.
    #[inline(always)]
    fn access(mut self, bytes: u8, writes: bool) -> u32 {
        let (address, site, now, value) =
            (self.address(), self.op.site(self.hart), self.op.now(self.hart), self.stored(bytes));
        let mut private = None;
        if may_be_private(address) {
            if unmarked(address) < STACK_END && self.hart.registers[SP as usize] < STACK_END {
                return self.stop_with(|_| Stop::StackOverflow);
            }
            self.hart.memory.reach(unmarked(address));
            private = self.hart.memory.held(unmarked(address)).and_then(|held| held.get_mut(..bytes.into()));
        }
        let served = match private {
            Some(held) if writes => {
                held.copy_from_slice(&value.to_le_bytes()[..held.len()]);
                Some((value, 0))
            }
            Some(held) => Some((value_of(held), 0)),
            None if writes => self.bus.store(address, bytes, value, site, now).map(|stall| (value, stall)),
            None => self.bus.load(address, bytes, site, now),
        };
        let Some((value, stall)) = served else { return self.stop_with(|_| Stop::Blocked) };
        self.spend(stall);
        let result = loaded(self.op.opcode, value);
        self.finish(result)
    }

    #[inline(always)]
    pub fn branch_if(self, condition: impl FnOnce(u64, u64) -> bool) -> u32 {
        let (a, b) = self.operands();
        let is_taken = condition(a, b);
        self.bus.branched(self.op.index() as usize, is_taken);
        if is_taken { self.branch() } else { self.go_on() }
    }

    #[inline(always)]
    fn branch(self) -> u32 {
        let target = self.op.immediate.cast_unsigned();
        if target == MicroOp::WILD {
            return self.exit(Exit::Jump(target));
        } else if self.hart.take_branch(self.op.leap) {
            self.hart.exit = Some(Exit::Stop(Stop::Limit));
        }
        target
    }

    #[inline(always)]
    pub fn jump(self) -> u32 {
        let target = self.op.immediate.cast_unsigned();
        if self.op.destination == DISCARD { self.branch() } else { self.exit(Exit::Jump(target)) }
    }

    #[inline(always)]
    pub fn jump_to_register(mut self) -> u32 {
        match self.address() & !1 {
            EXIT_ADDRESS => {
                self.spend(self.op.leap.cycles.cast_unsigned());
                self.hart.retired = self.hart.retired.wrapping_add(1);
                self.exit(Exit::Stop(Stop::Returned))
            }
            target => self.exit(Exit::Jump(index_of(target))),
        }
    }

    /// A probe does not count as an instruction.
    #[inline(always)]
    fn pass_probe(self) -> u32 {
        self.hart.retired = self.hart.retired.wrapping_sub(1);
        self.go_on()
    }

    #[inline(always)]
    fn probe_of(&mut self, kind: ProbeKind) -> Probe {
        let mut third = self.hart.registers[self.op.immediate as u8 as usize];
        if matches!(kind, ProbeKind::Operand | ProbeKind::Load | ProbeKind::Store) {
            third = self.hart.memory.word(third.wrapping_add(Probe::EXTENT_IN_RECORD)).unwrap_or(0);
        }
        let (first, second) = self.operands();
        Probe { kind, values: [first, second, third], word: self.op.word }
    }

    #[inline(always)]
    pub fn probe_rule(self) -> u32 {
        if self.operands().0 == 0 { self.pass_probe() } else { self.go_slowly() }
    }

    #[inline(always)]
    pub fn probe_tensor(mut self, kind: ProbeKind) -> u32 {
        let probe = self.probe_of(kind);
        if self.bus.probe_quickly(probe) { self.pass_probe() } else { self.go_slowly() }
    }

    #[inline(always)]
    pub fn probe(mut self) -> u32 {
        match probe::kind_of(self.op.word).map(|kind| self.probe_of(kind)) {
            Some(Probe { kind: ProbeKind::Serves, values: [0, ..], .. }) => self.hart.calls.leave(),
            Some(Probe { kind: ProbeKind::Serves, values: [call, ..], .. }) => {
                _ = self.hart.calls.enter(call as u32 | Hart::FOREIGN)
            }
            Some(probe) if !self.bus.probe_quickly(probe) => self.bus.probe(probe, self.op.site(self.hart)),
            _ => {}
        }
        self.pass_probe()
    }
}

/// Up to eight `bytes`, zero-extended.
#[inline(always)]
fn value_of(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
