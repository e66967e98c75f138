//! Decides which cores a kernel runs on, on a product with split cores.

use std::collections::{BTreeSet, HashSet};

use sim_isa::CoreKind::{self, Cube, Vector};
use sim_isa::Pipe;
use sim_isa::image::TaskType;

use crate::object_file::{Found, Work};
use crate::source::Sources;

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

/// One of these is in the name of every call that leads to cube work, and of every test for the cube core.
const CUBE_WORDS: [&str; 13] = [
    "Mmad",
    "mmad",
    "atmul",
    "MATMUL",
    "Gemm",
    "Conv2D",
    "Conv3D",
    "LoadData",
    "Fixpipe",
    "cbuf",
    "_IS_AIC",
    "_CUBE_",
    "asc_copy_l",
];

/// The meaning of a `KernelMetaType`, or else its name.
pub(crate) fn of_meta_type(value: u64) -> Result<TaskType, String> {
    match META_TYPES.get(value as usize) {
        Some(&(name, task)) => task.ok_or_else(|| name.to_owned()),
        None => Err(format!("type {value}")),
    }
}

/// The task type that `kernel` declares for `tiling_key`. An error holds a declaration that has no meaning.
pub(crate) fn declared(kernel: &Found, tiling_key: Option<u64>) -> Result<Option<TaskType>, String> {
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
    let mixed = |cubes, vectors| Some(TaskType::Mixed { cubes, vectors });
    match keyword {
        "vector" => Some(TaskType::Single(Vector)),
        "cube" => Some(TaskType::Single(Cube)),
        "mix(0,1)" => mixed(0, 1),
        "mix(1,0)" => mixed(1, 0),
        "mix(1,1)" => mixed(1, 1),
        "mix(1,2)" => mixed(1, 2),
        _ => None,
    }
}

/// The task type of a kernel that declares none, from the work in its two builds.
pub(crate) fn inferred(on_cube: Option<&Work>, on_vector: Option<&Work>) -> TaskType {
    let multiplies =
        |work: &&Work| [Pipe::Cube, Pipe::Mte1, Pipe::Fixpipe].iter().any(|pipe| work.pipes.contains(pipe));
    // Only mixed task types have cross-core flags.
    match (on_cube.filter(|work| on_vector.is_none() || multiplies(work)), on_vector) {
        (None, Some(vector)) if vector.signals => TaskType::Mixed { cubes: 0, vectors: 1 },
        (None, _) => TaskType::Single(Vector),
        (Some(_), Some(vector)) if vector.signals || vector.pipes.contains(&Pipe::Vector) => {
            TaskType::Mixed { cubes: 1, vectors: 2 }
        }
        (Some(cube), _) if cube.signals => TaskType::Mixed { cubes: 1, vectors: 0 },
        (Some(_), _) => TaskType::Single(Cube),
    }
}

/// What the names in the source suggest, which spares compiling for a kind of core that no kernel needs.
pub(crate) struct Hints {
    /// The kinds that declarations mention.
    declared: BTreeSet<CoreKind>,
    pub may_use_cube: bool,
}

impl Hints {
    pub fn of(sources: &Sources) -> Self {
        let mut hints = Self { declared: BTreeSet::new(), may_use_cube: false };
        for name in HashSet::<_>::from_iter(sources.words()) {
            let task = match name {
                "__mix__" => of_keyword("mix(1,2)"),
                "__vector__" | "__cube__" => of_keyword(name.trim_matches('_')),
                _ => META_TYPES.iter().find(|(known, _)| *known == name).and_then(|&(_, task)| task),
            };
            hints.declared.extend(task.into_iter().flat_map(TaskType::core_kinds));
            hints.may_use_cube |= ["mad", "AIC"].contains(&name) || CUBE_WORDS.iter().any(|word| name.contains(word));
        }
        hints
    }

    /// The kinds to compile for before anything is known.
    pub fn first_kinds(&self) -> Vec<CoreKind> {
        if self.declared.is_empty() { self.undeclared_kinds() } else { self.declared.iter().copied().collect() }
    }

    /// The builds from which [`inferred`] can decide.
    pub fn undeclared_kinds(&self) -> Vec<CoreKind> {
        if self.may_use_cube { vec![Cube, Vector] } else { vec![Vector] }
    }
}
