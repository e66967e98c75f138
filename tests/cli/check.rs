//! `aicsim check`.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Folder, aicsim};

/// Wrong from 2,049 elements on, with two blocks.
const AROUND: &str = "check kernels/chunks.ron --json --let n=2030..=2069 --let blocks=1,2";

fn summary(result: &Value) -> Value {
    let failures = result["failures"].as_array().unwrap().iter();
    let failures = Value::from_iter(failures.map(|it| json!([it["kind"], it["count"], it["smallest"]])));
    json!([result["tried"], result["exhaustive"], failures])
}

#[test]
fn a_large_space_is_searched_and_its_failure_shrunk_to_a_command() {
    let run = aicsim("check kernels/chunks.ron --json --max-launches 300 --max-seconds 600");
    let failure = &run.json()["failures"][0];
    assert_eq!((run.status, &run.json()["exhaustive"]), (1, &json!(false)));
    assert_eq!((&failure["kind"], &failure["smallest"]), (&json!("false-sharing"), &json!({"blocks": 2, "n": 2049})));
    let command = failure["command"].as_str().unwrap().strip_prefix("aicsim ").unwrap();
    assert_eq!(aicsim(&format!("{command} --json")).kinds(), ["false-sharing"]);
}

#[test]
fn a_small_space_is_covered_whole_on_any_number_of_threads() {
    let sound = aicsim("check kernels/chunks.ron --json --let n=1..=100 --let blocks=1..=3");
    assert_eq!((sound.status, summary(&sound.json())), (0, json!([300, true, []])));
    // A share of 1,032 elements ends inside a line, and one of 1,040 does not.
    for threads in [1, 3] {
        let result = aicsim(&format!("{AROUND} --threads {threads}")).json();
        assert_eq!(summary(&result), json!([80, true, [["false-sharing", 16, {"blocks": 2, "n": 2049}]]]));
    }
}

#[test]
fn shards_merge_to_the_whole() {
    let folder = Folder::new();
    let [one, two] = ["1", "2"].map(|number| {
        aicsim(&format!("{AROUND} --shard {number}/2 --out {}", folder.path(number)));
        folder.path(number)
    });
    let merged = aicsim(&format!("merge {two} {one} --json"));
    assert_eq!((merged.status, summary(&merged.json())), (1, summary(&aicsim(AROUND).json())));
    aicsim(&format!("merge {one}")).refused(&["missing: 2"]);
}

#[test]
fn a_check_resumes_but_not_after_its_kernel_has_changed() {
    let (folder, source) = (Folder::new(), include_str!("../../kernels/chunks.cpp"));
    let (launch, journal) =
        (folder.write("chunks.ron", include_str!("../../kernels/chunks.ron")), folder.path("journal"));
    folder.write("chunks.cpp", source);
    let line = format!("{} --journal {journal}", AROUND.replace("kernels/chunks.ron", &launch));
    let [first, again] = [(); 2].map(|()| aicsim(&line));
    assert!(!first.err.contains("took") && again.err.contains("took 80 of the launches"), "{}", again.err);
    assert_eq!(summary(&again.json()), summary(&first.json()));
    folder.write("chunks.cpp", source.replace("? 16 : 8", "? 16 : 32"));
    assert_eq!(summary(&aicsim(&line).json()), json!([80, true, []]));
}

#[test]
fn a_check_that_tried_nothing_does_not_pass() {
    let run = aicsim("check kernels/chunks.ron --json --let n=1..=9 --max-seconds 0");
    assert_eq!((run.status, &run.json()["undecided"]), (2, &json!(true)));
    aicsim("check kernels/chunks.ron --let n=1..=9 --arg length=x{n}").refused(&["no launch could run", "n=1"]);
}

#[test]
fn a_shape_that_the_tiling_function_refuses_is_no_failure_but_a_crash_is() {
    let folder = Folder::new();
    for file in ["op_host/scale.cpp", "op_host/scale_tiling.h", "op_kernel/scale.cpp"] {
        let text = fs::read_to_string(format!("{}/tests/kernels/operators/scale/{file}", env!("CARGO_MANIFEST_DIR")));
        let guards = "if (length % 8 != 0) { return ge::GRAPH_FAILED; }\nif (length == 40) { __builtin_trap(); }\n";
        folder.write(
            file,
            text.unwrap()
                .replace("ScaleTilingData tiling;\n    tiling", &format!("{guards}ScaleTilingData tiling;\ntiling")),
        );
    }
    let check = |most| {
        let flags = "--arg x=f32[{n}]:iota --arg y=f32[{n}] --let factor=1,2 --attr factor={factor}";
        aicsim(&format!("check {} --json --let n=1..={most} {flags}", folder.path("")))
    };
    let sound = check(32);
    assert_eq!((sound.status, &sound.json()["refused"], &sound.json()["tiling_keys"]), (0, &json!(56), &json!([1, 2])));
    assert_eq!(summary(&check(48).json())[2], json!([["host-crash", 2, {"factor": 1, "n": 40}]]));
}
