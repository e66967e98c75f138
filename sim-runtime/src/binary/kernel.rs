//! Kernels of a loaded image, and the cores that they may run on.

use std::sync::Arc;

use sim_core::product::Product;
use sim_isa::CoreKind;
use sim_isa::image::{self, Image, TaskType};

use crate::Address;

/// The cores that a binary is loaded for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CoreType {
    /// Whole AI Cores. Where those are split, each kernel runs on the parts that it was compiled for.
    AiCore,
    /// Vector cores alone.
    Vector,
    /// Cube cores alone. Where cores are not split, that means the AI Cores.
    Cube,
}

impl CoreType {
    pub(crate) fn name(self) -> &'static str {
        ["AI Cores", "vector cores alone", "cube cores alone"][self as usize]
    }

    /// How `kernel` runs on these cores, if it can.
    pub(crate) fn task_of(self, kernel: &image::Kernel, product: &Product) -> Option<TaskType> {
        let has = |kind| product.cores.contains_key(&kind);
        let kind = match self {
            Self::AiCore => return (has(CoreKind::Cube) || has(CoreKind::Coupled)).then_some(kernel.task),
            Self::Vector => CoreKind::Vector,
            Self::Cube if product.is_split() => CoreKind::Cube,
            Self::Cube => CoreKind::Coupled,
        };
        let could_move =
            matches!(kernel.task, TaskType::Single(_)) && kernel.entries.iter().any(|entry| entry.0 == kind);
        if kernel.task.core_kinds() == [kind] {
            Some(kernel.task)
        } else {
            could_move.then_some(TaskType::Single(kind))
        }
    }
}

#[derive(Clone)]
pub(crate) struct Kernel {
    pub image: Arc<Image>,
    pub index: usize,
    /// Whether it starts only when all its cores are free. A launch can override what the image says.
    pub batch_mode: bool,
}

impl Kernel {
    pub fn entry(&self) -> &image::Kernel {
        &self.image.kernels[self.index]
    }

    pub fn name(&self) -> &str {
        &self.entry().name
    }

    pub fn uses_only_vector_cores(&self) -> bool {
        self.entry().task.core_kinds() == [CoreKind::Vector]
    }

    /// The workspace that the argument `block` gives it.
    pub fn workspace_in(&self, block: &[u8]) -> Option<Address> {
        let bytes = block.get(self.entry().workspace_parameter()?.offset..)?.first_chunk()?;
        Some(Address(u64::from_le_bytes(*bytes))).filter(|address| address.0 != 0)
    }
}
