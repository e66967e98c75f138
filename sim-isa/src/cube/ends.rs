//! The two ends of a transfer, and their bytes.

use crate::encoding::{Address, Pointer};
use crate::plan::Work;
use crate::{ElementType, GlobalPort, Memories, Memory};

/// A typed address in any memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Endpoint {
    pub address: Address,
    pub element: ElementType,
}

impl<S, const T: char> From<Pointer<S, T>> for Endpoint {
    fn from(pointer: Pointer<S, T>) -> Self {
        Self { address: pointer.address, element: pointer.element }
    }
}

impl From<Endpoint> for Address {
    fn from(end: Endpoint) -> Self {
        end.address
    }
}

impl Endpoint {
    pub fn memory(&self) -> Memory {
        self.address.memory
    }

    pub fn offset(&self) -> usize {
        self.address.offset as usize
    }

    /// The work of moving `bytes` bytes from here to `destination`.
    pub fn transfer(&self, destination: Endpoint, bytes: usize, bursts: usize, reshapes: bool) -> Work {
        let (from, to) = (self.memory(), destination.memory());
        match bytes {
            0 => Work::None,
            _ => Work::Transfer { from, to, bytes: bytes as u64, bursts: bursts as u64, reshapes },
        }
    }
}

/// The bytes from a source operand onwards.
pub(super) enum Source<'a> {
    Local(&'a [u8], usize),
    Global(&'a dyn GlobalPort, u64),
}

impl<'a> Source<'a> {
    #[inline]
    pub fn bytes(&self, skip: usize, length: usize) -> &'a [u8] {
        match *self {
            Self::Local(memory, start) => &memory[start + skip..][..length],
            Self::Global(port, start) => port.read(start + skip as u64, length),
        }
    }
}

/// The bytes from a destination operand onwards.
pub(super) enum Sink<'a> {
    Local(&'a mut [u8], usize),
    Global(&'a mut dyn GlobalPort, u64),
}

impl Sink<'_> {
    /// Room for `length` bytes, all of which the caller must fill.
    #[inline]
    pub fn bytes(&mut self, skip: usize, length: usize) -> &mut [u8] {
        match self {
            Self::Local(memory, start) => &mut memory[*start + skip..][..length],
            Self::Global(port, start) => port.write(*start + skip as u64, length),
        }
    }
}

/// Opens both ends of a transfer between two different memories.
pub(super) fn open<'a>(memories: &'a mut Memories, from: Endpoint, to: Endpoint) -> (Source<'a>, Sink<'a>) {
    let Memories { local, global, .. } = memories;
    match (from.memory(), to.memory()) {
        (Memory::Gm, memory) => {
            (Source::Global(&**global, from.address.offset), Sink::Local(local.get_mut(memory), to.offset()))
        }
        (memory, Memory::Gm) => {
            (Source::Local(local.get(memory), from.offset()), Sink::Global(&mut **global, to.address.offset))
        }
        (source, destination) => {
            let [source, destination] = local.several([source, destination]);
            (Source::Local(source, from.offset()), Sink::Local(destination, to.offset()))
        }
    }
}
