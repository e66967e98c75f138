//! What a kernel or an AI CPU operator is launched with.

use std::ops::Range;
use std::time::Duration;

use crate::binary::Kernel;
use crate::error::ensure;
use crate::memory::AddressSpace;
use crate::{Address, Function, Result};

const POINTER_BYTES: usize = size_of::<u64>();

/// One launch of a function.
#[derive(Clone, Debug)]
pub struct KernelLaunch {
    /// The kernel or operator.
    pub function: Function,
    /// How many blocks run it.
    pub blocks: u32,
    /// Its argument block. A kernel reads each parameter at its natural alignment; see [`pack`](crate::Runtime::pack).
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
    pub fn release(self, memory: &mut AddressSpace) {
        if let Some(copy) = self.copy {
            memory.release(copy);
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
    pub(crate) fn check(&self, memory: &AddressSpace) -> Result<usize> {
        match self {
            Self::Device(address, bytes) => memory.check(*address, *bytes).map(|_| *bytes as usize),
            Self::Host(block, placeholders) => {
                let size = block.len();
                for &Placeholder { address_offset: address, data_offset: data } in placeholders {
                    let fits = address as usize + POINTER_BYTES <= size && (data as usize) < size;
                    ensure!(fits, BadValue, "the placeholder ({address}, {data}) is outside {size} bytes");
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

    pub(crate) fn stage(&self, memory: &mut AddressSpace) -> Result<StagedArguments> {
        let (mut block, placeholders) = match &self.arguments {
            Arguments::Device(address, bytes) => (memory.bytes(*address, *bytes)?.to_vec(), &[][..]),
            Arguments::Host(block, placeholders) => (block.clone(), &placeholders[..]),
        };
        if placeholders.is_empty() {
            return Ok(StagedArguments { block, copy: None });
        }
        // The padding lets a kernel fetch the last of the data in whole 32-byte blocks.
        let copy = memory.reserve("arguments", block.len() as u64 + 32)?;
        for placeholder in placeholders {
            let pointer = copy.offset(placeholder.data_offset.into()).0.to_le_bytes();
            block[placeholder.address_offset as usize..][..POINTER_BYTES].copy_from_slice(&pointer);
        }
        memory.bytes(copy, block.len() as u64)?.copy_from_slice(&block);
        Ok(StagedArguments { block, copy: Some(copy) })
    }

    pub(crate) fn lacks_workspace(&self, kernel: &Kernel) -> bool {
        let passed = match &self.arguments {
            Arguments::Host(block, _) => kernel.workspace_in(block).is_some(),
            Arguments::Device(..) => kernel.entry().workspace_parameter().is_some(),
        };
        kernel.entry().reads_workspace && self.workspace.is_none() && !passed
    }
}
