//! Findings about the documented rules of calls.

use sim_core::report::{Party, Rule};
use sim_isa::Memory;

use super::context::Context;
use super::party;
use super::wording::Wording;
use crate::style::{counted, grouped};

impl Context<'_> {
    pub(super) fn violation(&self, rule: &Rule, parties: &[Party]) -> Wording {
        let first = &parties[0];
        match rule {
            Rule::Stated { rule, found, values: [x, y] } => {
                let found = found.replace("<x>", &x.to_string()).replace("<y>", &y.to_string());
                Wording::new(format!("{}: {}", call(first), found.replace("<bytes>", &party::bytes_of(first))), &**rule)
            }
            Rule::OutsideOwnBuffer => outside_own_buffer(first),
            Rule::PastTensor(excess) => past_tensor(first, *excess),
            Rule::SecondPipe => Wording::new(
                "a second `TPipe` is made while the first is alive",
                "keep one `TPipe`, or call `Destroy` on the first before making the second",
            )
            .note("both hand out the same memory and event IDs, and the chip can hang at random")
            .labels(["the second".into(), "the first".into()]),
            Rule::ReservedArea { holds_data } => reserved_area(first, *holds_data),
            Rule::Truncated { operand, given, kept } => Wording::new(
                format!("{given} does not fit `{operand}`, and wraps to {kept}"),
                "split the work into several calls, or use a form with wider parameters, such as that by count or \
                 `DataCopyExtParams`",
            ),
        }
    }
}

/// `` `Add` ``, or what stands for a call that has no name.
pub(super) fn call(party: &Party) -> String {
    party::call(party).map_or("an instruction".to_owned(), |name| format!("`{name}`"))
}

fn outside_own_buffer(party: &Party) -> Wording {
    let (holder, verb) = (party::holder_of(party), party::verb(party));
    let found = party.place.as_ref().and_then(|place| Some((place.buffer.as_ref()?, party::offset(place)?)));
    let (bytes, element, offset) = found.map_or((0, None, 0), |(buffer, offset)| (buffer.bytes, buffer.element, offset));
    let size = element.map_or(1, |element| element.bytes() as u64);
    let (unit, index) = (if element.is_some() { "element" } else { "byte" }, offset.div_euclid(size.into()));
    Wording::new(
        format!("{} {verb} {unit} {index} of {holder}, which has {}", call(party), counted(bytes / size, unit)),
        "keep the index within the buffer, or make the buffer larger",
    )
    .note("the chip checks nothing, so this reaches whatever buffer lies there")
}

fn past_tensor(party: &Party, excess: u64) -> Wording {
    let (source, note) = match party::memory(party) {
        Some(Memory::Gm) => ("given to `SetGlobalBuffer`", "the chip ignores that size, so this harms only what lies there"),
        _ => ("of its tensor", "the chip ignores that size, and no allocator tells what lies there"),
    };
    let access = if party::writes(party) { "write" } else { "read" };
    let message = format!("a {access} of {} ends {} past the size {source}", party::bytes_of(party), counted(excess, "byte"));
    Wording::new(message, "shorten the access, or give the tensor its true size").note(note)
}

fn reserved_area(party: &Party, holds_data: bool) -> Wording {
    let (start, bytes) = party.place.as_ref().map_or((0, 0), |place| (place.address, place.bytes));
    let memory = party::memory(party).map_or("memory", Memory::name);
    let taken = if holds_data { "the kernel keeps data there" } else { "a buffer has been given that room" };
    let message = format!("{} needs the last {} of {memory}, and {taken}", call(party), counted(bytes, "byte"));
    Wording::new(message, format!("keep all buffers within the first {} bytes of {memory}", grouped(start)))
        .note("on the chip the call keeps its temporaries there")
        .labels([format!("{} may overwrite {}", party::who(party), party::bytes_of(party))])
}
