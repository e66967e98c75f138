//! What a host program's process writes down as it runs, so that its parent can report however it ends.

use std::fs::File;
use std::io::{Read, Seek, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sim_launch::program::{Event, ProgramRun, Setup};

use crate::terminal;

/// One entry of a log.
#[derive(Serialize, Deserialize)]
pub enum Entry<E> {
    /// Whether the program's code has been reached.
    Started(bool),
    Event(E),
    /// A file that the user asked for could not be written.
    ExportFailed,
}

/// An open log.
pub struct Log(pub File);

/// What a log comes to.
#[derive(Default)]
pub struct Replayed {
    pub run: ProgramRun,
    pub started: bool,
    pub export_failed: bool,
}

impl Log {
    pub fn write(&self, entry: &Entry<&Event>) {
        let write = || anyhow::Ok((&self.0).write_all(&postcard::to_stdvec(entry)?)?);
        if let Err(error) = write() {
            terminal::message(&format!("warning: the final report will be incomplete: {error}"));
        }
    }

    /// Reads it from its start, for the device of `setup`.
    pub fn replay(mut self, setup: &Setup) -> Result<Replayed> {
        let (mut bytes, mut replayed) = (Vec::new(), Replayed::default());
        self.0.rewind().and_then(|()| self.0.read_to_end(&mut bytes)).context("cannot read the program's log")?;
        let mut rest = bytes.as_slice();
        loop {
            let entry;
            (entry, rest) = match postcard::take_from_bytes(rest) {
                // A program that was killed may leave half an entry.
                Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(replayed),
                taken => taken.context("the program has damaged aicsim's log")?,
            };
            match entry {
                Entry::Started(reached) => replayed.started = reached,
                Entry::Event(event) => _ = replayed.run.add(event, setup),
                Entry::ExportFailed => replayed.export_failed = true,
            }
        }
    }
}
