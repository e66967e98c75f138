//! Argument lists, and the calls that launch a loaded function.

use std::thread;
use std::time::Duration;

use super::binary::{Setting, Settings};
use super::export::entry_points;
use super::pointer::{Bytes, In, Nullable, Out};
use super::process::{ArgumentLists, List, Process};
use crate::error::{ensure, error};
use crate::handle::{ArgumentList, Handle, Parameter};
use crate::{Arguments, Function, KernelLaunch, Placeholder, Result, Space, Stream};

const MAX_PARAMETERS: usize = 128;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;
/// Each value that is appended for a kernel starts at a multiple of this. Those for an AI CPU operator are packed.
const KERNEL_ALIGNMENT: usize = 8;

fn launch(
    process: &Process,
    function: Nullable<Function>,
    blocks: u32,
    stream: Nullable<Stream>,
    settings: &[Setting],
    arguments: Arguments,
) -> Result<()> {
    let mut launch = KernelLaunch { arguments, ..KernelLaunch::new(function.required()?, blocks, Vec::new()) };
    let lacks = |name| error!(Unsupported, "aicsim does not implement ACL_RT_LAUNCH_KERNEL_ATTR_{name}");
    let switch = |name, value: u32| {
        // Only the first byte of the union is the value.
        ensure!(value as u8 <= 1, BadValue, "{name} is {}, and must be 0 or 1", value as u8);
        Ok(value as u8 == 1)
    };
    let has = |id| settings.iter().any(|setting| setting.id == id);
    ensure!(!(has(7) && has(8)), BadValue, "a launch cannot have both timeout and timeoutUs");
    let mut batch_mode = None;
    for &Setting { id, value: [low, high, ..] } in settings {
        match (id, low) {
            (1, _) => batch_mode = Some(switch("schemMode", low)?),
            // Prefetching, dumping and profiling change no result.
            (5, _) => _ = switch("isBlockTaskPrefetch", low)?,
            (6, _) => _ = switch("isDataDump", low)?,
            (2..=4, 0) | (9, _) => {}
            (2, _) => return Err(error!(Unsupported, "no simulated product has a dynamic unified buffer")),
            (3, _) => return Err(lacks("ENGINE_TYPE")),
            (4, _) => return Err(lacks("BLOCKDIM_OFFSET")),
            (7, _) => launch.timeout = Some(Duration::from_secs((low as u16).into())),
            (8, _) => launch.timeout = Some(Duration::from_micros(u64::from(high) << 32 | u64::from(low))),
            _ => return Err(error!(BadValue, "{id} is no launch attribute")),
        }
    }
    launch.timeout.take_if(|limit| limit.is_zero());
    let (runtime, stream) = process.on(stream)?;
    runtime.launch_in_mode(launch, batch_mode, stream)
}

