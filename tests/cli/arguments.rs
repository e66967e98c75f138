//! Binding `--arg` values to parameters.

use crate::common::{Run, aicsim, aicsim_with};

const TILING: &str = "tiling=(total: 0x1000, scale: 0.5, window: (start: 7, steps: [-1, 2, 3]))";

fn run(kernel: &str, arguments: &[&str]) -> Run {
    let words: Vec<&str> = arguments.iter().flat_map(|argument| ["--arg", argument]).collect();
    aicsim_with(
        &format!("run tests/kernels/arguments.cpp --kernel {kernel} --json --arg out=f32[5] --print out"),
        &words,
    )
}

#[test]
fn scalars_are_converted_to_their_parameters_types() {
    let run = run("scalars", &["small=-128", "large=0xff0000000000", "rate=2049", "flag=true"]).clean();
    assert_eq!(run.buffer("out"), [-128.0, 255.0, 2048.0, 1.0, 0.0]);
}

#[test]
fn a_struct_travels_by_value_or_behind_an_untyped_pointer() {
    for kernel in ["by_value", "by_pointer"] {
        assert_eq!(run(kernel, &[TILING]).clean().buffer("out"), [4096.0, 7.0, -1.0, 3.0, 0.5]);
    }
}

#[test]
fn two_dots_leave_the_other_fields_at_zero() {
    assert_eq!(run("by_value", &["tiling=(scale: 2, ..)"]).clean().buffer("out"), [0.0, 0.0, 0.0, 0.0, 2.0]);
}

#[test]
fn a_pointer_can_lead_into_another_arguments_buffer() {
    let run = run("scale", &["out=f32[5]:iota", "x=out+8", "count=3", "factor=10"]).clean();
    assert_eq!(run.buffer("out"), [20.0, 30.0, 40.0, 3.0, 4.0]);
}

#[test]
fn a_refusal_quotes_the_name_and_the_value() {
    let scale = |wrong| run("scale", &["x=f32[5]", "count=5", "factor=1", wrong]);
    scale("count=-1").refused(&["`count=-1`", "u32"]);
    scale("count=2.5").refused(&["`count=2.5`", "whole"]);
    scale("count=f32[4]").refused(&["`count=f32[4]`", "<u32>"]);
    scale("x=7").refused(&["`x=7`", "a pointer takes a buffer"]);
    scale("x=f16[5]").refused(&["`x=f16[5]`", "points to f32"]);
    scale("x=f32[5]:[1, 2]").refused(&["2 values for 5 elements"]);
    scale("x=f32[1000000,1000000]").refused(&["1000000", "limit"]);
    scale("x=ouf").refused(&["unknown buffer `ouf`", "`out`"]);
    scale("cuont=1").refused(&["`cuont`", "did you mean `count`?"]);
}

#[test]
fn what_is_missing_is_named_in_the_form_it_takes() {
    run("scale", &["count=1"]).refused(&["--arg 'x=f32[<length>]' --arg 'factor=<f32>'"]);
    run("by_value", &["tiling=(total: 1)"]).refused(&["`window`, `scale`"]);
    run("by_value", &["tiling=(totl: 1, ..)"]).refused(&["did you mean `total`?"]);
    run("by_value", &["tiling=(window: (start: 70000, ..), ..)"]).refused(&["field `window`: field `start`: 70000"]);
    aicsim("run tests/kernels/arguments.cpp").refused(&["--kernel", "by_pointer"]);
}
