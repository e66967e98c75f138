//! Operator projects.

use crate::common::{Folder, Run, aicsim, aicsim_with};

const SCALE: &str = "tests/kernels/operators/scale";

fn scaled(factor: f64) -> Vec<f64> {
    (0..1000).map(|index| factor * f64::from(index)).collect()
}

fn scale_kernel(flags: &str) -> Run {
    aicsim(&format!(
        "run {SCALE}/op_kernel/scale.cpp --json --print y --arg x=f32[1000]:iota --arg y=f32[1000] {flags}"
    ))
}

fn weighted_sum(flags: &str) -> Run {
    aicsim(&format!("run tests/kernels/operators/weighted_sum --json --print y --arg length=i64[1]:3 {flags}"))
}

/// `count` terms of 0, 1, 2…, each with weight 1.
fn terms(count: usize) -> String {
    format!("--arg x=[{}] --attr weights={}", vec!["f32[8]:iota"; count].join(","), vec!["1"; count].join(","))
}

#[test]
fn the_tiling_function_gives_blocks_key_and_data() {
    for (flags, factor) in [("--attr factor=2.5", 2.5), ("", 1.0), ("--tiling-key 1", 0.0)] {
        let run = scale_kernel(&format!("--op-host {SCALE}/op_host/scale.cpp {flags}")).clean();
        assert_eq!(run.buffer("y"), scaled(factor));
        assert_eq!(run.json()["cores"].as_array().unwrap().len(), 4);
    }
}

#[test]
fn a_table_in_gm_can_be_copied_and_a_rounded_up_tail_is_explained() {
    let copy =
        |length| aicsim(&format!("run {SCALE} --json --print y --tiling-key 3 --arg x=f32[8] --arg y=f32[{length}]"));
    assert_eq!(copy(8).clean().buffer("y"), [3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0, 23.0]);
    let ragged = copy(5).json();
    assert_eq!([&ragged["findings"][0]["kind"], &ragged["findings"][0]["severity"]], ["out-of-bounds", "error"]);
    assert!(ragged["findings"][0]["notes"].to_string().contains("damages what follows a slice"));
}

#[test]
fn a_project_compiles_without_inputs() {
    let run = aicsim("cc tests/kernels/operators/weighted_sum");
    assert!(run.out.starts_with("weighted_sum<float, 1, 0>("), "{}{}", run.out, run.err);
    aicsim(&format!("cc {SCALE}/op_kernel/scale.cpp --op-host {SCALE}/op_host/scale_tiling.h"))
        .refused(&["scale.cpp:10", "-DDTYPE_X=half"]);
}

#[test]
fn a_launch_file_can_name_a_project() {
    let (folder, source) = (Folder::new(), std::fs::canonicalize(SCALE).unwrap());
    let args = r#"args: {"x": "f16[1000]:iota", "y": "f16[1000]"}, attrs: {"factor": 2}, print: ["y"]"#;
    let file = folder.write("scale.ron", format!("(format: 1, source: {source:?}, {args})"));
    assert_eq!(aicsim_with("run --json", &[&file]).clean().buffer("y"), scaled(2.0));
}

#[test]
fn tiling_fields_can_be_given_by_name_or_as_bytes() {
    let (flags, header) =
        ("--blocks 4 --tiling-key 1 --arg tiling=", format!("--op-host {SCALE}/op_host/scale_tiling.h"));
    for rest in [
        "(factor:0.5,length:1000,perBlock:256)".to_owned(),
        format!("(factor:0.5,length:1000,perBlock:256) {header}"),
        format!("u32[4]:[1000,256,{},0] {header}", 0.5f32.to_bits()),
    ] {
        assert_eq!(scale_kernel(&format!("{flags}{rest}")).clean().buffer("y"), scaled(0.5), "{rest}");
    }
    scale_kernel(&format!("{flags}(length:1000,factor:0.5)")).refused(&["scale.cpp:8", "perBlock"]);
    scale_kernel(&format!("{flags}(length:1000,factor:0.5) {header}")).refused(&["ScaleTilingData", "perBlock"]);
    scale_kernel("").refused(&["scale.cpp:7", "GET_TILING_DATA", "--op-host"]);
    scale_kernel(&header).refused(&["OP_ADD", "--arg tiling="]);
}

#[test]
fn a_folder_with_a_template_key_runs_from_its_inputs_alone() {
    let floats = weighted_sum("--arg x=[f32[8]:iota,f32[2,4]:1] --attr weights=[0.5,10]");
    assert_eq!(floats.clean().buffer("y"), [10.0, 10.5, 11.0]);
    let in_halves = weighted_sum("--arg x=[f32[8]:1,f32[8]:16777216] --attr weights=[2051,-1e-7]");
    assert_eq!(in_halves.clean().buffer("y")[0], 2052.0 - 2.0);
    let integers = weighted_sum("--arg x=i32[8]:iota --arg bias=i32[1]:100 --attr weights=2");
    assert_eq!(integers.clean().buffer("y"), [100.0, 102.0, 104.0]);
    assert_eq!(weighted_sum(&format!("{} --arg y=f32[4]", terms(2))).clean().buffer("y"), [0.0, 2.0, 4.0, 6.0]);
}

#[test]
fn an_output_starts_with_the_value_declared_for_its_type() {
    for (element, first) in [("f32", 0.5), ("i32", -7.0)] {
        let run = weighted_sum(&format!("--arg x={element}[8] --attr weights=1 --attr fault=idle"));
        assert_eq!(run.clean().buffer("y"), [first; 3]);
    }
}

#[test]
fn a_wrong_call_is_refused_by_name() {
    let two = terms(2);
    weighted_sum("--attr weights=1").refused(&["WeightedSum lacks inputs", "x="]);
    weighted_sum("--arg x=f32[8]").refused(&["--attr 'weights=[0.5, 2]'"]);
    weighted_sum("--arg x=f32[8] --attr weights=one").refused(&["weights=one"]);
    weighted_sum(&format!("{two} --attr fualt=none")).refused(&["fualt", "fault"]);
    weighted_sum(&format!("{two} --arg bais=f32[1]")).refused(&["bais", "bias"]);
    weighted_sum(&format!("{two} --arg bias=i32[1]")).refused(&["does not take", "(x: i32, length: i64, bias: i32)"]);
    aicsim(&format!("run {SCALE} --arg x=f32[8]")).refused(&["`y`", "no InferShape"]);
    aicsim("run tests/kernels").refused(&["tests/kernels", "op_kernel"]);
    scale_kernel("--attr factor=2").refused(&["--attr", "--op-host"]);
}

#[test]
fn a_tiling_function_that_goes_wrong_is_explained() {
    let two = terms(2);
    let logged = ["the tiling function returned an error", "weighted_sum_tiling.cpp:44: 2 weights are needed"];
    weighted_sum(&format!("{two} --attr weights=1")).refused(&logged);
    weighted_sum(&format!("{two} --attr fault=crash")).refused(&["the tiling function crashed"]);
    weighted_sum(&format!("{two} --attr fault=blocks")).refused(&["SetBlockDim"]);
    weighted_sum(&format!("{two} --attr fault=chip"))
        .refused(&["calls optiling::TileForAnotherChip(int)", "--op-host"]);
    weighted_sum(&format!("{two} --attr fault=shape")).refused(&["`y`", "InferShape leaves its shape open"]);
    weighted_sum(&terms(5)).refused(&["ASCENDC_TPL_ARGS_DECL does not declare"]);
    weighted_sum(&terms(9)).refused(&["<float, 9, 0>", "ASCENDC_TPL_SEL"]);
}
