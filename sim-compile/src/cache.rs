//! The folder in which the toolchain, the headers and compiled images are kept.
//!
//! Entries are named by a hash of what they were made from. Each appears whole or not at all, and is checked when read.
//! Where the cache cannot be written, new entries go to a folder of the user's own in the system's temporary folder.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, iter};

use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

use crate::Error;

/// Pruning spares an entry that was used this recently, since another process may still need it.
const GRACE: Duration = Duration::from_secs(30 * 60);

/// `AICSIM_CACHE`, or else `aicsim` in the platform's folder for caches.
pub fn cache_folder() -> Result<PathBuf, Error> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let platforms = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(in_home)));
    let folder = variable("AICSIM_CACHE").or_else(|| Some(platforms()?.join("aicsim"))).ok_or(Error::NoCacheFolder)?;
    std::path::absolute(&folder).map_err(Error::io("find", &folder))
}

/// The cache's folder `name`, or a temporary one in its place if that cannot be written.
pub fn writable_cache_folder(name: &str) -> Result<PathBuf, Error> {
    let mut folder = cache_folder()?.join(name);
    if fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).is_err() {
        folder = private_folder().map_err(Error::io("use", &env::temp_dir()))?.join(name);
        create_folder(&folder)?;
    }
    Ok(folder)
}

fn private_folder() -> io::Result<PathBuf> {
    let user = tempfile::tempfile()?.metadata()?.uid();
    let folder = std::path::absolute(env::temp_dir())?.join(format!("aicsim-cache-{user}"));
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    // Programs are run from it, and anyone could have made a folder of this name.
    let found = folder.symlink_metadata()?;
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
    if is_private { Ok(folder) } else { Err(io::Error::other(format!("{} is open to other users", folder.display()))) }
}

/// A folder of the cache, with the number of entries that it keeps.
pub(crate) struct Section(pub &'static str, pub usize);

impl Section {
    /// The places where the entry `key` may be. Each is marked as used.
    pub fn find(&self, key: String) -> impl Iterator<Item = PathBuf> {
        let folders = cache_folder().map(|cache| cache.join(self.0)).into_iter();
        let folders = folders.chain(iter::once_with(|| writable_cache_folder(self.0)).flatten()).unique();
        folders.map(move |folder| folder.join(&key)).inspect(|entry| touch(entry))
    }

    /// Makes room for the entry `key`, and gives the place to write it.
    pub fn place(&self, key: String) -> Result<PathBuf, Error> {
        let folder = writable_cache_folder(self.0)?;
        touch(&folder.join(&key));
        prune(&folder, self.1);
        Ok(folder.join(key))
    }
}

/// A file name that stands for `contents`.
pub(crate) fn key(contents: impl Hash) -> String {
    let mut hasher = Xxh3::new();
    contents.hash(&mut hasher);
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes());
    format!("{:032x}", hasher.digest128())
}

fn create_folder(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))
}

/// Makes `path` hold `contents`, unless it does already.
pub(crate) fn store(path: &Path, contents: &[u8]) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    create_folder(folder)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(contents)?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(Error::io("write", path))
}

/// Makes sure that `path` is intact. If it is not, one process at a time has `make` write it.
pub(crate) fn ensure(path: &Path, make: &dyn Fn() -> Result<(), Error>) -> Result<(), Error> {
    if !is_intact(path) {
        let _lock = lock(path)?;
        if !is_intact(path) {
            make()?;
            store(&path.with_added_extension("sum"), &checksum(path).map_err(Error::io("read", path))?)?;
        }
    }
    Ok(())
}

/// Whether `path` is as [`ensure`] left it.
pub(crate) fn is_intact(path: &Path) -> bool {
    matches!((fs::read(path.with_added_extension("sum")), checksum(path)), (Ok(sealed), Ok(found)) if sealed == found)
}

fn checksum(path: &Path) -> io::Result<[u8; 16]> {
    // A precompiled header can take 100 MB.
    let mut hasher = Xxh3::new();
    io::copy(&mut BufReader::with_capacity(1 << 16, File::open(path)?), &mut hasher)?;
    Ok(hasher.digest128().to_le_bytes())
}

/// Waits until no one else is making `path`. Dropping the result, or the end of the process, lets the next one in.
pub(crate) fn lock(path: &Path) -> Result<File, Error> {
    create_folder(path.parent().unwrap_or(path))?;
    let path = path.with_added_extension("lock");
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(Error::io("lock", &path))
}

/// Marks an entry as used. A failure only makes it more likely to be pruned.
pub(crate) fn touch(path: &Path) {
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Removes all but the `keep` most recently used entries of `folder`. What cannot be removed stays.
pub(crate) fn prune(folder: &Path, keep: usize) {
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(dated);
    for (used, path) in entries.sorted().rev().skip(keep) {
        if used.elapsed().is_ok_and(|age| age > GRACE) {
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn an_entry_is_made_once_and_again_when_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let (path, made) = (folder.path().join("entry"), Cell::new(0));
        let make = || {
            made.set(made.get() + 1);
            store(&path, b"whole")
        };
        ensure(&path, &make).unwrap();
        ensure(&path, &make).unwrap();
        assert_eq!(made.get(), 1);
        fs::write(&path, b"wh").unwrap();
        ensure(&path, &make).unwrap();
        assert_eq!((made.get(), fs::read(&path).unwrap()), (2, b"whole".to_vec()));
    }

    #[test]
    fn pruning_spares_the_newest_and_the_recent() {
        let folder = tempfile::tempdir().unwrap();
        for (name, minutes) in [("a", 1), ("b", 2), ("c", 100), ("d", 200)] {
            let used = SystemTime::now() - Duration::from_secs(minutes * 60);
            File::create(folder.path().join(name)).unwrap().set_modified(used).unwrap();
        }
        let left = || ["a", "b", "c", "d"].map(|name| folder.path().join(name).exists());
        prune(folder.path(), 3);
        assert_eq!(left(), [true, true, true, false]);
        prune(folder.path(), 1);
        assert_eq!(left(), [true, true, false, false]);
    }
}
