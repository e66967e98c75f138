//! Checks a core's operations and breaks them into the few actions that the assembler knows.

use super::places::{BufferId, Place, Places, bits};
use super::syntax::Operation;
use crate::system::PipeOperand;
use crate::{ElementType, Pipe};

/// The cross-core flag with which `SyncAll` joins vector cores.
const SYNC_ALL_FLAG: u8 = 14;
/// The flag that `PollCopy` uses between the scalar unit and MTE2: the highest that every product has.
const POLL_FLAG: u8 = 3;
/// How many bytes one repeat of a vector instruction covers.
const VECTOR_BYTES: usize = 256;

/// A flag between two pipes.
pub(super) type Flag = (Pipe, Pipe, u8);

/// One access or intrinsic. Loads leave their result in a register, which `Keep` and `RetryUnless` read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Store(Place, u64),
    Load(Place),
    BypassStore(Place, u64),
    BypassLoad(Place),
    /// Stores the loaded value past the cache, where it causes no hazard.
    Keep(Place),
    /// Starts the operation again unless this value was loaded.
    RetryUnless(u64),
    Flush(Option<Place>),
    Dsb,
    Preload(Place),
    CopyIn {
        from: Place,
        to: Place,
    },
    CopyOut {
        from: Place,
        to: Place,
    },
    AtomicAdd(Option<ElementType>),
    VectorAdd(Place, u64),
    Barrier(PipeOperand),
    Set(Flag),
    Wait(Flag),
    CrossCoreSet {
        mode: u8,
        pipe: Pipe,
        id: u8,
    },
    CrossCoreWait(u8),
}

impl Action {
    /// The place in UB or GM that it reads, if any.
    pub fn source(&self) -> Option<Place> {
        match *self {
            Self::Load(place) | Self::CopyOut { from: place, .. } | Self::VectorAdd(place, _) => Some(place),
            _ => None,
        }
    }
}

