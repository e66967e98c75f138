//! Keeps an idiom working that the vendor's older clang, and GCC, accept.
//!
//! A partial specialisation may match `Sequence<T, T... Ns>` with a pack that it declares as `size_t... Ns`. Our clang
//! finds two such specialisations ambiguous, but not if the pack is `auto...`, which deduces the same values.

use super::TokenKind::Newline;
use super::tokens;

/// `text` with the type of each such pack changed. Every token keeps its place.
pub(crate) fn loosen_value_packs(mut text: Vec<u8>) -> Vec<u8> {
    let mut code = tokens(&text);
    code.retain(|token| token.kind != Newline);
    let words: Vec<_> = code.iter().map(|token| &text[token.span.clone()]).collect();
    let found: Vec<_> = (1..words.len()).filter(|&at| declares_matched_pack(&words[at - 1..])).collect();
    for at in found {
        text[code[at].span.clone()].copy_from_slice(b"auto  ");
    }
    text
}

/// Whether `words` start with the last parameter of such a specialisation.
fn declares_matched_pack(words: &[&[u8]]) -> bool {
    let [b",", b"size_t", b".", b".", b".", pack, b">", b"struct" | b"class", _, b"<", rest @ ..] = words else {
        return false;
    };
    let arguments = rest.split(|word| matches!(*word, b"{" | b";")).next().unwrap_or_default();
    arguments.windows(7).any(|list| matches!(list, [_, b"<", _, b",", name, b".", b"."] if name == pack))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pack_that_follows_its_type_changes() {
        let loosened = |text: &str| String::from_utf8(loosen_value_packs(text.into())).unwrap();
        let matched = "template <class T, size_t... Is>\nstruct Count<List<T, Is...>, 0> {};";
        assert_eq!(loosened(matched), matched.replace("size_t", "auto  "));
        for other in
            ["template <class T, size_t... Is> struct List {};", "template <int N, size_t... Is> struct A<N, Is...>;"]
        {
            assert_eq!(loosened(other), other);
        }
    }
}
