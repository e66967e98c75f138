//! Puts arrays such as `__ubuf__ float x[64];` in their memory. As a macro, the qualifier leaves them on the stack.

use super::lexer::TokenKind::{Identifier, Number, Punctuation};
use super::lexer::{Token, code_tokens};

/// Each qualifier, and the name of its memory in the device headers.
const MEMORIES: [(&str, &str); 6] = [
    ("__ubuf__", "Ub"),
    ("__cbuf__", "L1"),
    ("__ca__", "L0a"),
    ("__cb__", "L0b"),
    ("__cc__", "L0c"),
    ("__fbuf__", "Fixpipe"),
];

/// `text` with each such array declared as a reference to room in its memory. Every line keeps its number.
///
/// Only code for the C API is changed. Where the chip puts an array among another allocator's buffers is not documented.
pub fn place(text: &[u8]) -> Vec<u8> {
    let (code, mut placed, mut copied) = (code_tokens(text), Vec::new(), 0);
    let word = |token: &Token| &text[token.span.clone()];
    let has_allocator = code.iter().any(|token| matches!(word(token), b"TPipe" | b"LocalMemAllocator"));
    if has_allocator || !code.iter().any(|token| word(token).starts_with(b"asc_")) {
        return text.to_vec();
    }
    for (at, token) in code.iter().enumerate() {
        let Some((_, memory)) = MEMORIES.iter().find(|(name, _)| name.as_bytes() == word(token)) else { continue };
        let is_object = at == 0 || !matches!(word(&code[at - 1]), b"typedef" | b"extern");
        let Some((name, end)) = array(&code[at + 1..]).filter(|(name, _)| is_object && name.span.start >= copied)
        else {
            continue;
        };
        let (before, bound) = (&text[copied..name.span.start], &text[name.span.end..end.span.start]);
        let room = format!(" = ::aicsim::PlaceArray<::aicsim::Memory::{memory}>([] {{}})");
        placed.extend([before, b"(&", word(name), b")", bound, room.as_bytes()].concat());
        copied = end.span.start;
    }
    [&placed[..], &text[copied..]].concat()
}

/// The name and the semicolon, if `code` starts with `Type name[bound];`. An array of pointers is not one.
fn array(code: &[Token]) -> Option<(&Token, &Token)> {
    let is_in_type = |token: &Token| matches!(token.kind, Identifier | Number | Punctuation(b':' | b'<' | b'>'));
    let open = code.iter().position(|token| !is_in_type(token)).filter(|&open| open >= 2)?;
    let close = open + code[open..].iter().position(|token| matches!(token.kind, Punctuation(b']' | b';')))?;
    let parts = [&code[open - 1], &code[open], &code[close], code.get(close + 1)?];
    let shape = [Identifier, Punctuation(b'['), Punctuation(b']'), Punctuation(b';')];
    (parts.map(|token| token.kind) == shape).then_some((parts[0], parts[3]))
}

#[cfg(test)]
mod tests {
    use super::place;

    #[test]
    fn only_arrays_of_elements_are_placed() {
        let placed = |text: &str| String::from_utf8(place(format!("{text} asc_init").as_bytes())).unwrap();
        let expected = "__ca__ half (&a)[2 * N] = ::aicsim::PlaceArray<::aicsim::Memory::L0a>([] {}); asc_init";
        assert_eq!(placed("__ca__ half a[2 * N];"), expected);
        let others = ["__ubuf__ T* list[4];", "void f(__ubuf__ T x[4]);", "typedef __cc__ T A[4];", "__ubuf__ T x["];
        for text in others.into_iter().chain(["TPipe pipe; __ubuf__ T x[4];"]) {
            assert_eq!(placed(text), format!("{text} asc_init"));
        }
        assert_eq!(place(b"__ubuf__ T x[4];"), b"__ubuf__ T x[4];");
    }
}
