//! Loading binaries and finding their functions.

use super::export::entry_points;
use super::pointer::{Bytes, In, Nullable, Out, Text};
use super::process::Process;
use crate::error::{ensure, error};
use crate::{Binary, CoreType, Function, LoadOptions, Result};

/// `aclrtBinaryLoadOption` and `aclrtLaunchKernelAttr`: a number, and a union whose meaning it gives.
#[repr(C)]
pub(super) struct Setting {
    pub id: i32,
    pub value: [u32; 4],
}

/// `aclrtBinaryLoadOptions` and `aclrtLaunchKernelCfg`.
#[repr(C)]
pub(super) struct Settings {
    settings: In<Setting>,
    count: usize,
}

impl In<Settings> {
    pub(super) fn settings(&self) -> Result<&[Setting]> {
        let Some(Settings { settings, count }) = self.optional() else { return Ok(&[]) };
        ensure!(*count == 0 || settings.optional().is_some(), BadValue, "the list has {count} entries but is null");
        settings.array(*count, "the list")
    }
}

/// How AI CPU operators arrive.
#[derive(Clone, Copy, Debug)]
enum CpuKernelMode {
    ListingOnly,
    ListingAndLibrary,
    LibraryInMemory,
}

fn load_options(list: &In<Settings>) -> Result<(LoadOptions, Option<CpuKernelMode>)> {
    ensure!(list.optional().is_none_or(|it| it.settings.optional().is_some()), BadValue, "options->options is null");
    let (mut options, mut cpu_mode) = (LoadOptions::default(), None);
    for &Setting { id, value: [value, ..] } in list.settings()? {
        match (id, value) {
            (1, 0 | 1) => options.lazy = value == 1,
            (1, _) => return Err(error!(BadValue, "isLazyLoad is {value}, and must be 0 or 1")),
            (2, 0x4355_4245) => options.core_type = Some(CoreType::AiCore),
            (2, 0x4141_5246) => options.core_type = Some(CoreType::Vector),
            (2, 0x4149_4343) => options.core_type = Some(CoreType::Cube),
            (2, _) => return Err(error!(BadValue, "{value:#x} is no ACL_RT_BINARY_MAGIC_ELF_ value")),
            (3, 0) => cpu_mode = Some(CpuKernelMode::ListingOnly),
            (3, 1) => cpu_mode = Some(CpuKernelMode::ListingAndLibrary),
            (3, 2) => cpu_mode = Some(CpuKernelMode::LibraryInMemory),
            (3, _) => return Err(error!(BadValue, "cpuKernelMode is {}, and must be 0, 1 or 2", value as i32)),
            _ => return Err(error!(BadValue, "{id} is no load option")),
        }
    }
    ensure!(options.core_type.is_none() || cpu_mode.is_none(), BadValue, "an AI CPU binary takes no magic");
    Ok((options, cpu_mode))
}

entry_points!(
    fn aclrtBinaryLoadFromFile(
        process: &Process,
        path: Text,
        options: In<Settings>,
        binary: Out<Binary>,
    ) -> Result<()> {
        binary.set("binHandle", || {
            let (path, runtime) = (path.path("binPath")?, process.current()?);
            let (LoadOptions { lazy, core_type }, cpu_mode) = load_options(&options)?;
            ensure!(core_type.is_none(), BadValue, "the magic option is only for aclrtBinaryLoadFromData");
            match cpu_mode {
                None => runtime.load_image_file(path, lazy),
                Some(CpuKernelMode::ListingOnly) => {
                    let libraries = process.state().built_in_operators.clone().unwrap_or_default();
                    runtime.load_built_in_operators(path, &libraries)
                }
                // SAFETY: the C program asks for this library to be run, and answers for it as for its own code.
                Some(CpuKernelMode::ListingAndLibrary) => unsafe { runtime.load_listed_operators(path, lazy) },
                Some(CpuKernelMode::LibraryInMemory) => {
                    Err(error!(BadValue, "cpuKernelMode 2 is only for aclrtBinaryLoadFromData"))
                }
            }
        })
    }

    fn aclrtBinaryLoadFromData(
        process: &Process,
        data: Bytes,
        length: usize,
        options: In<Settings>,
        binary: Out<Binary>,
    ) -> Result<()> {
        binary.set("binHandle", || {
            data.address("data")?;
            ensure!(length > 0, BadValue, "the binary has 0 bytes");
            let (bytes, runtime) = (data.host(length, "data")?, process.current()?);
            match load_options(&options)? {
                (options, None) => runtime.load_image_bytes(bytes, options),
                // SAFETY: the C program asks for this library to be run, and answers for it as for its own code.
                (options, Some(CpuKernelMode::LibraryInMemory)) => unsafe {
                    runtime.load_operator_library(bytes, options.lazy)
                },
                _ => Err(error!(BadValue, "cpuKernelMode 0 and 1 are only for aclrtBinaryLoadFromFile")),
            }
        })
    }

    fn aclrtBinaryGetFunction(
        process: &Process,
        binary: Nullable<Binary>,
        name: Text,
        function: Out<Function>,
    ) -> Result<()> {
        function.set("funcHandle", || process.current()?.function(binary.required()?, name.text("kernelName")?))
    }

    fn aclrtRegisterCpuFunc(
        process: &Process,
        binary: Nullable<Binary>,
        symbol: Text,
        name: Text,
        function: Out<Function>,
    ) -> Result<()> {
        function.set("funcHandle", || {
            process.current()?.register_operator(binary.required()?, symbol.text("funcName")?, name.text("kernelName")?)
        })
    }

    fn aclrtBinaryUnLoad(process: &Process, binary: Nullable<Binary>) -> Result<()> {
        process.current()?.unload(binary.required()?)
    }
);
