//! AI CPU operators. Here they are functions of shared libraries that were compiled for the host.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::c_void;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use libloading::Library;
use serde_json::Value;
use sim_core::Footprint;

use crate::error::{ensure, error};
use crate::memory::AddressSpace;
use crate::{Address, Result};

/// The one entry that is called once for each block, and told which.
const BLOCK_ENTRY: &str = "RunCpuKernelWithBlock";
const LIBRARY_KINDS: [&str; 5] = ["CUSTAICPUKernel", "AICPUKernel", "TFKernel", "KFCKernel", "CUSTKFCKernel"];

#[derive(Clone, Copy)]
enum Entry {
    Whole(unsafe extern "C" fn(arguments: *mut c_void) -> u32),
    /// The second pointer leads to the number of blocks and then the index of this one.
    PerBlock(unsafe extern "C" fn(arguments: *mut c_void, block: *mut [u32; 2]) -> u32),
}

#[derive(Clone)]
pub(crate) struct CpuOperator {
    pub name: String,
    entry: Entry,
    /// Keeps `entry` loaded while launches of it are queued.
    _library: OperatorLibrary,
}

impl CpuOperator {
    /// Runs it, and gives its status and the bytes that it changed in the allocations that its arguments point into.
    pub fn run(&self, arguments: &[u8], blocks: u32, memory: &mut AddressSpace) -> (u32, Footprint) {
        // Arguments are packed, so a pointer may start at any byte.
        let pointers = arguments.array_windows().map(|bytes| Address(u64::from_le_bytes(*bytes)));
        let reachable: BTreeSet<_> =
            pointers.filter_map(|it| memory.locate(it)).map(|(at, it)| (at, it.bytes)).collect();
        let snapshot = |(start, bytes)| Some((start, memory.bytes(start, bytes).ok()?.to_vec()));
        let before: Vec<(Address, Vec<u8>)> = reachable.into_iter().filter_map(snapshot).collect();

        let status = self.call(arguments, blocks);

        let mut footprint = Footprint::default();
        for (start, old) in before {
            if let Ok(new) = memory.bytes(start, old.len() as u64) {
                add_changes(&mut footprint.written, start, &old, new);
            }
        }
        // It runs on the host, so which bytes it wrote with their old values, or through other pointers, is unknown.
        memory.define(Vec::from_iter(memory.device.memory().allocations().iter().map(|it| it.address()..it.end())));
        (status, footprint)
    }

    fn call(&self, arguments: &[u8], blocks: u32) -> u32 {
        // Operators cast the block to a struct, so it must be aligned for any member.
        let mut aligned = vec![0_u128; arguments.len() / size_of::<u128>() + 1];
        bytemuck::cast_slice_mut(&mut aligned)[..arguments.len()].copy_from_slice(arguments);
        let block = aligned.as_mut_ptr().cast();
        // SAFETY: whoever loaded the library vouched for its entries and for the arguments that they are given.
        unsafe {
            match self.entry {
                Entry::Whole(entry) => entry(block),
                Entry::PerBlock(entry) => {
                    (0..blocks).map(|index| entry(block, &mut [blocks, index])).find(|&status| status != 0).unwrap_or(0)
                }
            }
        }
    }
}

