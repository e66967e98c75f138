//! Finds the files that a source includes, and copies them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::TokenKind::{Newline, Punctuation};
use super::{Token, host_code, installed, normalise, tokens, umbrella};
use crate::{Error, cache};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// A source file and the user's headers that it may include, read once so that later edits cannot split a compile.
///
/// Conditions are not evaluated, so a header counts even where it is skipped. Equal hashes mean equal compiles if
/// [`Sources::is_complete`].
pub struct Sources {
    /// The main file comes first.
    files: Vec<SourceFile>,
    search_path: Vec<PathBuf>,
}

#[derive(Hash)]
struct SourceFile {
    /// As the user would name it.
    path: PathBuf,
    text: Vec<u8>,
    directives: Vec<Directive>,
}

#[derive(Hash)]
enum Directive {
    /// `span` is the header's name with its brackets. `file` is `None` for a header that is not the user's.
    Include { span: Range<usize>, file: Option<usize> },
    /// An include of the kernel API or of a part of it.
    IncludeApi { span: Range<usize>, header: &'static str },
    /// A macro names the header.
    ComputedInclude,
    /// `span` is the macro's name.
    Define { span: Range<usize> },
}

impl Sources {
    /// Reads `main` and its headers, looking beside the including file, in `includes`, and then beside `main`.
    pub fn scan(main: &Path, includes: &[PathBuf]) -> Result<Self, Error> {
        let search_path = includes.iter().cloned().chain([folder_of(main)]).collect();
        let mut sources = Self { files: Vec::new(), search_path };
        let mut known = HashMap::new();
        sources.add(main.to_owned(), &mut known)?;
        let mut next = 0;
        while let Some(SourceFile { path, text, .. }) = sources.files.get(next) {
            let (folder, text) = (folder_of(path), text.clone());
            let mut directives = directives(&text);
            for directive in &mut directives {
                if let Directive::Include { span, file } = directive {
                    let name = String::from_utf8_lossy(&text[span.start + 1..span.end - 1]).replace('\\', "/");
                    // Angle brackets look neither beside the including file nor beside the main one.
                    let quoted = [std::slice::from_ref(&folder), &sources.search_path].concat();
                    let folders = if text[span.start] == b'"' { &quoted } else { includes };
                    let found = folders.iter().map(|folder| folder.join(&name)).find(|path| path.is_file());
                    let found = found.or_else(|| installed::find(&folder, &name));
                    *file = found.map(|path| sources.add(path, &mut known)).transpose()?;
                    let ours = umbrella::stand_in(&name)
                        .or(host_code::is_framework_header(&name).then_some(host_code::FRAMEWORK_STAND_IN));
                    if let Some(header) = ours.filter(|_| file.is_none()) {
                        *directive = Directive::IncludeApi { span: span.clone(), header };
                    }
                }
            }
            sources.files[next].directives = directives;
            next += 1;
        }
        Ok(sources)
    }

    /// Whether every header was found, which fails only where a macro names one.
    pub fn is_complete(&self) -> bool {
        !self.files.iter().flat_map(|file| &file.directives).any(|found| matches!(found, Directive::ComputedInclude))
    }

    /// Whether it includes headers of PyTorch that were not found.
    pub(crate) fn lacks_framework(&self) -> bool {
        let mut directives = self.files.iter().flat_map(|file| &file.directives);
        directives.any(|found| matches!(found, Directive::IncludeApi { header: host_code::FRAMEWORK_STAND_IN, .. }))
    }

    /// The folders in which a compiler of the copy should look last, for headers that a macro names.
    pub fn folders(&self) -> Vec<PathBuf> {
        let own = self.files.iter().map(|file| folder_of(&file.path)).filter(|_| !self.is_complete());
        let mut seen = HashSet::new();
        let folders = self.search_path.iter().cloned().chain(own).map(|folder| Path::new(".").join(folder));
        folders.filter(|folder| seen.insert(folder.clone())).collect()
    }

