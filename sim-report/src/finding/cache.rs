//! The hazards of the DCache.

use sim_core::product::DCachePolicy;
use sim_core::report::{ContestedLine, FindingKind, LineGap, Party};
use sim_isa::Pipe;
use sim_launch::Finding;

use super::context::Context;
use super::wording::Wording;
use super::{line, party};
use crate::style::counted;

impl Context<'_> {
    pub(super) fn shared_line(&self, finding: &Finding, line: &ContestedLine, gap: LineGap) -> Wording {
        let (store, other) = (&finding.parties[0], &finding.parties[1]);
        let (size, holder) = (line.place.bytes, party::holder(&line.place));
        let message = match finding.kind {
            kind if kind == FindingKind::FalseSharing => {
                let cores = counted(line.owners.len().max(2) as u64, "core");
                format!("{cores} store to one {size}-byte cache line of {holder}, and can erase each other's bytes")
            }
            _ => format!("writing a cached line back can undo the write to {}", party::bytes_of(other)),
        };
        let why = match gap {
            LineGap::Unordered => {
                "a DCache writes the whole line back, with old values in the bytes that it did not change"
            }
            LineGap::OldCopy => {
                "the line was cached before (2), so (1) changes an old copy, and all of that is written back"
            }
            LineGap::NoFlush if self.product.dcache.policy == DCachePolicy::Masked => {
                "the bytes that (1) stored are still in the DCache at (2), and are written back later"
            }
            LineGap::NoFlush => {
                "the line that (1) changed is still in the DCache at (2), and all of it is written back later"
            }
            LineGap::NoBarrier => "a flush does not wait for its write-back, which can therefore land after (2)",
        };
        Wording::new(message, self.line_repair(store, other, line, gap)).note(why)
    }

    fn line_repair(&self, store: &Party, other: &Party, line: &ContestedLine, gap: LineGap) -> String {
        let bypass = format!("write past the DCache with {}", self.uncached_write(store));
        let one_core = (store.core, store.block) == (other.core, other.block);
        match (gap, self.flush(store), self.publish(store)) {
            (LineGap::NoBarrier, ..) => format!("put {} after the flush", self.data_barrier()),
            (LineGap::OldCopy, Some(flush), _) => format!("after (2) and before (1), drop the old copy with\n{flush}"),
            (LineGap::NoFlush, _, Some(publish)) => {
                format!("after (1) and before (2), write the line back with\n{publish}")
            }
            (LineGap::Unordered, _, Some(publish)) if one_core => format!(
                "if (1) comes first, follow it with {publish};\nif (2) does, make the scalar unit wait for {} and flush the line before (1)",
                party::pipe(other.pipe)
            ),
            _ if one_core => bypass,
            _ if line::has_shared_bytes(line) => format!(
                "some bytes have several writers, so padding and writes past the DCache do not help:\n\
                 give each block whole lines of its own and combine them later,\nor add to shared values with {}",
                self.atomic_add()
            ),
            _ => format!("{},\nor {bypass}; flushing alone does not help", padding(store, line)),
        }
    }

    pub(super) fn stale(&self, write: &Party, load: &Party, fill: Option<&Party>) -> Wording {
        let message = format!("a load of {} can return an old value from the DCache", party::bytes_of(load));
        let cached = if fill.is_some() { "at (3), before (1)" } else { "before (1)" };
        let writer = if write.core == load.core { party::pipe(write.pipe) } else { "another core".to_owned() };
        Wording::new(message, self.refresh(load, "after waiting for (1) and before (2)"))
            .note(format!("the line was cached {cached}, and a write by {writer} does not update that copy"))
    }

    pub(super) fn stale_from_earlier_kernel(&self, load: &Party) -> Wording {
        let message = format!("a load of {} can return a value that an earlier kernel cached", party::bytes_of(load));
        Wording::new(message, self.refresh(load, "before the load"))
            .note("that kernel ended without a flush, so its lines stayed in this core's DCache")
    }

    fn refresh(&self, load: &Party, when: &str) -> String {
        let uncached = format!("read with {}", self.uncached_read(load));
        self.flush(load)
            .map_or(uncached.clone(), |flush| format!("{when}, drop the copy with\n{flush},\nor {uncached}"))
    }

    pub(super) fn unfenced(&self, first: &Party, second: &Party) -> Wording {
        let what = if party::writes(first) { "store to" } else { "load of" };
        let other = if first.core == second.core { party::pipe(second.pipe) } else { "another core".to_owned() };
        let message = format!(
            "the {what} {} can still be under way when {other} {} it",
            party::bytes_of(first),
            party::verb(second)
        );
        Wording::new(message, format!("put {} after (1)", self.data_barrier()))
            .note("an access past the DCache is not ordered with others until that barrier")
    }

    pub(super) fn unflushed(&self, store: &Party, read: Option<&Party>, barrier_only: bool) -> Wording {
        let bytes = party::bytes_of(store);
        let reader = match read {
            None => "the kernel ends".to_owned(),
            Some(read) if read.core == store.core && read.pipe != Pipe::Scalar => {
                format!("{} reads it", party::pipe(read.pipe))
            }
            Some(read) if read.core == store.core => "it is read past the cache".to_owned(),
            Some(_) => "another core reads it".to_owned(),
        };
        if barrier_only {
            let message = format!("the write-back of {bytes} can still be under way when {reader}");
            return Wording::new(message, format!("put {} after the flush", self.data_barrier()))
                .note("a flush starts the write-back, but does not wait for it");
        }
        let bypass = format!("write past the DCache with {}", self.uncached_write(store));
        let help =
            self.publish(store).map_or(bypass.clone(), |calls| format!("follow the store with\n{calls},\nor {bypass}"));
        Wording::new(format!("the store to {bytes} can still be in the DCache when {reader}"), help).note(match read {
            None => "there is no flush at exit, so neither the host nor a later kernel sees the value",
            Some(_) => "barriers and flags order the two, but only a flush brings a scalar store to GM",
        })
    }
}

/// The layout that gives each block lines of its own.
fn padding(store: &Party, line: &ContestedLine) -> String {
    let size = line.place.bytes;
    let stored = store.place.as_ref().map(|place| place.bytes).filter(|bytes| bytes.is_power_of_two() && *bytes <= 8);
    let element = stored.or(line::element_bytes(line)).unwrap_or(1);
    let start = party::offset(&line.place).unwrap_or(0).rem_euclid(size.into()) as u64;
    let shift = match start {
        0 => String::new(),
        _ => format!(", counted from byte {start} of the buffer, where its first whole line starts"),
    };
    let elements = counted(size / element, "element");
    format!("give each block whole lines: start its part at a multiple of {elements} ({size} bytes){shift}")
}
