//! The preprocessor's output, and the words in it that came from the user's own files.

use std::ops::Range;

use super::lexer::{TokenKind, code_tokens};

/// One token of the user's code.
#[derive(Clone, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a [u8],
    pub is_name: bool,
    pub span: Range<usize>,
}

pub(crate) struct Preprocessed {
    pub text: Vec<u8>,
    /// The stretches that came from the user's files, without directives.
    user_code: Vec<Range<usize>>,
    /// The macros in the order of their definitions, if the output has those.
    pub macros: Vec<Macro>,
    /// The files of libc++ that the user's files include before any code of their own.
    pub leading_headers: Vec<String>,
}

pub(crate) struct Macro {
    pub name: String,
    /// Whether the user's files or flags define it.
    pub is_users: bool,
}

/// `# line "file" flags`.
struct LineMarker<'a> {
    line: usize,
    file: &'a [u8],
    flags: &'a [u8],
}

impl<'a> LineMarker<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let rest = line.strip_prefix(b"# ")?;
        let (number, rest) = rest.split_at(rest.iter().position(|&byte| byte == b' ')?);
        let (file, flags) = rest.split_at(rest.iter().rposition(|&byte| byte == b'"')?);
        Some(Self { line: str::from_utf8(number).ok()?.parse().ok()?, file, flags })
    }
}

impl Preprocessed {
    /// Drops the line markers inside each of the user's files, where they can split an expression.
    pub fn new(output: &[u8]) -> Self {
        /// A longer gap comes from `#line`, and keeps its marker.
        const LONGEST_GAP: usize = 10_000;
        let (mut text, mut user_code) = (Vec::with_capacity(output.len()), Vec::<Range<usize>>::new());
        // Whether each open file is a system header, the file that is being read, and the number of its next line.
        let (mut open_files, mut file, mut next_line) = (vec![false], &b""[..], 1_usize);
        let (mut macros, mut leading_headers, mut has_code) = (Vec::new(), Vec::new(), false);
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            let in_user_file = open_files.last() == Some(&false);
            if let Some(marker) = LineMarker::parse(line) {
                let (enters, leaves) = (marker.flags.contains(&b'1'), marker.flags.contains(&b'2'));
                let stays = in_user_file && !enters && !leaves && marker.file == file;
                let ends_code = user_code.last().is_some_and(|last| last.end == text.len()) && text.ends_with(b"\n");
                if stays && marker.line + 1 == next_line && ends_code {
                    text.pop();
                    text.push(b' ');
                } else if stays && (next_line..next_line + LONGEST_GAP).contains(&marker.line) {
                    text.resize(text.len() + marker.line - next_line, b'\n');
                } else {
                    text.extend(line);
                }
                if enters {
                    let path = str::from_utf8(marker.file).ok().filter(|_| in_user_file && !has_code);
                    leading_headers.extend(path.and_then(|it| Some(it.rsplit_once("/libcxx/include/")?.1.to_owned())));
                    open_files.push(marker.flags.contains(&b'3'));
                } else if leaves && open_files.len() > 1 {
                    open_files.pop();
                }
                (file, next_line) = (marker.file, marker.line);
                continue;
            }
            let span = text.len()..text.len() + line.len();
            text.extend(line);
            next_line += 1;
            if let Some(definition) = line.strip_prefix(b"#define ") {
                let name = definition.split(|byte| b" (\n".contains(byte)).next().unwrap_or_default();
                macros.push(Macro { name: String::from_utf8_lossy(name).into_owned(), is_users: in_user_file });
            } else if in_user_file && !line.starts_with(b"#pragma") && !line.starts_with(b"#undef ") {
                has_code |= !line.trim_ascii().is_empty();
                match user_code.last_mut().filter(|last| last.end == span.start) {
                    Some(last) => last.end = span.end,
                    None => user_code.push(span),
                }
            }
        }
        Self { text, user_code, macros, leading_headers }
    }

    pub fn user_words(&self) -> Vec<Word<'_>> {
        let words = self.user_code.iter().flat_map(|stretch| {
            code_tokens(&self.text[stretch.clone()]).into_iter().map(|token| {
                let span = stretch.start + token.span.start..stretch.start + token.span.end;
                Word { text: &self.text[span.clone()], is_name: token.kind == TokenKind::Identifier, span }
            })
        });
        words.collect()
    }
}

/// Changes to preprocessed text that keep every line at its number.
pub(crate) struct Editor {
    text: Vec<u8>,
    insertions: Vec<(usize, String)>,
}

impl Editor {
    pub fn new(text: &[u8]) -> Self {
        Self { text: text.to_vec(), insertions: Vec::new() }
    }

    /// Blanks the text from the first of `words` to the last.
    pub fn erase(&mut self, words: &[Word]) {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return };
        for line in self.text[first.span.start..last.span.end].split_mut(|&byte| byte == b'\n') {
            if LineMarker::parse(line).is_none() {
                line.fill(b' ');
            }
        }
    }

    /// Adds text of one line at `offset` of the original.
    pub fn insert(&mut self, offset: usize, text: String) {
        self.insertions.push((offset, text));
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.insertions.sort_by_key(|(offset, _)| std::cmp::Reverse(*offset));
        for (offset, text) in self.insertions {
            self.text.splice(offset..offset, text.into_bytes());
        }
        self.text
    }
}
