//! Splits C++ into tokens, as far as telling code from comments and strings needs it.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or keyword.
    Identifier,
    Number,
    /// A string or character literal.
    Literal,
    /// One byte of punctuation, so `::` is two tokens.
    Punctuation(u8),
    /// The end of a line that no backslash continues.
    Newline,
}

/// The tokens of `text`, without blanks and comments. Any bytes are accepted.
pub fn tokens(text: &[u8]) -> Vec<Token> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let (kind, length) = next(&text[start..]);
        let end = text.len().min(start + length);
        tokens.extend(kind.map(|kind| Token { kind, span: start..end }));
        start = end;
    }
    tokens
}

/// The same, without the ends of lines.
pub fn code_tokens(text: &[u8]) -> Vec<Token> {
    tokens(text).into_iter().filter(|token| token.kind != TokenKind::Newline).collect()
}

/// The kind and length of what `text` starts with.
fn next(text: &[u8]) -> (Option<TokenKind>, usize) {
    match text {
        [b'\n', ..] => (Some(TokenKind::Newline), 1),
        [b'\\', ..] if splice(text) > 0 => (None, splice(text)),
        [b'/', b'/', ..] => (None, line_comment(text)),
        [b'/', b'*', rest @ ..] => (None, 2 + through(rest, b"*/")),
        [b'"' | b'\'', ..] => (Some(TokenKind::Literal), quoted(text)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Some(TokenKind::Number), number(text)),
        [first, ..] if is_in_name(*first) => {
            let (name, rest) = text.split_at(text.iter().take_while(|&&byte| is_in_name(byte)).count());
            match (name, rest) {
                (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", [b'"', body @ ..]) => {
                    let delimiter = &body[..body.iter().take(16).take_while(|&&byte| byte != b'(').count()];
                    (Some(TokenKind::Literal), name.len() + 1 + through(body, &[b")", delimiter, b"\""].concat()))
                }
                _ => (Some(TokenKind::Identifier), name.len()),
            }
        }
        [byte, ..] if byte.is_ascii_punctuation() => (Some(TokenKind::Punctuation(*byte)), 1),
        _ => (None, 1),
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// The length of a backslash that continues its line; 0 if `text` starts with none.
fn splice(text: &[u8]) -> usize {
    let [b'\\', rest @ ..] = text else { return 0 };
    let blanks = rest.iter().take_while(|byte| b" \t\r".contains(byte)).count();
    if rest.get(blanks) == Some(&b'\n') { blanks + 2 } else { 0 }
}

fn through(text: &[u8], end: &[u8]) -> usize {
    text.windows(end.len()).position(|window| window == end).map_or(text.len(), |at| at + end.len())
}

fn line_comment(text: &[u8]) -> usize {
    let mut length = 2;
    while text.get(length).is_some_and(|&byte| byte != b'\n') {
        length += splice(&text[length..]).max(1);
    }
    length
}

/// A quote that is never closed, as in the prose of an `#error`, ends with its line.
fn quoted(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match text.get(length) {
            None | Some(b'\n') => return length,
            Some(b'\\') => length += splice(&text[length..]).max(2),
            Some(&byte) if byte == text[0] => return length + 1,
            Some(_) => length += 1,
        }
    }
}

fn number(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        match text[length - 1..] {
            [_, b'\'', next, ..] if is_in_name(next) => length += 2,
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] | [_, b'.', ..] => length += 1,
            [_, next, ..] if is_in_name(next) => length += 1,
            _ => return length,
        }
    }
}
