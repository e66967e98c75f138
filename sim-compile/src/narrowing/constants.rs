//! Brings back the constants that wrapped. Clang folds those, and only its sanitizer's checks still show what they were.

use std::collections::HashMap;

use super::ir::{Instruction, bits_of, pieces, signature, value_of, word_after};

const HANDLER: &str = "@__ubsan_handle_implicit_conversion(";

/// A constant of so many bits, and what it was before.
struct Conversion {
    bits: u32,
    given: i64,
}

/// `ir` without the sanitizer's checks, and with a `trunc` wherever a constant that wrapped is passed on.
pub(super) fn unfold(ir: &str) -> String {
    let globals: HashMap<_, _> =
        ir.lines().filter(|line| line.starts_with('@')).filter_map(|line| line.split_once(" = ")).collect();
    let (mut text, mut waiting) = (String::with_capacity(ir.len()), Vec::<Conversion>::new());
    for (number, line) in ir.lines().enumerate() {
        let instruction = Instruction::of(line);
        if instruction.opcode == "call" && line.contains(HANDLER) {
            waiting.extend(conversion(line, &globals));
            continue;
        } else if instruction.opcode == "br" && line.contains(", label %handler.implicit_conversion") {
            text += &format!("  br {}\n", pieces(instruction.rest)[1]);
            continue;
        } else if line == "}" {
            waiting.clear();
        }
        let mut copied = 0;
        let mut changed = String::new();
        for operand in if waiting.is_empty() { Vec::new() } else { instruction.passed() } {
            let Some((bits, kept)) = bits_of(operand).zip(value_of(operand).parse::<i64>().ok()) else { continue };
            let is_source = |it: &Conversion| it.bits == bits && (it.given ^ kept) << (64 - bits) == 0;
            let Some(Conversion { given, .. }) = waiting.iter().position(is_source).map(|at| waiting.remove(at)) else {
                continue;
            };
            if given >> bits != 0 {
                let end = operand.as_ptr().addr() - line.as_ptr().addr() + operand.len();
                let name = format!("%aicsim.constant.{number}.{end}");
                let place = word_after(line, "!dbg ").map_or(String::new(), |place| format!(", !dbg {place}"));
                text += &format!("  {name} = trunc i64 {given} to i{bits}{place}\n");
                changed = changed + &line[copied..end - value_of(operand).len()] + &name;
                copied = end;
            }
        }
        text.extend([&changed, &line[copied..], "\n"]);
    }
    text
}

/// What the call of the handler on `line` checks, if that is a constant.
fn conversion(line: &str, globals: &HashMap<&str, &str>) -> Option<Conversion> {
    let (_, arguments) = signature(line)?;
    let given: i64 = value_of(arguments.get(1)?).parse().ok()?;
    // Its data ends with the two types. Each holds twice the logarithm of its width, plus one if it has a sign.
    let mut types = globals.get(value_of(arguments[0]))?.rsplit("ptr ").filter_map(|rest| {
        let descriptor = globals.get(rest.split(',').next()?)?;
        word_after(descriptor, "{ i16 0, i16 ")?.parse::<u32>().ok().filter(|code| (6..14).contains(code))
    });
    let (to, from) = (types.next()?, types.next()?);
    let unused = if from % 2 == 1 { 64 - (1 << (from / 2)) } else { 0 };
    Some(Conversion { bits: 1 << (to / 2), given: given << unused >> unused }).filter(|it| it.bits < 64)
}
