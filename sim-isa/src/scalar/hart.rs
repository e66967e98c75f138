//! The state of one scalar unit, and what it needs from the core around it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::calls::CallStack;
use super::code::{Code, DISCARD, address_of, index_of};
use super::decode::FIRST_FLOAT;
use super::private::PrivateMemory;
use super::probe::Probe;
use super::run::Exit;
use super::shadow::{Consequence, Shadow, Shadows};
use crate::Site;
use crate::address::{CODE_BASE, DATA_BASE, unmarked};

/// The register that holds the return address.
pub(crate) const RA: u8 = 1;
/// The stack pointer.
pub(crate) const SP: u8 = 2;
/// The first argument register, in both register files.
pub(crate) const A0: u8 = 10;
/// Where the entry function returns to.
pub(super) const EXIT_ADDRESS: u64 = CODE_BASE - 4;

/// The arguments of an entry function, placed as the calling convention has them.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// `a0` to `a7`.
    pub registers: [u64; 8],
    /// `fa0` to `fa7`, with narrow values NaN-boxed.
    pub float_registers: [u64; 8],
    /// Bytes that end at [`DATA_BASE`] and start at the stack pointer. Their length is a multiple of 16.
    pub stack: Vec<u8>,
}

/// Serves every access outside a hart's private memory. Addresses still carry their marks.
///
/// `None` means not now: the hart stops with [`Stop::Blocked`], and asks again when it next runs.
pub trait Bus {
    /// The zero-extended value, and the cycles that the load takes beyond its usual cost.
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)>;

    /// Stores the zero-extended `value`, and gives the cycles that this takes beyond its usual cost.
    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32>;

    /// Does what [`load`](Self::load) would, if that takes no call. It is asked first.
    #[inline(always)]
    fn load_quickly(&mut self, _address: u64, _bytes: u8, _site: Site, _cycle: u64) -> Option<(u64, u32)> {
        None
    }

    /// The same for [`store`](Self::store). The site and the cycle are fetched late, which leaves the host enough registers.
    #[inline(always)]
    fn store_quickly(
        &mut self,
        _address: u64,
        _bytes: u8,
        _value: u64,
        _when: impl Fn() -> (Site, u64),
    ) -> Option<u32> {
        None
    }

    /// The same for [`probe`](Self::probe). Says whether it did.
    #[inline(always)]
    fn probe_quickly(&mut self, _probe: Probe) -> bool {
        false
    }

    /// Carries out the custom instruction `number`, which has no result and takes `cycles`, if the hart need not stop
    /// for that. Then it gives the hart's new limit.
    #[doc(hidden)]
    #[inline(always)]
    fn issue_quickly(&mut self, _number: u32, _registers: &[u64; 32], _site: Site, _cycles: Range<u64>) -> Option<u64> {
        None
    }

    /// Whether the hart's clock is right. If not, the hart stops before it reads that.
    #[doc(hidden)]
    #[inline(always)]
    fn keeps_time(&self) -> bool {
        true
    }

    /// Hears of a probe.
    fn probe(&mut self, _probe: Probe, _site: Site) {}

    /// Hears whether the conditional branch that is instruction `index` was taken.
    #[inline(always)]
    fn branched(&mut self, _index: usize, _is_taken: bool) {}

    /// Hears that finite operands gave an infinity or a NaN.
    fn overflowed(&mut self, _site: Site) {}

    /// The shadow of the value that it has just loaded. Only a hart that keeps shadows asks.
    fn loaded_shadow(&mut self) -> Shadow {
        Shadow::default()
    }

    /// Hears what a value with a shadow has come to.
    fn follow(&mut self, _consequence: Consequence, _shadow: Shadow, _site: Site) {}
}

