//! Instructions that move elements without arithmetic.

use fastrand::Rng;

use super::reference::encode;
use super::{DST, Extent, LEFT, Operand, RIGHT, UB_BYTES, Unit};
use crate::ElementType::{self, *};
use crate::{Fault, Memory};

/// Runs `case` on fresh units; it changes the second unit to what the first should become.
fn rounds(elements: &[ElementType], case: impl Fn(&mut Rng, ElementType, &mut Unit, &mut Unit)) {
    let rng = &mut Rng::with_seed(5);
    for (round, &element) in elements.iter().cycle().take(120).enumerate() {
        let mut unit = Unit::new(rng);
        let mut expected = unit.clone();
        case(rng, element, &mut unit, &mut expected);
        unit.assert_same_ub(&expected, &format!("round {round}"));
    }
}

const fn bit(offset: u64) -> usize {
    offset as usize * 8
}

#[test]
fn fills_write_a_constant_or_count_up() {
    rounds(&[F16, F32, I16, I32], |rng, element, unit, expected| {
        let (bits, counts) = (element.bits(), rng.bool());
        let Extent { repeat, enabled } = Extent::random(rng, unit, 2048 / bits, 1);
        let dst = Operand::random(rng, DST, bits, 2048 / bits);
        for lane in enabled {
            let step = if counts { lane.0 * 2048 / bits + lane.1 } else { 0 };
            expected.set(dst.at(lane), bits, encode(element, step as f64 - 7.0));
        }
        let slots = [DST, element as u64, encode(element, -7.0), repeat, dst.block, 0, dst.repeat, 0];
        unit.run(if counts { "vci" } else { "vector_dup" }, &slots);
    });
}

#[test]
fn a_copy_in_counter_mode_counts_each_repeat() {
    rounds(&[U16, U32], |rng, element, unit, expected| {
        let (bits, count, repeats) = (element.bits(), rng.usize(0..200), rng.usize(0..4));
        let [dst, src] = [DST, LEFT].map(|offset| Operand::random(rng, offset, bits, 2048 / bits));
        let counts = rng.bool();
        unit.run(if counts { "aicsim_count_mask" } else { "aicsim_leading_mask" }, &[count as u64]);
        for repeat in 0..repeats {
            for lane in 0..if counts { count } else { count.min(2048 / bits) } {
                expected.set(dst.at((repeat, lane)), bits, unit.get(src.at((repeat, lane)), bits));
            }
        }
        let element = element as u64;
        unit.run("vcopy", &[DST, element, LEFT, element, repeats as u64, dst.block, src.block, dst.repeat, src.repeat]);
    });
}

#[test]
fn a_broadcast_fills_a_block_with_each_element() {
    rounds(&[U16, U32], |rng, element, unit, expected| {
        let (bits, repeats) = (element.bits(), rng.usize(0..4));
        let dst = Operand { offset: DST, bits, block: rng.u64(1..4), repeat: rng.u64(0..24) };
        for (repeat, lane) in (0..repeats).flat_map(|repeat| (0..2048 / bits).map(move |lane| (repeat, lane))) {
            let value = unit.get(bit(LEFT) + (repeat * 8 + lane * bits / 256) * bits, bits);
            expected.set(dst.at((repeat, lane)), bits, value);
        }
        unit.run("vbrcb", &[DST, element as u64, LEFT, dst.block, dst.repeat, repeats as u64]);
    });
}

#[test]
fn gathers_and_scatters_follow_byte_offsets() {
    rounds(&[U8, U16, U32], |rng, element, unit, expected| {
        let (bits, scatters) = (element.bits(), rng.bool());
        let width = (2048 / bits).min(128);
        let offsets: Vec<_> = (0..4 * width).map(|_| rng.usize(0..1000) * bits / 8).collect();
        unit.put(RIGHT, U32, offsets.iter().map(|&offset| offset as f64));
        *expected = unit.clone();
        let Extent { repeat, enabled } = Extent::random(rng, unit, width, 1);
        let data = Operand { block: 1, ..Operand::random(rng, DST, bits, width) };
        for lane in enabled {
            let indexed = bit(LEFT + 4) + offsets[lane.0 * width + lane.1] * 8;
            let (from, to) = if scatters { (data.at(lane), indexed) } else { (indexed, data.at(lane)) };
            expected.set(to, bits, unit.get(from, bits));
        }
        let name = if scatters { "vscatter" } else { "vgather" };
        unit.run(name, &[DST, element as u64, RIGHT, LEFT + 4, data.repeat, repeat]);
    });
}

