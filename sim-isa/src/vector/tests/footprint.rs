//! Plans name exactly the bytes that execution touches, in few accesses.

use fastrand::Rng;

use super::{DST, Extent, LEFT, Operand, RIGHT, UB_BYTES, Unit};
use crate::ElementType::{self, F16, F32};
use crate::plan::{Access, Plan, Usage, VectorClass, Walk, Work};
use crate::table::{Entry, Kind};
use crate::vector::VectorInstruction;
use crate::{Fault, LocalMemories, Memory};

const MEMORIES: [Memory; 2] = [Memory::Ub, Memory::Results];

fn end(access: &Access) -> u64 {
    access.start() + (access.rows - 1) * access.stride + access.bytes
}

fn is_clipped(usage: Usage) -> bool {
    matches!(usage, Usage::MayRead | Usage::MayWrite)
}

/// For each byte of `memory`, whether an access with a `wanted` usage covers it.
fn covered(plan: &Plan, memory: Memory, wanted: impl Fn(Usage) -> bool) -> Vec<bool> {
    let mut bytes = vec![false; UB_BYTES];
    for access in plan.accesses.iter().filter(|access| access.operand.memory == memory && wanted(access.usage)) {
        for start in (0..access.rows).map(|row| (access.start() + row * access.stride) as usize) {
            bytes[start.min(UB_BYTES)..(start + access.bytes as usize).min(UB_BYTES)].fill(true);
        }
    }
    bytes
}

/// Mostly operands that make sense, and some that do not.
fn random_slots(rng: &mut Rng, entry: &Entry) -> Vec<u64> {
    let mut slots = Vec::new();
    let mut element = rng.u64(0..ElementType::ALL.len() as u64);
    for field in entry.fields {
        let pointer = rng.u64(0..UB_BYTES as u64 / 64) * 32 + if rng.u8(..16) == 0 { rng.u64(0..32) } else { 0 };
        slots.push(match (field.kind, field.name) {
            (Kind::Typed(..) | Kind::Untyped(_), _) => pointer,
            (Kind::Value(_), _) => rng.u64(..) >> rng.u32(..64),
            (Kind::Bits(64, _), _) => (0..4).fold(0, |word, _| word << 16 | rng.u64(0..40)),
            (_, "valid") => [3, 7, 15, 5][rng.usize(..4)],
            (_, "repeat" | "count") => rng.u64(0..5),
            _ => [0, 1, 1, 8, rng.u64(0..8), rng.u64(0..20)][rng.usize(..6)],
        });
        if let Kind::Typed(..) = field.kind {
            slots.push(element);
            element = if rng.u8(..4) == 0 { rng.u64(0..ElementType::ALL.len() as u64) } else { element };
        }
    }
    slots
}

/// Returns whether the operands were ones that the engine would let through, with something to do.
fn check_footprint(rng: &mut Rng, entry: &Entry, unit: &Unit) -> bool {
    let (mut unit, slots, mut plan) = (unit.clone(), random_slots(rng, entry), Plan::default());
    Extent::random(rng, &mut unit, 128, 1);
    unit.run("set_deqscale", &[rng.u64(0..400)]);
    let Ok(Some(operation)) = unit.issue(entry.name, &slots) else { return false };
    let is_allowed = |access: &Access| {
        access.operand.offset.is_multiple_of(access.alignment.into())
            && (is_clipped(access.usage) || end(access) <= UB_BYTES as u64)
    };
    if operation.plan(&mut plan).is_err() || !plan.accesses.iter().all(is_allowed) {
        return false;
    }
    let case = format!("{} {slots:?} {:?}", entry.name, unit.control);
    assert_eq!(plan.accesses.is_empty(), plan.work == Work::None, "{case}");

    // With memories reached no further than planned, nothing may panic.
    let mut bare = Unit { local: LocalMemories::default(), ..unit.clone() };
    for access in plan.accesses.iter().filter(|access| !is_clipped(access.usage)) {
        bare.local.reach(access.operand.memory, end(access) as usize);
    }
    _ = bare.execute(&operation);

    // Bytes that are not read must not matter, and those that are not written must not change.
    let (before, mut scrambled) = (unit.clone(), unit.clone());
    for memory in MEMORIES {
        let bytes = scrambled.local.get_mut(memory).iter_mut().zip(covered(&plan, memory, Usage::reads));
        bytes.filter(|(_, is_read)| !is_read).for_each(|(byte, _)| *byte = !*byte);
    }
    let (outcome, scrambled_outcome) = (unit.execute(&operation), scrambled.execute(&operation));
    let reads_unplanned_bits = entry.name == "vsel" && slots.last().is_some_and(|mode| mode % 4 == 2);
    let is_repeatable = outcome.is_ok() && scrambled_outcome.is_ok() && !reads_unplanned_bits;
    for memory in MEMORIES {
        let may_change = covered(&plan, memory, Usage::writes);
        let must_change = covered(&plan, memory, |usage| usage.writes() && !is_clipped(usage));
        let [before, after, scrambled] = [&before, &unit, &scrambled].map(|unit| unit.local.get(memory));
        for byte in 0..before.len() {
            assert!(may_change[byte] || before[byte] == after[byte], "{case}: wrote byte {byte} of {memory:?}");
            let agrees = after[byte] == scrambled[byte];
            assert!(
                agrees || !must_change[byte] || !is_repeatable,
                "{case}: byte {byte} of {memory:?} is not determined"
            );
        }
    }
    outcome.is_ok() && !plan.accesses.is_empty()
}

