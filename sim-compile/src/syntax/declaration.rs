//! Splits C++ into declarations, as far as telling host code from device code needs it. Positions count words.
//!
//! It is an island parser: it matches brackets and skips what they hold. It knows no types, so it takes `<` after a name
//! for template arguments whenever a `>` follows in the statement.

use std::ops::Range;

use super::preprocessed::Word;

/// What `keywords.h` and `entry.h` turn `__global__` and `__aicore__` into.
pub(crate) const KERNEL: &[u8] = b"__aicsim_kernel";
pub(crate) const DEVICE: &[u8] = b"__aicsim_device";
/// Words whose parentheses are no parameter list.
const SPECIFIERS: [&[u8]; 7] =
    [b"__attribute__", b"alignas", b"decltype", b"__typeof__", b"noexcept", b"__asm__", b"explicit"];

#[derive(Debug)]
pub(crate) struct Declaration {
    pub whole: Range<usize>,
    /// The words outside all brackets that come before its parameters, body or initialiser. A template's own
    /// parameter list is left out.
    pub head: Vec<usize>,
    /// Inside the parentheses that follow the head.
    pub parameters: Option<Range<usize>>,
    /// Inside its last pair of braces, unless they are part of an initialiser that starts with `=`.
    pub body: Option<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Code<'a>(pub &'a [Word<'a>]);

impl<'a> Code<'a> {
    /// The word at `at`, or nothing past either end.
    pub fn word(self, at: usize) -> &'a [u8] {
        self.0.get(at).map_or(b"", |word| word.text)
    }

    pub fn word_before(self, at: usize, distance: usize) -> &'a [u8] {
        self.word(at.wrapping_sub(distance))
    }

    pub fn is_name(self, at: usize) -> bool {
        self.0.get(at).is_some_and(|word| word.is_name)
    }

    /// Whether `::` comes just before `at`.
    pub fn is_qualified(self, at: usize) -> bool {
        self.word_before(at, 1) == b":" && self.word_before(at, 2) == b":"
    }

    /// Whether `word` is in the head of `declaration`.
    pub fn has(self, declaration: &Declaration, word: &[u8]) -> bool {
        declaration.head.iter().any(|&at| self.word(at) == word)
    }

    /// The position of the name that a class or enumeration declares, if the declaration is of one.
    pub fn type_name(self, declaration: &Declaration) -> Option<usize> {
        let is_key = |&at: &usize| matches!(self.word(at), b"struct" | b"class" | b"union" | b"enum");
        let key = declaration.head.iter().rposition(is_key).filter(|_| declaration.parameters.is_none())?;
        Some(declaration.head.get(key + 1).copied().unwrap_or(declaration.head[key]))
    }

    /// The position of the first name that it declares.
    pub fn declared_name(self, declaration: &Declaration) -> Option<usize> {
        let last = || declaration.head.iter().rev().copied().find(|&at| self.is_name(at));
        self.type_name(declaration).filter(|_| declaration.body.is_some()).or_else(last)
    }

    /// The position after the word at `at`, or after the whole group if it opens one. `<` opens none.
    pub fn after(self, at: usize) -> usize {
        let mut depth = 0;
        let closing = (at..self.0.len()).find(|&at| {
            match self.word(at) {
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth -= 1,
                _ => {}
            }
            depth <= 0
        });
        closing.map_or(self.0.len().max(at + 1), |at| at + 1)
    }

    /// The same, where `<` after a name opens template arguments.
    pub fn after_with_angles(self, start: usize) -> usize {
        if self.word(start) != b"<" || self.word_before(start, 1) == b"operator" {
            return self.after(start);
        }
        let (mut depth, mut at) = (0, start);
        while at < self.0.len() && self.word(at) != b";" {
            match (self.word(at), self.word(at + 1)) {
                (b"<", b"<" | b"=") | (b"-", b">") => at += 1,
                (b"<", _) if self.is_name(at.wrapping_sub(1)) => depth += 1,
                (b">", _) if depth == 1 => return at + 1,
                (b">", _) => depth -= 1,
                _ => {}
            }
            at = self.after(at);
        }
        start + 1
    }

    /// The parts of `list` between its commas.
    pub fn split_commas(self, list: Range<usize>) -> Vec<Range<usize>> {
        let (mut parts, mut start, mut at) = (Vec::new(), list.start, list.start);
        while at < list.end {
            if self.word(at) == b"," {
                parts.push(start..at);
                start = at + 1;
            }
            at = self.after_with_angles(at);
        }
        parts.extend(Some(start..list.end).filter(|part| !part.is_empty()));
        parts
    }

    /// The declarations in `scope`, and in the namespaces and `extern "C"` blocks that it holds.
    pub fn declarations(self, scope: Range<usize>) -> Vec<Declaration> {
        let (mut declarations, mut at) = (Vec::new(), scope.start);
        while at < scope.end {
            at = match (self.word(at), self.word(at + 1), self.word(at + 2)) {
                (b";" | b"}", ..) | (b"inline", b"namespace", _) => at + 1,
                (b"public" | b"protected" | b"private", b":", _) => at + 2,
                (b"extern", _, b"{") => at + 3,
                (b"namespace", _, next) if next != b"=" => {
                    (at..scope.end).find(|&at| self.word(at) == b"{").map_or(scope.end, |brace| brace + 1)
                }
                _ => {
                    let declaration = self.declaration(at, scope.end);
                    let end = declaration.whole.end;
                    declarations.push(declaration);
                    end
                }
            };
        }
        declarations
    }

    fn declaration(self, start: usize, limit: usize) -> Declaration {
        let (mut head, mut parameters, mut body) = (Vec::new(), None, None);
        let (mut at, mut in_initialiser) = (start, false);
        while at < limit && self.word(at) != b"}" {
            let in_head = !in_initialiser && parameters.is_none() && body.is_none();
            let next = if in_head { self.after_with_angles(at) } else { self.after(at) };
            let inside = at + 1..(next - 1).max(at + 1);
            match self.word(at) {
                b";" => return Declaration { whole: start..next, head, parameters, body },
                b"operator" if in_head => {
                    head.push(at);
                    // The symbol may itself be `()` or `=`.
                    at = (at + 2..limit).find(|&at| self.word(at) == b"(").unwrap_or(limit);
                    continue;
                }
                b"=" if parameters.is_none() => in_initialiser = true,
                b"(" if in_head && !SPECIFIERS.contains(&self.word_before(at, 1)) => parameters = Some(inside),
                b"{" if !in_initialiser => {
                    body = Some(inside);
                    // A constructor's initialisers and a function's handlers also have braces.
                    if parameters.is_some() && !matches!(self.word(next), b"," | b"{" | b"catch" | b";") {
                        return Declaration { whole: start..next, head, parameters, body };
                    }
                }
                word if in_head && next == at + 1 && !SPECIFIERS.contains(&word) => head.push(at),
                _ => {}
            }
            at = next;
        }
        Declaration { whole: start..at.min(limit).max(start + 1), head, parameters, body }
    }
}