#[test]
fn a_block_gather_moves_whole_blocks() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(RIGHT, U32, (0..16).map(|block| f64::from((15 - block) * 32)));
    unit.run("vgatherb", &[DST, U16 as u64, RIGHT, LEFT, 20, 2, 2]);
    for block in 0..16 {
        let (to, from) = ((block / 8 * 20 + block % 8 * 2) * 32, LEFT as usize + (15 - block) * 32);
        assert_eq!(unit.ub()[to..to + 32], unit.ub()[from..from + 32]);
    }
}

#[test]
fn an_offset_past_the_end_of_ub_is_a_fault() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(RIGHT, U32, [(UB_BYTES as u64 - LEFT) as f64]);
    unit.run("aicsim_count_mask", &[1]);
    let fault = Fault::OutOfBounds { memory: Memory::Ub, offset: UB_BYTES as u64 };
    assert_eq!(unit.try_run("vgather", &[DST, F32 as u64, RIGHT, LEFT, 8, 1]), Err(fault));
}

#[test]
fn compaction_packs_and_counts_the_chosen_elements() {
    rounds(&[U16, U32], |rng, element, unit, expected| {
        let (bits, repeats, pattern, pattern_stride) =
            (element.bits(), rng.usize(1..4), rng.usize(0..8), rng.usize(0..3));
        let (mut count, src) = (2048 / bits, Operand::random(rng, LEFT, bits, 2048 / bits));
        if rng.bool() {
            count = rng.usize(1..200);
            unit.run("aicsim_count_mask", &[count as u64]);
        }
        let is_chosen = |&(repeat, lane): &(usize, usize)| match pattern {
            0 => unit.get(bit(RIGHT) + repeat * pattern_stride * 256 + lane, 1) == 1,
            1 | 2 => lane % 2 == pattern - 1,
            3..=6 => lane % 4 == pattern - 3,
            _ => true,
        };
        let all = (0..repeats).flat_map(|repeat| (0..count).map(move |lane| (repeat, lane)));
        let kept: Vec<_> = all.filter(is_chosen).map(|lane| unit.get(src.at(lane), bits)).collect();
        kept.iter().enumerate().for_each(|(index, &value)| expected.set(index * bits, bits, value));
        let [repeats, pattern, pattern_stride] = [repeats, pattern, pattern_stride].map(|number| number as u64);
        unit.run(
            "vreducev2",
            &[DST, element as u64, LEFT, RIGHT, repeats, src.block, pattern, src.repeat, pattern_stride],
        );
        assert_eq!(unit.result(32), kept.len() as u64);
    });
}

#[test]
fn a_square_is_transposed_in_place() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(DST, U16, (0..256).map(f64::from));
    unit.run("vtranspose", &[DST, U16 as u64, DST]);
    assert!(unit.values(DST, U16, 256).into_iter().eq((0..256).map(|index| f64::from(index % 16 * 16 + index / 16))));
}

#[test]
fn matrices_of_any_shape_are_transposed() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.put(LEFT, U8, (0..12).map(f64::from));
    unit.run("aicsim_transpose", &[DST, U8 as u64, LEFT, 2, 2, 3]);
    assert_eq!(unit.ub()[..12], [0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11]);
}

#[test]
fn listed_blocks_are_transposed_by_element_width() {
    rounds(&[U8, U16, U32], |rng, element, unit, expected| {
        let (bits, repeats, strides) = (element.bits(), rng.usize(1..4), [rng.usize(16..32), rng.usize(0..20)]);
        let high = [rng.bool(), rng.bool()];
        let lists = [DST, LEFT].map(|offset| {
            let mut blocks: Vec<u64> = (0..16).map(|row| offset / 32 + row).collect();
            rng.shuffle(&mut blocks);
            blocks
        });
        let start = |side: usize, row: usize, repeat: usize| {
            let half = if bits == 8 && high[side] { 128 } else { 0 };
            (lists[side][row] as usize + (repeat + usize::from(repeats == 1)) * strides[side]) * 256 + half
        };
        let row_lanes = (256 / bits).min(16);
        for (repeat, index) in (0..repeats).flat_map(|repeat| (0..16 * row_lanes).map(move |index| (repeat, index))) {
            let value = unit.get(start(1, index % 16, repeat) + index / 16 * bits, bits);
            expected.set(start(0, index / row_lanes, repeat) + index % row_lanes * bits, bits, value);
        }
        let mut slots = vec![0, element as u64];
        slots.extend(lists.concat().chunks(4).map(|four| four.iter().rfold(0, |word, block| word << 16 | block)));
        slots.extend([repeats, strides[0], strides[1], high[0].into(), high[1].into()].map(|number| number as u64));
        unit.run("vnchwconv", &slots);
    });
}
