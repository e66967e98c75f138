//! Instructions whose every result lane depends only on the same lane of each source.

use super::arithmetic::Function;
use super::control::VectorControl;
use super::job::{Job, require};
use super::lanes::{Lanes, MAX_LANES, REPEAT_BYTES};
use super::number::{
    BATCH, Overflow, float_of, integer_of, is_signed, load_floats, load_integers, round_to, store_floats,
    store_integers,
};
use super::overlap::{self, Sharing};
use super::stream::Stream;
use super::table::{Binary, Conversion, Fill, RightShift, Rounding, Unary, WithScalar};
use crate::plan::{Plan, Usage};
use crate::restriction::Breach;
use crate::simd::{map, vectorised};
use crate::{ElementType, Fault, Memories, Memory};

/// Applies a function lane by lane.
pub(super) struct Map<'a> {
    function: Function,
    from: ElementType,
    to: ElementType,
    lanes: Lanes,
    dst: Stream,
    /// Without a left source, each lane's number takes its place.
    left: Option<Stream>,
    right: Option<Stream>,
    /// Takes the place of the right source.
    scalar: Option<u64>,
    control: &'a VectorControl,
}

/// Some lanes that lie side by side in every operand, and the offset of each operand.
#[derive(Clone, Copy)]
struct Batch {
    first_lane: usize,
    lanes: usize,
    dst: usize,
    left: usize,
    right: usize,
}

impl<'a> Map<'a> {
    #[inline]
    fn new(
        function: Function,
        (from, to): (ElementType, ElementType),
        dst: Stream,
        repeat: u8,
        control: &'a VectorControl,
    ) -> Result<Self, Fault> {
        require(from, function.accepts(from, to))?;
        let lanes = control.lanes(from.bits().max(to.bits()), repeat)?;
        Ok(Self { function, from, to, lanes, dst, left: None, right: None, scalar: None, control })
    }

    pub fn binary(function: Function, operands: &Binary, control: &'a VectorControl) -> Result<Self, Fault> {
        let (from, to) = (operands.src0.element, operands.dst.element);
        let dst = Stream::new(operands.dst, to.bits(), operands.dst_block, operands.dst_repeat);
        Ok(Self {
            left: Some(Stream::new(operands.src0, from.bits(), operands.src0_block, operands.src0_repeat)),
            right: Some(Stream::new(operands.src1, from.bits(), operands.src1_block, operands.src1_repeat)),
            ..Self::new(function, (from, to), dst, operands.repeat, control)?
        })
    }

    pub fn unary(function: Function, operands: &Unary, control: &'a VectorControl) -> Result<Self, Fault> {
        let (from, to) = (operands.src.element, operands.dst.element);
        let dst = Stream::new(operands.dst, to.bits(), operands.dst_block, operands.dst_repeat);
        Ok(Self {
            left: Some(Stream::new(operands.src, from.bits(), operands.src_block, operands.src_repeat)),
            ..Self::new(function, (from, to), dst, operands.repeat, control)?
        })
    }

    pub fn with_scalar(function: Function, operands: &WithScalar, control: &'a VectorControl) -> Result<Self, Fault> {
        let WithScalar { dst, src, scalar, repeat, dst_block, src_block, dst_repeat, src_repeat } = *operands;
        let unary = Unary { dst, src, repeat, dst_block, src_block, dst_repeat, src_repeat };
        Ok(Self { scalar: Some(scalar.0), ..Self::unary(function, &unary, control)? })
    }

    pub fn right_shift(operands: &RightShift, control: &'a VectorControl) -> Result<Self, Fault> {
        let RightShift { dst, src, scalar, repeat, dst_block, src_block, dst_repeat, src_repeat, round } = *operands;
        let function =
            if round && is_signed(src.element) { Function::ShiftRightRounding } else { Function::ShiftRight };
        let operands = WithScalar { dst, src, scalar, repeat, dst_block, src_block, dst_repeat, src_repeat };
        Self::with_scalar(function, &operands, control)
    }

