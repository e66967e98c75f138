//! The record of a sweep's finished points, from which an interrupted sweep resumes.
//!
//! Each line holds a report under the digest of all that the run depended on, so a changed kernel, product or input
//! file is run again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sim_study::sweep::Grid;
use xxhash_rust::xxh3::Xxh3Default;

use crate::data::DataFile;
use crate::launch::{Description, Prepared};

const HEADER: &str = "{\"aicsim_journal\":1}\n";

/// Tells sweeps apart. Its shards share it.
pub fn sweep_digest(description: &Description, grid: &Grid) -> String {
    let mut state = Xxh3Default::new();
    (format!("{description:?}{grid:?}"), fs::read(&description.build.source).ok()).hash(&mut state);
    format!("{:016x}", state.digest())
}

/// Covers all that the report of `run` depends on, and `more`.
pub fn run_digest(run: &Prepared, more: &str) -> String {
    let mut state = Xxh3Default::new();
    (env!("CARGO_PKG_VERSION"), format!("{:?}{:?}", run.description, run.product), more).hash(&mut state);
    run.launches.iter().for_each(|it| (it.image.to_bytes(), &it.arguments, it.blocks, it.tiling_key).hash(&mut state));
    run.buffers.iter().for_each(|buffer| buffer.bytes(run.device.memory()).hash(&mut state));
    run.description
        .outputs
        .expect
        .values()
        .for_each(|path| DataFile::at(path).ok().and_then(|file| fs::read(file.path).ok()).hash(&mut state));
    format!("{:032x}", state.digest128())
}

/// An open journal.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    known: BTreeMap<String, Value>,
}

impl Journal {
    /// Opens the journal at `path`, or starts one. Any other file is left alone.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| format!("cannot keep a journal in {}", path.display()))
    }

    fn read(path: &Path) -> Result<Self> {
        ensure!(!path.exists() || path.is_file(), "it is not a regular file");
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        ensure!(bytes.is_empty() || bytes.starts_with(HEADER.as_bytes()), "it holds something else");
        // A line that an interruption cut short is ended here, and skipped below.
        file.write_all(if bytes.is_empty() { HEADER.as_bytes() } else { b"\n" })?;
        let lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), known: lines.collect() })
    }

    /// The report of the run with `digest`, if an earlier sweep finished it.
    pub fn recall(&self, digest: &str) -> Option<Value> {
        self.known.get(digest).cloned()
    }

    /// Adds a report, and waits until it is on the disk.
    pub fn note(&self, digest: &str, report: &Value) -> Result<()> {
        let mut file = self.file.lock().expect("no thread panics while it writes a line");
        let written =
            file.write_all(format!("{}\n", json!([digest, report])).as_bytes()).and_then(|()| file.sync_data());
        written.with_context(|| format!("cannot write to the journal {}", self.path.display()))
    }

    /// Deletes it.
    pub fn discard(self) {
        // An equal sweep may have deleted it already, and one that stays does no harm.
        let _ = fs::remove_file(self.path);
    }
}
