//! `aicsim explore` at the size of the chip, where outcomes are counted.

use serde_json::{Value, json};

use crate::common::aicsim;

fn launch(kernel: &str, blocks: u32, words: u32, arguments: &str) -> String {
    let arguments = arguments.split_whitespace().map(|it| format!(" --arg {it}")).collect::<String>();
    format!(
        "tests/kernels/outcomes.cpp --json --print out --kernel {kernel} --blocks {blocks} --arg out=i32[{words}]{arguments}"
    )
}

fn explore(launch: &str) -> Value {
    aicsim(&format!("explore {launch} --max-seconds 600")).json()
}

#[track_caller]
fn replays(launch: &str, outcome: &Value) {
    let replay = aicsim(&format!("run {launch} --schedule {}", outcome["schedule"].as_str().unwrap()));
    assert_eq!(replay.json()["buffers"], outcome["buffers"]);
}

#[test]
fn totals_for_48_cores_are_those_of_the_formulas() {
    let cases = [
        // Any non-empty set on each of three lines.
        (launch("runs", 48, 48, "stride=1 count=1 phases=1 care=0"), 65_535u128.pow(3)),
        // Of the 47 borders, all but two are inside a line. Either side survives there, or both.
        (launch("runs", 48, 816, "stride=17 count=17 phases=1 care=0"), 3u128.pow(45)),
        (launch("runs", 48, 16, "stride=0 count=1 phases=1 care=0"), 48),
        // Each word has neither value, the first or the second, and some word of each line has the second.
        (launch("runs", 48, 48, "stride=1 count=1 phases=2 care=2"), (3u128.pow(16) - 2u128.pow(16)).pow(3)),
        (launch("counter", 48, 64, "phases=1 has_slots=false"), 48),
    ];
    for (launch, total) in cases {
        let result = explore(&launch);
        let found = ["total_outcomes", "method", "exhaustive"].map(|field| result[field].clone());
        assert_eq!(found, [json!(total.to_string()), json!("counted"), json!(true)], "{launch}");
        let listed = result["outcomes"].as_array().unwrap();
        [0, listed.len() / 2, listed.len() - 1].into_iter().for_each(|index| replays(&launch, &listed[index]));
    }
}

#[test]
fn counting_agrees_with_a_search() {
    // An early eviction changes nothing for a block that has one access to a line, but only a search follows it.
    for launch in
        [launch("sum", 4, 16, ""), launch("last_writers", 3, 32, "lines=2"), launch("interleaved", 3, 3, "length=3")]
    {
        let [counted, searched] = ["", "--evict-anytime"].map(|flags| explore(&format!("{launch} {flags}")));
        let buffers =
            |it: &Value| Vec::from_iter(it["outcomes"].as_array().unwrap().iter().map(|it| it["buffers"].clone()));
        assert_eq!((&counted["method"], &searched["method"]), (&json!("counted"), &json!("searched")));
        assert_eq!(buffers(&counted), buffers(&searched), "{launch}");
    }
}

#[test]
fn a_kernel_that_a_race_steers_is_searched() {
    for (kernel, total) in [("tickets", "21"), ("remembers", "7")] {
        let result = explore(&launch(kernel, 3, 100, ""));
        assert_eq!([&result["method"], &result["total_outcomes"]], [&json!("searched"), &json!(total)], "{kernel}");
    }
}

#[test]
fn lines_are_described_and_losses_sorted_out() {
    let result = explore(&launch("runs", 3, 16, "stride=1 count=1 phases=1 care=0"));
    assert_eq!(result["lines"][0]["description"], "any non-empty set of these 3 stores survives");
    assert_eq!(result["lines"].as_array().unwrap().len(), 1);
    assert_eq!(result["lost"]["sometimes"], json!([{"buffer": "out", "start": 0, "end": 3}]));
    assert_eq!(result["lost"]["never"], json!([{"buffer": "out", "start": 3, "end": 16}]));
    let certain = aicsim("explore traces/bypass/under-dirty-line.ron --json").json();
    assert_eq!(certain["lost"]["always"], json!([{"buffer": "x", "start": 1, "end": 2}]));
}

#[test]
fn an_outcome_is_reached_or_ruled_out() {
    let launch = launch("runs", 48, 48, "stride=1 count=1 phases=1 care=0");
    let reach = |survives: fn(u32) -> bool| {
        let values = Value::from_iter((0..48).map(|block| u32::from(survives(block)) * (block + 1)));
        (explore(&format!("{launch} --reach out={values}"))["reach"].take(), values)
    };
    let (found, values) = reach(|block| block % 5 == 0);
    assert_eq!(found["possible"], true);
    replays(&launch, &json!({"schedule": found["schedule"], "buffers": {"out": values}}));
    assert_eq!(reach(|block| block >= 16).0["possible"], false);
    aicsim(&format!("explore {launch} --reach out=[1,2]")).refused(&["2 values for 48 elements"]);
}

#[test]
fn lines_that_are_too_tangled_give_bounds_and_no_claim() {
    let result = explore(&launch("last_writers", 24, 32, "lines=2"));
    let [least, most] =
        ["total_outcomes", "at_most"].map(|field| result[field].as_str().unwrap().parse::<u32>().unwrap());
    assert!(result["exhaustive"] == false && 24 <= least && least < most && most == 24 * 24, "{least} to {most}");
}

#[test]
fn a_sweep_gives_the_chance_of_loss_at_each_point() {
    let sweep = "sweep kernels/slots-padded.ron --blocks 2 --runs 200 --json --vary arg.stride=1,16";
    let result = aicsim(&format!("{sweep} --vary set.launch.start_spread_cycles=0,2000")).json();
    let [close, spread, padded] = [0, 1, 2].map(|point| &result["points"][point]["report"]["loss"]);
    assert!(close["low"].as_f64() > spread["high"].as_f64() && spread["low"].as_f64() > Some(0.0), "{close} {spread}");
    assert_eq!([&padded["chance"], &padded["runs"]], [&json!(0.0), &json!(200)]);
}
