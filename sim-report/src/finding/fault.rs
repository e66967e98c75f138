//! Findings about a single instruction.

use sim_core::product::Feature;
use sim_core::report::{Action, Party};
use sim_isa::address::{GLOBAL_BASE, unmarked};
use sim_isa::system::Misuse;
use sim_isa::{Fault, Memory};

use super::context::Context;
use super::party;
use super::wording::Wording;
use crate::style::{core_kind, counted, grouped};

impl Context<'_> {
    pub(super) fn outside_buffer(&self, party: &Party, in_padding: bool) -> Wording {
        let access = if party::writes(party) { "write" } else { "read" };
        let found = party.place.as_ref().and_then(|place| Some((place, place.buffer.as_ref()?, party::offset(place)?)));
        let Some((place, buffer, start)) = found else {
            let message = format!("a {access} of {} lies in no buffer", party::bytes_of(party));
            return Wording::new(message, "check the offset and the length");
        };
        let holder =
            if buffer.name.is_some() { party::holder(place) } else { format!("a buffer in {}", place.memory.name()) };
        let elements = buffer.element.filter(|element| element.bytes() > 1);
        let elements = elements.map(|it| format!(" ({} {})", grouped(buffer.bytes / it.bytes() as u64), it.name()));
        let size = counted(buffer.bytes, "byte") + &elements.unwrap_or_default();
        if start < 0 {
            let message = format!("a {access} starts {} before {holder}", counted(-start as u64, "byte"));
            return Wording::new(message, "look for an offset that is negative or has wrapped around");
        }
        let end = (start as u64).saturating_add(place.bytes);
        let excess = counted(end.saturating_sub(buffer.bytes), "byte");
        let exact = self.product.has(Feature::DataCopyPad) && !self.trace && party::call(party) == Some("DataCopy");
        let exact = if exact { "; `DataCopyPad` moves an exact number of bytes" } else { "" };
        let help = format!("shorten the access, or give the buffer at least {}{exact}", counted(end, "byte"));
        let wording = Wording::new(format!("a {access} ends {excess} past {holder}, which has {size}"), help);
        let system_part = *self.product.host.system_workspace_bytes;
        if in_padding && party::writes(party) {
            wording.note("this stays within the padding of an allocation, but damages what follows a slice of one")
        } else if in_padding {
            wording.note(
                "this stays within the 32 bytes that pad an allocation, so it is harmless unless those bytes are used",
            )
        } else if buffer.name.as_ref().is_some_and(|name| name.to_lowercase().contains("workspace"))
            && end > system_part
        {
            let bytes = grouped(system_part);
            wording.note(format!(
                "a workspace's first {bytes} bytes are the system's; the argument `workspace=N` adds N after them"
            ))
        } else {
            wording
        }
    }

    pub(super) fn truncated(&self, asked: u64, moved: u64) -> Wording {
        let whole = format!("make the length a multiple of 32 bytes, here {}", u128::from(asked).next_multiple_of(32));
        let exact = self.product.has(Feature::DataCopyPad);
        let help = if exact { format!("use `DataCopyPad`, which moves exact bytes, or {whole}") } else { whole };
        Wording::new(format!("a copy of {} moves only {}", counted(asked, "byte"), grouped(moved)), help)
            .note("`DataCopy` silently rounds its length down to a multiple of 32 bytes")
    }

    pub(super) fn no_such_unit(&self, party: &Party) -> Wording {
        let (kind, product) = (core_kind(party.core.kind), &self.product.name);
        let message = format!("a {kind} core of {product} has no pipe or path for this instruction");
        Wording::new(
            message,
            match self.product.is_split() {
                true => {
                    "check the tensors' positions, and put each core's work under `if ASCEND_IS_AIC` or `if ASCEND_IS_AIV`"
                }
                false => "check the tensors' positions; `aicsim products` with the product's name lists its paths",
            },
        )
    }
}

pub(super) fn outside_memory(party: &Party, capacity: u64) -> Wording {
    let memory = party::memory(party).map_or("that memory", Memory::name);
    if capacity == 0 {
        let message = format!("{} has no {memory}", party.core);
        return Wording::new(message, "use the tensor only on the kind of core that has its position");
    }
    let message = format!("an access runs past the end of {memory}, which has {}", counted(capacity, "byte"));
    Wording::new(message, "check the offset, the count and the strides, or use smaller tiles")
}

pub(super) fn wild_address(address: u64) -> Wording {
    let address = unmarked(address);
    match Memory::of_local(address) {
        Some((memory, _)) if memory != Memory::Ub => {
            Wording::new(format!("the scalar unit cannot reach {}", memory.name()), "copy the data to UB or GM first")
        }
        _ if address < GLOBAL_BASE => Wording::new(
            format!("address {address:#x} is in no memory"),
            "look for a null or truncated pointer, or a tensor with no `SetGlobalBuffer`",
        ),
        _ => Wording::new(
            format!("address {address:#x} is in no buffer"),
            "look for an index that is far too large or has wrapped around",
        ),
    }
}

