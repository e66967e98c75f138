//! Reductions, with their order of summation.

use fastrand::Rng;

use super::reference::{decode, encode, interesting, round};
use super::{DST, Extent, LEFT, Operand, Unit};
use crate::ElementType::{self, F16, F32};
use crate::vector::Rounding;

/// A unit whose source holds ordinary values, or now and then edge values.
struct Case {
    unit: Unit,
    element: ElementType,
    src: Operand,
    repeat: u64,
    /// For each repeat, the value of each enabled lane.
    repeats: Vec<Vec<Option<f64>>>,
}

impl Case {
    fn all() -> impl Iterator<Item = (Self, u64)> {
        let mut rng = Rng::with_seed(4);
        (0..120).map(move |round| (Self::random(&mut rng, [F16, F32][round % 2]), rng.u64(0..4)))
    }

    fn random(rng: &mut Rng, element: ElementType) -> Self {
        let (bits, mut unit) = (element.bits(), Unit { saturates: rng.bool(), ..Unit::new(rng) });
        let (width, edges) = (2048 / bits, rng.u8(0..4) == 0);
        let Extent { repeat, enabled } = Extent::random(rng, &mut unit, width, 1);
        let src = Operand::random(rng, LEFT, bits, width);
        for &lane in &enabled {
            let ordinary = encode(element, f64::from(rng.i8(..)) / 7.0);
            unit.set(src.at(lane), bits, if edges { interesting(rng, element) } else { ordinary });
        }
        let mut repeats = vec![vec![None; width]; enabled.last().map_or(0, |last| last.0 + 1)];
        enabled.iter().for_each(|&lane| repeats[lane.0][lane.1] = Some(decode(element, unit.get(src.at(lane), bits))));
        Self { unit, element, src, repeat, repeats }
    }

    fn round(&self, value: f64) -> f64 {
        round(self.element, value, Rounding::Default, self.unit.saturates)
    }

    fn sum(&self, lanes: &[Option<f64>]) -> Option<f64> {
        let (left, right) = lanes.split_at(lanes.len() / 2);
        if left.is_empty() {
            return lanes[0];
        }
        [self.sum(left), self.sum(right)].into_iter().flatten().reduce(|a, b| a + b).map(|sum| self.round(sum))
    }

    /// Runs `name` and checks that it stored `results` of `bits` bits, each given with its number, and nothing else.
    fn check(&self, name: &str, stride: u64, option: u64, bits: usize, results: Vec<(usize, u64)>) -> Unit {
        let (mut unit, mut expected) = (self.unit.clone(), self.unit.clone());
        results.into_iter().for_each(|(index, value)| expected.set(index * bits, bits, value));
        let slots = [DST, LEFT, self.element as u64, self.repeat, stride, self.src.block, self.src.repeat, option];
        unit.run(name, &slots);
        unit.assert_same_ub(&expected, &format!("{name} {slots:?}"));
        unit
    }

    fn check_groups(&self, name: &str, stride: u64, groups: usize, fold: impl Fn(&[Option<f64>]) -> Option<f64>) {
        let mut results = Vec::new();
        for (repeat, lanes) in self.repeats.iter().enumerate() {
            for (group, lanes) in lanes.chunks(lanes.len() / groups).enumerate() {
                let index = repeat * stride as usize * groups + group;
                results.extend(fold(lanes).map(|value| (index, encode(self.element, self.round(value)))));
            }
        }
        self.check(name, stride, 0, self.element.bits(), results);
    }
}

/// The largest value times `sign`, and the first lane that holds it. A NaN beats everything.
fn search(lanes: &[Option<f64>], sign: f64) -> Option<(f64, u64)> {
    let key = |value: f64| if value.is_nan() { f64::NAN } else { value * sign };
    let best = lanes.iter().flatten().copied().max_by(|a, b| key(*a).total_cmp(&key(*b)))?;
    let lane = lanes.iter().position(|lane| lane.is_some_and(|value| value == best || value.is_nan()))?;
    Some((best, lane as u64))
}

#[test]
fn sums_are_trees_of_neighbours() {
    for (case, stride) in Case::all() {
        for (name, groups) in [("vcadd", 1), ("vcgadd", 8), ("vcpadd", 1024 / case.element.bits())] {
            case.check_groups(name, stride, groups, |lanes| case.sum(lanes));
        }
    }
}

#[test]
fn the_accumulator_adds_repeats_in_order() {
    for (case, _) in Case::all() {
        let unit = case.check("vcadd", 1, 1, 0, Vec::new());
        let total =
            case.repeats.iter().filter_map(|lanes| case.sum(lanes)).reduce(|total, sum| case.round(total + sum));
        assert_eq!(unit.result(16), total.map_or(case.unit.result(16), |total| encode(case.element, total)));
    }
}

#[test]
fn searches_find_the_first_best_lane() {
    for (round, (case, stride)) in Case::all().enumerate() {
        let (bits, order) = (case.element.bits(), round / 2 % 4);
        for (repeats, blocks, sign) in [("vcmax", "vcgmax", 1.0), ("vcmin", "vcgmin", -1.0)] {
            case.check_groups(blocks, stride, 8, |lanes| search(lanes, sign).map(|best| best.0));
            let found = case.repeats.iter().filter_map(|lanes| search(lanes, sign));
            let records = found.enumerate().map(|(repeat, (value, lane))| {
                let value = encode(case.element, case.round(value));
                (repeat * stride as usize, [value | lane << bits, lane | value << bits, value, lane][order])
            });
            let unit =
                case.check(repeats, stride, order as u64, [2 * bits, 2 * bits, bits, 32][order], records.collect());
            if let Some((_, lane)) = search(&case.repeats.concat(), sign) {
                assert_eq!(unit.result(24) >> 32, lane);
            }
        }
    }
}

#[test]
fn saturation_applies_at_every_level_of_the_tree() {
    let mut unit = Unit { saturates: true, ..Unit::new(&mut Rng::with_seed(1)) };
    unit.put(LEFT, F16, [60000.0, 60000.0, -30000.0, 100.0]);
    unit.run("aicsim_leading_mask", &[4]);
    unit.run("vcgadd", &[DST, LEFT, F16 as u64, 1, 1, 1, 8, 0]);
    assert_eq!(unit.values(DST, F16, 1), [35584.0]);
}

#[test]
fn blocks_that_are_masked_out_can_be_filled() {
    let mut unit = Unit::new(&mut Rng::with_seed(1));
    unit.run("aicsim_leading_mask", &[1]);
    for (name, element, filler) in [("vcgadd", F16, 0.0), ("vcgmax", F16, -65504.0), ("vcgmin", F32, f64::INFINITY)] {
        unit.run(name, &[DST, LEFT, element as u64, 1, 1, 1, 8, 1]);
        assert_eq!(unit.values(DST, element, 8)[1..], [filler; 7]);
    }
}
