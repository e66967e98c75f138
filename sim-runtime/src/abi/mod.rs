//! AscendCL's C interface, as `acl/acl.h` declares it, over the [`Runtime`] that was given to [`install`].
//!
//! Each function checks its pointers and handles and returns an error code. None lets a panic out. They are reached by
//! their C names, or through [`function_table`] where the process exports no symbols.

// The functions keep the names that C programs know them by.
#![allow(non_snake_case)]

mod binary;
mod capture;
mod device;
mod launch;
mod memory;
mod pointer;
mod process;
mod stream;
mod stub;
mod table;

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::thread;

use process::Process;
pub use table::{TABLE_SYMBOL, forwarder_source, function_names, function_table};

use crate::error::error;
use crate::{Error, Notice, Result, Runtime};

/// The environment variable that names the folder of the AI CPU libraries that a device starts with.
pub const OPERATOR_FOLDER_VARIABLE: &str = "AICSIM_AICPU_DIR";

/// `aclError`.
type Status = i32;

thread_local! {
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
    static LAST_ERROR: Cell<Status> = const { Cell::new(0) };
    /// The text of the last error, and whether it has been handed out.
    static LAST_MESSAGE: RefCell<Option<(CString, bool)>> = const { RefCell::new(None) };
}

/// Puts `runtime` behind the C functions, and says whether it is the first to be put there.
///
/// `aclrtSetDevice` will load the libraries in `operator_folder`, or else in the one that
/// [`OPERATOR_FOLDER_VARIABLE`] names.
pub fn install(runtime: Runtime, operator_folder: Option<PathBuf>) -> bool {
    let named = || std::env::var_os(OPERATOR_FOLDER_VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Process::install(runtime, operator_folder.or_else(named))
}

/// Runs the work that the program left queued. Call it as the process exits.
pub fn finish() {
    call("exit", |process| {
        // The exiting thread has lost its thread-local storage by now.
        let drained = thread::spawn(|| {
            process.root.drain();
            process.root.notify_program_ended();
        });
        let drained = drained.join();
        drained.map_err(|_| error!(Internal, "aicsim failed while it ran the work that was left"))
    });
}

/// Runs the body of the C function `function`, and keeps its error for the program to ask about.
fn call(function: &'static str, body: impl FnOnce(&'static Process) -> Result<()>) -> Status {
    // The runtime is locked while an operator runs.
    if IN_CALL.replace(true) {
        return remember(function, &error!(Unsupported, "an AI CPU operator cannot call the runtime"));
    }
    let reported = || {
        let process = Process::get()?;
        body(process).inspect_err(|error| process.root.notify(Notice::FailedCall { function, error: error.clone() }))
    };
    let outcome = catch_unwind(AssertUnwindSafe(reported));
    IN_CALL.set(false);
    let outcome = outcome.unwrap_or_else(|_| Err(error!(Internal, "aicsim failed here; this is a bug in aicsim")));
    outcome.map_or_else(|error| remember(function, &error), |()| 0)
}

fn remember(function: &str, error: &Error) -> Status {
    let message = CString::new(format!("{function}: {error}").replace('\0', " ")).unwrap_or_default();
    // A destructor may call the runtime when its thread's storage is gone already.
    LAST_MESSAGE.try_with(|last| last.replace(Some((message, false)))).ok();
    LAST_ERROR.set(error.code as Status);
    error.code as Status
}
