//! Leaves out host code that a kernel's compile has no use for, and that may not compile here.

use std::collections::HashSet;

use super::TokenKind::{Newline, Punctuation};
use super::{Token, tokens};

/// The header that is read instead of PyTorch's.
pub(super) const FRAMEWORK_STAND_IN: &str = "aicsim/framework.h";
const FOLDERS: [&str; 5] = ["ATen/", "c10/", "pybind11/", "torch/", "torch_npu/"];
const NAMESPACES: [&str; 7] = ["at", "at_npu", "c10", "c10_npu", "py", "pybind11", "torch"];
const MACROS: [&str; 4] = ["AT_DISPATCH", "C10_", "PYBIND11_", "TORCH_"];
const DEVICE_MARKS: [&str; 3] = ["__aicore__", "__global__", "aicore"];

pub(super) fn is_framework_header(name: &str) -> bool {
    FOLDERS.iter().any(|folder| name.starts_with(folder))
}

/// `text` with blanks for each host declaration whose words are `unwanted`, or that uses an earlier such one.
pub(crate) fn strip(text: &[u8], unwanted: &dyn Fn(&[&str]) -> bool) -> Vec<u8> {
    let all = tokens(text);
    let lines = all.split(|token| token.kind == Newline);
    let is_code = |line: &&[Token]| line.first().is_some_and(|token| token.kind != Punctuation(b'#'));
    let code: Vec<_> = lines.filter(is_code).flatten().collect();
    let words: Vec<_> =
        code.iter().map(|token| str::from_utf8(&text[token.span.clone()]).unwrap_or_default()).collect();
    let (mut stripped, mut gone, mut start) = (text.to_vec(), HashSet::new(), 0);
    while start < words.len() {
        let own = &words[start..start + length(&words[start..])];
        let is_host = !own.iter().any(|word| DEVICE_MARKS.contains(word)) && own.last() != Some(&"{");
        if is_host && (unwanted(own) || own.iter().any(|word| gone.contains(word))) {
            gone.extend(declared_name(own));
            for token in &code[start..start + own.len()] {
                stripped[token.span.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            }
        }
        start += own.len();
    }
    stripped
}

/// How many of `words` make up the first declaration, or the opening or closing of a namespace.
fn length(words: &[&str]) -> usize {
    let opens_scope = matches!(words, ["namespace", ..] | ["inline", "namespace", ..] | ["extern", _, "{", ..]);
    let mut depth = 0;
    for (at, word) in words.iter().enumerate() {
        match *word {
            "{" if opens_scope => return at + 1,
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
        let goes_on = matches!(words.get(at + 1), Some(&(";" | "," | "{"))) && at > 0;
        if depth <= 0 && (*word == ";" || *word == "}" && !goes_on) {
            return at + 1;
        }
    }
    words.len()
}

pub(crate) fn launches(words: &[&str]) -> bool {
    words.windows(3).any(|three| three == ["<"; 3])
}

/// Whether a kernel is a template, which takes a launch to instantiate.
pub(crate) fn has_template_kernel(words: &[&str]) -> bool {
    let mut heads = words.split(|word| [";", "{"].contains(word));
    heads.any(|head| head.contains(&"__global__") && head.contains(&"template"))
}

pub(crate) fn uses_framework(words: &[&str]) -> bool {
    let names_scope = |three: &[&str]| match three {
        [name, ":", ":"] | ["namespace" | "=", name, ";"] => NAMESPACES.contains(name),
        _ => false,
    };
    words.windows(3).any(names_scope) || words.iter().any(|word| MACROS.iter().any(|start| word.starts_with(start)))
}

fn declared_name<'a>(words: &[&'a str]) -> Option<&'a str> {
    let end = words.iter().position(|word| ["(", "{", "=", ";"].contains(word))?;
    let is_name = |word: &&str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    Some(words[end.checked_sub(1)?]).filter(is_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_needs_the_framework_goes() {
        let kept = ["namespace ops {", "struct Plan { int at; };", "__global__ void run(int n) { shape(n); }", "}"];
        let dropped = [
            "using at::Tensor;",
            "Tensor shape(const Tensor& x) { return {x}; }",
            "void call() { auto late = [] { shape({}); }; }",
            "TORCH_LIBRARY(ops, m) { m.def(\"run\"); }",
        ];
        let text: Vec<_> = kept.iter().zip(dropped).flat_map(|(kept, dropped)| [*kept, dropped]).collect();
        let stripped = String::from_utf8(strip(text.join("\n").as_bytes(), &uses_framework)).unwrap();
        assert_eq!(Vec::from_iter(stripped.lines().map(str::trim)), kept.map(|line| [line, ""]).concat());
    }
}