/// The actions of `operation`. Any buffers that it implies are added to `places`.
pub(super) fn lower(operation: Operation, places: &mut Places) -> Result<Vec<Action>, String> {
    use Action::*;
    Ok(match operation {
        Operation::Store(place, value) => {
            let place = single(places, &place)?;
            vec![Store(place, bits(value, place.element)?)]
        }
        Operation::Load(place, name) => {
            let place = single(places, &place)?;
            vec![Load(place), Keep(places.loaded_value(name, place.element)?)]
        }
        Operation::BypassStore(place, value) => {
            let place = global(places, &place)?;
            vec![BypassStore(place, bits(value, place.element)?)]
        }
        Operation::BypassLoad(place, name) => {
            let place = single_global(places, &place)?;
            vec![BypassLoad(place), Keep(places.loaded_value(name, place.element)?)]
        }
        Operation::Flush(place) => vec![Flush(Some(single_global(places, &place)?))],
        Operation::FlushAll => vec![Flush(None)],
        Operation::Dsb => vec![Dsb],
        Operation::Preload(place) => vec![Preload(single_global(places, &place)?)],
        Operation::CopyIn(from, to) => {
            let (from, to) = alike(global(places, &from)?, local(places, &to)?)?;
            vec![CopyIn { from, to }]
        }
        Operation::CopyOut(from, to) => {
            let (from, to) = alike(local(places, &from)?, global(places, &to)?)?;
            vec![CopyOut { from, to }]
        }
        Operation::Fill(place, value) => {
            let to = global(places, &place)?;
            vec![CopyOut { from: places.scratch(to, Some(bits(value, to.element)?))?, to }]
        }
        Operation::AtomicAdd(place, value) => {
            let to = global(places, &place)?;
            use ElementType::{Bf16, F16, F32, I8, I16, I32};
            require_type("AtomicAdd", to, &[F16, Bf16, F32, I8, I16, I32])?;
            let from = places.scratch(to, Some(bits(value, to.element)?))?;
            vec![AtomicAdd(Some(to.element)), CopyOut { from, to }, AtomicAdd(None)]
        }
        Operation::VectorAdd(text, value) => {
            let place = local(places, &text)?;
            use ElementType::{F16, F32, I16, I32};
            require_type("VectorAdd", place, &[F16, F32, I16, I32])?;
            if place.bytes() > VECTOR_BYTES {
                let bytes = place.bytes();
                return Err(format!("`{text}` has {bytes} bytes, and VectorAdd takes at most {VECTOR_BYTES}"));
            }
            vec![VectorAdd(place, bits(value, place.element)?)]
        }
        Operation::Barrier(pipe) => vec![Barrier(PipeOperand::of(pipe))],
        Operation::BarrierAll => vec![Barrier(PipeOperand::All)],
        Operation::SetFlag(from, to, id) => vec![Set((from, to, id))],
        Operation::WaitFlag(from, to, id) => vec![Wait((from, to, id))],
        Operation::CrossCoreSet(mode @ 0..=2, pipe, id) => vec![CrossCoreSet { mode, pipe, id }],
        Operation::CrossCoreSet(mode, ..) => return Err(format!("the mode is {mode}, and must be 0, 1 or 2")),
        Operation::CrossCoreWait(id) => vec![CrossCoreWait(id)],
        Operation::SyncAll => vec![
            Barrier(PipeOperand::All),
            CrossCoreSet { mode: 0, pipe: Pipe::Mte3, id: SYNC_ALL_FLAG },
            CrossCoreWait(SYNC_ALL_FLAG),
        ],
        Operation::PollBypass(place, value) => {
            let place = single_global(places, &place)?;
            vec![BypassLoad(place), RetryUnless(bits(value, place.element)?)]
        }
        Operation::PollFlush(place, value) => {
            let place = single_global(places, &place)?;
            vec![Flush(Some(place)), Load(place), RetryUnless(bits(value, place.element)?)]
        }
        Operation::PollCopy(place, value) => {
            let from = single_global(places, &place)?;
            let to = places.scratch(from, None)?;
            let (free, copied) = ((Pipe::Scalar, Pipe::Mte2, POLL_FLAG), (Pipe::Mte2, Pipe::Scalar, POLL_FLAG));
            let retry = RetryUnless(bits(value, from.element)?);
            vec![Set(free), Wait(free), CopyIn { from, to }, Set(copied), Wait(copied), Load(to), retry]
        }
    })
}

fn single(places: &Places, text: &str) -> Result<Place, String> {
    match places.find(text)? {
        place if place.count == 1 => Ok(place),
        place => Err(format!("`{text}` has {} elements, and this operation takes one", place.count)),
    }
}

fn global(places: &Places, text: &str) -> Result<Place, String> {
    match places.find(text)? {
        place if matches!(place.buffer_id, BufferId::Global(_)) => Ok(place),
        _ => Err(format!("`{text}` is local, and a place in GM is needed here")),
    }
}

fn local(places: &Places, text: &str) -> Result<Place, String> {
    match places.find(text)? {
        place if matches!(place.buffer_id, BufferId::Local(_)) => Ok(place),
        _ => Err(format!("`{text}` is in GM, and a buffer with `local: true` is needed here")),
    }
}

fn single_global(places: &Places, text: &str) -> Result<Place, String> {
    global(places, text).and(single(places, text))
}

fn alike(from: Place, to: Place) -> Result<(Place, Place), String> {
    let describe = |place: Place| format!("{}[{}]", place.element.name(), place.count);
    if (from.element, from.count) != (to.element, to.count) {
        return Err(format!("the source is {} but the destination is {}", describe(from), describe(to)));
    }
    Ok((from, to))
}

fn require_type(operation: &str, place: Place, allowed: &[ElementType]) -> Result<(), String> {
    if !allowed.contains(&place.element) {
        let names: Vec<_> = allowed.iter().map(|element| element.name()).collect();
        return Err(format!("{operation} takes {}, not {}", names.join(", "), place.element.name()));
    }
    Ok(())
}
