//! A shadow call stack that names each chain of calls with one number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::STACK_LIMIT;

/// Every frame takes 16 bytes of stack or more, so no working program nests deeper.
const DEPTH_LIMIT: usize = STACK_LIMIT as usize / 16;
/// Beyond this many chains, a new one takes the number of its caller's.
const CHAIN_LIMIT: usize = 1 << 16;

/// The last call of a chain.
#[derive(Clone, Copy, Debug)]
struct Link {
    parent: u32,
    pc: u32,
}

/// The calls in progress, and every chain of calls seen so far.
///
/// A chain's number is a hash of its calls, so harts agree on it without sharing anything. A recursive call appears in
/// its chain only once.
#[derive(Clone, Debug, Default)]
pub(super) struct CallStack {
    current: u32,
    callers: Vec<u32>,
    links: Arc<FxHashMap<u32, Link>>,
}

impl CallStack {
    /// The number of the chain in progress.
    #[inline(always)]
    pub fn current(&self) -> u32 {
        self.current
    }

    /// Enters the call at `pc`, unless calls are nested too deeply.
    #[inline]
    #[must_use]
    pub fn enter(&mut self, pc: u32) -> bool {
        if self.callers.len() == DEPTH_LIMIT {
            return false;
        }
        self.callers.push(self.current);
        let chain = extended(self.current, pc);
        if self.links.contains_key(&chain) || self.record(chain, pc) {
            self.current = chain;
        }
        true
    }

    /// Returns from the innermost call.
    #[inline]
    pub fn leave(&mut self) {
        self.current = self.callers.pop().unwrap_or(0);
    }

    /// The number of every chain seen so far.
    pub fn chains(&self) -> impl Iterator<Item = u32> {
        self.links.keys().copied()
    }

    /// The addresses of the calls in `chain`, innermost first.
    pub fn sites(&self, chain: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.links.get(&chain), |link| self.links.get(&link.parent)).map(|link| link.pc)
    }

    #[cold]
    fn record(&mut self, chain: u32, pc: u32) -> bool {
        let is_new = self.links.len() < CHAIN_LIMIT && self.sites(self.current).all(|site| site != pc);
        if is_new {
            Arc::make_mut(&mut self.links).insert(chain, Link { parent: self.current, pc });
        }
        is_new
    }
}

/// The number of chain `parent` followed by the call at `pc`. It is never the entry function's 0.
#[inline]
fn extended(parent: u32, pc: u32) -> u32 {
    const ODD_MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (u64::from(parent) << 32 | u64::from(pc)).wrapping_mul(ODD_MIXER);
    (((mixed ^ mixed >> 32).wrapping_mul(ODD_MIXER) >> 32) as u32).max(1)
}