pub(super) fn stack_overflow(bytes: u64) -> Wording {
    let help = "look for recursion that never ends, and keep large arrays in UB";
    Wording::new(format!("the stack outgrew its {}", counted(bytes, "byte")), help)
}

pub(super) fn misaligned(party: &Party, alignment: u32) -> Wording {
    let past = party.place.as_ref().map_or(0, |place| place.address % u64::from(alignment));
    let message = format!(
        "an operand in {} starts {} past a multiple of {alignment}",
        party::memory(party).map_or("memory", Memory::name),
        counted(past, "byte")
    );
    let help = match party.action {
        Action::Read | Action::Write if alignment >= 32 => format!(
            "start it at a multiple of {alignment} bytes ({} halves or {} floats), and pad rows to that length",
            alignment / 2,
            alignment / 4
        ),
        _ => format!("start it at a multiple of {alignment} bytes"),
    };
    Wording::new(message, help).note("the chip raises an exception")
}

pub(super) fn misuse(rule: Misuse, memory: Memory, amount: u64, limit: u64) -> Wording {
    let (asked, most) = (grouped(amount), grouped(limit));
    let (message, help) = match rule {
        Misuse::MemoryExhausted => (
            format!("{} is exhausted: {asked} bytes are asked for, and {most} are left", memory.name()),
            "use smaller tiles or fewer buffers",
        ),
        Misuse::NoFreeBuffer => (
            format!(
                "a tensor is allocated from a queue whose {} in use",
                if limit == 1 { "only buffer is".into() } else { format!("{most} buffers are all") }
            ),
            "`FreeTensor` an earlier tensor first, or give `InitBuffer` more buffers",
        ),
        Misuse::QueueFull => (
            format!("a tensor is enqueued while the queue holds its depth of {most}"),
            "`DeQue` first, or raise the depth in the queue's type",
        ),
        Misuse::QueueEmpty => {
            ("a tensor is dequeued from an empty queue".into(), "give each `DeQue` an earlier `EnQue`")
        }
        Misuse::NotAllocated => (
            "a tensor that is free is freed or enqueued".into(),
            "call `FreeTensor` once for each `AllocTensor`, after the last use",
        ),
        Misuse::ForeignTensor => {
            ("a tensor is handed to a queue that does not own it".into(), "use the queue that allocated it")
        }
        Misuse::NotInitialised => {
            ("a queue or buffer is used before it has memory".into(), "call `InitBuffer` on it first")
        }
        Misuse::TooManyBuffers => (
            format!("{asked} queue buffers are asked for, and the limit is {most}"),
            "merge queues, or use a `TBuf` for temporaries",
        ),
        Misuse::NoFreeEvent => (
            format!("all {most} event IDs of this pair of pipes are in use"),
            "use fewer queue buffers at one position, and give each `AllocEventID` a `ReleaseEventID`",
        ),
        Misuse::ViewTooLarge => (
            format!("a view of {asked} bytes is taken of a buffer of {most}"),
            "ask for fewer elements, or give `InitBuffer` more bytes",
        ),
        Misuse::StillQueued => {
            ("a tensor is freed or enqueued while it is still in the queue".into(), "`DeQue` it first")
        }
    };
    Wording::new(message, help)
}

pub(super) fn fault(fault: Fault) -> Wording {
    match fault {
        Fault::WrongMemory { expected, address } => {
            let found = match Memory::of_local(address) {
                Some((memory, _)) => format!("in {}", memory.name()),
                None => format!("at {address:#x}"),
            };
            let help = "check the tensor's position, and that it was allocated or given `SetGlobalBuffer`";
            Wording::new(format!("an operand must be in {}, but is {found}", expected.name()), help)
        }
        Fault::OutOfBounds { memory, offset } => Wording::new(
            format!("an index leads to byte {offset} of {}, past its end", memory.name()),
            "check the offsets, which count bytes and not elements",
        ),
        Fault::BadOperand { operand, value, allowed } => {
            Wording::new(format!("`{operand}` is {value}, which is not allowed"), format!("it must be {allowed}"))
        }
        Fault::BadElementType(element) => Wording::new(
            format!("this instruction does not exist for {}", element.name()),
            "`Cast` to a type that the call supports",
        ),
        Fault::UnknownInstruction(number) => {
            Wording::new(format!("no instruction has the number {number}"), "compile the kernel again with this aicsim")
        }
        Fault::Unimplemented(feature) => Wording::new(
            format!("aicsim does not implement {feature}"),
            "this is a limit of the simulator, not a fault of the kernel",
        ),
    }
}

pub(super) fn illegal_word(word: Option<u32>) -> Wording {
    let help = "look for undefined behaviour, such as a function that ends without returning its value";
    match word {
        Some(word) => Wording::new(format!("the kernel reached a trap or an illegal instruction ({word:#010x})"), help),
        None => Wording::new(
            "the kernel jumped out of its code",
            "look for a bad function pointer or an overrun local array",
        ),
    }
}

pub(super) fn assertion(text: &str) -> Wording {
    let message = match text.trim() {
        "" => "the kernel stopped itself".to_owned(),
        text => format!("the kernel stopped itself: {text}"),
    };
    Wording::new(message, "check the arguments and tiling values that lead here")
}
