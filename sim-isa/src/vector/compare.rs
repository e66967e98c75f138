//! Comparisons, which give one bit a lane.

use super::control::VectorControl;
use super::job::{Job, require};
use super::lanes::{Lanes, MAX_LANES, REPEAT_BYTES, first_lanes};
use super::number::{float_of, integer_of, load_floats, load_integers};
use super::overlap;
use super::results::Register;
use super::stream::Stream;
use super::table::{Comparison, RegisterComparison, Relation, ScalarComparison};
use crate::encoding::Address;
use crate::plan::{Access, Plan, Usage, VectorClass};
use crate::restriction::Breach;
use crate::simd::vectorised;
use crate::{ElementType, Fault, Memories, Memory};

/// The second source of a comparison or selection.
#[derive(Clone, Copy)]
pub(super) enum SecondSource {
    Tensor(Stream),
    Scalar(u64),
}

impl SecondSource {
    pub fn stream(&self) -> Option<&Stream> {
        if let Self::Tensor(stream) = self { Some(stream) } else { None }
    }
}

pub(super) struct Compare {
    element: ElementType,
    relation: Relation,
    lanes: Lanes,
    left: Stream,
    right: SecondSource,
    /// `None` stands for the compare mask.
    dst: Option<Address>,
}

fn compared_lanes(element: ElementType, repeat: u8, masked: bool, control: &VectorControl) -> Result<Lanes, Fault> {
    require(element, matches!(element.bits(), 16 | 32) && element != ElementType::Bf16)?;
    let lanes = control.lanes(element.bits(), repeat)?;
    let repeats = if control.count()?.is_some() { lanes.repeats } else { repeat.into() };
    Ok(if masked { lanes } else { Lanes::all(lanes.width, repeats) })
}

impl Compare {
    pub fn tensors(operands: &Comparison, control: &VectorControl) -> Result<Self, Fault> {
        let element = operands.src0.element;
        let right = Stream::new(operands.src1, element.bits(), operands.src1_block, operands.src1_repeat);
        Ok(Self {
            element,
            relation: operands.relation,
            lanes: compared_lanes(element, operands.repeat, operands.masked, control)?,
            left: Stream::new(operands.src0, element.bits(), operands.src0_block, operands.src0_repeat),
            right: SecondSource::Tensor(right),
            dst: Some(operands.dst.address),
        })
    }

    pub fn with_scalar(operands: &ScalarComparison, control: &VectorControl) -> Result<Self, Fault> {
        let element = operands.src.element;
        Ok(Self {
            element,
            relation: operands.relation,
            lanes: compared_lanes(element, operands.repeat, operands.masked, control)?,
            left: Stream::new(operands.src, element.bits(), operands.src_block, operands.src_repeat),
            right: SecondSource::Scalar(operands.scalar.0),
            dst: Some(operands.dst.address),
        })
    }

    pub fn to_register(operands: &RegisterComparison, control: &VectorControl) -> Result<Self, Fault> {
        let element = operands.src0.element;
        let lanes = compared_lanes(element, 1, true, control)?;
        Ok(Self {
            element,
            relation: operands.relation,
            lanes: Lanes::masked(lanes.width, lanes.widest(), lanes.repeats.min(1)),
            left: Stream::new(operands.src0, element.bits(), operands.src0_block, 0u8),
            right: SecondSource::Tensor(Stream::new(operands.src1, element.bits(), operands.src1_block, 0u8)),
            dst: None,
        })
    }

    /// Each repeat stores all its bits, whatever the mask.
    fn bit_stream(&self, dst: Address) -> Stream {
        Stream::packed(dst, 1, self.lanes.width / 8)
    }

