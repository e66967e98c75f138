//! Words for who did what to which bytes.

use sim_core::report::{Action, Party, Place};
use sim_isa::{Memory, Pipe};

use crate::style::counted;

/// What users know of [`Memory::Results`].
const RESULTS: &str = "the compare mask or a reduction's result";

/// `block 3 on aiv3`.
pub fn who(party: &Party) -> String {
    format!("block {} on {}", party.block, party.core)
}

/// `MTE2`, `the vector pipe`.
pub fn pipe(pipe: Pipe) -> String {
    match pipe {
        Pipe::Scalar => "the scalar unit".to_owned(),
        Pipe::Vector | Pipe::Cube => format!("the {} pipe", pipe.name()),
        Pipe::Fixpipe => "FixPipe".to_owned(),
        Pipe::Mte1 | Pipe::Mte2 | Pipe::Mte3 => pipe.api_name().to_owned(),
    }
}

/// Whether it changes the bytes of its place.
pub fn writes(party: &Party) -> bool {
    matches!(party.action, Action::Store | Action::BypassStore | Action::Write | Action::Atomic)
}

/// `reads` or `writes`.
pub fn verb(party: &Party) -> &'static str {
    if writes(party) { "writes" } else { "reads" }
}

/// Whether it goes through the DCache.
pub fn is_cached(party: &Party) -> bool {
    matches!(party.action, Action::Load | Action::Store) && memory(party) == Some(Memory::Gm)
}

/// The memory that it touches.
pub fn memory(party: &Party) -> Option<Memory> {
    party.place.as_ref().map(|place| place.memory)
}

/// The API call that the user's code made, if the instruction lies inside one.
pub fn call(party: &Party) -> Option<&str> {
    let inner = party.frames.iter().take_while(|frame| frame.in_library).last()?;
    inner.function.split('<').next()?.rsplit("::").next()
}

/// `` `out` ``, `` `queue` in UB ``, or just the memory.
pub fn holder(place: &Place) -> String {
    match (place.buffer.as_ref().and_then(|buffer| buffer.name.as_ref()), place.memory) {
        (Some(name), Memory::Gm) => format!("`{name}`"),
        (Some(name), memory) => format!("`{name}` in {}", memory.name()),
        (None, Memory::Results) => RESULTS.to_owned(),
        (None, memory) => memory.name().to_owned(),
    }
}

/// The holder of a party's bytes.
pub fn holder_of(party: &Party) -> String {
    party.place.as_ref().map_or("memory".to_owned(), holder)
}

/// Where a place starts in its buffer; negative if it starts before it.
pub fn offset(place: &Place) -> Option<i128> {
    place.buffer.as_ref().map(|buffer| i128::from(place.address) - i128::from(buffer.address))
}

/// `` `out[3]` ``, `` `out[0..16]` ``, `` bytes 0..256 of `queue` in UB ``.
pub fn bytes(place: &Place) -> String {
    let length = i128::from(place.bytes);
    let named = place.buffer.as_ref().and_then(|buffer| Some((buffer.name.as_ref()?, buffer.element, offset(place)?)));
    let Some((name, element, start)) = named else {
        return match place.memory {
            Memory::Gm => format!("{} at {:#x}", counted(place.bytes, "byte"), place.address),
            Memory::Results => RESULTS.to_owned(),
            memory => format!("bytes {}..{} of {}", place.address, i128::from(place.address) + length, memory.name()),
        };
    };
    let size = element.map(|element| element.bytes() as i128).filter(|size| start % size == 0 && length % size == 0);
    match size.filter(|_| place.memory == Memory::Gm) {
        Some(size) if size == length => format!("`{name}[{}]`", start / size),
        Some(size) => format!("`{name}[{}..{}]`", start / size, (start + length) / size),
        None => format!("bytes {start}..{} of {}", start + length, holder(place)),
    }
}

/// A party's bytes.
pub fn bytes_of(party: &Party) -> String {
    party.place.as_ref().map_or("memory".to_owned(), bytes)
}

/// `block 0 on aiv0: MTE2 writes bytes 0..256 of UB`.
pub fn describe(party: &Party) -> String {
    let (who, bytes, pipe) = (who(party), bytes_of(party), pipe(party.pipe));
    match party.action {
        Action::Load if is_cached(party) => format!("{who} loads {bytes} through its DCache"),
        Action::Store if is_cached(party) => format!("{who} stores to {bytes} through its DCache"),
        Action::Load => format!("{who} loads {bytes}"),
        Action::Store => format!("{who} stores to {bytes}"),
        Action::BypassLoad => format!("{who} loads {bytes} past its DCache"),
        Action::BypassStore => format!("{who} stores to {bytes} past its DCache"),
        Action::Read | Action::Write => format!("{who}: {pipe} {} {bytes}", verb(party)),
        Action::Atomic => format!("{who}: {pipe} updates {bytes} atomically"),
        Action::Fill => format!("{who} brings the line into its DCache"),
        Action::Flush => format!("{who} flushes the line"),
        Action::Set => format!("{who} sets the flag"),
        Action::Wait if party.place.is_some() => format!("{who} polls {bytes}"),
        Action::Wait => format!("{who} waits"),
        Action::Execute => format!("in {who}"),
    }
}
