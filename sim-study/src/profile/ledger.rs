//! Adds up spans by instruction and by core.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sim_cache::Region;
use sim_core::product::{CubeSpec, Product};
use sim_core::report::{CoreName, PerPipe, PipeFlag};
use sim_core::{Activity, LineAccess, Sites, Span};
use sim_isa::image::Frame;
use sim_isa::plan::{VectorClass, Work};
use sim_isa::{CoreKind, ElementType, Memory, Pipe, Site};

const MEMORIES: usize = Memory::Gm as usize + 1;
const GUESSES: usize = 1 << 13;
const TYPES: usize = ElementType::ALL.len();
const REPEAT_BITS: u64 = 256 * 8;
/// The results that the cube works on at once.
const CUBE_TILE: f64 = 16.0 * 16.0;

/// What an instruction does with its pipe's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ActivityKind {
    /// Scalar code.
    Scalar,
    /// The scalar unit waits for GM.
    MemoryStall,
    /// The scalar unit's access to GM is on its way.
    Line(LineAccess),
    /// The instruction with this number in the table.
    Work(u32),
    /// Raises a flag.
    Set(PipeFlag),
    /// Waits for a flag.
    Wait(PipeFlag),
    /// Waits at a barrier, for automatic sync, or at the end of the kernel.
    Barrier,
    /// Waits for room in this pipe's queue.
    QueueFull(Pipe),
    /// Signals other cores.
    CrossCoreSet(u8),
    /// Waits for other cores.
    CrossCoreWait(u8),
}

impl ActivityKind {
    /// What `activity` does, and for how long it was held.
    #[inline]
    pub(super) fn of(activity: &Activity) -> (Self, u64) {
        match *activity {
            Activity::MemoryStall => (Self::MemoryStall, 0),
            Activity::Line(access, _) => (Self::Line(access), 0),
            Activity::Work { instruction, .. } => (Self::Work(instruction), 0),
            Activity::Set(flag) => (Self::Set(flag), 0),
            Activity::Wait { flag, held, .. } => (Self::Wait(flag), held),
            Activity::Barrier { held } => (Self::Barrier, held),
            Activity::QueueFull { pipe, held } => (Self::QueueFull(pipe), held),
            Activity::CrossCoreSet(id) => (Self::CrossCoreSet(id), 0),
            Activity::CrossCoreWait { id, held } => (Self::CrossCoreWait(id), held),
            Activity::Scalar => (Self::Scalar, 0),
        }
    }

    /// Tells apart the things that are most often done at one site on one pipe.
    #[inline]
    fn variety(self) -> usize {
        match self {
            Self::Scalar | Self::Work(_) => 0,
            Self::Wait(flag) | Self::Set(flag) => 1 + usize::from(flag.id) * 1024,
            Self::Line(access) => 1 + (1 + access as usize) * 1024,
            _ => 1,
        }
    }

    /// Whether its pipe counts as busy, rather than as synchronising.
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Scalar | Self::MemoryStall | Self::Work(_))
    }
}

/// A line of the user's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    /// The file, as the user named it.
    pub file: String,
    /// From 1.
    pub line: u32,
}

/// The sums over all executions of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// How often it ran; for scalar code, how often it was sampled.
    pub count: u64,
    /// The cycles that it added to its pipe's busy time.
    pub busy: u64,
    /// The cycles for which it was held.
    pub held: u64,
    /// Its cycles on the critical path.
    pub critical: u64,
    /// The bytes that it moved.
    pub bytes: u64,
    /// The separate runs of GM bytes that it moved.
    pub runs: u64,
    /// How often such a run started inside a line of L2.
    pub misaligned: u64,
    /// The vector lanes that it enabled.
    pub lanes: u64,
    /// The lanes that its repeats had.
    pub lanes_offered: u64,
}

/// One instruction of the kernel, as reached through one chain of calls.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// The kind of core that it is compiled for.
    pub kind: CoreKind,
    /// Its pipe.
    pub pipe: Pipe,
    /// Its address.
    pub pc: u32,
    /// What it does.
    pub doing: ActivityKind,
    /// The memories that it last moved bytes between.
    pub route: Option<(Memory, Memory)>,
    /// Its calls in the user's code, innermost first.
    pub stack: Vec<Location>,
    /// Its sums over all cores.
    pub totals: Totals,
}

