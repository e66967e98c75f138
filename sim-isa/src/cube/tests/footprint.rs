//! Random operands: whatever has a plan that is in bounds must execute, and must keep to that plan.

use fastrand::Rng;

use super::{BYTES, Bench};
use crate::cube::CubeInstruction;
use crate::plan::{Access, Plan, Usage};
use crate::table::{Entry, Kind};
use crate::{ElementType, Memory};

/// How many valid operand lists each instruction is tried with.
const CASES: usize = 12;

fn random_operands(entry: &Entry, rng: &mut Rng) -> Vec<usize> {
    let mut types = [0; 26].map(|_| rng.usize(..ElementType::ALL.len()));
    if rng.bool() {
        types[(b'S' - b'A') as usize] = types[(b'U' - b'A') as usize];
    }
    let mut operands = Vec::new();
    for field in entry.fields {
        match (field.kind, field.name) {
            (Kind::Untyped(_), _) | (_, "factor") => operands.push(rng.usize(..4) * 1024),
            (Kind::Typed(_, name), _) => operands.extend([rng.usize(..4) * 1024, types[(name as u8 - b'A') as usize]]),
            (_, "address") => operands.push(Memory::L1.base() as usize + rng.usize(..1024)),
            (Kind::Value(_), _) => operands.push(rng.usize(..)),
            (_, "k_start") => operands.push(rng.usize(..2) * 64),
            (_, "wider" | "taller") => operands.push(0),
            (_, "mode") => operands.push(rng.usize(..25)),
            (Kind::Bits(16.., _), _) if rng.bool() => operands.push(rng.usize(..70)),
            _ => operands.push(rng.usize(..4)),
        }
    }
    operands
}

fn randomise_control(bench: &mut Bench, rng: &mut Rng) {
    let mut pack = |fields: &[(usize, usize)]| fields.iter().map(|&(shift, most)| rng.usize(..=most) << shift).sum();
    for name in ["set_fmatrix", "set_fmatrix_b"] {
        bench.run(name, &[pack(&[(0, 12), (16, 12), (32, 2), (40, 2), (48, 2), (56, 2)])]);
    }
    bench.run("set_l3d_rpt", &[pack(&[(0, 3), (16, 3), (24, 1)])]);
    bench.run("set_nd_para", &[pack(&[(0, 3), (16, 4), (32, 999)])]);
    bench.run("set_l1_3d_size", &[pack(&[(11, 1)])]);
    bench.run("set_fpc", &[pack(&[(8, 3)])]);
}

fn runs(access: &Access) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..access.rows).map(|row| (access.start() + row * access.stride) as usize).map(|at| at..at + access.bytes as usize)
}

fn is_in_bounds(plan: &Plan) -> bool {
    plan.accesses.iter().all(|access| access.start() + (access.rows - 1) * access.stride + access.bytes <= BYTES as u64)
}

fn marked(plan: &Plan, memory: Memory, wanted: fn(Usage) -> bool) -> Vec<bool> {
    let mut marks = vec![false; BYTES];
    let accesses = plan.accesses.iter().filter(|access| access.operand.memory == memory && wanted(access.usage));
    accesses.flat_map(runs).for_each(|run| marks[run].fill(true));
    marks
}

#[test]
fn execution_keeps_to_the_plan() {
    let mut rng = Rng::with_seed(1);
    let mut bench = Bench::new(&mut rng);
    for entry in CubeInstruction::TABLE.iter().filter(|entry| !entry.fields.is_empty()) {
        let mut cases = 0;
        while cases < CASES {
            randomise_control(&mut bench, &mut rng);
            let operands = random_operands(entry, &mut rng);
            let Ok(Some((operation, plan))) = bench.issue(entry.name, &operands) else { continue };
            if !is_in_bounds(&plan) {
                continue;
            }
            if plan.accesses.is_empty() {
                let untouched = Bench { local: Default::default(), global: Vec::new(), control: Default::default() };
                untouched.clone().execute(&operation);
                continue;
            }
            cases += 1;
            // Bytes that the plan does not read are inverted in a twin, which must then write the same.
            let (mut first, mut twin) = (bench.clone(), bench.clone());
            for memory in Bench::MEMORIES {
                let read = marked(&plan, memory, Usage::reads);
                twin.bytes(memory).iter_mut().zip(read).for_each(|(byte, read)| *byte ^= if read { 0 } else { 0xff });
            }
            first.execute(&operation);
            twin.execute(&operation);
            for memory in Bench::MEMORIES {
                let written = marked(&plan, memory, Usage::writes);
                let (before, after, other) = (bench.bytes(memory), first.bytes(memory), twin.bytes(memory));
                let wrong = (0..BYTES).find(|&at| after[at] != if written[at] { other[at] } else { before[at] });
                assert_eq!(wrong, None, "{} {operands:?} in {memory:?}", entry.name);
            }
        }
    }
}

#[test]
fn plans_of_whole_tiles_are_compact() {
    let mut bench = Bench::new(&mut Rng::with_seed(2));
    let (half, float) = (ElementType::F16 as usize, ElementType::F32 as usize);
    let mut accesses =
        |name, operands: &[usize]| bench.issue(name, operands).unwrap().map(|(_, plan)| plan.accesses.len());
    assert_eq!(
        accesses("copy_gm_to_cbuf_multi_nd2nz", &[0, half, 0, half, 0, 1, 128, 64, 0, 3072, 128, 1, 0]),
        Some(2)
    );
    assert_eq!(accesses("mad", &[0, float, 0, half, 0, half, 128, 64, 256, 0, 0, 0, 0]), Some(3));
    assert_eq!(accesses("copy_matrix_cc_to_gm", &[0, float, 0, float, 0, 256, 128, 3072, 128, 0, 0, 0, 0, 1]), Some(2));
    accesses("set_fmatrix", &[16 | 16 << 16]);
    let patches = [0, half, 0, half, 64, 128, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 64];
    assert_eq!(accesses("img2colv2_cbuf_to_ca", &patches), Some(2));
}

#[test]
fn a_transfer_that_zero_strides_keep_in_bounds_is_still_limited() {
    let operands = [0, 0, 0, 0, 0, 4095, 16384, 64, 0, 0, 0, 0, 0];
    assert!(Bench::new(&mut Rng::with_seed(3)).issue("copy_gm_to_cbuf_multi_nd2nz", &operands).is_err());
}
