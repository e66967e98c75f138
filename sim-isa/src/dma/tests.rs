//! Holds every copy, and its plan, to a reference that moves one byte at a time.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::address::GLOBAL_BASE;
use crate::instruction::issue_by_name;
use crate::plan::{Usage, Work};
use crate::table::{Kind, entries};
use crate::{Control, GlobalPort, LocalMemories, Memory, Operation};

const SIZE: usize = 4096;
/// Where copies start in GM, and where they read and write in UB.
const GM: usize = 6;
const UB_FROM: usize = 64;
const UB_TO: usize = 2048;

type Place = (Memory, usize);

struct Global(Vec<u8>);

impl GlobalPort for Global {
    fn read(&self, address: u64, bytes: usize) -> &[u8] {
        &self.0[(address - GLOBAL_BASE) as usize..][..bytes]
    }

    fn write(&mut self, address: u64, bytes: usize) -> &mut [u8] {
        &mut self.0[(address - GLOBAL_BASE) as usize..][..bytes]
    }
}

fn original((memory, offset): Place) -> u8 {
    (offset % 251) as u8 ^ if memory == Memory::Gm { 0x55 } else { 0 }
}

/// Calls an intrinsic as its stub would. Typed pointers point to halves, and operands that are left out are 0.
fn issue(name: &str, operands: &[usize], control: &mut Control) -> Option<Operation> {
    let entry = entries().find(|entry| entry.name == name).unwrap();
    let slots = entry.fields.iter().zip(operands.iter().chain([&0; 8])).flat_map(|(field, &operand)| {
        let in_gm = matches!(field.kind, Kind::Typed(Memory::Gm, _) | Kind::Untyped(Memory::Gm));
        let values = [operand as u64 + if in_gm { GLOBAL_BASE } else { 0 }, ElementType::F16 as u64];
        values.into_iter().take(field.kind.widths().count())
    });
    issue_by_name(name, &Vec::from_iter(slots), control).unwrap()
}

fn plan(name: &str, operands: &[usize], control: &mut Control) -> Result<Plan, Fault> {
    let mut plan = Plan::default();
    issue(name, operands, control).unwrap().plan(&mut plan).map(|()| plan)
}

/// What a copy should do.
#[derive(Default)]
struct Expected {
    read: BTreeSet<Place>,
    written: BTreeMap<Place, (u8, Usage)>,
}

impl Expected {
    fn copy(&mut self, to: Place, from: Place, bytes: usize) {
        for byte in 0..bytes {
            self.read.insert((from.0, from.1 + byte));
            self.written.insert((to.0, to.1 + byte), (original((from.0, from.1 + byte)), Usage::Write));
        }
    }

