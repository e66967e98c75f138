//! Reductions over pairs, blocks and repeats. Each is a binary tree of neighbours that rounds at every level.

use super::arithmetic::{maximum, minimum};
use super::control::VectorControl;
use super::job::{Job, require_float};
use super::lanes::{Lanes, MAX_LANES, REPEAT_BLOCKS, REPEAT_BYTES, first_lanes, runs};
use super::number::{Overflow, load_floats, round_to, store_floats};
use super::overlap;
use super::results::Register;
use super::stream::Stream;
use super::table::{GroupReduction, Order, RepeatSearch, RepeatSum, Rounding};
use crate::encoding::Pointer;
use crate::encoding::space::Ub;
use crate::plan::{Plan, Usage, VectorClass};
use crate::restriction::Breach;
use crate::simd::vectorised;
use crate::{ElementType, Fault, Memories, Memory};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fold {
    Sum,
    Maximum,
    Minimum,
}

impl Fold {
    /// What a disabled lane counts as.
    fn identity(self) -> f32 {
        match self {
            Self::Sum => -0.0,
            Self::Maximum => f32::NEG_INFINITY,
            Self::Minimum => f32::INFINITY,
        }
    }

    /// One level of the tree.
    fn pairs(self, values: &[f32], results: &mut [f32]) {
        #[inline(always)]
        fn each(values: &[f32], results: &mut [f32], fold: impl Fn(f32, f32) -> f32) {
            results.iter_mut().zip(values.as_chunks().0).for_each(|(result, &[a, b])| *result = fold(a, b));
        }
        vectorised!(match self {
            Self::Sum => each(values, results, |a, b| a + b),
            Self::Maximum => each(values, results, maximum),
            Self::Minimum => each(values, results, minimum),
        });
    }
}

/// Where the results go.
#[derive(Clone, Copy)]
enum Output {
    /// One for each group with an enabled lane, or with `fill` for every group.
    Groups { dst: Stream, fill: bool },
    /// One for each repeat with its lane, and the best of all in a register.
    Search { dst: Stream, order: Order },
    /// Added up in the accumulator, in the order of the repeats.
    Accumulator,
}

pub(super) struct Reduction<'a> {
    fold: Fold,
    class: VectorClass,
    element: ElementType,
    lanes: Lanes,
    src: Stream,
    /// How many lanes make one result.
    group: usize,
    output: Output,
    control: &'a VectorControl,
}

/// A destination that takes `results` results of `bytes` bytes each from a repeat.
fn destination(dst: Pointer<Ub>, bytes: usize, results: usize, stride: u16) -> Stream {
    Stream::packed(dst, bytes * 8, bytes * results * usize::from(stride)).aligned_to((bytes * results).min(32))
}

impl<'a> Reduction<'a> {
    /// Reduces `repeat_groups` groups a repeat, a number that it derives from the lanes in one.
    fn new(
        (fold, class): (Fold, VectorClass),
        operands: &GroupReduction,
        repeat_groups: fn(usize) -> usize,
        control: &'a VectorControl,
    ) -> Result<Self, Fault> {
        let element = require_float(operands.src.element)?;
        let lanes = control.lanes(element.bits(), operands.repeat)?;
        let groups = repeat_groups(lanes.width);
        let dst = destination(operands.dst, element.bytes(), groups, operands.dst_repeat);
        let src = Stream::new(operands.src, element.bits(), operands.src_block, operands.src_repeat);
        let output = Output::Groups { dst, fill: operands.fill };
        Ok(Self { fold, class, element, lanes, src, group: lanes.width / groups, output, control })
    }

    pub fn pairs(operands: &GroupReduction, control: &'a VectorControl) -> Result<Self, Fault> {
        Self::new((Fold::Sum, VectorClass::PairReduce), operands, |width| width / 2, control)
    }

    pub fn blocks(fold: Fold, operands: &GroupReduction, control: &'a VectorControl) -> Result<Self, Fault> {
        Self::new((fold, VectorClass::BlockReduce), operands, |_| REPEAT_BLOCKS, control)
    }

    pub fn sum(operands: &RepeatSum, control: &'a VectorControl) -> Result<Self, Fault> {
        let RepeatSum { dst, src, repeat, dst_repeat, src_block, src_repeat, accumulate } = *operands;
        let operands = GroupReduction { dst, src, repeat, dst_repeat, src_block, src_repeat, fill: false };
        let each = Self::new((Fold::Sum, VectorClass::RepeatReduce), &operands, |_| 1, control)?;
        Ok(if accumulate { Self { output: Output::Accumulator, ..each } } else { each })
    }

    pub fn search(fold: Fold, operands: &RepeatSearch, control: &'a VectorControl) -> Result<Self, Fault> {
        let RepeatSearch { dst, src, repeat, dst_repeat, src_block, src_repeat, order } = *operands;
        let operands = GroupReduction { dst, src, repeat, dst_repeat, src_block, src_repeat, fill: false };
        let each = Self::new((fold, VectorClass::RepeatReduce), &operands, |_| 1, control)?;
        let bytes = match order {
            Order::ValueIndex | Order::IndexValue => 2 * each.element.bytes(),
            Order::Value => each.element.bytes(),
            Order::Index => 4,
        };
        Ok(Self { output: Output::Search { dst: destination(dst, bytes, 1, dst_repeat), order }, ..each })
    }

    /// The results that are stored.
    fn stored(&self) -> Lanes {
        let enabled = self.lanes.grouped(self.group);
        match self.output {
            Output::Groups { fill: true, .. } => Lanes::all(enabled.width, enabled.repeats),
            _ => enabled,
        }
    }

