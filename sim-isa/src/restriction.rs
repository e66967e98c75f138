//! The restrictions that the vendor's reference puts on the operands of single instructions.

use std::ops::Range;

use crate::Memory;
use crate::plan::{Access, Plan, Usage};

/// A documented restriction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Restriction {
    /// What must hold.
    pub rule: &'static str,
    /// What is so instead. `<bytes>` stands for those of the [`Breach`].
    pub found: &'static str,
    /// Whether it is about overlap.
    pub is_overlap: bool,
    /// Whether the result can be wrong for it.
    pub is_harmful: bool,
}

/// A restriction that an operation breaks, and the bytes of UB where it does.
pub type Breach = (&'static Restriction, Range<u64>);

const fn overlap(rule: &'static str, found: &'static str) -> Restriction {
    Restriction { rule, found, is_overlap: true, is_harmful: true }
}

pub(crate) const WITHIN_A_REPEAT: Restriction = overlap(
    "within a repeat, the destination and a source must be the same bytes or have none in common",
    "the destination and a source overlap in part, at <bytes>",
);
pub(crate) const OTHER_WIDTH: Restriction = Restriction {
    is_harmful: false,
    ..overlap(
        "results of another width must not lie on sources that their repeat has yet to read",
        "results land on <bytes>, where later lanes have their source",
    )
};
pub(crate) const ACROSS_REPEATS: Restriction = overlap(
    "no repeat may write what a later one reads, except that `Add`, `Sub`, `Mul`, `Max`, `Min`, `AddRelu` and `SubRelu` \
     may gather a result in `src1` with a repeat stride of 0",
    "one repeat writes <bytes>, which a later one reads",
);
pub(crate) const APART: Restriction =
    overlap("the destination must not overlap a source", "the destination and a source share <bytes>");
pub(crate) const COPIED_UPWARD: Restriction =
    overlap("the destination must not start inside the source", "it overwrites <bytes> before it has read them");
pub(crate) const BLOCK_STRIDE: Restriction = Restriction {
    rule: "`dstBlkStride` must not be 0",
    found: "`dstBlkStride` is 0, so all blocks of a repeat land on <bytes>",
    is_overlap: false,
    is_harmful: true,
};
pub(crate) const WHOLE_ITEMS: Restriction = Restriction {
    rule: "each offset counts bytes, and must be a multiple of the size of what it moves",
    found: "an offset leads to <bytes>, which is not aligned",
    is_overlap: false,
    is_harmful: true,
};

/// What the offsets of a gather or scatter lead to.
#[derive(Clone, Debug)]
pub struct Indexing {
    /// The bytes of the item that lies furthest into UB.
    pub furthest: Range<u64>,
    /// A restriction that they break.
    pub breach: Option<Breach>,
}

/// The bytes that two ranges share.
#[inline]
pub(crate) fn shared(one: &Range<u64>, other: &Range<u64>) -> Option<Range<u64>> {
    Some(one.start.max(other.start)..one.end.min(other.end)).filter(|both| !both.is_empty())
}

#[inline]
fn hull(access: &Access) -> Range<u64> {
    access.start()..access.start() + (access.rows - 1) * access.stride + access.bytes
}

fn runs(access: &Access) -> impl Iterator<Item = Range<u64>> + use<> {
    let Access { bytes, stride, rows, .. } = *access;
    let start = access.start();
    (0..rows).map(move |row| start + row * stride..start + row * stride + bytes)
}

/// The pairs of a write and a read of UB in `plan` that come near each other.
#[inline]
pub(crate) fn meetings(plan: &Plan) -> impl Iterator<Item = (&Access, &Access)> {
    let in_ub = || plan.accesses.iter().filter(|access| access.operand.memory == Memory::Ub);
    in_ub().filter(|write| write.usage.writes()).flat_map(move |write| {
        let meets = move |read: &&Access| {
            matches!(read.usage, Usage::Read | Usage::ReadIndices) && shared(&hull(write), &hull(read)).is_some()
        };
        in_ub().filter(meets).map(move |read| (write, read))
    })
}

/// The first bytes that both have.
fn collision(write: &Access, read: &Access) -> Option<Range<u64>> {
    runs(write).find_map(|written| runs(read).find_map(|read| shared(&written, &read)))
}

/// For an operation whose operands must be apart.
pub(crate) fn apart(plan: &Plan) -> Option<Breach> {
    let mut certain = meetings(plan).filter(|(write, _)| write.usage != Usage::MayWrite);
    Some((&APART, certain.find_map(|(write, read)| collision(write, read))?))
}

/// For an operation that works from low addresses to high ones.
pub(crate) fn downward(plan: &Plan) -> Option<Breach> {
    let mut upward =
        meetings(plan).filter(|(write, read)| read.usage == Usage::Read && write.operand.offset > read.operand.offset);
    Some((&COPIED_UPWARD, upward.find_map(|(write, read)| collision(write, read))?))
}
