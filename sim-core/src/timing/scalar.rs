//! The scalar unit's time, worked out once for each straight run of instructions.

use sim_isa::scalar::{Class, Code, free_words, shapes};
use sim_isa::table::{self, Role};

use crate::product::ScalarSpec;

/// Decodes `words`, charging each the cycles by which it moves an in-order, multiple-issue pipeline on.
pub(crate) fn predecode(words: &[u32], spec: &ScalarSpec) -> Code {
    let mut ready = [0u64; 64];
    let (mut now, mut slots_used, mut port_used) = (0u64, 0, false);
    let free = free_words(words);
    let cycles: Vec<u8> = shapes(words)
        .iter()
        .zip(&free)
        .map(|(shape, &is_free)| {
            if shape.starts_block {
                ready.fill(0);
            }
            let is_note = |number| table::entry(number).is_some_and(|it| it.role == Role::Note);
            if is_free || matches!(shape.class, Class::Custom(number) if is_note(number)) {
                return 0;
            }
            let uses_port = matches!(shape.class, Class::Load | Class::Store | Class::Custom(_));
            let full = slots_used == *spec.issue_width || uses_port && port_used;
            let operands = shape.reads.iter().flatten().map(|&register| ready[register as usize]).max().unwrap_or(0);
            let stall = operands.max(now + u64::from(full)) - now;
            if stall > 0 {
                (now, slots_used, port_used) = (now + stall, 0, false);
            }
            (slots_used, port_used) = (slots_used + 1, port_used || uses_port);
            if let Some(register) = shape.writes {
                ready[register as usize] = now + u64::from(latency(shape.class, spec));
            }
            stall.min(u8::MAX.into()) as u8
        })
        .collect();
    Code::new(words, &cycles, spec.taken_branch_cycles.min(u8::MAX.into()) as u8).with_free_words(&free)
}

fn latency(class: Class, spec: &ScalarSpec) -> u32 {
    match class {
        Class::Multiply => *spec.multiply_cycles,
        Class::Divide => *spec.divide_cycles,
        Class::Float => *spec.float_cycles,
        Class::Load => *spec.load_cycles,
        _ => 1,
    }
}
