//! Entry points.

use serde::{Deserialize, Serialize};

use super::convention::{self, Passing};
use super::{ImageError, Layout, Member, Program};
use crate::CoreKind;
use crate::scalar::Call;

/// The cores that one block of a kernel occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TaskType {
    /// One core of this kind, with no cross-core flags unless the core is coupled.
    Single(CoreKind),
    /// Parts of one split core, with cross-core flags.
    Mixed {
        /// 0 or 1.
        cubes: u8,
        /// 0, 1 or 2.
        vectors: u8,
    },
}

impl TaskType {
    /// The kinds of core that need a program.
    pub fn core_kinds(self) -> Vec<CoreKind> {
        match self {
            Self::Single(kind) => vec![kind],
            Self::Mixed { cubes, vectors } => [(CoreKind::Cube, cubes), (CoreKind::Vector, vectors)]
                .into_iter()
                .filter_map(|(kind, count)| (count > 0).then_some(kind))
                .collect(),
        }
    }
}

/// An entry point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernel {
    /// Its name in the source, with template arguments if it has any.
    pub name: String,
    /// Its name to the linker.
    pub symbol: String,
    /// The cores that a block needs.
    pub task: TaskType,
    /// Its address in each program that it runs in.
    pub entries: Vec<(CoreKind, u32)>,
    /// Its parameters, in order.
    pub parameters: Vec<Member>,
    /// Whether it can ask for the launch's workspace.
    #[serde(default)]
    pub reads_workspace: bool,
    /// Whether it names a global of the user's, such as a `__gm__` array, which DMA may read.
    #[serde(default)]
    pub has_tables: bool,
    /// Whether its project turns off the synchronisation that the vendor's compiler inserts.
    #[serde(default)]
    pub no_auto_sync: bool,
    /// Whether its project turns off the flush that ends a kernel.
    #[serde(default)]
    pub no_exit_flush: bool,
    /// Whether it is declared `__schedmode__(1)`, and so starts only when all its cores are free.
    #[serde(default)]
    pub batch_mode: bool,
    /// What to know about how it was built, such as the host code that was left out.
    #[serde(default)]
    pub notes: Vec<String>,
    /// One for each parameter.
    passing: Vec<Passing>,
}

impl Kernel {
    /// A kernel that no compiler made. Its parameters all travel by the integer calling convention.
    pub fn new(name: String, task: TaskType, entries: Vec<(CoreKind, u32)>, parameters: Vec<Member>) -> Self {
        let passing = parameters.iter().map(|_| Passing::default()).collect();
        Self {
            symbol: name.clone(),
            name,
            task,
            entries,
            parameters,
            reads_workspace: false,
            has_tables: false,
            no_auto_sync: false,
            no_exit_flush: false,
            batch_mode: false,
            notes: Vec::new(),
            passing,
        }
    }

    /// Describes the function `symbol` from the debug information of `programs`, each of which must define it.
    pub fn compiled(symbol: &str, task: TaskType, programs: &[&Program]) -> Result<Self, ImageError> {
        let missing = || ImageError::MissingEntry(symbol.to_owned());
        let (mut entries, mut signature) = (Vec::new(), None);
        for program in programs {
            let entry = program.address_of(symbol).ok_or_else(missing)?;
            entries.push((program.kind, entry));
            signature = signature.or_else(|| program.debug()?.signature(entry));
        }
        let signature = signature.ok_or_else(missing)?;
        let (parameters, passing) = signature.parameters.into_iter().unzip();
        Ok(Self { symbol: symbol.to_owned(), passing, ..Self::new(signature.name, task, entries, parameters) })
    }

    /// The size of its argument block, without padding at the end.
    pub fn argument_bytes(&self) -> usize {
        let ends = self.parameters.iter().map(|parameter| parameter.offset.saturating_add(parameter.layout.bytes()));
        ends.max().unwrap_or(0)
    }

    /// The parameter that takes its workspace: the pointer called `workspace`, or else the last with a name like that.
    pub fn workspace_parameter(&self) -> Option<&Member> {
        let likeness = |parameter: &&Member| {
            let name = parameter.name.to_lowercase().replace('_', "");
            match name.trim_start_matches("gm").trim_end_matches("gm") {
                "workspace" => 2,
                name => u8::from(name.contains("workspace") || ["ws", "wksp"].contains(&name)),
            }
        };
        let pointers = self.parameters.iter().filter(|parameter| matches!(parameter.layout, Layout::Pointer(_)));
        pointers.filter(|parameter| likeness(parameter) > 0).max_by_key(likeness)
    }

    /// The registers and stack with which it starts, given an argument block laid out as `parameters` says.
    pub fn call(&self, argument_block: &[u8]) -> Result<Call, ImageError> {
        let (given, needed) = (argument_block.len(), self.argument_bytes());
        if given < needed {
            return Err(ImageError::ShortArguments { kernel: self.name.clone(), given, needed });
        }
        Ok(convention::call(self.parameters.iter().zip(&self.passing), argument_block))
    }
}