entry_points!(
    fn aclrtKernelArgsInit(process: &Process, function: Nullable<Function>, list: Out<ArgumentList>) -> Result<()> {
        list.set("argsHandle", || {
            let alignment = if process.root.is_operator(function.required()?)? { 1 } else { KERNEL_ALIGNMENT };
            let ArgumentLists { lists, of_thread } = &mut process.state().argument_lists;
            let handle = *of_thread.entry(thread::current().id()).or_insert_with(|| lists.add(List::default()));
            *lists.get_mut(handle)? = List { alignment, ..List::default() };
            Ok(handle)
        })
    }

    fn aclrtKernelArgsAppend(
        process: &Process,
        list: Nullable<ArgumentList>,
        value: Bytes,
        size: usize,
        parameter: Out<Parameter>,
    ) -> Result<()> {
        parameter.set("paramHandle", || {
            ensure!(size > 0, InvalidParameter, "the value has 0 bytes");
            let mut state = process.state();
            let list = state.argument_lists.lists.get_mut(list.required()?)?;
            ensure!(!list.finalized, Unsupported, "nothing can be appended after aclrtKernelArgsFinalize");
            let start = list.block.len().next_multiple_of(list.alignment);
            let fits = list.parameters.values().count() < MAX_PARAMETERS && size <= MAX_ARGUMENT_BYTES - start;
            ensure!(fits, BadValue, "a list holds at most {MAX_PARAMETERS} values and {MAX_ARGUMENT_BYTES} bytes");
            let value = value.host(size, "param")?;
            list.block.resize(start, 0);
            list.block.extend(value);
            Ok(list.parameters.add(start..start + size))
        })
    }

    fn aclrtKernelArgsParaUpdate(
        process: &Process,
        list: Nullable<ArgumentList>,
        parameter: Nullable<Parameter>,
        value: Bytes,
        size: usize,
    ) -> Result<()> {
        let mut state = process.state();
        let list = state.argument_lists.lists.get_mut(list.required()?)?;
        let place = list.parameters.get(parameter.required()?)?.clone();
        ensure!(size == place.len(), BadValue, "the parameter has {} bytes, not {size}", place.len());
        list.block[place].copy_from_slice(value.host(size, "param")?);
        Ok(())
    }

    fn aclrtKernelArgsFinalize(process: &Process, list: Nullable<ArgumentList>) -> Result<()> {
        process.state().argument_lists.lists.get_mut(list.required()?).map(|list| list.finalized = true)
    }

    fn aclrtLaunchKernel(
        process: &Process,
        function: Nullable<Function>,
        blocks: u32,
        block: Bytes,
        size: usize,
        stream: Nullable<Stream>,
    ) -> Result<()> {
        let arguments = if size == 0 {
            Arguments::Host(Vec::new(), Vec::new())
        } else {
            let address = block.address("argsData")?;
            ensure!(
                process.root.space_of(address) == Some(Space::Device),
                BadValue,
                "argsData must be in device memory; aclrtLaunchKernelWithHostArgs takes arguments from the host"
            );
            Arguments::Device(address, size as u64)
        };
        launch(process, function, blocks, stream, &[], arguments)
    }

    fn aclrtLaunchKernelWithConfig(
        process: &Process,
        function: Nullable<Function>,
        blocks: u32,
        stream: Nullable<Stream>,
        configuration: In<Settings>,
        list: Nullable<ArgumentList>,
        reserved: Bytes,
    ) -> Result<()> {
        ensure!(reserved.is_null(), InvalidParameter, "reserve must be null");
        let state = process.state();
        let List { block, finalized, .. } = state.argument_lists.lists.get(list.required()?)?;
        ensure!(*finalized, BadValue, "the {} needs aclrtKernelArgsFinalize first", ArgumentList::NOUN);
        let arguments = Arguments::Host(block.clone(), Vec::new());
        drop(state);
        launch(process, function, blocks, stream, configuration.settings()?, arguments)
    }

    fn aclrtLaunchKernelWithHostArgs(
        process: &Process,
        function: Nullable<Function>,
        blocks: u32,
        stream: Nullable<Stream>,
        configuration: In<Settings>,
        block: Bytes,
        size: usize,
        placeholders: In<Placeholder>,
        count: usize,
    ) -> Result<()> {
        let placeholders = placeholders.array(count, "placeHolderArray")?.to_vec();
        let arguments = Arguments::Host(block.host(size, "hostArgs")?.to_vec(), placeholders);
        launch(process, function, blocks, stream, configuration.settings()?, arguments)
    }

    fn aclrtLaunchKernelWithArgsArray(
        process: &Process,
        function: Nullable<Function>,
        blocks: u32,
        stream: Nullable<Stream>,
        configuration: In<Settings>,
        values: In<Bytes>,
    ) -> Result<()> {
        let kernel = function.required()?;
        let sizes = process.root.parameter_sizes(kernel)?;
        let block = process.root.pack(kernel, &values.values(&sizes)?)?;
        launch(process, function, blocks, stream, configuration.settings()?, Arguments::Host(block, Vec::new()))
    }
);

impl In<Bytes> {
    /// The values that this array of pointers leads to.
    pub(super) fn values(&self, sizes: &[usize]) -> Result<Vec<&[u8]>> {
        let pointers = self.array(sizes.len(), "args")?.iter();
        pointers.zip(sizes).map(|(value, &size)| value.host(size, "an argument")).collect()
    }
}
