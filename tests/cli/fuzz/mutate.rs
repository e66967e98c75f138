//! Small changes to valid input.

use fastrand::Rng;

/// Numbers at which something tends to overflow, divide by zero or run out.
const EDGES: [&str; 18] = [
    "0",
    "1",
    "2",
    "-1",
    "7",
    "31",
    "64",
    "255",
    "4096",
    "65536",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "18446744073709551616",
    "1e400",
    "0.5",
    "0x",
];
const STRAYS: [&str; 16] = ["(", ")", "[", "]", "\"", ",", ":", "..", "+", "@", "/*", "\\", "\n", "\0", "核", " "];

/// Words, numbers and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) { rest.find(|it| !is_word(it)).unwrap_or(rest.len()) } else { first.len_utf8() };
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

/// `text` with a few tokens changed, mostly for others of their kind from `donor`, so that it often stays valid.
pub fn text(rng: &mut Rng, text: &str, donor: &str) -> String {
    let kind = |token: &str| token.chars().next().map(|it| (it.is_numeric(), it.is_alphabetic(), it.is_uppercase()));
    let (mut tokens, donor) = (tokens(text), tokens(donor));
    for _ in 0..rng.usize(1..=3) {
        let Some(at) = rng.choice(0..tokens.len()) else { break };
        let numbers: Vec<_> = (0..tokens.len()).filter(|&at| tokens[at].starts_with(char::is_numeric)).collect();
        match rng.u8(0..10) {
            0..4 => tokens[rng.choice(numbers).unwrap_or(at)] = EDGES[rng.usize(..EDGES.len())],
            4..7 => {
                let alike: Vec<_> = donor.iter().filter(|it| kind(it) == kind(tokens[at])).collect();
                tokens[at] = rng.choice(alike).copied().unwrap_or("");
            }
            7 => tokens.insert(at, STRAYS[rng.usize(..STRAYS.len())]),
            8 => drop(tokens.drain(at..tokens.len().min(at + rng.usize(1..12)))),
            _ => {
                let from = rng.usize(..donor.len());
                tokens.splice(at..at, donor[from..].iter().take(rng.usize(1..24)).copied());
            }
        }
    }
    tokens.concat()
}

/// Overwrites a few places of `bytes`.
pub fn bytes(rng: &mut Rng, bytes: &mut [u8]) {
    for _ in 0..rng.usize(1..=6) {
        let Some(at) = rng.choice(0..bytes.len()) else { return };
        let value = [0, 0x7f, 0x80, 0xff, rng.u8(..), bytes[at] ^ 1 << rng.u8(..8)][rng.usize(..6)];
        bytes[at..].iter_mut().take(if rng.bool() { 1 } else { rng.usize(1..=8) }).for_each(|byte| *byte = value);
    }
}
