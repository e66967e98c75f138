//! What every reader of user input shares: bounded text files, RON, typed numbers and spelling suggestions.

use std::io::Read;
use std::path::Path;

use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

/// The largest text file that is read.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;
/// How deeply brackets may nest.
pub const MAX_NESTING: usize = 64;

/// Reads a UTF-8 file, without its byte order mark. Other bytes, as in a GBK comment, become U+FFFD, and every
/// kind of line end becomes `\n`.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(std::io::Error::other(format!("it is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return Err(std::io::Error::other("it is saved as UTF-16; save it as UTF-8"));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Why a text is not the RON that was expected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SyntaxError {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub message: String,
}

/// The dialect of RON in aicsim's files: `Some(..)` may be left out.
pub fn ron_dialect() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).with_recursion_limit(MAX_NESTING)
}

/// Parses RON, and suggests the nearest name for an unknown field or variant.
pub fn parse_ron<T: DeserializeOwned>(text: &str) -> Result<T, SyntaxError> {
    ron_dialect().from_str(text).map_err(|error| {
        let message = match &error.code {
            _ if text.trim().is_empty() => "it is empty".to_owned(),
            ron::Error::NoSuchStructField { expected, found, .. } => unknown("field", found, expected.iter()),
            ron::Error::NoSuchEnumVariant { expected, found, .. } => unknown("name", found, expected.iter()),
            ron::Error::ExpectedIdentifier => "expected a name; a product's number is `Assumed(1, \"why\")`".to_owned(),
            ron::Error::ExceededRecursionLimit => "brackets are nested too deeply".to_owned(),
            other => other.to_string(),
        };
        SyntaxError { line: error.span.end.line, message }
    })
}

/// Parses a whole number in decimal or, after `0x`, in hexadecimal. Underscores may group its digits.
pub fn parse_integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest));
    let hexadecimal = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X"));
    let (digits, radix) = hexadecimal.map_or((digits, 10), |digits| (digits, 16));
    digits.chars().next().filter(|first| first.is_digit(radix))?;
    Some(sign * i128::from_str_radix(&digits.replace('_', ""), radix).ok()?)
}

/// Says that `found` is no `what`, and names the nearest of the `known` names or, if none is near, lists them.
pub fn unknown(what: &str, found: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const LISTED: usize = 24;
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let found: String = found.chars().take(200).collect();
    let distance = |name: &&String| strsim::damerau_levenshtein(&name.to_lowercase(), &found.to_lowercase());
    let hint = match known.iter().min_by_key(distance) {
        None => "there are none".to_owned(),
        Some(name) if distance(&name) <= found.len().div_ceil(3) || known.len() > LISTED => {
            format!("did you mean `{name}`?")
        }
        Some(_) => format!("the choices are {}", known.join(", ")),
    };
    format!("unknown {what} `{found}`; {hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_decimal_or_hexadecimal() {
        for (text, value) in [("12", 12), ("-0x10", -16), ("+1_000", 1000), ("0XfF", 255)] {
            assert_eq!(parse_integer(text), Some(value));
        }
        for text in ["", "-", "--1", "0x", "0x-1", "_1", "1.0", "1e3", "999999999999999999999999999999999999999999"] {
            assert_eq!(parse_integer(text), None, "{text}");
        }
    }

    #[test]
    fn a_near_name_is_suggested_and_far_ones_are_listed() {
        assert_eq!(unknown("key", "strdie", ["first", "stride"]), "unknown key `strdie`; did you mean `stride`?");
        assert_eq!(unknown("key", "zzz", ["first", "stride"]), "unknown key `zzz`; the choices are first, stride");
    }
}
