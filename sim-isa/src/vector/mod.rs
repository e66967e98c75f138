//! The vector instructions.
//!
//! An instruction and the control registers make a `Job`, which both plans and executes. Most jobs are described by
//! `Lanes`, which say what the mask enables, and a `Stream` for each operand, which says where the lanes lie.

mod arithmetic;
mod compact;
mod compare;
mod control;
mod copy;
mod effect;
mod elementary;
mod elementwise;
mod gather;
mod job;
mod lanes;
mod number;
mod overlap;
mod reduce;
mod requantise;
mod restrictions;
mod results;
mod rounding;
mod select;
mod sort;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod transpose;

pub use control::VectorControl;
pub use table::*;

use self::arithmetic::Function;
use self::elementwise::Map;
use self::job::Job;
use self::reduce::{Fold, Reduction};
use crate::plan::Plan;
use crate::{Fault, Memories};

impl VectorInstruction {
    pub(crate) fn plan(&self, control: &VectorControl, plan: &mut Plan) -> Result<(), Fault> {
        self.with_job(control, &mut |job| {
            job.plan(plan);
            Ok(())
        })
    }

    pub(crate) fn execute(&self, control: &VectorControl, memories: &mut Memories) -> Result<(), Fault> {
        self.with_job(control, &mut |job| job.execute(memories))
    }

    /// A callback, since jobs differ in size and must not be boxed.
    fn with_job(
        &self,
        control: &VectorControl,
        run: &mut dyn FnMut(&dyn Job) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match self {
            Self::Add(operands) => run(&Map::binary(Function::Add, operands, control)?),
            Self::Subtract(operands) => run(&Map::binary(Function::Subtract, operands, control)?),
            Self::Multiply(operands) => run(&Map::binary(Function::Multiply, operands, control)?),
            Self::Divide(operands) => run(&Map::binary(Function::Divide, operands, control)?),
            Self::Maximum(operands) => run(&Map::binary(Function::Maximum, operands, control)?),
            Self::Minimum(operands) => run(&Map::binary(Function::Minimum, operands, control)?),
            Self::And(operands) => run(&Map::binary(Function::And, operands, control)?),
            Self::Or(operands) => run(&Map::binary(Function::Or, operands, control)?),
            Self::AddRelu(operands) => run(&Map::binary(Function::AddRelu, operands, control)?),
            Self::SubtractRelu(operands) => run(&Map::binary(Function::SubtractRelu, operands, control)?),
            Self::MultiplyAccumulate(operands) => run(&Map::binary(Function::Accumulate, operands, control)?),
            Self::MultiplyAdd(operands) => run(&Map::binary(Function::MultiplyAdd, operands, control)?),
            Self::MultiplyAddRelu(operands) => run(&Map::binary(Function::MultiplyAddRelu, operands, control)?),
            Self::AddDequantiseRelu(operands) => run(&Map::binary(Function::AddDequantiseRelu, operands, control)?),

            Self::Exp(operands) => run(&Map::unary(Function::Exp, operands, control)?),
            Self::Ln(operands) => run(&Map::unary(Function::Ln, operands, control)?),
            Self::Absolute(operands) => run(&Map::unary(Function::Absolute, operands, control)?),
            Self::Reciprocal(operands) => run(&Map::unary(Function::Reciprocal, operands, control)?),
            Self::Sqrt(operands) => run(&Map::unary(Function::Sqrt, operands, control)?),
            Self::ReciprocalSqrt(operands) => run(&Map::unary(Function::ReciprocalSqrt, operands, control)?),
            Self::Relu(operands) => run(&Map::unary(Function::Relu, operands, control)?),
            Self::Not(operands) => run(&Map::unary(Function::Not, operands, control)?),
            Self::Convert(operands) => run(&Map::conversion(operands, control)?),
            Self::Requantise(operands) => run(&requantise::Requantise::new(operands, control)?),

            Self::AddScalar(operands) => run(&Map::with_scalar(Function::Add, operands, control)?),
            Self::MultiplyScalar(operands) => run(&Map::with_scalar(Function::Multiply, operands, control)?),
            Self::MaximumScalar(operands) => run(&Map::with_scalar(Function::Maximum, operands, control)?),
            Self::MinimumScalar(operands) => run(&Map::with_scalar(Function::Minimum, operands, control)?),
            Self::LeakyRelu(operands) => run(&Map::with_scalar(Function::LeakyRelu, operands, control)?),
            Self::Axpy(operands) => run(&Map::with_scalar(Function::Accumulate, operands, control)?),
            Self::ShiftLeft(operands) => run(&Map::with_scalar(Function::ShiftLeft, operands, control)?),
            Self::ShiftRight(operands) => run(&Map::right_shift(operands, control)?),
            Self::Duplicate(operands) => run(&copy::Duplicate::new(operands, control)?),
            Self::Count(operands) => run(&Map::count(operands, control)?),

            Self::Compare(operands) => run(&compare::Compare::tensors(operands, control)?),
            Self::CompareScalar(operands) => run(&compare::Compare::with_scalar(operands, control)?),
            Self::CompareToRegister(operands) => run(&compare::Compare::to_register(operands, control)?),
            Self::LoadCompareMask(operands) => run(&compare::MoveMask { bits: operands.bits.address, load: true }),
            Self::StoreCompareMask(operands) => run(&compare::MoveMask { bits: operands.bits.address, load: false }),
            Self::SelectByRegister(operands) => run(&select::Select::by_register(operands, control)?),
            Self::Select(operands) => run(&select::Select::new(operands, control)?),

            Self::SumRepeats(operands) => run(&Reduction::sum(operands, control)?),
            Self::MaximumOfRepeats(operands) => run(&Reduction::search(Fold::Maximum, operands, control)?),
            Self::MinimumOfRepeats(operands) => run(&Reduction::search(Fold::Minimum, operands, control)?),
            Self::SumBlocks(operands) => run(&Reduction::blocks(Fold::Sum, operands, control)?),
            Self::MaximumOfBlocks(operands) => run(&Reduction::blocks(Fold::Maximum, operands, control)?),
            Self::MinimumOfBlocks(operands) => run(&Reduction::blocks(Fold::Minimum, operands, control)?),
            Self::SumPairs(operands) => run(&Reduction::pairs(operands, control)?),

            Self::Copy(operands) => run(&copy::CopyLanes::new(operands, control)?),
            Self::Broadcast(operands) => run(&copy::FillBlocks::new(operands)?),
            Self::Gather(operands) => run(&gather::Gather::elements(operands, control)?),
            Self::Scatter(operands) => run(&gather::Gather::scatter(operands, control)?),
            Self::GatherBlocks(operands) => run(&gather::Gather::blocks(operands)),
            Self::Compact(operands) => run(&compact::Compact::new(operands, control)?),
            Self::Transpose(operands) => run(&transpose::Transpose::square(operands)?),
            Self::TransposeBlocks(operands) => run(&transpose::Transpose::lists(operands)?),
            Self::TransposeMatrices(operands) => run(operands),

            Self::SortScores(operands) => run(&sort::Sort::scores(operands)?),
            Self::SortProposals(operands) => run(&sort::Sort::proposals(operands)?),
            Self::Merge(operands) => run(&sort::Merge::new(operands)?),
            Self::InsertField(operands) => run(&sort::MoveField::new(operands, true)?),
            Self::ExtractField(operands) => run(&sort::MoveField::new(operands, false)?),
        }
    }
}
