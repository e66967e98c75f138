//! Decides which cores a kernel runs on, on a product with split cores.

use sim_isa::CoreKind::{Cube, Vector};
use sim_isa::Pipe;
use sim_isa::image::TaskType;

use crate::object_file::{CompiledKernel, Requirements};

/// Each `KernelMetaType` in the order of its value, with its meaning on split cores.
const META_TYPES: [(&str, Option<TaskType>); 10] = [
    ("KERNEL_TYPE_AIV_ONLY", Some(TaskType::Single(Vector))),
    ("KERNEL_TYPE_AIC_ONLY", Some(TaskType::Single(Cube))),
    ("KERNEL_TYPE_MIX_AIV_1_0", Some(TaskType::Mixed { cubes: 0, vectors: 1 })),
    ("KERNEL_TYPE_MIX_AIC_1_0", Some(TaskType::Mixed { cubes: 1, vectors: 0 })),
    ("KERNEL_TYPE_MIX_AIC_1_1", Some(TaskType::Mixed { cubes: 1, vectors: 1 })),
    ("KERNEL_TYPE_MIX_AIC_1_2", Some(TaskType::Mixed { cubes: 1, vectors: 2 })),
    ("KERNEL_TYPE_AICORE", None),
    ("KERNEL_TYPE_VECTORCORE", None),
    ("KERNEL_TYPE_MIX_AICORE", None),
    ("KERNEL_TYPE_MIX_VECTOR_CORE", None),
];

/// The meaning of a `KernelMetaType`, or else its name.
pub(crate) fn of_meta_type(value: u64) -> Result<TaskType, String> {
    match META_TYPES.get(value as usize) {
        Some(&(name, task)) => task.ok_or_else(|| name.to_owned()),
        None => Err(format!("type {value}")),
    }
}

/// The task type that `kernel` declares for `tiling_key`. An error holds a declaration that has no meaning.
pub(crate) fn declared(kernel: &CompiledKernel, tiling_key: Option<u64>) -> Result<Option<TaskType>, String> {
    if let Some(keyword) = &kernel.keyword {
        return of_keyword(keyword).map(Some).ok_or_else(|| keyword.replacen("mix", "__mix__", 1));
    }
    let note_for = |key| kernel.notes.iter().find(|note| note.key == key);
    match note_for(Some(tiling_key.unwrap_or(0))).or(note_for(None)).map(|note| of_meta_type(note.value)) {
        // Operators that also serve the inference chip declare this for every product.
        Some(Err(name)) if name == "KERNEL_TYPE_MIX_VECTOR_CORE" => Ok(None),
        declared => declared.transpose(),
    }
}

fn of_keyword(keyword: &str) -> Option<TaskType> {
    /// In the order of `META_TYPES`.
    const KEYWORDS: [&str; 6] = ["vector", "cube", "mix(0,1)", "mix(1,0)", "mix(1,1)", "mix(1,2)"];
    META_TYPES[KEYWORDS.iter().position(|known| *known == keyword)?].1
}

/// The task type of a kernel that declares none, from the work in its two builds.
pub(crate) fn inferred(on_cube: Option<&Requirements>, on_vector: Option<&Requirements>) -> TaskType {
    // Only mixed task types have cross-core flags.
    match (on_cube.filter(|work| on_vector.is_none() || work.needs_cube), on_vector) {
        (None, Some(vector)) if vector.signals => TaskType::Mixed { cubes: 0, vectors: 1 },
        (None, _) => TaskType::Single(Vector),
        (Some(_), Some(vector)) if vector.signals || vector.pipes.contains(&Pipe::Vector) => {
            TaskType::Mixed { cubes: 1, vectors: 2 }
        }
        (Some(cube), _) if cube.signals => TaskType::Mixed { cubes: 1, vectors: 0 },
        (Some(_), _) => TaskType::Single(Cube),
    }
}
