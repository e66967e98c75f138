//! What a preprocessor looks for in a file and does not report: headers that are absent, and macros that are undefined.

use std::ops::Range;

use super::lexer::TokenKind::{Identifier, Newline, Punctuation};
use super::lexer::{Token, tokens};

/// Conditions are not evaluated, so a directive counts even where it is skipped.
#[derive(Default)]
pub(crate) struct Directives {
    /// The header names, with their brackets, of `#include`, `__has_include` and their relatives.
    pub headers: Vec<Range<usize>>,
    /// Whether a macro gives such a name.
    pub has_computed_header: bool,
    /// The names in conditions.
    pub tested: Vec<String>,
}

impl Directives {
    pub fn of(text: &[u8]) -> Self {
        let (word, mut found) = (|token: &Token| &text[token.span.clone()], Self::default());
        for line in tokens(text).split(|token| token.kind == Newline) {
            let [Token { kind: Punctuation(b'#'), .. }, keyword, operands @ ..] = line else { continue };
            let is_probe = |at: &usize| {
                matches!(word(&operands[at - 2]), b"__has_include" | b"__has_include_next" | b"__has_embed")
                    && word(&operands[at - 1]) == b"("
            };
            let reads = matches!(word(keyword), b"include" | b"include_next" | b"import" | b"embed");
            for at in reads.then_some(0).into_iter().chain((2..operands.len()).filter(is_probe)) {
                let name = header_name(text, &operands[at..]);
                found.has_computed_header |= name.is_none();
                found.headers.extend(name);
            }
            if word(keyword).starts_with(b"if") || word(keyword).starts_with(b"elif") {
                let names = operands.iter().filter(|token| token.kind == Identifier);
                found.tested.extend(names.map(|name| String::from_utf8_lossy(word(name)).into_owned()));
            }
        }
        found
    }
}

fn header_name(text: &[u8], operand: &[Token]) -> Option<Range<usize>> {
    let first = operand.first()?.span.clone();
    match text[first.clone()] {
        [b'"', _, .., b'"'] => Some(first),
        [b'<'] => Some(first.start..operand.iter().find(|token| token.kind == Punctuation(b'>'))?.span.end),
        _ => None,
    }
}
