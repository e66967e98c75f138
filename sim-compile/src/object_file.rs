//! Reads the kernels out of an object file, by the marks that `aicsim/entry.h` leaves.
//!
//! Each function has a section, so what a kernel reaches is found by following relocations, as a linker collects
//! garbage. A function that is named counts, whether or not a run would call it.

use std::collections::{BTreeSet, HashSet};

use object::elf::{SHF_EXCLUDE, SHF_GNU_RETAIN, SHT_FINI_ARRAY, SHT_INIT_ARRAY};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{
    LittleEndian, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionIndex, SectionKind, SymbolKind,
};
use sim_isa::Pipe;
use sim_isa::table::{self, Role};

use crate::diagnostic::REFUSAL;

type Elf<'a> = ElfFile64<'a, LittleEndian>;

/// Followed by the keyword that declared the kernel's task type.
const KEYWORD_SECTION: &str = ".text.aicsim.";
/// Holds an `aicsim::TaskNote` for each use of the task type macros.
const NOTE_SECTION: &str = ".aicsim.task";
/// The alignment that `__schedmode__(1)` gives a kernel.
const BATCH_ALIGNMENT: u64 = 8;
/// Points at the kernel that was named with template arguments.
pub(crate) const CHOICE_SECTION: &str = ".aicsim.choice";

/// Starts the mangled name of `aicsim::LeftOut<N>`, in which N follows.
const LEFT_OUT: &str = "_ZN6aicsim7LeftOutILi";
/// Start the names of the globals that the compiler makes, and of those in our headers.
const NOT_THE_USERS: [&str; 7] = [".L", "_ZT", "_ZG", "_ZN6aicsim", "_ZZN6aicsim", "_ZN7AscendC", "_ZZN7AscendC"];

/// A `__global__` function.
#[derive(Clone)]
pub(crate) struct CompiledKernel {
    pub symbol: String,
    /// `vector`, `cube` or `mix(a,b)`.
    pub keyword: Option<String>,
    pub batch_mode: bool,
    /// Its own task type macros, and then those outside any kernel.
    pub notes: Vec<TaskNote>,
    pub work: Requirements,
    pub uses: Uses,
}

/// What the instructions of a function, and of every function that it names, ask for.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Requirements {
    pub pipes: BTreeSet<Pipe>,
    /// Whether it feeds, runs or drains the cube unit.
    pub needs_cube: bool,
    /// Whether it sets or waits for a cross-core flag.
    pub signals: bool,
    /// Whether it asks for the launch's workspace.
    pub reads_workspace: bool,
}

/// The symbols in a function, and in every function that it names.
#[derive(Clone, Default)]
pub(crate) struct Uses {
    /// Whether it asks for the launch's tiling key.
    pub reads_key: bool,
    /// Whether it names a global of the user's.
    pub has_tables: bool,
    /// The globals that it names and that are not constant.
    pub variables: BTreeSet<String>,
    /// The labels that `refuse.h` leaves.
    pub refusals: BTreeSet<String>,
    /// The numbers of the left-out bodies that it calls.
    pub left_out: BTreeSet<usize>,
}

/// One use of `KERNEL_TASK_TYPE` or `KERNEL_TASK_TYPE_DEFAULT`.
#[derive(Clone, Copy)]
pub(crate) struct TaskNote {
    pub key: Option<u64>,
    /// A `KernelMetaType`.
    pub value: u64,
}

/// The kernels in `object`; only the chosen one if there is a choice.
pub(crate) fn kernels(object: &[u8]) -> object::Result<Vec<CompiledKernel>> {
    let file = Elf::parse(object)?;
    let chosen =
        file.section_by_name(CHOICE_SECTION).and_then(|section| Some(section.relocations().next()?.1.target()));
    let (mut functions, mut notes) = (Vec::new(), Vec::new());
    for symbol in file.symbols().filter(|symbol| symbol.size() > 0) {
        let Some(index) = symbol.section_index() else { continue };
        let section = file.section_by_index(index)?;
        let is_retained = section.elf_section_header().sh_flags(LittleEndian) & u64::from(SHF_GNU_RETAIN) != 0;
        if symbol.kind() == SymbolKind::Text && is_retained {
            functions.push((symbol, section));
        } else if section.name()? == NOTE_SECTION
            && let Some(bytes) = section.data_range(symbol.address(), symbol.size())?
            && let [has_key, key, value] = *bytes.as_chunks().0
        {
            let key = (has_key != [0; 8]).then_some(u64::from_le_bytes(key));
            notes.push((symbol.name()?, TaskNote { key, value: u64::from_le_bytes(value) }));
        }
    }
    let names: Vec<_> = functions.iter().filter_map(|(symbol, _)| symbol.name().ok()).collect();
    let mut found = Vec::new();
    for (symbol, section) in functions {
        if chosen.is_none_or(|chosen| chosen == RelocationTarget::Symbol(symbol.index())) {
            let name = symbol.name()?;
            let own = notes.iter().filter(|(note, _)| is_local_to(note, name));
            let shared = notes.iter().filter(|(note, _)| !names.iter().any(|kernel| is_local_to(note, kernel)));
            let (work, uses) = reached(&file, vec![section.index()])?;
            found.push(CompiledKernel {
                symbol: name.to_owned(),
                keyword: section.name()?.strip_prefix(KEYWORD_SECTION).map(str::to_owned),
                batch_mode: section.align() == BATCH_ALIGNMENT,
                notes: own.chain(shared).map(|&(_, note)| note).collect(),
                work,
                uses,
            });
        }
    }
    Ok(found)
}

