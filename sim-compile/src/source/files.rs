//! The user's files as the kernel compiler is shown them. It reads them in place, and a changed one from a copy.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use super::installed;
use crate::inputs::Inputs;
use crate::paths::{canonical, read};
use crate::syntax::directives::Directives;
use crate::syntax::encoding::normalise;
use crate::syntax::local_arrays;
use crate::syntax::rewrite::{Launch, rewrite};
use crate::syntax::stand_ins::{FRAMEWORK, is_framework_header, stand_in};
use crate::{Edits, Error, Position, cache};

/// What `entry.h` defines for `[aicore]`.
const DEVICE_MARKER: &str = "__aic_";

pub(crate) struct Sources {
    /// The main file comes first.
    pub files: Vec<SourceFile>,
    pub inputs: Inputs,
    /// The names in their conditions.
    pub tested: BTreeSet<String>,
    /// The `-I` folders, and then the main file's.
    folders: Vec<PathBuf>,
    edits: Edits,
}

pub(crate) struct SourceFile {
    /// As the compiler names it.
    pub path: PathBuf,
    canonical: PathBuf,
    saved: Vec<u8>,
    /// Every line has the number that it has in the file.
    pub text: Vec<u8>,
}

impl Sources {
    pub fn open(main: &Path, includes: &[PathBuf], edits: &Edits) -> Result<Self, Error> {
        let folders = includes.iter().cloned().chain([main.parent().unwrap_or(main).to_owned()]).collect();
        let (files, inputs, tested) = Default::default();
        let mut sources = Self { files, inputs, tested, folders, edits: edits.clone() };
        sources.add(main)?;
        Ok(sources)
    }

    /// Takes in a file that the compiler reads, and says whether it is new and has to be read from a copy.
    pub fn add(&mut self, path: &Path) -> Result<bool, Error> {
        if self.inputs.has_read(path) {
            return Ok(false);
        }
        let (mut text, mut directives) = self.inputs.read(path, &self.folders)?;
        if let Some(edited) = self.edits.get(&canonical(path)) {
            text = normalise(edited.clone());
            directives = Directives::of(&text);
        }
        if self.position(path).is_some() {
            return Ok(false);
        }
        self.tested.extend(directives.tested);
        for span in directives.headers.into_iter().rev() {
            if let Some(header) = self.respell(path, &String::from_utf8_lossy(&text[span.clone()])) {
                text.splice(span, header.into_bytes());
            }
        }
        // A launch stays a call, so that it instantiates its kernel.
        let as_call = |launch: &Launch| [b"(::aicsim::Launch(), ", &launch.call()[..], b")"].concat();
        let text = rewrite(&local_arrays::place(&text), DEVICE_MARKER, &as_call);
        let (saved, canonical) = (read(path)?, canonical(path));
        let is_changed = text != saved;
        self.files.push(SourceFile { path: path.to_owned(), canonical, saved, text });
        Ok(is_changed)
    }

    /// The index of the file and the offset in its text that a compiler's `position` means.
    pub fn place_of(&self, Position { file, line, column }: &Position) -> Option<(usize, usize)> {
        let file = self.position(Path::new(file))?;
        let text = &self.files[file].text;
        let lines = text.split_inclusive(|&byte| byte == b'\n').take(line.checked_sub(1)?);
        Some((file, text.len().min(lines.map(<[u8]>::len).sum::<usize>() + column.checked_sub(1)?)))
    }

    /// The index of the file at `path`, however that is spelt.
    fn position(&self, path: &Path) -> Option<usize> {
        let canonical = path.canonicalize().ok()?;
        self.files.iter().position(|file| file.canonical == canonical)
    }

    /// The flags that show clang these files. `text_of` gives the text for an index, and copies go into `folder`.
    pub fn flags(&self, folder: &Path, text_of: &dyn Fn(usize) -> Vec<u8>) -> Result<Vec<OsString>, Error> {
        let mut flags: Vec<OsString> = Vec::new();
        for (at, searched) in self.folders.iter().enumerate() {
            let is_given = at + 1 < self.folders.len();
            let searched = if searched.as_os_str().is_empty() { Path::new(".") } else { searched };
            flags.extend([if is_given { "-I" } else { "-idirafter" }.into(), searched.into()]);
        }
        for (index, SourceFile { path, saved, .. }) in self.files.iter().enumerate() {
            let (text, copy) = (text_of(index), folder.join(format!("copy{index}")));
            if text != *saved {
                cache::store(&copy, &text)?;
                // The option has no way to quote a semicolon. Any name of the file will do, so it gets a plain one.
                let link = copy.with_extension("link");
                let target = path::absolute(path).map_err(Error::io("find", path))?;
                let linked = if link.exists() { Ok(()) } else { std::os::unix::fs::symlink(target, &link) };
                linked.map_err(Error::io("write", &link))?;
                let pair = [link.as_os_str(), copy.as_os_str()].join(";".as_ref());
                flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
            }
        }
        Ok(flags)
    }

    /// What an `#include` of `spelt` in `file` must say, if a stock compiler would not find the header that it means.
    fn respell(&self, file: &Path, spelt: &str) -> Option<String> {
        let (name, beside) = (spelt[1..spelt.len() - 1].replace('\\', "/"), file.parent()?);
        let (main_folder, given) = self.folders.split_last()?;
        let is_quoted = spelt.starts_with('"');
        let mut usual = is_quoted.then_some(beside).into_iter().chain(given.iter().map(PathBuf::as_path));
        if usual.any(|folder| folder.join(&name).is_file()) {
            return Some(spelt.replace('\\', "/"));
        }
        let beside_main = Some(main_folder.join(&name)).filter(|path| is_quoted && path.is_file());
        match beside_main.or_else(|| installed::find(beside, &name)) {
            Some(found) => Some(format!("\"{}\"", path::absolute(found).ok()?.display())),
            None if is_framework_header(&name) => Some(format!("<{FRAMEWORK}>")),
            None => stand_in(&name).filter(|&ours| ours != name).map(|ours| format!("<{ours}>")),
        }
    }
}