fn add_changes(ranges: &mut Vec<Range<u64>>, start: Address, old: &[u8], new: &[u8]) {
    for (address, _) in (start.0..).zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new) {
        match ranges.last_mut() {
            Some(last) if last.end == address => last.end += 1,
            _ => ranges.push(address..address + 1),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OperatorLibrary(Arc<Library>);

impl OperatorLibrary {
    /// Loads a library from the bytes of its file.
    ///
    /// # Safety
    /// As for [`Runtime::load_operator_library`](crate::Runtime::load_operator_library).
    pub unsafe fn load(bytes: &[u8]) -> Result<Self> {
        check_machine(bytes)?;
        // Loading a private copy gives each binary its own globals, whatever becomes of the original file.
        let copy = tempfile::NamedTempFile::new().and_then(|mut file| file.write_all(bytes).map(|()| file));
        let copy = copy.map_err(|cause| error!(Internal, "cannot write a temporary file: {cause}"))?;
        // SAFETY: the caller vouches for the library's initialisers.
        let library = unsafe { Library::new(copy.path()) };
        Ok(Self(Arc::new(library.map_err(|cause| error!(BadValue, "the library cannot be loaded: {cause}"))?)))
    }

    /// The operator `name`, whose entry is `symbol`.
    pub fn operator(&self, symbol: &str, name: &str) -> Result<CpuOperator> {
        // SAFETY: whoever loaded the library vouched for the types of its entries.
        let entry = unsafe {
            match symbol {
                BLOCK_ENTRY => self.0.get(symbol.as_bytes()).map(|entry| Entry::PerBlock(*entry)),
                _ => self.0.get(symbol.as_bytes()).map(|entry| Entry::Whole(*entry)),
            }
        };
        let entry = entry.map_err(|_| error!(BadValue, "the library has no function `{symbol}` with C linkage"))?;
        Ok(CpuOperator { name: name.to_owned(), entry, _library: self.clone() })
    }
}

/// Refuses what the system's loader would refuse less clearly, or would crash on.
fn check_machine(bytes: &[u8]) -> Result<()> {
    const AARCH64: u64 = 183;
    let Some(header) = bytes.first_chunk::<64>().filter(|header| header.starts_with(b"\x7fELF")) else {
        let needs_elf = cfg!(target_os = "linux");
        ensure!(!needs_elf, BadValue, "this is not a shared library; build one with `c++ -shared -fPIC`");
        return Ok(());
    };
    let field =
        |offsets: Range<usize>| header[offsets].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
    ensure!(
        field(18..20) != AARCH64 || cfg!(target_arch = "aarch64"),
        BadValue,
        "this library was built for the chip's own Arm cores, by the vendor's compiler; aicsim runs AI CPU operators \
         on the host, so build its source with `c++ -shared -fPIC`"
    );
    // The table of sections comes last in the file.
    let end = field(40..48).saturating_add(field(58..60) * field(60..62));
    ensure!(end <= bytes.len() as u64, BadValue, "the library is truncated: it has {} of {end} bytes", bytes.len());
    Ok(())
}

/// The operator libraries that a device starts with, by file name.
#[derive(Clone, Debug, Default)]
pub struct OperatorLibraries(BTreeMap<String, OperatorLibrary>);

impl OperatorLibraries {
    /// Loads every `.so` file in `folder`.
    ///
    /// # Safety
    /// As for [`Runtime::load_operator_library`](crate::Runtime::load_operator_library), for each of them.
    pub unsafe fn load(folder: &Path) -> Result<Self> {
        let files: io::Result<BTreeSet<_>> = fs::read_dir(folder).and_then(|it| it.map(|it| Ok(it?.path())).collect());
        let files = files.map_err(|cause| error!(BadValue, "cannot read {}: {cause}", folder.display()))?;
        let mut libraries = BTreeMap::new();
        for path in files.iter().filter(|path| path.extension().is_some_and(|extension| extension == "so")) {
            // SAFETY: the caller vouches for the folder.
            let library = unsafe { OperatorLibrary::load(&read(path)?) };
            let library = library.map_err(|cause| error!(BadValue, "{}: {cause}", path.display()))?;
            libraries.insert(path.file_name().unwrap_or_default().to_string_lossy().into_owned(), library);
        }
        Ok(Self(libraries))
    }

    pub(crate) fn get(&self, file: &str) -> Result<&OperatorLibrary> {
        self.0.get(file).ok_or_else(|| {
            error!(
                BadValue,
                "`{file}` is not a built-in operator library; put it in the folder that AICSIM_AICPU_DIR names"
            )
        })
    }
}

/// What an operator listing says of one operator type.
pub(crate) struct ListedOperator {
    pub symbol: String,
    pub library: String,
}

/// Reads a JSON listing of operators, by type.
pub(crate) fn read_listing(path: &Path) -> Result<BTreeMap<String, ListedOperator>> {
    let file = path.display();
    let types: serde_json::Map<String, Value> = serde_json::from_slice(&read(path)?)
        .map_err(|cause| error!(BadValue, "{file} is not a JSON object of operators: {cause}"))?;
    let mut listing = BTreeMap::new();
    for (name, info) in types.iter().filter_map(|(name, entry)| Some((name, entry.get("opInfo")?))) {
        let text = |key: &str| info.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
        let (symbol, kind) = (text("functionName"), text("opKernelLib"));
        ensure!(!symbol.is_empty(), BadValue, "{file}: operator `{name}` has no functionName");
        let known = kind.is_empty() || LIBRARY_KINDS.contains(&kind.as_str());
        ensure!(known, BadValue, "{file}: {}", sim_core::input::unknown("opKernelLib", &kind, LIBRARY_KINDS));
        listing.insert(name.clone(), ListedOperator { symbol, library: text("kernelSo") });
    }
    Ok(listing)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    // Reading a pipe or a device might never end.
    ensure!(path.is_file(), BadValue, "{} is not a file", path.display());
    std::fs::read(path).map_err(|cause| error!(BadValue, "cannot read {}: {cause}", path.display()))
}
