//! Output files, which are written whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses an output path that plainly cannot be written, so that a long run is not wasted on it.
pub fn check_writable(path: &Path) -> Result<()> {
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    ensure!(folder_of(path).is_dir(), "cannot write {}: its folder does not exist", path.display());
    Ok(())
}

/// Replaces the file at `path` with `parts`. If that fails or is interrupted, the old file stays.
pub fn write_whole(path: &Path, parts: &[&[u8]]) -> Result<()> {
    write_whole_with(path, &|file| parts.iter().try_for_each(|part| file.write_all(part)))
}

/// The same for what `write` writes.
pub fn write_whole_with(path: &Path, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A device or a pipe is written through, and a symbolic link is followed: neither may be renamed over.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return write(&mut fs::File::create(path)?);
    }
    // The draft has no name until it is whole, so a process that is killed leaves nothing behind.
    let mut draft = AtomicWriteFile::open(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))?;
    write(draft.as_file_mut())?;
    draft.commit()
}
