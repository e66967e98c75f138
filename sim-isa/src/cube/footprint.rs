//! Describes the bytes that an instruction touches in few accesses, and checks operands against their limits.

use crate::Fault;
use crate::address::LOCAL_WINDOW_BITS;
use crate::encoding::Address;
use crate::plan::{Access, Plan, UnitFlag, Usage};

/// `bytes` contiguous bytes, `skip` bytes into `operand`.
pub(super) fn run(operand: impl Into<Address>, usage: Usage, skip: usize, bytes: usize) -> Access {
    Access::new(operand, usage, bytes as u64).skipping(skip as u64)
}

/// Adds the single run `first`, repeated along up to three axes, each given as a count and a stride in bytes.
pub(super) fn touch_grid<const AXES: usize>(plan: &mut Plan, mut first: Access, axes: [(usize, usize); AXES]) {
    let mut grid = [(1, 0); 3];
    for (axis, (count, stride)) in grid.iter_mut().zip(axes) {
        if count == 0 {
            return;
        }
        *axis = (if stride == 0 { 1 } else { count as u64 }, stride as u64);
    }
    grid.sort_unstable_by_key(|&(_, stride)| stride);
    for (count, stride) in &mut grid {
        if *stride == first.bytes {
            first.bytes *= std::mem::replace(count, 1);
        }
    }
    grid.sort_unstable();
    let [(planes, plane_stride), (lines, line_stride), (rows, stride)] = grid;
    let line = first.repeated(rows, if rows == 1 { first.bytes } else { stride });
    for plane in 0..planes {
        for index in 0..lines {
            plan.touch(line.skipping(first.skip + plane * plane_stride + index * line_stride));
        }
    }
}

/// Joins runs of one operand that arrive one at a time: neighbours into one run, evenly spaced runs into one access.
pub(super) struct Coalescer<'a> {
    plan: &'a mut Plan,
    first: usize,
    open: Option<Access>,
}

impl<'a> Coalescer<'a> {
    pub fn new(plan: &'a mut Plan) -> Self {
        Self { first: plan.accesses.len(), plan, open: None }
    }

    pub fn add(&mut self, access: Access) {
        match &mut self.open {
            Some(open) if open.rows == 1 && access.rows == 1 && open.skip + open.bytes == access.skip => {
                open.bytes += access.bytes;
            }
            _ => {
                self.close();
                self.open = Some(access);
            }
        }
    }

    pub fn close(&mut self) {
        let Some(next) = self.open.take() else { return };
        match self.plan.accesses[self.first..].last_mut() {
            Some(last) if next.rows == 1 && last.bytes == next.bytes && last.skip < next.skip => {
                let stride = if last.rows == 1 { next.skip - last.skip } else { last.stride };
                if stride >= next.bytes && last.skip + last.rows * stride == next.skip {
                    *last = last.repeated(last.rows + 1, stride);
                } else {
                    self.plan.touch(next);
                }
            }
            _ => self.plan.touch(next),
        }
    }
}

/// Refuses `value` if it is above `most`.
pub(super) fn at_most(operand: &'static str, value: usize, most: usize, allowed: &'static str) -> Result<(), Fault> {
    if value <= most { Ok(()) } else { Err(Fault::BadOperand { operand, value: value as u64, allowed }) }
}

/// Refuses a count that needs more than the twelve bits which most counts have.
pub(super) fn twelve_bits(operand: &'static str, value: impl Into<usize>) -> Result<(), Fault> {
    at_most(operand, value.into(), 4095, "0 to 4095")
}

/// Refuses a transfer that no local memory could hold, which zero strides would otherwise keep in bounds.
pub(super) fn plausible_size(bytes: usize) -> Result<(), Fault> {
    at_most("the size of the transfer", bytes, 1 << LOCAL_WINDOW_BITS, "no more than a local memory holds")
}

/// Decodes the `unitFlag` operand.
pub(super) fn unit_flag(value: u8) -> Result<Option<UnitFlag>, Fault> {
    match value {
        0 => Ok(None),
        2 => Ok(Some(UnitFlag::Keep)),
        3 => Ok(Some(UnitFlag::Flip)),
        _ => Err(Fault::BadOperand { operand: "unitFlag", value: value.into(), allowed: "0, 2 or 3" }),
    }
}