    pub fn conversion(operands: &Conversion, control: &'a VectorControl) -> Result<Self, Fault> {
        let Conversion { dst, src, repeat, dst_block, src_block, dst_repeat, src_repeat, rounding } = *operands;
        if rounding == Rounding::Odd && (src.element, dst.element) != (ElementType::F32, ElementType::F16) {
            let allowed = "CAST_ODD only from float to half";
            return Err(Fault::BadOperand { operand: "roundMode", value: rounding as u64, allowed });
        }
        let unary = Unary { dst, src, repeat, dst_block, src_block, dst_repeat, src_repeat };
        Self::unary(Function::Convert(rounding), &unary, control)
    }

    pub fn count(operands: &Fill, control: &'a VectorControl) -> Result<Self, Fault> {
        let element = operands.dst.element;
        let dst = Stream::new(operands.dst, element.bits(), operands.dst_block, operands.dst_repeat);
        let map = Self::new(Function::Add, (element, element), dst, operands.repeat, control)?;
        Ok(Self { scalar: Some(operands.scalar.0), ..map })
    }

    fn sources(&self) -> impl Iterator<Item = &Stream> {
        self.left.iter().chain(&self.right)
    }

    /// Whether the instruction is one run of lanes in which no repeat reads what an earlier one wrote.
    fn is_one_run(&self) -> bool {
        let count = self.lanes.count() as usize;
        let (start, end) = (self.dst.start(0), self.dst.start(0) + self.dst.bytes_of(count));
        let is_safe = |source: &Stream| {
            let (source_start, source_end) = (source.start(0), source.start(0) + source.bytes_of(count));
            end <= source_start || source_end <= start || (start <= source_start && self.dst.bits <= source.bits)
        };
        self.dst.is_dense(&self.lanes) && self.sources().all(|source| source.is_dense(&self.lanes) && is_safe(source))
    }

    /// Hands `compute` every enabled lane in batches: where they lie if they are side by side, else packed in a copy.
    fn traverse(&self, ub: &mut [u8], compute: &mut dyn FnMut(&mut [u8], Batch)) {
        let in_place = |first_lane, lanes, offset: &dyn Fn(&Stream) -> usize| Batch {
            first_lane,
            lanes,
            dst: offset(&self.dst),
            left: self.left.as_ref().map_or(0, offset),
            right: self.right.as_ref().map_or(0, offset),
        };
        if self.is_one_run() {
            let count = self.lanes.count() as usize;
            for first in (0..count).step_by(BATCH) {
                let batch =
                    in_place(first, BATCH.min(count - first), &|stream| stream.start(0) + stream.bytes_of(first));
                compute(ub, batch);
            }
            return;
        }
        let has_no_gaps = self.dst.has_no_gaps() && self.sources().all(Stream::has_no_gaps);
        let mut copy = [0; 3 * REPEAT_BYTES];
        for (repeat, mask) in self.lanes.each() {
            let (first_lane, lanes) = (repeat * self.lanes.width, MAX_LANES - mask.leading_zeros() as usize);
            if has_no_gaps && mask.count_ones() as usize == lanes {
                compute(ub, in_place(first_lane, lanes, &|stream| stream.start(repeat)));
                continue;
            }
            let batch = Batch { first_lane, lanes, dst: 0, left: REPEAT_BYTES, right: 2 * REPEAT_BYTES };
            let old = self.function.reads_destination().then_some(self.dst);
            for (stream, offset) in [(&old, batch.dst), (&self.left, batch.left), (&self.right, batch.right)] {
                if let Some(stream) = stream {
                    stream.fetch(ub, repeat, mask, &mut copy[offset..]);
                }
            }
            compute(&mut copy, batch);
            self.dst.store(ub, repeat, mask, &copy);
        }
    }

    fn rounding(&self) -> Rounding {
        if let Function::Convert(rounding) = self.function { rounding } else { Rounding::Default }
    }

    fn execute_on_floats(&self, ub: &mut [u8], overflow: Overflow) {
        let (from, to, rounding) = (self.from, self.to, self.rounding());
        let (mut a, mut old) = ([0.0; BATCH], [0.0; BATCH]);
        let mut b = [self.scalar.map_or(0.0, |bits| float_of(from, bits)); BATCH];
        self.traverse(ub, &mut |bytes, batch| {
            let (a, b, old) = (&mut a[..batch.lanes], &mut b[..batch.lanes], &mut old[..batch.lanes]);
            match self.left {
                Some(_) => load_floats(from, &bytes[batch.left..], a),
                None => a.iter_mut().zip(batch.first_lane..).for_each(|(value, lane)| *value = lane as f32),
            }
            if self.right.is_some() {
                load_floats(from, &bytes[batch.right..], b);
            }
            if self.function.reads_destination() {
                load_floats(to, &bytes[batch.dst..], old);
            }
            self.function.apply_to_floats(to, overflow, a, b, old);
            if self.right.is_some() && !to.is_float() {
                round_to(from, overflow, a);
            } else if from == to && rounding != Rounding::Default {
                make_whole_floats(rounding, a);
            }
            store_floats(to, rounding, overflow, a, &mut bytes[batch.dst..]);
        });
    }

