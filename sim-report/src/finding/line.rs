//! The picture of a contested cache line.

use std::ops::Range;

use sim_core::report::{ContestedLine, LineOwner};

use super::party;
use crate::style::counted;

const CELLS_PER_ROW: usize = 16;

/// The size of the elements that the line is written in.
pub fn element_bytes(line: &ContestedLine) -> Option<u64> {
    line.place.buffer.as_ref()?.element.map(|element| element.bytes() as u64)
}

/// The largest cell in which every range starts and ends, up to one element.
fn cell_bytes(line: &ContestedLine) -> u32 {
    let ranges = line.owners.iter().flat_map(|owner| &owner.bytes).chain(&line.lost);
    let most = element_bytes(line).filter(|&bytes| bytes > 1).unwrap_or(4) as u32;
    1 << ranges.fold(most, |bits, range| bits | range.start | range.end).trailing_zeros()
}

fn covers(ranges: &[Range<u32>], byte: u32) -> bool {
    ranges.iter().any(|range| range.contains(&byte))
}

/// Whether any byte has more than one writer.
pub fn has_shared_bytes(line: &ContestedLine) -> bool {
    (0..line.place.bytes as u32).any(|byte| line.owners.iter().filter(|owner| covers(&owner.bytes, byte)).count() > 1)
}

/// Who wrote which bytes, and which were lost.
pub fn picture(line: &ContestedLine) -> String {
    let shares_block = |one: &LineOwner| line.owners.iter().any(|it| it.block == one.block && it.core != one.core);
    let by_core = line.owners.iter().any(shares_block);
    let starts: Vec<u32> = (0..line.place.bytes as u32).step_by(cell_bytes(line) as usize).collect();
    let owner = |byte| match line.owners.iter().filter(|owner| covers(&owner.bytes, byte)).collect::<Vec<_>>()[..] {
        [] => ".".to_owned(),
        [owner] if by_core => owner.core.to_string(),
        [owner] => owner.block.to_string(),
        _ => "*".to_owned(),
    };
    let lost = |byte| if covers(&line.lost, byte) { "x" } else { "" }.to_owned();
    let width = starts.iter().map(|&byte| owner(byte).len().max(byte.to_string().len())).max().unwrap_or(0) + 1;
    let mut rows = vec![format!("who writes the line that holds {}:", party::bytes(&line.place))];
    for starts in starts.chunks(CELLS_PER_ROW) {
        let mut row = |title: &str, cell: &dyn Fn(u32) -> String| {
            let cells: String = starts.iter().map(|&byte| format!("{:>width$}", cell(byte))).collect();
            rows.push(format!("{title:<5}{cells}").trim_end().to_owned());
        };
        row("byte", &|byte| byte.to_string());
        row(if by_core { "core" } else { "block" }, &owner);
        if starts.iter().any(|&byte| covers(&line.lost, byte)) {
            row("lost", &lost);
        }
    }
    if starts.iter().any(|&byte| owner(byte) == "*") {
        rows.push("(* is more than one writer)".to_owned());
    }
    rows.join("\n")
}

/// What this run lost.
pub fn losses(line: &ContestedLine, lines: u64, lost_bytes: u64) -> String {
    let extent = if lines > 1 { format!("{} are affected; ", counted(lines, "line")) } else { String::new() };
    let elements = element_bytes(line).filter(|&size| size > 1 && lost_bytes.is_multiple_of(size));
    let elements = elements.map_or(String::new(), |size| format!(" ({})", counted(lost_bytes / size, "element")));
    match lost_bytes {
        0 => format!("{extent}this run lost nothing, but another timing can"),
        _ => format!("{extent}this run lost {}{elements}", counted(lost_bytes, "byte")),
    }
}
