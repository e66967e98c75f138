//! What compiled code knows about a product.

use sim_isa::Memory;
use sim_isa::image::Target;

use super::{Feature, Product};

const SIZED_MEMORIES: [Memory; 7] =
    [Memory::Ub, Memory::L1, Memory::L0a, Memory::L0b, Memory::L0c, Memory::Bias, Memory::Fixpipe];

impl Product {
    /// The facts that an image depends on.
    pub fn target(&self) -> Target {
        let features =
            Feature::ALL.iter().map(|&feature| (format!("HAS_{}", feature.name()), self.has(feature).into()));
        let sizes = SIZED_MEMORIES.map(|memory| (format!("{memory:?}_BYTES"), self.memory_bytes(memory).into()));
        let others = [
            ("EVENT_IDS", self.event_ids.value.into()),
            ("SPLIT_CORES", self.is_split().into()),
            ("SYSTEM_WORKSPACE_BYTES", self.host.system_workspace_bytes.value),
        ];
        let facts = features.chain(sizes).chain(others.map(|(name, value)| (name.to_owned(), value)));
        Target {
            product: self.name.clone(),
            npu_arch: self.npu_arch.value,
            facts: facts.map(|(name, value)| (format!("AICSIM_{}", name.to_uppercase()), value)).collect(),
        }
    }
}
