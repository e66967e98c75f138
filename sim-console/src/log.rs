//! What a host program's process writes down as it runs, so that its parent can report however it ends.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sim_launch::program::{Event, ProgramRun, Setup, Task, Totals};

use crate::terminal;

/// One entry of a log.
#[derive(Serialize, Deserialize)]
pub enum Entry<E> {
    /// Whether the program's code has been reached.
    Started(bool),
    Event(E),
    /// A task of which nothing more is wanted.
    Counted(Totals),
    /// A file that the user asked for could not be written.
    ExportFailed,
    /// The program is exiting, and has written its timeline and profiler's files.
    Exported(Option<Drawing>),
}

/// The part of a page that only the program's process knows. The parent adds how the program ended.
#[derive(Serialize, Deserialize)]
pub struct Drawing {
    pub title: String,
    /// The page's document, as JSON.
    pub document: String,
}

/// An open log. Each entry follows its length.
pub struct Log {
    pub file: File,
    /// Whether it holds every task in full.
    pub is_detailed: bool,
}

/// What a log comes to.
#[derive(Default)]
pub struct Replayed {
    pub run: ProgramRun,
    pub started: bool,
    pub export_failed: bool,
    pub has_exported: bool,
    pub drawing: Option<Drawing>,
}

impl Log {
    pub fn write(&self, entry: &Entry<&Event>) {
        let write = || {
            let bytes = match entry {
                Entry::Event(Event::Task(task)) if !self.is_detailed && task.is_uneventful() => {
                    postcard::to_stdvec(&Entry::<()>::Counted(task.totals()))
                }
                _ => postcard::to_stdvec(entry),
            }?;
            anyhow::Ok((&self.file).write_all(&[&u32::try_from(bytes.len())?.to_le_bytes()[..], &bytes].concat())?)
        };
        if let Err(error) = write() {
            terminal::message(&format!("warning: the final report will be incomplete: {error}"));
        }
    }

    /// Its entries from the start, one at a time.
    fn entries(&self) -> io::Result<impl Iterator<Item = io::Result<Entry<Event>>>> {
        let mut reader = BufReader::new(&self.file);
        reader.rewind()?;
        let mut next = move || {
            let (mut length, mut bytes) = ([0; 4], Vec::new());
            reader.read_exact(&mut length)?;
            let length = u32::from_le_bytes(length).into();
            if reader.by_ref().take(length).read_to_end(&mut bytes)? as u64 != length {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            postcard::from_bytes(&bytes).map_err(|_| io::Error::other("the program has damaged it"))
        };
        // A program that was killed may leave half an entry.
        let has_ended = |entry: &io::Result<_>| matches!(entry, Err(it) if it.kind() == io::ErrorKind::UnexpectedEof);
        Ok(std::iter::from_fn(move || Some(next()).filter(|entry| !has_ended(entry))))
    }

    /// The tasks that it holds in full.
    pub fn tasks(&self) -> io::Result<impl Iterator<Item = io::Result<Task>>> {
        let task = |entry| if let Entry::Event(Event::Task(task)) = entry { Some(task) } else { None };
        Ok(self.entries()?.filter_map(move |entry| entry.map(task).transpose()))
    }

    /// Adds it to `replayed`, for the device of `setup`.
    pub fn replay(&self, setup: &Setup, mut replayed: Replayed) -> Result<Replayed> {
        for entry in self.entries()? {
            match entry.context("cannot read the program's log")? {
                Entry::Started(reached) => replayed.started = reached,
                Entry::Event(event) => _ = replayed.run.add(&event, setup),
                Entry::Counted(totals) => replayed.run.count(totals),
                Entry::ExportFailed => replayed.export_failed = true,
                Entry::Exported(drawing) => (replayed.has_exported, replayed.drawing) = (true, drawing),
            }
        }
        Ok(replayed)
    }
}
