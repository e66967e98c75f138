//! Reads, compares and searches files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Error;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(Error::io("read", path))
}

pub(crate) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A name without case or underscores, so that `AddCustom` and `add_custom.cpp` agree.
pub(crate) fn plain_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().replace('_', "").to_lowercase()
}

pub(crate) fn mentions(file: &Path, names: &[&str]) -> bool {
    let text = fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    names.iter().any(|name| text.contains(name))
}
