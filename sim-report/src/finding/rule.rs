//! Findings about the documented rules of calls.

use sim_core::report::{Kind, Party, Rule};
use sim_isa::Memory;

use super::context::Context;
use super::party;
use super::wording::Wording;
use crate::style::{counted, grouped};

impl Context<'_> {
    pub(super) fn violation(&self, kind: Kind, rule: &Rule, parties: &[Party]) -> Wording {
        let first = &parties[0];
        match rule {
            Rule::Stated { rule, found, values: [x, y] } => {
                let found = found.replace("<x>", &x.to_string()).replace("<y>", &y.to_string());
                let found = found.replace("<modes>", &rounding_modes(*x));
                Wording::new(format!("{}: {}", call(first), found.replace("<bytes>", &party::bytes_of(first))), &**rule)
            }
            Rule::Operands { rule, found } => {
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
            Rule::MixedReserve => Wording::new(
                format!("a write of {} reaches the last 256 bytes of that memory", party::bytes_of(first)),
                "keep all buffers within `ASC_UB_SIZE` and `ASC_L1_SIZE`",
            )
            .note("in a kernel with both kinds of core, the vendor's framework keeps those bytes for itself"),
            Rule::Truncated { operand, given, kept, is_used } => {
                let owner = party::call(first).map_or(String::new(), |call| format!(" of `{call}`"));
                let message = format!("{given} wraps to {kept} on its way into `{operand}`{owner}");
                let help = "split the work into several calls, or use a wider type or form, such as that by count or \
                            `DataCopyExtParams`";
                let wording = Wording::new(message, help)
                    .labels([format!("`{operand}` is {kept}"), format!("{given} is cut here")]);
                if *is_used {
                    wording
                } else {
                    wording.note("this call makes no step of that size, so it did no harm here")
                }
            }
            Rule::WrappedOffset(excess) => Wording::new(
                format!(
                    "an offset into {} wraps at 32 bits, and falls {} short",
                    party::holder_of(first),
                    counted(*excess, "byte")
                ),
                "compute the offset in `uint64_t` or `int64_t`, from its first product on",
            )
            .labels([format!(
                "{} means byte {} of it",
                party::who(first),
                first.place.as_ref().and_then(party::offset).unwrap_or(0)
            )]),
            Rule::ModeLeftOn { is_atomic } => mode_left_on(*is_atomic),
            Rule::InheritedMask => Wording::new(
                format!("{} works under a mask that the kernel has not set", call(first)),
                "call `SetVectorMask` or `ResetMask` first, or `InitSocState` at the start",
            )
            .note("the chip has the mask that an earlier kernel left; here every lane is enabled"),
            Rule::TwoModes { id, modes: [new, open] } => Wording::new(
                format!("cross-core flag {id} is set in mode {new} while its set in mode {open} is still open"),
                "wait for the flag first, or give each mode an ID of its own",
            )
            .note("both modes raise one counter, so a wait cannot tell which has completed"),
            Rule::SameBytes => self
                .race(kind, first, &parties[1], None)
                .note("the writes have the same values, so with these inputs no order changes the result"),
            Rule::IssueOrder => self
                .race(kind, first, &parties[1], None)
                .note("(1) has its bytes before (2) can write any, so only the vendor's rules ask for more"),
            Rule::Unfenced => self.unfenced(first, &parties[1]),
            Rule::AutoSync => Wording::new(
                format!(
                    "only automatic sync orders the store to {} after {}",
                    party::bytes_of(&parties[1]),
                    party::pipe(first.pipe)
                ),
                self.order_pipes(first.pipe, parties[1].pipe),
            )
            .note("the vendor does not list `GlobalTensor::SetValue` among the calls that get automatic sync"),
            Rule::NonFinite => Wording::new(
                format!("finite operands give an infinity or a NaN, which reaches {}", party::bytes_of(&parties[1])),
                "clamp or scale the operands, guard the division, or compute in a wider type",
            )
            .labels([format!("it first arises here, in {}", party::who(first))]),
        }
    }
}

fn mode_left_on(is_atomic: bool) -> Wording {
    let (mode, call, effect) = match is_atomic {
        true => ("an atomic mode", "SetAtomicNone", "plain stores of the next kernel on this core can be atomic too"),
        false => ("counter mode", "SetMaskNorm", "the next kernel on this core can take its masks for counts"),
    };
    Wording::new(format!("the kernel ends with {mode} on"), format!("call `{call}` after its last use"))
        .note(format!("the mode outlives the kernel, so {effect}"))
        .labels(["it is turned on here".to_owned()])
}

/// `` `Add` ``, or what stands for a call that has no name.
pub(super) fn call(party: &Party) -> String {
    party::call(party).map_or("an instruction".to_owned(), |name| format!("`{name}`"))
}

fn outside_own_buffer(party: &Party) -> Wording {
    let (holder, verb) = (party::holder_of(party), party::verb(party));
    let found = party.place.as_ref().and_then(|place| Some((place.buffer.as_ref()?, party::offset(place)?)));
    let (bytes, element, offset) =
        found.map_or((0, None, 0), |(buffer, offset)| (buffer.bytes, buffer.element, offset));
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
        Some(Memory::Gm) => {
            ("given to `SetGlobalBuffer`", "the chip ignores that size, so this harms only what lies there")
        }
        _ => ("of its tensor", "the chip ignores that size, and no allocator tells what lies there"),
    };
    let access = if party::writes(party) { "write" } else { "read" };
    let message =
        format!("a {access} of {} ends {} past the size {source}", party::bytes_of(party), counted(excess, "byte"));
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

/// The rounding modes that have a bit in `set`.
fn rounding_modes(set: i64) -> String {
    let modes = ["NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"].iter().zip(0..);
    Vec::from_iter(modes.filter(|(_, bit)| set >> bit & 1 != 0).map(|(name, _)| format!("`CAST_{name}`"))).join(", ")
}
