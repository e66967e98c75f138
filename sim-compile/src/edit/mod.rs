//! Changes a user's file in place, keeping its encoding, its line ends and its way of indenting.

mod statement;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use statement::{Statement, StatementKind};

use crate::syntax::encoding::defuse_gbk;
use crate::syntax::lexer::{self, Token, TokenKind};

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
/// One level of indentation in the lines that are inserted. It becomes the file's own.
const INDENT: &str = "    ";

/// Replaces some bytes of a [`SourceText`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    bytes: Range<usize>,
    text: String,
}

/// A file with its tokens, which go by their indices. Comments and preprocessor lines have none.
pub struct SourceText {
    /// As it is saved, but never in UTF-16 and with no byte order mark.
    bytes: Vec<u8>,
    mark: &'static [u8],
    /// The same length, with `\n` at the end of each line.
    code: Vec<u8>,
    tokens: Vec<Token>,
}

impl SourceText {
    /// `None` if it is in UTF-16 and cannot be decoded.
    pub fn new(saved: &[u8]) -> Option<Self> {
        let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
            let (pairs, []) = bytes.as_chunks() else { return None };
            String::from_utf16(&Vec::from_iter(pairs.iter().map(|&pair| unit(pair)))).ok().map(String::into_bytes)
        };
        let (mark, bytes): (&[u8], _) = match saved {
            [0xff, 0xfe, rest @ ..] => (b"\xff\xfe", utf16(rest, u16::from_le_bytes)?),
            [0xfe, 0xff, rest @ ..] => (b"\xfe\xff", utf16(rest, u16::from_be_bytes)?),
            [0xef, 0xbb, 0xbf, rest @ ..] => (UTF8_MARK, rest.to_vec()),
            _ => (b"", saved.to_vec()),
        };
        let ends_line = |at: usize| bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let mut code = Vec::from_iter((0..bytes.len()).map(|at| if ends_line(at) { b'\n' } else { bytes[at] }));
        code.split_mut(|&byte| byte == b'\n').filter(|line| str::from_utf8(line).is_err()).for_each(defuse_gbk);
        let all = lexer::tokens(&code);
        let lines = all.split(|token| token.kind == TokenKind::Newline);
        let is_code = |line: &&[Token]| line.first().is_some_and(|first| first.kind != TokenKind::Punctuation(b'#'));
        let tokens = lines.filter(is_code).flatten().cloned().collect();
        Some(Self { bytes, mark, code, tokens })
    }

    /// The file as it would be saved after `splices`, which do not overlap.
    pub fn saved_after(&self, mut splices: Vec<Splice>) -> Vec<u8> {
        splices.sort_by_key(|splice| (splice.bytes.start, splice.bytes.end));
        let mut bytes = self.bytes.clone();
        for Splice { bytes: replaced, text } in splices.into_iter().rev() {
            bytes.splice(replaced.clone(), text.replace('\n', self.line_end(replaced.start)).into_bytes());
        }
        let utf16 = |unit: fn(u16) -> [u8; 2]| String::from_utf8_lossy(&bytes).encode_utf16().flat_map(unit).collect();
        let body: Vec<u8> = match self.mark {
            [0xff, 0xfe] => utf16(u16::to_le_bytes),
            [0xfe, 0xff] => utf16(u16::to_be_bytes),
            _ => bytes,
        };
        [self.mark, &body].concat()
    }

    /// All of it, for showing.
    pub fn readable(&self) -> String {
        let mark = if self.mark == UTF8_MARK { "\u{feff}" } else { "" };
        format!("{mark}{}", String::from_utf8_lossy(&self.bytes))
    }

    /// How the line at `offset` ends, or else the one before it.
    fn line_end(&self, offset: usize) -> &'static str {
        let mut ends = (offset..self.code.len()).chain((0..offset).rev()).filter(|&at| self.code[at] == b'\n');
        match ends.next() {
            Some(at) if self.bytes[at] == b'\r' => "\r",
            Some(at) if self.bytes[..at].ends_with(b"\r") => "\r\n",
            _ => "\n",
        }
    }

    /// How many tokens it has.
    pub fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// The text of a token; empty past the end.
    pub fn word(&self, token: usize) -> &str {
        self.tokens.get(token).and_then(|it| str::from_utf8(&self.code[it.span.clone()]).ok()).unwrap_or_default()
    }

    /// Whether a token is a name or a keyword.
    pub fn is_name(&self, token: usize) -> bool {
        self.tokens.get(token).is_some_and(|it| it.kind == TokenKind::Identifier)
    }

    /// Whether the tokens from `first` on are `words`.
    pub fn reads(&self, first: usize, words: &[&str]) -> bool {
        words.iter().zip(first..).all(|(word, token)| self.word(token) == *word)
    }

    /// The tokens at which `words` start.
    pub fn find<'a>(&'a self, words: &'a [&str]) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.tokens.len()).filter(|&token| self.reads(token, words))
    }

    /// Some tokens on one line, with a blank wherever anything stood between them.
    pub fn text(&self, tokens: Range<usize>) -> String {
        let is_apart =
            |token: usize| token > tokens.start && self.tokens[token - 1].span.end < self.tokens[token].span.start;
        tokens.clone().map(|token| format!("{}{}", if is_apart(token) { " " } else { "" }, self.word(token))).collect()
    }

    fn line_span(&self, line: u32) -> Option<Range<usize>> {
        let mut lines = self.code.split_inclusive(|&byte| byte == b'\n');
        let start = lines.by_ref().take(line.checked_sub(1)? as usize).map(<[u8]>::len).sum::<usize>();
        Some(start..start + lines.next()?.len())
    }

    /// The tokens on a line, which is counted from 1.
    pub fn line(&self, line: u32) -> Range<usize> {
        let before = |offset: usize| self.tokens.partition_point(|token| token.span.start < offset);
        self.line_span(line).map_or(0..0, |span| before(span.start)..before(span.end))
    }

    /// The token at a compiler's position, or else the first on its line.
    pub fn token_at(&self, line: u32, column: u32) -> Option<usize> {
        let offset = self.line_span(line)?.start + (column as usize).saturating_sub(1);
        self.line(line).find(|&token| self.tokens[token].span.contains(&offset)).or(self.line(line).next())
    }

    /// The bracket that belongs to the one at `token`.
    pub fn partner(&self, token: usize) -> Option<usize> {
        let mut depth = 0;
        let is_partner = |&other: &usize| {
            depth += self.nesting(other);
            depth == 0
        };
        match self.nesting(token) {
            0 => None,
            1 => (token..self.tokens.len()).find(is_partner),
            _ => (0..=token).rev().find(is_partner),
        }
    }

    fn nesting(&self, token: usize) -> i32 {
        match self.word(token) {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }

    /// Those of `tokens` that lie in no brackets among them. A pair of brackets counts as its first.
    pub fn outermost(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&token: &usize| Some(if self.nesting(token) > 0 { self.partner(token)? } else { token } + 1);
        std::iter::successors(Some(tokens.start), next).take_while(move |&token| token < tokens.end)
    }

    /// Puts `text` in the place of some tokens.
    pub fn replace(&self, tokens: Range<usize>, text: String) -> Splice {
        Splice { bytes: self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end, text }
    }

    fn line_start(&self, offset: usize) -> usize {
        self.code[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)
    }

    /// The blanks at the start of the line of `token`.
    fn indentation(&self, token: usize) -> &str {
        let line = &self.code[self.line_start(self.tokens[token].span.start)..];
        str::from_utf8(&line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]).unwrap_or_default()
    }

    fn starts_line(&self, token: usize) -> bool {
        let start = self.tokens[token].span.start;
        self.line_start(start) + self.indentation(token).len() == start
    }

    /// The file's own level of indentation: that of the first line that follows a brace.
    fn indent(&self) -> &str {
        let firsts =
            self.find(&["{"]).map(|brace| brace + 1).filter(|&it| it < self.tokens.len() && self.starts_line(it));
        firsts.map(|first| self.indentation(first)).find(|blanks| !blanks.is_empty()).unwrap_or(INDENT)
    }

    /// `lines`, each after a line break and indented as `token` is.
    fn indented(&self, lines: &[String], token: usize) -> String {
        let own = |line: &String| {
            let code = line.trim_start();
            let blanks =
                self.indentation(token).to_owned() + &self.indent().repeat((line.len() - code.len()) / INDENT.len());
            if code.is_empty() { "\n".to_owned() } else { format!("\n{blanks}{code}") }
        };
        lines.iter().map(own).collect()
    }

    /// Puts `lines` in front of `token`, and of the comments and pragmas that belong to it.
    pub fn insert_before(&self, token: usize, lines: &[String]) -> Splice {
        let start = self.tokens[token].span.start;
        if !self.starts_line(token) {
            return Splice {
                bytes: start..start,
                text: lines.iter().map(|line| format!("{} ", line.trim())).collect(),
            };
        }
        let (floor, mut at) = (token.checked_sub(1).map_or(0, |it| self.tokens[it].span.end), self.line_start(start));
        let mut is_in_comment = false;
        while let Some(above) = at.checked_sub(1).map(|end| self.line_start(end)).filter(|&above| above >= floor) {
            let line = self.code[above..at].trim_ascii();
            let is_loop_hint = line.starts_with(b"#pragma") && !line.ends_with(b"once");
            if !is_in_comment && !line.starts_with(b"//") && !line.ends_with(b"*/") && !is_loop_hint {
                break;
            }
            is_in_comment = (is_in_comment || line.ends_with(b"*/")) && !line.starts_with(b"/*");
            at = above;
        }
        let at = if is_in_comment { self.line_start(start) } else { at };
        Splice { bytes: at..at, text: self.indented(lines, token)[1..].to_owned() + "\n" }
    }

    /// Puts `lines` after the statement or declaration that is `tokens`, and after a comment on its last line.
    pub fn insert_after(&self, tokens: Range<usize>, lines: &[String]) -> Splice {
        let end = self.tokens[tokens.end - 1].span.end;
        let rest = self.code[end..].split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
        match rest.trim_ascii() {
            [] | [b'/', b'/', ..] => {
                let at = end + self.code[end..].iter().take_while(|byte| !b"\r\n".contains(byte)).count();
                Splice { bytes: at..at, text: self.indented(lines, tokens.start) }
            }
            _ => Splice { bytes: end..end, text: lines.iter().map(|line| format!(" {}", line.trim())).collect() },
        }
    }

    /// Puts `before` and `after` around `statement`, in braces if it is all of a branch or a loop.
    pub fn surround(&self, statement: &Statement, before: &[String], after: &[String]) -> Vec<Splice> {
        let Range { start, end } = statement.tokens;
        let mut splices = Vec::from_iter((!before.is_empty()).then(|| self.insert_before(start, before)));
        splices.extend((!after.is_empty()).then(|| self.insert_after(start..end, after)));
        if let Some(owner) = statement.owner {
            let head = self.tokens[start - 1].span.end;
            splices.insert(0, Splice { bytes: head..head, text: " {".to_owned() });
            let mut closing = self.insert_after(owner..end, &["}".to_owned()]);
            if !self.starts_line(start) {
                let last = self.tokens[end - 1].span.end;
                let inline = after.iter().map(|line| format!(" {}", line.trim())).collect::<String>();
                splices.truncate(splices.len() - usize::from(!after.is_empty()));
                closing = Splice { bytes: last..last, text: inline + " }" };
            }
            splices.push(closing);
        }
        splices
    }
}
