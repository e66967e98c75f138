//! The basic calls.

use super::Record;

/// The lanes of a tensor of -1 into which the numbers from 0 were copied by some rule.
fn copied(source_of: impl Fn(usize) -> Option<usize>) -> impl Iterator<Item = f64> {
    (0..256).map(move |lane| source_of(lane).map_or(-1.0, |source| source as f64))
}

#[test]
fn basic_calls_give_their_documented_values() {
    let mut wholes = [
        [-2, 0, 2, 2, 3, 300, 70000, -9],
        [-3, -1, 1, 2, 2, 300, 70000, -9],
        [-2, 0, 2, 3, 3, 300, 70000, -9],
        [-3, -1, 2, 3, 3, 300, 70000, -9],
        [-2, 0, 1, 2, 2, 300, 70000, -9],
    ]
    .into_iter();
    for record in Record::all_of("basic") {
        let x = &record.tensors[0];
        let kept = |kept: &[usize]| {
            record.assert_is(copied(|lane| if lane == 255 { Some(kept.len()) } else { kept.get(lane).copied() }))
        };
        match record.name.as_str() {
            "a count leaves every lane enabled" => record.assert_is(copied(|lane| (lane < 128).then_some(lane))),
            "leading lanes" => {
                record.assert_is(copied(|lane| (lane % 128 < 20).then_some(lane / 128 * 32 + lane % 128)))
            }
            "bits" => record.assert_is(copied(|lane| [0, 2, 127].contains(&(lane % 128)).then_some(lane))),
            "counter mode" => record.assert_is(copied(|lane| (lane < 130).then_some(lane))),
            "Copy" => record.assert_is(copied(|lane| (lane < 32).then_some(lane / 16 * 64 + lane % 16))),
            "Brcb" => record.assert_is(copied(|lane| (lane % 32 < 16).then_some(lane / 32))),
            "GatherMask fixed" => kept(&(0..256).filter(|lane| lane % 128 < 30 && lane % 4 == 1).collect::<Vec<_>>()),
            "GatherMask stored" => kept(&[0, 15, 113, 128, 143, 241]),
            "Gather" => record.assert_is(copied(|lane| [5, 1, 201].get(lane).copied())),
            "Transpose" => record.assert_is(copied(|lane| Some(lane % 16 * 16 + lane / 16))),
            "whole" => record.assert_is(wholes.next().expect("five modes").map(f64::from)),
            "dequantised" => record.assert_is([-1.0, 0.0, 0.5, 1.0, 1.0, 150.0, 35008.0, -4.5]),
            "saturated" => record.assert_is([-2.5, -0.5, 1.5, 2.5, 2.75, 300.0, 65504.0, -9.0]),
            "nibbles" => record.assert_is([-2.0, 0.0, 2.0, 2.0, 3.0, 7.0, 7.0, -8.0]),
            name @ ("ReduceMax" | "ReduceMin") => {
                let best = x.iter().copied().reduce(if name == "ReduceMax" { f64::max } else { f64::min }).unwrap();
                record.assert_is([best, x.iter().position(|&value| value == best).unwrap() as f64]);
            }
            "sums" => {
                let terms = x.len() / record.result().len();
                record.assert_near((terms as f64).sqrt(), |index| Some(x[index * terms..][..terms].iter().sum()));
            }
            _ => record.assert_lanewise(),
        }
    }
}