/// What one core moved and computed.
#[derive(Clone, Debug, Default)]
pub struct CoreWork {
    moved: [[u64; MEMORIES]; MEMORIES],
    arithmetic: [[Arithmetic; TYPES]; 2],
    /// The cycles that its vector operations take at the product's rates with every lane in use.
    pub(super) ideal_vector_cycles: f64,
    /// The same for its matrix products.
    pub(super) ideal_cube_cycles: f64,
    /// When each pipe's last job ended.
    ends: PerPipe<u64>,
}

/// The work of one unit on one type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arithmetic {
    /// How many instructions ran.
    pub instructions: u64,
    /// One for each vector lane, and two for each of the cube's multiply-adds.
    pub operations: u64,
    /// For how many cycles the unit was busy.
    pub busy: u64,
}

impl CoreWork {
    /// The bytes that DMA moved between two memories.
    pub fn moved(&self, from: Memory, to: Memory) -> u64 {
        self.moved[from as usize][to as usize]
    }

    /// The work of the vector or cube `unit` on the types that are `chosen`.
    pub fn arithmetic(&self, unit: Pipe, chosen: impl Fn(ElementType) -> bool) -> Arithmetic {
        let by_type = ElementType::ALL.into_iter().zip(self.arithmetic[usize::from(unit == Pipe::Cube)]);
        by_type.filter(|(element, _)| chosen(*element)).fold(Arithmetic::default(), |sum, (_, it)| Arithmetic {
            instructions: sum.instructions + it.instructions,
            operations: sum.operations + it.operations,
            busy: sum.busy + it.busy,
        })
    }

    fn compute(&mut self, unit: Pipe, element: ElementType, operations: u64, busy: u64) {
        let sums = &mut self.arithmetic[usize::from(unit == Pipe::Cube)][element as usize];
        *sums = Arithmetic {
            instructions: sums.instructions + 1,
            operations: sums.operations + operations,
            busy: sums.busy + busy,
        };
    }
}

fn lanes_per_repeat(element: ElementType) -> u64 {
    REPEAT_BITS / element.bits() as u64
}

/// The least time of one operation.
struct Rates {
    /// One repeat of each class, on narrow and on wide elements.
    vector: [[f64; 2]; VectorClass::ALL.len()],
    cube: Option<CubeSpec>,
}

impl Rates {
    fn new(product: &Product) -> Self {
        let rate = |class| product.vector.rates.get(&class).map(|rate| [*rate.narrow_cycles, *rate.wide_cycles]);
        Self { vector: VectorClass::ALL.map(|class| rate(class).unwrap_or_default()), cube: product.cube.clone() }
    }

    fn lane_cycles(&self, class: VectorClass, element: ElementType) -> f64 {
        self.vector[class as usize][usize::from(element.bits() > 16)] / lanes_per_repeat(element) as f64
    }

    fn product_cycles(&self, element: ElementType, hf32: bool) -> f64 {
        let depth = self.cube.as_ref().and_then(|cube| match hf32 {
            true => cube.hf32_depth_per_cycle.as_ref(),
            false => cube.depth_per_cycle.get(&element),
        });
        depth.map_or(0.0, |depth| 1.0 / (CUBE_TILE * f64::from(**depth)))
    }
}

struct Entry {
    key: Key,
    route: Option<(Memory, Memory)>,
    totals: Totals,
}

type Key = (Site, CoreKind, Pipe, ActivityKind);

pub(super) struct Ledger {
    rates: Rates,
    l2_line_bytes: u64,
    indices: FxHashMap<Key, u32>,
    /// The index that each place in the code had last, which spares most spans the map.
    guesses: Box<[u32; GUESSES]>,
    entries: Vec<Entry>,
    /// By the number that spans give their core.
    cores: Vec<Option<(CoreName, Box<CoreWork>)>>,
}

impl Ledger {
    pub fn new(product: &Product) -> Self {
        Self {
            rates: Rates::new(product),
            l2_line_bytes: (*product.l2.line_bytes).into(),
            indices: FxHashMap::default(),
            guesses: Box::new([0; GUESSES]),
            entries: Vec::new(),
            cores: Vec::new(),
        }
    }

