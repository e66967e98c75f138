//! What the C interface keeps for the process and for each thread.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::CString;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::ThreadId;

use super::images::EmbeddedImages;
use super::pointer::Nullable;
use crate::error::error;
use crate::handle::{ArgumentList, ContextId, Parameter, Table};
use crate::{Address, OperatorLibraries, Result, Runtime, Stream};

static PROCESS: OnceLock<Process> = OnceLock::new();

thread_local! {
    pub(super) static CURRENT_CONTEXT: Cell<Option<ContextId>> = const { Cell::new(None) };
}

pub(super) struct Process {
    /// A context that programs never see, for what needs none of theirs.
    pub root: Runtime,
    pub soc_name: CString,
    pub operator_folder: Option<PathBuf>,
    state: Mutex<ProcessState>,
}

#[derive(Default)]
pub(super) struct ProcessState {
    pub initialized: bool,
    pub finalized: bool,
    /// The context that `aclrtSetDevice` made, and how many such calls have not been undone.
    pub default_context: Option<(ContextId, u32)>,
    pub created_contexts: BTreeSet<ContextId>,
    /// What `aclrtMalloc` gave out, which the last reset frees.
    pub allocations: BTreeSet<Address>,
    pub built_in_operators: Option<OperatorLibraries>,
    pub argument_lists: ArgumentLists,
    pub images: EmbeddedImages,
}

/// Each thread has one argument list, which `aclrtKernelArgsInit` empties.
#[derive(Default)]
pub(super) struct ArgumentLists {
    pub lists: Table<ArgumentList, List>,
    pub of_thread: HashMap<ThreadId, ArgumentList>,
}

#[derive(Default)]
pub(super) struct List {
    pub alignment: usize,
    pub block: Vec<u8>,
    pub parameters: Table<Parameter, Range<usize>>,
    pub finalized: bool,
}

impl Process {
    pub fn install(root: Runtime, operator_folder: Option<PathBuf>) -> bool {
        let soc_name = CString::new(root.product().soc.as_str()).unwrap_or_default();
        PROCESS.set(Self { root, soc_name, operator_folder, state: Mutex::default() }).is_ok()
    }

    pub fn get() -> Result<&'static Self> {
        PROCESS.get().ok_or_else(|| error!(Uninitialized, "no simulated device is installed"))
    }

    /// The runtime may be locked while this is, but not the other way round.
    pub fn state(&self) -> MutexGuard<'_, ProcessState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The calling thread's current context.
    pub fn current(&self) -> Result<Runtime> {
        let context = CURRENT_CONTEXT.get().map(|context| self.root.in_context(context));
        let live = context.filter(|runtime| runtime.enter().is_ok());
        live.ok_or_else(|| {
            error!(NoContext, "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext")
        })
    }

    /// The current context, with `stream`. Null means its default stream.
    pub fn on(&self, stream: Nullable<Stream>) -> Result<(Runtime, Stream)> {
        let runtime = self.current()?;
        let stream = stream.optional().map_or_else(|| runtime.default_stream(), Ok)?;
        Ok((runtime, stream))
    }
}
