//! Which lanes of which repeats take part in an instruction.

use std::ops::Range;

use crate::ElementType;
use crate::plan::{VectorClass, Walk, Work};

/// The size of the unit in which strides count.
pub(super) const BLOCK_BYTES: usize = 32;
/// How many blocks of the widest operand one repeat covers.
pub(super) const REPEAT_BLOCKS: usize = 8;
pub(super) const REPEAT_BYTES: usize = BLOCK_BYTES * REPEAT_BLOCKS;
/// The width of the mask register.
pub(super) const MAX_LANES: usize = 128;

/// The mask that enables lanes 0 to `count - 1`.
#[inline]
pub(super) fn first_lanes(count: usize) -> u128 {
    if count >= MAX_LANES { u128::MAX } else { (1 << count) - 1 }
}

/// The runs of neighbouring lanes in `mask`, lowest first.
#[inline]
pub(super) fn runs(mut mask: u128) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            let start = mask.trailing_zeros() as usize;
            let end = start + (mask >> start).trailing_ones() as usize;
            mask &= !first_lanes(end);
            start..end
        })
    })
}

/// The enabled lanes of every repeat.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes {
    /// Lanes in a repeat, a power of two.
    pub width: usize,
    /// Zero if no lane is enabled.
    pub repeats: u64,
    /// The mask of every repeat but the last.
    pub mask: u128,
    pub last: u128,
}

impl Lanes {
    /// How many elements of `bits` bits a repeat holds.
    #[inline]
    pub fn width_for(bits: usize) -> usize {
        ((REPEAT_BYTES * 8) >> bits.ilog2()).min(MAX_LANES)
    }

    #[inline]
    pub fn masked(width: usize, mask: u128, repeats: u64) -> Self {
        Self { width, repeats: if mask == 0 { 0 } else { repeats }, mask, last: mask }
    }

    #[inline]
    pub fn all(width: usize, repeats: u64) -> Self {
        Self::masked(width, first_lanes(width), repeats)
    }

    /// The first `count` lanes.
    #[inline]
    pub fn counted(width: usize, count: u64) -> Self {
        let in_last = (count.wrapping_sub(1) as usize & (width - 1)) + 1;
        Self { last: first_lanes(in_last), ..Self::all(width, (count + width as u64 - 1) >> width.ilog2()) }
    }

    /// One lane for each `group` lanes, enabled if any of them is.
    pub fn grouped(&self, group: usize) -> Self {
        let shrink = |mask| {
            runs(mask).fold(0, |groups, run| {
                groups | (first_lanes(run.end.div_ceil(group)) & !first_lanes(run.start / group))
            })
        };
        Self { width: self.width / group, repeats: self.repeats, mask: shrink(self.mask), last: shrink(self.last) }
    }

    #[inline]
    pub fn count(&self) -> u64 {
        match self.repeats {
            0 => 0,
            1 => self.last.count_ones().into(),
            repeats => (repeats - 1) * u64::from(self.mask.count_ones()) + u64::from(self.last.count_ones()),
        }
    }

    /// The mask of the first repeat, which no other exceeds.
    #[inline]
    pub fn widest(&self) -> u128 {
        if self.repeats > 1 { self.mask } else { self.last }
    }

    /// Whether the enabled lanes are the first so many, counted through all repeats.
    #[inline]
    pub fn are_leading(&self) -> bool {
        self.last & self.last.wrapping_add(1) == 0 && (self.repeats <= 1 || self.mask == first_lanes(self.width))
    }

    /// Each repeat's number and mask.
    #[inline]
    pub fn each(self) -> impl Iterator<Item = (usize, u128)> {
        (0..self.repeats)
            .map(move |repeat| (repeat as usize, if repeat + 1 == self.repeats { self.last } else { self.mask }))
    }

    /// What an instruction over these lanes costs.
    #[inline]
    pub fn work(
        &self,
        class: VectorClass,
        element: ElementType,
        reads: [Option<Walk>; 2],
        write: Option<Walk>,
    ) -> Work {
        match self.repeats {
            0 => Work::None,
            repeats => Work::Vector { class, element, repeats, lanes: self.count(), reads, write },
        }
    }
}
