//! `--let`, in `run` and `sweep`.

use crate::common::aicsim;

const SLOTS: &str = "kernels/slots.cpp --json --print out --blocks {n} --arg out=i32[{n*step}] --arg stride={step}";

#[test]
fn buffers_follow_a_variable() {
    assert_eq!(aicsim(&format!("run {SLOTS} --let n=3 --let step=16")).clean().buffer("out").len(), 48);
    let sweep = aicsim(&format!("sweep {SLOTS} --let n=1..=3 --let step=16")).json();
    let lengths =
        sweep["points"].as_array().unwrap().iter().map(|it| it["report"]["buffers"]["out"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(lengths), [16, 32, 48]);
}

#[test]
fn a_flag_overrides_the_range_in_a_launch_file() {
    let run = aicsim("run kernels/chunks.ron --json --print out --let n=5 --let blocks=2").clean();
    assert_eq!(run.buffer("out"), [0.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn the_most_blocks_depend_on_the_product() {
    let blocks = |product| {
        aicsim(&format!("run kernels/slots.ron --json --arg out=i32[48] --blocks max --product {product}")).json()
    };
    assert_eq!(["a2", "Ascend910B4"].map(|product| blocks(product)["launches"][0]["blocks"].take()), [48, 40]);
}

#[test]
fn bad_variables_are_refused_by_name() {
    for (line, words) in [
        (format!("run {SLOTS} --let n=1..=3 --let step=16"), ["`n`", "check"]),
        (format!("run {SLOTS} --let n=1 --let stop=16"), ["step", "stop"]),
        (format!("run {SLOTS} --let n=1 --let step=1 --arg stride={{1/(n-1)}}"), ["1/(n-1)", "zero"]),
        (format!("check {SLOTS} --let n=5..2 --let step=16"), ["5..2", "n"]),
        (format!("check {SLOTS} --let n=1..4 --let step=16 --let spare=1..4"), ["nothing uses", "spare"]),
    ] {
        aicsim(&line).refused(&words);
    }
}