    fn execute_on_integers(&self, ub: &mut [u8], overflow: Overflow) {
        let (from, to) = (self.from, self.to);
        let (mut a, mut old) = ([0; BATCH], [0; BATCH]);
        let mut b = [self.scalar.map_or(0, |bits| integer_of(from, bits)); BATCH];
        self.traverse(ub, &mut |bytes, batch| {
            let (a, b, old) = (&mut a[..batch.lanes], &mut b[..batch.lanes], &mut old[..batch.lanes]);
            match self.left {
                Some(_) => load_integers(from, &bytes[batch.left..], a),
                None => a.iter_mut().zip(batch.first_lane..).for_each(|(value, lane)| *value = lane as i64),
            }
            if self.right.is_some() {
                load_integers(from, &bytes[batch.right..], b);
            }
            if self.function.reads_destination() {
                load_integers(to, &bytes[batch.dst..], old);
            }
            self.function.apply_to_integers(from, a, b, old);
            if (from, to) == (ElementType::I32, ElementType::F16) {
                self.store_dequantised(overflow, a, &mut bytes[batch.dst..]);
            } else {
                store_integers(to, self.rounding(), overflow, a, &mut bytes[batch.dst..]);
            }
        });
    }

    fn store_dequantised(&self, overflow: Overflow, values: &[i64], bytes: &mut [u8]) {
        let scale = float_of(self.to, self.control.scale);
        let floats = &mut [0.0; BATCH][..values.len()];
        floats.iter_mut().zip(values).for_each(|(float, &value)| *float = value as f32 * scale);
        if self.function == Function::AddDequantiseRelu {
            Function::Relu.apply_to_floats(self.to, overflow, floats, &[], &[]);
        }
        store_floats(self.to, Rounding::Default, overflow, floats, bytes);
    }
}

/// A conversion from float to float, which on the chip never gives -0.
fn make_whole_floats(rounding: Rounding, values: &mut [f32]) {
    vectorised!({
        rounding.make_whole(values);
        map(values, |value| value + 0.0);
    });
}

impl Job for Map<'_> {
    fn overlap(&self) -> Option<Breach> {
        use Function::*;
        let mixes_widths = self.function == Accumulate && self.from != self.to;
        let usual = if mixes_widths { Sharing::Never } else { Sharing::InPlace };
        let accumulates =
            matches!(self.function, Add | Subtract | Multiply | Maximum | Minimum | AddRelu | SubtractRelu)
                && matches!(self.to, ElementType::F16 | ElementType::F32 | ElementType::I32)
                && self.right.is_some_and(|right| right.repeat_stride == 0 || self.dst.repeat_stride == 0);
        let sources = [(self.left, usual), (self.right, if accumulates { Sharing::Accumulating } else { usual })];
        sources.into_iter().find_map(|(source, sharing)| overlap::lanewise(&self.dst, &source?, self.lanes, sharing))
    }

    fn plan(&self, plan: &mut Plan) {
        let mut read =
            |source: &Option<Stream>| source.as_ref().map(|source| source.plan(&self.lanes, Usage::Read, plan));
        let reads = [read(&self.left), read(&self.right)];
        let usage = if self.function.reads_destination() { Usage::Update } else { Usage::Write };
        let write = self.dst.plan(&self.lanes, usage, plan);
        let widest = if self.to.bits() > self.from.bits() { self.to } else { self.from };
        plan.work = self.lanes.work(self.function.class(self.right.is_some()), widest, reads, Some(write));
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let overflow = self.control.overflow(memories, self.from != self.to);
        let ub = memories.local.get_mut(Memory::Ub);
        if self.from.is_float() {
            self.execute_on_floats(ub, overflow);
        } else {
            self.execute_on_integers(ub, overflow);
        }
        Ok(())
    }
}