    fn check(&self, name: &str, operands: &[usize], control: &mut Control) {
        let mut planned = Vec::new();
        for access in plan(name, operands, control).unwrap().accesses {
            let memory = access.operand.memory;
            let start = access.start() - if memory == Memory::Gm { GLOBAL_BASE } else { 0 };
            for row in (0..access.rows).map(|row| start + row * access.stride) {
                planned.extend((row..row + access.bytes).map(|offset| ((memory, offset as usize), access.usage)));
            }
        }
        let mut touched: Vec<_> = self.read.iter().map(|&place| (place, Usage::Read)).collect();
        touched.extend(self.written.iter().map(|(&place, &(_, usage))| (place, usage)));
        planned.sort_by_key(|&(place, _)| place);
        touched.sort_by_key(|&(place, _)| place);
        assert_eq!(planned, touched);

        let before = |memory| (0..SIZE).map(|offset| original((memory, offset))).collect::<Vec<_>>();
        let (mut local, mut global) = (LocalMemories::default(), Global(before(Memory::Gm)));
        local.reach(Memory::Ub, SIZE);
        local.get_mut(Memory::Ub).copy_from_slice(&before(Memory::Ub));
        let mut memories = Memories { local: &mut local, global: &mut global, ub_bytes: SIZE, saturates: false };
        issue(name, operands, control).unwrap().execute(&mut memories).unwrap();
        for (memory, after) in [(Memory::Ub, local.get(Memory::Ub)), (Memory::Gm, &global.0)] {
            for (offset, &byte) in after.iter().enumerate() {
                let place = (memory, offset);
                assert_eq!(byte, self.written.get(&place).map_or(original(place), |&(byte, _)| byte), "{place:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn block_copies(path in 0..3usize, bursts in 0..5usize, length in 0..5usize, gaps in [0..3usize, 0..3usize]) {
        let (name, to, from) = [
            ("copy_gm_to_ubuf", (Memory::Ub, UB_TO), (Memory::Gm, GM)),
            ("copy_ubuf_to_gm", (Memory::Gm, GM), (Memory::Ub, UB_FROM)),
            ("copy_ubuf_to_ubuf", (Memory::Ub, UB_TO), (Memory::Ub, UB_FROM)),
        ][path];
        let mut expected = Expected::default();
        for burst in 0..bursts {
            let at = |(memory, start): Place, gap| (memory, start + burst * (length + gap) * 32);
            expected.copy(at(to, gaps[1]), at(from, gaps[0]), length * 32);
        }
        expected.check(name, &[to.1, from.1, 0, bursts, length, gaps[0], gaps[1]], &mut Control::default());
    }

    #[test]
    fn padded_loads(
        size in prop::sample::select(vec![1usize, 2, 4]),
        (bursts, elements) in (0..4usize, 0..34usize),
        [left, right] in prop_oneof![Just([0usize, 0]), [0..9usize, 0..9usize]],
        gaps in [0..3usize, 0..3usize],
        value in prop::option::of(any::<u32>()),
    ) {
        let (mut expected, mut control) = (Expected::default(), Control::default());
        if let Some(value) = value {
            issue("set_mov_pad_val", &[value as usize], &mut control);
        }
        let (mut to, mut from, length) = (UB_TO, GM, elements * size);
        for _ in (0..bursts).filter(|_| length > 0) {
            let row = ((left + elements + right) * size).div_ceil(32) * 32;
            for byte in 0..row {
                let filler = match value {
                    _ if left + right == 0 => (original((Memory::Gm, from + byte % size)), Usage::Write),
                    Some(value) => (value.to_le_bytes()[byte % size], Usage::Write),
                    None => (0, Usage::WriteArbitrary),
                };
                expected.written.insert((Memory::Ub, to + byte), filler);
            }
            expected.copy((Memory::Ub, to + left * size), (Memory::Gm, from), length);
            (to, from) = (to + row + gaps[1] * 32, from + length + gaps[0]);
        }
        let name = format!("copy_gm_to_ubuf_align_b{}", size * 8);
        expected.check(&name, &[UB_TO, GM, 0, bursts, length, left, right, gaps[0], gaps[1]], &mut control);
    }

    #[test]
    fn exact_stores(bursts in 0..4usize, length in 0..70usize, gaps in [0..3usize, 0..3usize]) {
        let mut expected = Expected::default();
        for burst in 0..bursts {
            let from = UB_FROM + burst * (length.div_ceil(32) + gaps[0]) * 32;
            expected.copy((Memory::Gm, GM + burst * (length + gaps[1])), (Memory::Ub, from), length);
        }
        let operands = [GM, UB_FROM, 0, bursts, length, 0, 0, gaps[0], gaps[1]];
        expected.check("copy_ubuf_to_gm_align_b8", &operands, &mut Control::default());
    }
}

#[test]
fn operands_out_of_range_are_named() {
    let culprit = |operands: &[usize]| match plan("copy_gm_to_ubuf_align_b32", operands, &mut Control::default()) {
        Err(Fault::BadOperand { operand, .. }) => Some(operand),
        _ => None,
    };
    assert_eq!(culprit(&[0, 0, 0, 4095, (1 << 21) - 1, 8, 8]), None);
    assert_eq!(culprit(&[0, 0, 0, 4096, 4]), Some("blockCount"));
    assert_eq!(culprit(&[0, 0, 0, 1, 1 << 21]), Some("blockLen"));
    assert_eq!(culprit(&[0, 0, 0, 1, 4, 9, 0]), Some("leftPadding"));
    assert_eq!(culprit(&[0, 0, 0, 1, 4, 0, 9]), Some("rightPadding"));
}

#[test]
fn a_block_copy_needs_element_alignment_in_gm() {
    let plan = plan("copy_gm_to_ubuf", &[0, 0, 0, 3, 2], &mut Control::default()).unwrap();
    assert_eq!(plan.accesses.iter().map(|access| access.alignment).collect::<Vec<_>>(), [2, 32]);
    assert_eq!(plan.work, Work::Transfer { from: Memory::Gm, to: Memory::Ub, bytes: 192, bursts: 3, reshapes: false });
}

#[test]
fn only_stores_are_atomic_and_only_while_a_type_is_set() {
    let mut control = Control::default();
    let mut mode_after = |setting, copy| {
        issue(setting, &[], &mut control);
        plan(copy, &[0, 0, 0, 1, 1], &mut control).unwrap().atomic.map(|mode| (mode.operation, mode.element))
    };
    assert_eq!(mode_after("set_atomic_max", "copy_ubuf_to_gm"), None);
    assert_eq!(mode_after("set_atomic_s16", "copy_ubuf_to_gm"), Some((AtomicOperation::Max, ElementType::I16)));
    assert_eq!(mode_after("set_atomic_s16", "copy_gm_to_ubuf"), None);
    assert_eq!(mode_after("set_atomic_none", "copy_ubuf_to_gm"), None);
    assert_eq!(mode_after("set_atomic_f32", "copy_ubuf_to_gm"), Some((AtomicOperation::Add, ElementType::F32)));
}
