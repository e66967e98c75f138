//! Sorting and merging.

use fastrand::Rng;

use super::{DST, LEFT, RIGHT, Unit};
use crate::ElementType::{self, F16, F32, U32};

/// Few different values, so that ties are common.
fn scores(rng: &mut Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| [f64::NEG_INFINITY, -2.5, -0.0, 0.0, 1.0, 7.0, f64::INFINITY][rng.usize(..7)]).collect()
}

/// The numbers of `scores`, highest first and otherwise in order.
fn ranking(scores: &[f64], numbers: std::ops::Range<usize>) -> Vec<(f64, usize)> {
    let mut ranked: Vec<_> = numbers.map(|number| (scores[number], number)).collect();
    ranked.sort_by(|a, b| b.0.partial_cmp(&a.0).expect("no NaN"));
    ranked
}

fn pairs(unit: &Unit, offset: u64, element: ElementType, count: u64) -> Vec<(f64, usize)> {
    let pair = |start| (unit.values(start, element, 1)[0], unit.values(start + 4, U32, 1)[0] as usize);
    (0..count).map(|index| pair(offset + index * 8)).collect()
}

/// A unit with eight sorted runs of 32 pairs at `DST`.
fn sorted_runs(element: ElementType) -> (Unit, Vec<f64>) {
    let rng = &mut Rng::with_seed(6);
    let (mut unit, scores) = (Unit::new(rng), scores(rng, 256));
    unit.put(LEFT, element, scores.iter().copied());
    unit.put(RIGHT, U32, (0..256).map(f64::from));
    unit.run("vbitsort", &[DST, element as u64, LEFT, RIGHT, 8]);
    (unit, scores)
}

#[test]
fn sorts_and_merges_are_stable() {
    for element in [F16, F32] {
        let (mut unit, scores) = sorted_runs(element);
        let runs = |length: usize| {
            (0..256).step_by(length).flat_map(|first| ranking(&scores, first..first + length)).collect::<Vec<_>>()
        };
        assert_eq!(pairs(&unit, DST, element, 256), runs(32));
        unit.run("vmrgsort4", &[LEFT, element as u64, 0, 256, 512, 768, 0x0020_0020_0020_0020, 2, 15, 0, 0]);
        assert_eq!(pairs(&unit, LEFT, element, 256), runs(128));
        unit.run("vmrgsort4", &[RIGHT, element as u64, 0, 256, 512, 768, 0x0020_0020_0020_0020, 1, 7, 0, 0]);
        assert_eq!(pairs(&unit, RIGHT, element, 96), ranking(&scores, 0..96));
    }
}

#[test]
fn a_merge_can_stop_at_the_first_exhausted_list() {
    let (mut unit, _) = sorted_runs(F32);
    unit.put(DST, F32, [9.0, 0.0, 5.0, 0.0, 1.0, 0.0, 8.0, 0.0, 6.0, 0.0]);
    let after = unit.get((LEFT as usize + 24) * 8, 64);
    unit.run("vmrgsort4", &[LEFT, F32 as u64, 0, 24, 0, 0, 0x0002_0003, 1, 3, 1, 0]);
    assert_eq!(pairs(&unit, LEFT, F32, 3), [(9.0, 0), (8.0, 0), (6.0, 0)]);
    assert_eq!((unit.result(40), unit.get((LEFT as usize + 24) * 8, 64)), (0x0002_0001, after));
}

#[test]
fn region_proposals_carry_their_fields_through_a_sort() {
    for element in [F16, F32] {
        let rng = &mut Rng::with_seed(7);
        let (mut unit, scores, kind) = (Unit::new(rng), scores(rng, 32), element as u64);
        for (field, values) in [(4, scores.clone()), (5, (0..32).map(f64::from).collect())] {
            unit.put(RIGHT, element, values);
            unit.run("vconcat", &[DST, kind, RIGHT, 2, field]);
        }
        unit.run("vrpsort16", &[LEFT, kind, DST, 2]);
        unit.run("vmrgsort4", &[DST, kind, LEFT, LEFT + 128 * element.bytes() as u64, 0, 0, 0x0010_0010, 1, 3, 0, 1]);
        unit.run("vextract", &[RIGHT, kind, DST, 2, 5]);
        let expected: Vec<_> = ranking(&scores, 0..32).into_iter().map(|(_, number)| number as f64).collect();
        assert_eq!(unit.values(RIGHT, element, 32), expected);
    }
}