    /// Fills `values` with one repeat's lanes, the disabled ones made harmless.
    fn load(&self, ub: &[u8], (repeat, mask): (usize, u128), values: &mut [f32]) {
        let mut packed = [0; REPEAT_BYTES];
        self.src.fetch(ub, repeat, mask, &mut packed);
        load_floats(self.element, &packed, values);
        runs(!mask & first_lanes(values.len())).for_each(|run| values[run].fill(self.fold.identity()));
    }

    /// Folds each group of the leaves at the start of `tree`. The levels follow the leaves; the last is returned.
    fn climb<'t>(&self, tree: &'t mut [f32], overflow: Overflow) -> &'t mut [f32] {
        let (mut level, mut rest) = tree.split_at_mut(self.lanes.width);
        for _ in 0..self.group.ilog2() {
            let (next, after) = rest.split_at_mut(level.len() / 2);
            self.fold.pairs(level, next);
            if self.fold == Fold::Sum {
                round_to(self.element, overflow, next);
            }
            (level, rest) = (next, after);
        }
        level
    }

    fn bits_of(&self, value: f32, overflow: Overflow) -> u64 {
        let mut bytes = [0; 8];
        store_floats(self.element, Rounding::Default, overflow, &mut [value], &mut bytes);
        u64::from_le_bytes(bytes)
    }

    fn store_groups(&self, dst: &Stream, ub: &mut [u8], overflow: Overflow) {
        let (mut tree, mut packed) = ([0.0; 2 * MAX_LANES], [0; REPEAT_BYTES]);
        let enabled = self.lanes.grouped(self.group);
        let filler = match self.fold {
            Fold::Sum => 0.0,
            _ if self.element == ElementType::F16 => super::rounding::HALF_MAX.copysign(self.fold.identity()),
            _ => self.fold.identity(),
        };
        for ((pass, (_, enabled)), (repeat, stored)) in self.lanes.each().zip(enabled.each()).zip(self.stored().each())
        {
            self.load(ub, pass, &mut tree[..self.lanes.width]);
            let results = self.climb(&mut tree, overflow);
            runs(stored & !enabled).for_each(|run| results[run].fill(filler));
            store_floats(self.element, Rounding::Default, overflow, results, &mut packed);
            dst.store(ub, repeat, stored, &packed);
        }
    }

    /// Returns the contents of the extreme register. Of equal lanes the first wins.
    fn store_searches(&self, dst: &Stream, order: Order, ub: &mut [u8], overflow: Overflow) -> u64 {
        let mut tree = [0.0; 2 * MAX_LANES];
        let mut overall: Option<(f32, usize)> = None;
        let same = |a: f32, b: f32| a == b || (a.is_nan() && b.is_nan());
        for (repeat, mask) in self.lanes.each() {
            self.load(ub, (repeat, mask), &mut tree[..self.lanes.width]);
            let best = self.climb(&mut tree, overflow)[0];
            let lane = runs(mask).flatten().find(|&lane| same(tree[lane], best)).unwrap_or(0);
            let (value, index) = (self.bits_of(best, overflow), lane as u64);
            let record = match order {
                Order::ValueIndex => value | index << self.element.bits(),
                Order::IndexValue => index | value << self.element.bits(),
                Order::Value => value,
                Order::Index => index,
            };
            dst.store(ub, repeat, 1, &record.to_le_bytes());
            let better = |held| if self.fold == Fold::Maximum { maximum(held, best) } else { minimum(held, best) };
            if overall.is_none_or(|(held, _)| !same(held, better(held))) {
                overall = Some((best, repeat * self.lanes.width + lane));
            }
        }
        overall.map_or(0, |(value, lane)| self.bits_of(value, overflow) | (lane as u64) << 32)
    }

    fn accumulate(&self, ub: &[u8], overflow: Overflow) -> u64 {
        let (mut tree, mut total) = ([0.0; 2 * MAX_LANES], [Fold::Sum.identity()]);
        for pass in self.lanes.each() {
            self.load(ub, pass, &mut tree[..self.lanes.width]);
            total[0] += self.climb(&mut tree, overflow)[0];
            round_to(self.element, overflow, &mut total);
        }
        self.bits_of(total[0], overflow)
    }
}

impl Job for Reduction<'_> {
    fn overlap(&self) -> Option<Breach> {
        let (Output::Groups { dst, .. } | Output::Search { dst, .. }) = &self.output else { return None };
        overlap::across_repeats(
            overlap::bytes_by_repeat(dst, self.stored()),
            overlap::bytes_by_repeat(&self.src, self.lanes),
        )
    }

    fn plan(&self, plan: &mut Plan) {
        if self.lanes.repeats == 0 {
            return;
        }
        let read = self.src.plan(&self.lanes, Usage::Read, plan);
        if let Output::Groups { dst, .. } | Output::Search { dst, .. } = &self.output {
            dst.plan(&self.stored(), Usage::Write, plan);
        }
        match self.output {
            Output::Groups { .. } => {}
            Output::Search { .. } => Register::Extreme.plan(Usage::Write, plan),
            Output::Accumulator => Register::Accumulator.plan(Usage::Write, plan),
        }
        plan.work = self.lanes.work(self.class, self.element, [Some(read), None], None);
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        if self.lanes.repeats == 0 {
            return Ok(());
        }
        let overflow = self.control.overflow(memories, false);
        let ub = memories.local.get_mut(Memory::Ub);
        match &self.output {
            Output::Groups { dst, .. } => self.store_groups(dst, ub, overflow),
            Output::Search { dst, order } => {
                let extreme = self.store_searches(dst, *order, ub, overflow);
                Register::Extreme.write(memories, extreme.into());
            }
            Output::Accumulator => {
                let total = self.accumulate(ub, overflow);
                Register::Accumulator.write(memories, total.into());
            }
        }
        Ok(())
    }
}
