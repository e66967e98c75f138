//! What an operator needs from the place where it runs, so that one operator serves both the CPU and the chip.

mod cpu;
mod npu;

pub use cpu::CpuContext;
pub use npu::{NpuContext, NpuEvent};

use crate::{Address, Result};

/// Memory, ordering and scratch space on one kind of processor. Each thread makes its own context.
///
/// Work runs in the order in which it was asked for on the current stream. It may run later than the call that asked
/// for it, but no later than [`download`](Self::download) or [`finish`](Self::finish) on that stream.
pub trait Context {
    /// A point in a stream. It may be sent to the context of another thread.
    type Event: Send + Sync;

    /// Allocates `bytes` zeroed bytes.
    fn allocate(&mut self, bytes: u64) -> Result<Address>;

    /// Frees an allocation once the work that was asked for so far has ended.
    fn free(&mut self, address: Address) -> Result<()>;

    /// Copies host bytes in.
    fn upload(&mut self, to: Address, from: &[u8]) -> Result<()>;

    /// Waits for the current stream, then copies bytes out to the host.
    fn download(&mut self, to: &mut [u8], from: Address) -> Result<()>;

    /// Copies between allocations.
    fn copy(&mut self, to: Address, from: Address, bytes: u64) -> Result<()>;

    /// Sets `bytes` bytes to `value`.
    fn fill(&mut self, to: Address, value: u8, bytes: u64) -> Result<()>;

    /// Makes this thread's stream number `id` the current one. A context starts on number 0.
    fn switch_to_stream(&mut self, id: usize) -> Result<()>;

    /// Marks the present end of the current stream.
    fn record(&mut self) -> Result<Self::Event>;

    /// Holds later work on the current stream until `event` has passed.
    fn wait(&mut self, event: &Self::Event) -> Result<()>;

    /// Waits for the current stream, and returns its first fault.
    fn finish(&mut self) -> Result<()>;

    /// Lends workspace `slot`, grown to at least `bytes`, to the work that `user` asks for.
    fn with_workspace<T>(
        &mut self,
        slot: usize,
        bytes: u64,
        user: impl FnOnce(&mut Self, Address) -> Result<T>,
    ) -> Result<T>;

    /// Random numbers that depend only on the seed that the context was made with.
    fn random(&mut self) -> &mut fastrand::Rng;
}
