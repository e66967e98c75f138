//! Which cores the blocks of a launch need, and how its actors are numbered. A *place* is a set of cores that can run
//! one block together.

use std::ops::Range;

use sim_cache::order::Actor;
use sim_isa::CoreKind;
use sim_isa::image::TaskType;

use crate::product::Product;
use crate::report::CoreName;

/// A block's actors have consecutive numbers, with its cube core first.
#[derive(Clone, Debug)]
pub(crate) struct BlockLayout {
    /// The kind of each of a block's cores.
    pub kinds: Vec<CoreKind>,
    pub blocks: u32,
    /// Whether the task type has cross-core flags.
    pub can_signal: bool,
    /// How many blocks fit on the chip at once.
    pub places: u32,
    /// From one block's first vector core to the next block's.
    vector_pitch: u32,
}

impl BlockLayout {
    /// The error is a kind of core that the product has too few of.
    pub fn new(task: TaskType, blocks: u32, product: &Product) -> Result<Self, CoreKind> {
        let (kinds, can_signal) = match task {
            TaskType::Single(kind) => (vec![kind], kind == CoreKind::Coupled),
            TaskType::Mixed { cubes, vectors } => {
                ([vec![CoreKind::Cube; cubes.min(1).into()], vec![CoreKind::Vector; vectors.into()]].concat(), true)
            }
        };
        let count = |kind| product.cores.get(&kind).map_or(0, |cores| *cores.count);
        let vectors = kinds.iter().filter(|&&kind| kind == CoreKind::Vector).count() as u32;
        // A cube core can only work with the vector cores of its own split core.
        let vector_pitch = match kinds.first().ok_or(CoreKind::Vector)? {
            CoreKind::Cube => vectors.max(count(CoreKind::Vector) / count(CoreKind::Cube).max(1)),
            _ => vectors,
        };
        let places_for = |kind| count(kind) / if kind == CoreKind::Vector { vector_pitch } else { 1 };
        let scarcest = kinds.iter().copied().min_by_key(|&kind| places_for(kind)).ok_or(CoreKind::Vector)?;
        let places = Some(places_for(scarcest)).filter(|&places| places > 0).ok_or(scarcest)?;
        Ok(Self { kinds, blocks, can_signal, places, vector_pitch })
    }

    fn size(&self) -> u32 {
        self.kinds.len() as u32
    }

    pub fn actors(&self) -> u32 {
        self.blocks * self.size()
    }

    pub fn block(&self, actor: Actor) -> u32 {
        actor / self.size()
    }

    pub fn kind(&self, actor: Actor) -> CoreKind {
        self.kinds[(actor % self.size()) as usize]
    }

    pub fn members(&self, block: u32) -> Range<Actor> {
        block * self.size()..(block + 1) * self.size()
    }

    /// How many of a block's cores are of `kind`.
    pub fn siblings(&self, kind: CoreKind) -> u32 {
        self.kinds.iter().filter(|&&other| other == kind).count() as u32
    }

    /// How many actors of the launch are of `kind`.
    pub fn count_of(&self, kind: CoreKind) -> usize {
        (self.blocks * self.siblings(kind)) as usize
    }

    /// The cores of a block that runs in `place`, each with its index among its siblings.
    pub fn cores_at(&self, place: u32) -> impl Iterator<Item = (CoreName, u32)> {
        self.kinds.iter().enumerate().map(move |(member, &kind)| {
            let sibling = self.kinds[..member].iter().filter(|&&other| other == kind).count() as u32;
            let index = if kind == CoreKind::Vector { place * self.vector_pitch + sibling } else { place };
            (CoreName { kind, index }, sibling)
        })
    }
}
