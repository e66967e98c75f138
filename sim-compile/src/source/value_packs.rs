//! Keeps an idiom working that the vendor's older clang, and GCC, accept.
//!
//! A partial specialisation may match `Sequence<T, T... Ns>` with a pack that it declares as `size_t... Ns`. Our clang
//! finds two such specialisations ambiguous, but not if the pack is `auto...`, which deduces the same values.

use super::Sources;
use crate::diagnostic::CompilerError;
use crate::syntax::lexer::code_tokens;

/// Changes the packs of the specialisations that `errors` call ambiguous, and says whether there were any.
pub(crate) fn loosen_value_packs(sources: &mut Sources, errors: &[CompilerError]) -> bool {
    let mut is_changed = false;
    for position in errors.iter().flat_map(CompilerError::ambiguous_specialisations) {
        let Some((file, offset)) = sources.place_of(position) else { continue };
        let text = &mut sources.files[file].text;
        let code = code_tokens(&text[..offset]);
        let words: Vec<_> = code.iter().map(|token| &text[token.span.clone()]).collect();
        if let [.., b",", b"size_t", b".", b".", b".", _, b">", b"struct" | b"class"] = words[..] {
            text[code[code.len() - 7].span.clone()].copy_from_slice(b"auto  ");
            is_changed = true;
        }
    }
    is_changed
}
