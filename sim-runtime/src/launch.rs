//! Launching a kernel or an AI CPU operator.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crate::binary::{Callable, Kernel};
use crate::error::{ensure, error};
use crate::memory::Board;
use crate::schedule::Work;
use crate::workspace::Slot;
use crate::{Address, Function, Result, Runtime, Stream};

const MAX_BLOCKS: u32 = sim_core::Launch::MOST_BLOCKS;
const POINTER_BYTES: usize = size_of::<u64>();

/// One launch of a function.
#[derive(Clone, Debug)]
pub struct KernelLaunch {
    /// The kernel or operator.
    pub function: Function,
    /// How many blocks run it.
    pub blocks: u32,
    /// Its argument block. A kernel reads each parameter at its natural alignment; see [`Runtime::pack`].
    pub arguments: Arguments,
    /// What `TILING_KEY_IS` compares with.
    pub tiling_key: u64,
    /// The workspace, system part first. By default it is the parameter named `workspace`. If that is missing or null
    /// and the kernel needs one, the runtime lends it a system workspace.
    pub workspace: Option<Address>,
    /// A kernel that takes longer than this, in simulated time, faults.
    pub timeout: Option<Duration>,
}

/// Where an argument block comes from.
#[derive(Clone, Debug)]
pub enum Arguments {
    /// These bytes, with each placeholder filled in.
    Host(Vec<u8>, Vec<Placeholder>),
    /// This many bytes of device memory, as they are when the launch starts.
    Device(Address, u64),
}

/// A pointer in an argument block to data that travels in the same block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Placeholder {
    /// Where the pointer goes.
    pub address_offset: u32,
    /// Where the data lies.
    pub data_offset: u32,
}

/// An argument block as a function sees it.
pub(crate) struct StagedArguments {
    pub block: Vec<u8>,
    /// The copy in device memory that its placeholders point into.
    copy: Option<Address>,
}

impl StagedArguments {
    pub fn release(self, board: &mut Board) {
        if let Some(copy) = self.copy {
            board.release(copy);
        }
    }
}

impl Arguments {
    pub(crate) fn device_range(&self) -> Option<Range<u64>> {
        match self {
            Self::Host(..) => None,
            Self::Device(address, bytes) => Some(address.span(*bytes)),
        }
    }

    /// Its size, if it is sound.
    fn check(&self, board: &Board) -> Result<usize> {
        match self {
            Self::Device(address, bytes) => board.check(*address, *bytes).map(|_| *bytes as usize),
            Self::Host(block, placeholders) => {
                let size = block.len();
                for &Placeholder { address_offset, data_offset } in placeholders {
                    let fits = address_offset as usize + POINTER_BYTES <= size && (data_offset as usize) < size;
                    ensure!(
                        fits,
                        BadValue,
                        "the placeholder ({address_offset}, {data_offset}) is outside {size} bytes"
                    );
                }
                Ok(size)
            }
        }
    }
}

impl KernelLaunch {
    /// A launch with the argument block `arguments`.
    pub fn new(function: Function, blocks: u32, arguments: Vec<u8>) -> Self {
        let arguments = Arguments::Host(arguments, Vec::new());
        Self { function, blocks, arguments, tiling_key: 0, workspace: None, timeout: None }
    }

    pub(crate) fn stage(&self, board: &mut Board) -> Result<StagedArguments> {
        let (mut block, placeholders) = match &self.arguments {
            Arguments::Device(address, bytes) => (board.bytes(*address, *bytes)?.to_vec(), &[][..]),
            Arguments::Host(block, placeholders) => (block.clone(), &placeholders[..]),
        };
        if placeholders.is_empty() {
            return Ok(StagedArguments { block, copy: None });
        }
        // The padding lets a kernel fetch the last of the data in whole 32-byte blocks.
        let copy = board.reserve("arguments", block.len() as u64 + 32)?;
        for placeholder in placeholders {
            let pointer = copy.offset(placeholder.data_offset.into()).0.to_le_bytes();
            block[placeholder.address_offset as usize..][..POINTER_BYTES].copy_from_slice(&pointer);
        }
        board.bytes(copy, block.len() as u64)?.copy_from_slice(&block);
        Ok(StagedArguments { block, copy: Some(copy) })
    }

