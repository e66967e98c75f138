//! The high-level calls that change a layout, the rarer normalisations, and SoftMax in its other forms.

use super::Record;

/// The coordinates of `index` in a row-major array of these extents.
fn split<const N: usize>(mut index: usize, extents: [usize; N]) -> [usize; N] {
    let mut coordinates = [0; N];
    for axis in (0..N).rev() {
        (coordinates[axis], index) = (index % extents[axis], index / extents[axis]);
    }
    coordinates
}

/// The formula of the vendor's documentation, term by term.
fn input_gradient(tensors: &[Vec<f64>], row: usize, column: usize) -> f64 {
    let [x, dy, gamma, mean, variance, ..] = tensors else { panic!("five inputs") };
    let (scaled, centred) = (|at: usize| dy[row * 32 + at] * gamma[at], |at: usize| x[row * 32 + at] - mean[row]);
    let sum = |term: &dyn Fn(usize) -> f64| (0..32).map(term).sum::<f64>();
    let scale = (variance[row] + 0.25).powf(-0.5);
    let by_variance = sum(&|at| -0.5 * scaled(at) * centred(at) * scale.powi(3));
    let by_mean = sum(&|at| -scaled(at) * scale) + by_variance / 32.0 * sum(&|at| -2.0 * centred(at));
    scaled(column) * scale + by_variance * 2.0 / 32.0 * centred(column) + by_mean / 32.0
}

fn shifted_exponentials(row: &[f64]) -> Vec<f64> {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let shift = |part: &[f64]| 3.0 * (mean(row) - mean(part));
    let shifted: Vec<f64> = row.chunks(64).flat_map(|part| part.iter().map(move |x| x - shift(part))).collect();
    let largest = shifted.iter().copied().fold(f64::MIN, f64::max);
    shifted.iter().map(|x| (x - largest).exp()).collect()
}

/// Checks a normalisation of 12 rows of 16. `place` gives a lane's statistic and its gamma, unless it is padding.
fn check_channel_norm(record: &Record, place: impl Fn(usize) -> Option<(usize, usize)>) {
    let [x, gamma, beta, means, variances, _] = &record.tensors[..] else { panic!("six tensors") };
    record.assert_near(1.0, |at| {
        let (statistic, channel) = place(at)?;
        let peers = Vec::from_iter((0..x.len()).filter(|&at| place(at).is_some_and(|it| it.0 == statistic)));
        let average = |term: &dyn Fn(f64) -> f64| peers.iter().map(|&at| term(x[at])).sum::<f64>() / peers.len() as f64;
        let mean = average(&|x| x);
        let variance = average(&|x| (x - mean).powi(2));
        assert!((means[statistic] - mean).abs() < 2e-3 && (variances[statistic] / variance - 1.0).abs() < 2e-3);
        Some((x[at] - mean) / (variance + 0.25).sqrt() * gamma[channel] + beta[channel])
    });
}

#[test]
fn layouts_and_gradients_match_their_definitions() {
    for record in Record::all_of("layouts") {
        let (x, other) = (&record.tensors[0], &record.tensors[1]);
        let exactly = |value: &dyn Fn(usize) -> f64| record.assert_is((0..record.result().len()).map(value));
        let near = |value: &dyn Fn(usize) -> f64| record.assert_near(4.0, |at| Some(value(at)));
        let pixel = |n, c, d, p| if n < 2 && c < 18 { x[((n * 18 + c) * 2 + d) * 32 + p] } else { 0.0 };
        let of_head =
            |head: usize, row: usize, column: usize| x[((head * 2 + column / 16) * 16 + row) * 16 + column % 16];
        let exponentials = || x.chunks(512).map(shifted_exponentials);
        match record.name.as_str() {
            "Pad" => exactly(&|at| if (2..15).contains(&(at % 16)) { x[at / 16 * 13 + at % 16 - 2] } else { -7.0 }),
            "Pad aligned" => exactly(&|at| if at % 16 < 13 { x[at] } else { -7.0 }),
            "UnPad" => exactly(&|at| x[at / 13 * 16 + at % 13]),
            "NDC1HWC0" => exactly(&|at| {
                let [n, d, group, p, c] = split(at, [2, 2, 2, 18, 16]);
                pixel(n, group * 16 + c, d, p)
            }),
            "FRACTAL_Z_3D" => exactly(&|at| {
                let [d, group, p, n, c] = split(at, [2, 2, 18, 16, 16]);
                pixel(n, group * 16 + c, d, p)
            }),
            "TransData back" => record.assert_near(0.0, |at| (at % 32 < 18).then(|| x[at])),
            "ND by row" => exactly(&|at| of_head(at / 32 % 16, at / 512, at % 32)),
            "ND by head" => exactly(&|at| of_head(at / 512, at / 32 % 16, at % 32)),
            "NZ by row" => exactly(&|at| of_head(at / 16 % 16, at / 512, at / 256 % 2 * 16 + at % 16)),
            "unchanged" => exactly(&|at| x[at]),
            "transposed" => exactly(&|at| x[at % 256 * 32 + at / 256]),
            "LayerNormGrad" => near(&|at| input_gradient(&record.tensors, at / 32, at % 32)),
            "column products" => near(&|at| (at..512).step_by(32).map(|at| x[at] * other[at]).sum()),
            "column sums" => near(&|at| (at..512).step_by(32).map(|at| other[at]).sum()),
            "WelfordFinalize" => {
                let weight = |lane| if lane < 40 { 3.0 } else { 2.0 };
                let mean = (0..72).map(|lane| weight(lane) * x[lane]).sum::<f64>() / 184.0;
                assert!((record.tensors[2][0] - mean).abs() < 1e-6);
                near(&|_| {
                    (0..72).map(|lane| other[lane] + weight(lane) * (x[lane] - mean).powi(2)).sum::<f64>() / 184.0
                });
            }
            "15 pixels" => exactly(&|at| x[at % 16 * 16 + at / 16]),
            "SoftMax of fractals" => record.assert_near(1e-4, |at| {
                let [strip, row, column] = split(at, [3, 19, 16]);
                let sum: f64 = (0..40).map(|column| x[(column / 16 * 19 + row) * 16 + column % 16].exp()).sum();
                (strip * 16 + column < 40).then(|| x[at].exp() / sum)
            }),
            "BatchNorm" => check_channel_norm(&record, |at| Some((at % 16, at / 16))),
            "GroupNorm" => check_channel_norm(&record, |at| (at % 16 < 13).then_some((at / 32, at / 16 % 6))),
            "row products" => record.assert_near(0.0, |row| Some(x[row * 80..][..77].iter().product())),
            "products down" => record.assert_near(0.0, |column| Some(x[column..].iter().step_by(80).product())),
            name @ ("weights by block" | "weights by repeat") => near(&|at| {
                let blocks = (0..3).map(|repeat| (at / 128 * 3 + repeat) * 8 + at / 16 % 8);
                let weight = |block: usize| other[if name.ends_with("block") { block } else { block / 8 }];
                blocks.map(|block| x[(47 - block) * 16 + at % 16] * weight(block)).sum()
            }),
            "SoftmaxFlashV3" => {
                let expected: Vec<f64> = exponentials().flatten().collect();
                record.assert_near(0.0, |at| Some(expected[at]));
            }
            "doubled sums" => {
                let sums: Vec<f64> = exponentials().map(|row| row.iter().sum()).collect();
                near(&|at| 2.0 * sums[at / 8]);
            }
            unknown => panic!("nothing checks {unknown}"),
        }
    }
}
