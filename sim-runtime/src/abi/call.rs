//! What surrounds every C function: no panic gets out, and an error is kept for the program to ask about.

use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::process::Process;
use crate::error::error;
use crate::{Error, Notice, Result};

/// `aclError`.
pub(super) type Status = i32;

thread_local! {
    static IN_CALL: Cell<bool> = const { Cell::new(false) };
    pub(super) static LAST_ERROR: Cell<Status> = const { Cell::new(0) };
    /// The text of the last error, and whether it has been handed out.
    pub(super) static LAST_MESSAGE: RefCell<Option<(CString, bool)>> = const { RefCell::new(None) };
}

/// Runs the body of the C function `function`, and keeps its error for the program to ask about.
pub(super) fn call(function: &'static str, body: impl FnOnce(&'static Process) -> Result<()>) -> Status {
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