#[test]
fn every_instruction_stays_within_its_plan() {
    let rng = &mut Rng::with_seed(8);
    let anything = Unit::new(rng);
    // Small words, so that offsets taken from data lie in UB.
    let mut offsets = anything.clone();
    offsets.put(0, ElementType::U32, (0..UB_BYTES / 4).map(|_| f64::from(rng.u16(..4096))));
    for entry in VectorInstruction::TABLE {
        let units = [&anything, &offsets].into_iter().cycle().take(40_000);
        let checked = units.filter(|unit| check_footprint(rng, entry, unit)).take(40).count();
        assert!(checked >= 10, "{} ran only {checked} times", entry.name);
    }
}

#[test]
fn a_plan_covers_no_byte_beyond_the_enabled_lanes() {
    let rng = &mut Rng::with_seed(9);
    let mut unit = Unit::new(rng);
    for (from, to) in [(F16, F32), (F32, F16), (F16, ElementType::I8)].into_iter().cycle().take(900) {
        let width = 2048 / from.bits().max(to.bits());
        let Extent { repeat, enabled } = Extent::random(rng, &mut unit, width, 1);
        let (dst, src) = (Operand::random(rng, DST, to.bits(), width), Operand::random(rng, LEFT, from.bits(), width));
        let slots = [DST, to as u64, LEFT, from as u64, repeat, dst.block, src.block, dst.repeat, src.repeat, 0];
        let plan = unit.plan("vconv", &slots).unwrap();
        for (operand, usage) in [(dst, Usage::Write), (src, Usage::Read)] {
            let mut expected = vec![false; UB_BYTES];
            enabled.iter().for_each(|&lane| expected[operand.at(lane) / 8..][..operand.bits / 8].fill(true));
            assert!(covered(&plan, Memory::Ub, |planned| planned == usage) == expected, "{slots:?} {:?}", unit.control);
        }
    }
}

#[test]
fn regular_patterns_take_one_access_an_operand() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    for (mask, block, repeat) in
        [(u64::MAX, 1, 8), (0xfff, 1, 9), (u64::MAX, 2, 16), (u64::MAX, 0, 1), (u64::MAX / 3, 1, 8)]
    {
        unit.run("set_vector_mask", &[0, mask]);
        let plan = unit.plan("vabs", &[DST, F32 as u64, LEFT, F32 as u64, 200, block, block, repeat, repeat]).unwrap();
        assert_eq!(plan.accesses.len(), 2, "mask {mask:#x}, strides {block} and {repeat}");
    }
}

#[test]
fn work_says_how_operands_walk_the_banks() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.run("aicsim_count_mask", &[130]);
    let plan = unit.plan("vaxpy", &[RIGHT, F32 as u64, LEFT, F16 as u64, 0, 1, 2, 1, 16, 4]).unwrap();
    let read = Some(Walk { start: 128, block_stride: 1, repeat_stride: 4, blocks: 4 });
    let write = Some(Walk { start: 256, block_stride: 2, repeat_stride: 16, blocks: 8 });
    let class = VectorClass::Axpy;
    assert_eq!(plan.work, Work::Vector { class, element: F32, repeats: 3, lanes: 130, reads: [read, None], write });
}

#[test]
fn absurd_counts_give_small_plans_or_a_fault() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    let slots = [DST, F16 as u64, LEFT, F16 as u64, 1, 3, 65535, 65535, 7];
    unit.run("aicsim_count_mask", &[u32::MAX.into()]);
    assert!(unit.plan("vabs", &slots).unwrap().accesses.len() <= 20);
    unit.run("set_vector_mask", &[0, u64::MAX]);
    assert!(matches!(unit.plan("vabs", &slots), Err(Fault::BadOperand { .. })));
}
