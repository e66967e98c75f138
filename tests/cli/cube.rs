//! The cube's basic API, and how its pipes are ordered.

use fastrand::Rng;

use crate::common::{Folder, Run, aicsim};
use crate::matrices::{Matrix, bits};

const TYPES: [&str; 5] = ["half", "int8_t", "int4b_t", "bfloat16_t", "float"];

/// The columns of a result must be a multiple of `column_unit`.
fn check_products(product: &str, types: &[&str], column_unit: usize) {
    let (mut rng, folder) = (Rng::with_seed(7), Folder::new());
    for (index, element) in types.iter().enumerate().flat_map(|case| [case; 2]) {
        let (m, n, k) = (rng.usize(2..70), rng.usize(1..70).next_multiple_of(column_unit), 2 * rng.usize(1..70));
        let (a, b) = (Matrix::random(m, k, &mut rng), Matrix::random(k, n, &mut rng));
        let inputs =
            [a.argument("a", element, &folder), b.transposed_if(true).argument("b", element, &folder)].join(" ");
        let sum = if bits(element) <= 8 { "i32" } else { "f32" };
        let run = aicsim(&format!(
            "run tests/kernels/cube.cpp --kernel product --product {product} --json --print c {inputs} \
             --arg c={sum}[{m},{n}] --arg m={m} --arg n={n} --arg k={k} --arg type={index}"
        ));
        assert_eq!(run.clean().buffer("c"), a.times(&b, None), "{element} {m}x{n}x{k}");
    }
}

#[test]
fn ragged_products_of_every_type_on_split_cores() {
    check_products("a2", &TYPES, 1);
}

#[test]
fn ragged_products_of_every_type_on_coupled_cores() {
    check_products("inference", &TYPES[..3], 16);
}

fn accumulate(side: usize, order: &str, barrier: bool) -> Run {
    let order = ["nothing", "flags", "unit flag", "unraised unit flag"].iter().position(|&it| it == order).unwrap();
    aicsim(&format!(
        "run tests/kernels/cube.cpp --kernel accumulate --json --print c --arg c=f32[2,{side},{side}] \
         --arg side={side} --arg order={order} --arg barrier={barrier}"
    ))
}

#[test]
fn only_small_products_need_a_barrier_between_them() {
    assert_eq!(accumulate(48, "flags", false).kinds(), ["pipe-race"]);
    accumulate(48, "flags", true).clean();
    accumulate(64, "flags", false).clean();
}

#[test]
fn the_unit_flag_orders_products_and_fixpipe_and_lets_them_overlap() {
    assert!(accumulate(128, "nothing", false).kinds().contains(&"pipe-race".to_owned()));
    let [flags, unit_flag] = ["flags", "unit flag"].map(|order| accumulate(128, order, false).clean());
    assert_eq!(unit_flag.buffer("c"), vec![256.0; 2 * 128 * 128]);
    let cycles = |run: &Run| run.json()["cycles"].as_u64().unwrap();
    let one_product = 128 * 128 * 128 / 4096;
    assert!(cycles(&unit_flag) + one_product < cycles(&flags));
    assert!(cycles(&unit_flag) > 4 * one_product);
}

#[test]
fn a_unit_flag_that_is_never_raised_hangs_fixpipe() {
    let run = accumulate(64, "unraised unit flag", false);
    assert_eq!(run.kinds(), ["deadlock"]);
    assert!(run.out.contains("unit flags of L0C"), "{}", run.out);
}

#[test]
fn dumps_show_l1_and_l0c() {
    let run = aicsim("run tests/kernels/cube.cpp --kernel dump --arg a=f16[256]:iota");
    let printed = run.out.clone() + &run.err;
    for values in ["[0.000000, 1.000000, 2.000000]", "[120.000000, 376.000000]"] {
        assert!(run.status == 0 && printed.contains(values), "{printed}");
    }
}