    fn run<T: Copy + Default + PartialOrd>(
        &self,
        memories: &mut Memories,
        load: fn(ElementType, &[u8], &mut [T]),
        scalar_of: fn(ElementType, u64) -> T,
    ) {
        let width = self.lanes.width;
        let scalar =
            if let SecondSource::Scalar(bits) = self.right { scalar_of(self.element, bits) } else { T::default() };
        let (mut left, mut right, mut packed) = ([T::default(); MAX_LANES], [scalar; MAX_LANES], [0; REPEAT_BYTES]);
        for (repeat, mask) in self.lanes.each() {
            let ub = memories.local.get_mut(Memory::Ub);
            for (stream, values) in [(Some(&self.left), &mut left), (self.right.stream(), &mut right)] {
                if let Some(stream) = stream {
                    stream.fetch(ub, repeat, mask, &mut packed);
                    load(self.element, &packed, &mut values[..width]);
                }
            }
            let bits = self.relation.test(&left[..width], &right[..width]) & mask;
            match self.dst {
                Some(dst) => self.bit_stream(dst).store(ub, repeat, first_lanes(width), &bits.to_le_bytes()),
                None => Register::CompareMask.write(memories, bits),
            }
        }
    }
}

impl Relation {
    fn test<T: Copy + PartialOrd>(self, left: &[T], right: &[T]) -> u128 {
        let less = matches!(self, Self::Less | Self::LessOrEqual | Self::NotEqual);
        let equal = matches!(self, Self::Equal | Self::LessOrEqual | Self::GreaterOrEqual);
        let greater = matches!(self, Self::Greater | Self::GreaterOrEqual | Self::NotEqual);
        let mut answers = [0u8; MAX_LANES];
        vectorised!({
            for ((answer, &a), &b) in answers.iter_mut().zip(left).zip(right) {
                *answer = u8::from(less & (a < b) | equal & (a == b) | greater & (a > b));
            }
        });
        // The product moves the lowest bit of each of eight bytes into the top byte.
        let pack = |eight: [u8; 8]| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u128::from_le_bytes(std::array::from_fn(|byte| pack(answers.as_chunks().0[byte])))
    }
}

impl Job for Compare {
    fn overlap(&self) -> Option<Breach> {
        let (bits, all) = (self.bit_stream(self.dst?), Lanes::all(self.lanes.width, self.lanes.repeats));
        [&self.left].into_iter().chain(self.right.stream()).find_map(|source| {
            overlap::across_repeats(overlap::bytes_by_repeat(&bits, all), overlap::bytes_by_repeat(source, self.lanes))
        })
    }

    fn plan(&self, plan: &mut Plan) {
        let reads = [Some(&self.left), self.right.stream()]
            .map(|stream| stream.map(|stream| stream.plan(&self.lanes, Usage::Read, plan)));
        match self.dst {
            Some(dst) => {
                _ = self.bit_stream(dst).plan(&Lanes::all(self.lanes.width, self.lanes.repeats), Usage::Write, plan)
            }
            None if self.lanes.repeats > 0 => Register::CompareMask.plan(Usage::Write, plan),
            None => {}
        }
        plan.work = self.lanes.work(VectorClass::Compare, self.element, reads, None);
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        if self.element.is_float() {
            self.run(memories, load_floats, float_of);
        } else {
            self.run(memories, load_integers, integer_of);
        }
        Ok(())
    }
}

/// Copies between UB and the compare mask.
pub(super) struct MoveMask {
    pub bits: Address,
    /// Whether the register is the destination.
    pub load: bool,
}

impl Job for MoveMask {
    fn plan(&self, plan: &mut Plan) {
        let (in_ub, in_register) = if self.load { (Usage::Read, Usage::Write) } else { (Usage::Write, Usage::Read) };
        plan.touch(Access::new(self.bits, in_ub, 16).aligned_to(16));
        Register::CompareMask.plan(in_register, plan);
        plan.work = Lanes::all(8, 1).work(VectorClass::Move, ElementType::U16, [None; 2], None);
    }

    fn execute(&self, memories: &mut Memories) -> Result<(), Fault> {
        let held = Register::CompareMask.read(memories);
        let bytes = &mut memories.local.get_mut(Memory::Ub)[self.bits.offset as usize..].as_chunks_mut().0[0];
        if self.load {
            let bits = u128::from_le_bytes(*bytes);
            Register::CompareMask.write(memories, bits);
        } else {
            *bytes = held.to_le_bytes();
        }
        Ok(())
    }
}