    /// Writes each file into `folder` through `transform`, and returns the main one's path.
    ///
    /// The copies include each other, and a compiler reports the paths and lines of the originals.
    pub fn write_copy(&self, folder: &Path, transform: &dyn Fn(&[u8]) -> Vec<u8>) -> Result<PathBuf, Error> {
        let name = |index: usize| format!("copy{index}.{}", if index == 0 { "cpp" } else { "h" });
        for (index, SourceFile { path, text, directives }) in self.files.iter().enumerate() {
            let mut text = text.clone();
            for directive in directives.iter().rev() {
                let (span, header) = match directive {
                    Directive::Include { span, file: Some(file) } => (span, name(*file)),
                    Directive::IncludeApi { span, header } => (span, (*header).to_owned()),
                    _ => continue,
                };
                text.splice(span.clone(), format!("\"{header}\"").into_bytes());
            }
            let shown = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            // The vendor's build ignores these declarations, so their headers need no guard there.
            let declares_key = index > 0 && String::from_utf8_lossy(&text).contains("ASCENDC_TPL_ARGS_DECL(");
            let guard = if declares_key { "#pragma once\n" } else { "" };
            let copy = [format!("{guard}#line 1 \"{shown}\"\n").as_bytes(), &transform(&text), b"\n"].concat();
            cache::store(&folder.join(name(index)), &copy)?;
        }
        Ok(folder.join(name(0)))
    }

    /// The main file and its headers.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    /// The text of every token, file after file.
    pub(crate) fn words(&self) -> Vec<&str> {
        let mut words = Vec::new();
        for SourceFile { text, .. } in &self.files {
            let code = tokens(text).into_iter().filter(|token| token.kind != Newline);
            words.extend(code.map(|token| str::from_utf8(&text[token.span]).unwrap_or_default()));
        }
        words
    }

    /// Whether `part` occurs anywhere, comments included.
    pub(crate) fn contains(&self, part: &str) -> bool {
        self.files.iter().any(|file| String::from_utf8_lossy(&file.text).contains(part))
    }

    /// Whether the kernel API is included before any of the macros in `settings` is defined.
    pub(crate) fn opens_unconfigured(&self, settings: &HashSet<&[u8]>) -> bool {
        let (mut open, mut seen) = (vec![(0, 0)], HashSet::from([0]));
        while let Some((index, position)) = open.pop() {
            let SourceFile { text, directives, .. } = &self.files[index];
            let Some(directive) = directives.get(position) else { continue };
            open.push((index, position + 1));
            match directive {
                Directive::Include { file: Some(file), .. } if seen.insert(*file) => open.push((*file, 0)),
                Directive::IncludeApi { header: umbrella::UMBRELLA, .. } => return true,
                Directive::Define { span } if settings.contains(&text[span.clone()]) => return false,
                _ => {}
            }
        }
        false
    }

    fn add(&mut self, path: PathBuf, known: &mut HashMap<PathBuf, usize>) -> Result<usize, Error> {
        let identity = path.canonicalize().map_err(Error::io("read", &path))?;
        let index = *known.entry(identity).or_insert(self.files.len());
        if index == self.files.len() {
            let mut text = Vec::new();
            let read = File::open(&path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut text));
            if read.map_err(Error::io("read", &path))? as u64 > MAX_FILE_BYTES {
                return Err(Error::SourceTooLarge { path, limit: MAX_FILE_BYTES });
            }
            self.files.push(SourceFile { path, text: normalise(text), directives: Vec::new() });
        }
        Ok(index)
    }
}

impl Hash for Sources {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.files, &self.search_path).hash(hasher);
    }
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}

fn directives(text: &[u8]) -> Vec<Directive> {
    let word = |token: &Token| &text[token.span.clone()];
    let include = |operand: &[Token]| match header_name(text, operand) {
        Some(span) => Directive::Include { span, file: None },
        None => Directive::ComputedInclude,
    };
    let mut found = Vec::new();
    for line in tokens(text).split(|token| token.kind == Newline) {
        let [Token { kind: Punctuation(b'#'), .. }, keyword, operands @ ..] = line else { continue };
        match (word(keyword), operands) {
            (b"include", _) => found.push(include(operands)),
            (b"define", [name, ..]) => found.push(Directive::Define { span: name.span.clone() }),
            _ => {
                let is_probe =
                    |at: &usize| word(&operands[at - 2]) == b"__has_include" && word(&operands[at - 1]) == b"(";
                found.extend((2..operands.len()).filter(is_probe).map(|at| include(&operands[at..])));
            }
        }
    }
    found
}

fn header_name(text: &[u8], operand: &[Token]) -> Option<Range<usize>> {
    let first = operand.first()?.span.clone();
    match text[first.clone()] {
        [b'"', _, .., b'"'] => Some(first),
        [b'<'] => Some(first.start..operand.iter().find(|token| token.kind == Punctuation(b'>'))?.span.end),
        _ => None,
    }
}
