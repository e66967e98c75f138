//! Temporary folders that do not pile up when a process is killed.
//!
//! Each is locked for as long as its process lives, so a later process can tell which were left behind and remove them.

use std::env;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Once;

use tempfile::TempDir;

use crate::Error;

const PREFIX: &str = "aicsim-scratch-";

pub(crate) struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// One in the system's temporary folder.
    pub fn new() -> Result<Self, Error> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(|| remove_abandoned(&env::temp_dir()));
        Self::inside(&env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Result<Self, Error> {
        loop {
            let folder = TempDir::with_prefix_in(PREFIX, parent).map_err(Error::io("use", parent))?;
            // Where locks do not work, nothing counts as abandoned either.
            let lock = File::open(&folder).inspect(|file| drop(file.lock()));
            // Another process may have removed it before it was locked.
            if folder.path().exists() {
                return Ok(Self { folder, _lock: lock.map_err(Error::io("use", parent))? });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the folders in `parent` whose processes have ended. What cannot be removed stays.
pub(crate) fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
