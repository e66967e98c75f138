//! The calls that a repair names, as this product and this kind of file spell them.

use sim_core::product::Feature;
use sim_core::report::{Party, PipeFlag};
use sim_isa::{CoreKind, ElementType, Pipe};

use super::context::Context;

/// The C++ type of a party's elements.
fn element_type(party: &Party) -> &'static str {
    use ElementType::*;
    match party.place.as_ref().and_then(|place| place.buffer.as_ref()?.element) {
        Some(F16) => "half",
        Some(Bf16) => "bfloat16_t",
        Some(F32) => "float",
        Some(I16) => "int16_t",
        Some(U16) => "uint16_t",
        Some(I32) => "int32_t",
        Some(U32) => "uint32_t",
        Some(I64) => "int64_t",
        Some(U64) => "uint64_t",
        // A buffer of bytes says nothing of the type that the kernel views it as.
        Some(I8 | U8 | Bool | I4) | None => "T",
    }
}

/// `MTE2_V`.
pub fn event(from: Pipe, to: Pipe) -> String {
    format!("{}_{}", from.api_name(), to.api_name())
}

impl Context<'_> {
    /// The call that flushes a party's line, if the product has one.
    pub(super) fn flush(&self, party: &Party) -> Option<String> {
        if self.trace {
            return Some("`Flush`".to_owned());
        }
        let destination = if self.product.has(Feature::FlushDestination) { ", DcciDst::CACHELINE_OUT" } else { "" };
        let arguments = format!("{}, CacheLine::SINGLE_CACHE_LINE{destination}", element_type(party));
        self.product.has(Feature::Flush).then(|| format!("`DataCacheCleanAndInvalid<{arguments}>(tensor[index])`"))
    }

    /// The call that waits for write-backs.
    pub(super) fn data_barrier(&self) -> &'static str {
        if self.trace { "`Dsb`" } else { "`DataSyncBarrier<MemDsbT::DDR>()`" }
    }

    /// The calls that bring a party's store to GM, if the product has them.
    pub(super) fn publish(&self, party: &Party) -> Option<String> {
        let flush = self.flush(party)?;
        Some(if self.product.has(Feature::DataSyncBarrier) {
            format!("{flush}\nand then {}", self.data_barrier())
        } else {
            flush
        })
    }

    /// The call that adds to GM in one step.
    pub(super) fn atomic_add(&self) -> &'static str {
        if self.trace { "`AtomicAdd`" } else { "`SetAtomicAdd` and a copy from UB" }
    }

    /// `call`, one that goes past the DCache, if the product has it for a party's type. It takes only integers.
    fn bypass(&self, call: &str, party: &Party) -> Option<String> {
        match element_type(party) {
            _ if !self.product.has(Feature::BypassAccess) => None,
            "half" | "bfloat16_t" | "float" => None,
            "T" => Some(format!("`{call}` (for integers)")),
            _ => Some(format!("`{call}`")),
        }
    }

    /// The ways to write a party's bytes that leave the rest of the line alone.
    pub(super) fn uncached_write(&self, party: &Party) -> String {
        let copy = self.product.has(Feature::DataCopyPad).then(|| "`DataCopyPad`".to_owned());
        let ways: Vec<_> = self.bypass("WriteGmByPassDCache", party).into_iter().chain(copy).collect();
        match (self.trace, ways.is_empty()) {
            (true, _) => "`BypassStore` or `CopyOut`".to_owned(),
            (false, true) => "`DataCopy` from UB, in whole 32-byte blocks".to_owned(),
            (false, false) => ways.join(" or "),
        }
    }

    /// A way to read a party's bytes that never sees an old copy.
    pub(super) fn uncached_read(&self, party: &Party) -> String {
        let call = if self.trace { Some("`BypassLoad`".to_owned()) } else { self.bypass("ReadGmByPassDCache", party) };
        call.unwrap_or("`DataCopy` into UB".to_owned())
    }

    /// `SetFlag` or `WaitFlag`, as `call` says, for one flag.
    pub(super) fn flag_call(&self, call: &str, PipeFlag { from, to, id }: PipeFlag) -> String {
        if self.trace {
            format!("`{call}({}, {}, {id})`", from.name(), to.name())
        } else {
            format!("`{call}<HardEvent::{}>({id})`", event(from, to))
        }
    }

    /// The instruction that makes `to` wait for `from`, with (1) and (2) for the two accesses.
    pub(super) fn order_pipes(&self, from: Pipe, to: Pipe) -> String {
        let between = |call: &str| format!("put `{call}` between (1) and (2)");
        match (self.trace, from == to) {
            (true, true) => between(&format!("Barrier({})", from.name())),
            (false, true) if from != Pipe::Scalar => between(&format!("PipeBarrier<PIPE_{}>()", from.api_name())),
            (true, false) => {
                let [set, wait] =
                    ["SetFlag", "WaitFlag"].map(|call| self.flag_call(call, PipeFlag { from, to, id: 0 }));
                format!("put {set} after (1) and {wait} before (2)")
            }
            (false, false) if self.product.has(Feature::PipeFlags) && from.has_event_to(to) => {
                let event = format!("HardEvent::{}", event(from, to));
                format!(
                    "put `SetFlag<{event}>(id)` after (1) and `WaitFlag<{event}>(id)` before (2),\n\
                     with `id` from `GetTPipePtr()->FetchEventID({event})`"
                )
            }
            _ => between("PipeBarrier<PIPE_ALL>()"),
        }
    }

    /// The calls that make `second`'s core wait for `first`'s, if the product has any.
    pub(super) fn order_cores(&self, first: &Party, second: &Party) -> Option<String> {
        let mixed = first.core.kind != second.core.kind;
        if self.trace {
            Some("`SyncAll`".to_owned())
        } else if !self.product.has(Feature::CrossCoreFlags) {
            self.product
                .has(Feature::SoftSync)
                .then(|| "`SyncAll(gmWorkspace, ubWorkspace)` or `IBSet` and `IBWait`".into())
        } else if mixed || first.core.kind == CoreKind::Cube {
            let out = if first.core.kind == CoreKind::Cube { Pipe::Fixpipe } else { Pipe::Mte3 };
            let pipe = if first.pipe == Pipe::Scalar { out } else { first.pipe }.api_name();
            let paired = first.core.index / 2 == second.core.index || second.core.index / 2 == first.core.index;
            Some(match (mixed, paired) {
                (true, false) => "`SyncAll<false>()`".to_owned(),
                _ => {
                    format!("`CrossCoreSetFlag<{}, PIPE_{pipe}>(id)` and `CrossCoreWaitFlag(id)`", 2 * u8::from(mixed))
                }
            })
        } else {
            Some("`SyncAll()`".to_owned())
        }
    }
}
