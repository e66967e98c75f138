//! The connection to gdb.

use std::io::Write;
use std::net::TcpStream;

use anyhow::{Result, anyhow};
use gdbstub::conn::ConnectionExt;
use gdbstub::stub::state_machine::GdbStubStateMachine::{self, CtrlCInterrupt, Disconnected, Idle, Running};
use gdbstub::stub::{DisconnectReason, GdbStub, MultiThreadStopReason};

use crate::target::Chip;

pub type Reason = MultiThreadStopReason<u64>;

/// The byte that Ctrl-C sends.
const INTERRUPT: u8 = 3;
/// gdb drops a packet that is longer than its buffer.
const CONSOLE_BYTES: usize = 128;

/// What gdb did in the end, when it had the chip stopped.
pub enum Parting {
    Resumed(Box<Link>),
    Detached,
    Killed,
}

/// gdb has only just connected, or waits for the chip to stop.
pub struct Link(GdbStubStateMachine<'static, Chip, TcpStream>);

impl Link {
    pub fn new(stream: TcpStream, chip: &mut Chip) -> Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self(GdbStub::new(stream).run_state_machine(chip).map_err(|error| anyhow!("{error}"))?))
    }

    /// Whether the user has pressed Ctrl-C. An error if gdb has gone.
    pub fn is_interrupted(&mut self) -> Result<bool> {
        let Running(running) = &mut self.0 else { return Ok(false) };
        let stream = running.borrow_conn();
        let is_interrupted = ConnectionExt::peek(stream)?.is_some() && ConnectionExt::read(stream)? == INTERRUPT;
        Ok(is_interrupted)
    }

    /// Shows `text` on gdb's console. gdbstub has no call for that while the target runs.
    pub fn say(&mut self, text: &str) -> Result<()> {
        let Running(running) = &mut self.0 else { return Ok(()) };
        let stream = running.borrow_conn();
        for part in text.as_bytes().chunks(CONSOLE_BYTES) {
            let body =
                String::from_iter(std::iter::once("O".to_owned()).chain(part.iter().map(|it| format!("{it:02x}"))));
            stream.write_all(format!("${body}#{:02x}", body.bytes().fold(0, u8::wrapping_add)).as_bytes())?;
        }
        Ok(())
    }

    /// Tells gdb that the chip has stopped, and answers it until it lets go.
    pub fn stop(self, reason: Reason, chip: &mut Chip) -> Result<Parting> {
        let mut state = match self.0 {
            Running(running) => running.report_stop(chip, reason),
            connected => Ok(connected),
        };
        loop {
            state = match state.map_err(|error| anyhow!("{error}"))? {
                Idle(mut idle) => {
                    let byte = ConnectionExt::read(idle.borrow_conn())?;
                    idle.incoming_data(chip, byte)
                }
                CtrlCInterrupt(interrupt) => interrupt.interrupt_handled(chip, None::<Reason>),
                Disconnected(gone) if matches!(gone.get_reason(), DisconnectReason::Kill) => {
                    return Ok(Parting::Killed);
                }
                Disconnected(_) => return Ok(Parting::Detached),
                running @ Running(_) => return Ok(Parting::Resumed(Box::new(Self(running)))),
            };
        }
    }
}
