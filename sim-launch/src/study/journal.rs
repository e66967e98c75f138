//! The record of finished points, from which an interrupted sweep or check resumes.
//!
//! Each line holds a result under the digest of all that the run depended on, so a changed kernel, product or input
//! file is run again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3Default;

use crate::data::{DataFile, DataSource};
use crate::prepare::Prepared;

const HEADER: &str = "{\"aicsim_journal\":1}\n";

/// The finished points of sweeps and checks, in a file.
pub struct Journal {
    path: PathBuf,
    file: Mutex<File>,
    known: BTreeMap<String, Value>,
    /// The files that are written for each point, if any. A point that wrote others, or wrote under another index, is run again.
    #[doc(hidden)]
    pub exports: Option<String>,
}

impl Journal {
    /// Opens the journal at `path`, or starts one. Any other file is left alone.
    pub fn open(path: &Path) -> crate::error::Result<Self> {
        Ok(Self::read(path).with_context(|| format!("cannot keep a journal in {}", path.display()))?)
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
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), known: lines.collect(), exports: None })
    }

    /// Covers all that the result of the point `index` depends on.
    pub(super) fn key(&self, run: &Prepared, index: usize, runs: Option<u64>) -> String {
        let (mut state, exports) = (Xxh3Default::new(), self.exports.as_ref().map(|files| (files, index)));
        (env!("CARGO_PKG_VERSION"), format!("{:?}{:?}", run.description, run.product), exports, runs).hash(&mut state);
        run.launches.iter().for_each(|it| it.image.to_bytes().hash(&mut state));
        hash_inputs(run, &mut state);
        format!("{:032x}", state.digest128())
    }

    /// The result under `key`, if an earlier sweep finished it.
    pub(super) fn recall<R: DeserializeOwned>(&self, key: &str) -> Option<R> {
        R::deserialize(self.known.get(key)?).ok()
    }

    /// The results whose keys start with `prefix`, each with the rest of its key.
    pub(super) fn recall_all<R: DeserializeOwned>(&self, prefix: &str) -> impl Iterator<Item = (&str, R)> {
        self.known.iter().filter_map(move |(key, it)| Some((key.strip_prefix(prefix)?, R::deserialize(it).ok()?)))
    }

    /// Adds results under their keys, and waits until they are on the disk.
    pub(super) fn note(&self, results: impl IntoIterator<Item = (impl Serialize, impl Serialize)>) -> Result<()> {
        let line = results.into_iter().map(|it| Ok(serde_json::to_string(&it)? + "\n")).collect::<Result<String>>()?;
        let mut file = self.file.lock().expect("no thread panics while it writes a line");
        let written = file.write_all(line.as_bytes()).and_then(|()| file.sync_data());
        written.with_context(|| format!("cannot write to the journal {}", self.path.display()))
    }

    /// Deletes it.
    pub fn discard(self) {
        // An equal sweep may have deleted it already, and one that stays does no harm.
        let _ = fs::remove_file(self.path);
    }
}

/// Hashes what the launches of `run` are given, and what is expected of them.
pub(super) fn hash_inputs(run: &Prepared, state: &mut Xxh3Default) {
    run.launches.iter().for_each(|it| (&it.arguments, it.blocks, it.tiling_key).hash(state));
    run.buffers.iter().for_each(|buffer| buffer.bytes(run.device.memory()).hash(state));
    for source in run.description.outputs.expect.values() {
        if let DataSource::File(path) = source {
            DataFile::at(path).ok().and_then(|file| fs::read(file.path).ok()).hash(state);
        }
    }
}
