//! Reads as much of clang's unoptimised LLVM IR as it takes to follow copies of integers.

use std::collections::HashMap;

use sim_isa::image::LIBRARY_FOLDER;

/// The pieces of `text` between commas that are outside all brackets, up to the first bracket that it does not open.
pub(super) fn pieces(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, byte) in text.bytes().enumerate().chain([(text.len(), b')')]) {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth > 0 => depth -= 1,
            b',' | b')' if depth == 0 => {
                found.push(text[start..at].trim());
                start = at + 1;
                if byte == b')' {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

/// The value of an operand such as `i8 noundef zeroext %x`.
pub(super) fn value_of(operand: &str) -> &str {
    operand.rsplit(' ').next().unwrap_or(operand)
}

/// The width of its type, if that is an integer.
pub(super) fn bits_of(operand: &str) -> Option<u32> {
    operand.split(' ').next()?.strip_prefix('i')?.parse().ok().filter(|bits| (8..=64).contains(bits))
}

/// What follows `key` in `text`, up to the end of that word.
pub(super) fn word_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(key)?.1.split([' ', ',', ')']).next()
}

/// The name and the arguments of the function that `text` defines or calls directly.
pub(super) fn signature(text: &str) -> Option<(&str, Vec<&str>)> {
    let (before, rest) = text.split_once(" @")?;
    let (name, arguments) = rest.split_once('(')?;
    let is_callee = before.matches('(').count() == before.matches(')').count() && !before.contains(" asm ");
    is_callee.then(|| (name, pieces(arguments)))
}

/// One line of a function's body.
#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    /// Empty if it has none.
    pub result: &'a str,
    pub opcode: &'a str,
    /// All that follows the opcode.
    pub rest: &'a str,
}

impl<'a> Instruction<'a> {
    pub fn of(line: &'a str) -> Self {
        let line = line.trim_start();
        let (result, operation) = line.split_once(" = ").filter(|_| line.starts_with('%')).unwrap_or(("", line));
        let (opcode, rest) = operation.split_once(' ').unwrap_or((operation, ""));
        Self { result, opcode, rest }
    }

    /// The operands that it passes on unchanged: a call's arguments, or what it stores or returns.
    pub fn passed(&self) -> Vec<&'a str> {
        match self.opcode {
            "call" => signature(self.rest).map(|(_, arguments)| arguments).unwrap_or_default(),
            "store" | "ret" => pieces(self.rest).into_iter().take(1).collect(),
            _ => Vec::new(),
        }
    }
}

/// Whose code a function is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    User,
    /// It only hands values on: a constructor of ours, or something from the standard library.
    Carrier,
    Library,
    Intrinsic,
}

pub(super) struct Function<'a> {
    pub author: Author,
    pub parameters: Vec<&'a str>,
    /// The numbers of its lines.
    pub body: std::ops::Range<usize>,
}

/// The functions that `lines` define, with their names.
pub(super) fn functions<'a>(lines: &[&'a str]) -> Vec<(&'a str, Function<'a>)> {
    let metadata: HashMap<_, _> =
        lines.iter().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = ")).collect();
    let author = |header: &str, name: &str| {
        let subprogram = metadata.get(word_after(header, "!dbg ")?)?;
        let file = metadata.get(word_after(subprogram, " file: ")?)?;
        let is_constructor = ["C1E", "C2E", "C1I", "C2I"].iter().any(|mark| name.contains(mark));
        Some(match () {
            () if !file.contains(LIBRARY_FOLDER) => Author::User,
            () if file.contains("aicsim/intrinsics.h") => Author::Intrinsic,
            () if is_constructor || file.contains("libcxx/") => Author::Carrier,
            () => Author::Library,
        })
    };
    let headers = lines.iter().enumerate().filter(|(_, line)| line.starts_with("define "));
    let function = |(at, header): (usize, &&'a str)| {
        let ((name, parameters), length) = (signature(header)?, lines[at..].iter().position(|line| *line == "}")?);
        let (author, parameters) =
            (author(header, name).unwrap_or(Author::Carrier), parameters.into_iter().map(value_of).collect());
        Some((name, Function { author, parameters, body: at + 1..at + length }))
    };
    headers.filter_map(function).collect()
}
