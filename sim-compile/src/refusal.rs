//! Finds the user's line for each refused call that a kernel reaches.

use std::collections::HashSet;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use sim_isa::image::Program;

use crate::diagnostic::REFUSAL;
use crate::{Diagnostic, Position, call_table};

/// What the `label` from `refuse.h` says. `elf` holds `program`, and its relocations.
pub(crate) fn explain(label: &str, product: &str, program: &Program, elf: &[u8]) -> Diagnostic {
    let message = label[REFUSAL.len()..].rsplit_once(' ').unwrap_or_default().0.replace("<product>", product);
    let notes = call_table::offers(&message, product);
    Diagnostic { notes, ..Diagnostic::at(users_line(label, program, elf), message) }
}

/// If the code at the label is all ours, the search goes on where its function is called.
fn users_line(label: &str, program: &Program, elf: &[u8]) -> Option<Position> {
    let file = object::File::parse(elf).ok()?;
    let (mut pending, mut seen) = (vec![file.symbol_by_name(label)?.address()], HashSet::new());
    while let Some(address) = pending.pop() {
        if let Some(frame) = program.frames(address as u32).into_iter().find(|frame| !frame.in_library) {
            return Some(Position { file: frame.file, line: frame.line as usize, column: frame.column as usize });
        }
        let holds =
            |it: &object::Symbol| it.kind() == SymbolKind::Text && address.wrapping_sub(it.address()) < it.size();
        if let Some(function) = file.symbols().find(holds).filter(|function| seen.insert(function.index())) {
            let uses = file.section_by_name(".text")?.relocations();
            let calls = uses.filter(|(_, it)| it.target() == RelocationTarget::Symbol(function.index()));
            pending.extend(calls.map(|(address, _)| address));
        }
    }
    None
}