    /// Adds `span`, and returns the index of its instruction.
    #[inline]
    pub fn enter(&mut self, span: &Span) -> u32 {
        let (doing, held) = ActivityKind::of(&span.activity);
        let key = (span.site, span.core.kind, span.pipe, doing);
        // Code that leads up to an instruction, a stall at it and its work all have its site.
        let place = (span.site.pc as usize & !3 | if span.pipe == Pipe::Scalar { 2 } else { 0 }) + doing.variety();
        let mut index = self.guesses[place % GUESSES];
        if self.entries.get(index as usize).is_none_or(|entry| entry.key != key) {
            index = self.index_of(key);
            self.guesses[place % GUESSES] = index;
        }
        let totals = &mut self.entries[index as usize].totals;
        totals.count += 1;
        match &span.activity {
            Activity::Scalar => totals.busy += span.end - span.start,
            Activity::MemoryStall => totals.held += span.end - span.start,
            Activity::Work { work, global, .. } => self.enter_job(index, span, work, global),
            _ => totals.held += held,
        }
        index
    }

    #[inline(never)]
    fn index_of(&mut self, key: Key) -> u32 {
        *self.indices.entry(key).or_insert_with(|| {
            self.entries.push(Entry { key, route: None, totals: Totals::default() });
            self.entries.len() as u32 - 1
        })
    }

    fn enter_job(&mut self, index: u32, span: &Span, work: &Work, global: &Option<Region>) {
        let (Entry { route, totals, .. }, number) = (&mut self.entries[index as usize], span.id.parts().0);
        if number >= self.cores.len() {
            self.cores.resize_with(number + 1, || None);
        }
        let core = &mut self.cores[number].get_or_insert_with(|| (span.core, Box::default())).1;
        // Jobs overlap, so each is charged only the time after the one before it.
        let busy = span.end.saturating_sub(span.start.max(core.ends[span.pipe]));
        core.ends[span.pipe] = span.end;
        totals.busy += busy;
        match *work {
            Work::None => {}
            Work::Vector { class, element, repeats, lanes, .. } => {
                totals.lanes += lanes;
                totals.lanes_offered += repeats * lanes_per_repeat(element);
                core.compute(Pipe::Vector, element, lanes, busy);
                core.ideal_vector_cycles += lanes as f64 * self.rates.lane_cycles(class, element);
            }
            Work::Cube { element, hf32, m, n, k } => {
                let products = u64::from(m) * u64::from(n) * u64::from(k);
                core.compute(Pipe::Cube, element, 2 * products, busy);
                core.ideal_cube_cycles += products as f64 * self.rates.product_cycles(element, hf32);
            }
            Work::Transfer { from, to, bytes, bursts, .. } => {
                (*route, totals.bytes) = (Some((from, to)), totals.bytes + bytes);
                core.moved[from as usize][to as usize] += bytes;
                if let Some(region) = global {
                    totals.runs += if region.is_contiguous() { 1 } else { bursts };
                    let is_inside_line = |run: std::ops::Range<u64>| run.start & (self.l2_line_bytes - 1) != 0;
                    totals.misaligned += u64::from(region.runs().take(2).any(is_inside_line));
                }
            }
        }
    }

    /// The instructions with their source lines and their `critical` cycles, and the cores' work.
    pub fn close(
        self,
        sites: &Sites,
        critical: &FxHashMap<u32, u64>,
    ) -> (Vec<Instruction>, BTreeMap<CoreName, CoreWork>) {
        let resolve = |(Entry { key: (site, kind, pipe, doing), route, totals }, index): (Entry, u32)| {
            let own = sites.frames(kind, site).into_iter().filter(|frame| !frame.in_library && frame.line > 0);
            let stack = own.map(|Frame { file, line, .. }| Location { file, line }).collect();
            let totals = Totals { critical: critical.get(&index).copied().unwrap_or(0), ..totals };
            Instruction { kind, pipe, pc: site.pc, doing, route, stack, totals }
        };
        let cores = self.cores.into_iter().flatten().map(|(name, work)| (name, *work));
        (self.entries.into_iter().zip(0..).map(resolve).collect(), cores.collect())
    }
}
