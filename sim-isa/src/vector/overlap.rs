//! Finds where the destination of an instruction overlaps a source, repeat by repeat.

use std::ops::Range;

use rangemap::RangeSet;

use super::lanes::Lanes;
use super::stream::Stream;
use crate::restriction::{ACROSS_REPEATS, APART, Breach, OTHER_WIDTH, WITHIN_A_REPEAT, shared};

/// The bytes of each repeat of `stream`.
pub(super) fn bytes_by_repeat(stream: &Stream, lanes: Lanes) -> impl Iterator<Item = Vec<Range<u64>>> {
    lanes.each().map(|(repeat, mask)| {
        let start = stream.start(repeat) as u64;
        stream.pieces(mask).iter().map(|piece| start + piece.start as u64..start + piece.end as u64).collect()
    })
}

/// Bytes that one repeat writes and a later one reads.
pub(super) fn across_repeats(
    writes: impl Iterator<Item = Vec<Range<u64>>>,
    reads: impl Iterator<Item = Vec<Range<u64>>>,
) -> Option<Breach> {
    let mut written = RangeSet::new();
    writes.zip(reads).find_map(|(writes, reads)| {
        let clash = reads.iter().find_map(|read| shared(written.overlapping(read).next()?, read));
        written.extend(writes);
        Some((&ACROSS_REPEATS, clash?))
    })
}

/// What a source may share with a destination that has a result for each of its lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// Each lane's own bytes.
    InPlace,
    /// Those, and one repeat's results may be the next one's source.
    Accumulating,
    /// Nothing.
    Never,
}

pub(super) fn lanewise(dst: &Stream, src: &Stream, lanes: Lanes, sharing: Sharing) -> Option<Breach> {
    let is_same = dst.start(0) == src.start(0) && dst.bits <= src.bits;
    if is_same && sharing != Sharing::Never && dst.is_dense(&lanes) && src.is_dense(&lanes) {
        return None;
    }
    let within = bytes_by_repeat(dst, lanes).zip(bytes_by_repeat(src, lanes)).find_map(|(writes, reads)| {
        let bytes = writes.iter().find_map(|written| reads.iter().find_map(|read| shared(written, read)))?;
        let is_behind = match dst.bits < src.bits {
            true => writes[0].start <= reads[0].start,
            false => writes.last()?.end <= reads.last()?.end,
        };
        match sharing {
            Sharing::Never => Some((&APART, bytes)),
            _ if dst.bits == src.bits => (writes != reads).then_some((&WITHIN_A_REPEAT, bytes)),
            _ => (!is_behind).then_some((&OTHER_WIDTH, bytes)),
        }
    });
    let across = || across_repeats(bytes_by_repeat(dst, lanes), bytes_by_repeat(src, lanes));
    (sharing != Sharing::Accumulating).then(across).flatten().or(within)
}
