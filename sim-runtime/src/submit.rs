//! Queues launches, and lays out their arguments.

use std::sync::Arc;

use crate::binary::{Callable, Kernel};
use crate::error::{ensure, error};
use crate::schedule::Work;
use crate::state::Slot;
use crate::{Function, KernelLaunch, Result, Runtime, Stream};

const MAX_BLOCKS: u32 = sim_core::Launch::MOST_BLOCKS;

impl Runtime {
    /// Queues a launch on `stream`. A fault comes back from the next synchronisation.
    pub fn launch(&self, launch: KernelLaunch, stream: Stream) -> Result<()> {
        self.launch_in_mode(launch, None, stream)
    }

    /// The same, in batch mode or not, whatever the kernel's `__schedmode__` says.
    pub(crate) fn launch_in_mode(&self, mut launch: KernelLaunch, batch: Option<bool>, stream: Stream) -> Result<()> {
        let mut state = self.enter()?;
        let blocks = launch.blocks;
        ensure!(blocks > 0, InvalidParameter, "a launch needs at least one block");
        ensure!(blocks <= MAX_BLOCKS, BadValue, "a launch has at most {MAX_BLOCKS} blocks, not {blocks}");
        let given = launch.arguments.check(&state.scheduler.memory)?;
        let kernel = match state.functions.get(launch.function)?.clone() {
            Callable::Kernel(kernel) => Kernel { batch_mode: batch.unwrap_or(kernel.batch_mode), ..kernel },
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
            let (part, needed, given) = (&parameter.name, parameter.layout.bytes(), value.len());
            ensure!(needed == given, BadValue, "`{part}` of kernel `{name}` has {needed} bytes, not {given}");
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