/// The contents of the section called `name`.
pub(crate) fn section<'a>(object: &'a [u8], name: &str) -> object::Result<Option<&'a [u8]>> {
    Elf::parse(object)?.section_by_name(name).map(|section| section.data()).transpose()
}

/// `symbol` as it is written in C++.
pub(crate) fn readable(symbol: &str) -> String {
    addr2line::demangle_auto(symbol.into(), Some(gimli::DW_LANG_C_plus_plus)).into_owned()
}

/// Whether the mangled name `variable` belongs to a static variable of `function`.
fn is_local_to(variable: &str, function: &str) -> bool {
    let Some(scope) = variable.strip_prefix("_ZZ") else { return false };
    match function.strip_prefix("_Z") {
        Some(encoding) => scope.starts_with(&format!("{encoding}E")),
        // A function with C linkage in a namespace keeps the namespace here.
        None => scope.contains(&format!("{}{function}E", function.len())),
    }
}

/// What the constructors of globals use.
pub(crate) fn constructors(object: &[u8]) -> object::Result<Uses> {
    let file = Elf::parse(object)?;
    let lists = file.elf_section_table().enumerate().filter(|(_, it)| it.sh_type(LittleEndian) == SHT_INIT_ARRAY);
    Ok(reached(&file, lists.map(|(index, _)| index).collect())?.1)
}

fn reached(file: &Elf, mut pending: Vec<SectionIndex>) -> object::Result<(Requirements, Uses)> {
    let (mut work, mut uses, mut seen) =
        (Requirements::default(), Uses::default(), HashSet::<_>::from_iter(pending.clone()));
    while let Some(index) = pending.pop() {
        let section = file.section_by_index(index)?;
        let words = if section.kind() == SectionKind::Text { section.data()?.as_chunks().0 } else { &[] };
        for entry in words.iter().filter_map(|&word| table::number_of(u32::from_le_bytes(word)).and_then(table::entry))
        {
            if let Role::Work(pipe) = entry.role {
                work.pipes.insert(pipe);
                // Any DataCopy between local tensors may be one of these two, as their positions show only at run time.
                let may_be_idle = ["copy_cbuf_to_bt", "copy_cbuf_to_fbuf"].contains(&entry.name);
                work.needs_cube |= [Pipe::Cube, Pipe::Mte1, Pipe::Fixpipe].contains(&pipe) && !may_be_idle;
            }
            work.reads_workspace |= entry.name == "aicsim_workspace";
            work.signals |= ["ffts_cross_core_sync", "wait_flag_dev"].contains(&entry.name);
            uses.reads_key |= entry.name == "aicsim_tiling_key";
        }
        for (_, relocation) in section.relocations() {
            let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
            let symbol = file.symbol_by_index(symbol)?;
            pending.extend(symbol.section_index().filter(|&target| seen.insert(target)));
            let number = symbol.name()?.strip_prefix(LEFT_OUT).and_then(|rest| rest.split('E').next()?.parse().ok());
            uses.left_out.extend::<Option<usize>>(number);
        }
    }
    for symbol in file.symbols() {
        let Some(index) = symbol.section_index().filter(|index| seen.contains(index)) else { continue };
        let name = symbol.name()?;
        if name.starts_with(REFUSAL) {
            uses.refusals.insert(name.to_owned());
        } else if symbol.kind() == SymbolKind::Data && !NOT_THE_USERS.iter().any(|start| name.starts_with(start)) {
            uses.has_tables = true;
            let is_variable =
                matches!(file.section_by_index(index)?.kind(), SectionKind::Data | SectionKind::UninitializedData);
            uses.variables.extend(is_variable.then(|| name.to_owned()));
        }
    }
    Ok((work, uses))
}

/// Hides static constructors and destructors from the linker, which would keep them and the host code that they call.
pub(crate) fn drop_constructors(object: &mut [u8]) -> object::Result<()> {
    const FLAGS_OFFSET: usize = 8;
    let file = Elf::parse(object)?;
    let (table, stride) = (file.elf_header().e_shoff(LittleEndian), file.elf_header().e_shentsize(LittleEndian));
    let headers = file.elf_section_table().enumerate();
    let lists = headers.filter(|(_, header)| matches!(header.sh_type(LittleEndian), SHT_INIT_ARRAY | SHT_FINI_ARRAY));
    let changes: Vec<_> = lists.map(|(index, header)| (index.0, header.sh_flags(LittleEndian))).collect();
    for (index, flags) in changes {
        let at = table as usize + index * usize::from(stride) + FLAGS_OFFSET;
        object[at..at + 8].copy_from_slice(&(flags | u64::from(SHF_EXCLUDE)).to_le_bytes());
    }
    Ok(())
}
