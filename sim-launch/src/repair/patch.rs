//! The user's files with the changes so far.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use sim_compile::Edits;
use sim_compile::edit::SourceText;
use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices};

use crate::data::write_whole;

/// Changes to some files, which have not been made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    /// By canonical path: the contents that were read, and the new ones.
    files: BTreeMap<PathBuf, (Vec<u8>, Vec<u8>)>,
}

impl Patch {
    /// The canonical path of `file`, and its text with the changes so far.
    pub(super) fn read(&self, file: &str) -> Option<(PathBuf, SourceText)> {
        let path = Path::new(file).canonicalize().ok().filter(|path| path.is_file())?;
        let saved = self.files.get(&path).map(|it| it.1.clone()).or_else(|| fs::read(&path).ok())?;
        Some((path, SourceText::new(&saved)?))
    }

    /// The same, with `contents` for the file at `path`.
    pub(super) fn with(&self, path: PathBuf, contents: Vec<u8>) -> Option<Self> {
        let mut changed = self.clone();
        let original = changed.files.remove(&path).map(|it| it.0).or_else(|| fs::read(&path).ok())?;
        changed.files.insert(path, (original, contents));
        Some(changed)
    }

    /// The same without the lines that `after` added to `before`, if that is all that it did.
    pub(super) fn without(&self, before: &Self, after: &Self) -> Option<Self> {
        let (path, (original, added)) = after.files.iter().find(|(path, it)| before.files.get(*path) != Some(it))?;
        let [old, added, now] = [before.files.get(path).map_or(original, |it| &it.1), added, &self.files.get(path)?.1]
            .map(|saved| Vec::from_iter(saved.split_inclusive(|&byte| byte == b'\n')));
        let steps = |from, to| capture_diff_slices(Algorithm::Myers, from, to).into_iter().map(|it| it.as_tag_tuple());
        let kept = steps(&added, &now).filter(|it| it.0 == DiffTag::Equal).flat_map(|(_, from, to)| from.zip(to));
        let (places, mut now) = (BTreeMap::from_iter(kept), now.clone());
        for (tag, _, lines) in steps(&old, &added).filter(|it| it.0 != DiffTag::Equal) {
            for line in (tag == DiffTag::Insert).then_some(lines)? {
                now[*places.get(&line)?] = &[];
            }
        }
        let mut changed = self.with(path.clone(), now.concat())?;
        changed.files.retain(|_, (old, new)| old != new);
        Some(changed)
    }

    /// Whether a changed file has the name `word`.
    pub(super) fn has(&self, word: &str) -> bool {
        self.files.values().filter_map(|it| SourceText::new(&it.1)).any(|text| text.find(&[word]).next().is_some())
    }

    pub(super) fn edits(&self) -> Edits {
        self.files.iter().map(|(path, (_, new))| (path.clone(), new.clone())).collect()
    }

    /// The files that it changes: from the working folder if they are in it, and otherwise from the root.
    pub fn files(&self) -> Vec<PathBuf> {
        let here = env::current_dir().and_then(|it| it.canonicalize()).unwrap_or_default();
        self.files.keys().map(|path| path.strip_prefix(&here).unwrap_or(path).to_owned()).collect()
    }

    /// As a unified diff, for `patch -p1`.
    pub fn diff(&self) -> String {
        let one = |(path, (old, new)): (PathBuf, &(Vec<u8>, Vec<u8>))| {
            let [old, new] = [old, new].map(|saved| SourceText::new(saved).map(|it| it.readable()).unwrap_or_default());
            let name = path.strip_prefix("/").unwrap_or(&path).display().to_string();
            // A tab ends a name that has blanks.
            let name = if name.contains(' ') { name + "\t" } else { name };
            TextDiff::from_lines(&old, &new)
                .unified_diff()
                .header(&format!("a/{name}"), &format!("b/{name}"))
                .to_string()
        };
        self.files().into_iter().zip(self.files.values()).map(one).collect()
    }

    /// Changes all the files or none. Refuses if one is read-only, or has changed since it was read.
    pub fn write(&self) -> crate::Result<()> {
        let draft = |(path, (old, new)): (&PathBuf, &(Vec<u8>, Vec<u8>))| {
            let prepare = || {
                ensure!(fs::read(path)? == *old, "it has changed since it was read");
                ensure!(!fs::metadata(path)?.permissions().readonly(), "it is read-only");
                let mut draft = AtomicWriteFile::open(path)?;
                draft.write_all(new)?;
                Ok(draft)
            };
            prepare().with_context(|| format!("cannot write {}", path.display()))
        };
        let drafts = self.files.iter().map(draft).collect::<Result<Vec<_>>>()?;
        for (done, (draft, path)) in drafts.into_iter().zip(self.files.keys()).enumerate() {
            if let Err(error) = draft.commit() {
                self.files.iter().take(done).try_for_each(|(path, (old, _))| write_whole(path, &[old]))?;
                return Err(anyhow::Error::from(error).context(format!("cannot write {}", path.display())).into());
            }
        }
        Ok(())
    }
}
