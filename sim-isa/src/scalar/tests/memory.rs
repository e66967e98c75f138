use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::*;
use crate::address::{DATA_BASE, GLOBAL_BASE, TENSOR_MARK};

#[test]
fn loads_extend_and_stores_truncate() {
    let through_stack = |store, load| {
        result_of(&[encode(store, 0, [SP, A0], -8), encode(load, A0, [SP, 0], -8)], &[0x8182_8384_8586_8788])
    };
    let signed = [Lb, Lh, Lw].map(|load| through_stack(Sd, load));
    assert_eq!(signed, [!0xff | 0x88, !0xffff | 0x8788, !0xffff_ffff | 0x8586_8788]);
    assert_eq!([Lbu, Lhu, Lwu].map(|load| through_stack(Sd, load)), [0x88, 0x8788, 0x8586_8788]);
    for stores in [[Sh, Sw, Sd], [Fsh, Fsw, Fsd]] {
        assert_eq!(stores.map(|store| through_stack(store, Ld)), [0x8788, 0x8586_8788, 0x8182_8384_8586_8788]);
    }
    assert_eq!(through_stack(Sb, Ld), 0x88);
}

#[test]
fn float_loads_box_their_value() {
    let loaded = |load| {
        let words = [encode(load, A0, [A0, 0], 0), encode(Fsd, 0, [SP, A0], -8), encode(Ld, A0, [SP, 0], -8)];
        result_of(&words, &[DATA_BASE])
    };
    assert_eq!([Flh, Flw, Fld].map(loaded), [!0xffff | 0x0201, !0xffff_ffff | 0x0403_0201, 0x0807_0605_0403_0201]);
}

#[test]
fn private_addresses_may_carry_marks() {
    assert_eq!(result_of(&[encode(Lhu, A0, [A0, 0], 1)], &[TENSOR_MARK | DATA_BASE]), 0x0302);
}

#[test]
fn stack_arguments_end_at_the_globals() {
    let hart = Hart::new(&[9], ENTRY, &Call { stack: vec![7; 16], ..Call::default() });
    assert_eq!(hart.private_bytes(hart.registers()[SP as usize]).unwrap(), [&[7; 16][..], &[9]].concat());
    assert_eq!(hart.private_bytes(GLOBAL_BASE), None);
}

#[test]
fn the_stack_grows_to_its_limit_and_keeps_its_contents() {
    let words = [encode(Sd, 0, [SP, A0], -8), encode(Sub, SP, [SP, A0], 0), encode(Sb, 0, [SP, A1], 0), RETURN];
    let mut machine = Machine::new(&words, &[STACK_LIMIT, 5]);
    assert_eq!(machine.run(), Stop::Returned);
    assert_eq!(machine.hart.private_bytes(DATA_BASE - STACK_LIMIT).unwrap()[0], 5);
    assert_eq!(machine.hart.private_bytes(DATA_BASE - 8).unwrap()[..9], [0, 0, 16, 0, 0, 0, 0, 0, 1]);
    assert_eq!(Machine::new(&words, &[STACK_LIMIT + 16]).run(), Stop::StackOverflow);
}

#[test]
fn everything_else_goes_to_the_bus() {
    for address in [0, TENSOR_MARK | GLOBAL_BASE, DATA_BASE + 15, DATA_BASE - STACK_LIMIT - 2, u64::MAX] {
        let mut machine =
            Machine::new(&[encode(Sh, 0, [A0, A1], 0), encode(Lh, A0, [A0, 0], 0), RETURN], &[address, !0]);
        machine.bus.answer = Some((0x8000, 10));
        assert_eq!(machine.run(), Stop::Returned);
        let site = |pc| Site { pc, stack: 0 };
        let expected = [(address, 2, Some(0xffff), site(ENTRY), 0), (address, 2, None, site(ENTRY + 4), 11)];
        assert_eq!(machine.bus.accesses, expected);
        assert_eq!((machine.hart.registers()[A0 as usize] as i64, machine.hart.cycle), (-32768, 25));
    }
}

#[test]
fn a_blocked_access_is_tried_again() {
    let mut machine = Machine::new(&[encode(Addi, A0, [A0, 0], 8), encode(Ld, A0, [A0, 0], 0), RETURN], &[]);
    assert_eq!(machine.run(), Stop::Blocked);
    assert_eq!((machine.hart.cycle, machine.hart.retired, machine.hart.site().pc), (1, 1, ENTRY + 4));
    (machine.hart.cycle, machine.bus.answer) = (100, Some((42, 0)));
    assert_eq!(machine.run(), Stop::Returned);
    assert_eq!((machine.hart.cycle, machine.hart.retired, machine.hart.registers()[A0 as usize]), (104, 3, 42));
}

#[test]
fn the_hash_sees_only_what_the_program_can() {
    let hash = |word, cycle| {
        let frame = encode(Lui, SP, [0, 0], (DATA_BASE - 0x8000) as i32);
        let mut machine = Machine::new(&[frame, word, RETURN], &[1]);
        machine.hart.cycle = cycle;
        assert_eq!(machine.run(), Stop::Returned);
        BuildHasherDefault::<DefaultHasher>::default().hash_one(&machine.hart)
    };
    let idle = hash(encode(Addi, 0, [0, 0], 7), 0);
    assert_eq!(hash(encode(Ld, 0, [SP, 0], 0), 99), idle, "growth and time");
    assert_eq!(hash(encode(Sd, 0, [SP, A0], -8), 0), idle, "a dead frame");
    assert_ne!(hash(encode(Sd, 0, [SP, A0], 8), 0), idle, "a live frame");
    assert_ne!(hash(encode(FmvFromInteger, 31, [A0, 0], 0), 0), idle, "a register");
}
