//! Traces on the command line.

use crate::common::{Folder, aicsim, aicsim_with};

const SHARED: &str = "traces/cache/false-sharing.ron";

#[test]
fn findings_point_at_the_lines_of_the_trace() {
    let run = aicsim(&format!("run {SHARED} --json"));
    assert_eq!((run.status, run.kinds()), (1, vec!["false-sharing".to_owned()]));
    let text = include_str!("../../traces/cache/false-sharing.ron");
    let locations = run.json()["findings"][0]["locations"].take();
    for location in &locations.as_array().unwrap()[..2] {
        let line = text.lines().nth(location["line"].as_u64().unwrap() as usize - 1).unwrap();
        assert!(location["file"] == SHARED && line.contains("Store("), "{location}");
    }
}

#[test]
fn a_trace_runs_on_every_product() {
    for product in ["a2", "a3", "200i-500", "inference", "vector-core", "training"] {
        let run = aicsim(&format!("run traces/pipes/missing-flag-repaired.ron --json --product {product}")).clean();
        assert_eq!(run.buffer("y"), [3.0; 8]);
    }
}

#[test]
fn launches_switches_and_arguments_take_effect() {
    assert_eq!(aicsim("run traces/exit/next-launch.ron --json").clean().buffer("after"), [1.0]);
    assert_eq!(aicsim("run traces/exit/no-flush.ron --json").kinds(), ["unflushed-write"]);
    assert_eq!(
        aicsim("run traces/exit/default-flush.ron --json --arg x=u32[16]:9").clean().buffer("x")[..2],
        [1.0, 9.0]
    );
}

#[test]
fn results_are_held_to_what_the_trace_lists() {
    let folder = Folder::new();
    let text = r#"(
        buffers: [(name: "unseen", type: u8, length: 1), (name: "x", type: i8, length: 1)],
        cores: [[Store("x", -1)]], findings: ["deadlock"], observe: ["x"], outcomes: [[2]],
    )"#;
    let path = folder.write("wrong.ron", text);
    for (command, searches) in [("run", false), ("explore", true)] {
        let run = aicsim_with(command, &[&path]);
        assert_eq!(run.status, 1);
        assert!(run.err.contains("lists `deadlock`, which was not found"), "{}", run.err);
        assert!(run.err.contains("does not list the outcome [-1]"), "{}", run.err);
        assert_eq!(run.err.contains("lists [2], which cannot happen"), searches);
    }
    assert_eq!(aicsim(&format!("explore {SHARED}")).err, "");
}

#[test]
fn bad_traces_and_flags_are_refused() {
    let folder = Folder::new();
    let run = |text| aicsim_with("run", &[&folder.write("bad.ron", text)]);
    run("(cores: [[\nFlush(\"x\")]])").refused(&["bad.ron:2:1", "`x`"]);
    run("(cores: [[]],\nfindings: [\"dedlock\"])").refused(&["bad.ron:2", "`deadlock`"]);
    aicsim(&format!("run {SHARED} --blocks 3")).refused(&["block count"]);
    aicsim(&format!("run {SHARED} -D A=1")).refused(&["macros"]);
    aicsim(&format!("run {SHARED} --arg x=u8[1]")).refused(&["u32[16]", "u8[1]"]);
    aicsim("run traces/cores/vector-pair.ron --product training").refused(&["vector-pair.ron:3", "`block`"]);
}
