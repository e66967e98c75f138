//! The connection to gdb.

use std::io::{self, Write};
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

fn send(stream: &mut TcpStream, packet: &str) -> io::Result<()> {
    stream.write_all(format!("${packet}#{:02x}", packet.bytes().fold(0, u8::wrapping_add)).as_bytes())
}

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
            send(stream, &format!("O{}", String::from_iter(part.iter().map(|it| format!("{it:02x}")))))?;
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
                Disconnected(mut gone) if matches!(gone.get_reason(), DisconnectReason::Kill) => {
                    // gdb waits for an answer, which gdbstub does not give.
                    _ = send(gone.borrow_conn(), "OK");
                    return Ok(Parting::Killed);
                }
                Disconnected(_) => return Ok(Parting::Detached),
                running @ Running(_) => return Ok(Parting::Resumed(Box::new(Self(running)))),
            };
        }
    }
}