    fn lacks_workspace(&self, kernel: &Kernel) -> bool {
        let passed = match &self.arguments {
            Arguments::Host(block, _) => kernel.workspace_in(block).is_some(),
            Arguments::Device(..) => kernel.entry().workspace_parameter().is_some(),
        };
        kernel.entry().reads_workspace && self.workspace.is_none() && !passed
    }
}

impl Runtime {
    /// Queues a launch on `stream`. A fault comes back from the next synchronisation.
    pub fn launch(&self, mut launch: KernelLaunch, stream: Stream) -> Result<()> {
        let mut state = self.enter()?;
        let blocks = launch.blocks;
        ensure!(blocks > 0, InvalidParameter, "a launch needs at least one block");
        ensure!(blocks <= MAX_BLOCKS, BadValue, "a launch has at most {MAX_BLOCKS} blocks, not {blocks}");
        let given = launch.arguments.check(&state.scheduler.board)?;
        let kernel = match state.functions.get(launch.function)?.clone() {
            Callable::Kernel(kernel) => kernel,
            Callable::Operator(operator) => {
                return state.submit(self.context, stream, Work::Operator(operator, Arc::new(launch)));
            }
        };
        let needed = kernel.entry().argument_bytes();
        ensure!(given >= needed, BadValue, "kernel `{}` takes {needed} bytes of arguments, not {given}", kernel.name());
        if !launch.lacks_workspace(&kernel) {
            return state.submit(self.context, stream, Work::Kernel(kernel, Arc::new(launch)));
        }
        drop(state);
        self.with_slot(stream, Slot::System, *self.product().host.system_workspace_bytes, |own, address| {
            launch.workspace = Some(address);
            self.enter()?.submit_as(self.context, own, stream, Work::Kernel(kernel, Arc::new(launch)))
        })
    }

    /// The size of each of a kernel's parameters.
    pub fn parameter_sizes(&self, function: Function) -> Result<Vec<usize>> {
        Ok(self.kernel(function)?.entry().parameters.iter().map(|parameter| parameter.layout.bytes()).collect())
    }

    /// Lays out one value for each of a kernel's parameters as an argument block.
    pub fn pack(&self, function: Function, values: &[&[u8]]) -> Result<Vec<u8>> {
        let kernel = self.kernel(function)?;
        let (name, parameters) = (kernel.name(), &kernel.entry().parameters);
        let (needed, given) = (parameters.len(), values.len());
        ensure!(needed == given, BadValue, "kernel `{name}` takes {needed} arguments, not {given}");
        let mut block = vec![0; kernel.entry().argument_bytes()];
        for (parameter, value) in parameters.iter().zip(values) {
            let (needed, given) = (parameter.layout.bytes(), value.len());
            ensure!(
                needed == given,
                BadValue,
                "`{}` of kernel `{name}` has {needed} bytes, not {given}",
                parameter.name
            );
            block[parameter.offset..][..given].copy_from_slice(value);
        }
        Ok(block)
    }

    /// Whether `function` is an AI CPU operator and not a kernel.
    pub fn is_operator(&self, function: Function) -> Result<bool> {
        Ok(matches!(self.enter()?.functions.get(function)?, Callable::Operator(_)))
    }

    fn kernel(&self, function: Function) -> Result<Kernel> {
        match self.enter()?.functions.get(function)? {
            Callable::Kernel(kernel) => Ok(kernel.clone()),
            Callable::Operator(it) => {
                Err(error!(BadValue, "the parameters of AI CPU operator `{}` are not known", it.name))
            }
        }
    }
}