/// Why a hart stopped. Except after `Limit`, [`Hart::site`] is the instruction that stopped it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// It reached the custom instruction with this number. See [`Hart::finish_custom`].
    Custom(u32),
    /// The bus put off an access.
    Blocked,
    /// Its clock reached the limit.
    Limit,
    /// The entry function returned.
    Returned,
    /// It reached this word, which traps or is no instruction; or, with `None`, it was about to leave the code.
    Illegal(Option<u32>),
    /// Its stack outgrew [`STACK_LIMIT`](super::STACK_LIMIT).
    StackOverflow,
}

/// One scalar unit with its private memory. Its hash covers what the program can see, and so not its counters.
#[derive(Clone, Debug)]
#[repr(C)] // Side by side, the counters would be loaded as one vector, which stalls the host after a store to either.
pub struct Hart {
    /// Its clock, which the core may move forward between runs.
    pub cycle: u64,
    /// The index of the next instruction.
    pub(super) index: usize,
    /// How many instructions it has completed.
    pub retired: u64,
    /// The `fcsr` register.
    pub(super) float_control: u8,
    pub(super) memory: PrivateMemory,
    pub(super) calls: CallStack,
    pub(super) shadows: Option<Box<Shadows>>,
    /// These two mean something only while it runs.
    pub(super) until_cycle: u64,
    pub(super) exit: Option<Exit>,
    /// Integer registers, float registers, and room enough that any `u8` indexes it without a check.
    pub(super) registers: [u64; 256],
}

impl Hart {
    /// Marks a call site that lies in the program of the vector cores, for which a cube core works.
    pub const FOREIGN: u32 = 1;

    /// A hart about to call the function at `entry`, with `data` as its globals.
    pub fn new(data: &[u8], entry: u32, call: &Call) -> Self {
        let mut registers = [0; 256];
        registers[RA as usize] = EXIT_ADDRESS;
        registers[SP as usize] = DATA_BASE - call.stack.len() as u64;
        registers[A0 as usize..][..8].copy_from_slice(&call.registers);
        registers[(FIRST_FLOAT + A0) as usize..][..8].copy_from_slice(&call.float_registers);
        Self {
            cycle: 0,
            retired: 0,
            index: index_of(entry.into()) as usize,
            registers,
            float_control: 0,
            memory: PrivateMemory::new(&call.stack, data),
            calls: CallStack::default(),
            shadows: None,
            until_cycle: 0,
            exit: None,
        }
    }

    /// Steps over the instruction of a [`Stop::Custom`], adds its cycles, and puts any `result` in `a0`.
    #[inline]
    pub fn finish_custom(&mut self, code: &Code, result: Option<u64>) {
        if let Some(result) = result {
            self.registers[A0 as usize] = result;
            self.shadows.iter_mut().for_each(|shadows| shadows.registers[A0 as usize] = Shadow::default());
        }
        self.cycle += code.cycles_before(self.index + 1) - code.cycles_before(self.index);
        self.retired += 1;
        self.index += 1;
    }

    /// The integer registers.
    #[inline]
    pub fn registers(&self) -> &[u64; 32] {
        self.registers.first_chunk().expect("the integer registers come first")
    }

    /// The integer registers, and then the float ones.
    pub fn all_registers(&self) -> &[u64] {
        &self.registers[..DISCARD as usize]
    }

    /// Where the next instruction is.
    #[inline]
    pub fn site(&self) -> Site {
        Site { pc: address_of(self.index), stack: self.calls.current() }
    }

    /// The bytes from `address` to the end of private memory.
    pub fn private_bytes(&self, address: u64) -> Option<&[u8]> {
        self.memory.bytes_from(unmarked(address))
    }

    /// Every [`Site::stack`] that it has produced, apart from the entry function's.
    pub fn stacks(&self) -> impl Iterator<Item = u32> {
        self.calls.chains()
    }

    /// The addresses of the calls in a [`Site::stack`] that this hart has produced, innermost first.
    pub fn call_sites(&self, stack: u32) -> Vec<u32> {
        self.calls.sites(stack).collect()
    }
}

impl Hash for Hart {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.index, self.float_control, &self.registers[..DISCARD as usize]).hash(state);
        self.memory.hash_above(self.registers[SP as usize], state);
    }
}
