//! The high-level calls that work on rows, sort, filter or quantise.

use super::Record;

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

fn exponential_sum(values: &[f64], offset: f64) -> f64 {
    values.iter().map(|value| (value - offset).exp()).sum()
}

/// Checks a record that starts with a shape and a matrix.
fn check_rows(record: &Record) {
    let tensors = &record.tensors;
    let [rows, columns, pitch] = [0, 1, 2].map(|axis| tensors[0][axis] as usize);
    let row_of = |tensor: usize, row: usize| &tensors[tensor][row * pitch..][..columns];
    let each_lane = |scale, expected: &dyn Fn(usize, &[f64], usize) -> f64| {
        record.assert_near(scale, |index| {
            let (row, column) = (index / pitch, index % pitch);
            (column < columns).then(|| expected(row, row_of(1, row), column))
        });
    };
    let each_row = |scale, expected: &dyn Fn(&[f64]) -> f64| {
        record.assert_near(scale, |index| Some(expected(row_of(1, index * rows / record.result().len()))));
    };
    let size = (columns as f64).sqrt();
    match record.name.as_str() {
        "SoftMax" => each_lane(1e-4, &|_, x, column| x[column].exp() / exponential_sum(x, 0.0)),
        "LogSoftMax" => each_lane(0.0, &|_, x, column| (x[column].exp() / exponential_sum(x, 0.0)).log10()),
        "SoftmaxGrad" => each_lane(size * 3.0, &|row, x, column| {
            let gradient = row_of(2, row);
            (gradient[column] - gradient.iter().zip(x).map(|(a, b)| a * b).sum::<f64>()) * x[column]
        }),
        "SoftmaxFlashV2" => {
            each_lane(0.0, &|_, x, column| (x[column] - largest(x)).exp());
            for (row, (got_sum, got_correction)) in tensors[3].iter().zip(&tensors[4]).take(rows).enumerate() {
                let (x, earlier) = (row_of(1, row), row_of(2, row));
                let sum = exponential_sum(x, largest(x)) + exponential_sum(earlier, largest(x));
                let correction = (largest(earlier) - largest(x)).exp();
                assert!((got_sum / sum - 1.0).abs() < 2e-3 && (got_correction / correction - 1.0).abs() < 2e-3);
            }
        }
        "RmsNorm" => each_lane(0.1, &|_, x, column| {
            x[column] / (mean(x.iter().map(|value| value * value)) + 0.25).sqrt() * tensors[2][column]
        }),
        "LayerNorm" => each_lane(1.0, &|_, x, column| {
            (x[column] - mean(x.iter().copied())) / (variance(x) + 0.25).sqrt() * tensors[2][column]
                + tensors[3][column]
        }),
        "row maxima" => each_row(0.0, &largest),
        "row sums" => each_row(size, &|x| x.iter().sum()),
        "row means" => each_row(0.1, &|x| mean(x.iter().copied())),
        "row variances" => each_row(0.0, &variance),
        "column means" => record.assert_near(1.0, |column| Some(mean((0..rows).map(|row| row_of(1, row)[column])))),
        "sums along" => each_lane(size * 3.0, &|_, x, column| x[..=column].iter().sum()),
        "sums down" => each_lane(3.0, &|last, _, column| (0..=last).map(|row| row_of(1, row)[column]).sum()),
        name => panic!("no reference for {name}"),
    }
}

/// Checks values and indices: the first `keep` of each `run` after a stable sort, rising by `sign`.
fn check_ranking(record: &Record, sign: f64, run: usize, keep: usize) {
    let mut expected = Vec::new();
    for values in record.tensors[0].chunks(run) {
        let mut ranked: Vec<(f64, f64)> = (0..).map(f64::from).zip(values.iter().copied()).collect();
        ranked.sort_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        expected.extend(ranked.into_iter().take(keep));
    }
    let (indices, values): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
    assert_eq!(record.tensors[1], indices, "{}", record.name);
    record.assert_is(values);
}

#[test]
fn calls_on_matrices_match_their_definitions() {
    let sorts_of_proposals = Record::of_run("matrices", "--product inference -D ONLY_SORTS");
    assert_eq!(sorts_of_proposals.len(), 8);
    for record in Record::all_of("matrices").into_iter().chain(sorts_of_proposals) {
        let (x, other, length) =
            (&record.tensors[0], record.tensors.get(1).map_or(&[][..], Vec::as_slice), record.result().len());
        let exactly = |expected: &dyn Fn(usize) -> f64| record.assert_is((0..length).map(expected));
        let byte_is_set = |index: usize| other[index / 40 * 64 + index % 40] != 0.0;
        match record.name.as_str() {
            "a column repeated" => exactly(&|index| x[index * x.len() / length]),
            "a row repeated" => exactly(&|index| x[index % x.len()]),
            "largest" => check_ranking(&record, -1.0, length, length),
            "smallest" => check_ranking(&record, 1.0, x.len(), length),
            "largest three of each run" => check_ranking(&record, -1.0, 32, 3),
            "SelectWithBytesMask" => exactly(&|index| if byte_is_set(index) { 7.0 } else { x[index] }),
            "DropOut by bytes" => exactly(&|index| x[index] * 2.0 * f64::from(byte_is_set(index))),
            "DropOut by bits" => {
                exactly(&|index| x[index] * 2.0 * f64::from(other[index / 8] as u8 >> (index % 8) & 1))
            }
            name @ ("WelfordUpdate" | "WelfordUpdate of 35") => {
                record.assert_near(1.0, |index| {
                    let weight = if name.ends_with("35") && index >= 35 { 0.0 } else { 0.75 };
                    Some(record.tensors[2][index] + weight * (x[index] - other[index]).powi(2))
                });
            }
            "ReduceAny" => exactly(&|row| largest(&x[row * 32..][..2])),
            "finished" => exactly(&|_| 77.0),
            "Arange" => exactly(&|index| 2.0 - 0.5 * index as f64),
            "AscendAntiQuant" => exactly(&|index| (x[index] + other[index % 32]) * other[index % 32]),
            "AscendAntiQuant transposed" => exactly(&|index| (x[index] + other[index / 32]) * other[index / 32]),
            "AscendQuant by channel" => exactly(&|index| x[index] * other[index % 32] + 3.0),
            "AscendQuant" => exactly(&|index| (x[index] * 8.5 + 1.0).round_ties_even().clamp(-128.0, 127.0)),
            "AscendDequant" => record.assert_near(0.0, |index| Some(x[index] * other[index % 32])),
            _ => check_rows(&record),
        }
    }
}
