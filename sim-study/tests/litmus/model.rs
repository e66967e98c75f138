//! The memory model, written out again with none of the engine's code, and searched by brute force.

use std::collections::{BTreeSet, HashSet, VecDeque};

/// How many lines the scenarios use.
pub const LINES: usize = 3;
/// How many words of each line they use.
pub const WORDS: usize = 3;

/// A line, and a word in it.
pub type Word = (usize, usize);
type Line = [u64; WORDS];
/// The words that were stored to.
type Mask = [bool; WORDS];

/// A design of DCache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Line,
    Masked,
    Through,
    Coherent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Store(Word, u64),
    Load(Word),
    BypassStore(Word, u64),
    BypassLoad(Word),
    Preload(Word),
    Flush(Word),
    FlushAll,
    Dsb,
    Fill(Word, u64),
    AtomicAdd(Word, u64),
    BarrierAll,
    SyncAll,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Held {
    #[default]
    Absent,
    Clean(Line),
    Dirty(Line, Mask),
    /// Flushed, but not yet in memory.
    Leaving(Line, Mask),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Core {
    next: usize,
    cache: [Held; LINES],
    /// Issued to MTE3, and yet to take effect.
    copies: VecDeque<Operation>,
    loaded: Vec<u64>,
    barriers_reached: usize,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    memory: [Line; LINES],
    cores: Vec<Core>,
}

/// Every final state: all words of memory, then each core's loaded values.
pub fn outcomes(programs: &[Vec<Operation>], policy: Policy) -> BTreeSet<Vec<u64>> {
    let mut frontier = vec![State { cores: vec![Core::default(); programs.len()], ..State::default() }];
    let (mut seen, mut outcomes) = (HashSet::new(), BTreeSet::new());
    while let Some(state) = frontier.pop() {
        if !seen.insert(state.clone()) {
            continue;
        }
        let before = frontier.len();
        for (core, program) in programs.iter().enumerate() {
            frontier.extend((0..LINES).filter_map(|line| state.after_write_back(core, line, policy)));
            frontier.extend(state.after_copy(core));
            frontier.extend(state.after_operation(core, program, policy));
        }
        if frontier.len() == before {
            let loaded = state.cores.iter().flat_map(|core| &core.loaded);
            outcomes.insert(state.memory.iter().flatten().chain(loaded).copied().collect());
        }
    }
    outcomes
}

impl Held {
    fn flush(&mut self) {
        *self = match *self {
            Self::Dirty(line, mask) | Self::Leaving(line, mask) => Self::Leaving(line, mask),
            Self::Absent | Self::Clean(_) => Self::Absent,
        };
    }

    fn contents(&mut self, memory: Line) -> Line {
        match *self {
            Self::Clean(line) | Self::Dirty(line, _) => line,
            _ => {
                *self = Self::Clean(memory);
                memory
            }
        }
    }
}

impl State {
    fn after_write_back(&self, core: usize, line: usize, policy: Policy) -> Option<Self> {
        let Held::Leaving(contents, mask) = self.cores[core].cache[line] else { return None };
        let mut next = self.clone();
        for word in (0..WORDS).filter(|&word| mask[word] || policy == Policy::Line) {
            next.memory[line][word] = contents[word];
        }
        next.cores[core].cache[line] = Held::Absent;
        Some(next)
    }

    fn after_copy(&self, core: usize) -> Option<Self> {
        let mut next = self.clone();
        match next.cores[core].copies.pop_front()? {
            Operation::Fill((line, word), value) => next.memory[line][word] = value,
            Operation::AtomicAdd((line, word), value) => next.memory[line][word] += value,
            other => unreachable!("{other:?} is no copy"),
        }
        Some(next)
    }

    /// `None` while the core has to wait, and once it has exited.
    fn after_operation(&self, index: usize, program: &[Operation], policy: Policy) -> Option<Self> {
        use Operation::*;
        let mut next = self.clone();
        let (memory, core) = (&mut next.memory, &mut next.cores[index]);
        let operation = if core.next == program.len() { FlushAll } else { *program.get(core.next)? };
        let leaving = |line: usize| matches!(core.cache[line], Held::Leaving(..));
        let waits = match operation {
            Store((line, _), _) | Load((line, _)) | Preload((line, _)) => leaving(line),
            BypassStore((line, _), _) | BypassLoad((line, _)) => leaving(line),
            Dsb => (0..LINES).any(leaving),
            BarrierAll | SyncAll => !core.copies.is_empty(),
            FlushAll => core.next == program.len() && !core.copies.is_empty(),
            Flush(_) | Fill(..) | AtomicAdd(..) => false,
        };
        if waits {
            return None;
        }
        match operation {
            Store((line, word), value) if policy == Policy::Coherent => memory[line][word] = value,
            Load((line, word)) if policy == Policy::Coherent => core.loaded.push(memory[line][word]),
            Preload(_) if policy == Policy::Coherent => {}
            Store((line, word), value) if policy == Policy::Through => {
                memory[line][word] = value;
                if let Held::Clean(contents) = &mut core.cache[line] {
                    contents[word] = value;
                }
            }
            Store((line, word), value) => {
                let mut contents = core.cache[line].contents(memory[line]);
                let mut mask = if let Held::Dirty(_, mask) = core.cache[line] { mask } else { Mask::default() };
                (contents[word], mask[word]) = (value, true);
                core.cache[line] = Held::Dirty(contents, mask);
            }
            Load((line, word)) => core.loaded.push(core.cache[line].contents(memory[line])[word]),
            Preload((line, _)) => _ = core.cache[line].contents(memory[line]),
            BypassStore((line, word), value) => memory[line][word] = value,
            BypassLoad((line, word)) => core.loaded.push(memory[line][word]),
            Flush((line, _)) => core.cache[line].flush(),
            FlushAll => core.cache.iter_mut().for_each(Held::flush),
            Fill(..) | AtomicAdd(..) => core.copies.push_back(operation),
            Dsb | BarrierAll => {}
            SyncAll => {
                let number = program[..=core.next].iter().filter(|&&operation| operation == SyncAll).count();
                if core.barriers_reached < number {
                    core.barriers_reached = number;
                    return Some(next);
                } else if self.cores.iter().any(|other| other.barriers_reached < number) {
                    return None;
                }
            }
        }
        core.next += 1;
        Some(next)
    }
}
