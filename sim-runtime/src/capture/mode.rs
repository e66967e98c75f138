//! Which blocking calls an open capture forbids, and to which threads.

use std::cell::Cell;
use std::thread;

use crate::error::error;
use crate::handle::ContextId;
use crate::state::State;
use crate::{CaptureMode, Result};

thread_local! {
    static THREAD_MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::Global) };
}

impl CaptureMode {
    /// Makes this the calling thread's mode, and gives the mode that it had. A thread starts with `Global`.
    pub fn exchange(self) -> Self {
        THREAD_MODE.replace(self)
    }
}

/// A call that runs at once and so is missing from a model.
#[derive(Clone, Copy)]
pub(crate) enum UnsafeCall {
    Blocking,
    PageableAsync,
}

impl State {
    /// Refuses `call` if an open capture of `context` forbids it to this thread.
    pub fn permit(&self, context: ContextId, call: UnsafeCall) -> Result<()> {
        use CaptureMode::*;
        let own = THREAD_MODE.get();
        let forbidding = self.captures(context).find(|capture| match (capture.mode, own) {
            (Relaxed, _) | (_, Relaxed) => false,
            (Global, Global) => true,
            _ => capture.thread == thread::current().id(),
        });
        let Some(capture) = forbidding else { return Ok(()) };
        let cause = format!("a capture is open in {:?} mode and this thread's mode is {own:?}", capture.mode);
        Err(match call {
            UnsafeCall::Blocking => error!(CaptureModeForbids, "a blocking copy or fill is refused: {cause}"),
            UnsafeCall::PageableAsync => {
                error!(CaptureModeForbidsAsync, "a copy of pageable memory is refused: {cause}")
            }
        })
    }
}
