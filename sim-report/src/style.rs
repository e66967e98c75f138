//! Colours, and small pieces of English.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::Value;
use sim_study::explore::census::Chance;

/// For what fails a run.
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
/// For what passed.
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
/// For headings and headline figures.
pub const STRONG: Style = Style::new().bold();
/// For the lines that a patch adds, and those that it removes.
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
/// For small print.
pub const FAINT: Style = Style::new().dimmed();

/// `text` in `style`.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// The same for a number of any size. One that would fill a line is rounded: `about 2.95e41`.
pub fn large(number: &BigUint) -> String {
    let digits = number.to_string();
    if digits.len() > 30 {
        return format!("about {}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1);
    }
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `42.0% (37.8 to 46.4)`.
pub fn interval(Chance { chance, low, high }: Chance) -> String {
    format!("{:.1}% ({:.1} to {:.1})", 100.0 * chance, 100.0 * low, 100.0 * high)
}

/// `1 block`, `2 blocks`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// `42%`.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// Ascending numbers with their runs joined: `0-3, 7`.
pub fn runs(numbers: &[u32]) -> String {
    let written = numbers.chunk_by(|before, after| before + 1 == *after).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    written.collect::<Vec<_>>().join(", ")
}

/// Those of `parts` that are not empty, with a blank line between.
pub(crate) fn paragraphs(parts: &[String]) -> String {
    let parts = parts.iter().filter(|part| !part.is_empty()).map(|part| part.trim_end_matches('\n').to_owned() + "\n");
    parts.collect::<Vec<_>>().join("\n")
}

/// Lines whose cells are lined up on the left.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The name of a kind of core.
pub fn core_kind(kind: sim_isa::CoreKind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// One JSON object with the fields of all.
pub(crate) fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    objects
        .into_iter()
        .filter_map(|object| if let Value::Object(fields) = object { Some(fields) } else { None })
        .flatten()
        .collect()
}
