//! `aicsim explore`, and replaying its schedules.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::aicsim;

const KERNELS: &str = "tests/kernels/explore.cpp --json --print out";

fn one_line(blocks: u32) -> String {
    format!("{KERNELS} --kernel rows --blocks {blocks} --arg out=i32[{blocks}] --arg stride=1 --arg count=1")
}

fn outcomes(result: &Value) -> &[Value] {
    result["outcomes"].as_array().expect("a list of outcomes")
}

#[test]
fn any_set_of_writers_but_the_empty_one_can_survive() {
    let run = aicsim(&format!("explore {}", one_line(4)));
    let result = run.json();
    let reached: BTreeSet<_> = outcomes(&result).iter().map(|it| it["buffers"]["out"].to_string()).collect();
    let survivors =
        |set: u32| json!((0..4).map(|block| (set >> block & 1) * (block + 1)).collect::<Vec<_>>()).to_string();
    assert_eq!(reached, (1..16).map(survivors).collect());
    assert_eq!((&result["exhaustive"], run.kinds(), run.status), (&json!(true), vec!["false-sharing".to_owned()], 1));
}

#[test]
fn each_token_replays_its_outcome_and_its_story() {
    for outcome in outcomes(&aicsim(&format!("explore {}", one_line(3))).json()) {
        let replay =
            aicsim(&format!("run {} --schedule {}", one_line(3), outcome["schedule"].as_str().unwrap())).json();
        assert_eq!((&replay["buffers"], &replay["story"]), (&outcome["buffers"], &outcome["story"]));
        let count =
            |action: &str| outcome["story"].as_array().unwrap().iter().filter(|it| it["action"] == action).count();
        assert_eq!((count("fill"), count("write-back")), (3, 3));
    }
}

#[test]
fn a_token_for_another_launch_is_refused() {
    let result = aicsim(&format!("explore {}", one_line(3))).json();
    let token = outcomes(&result)[0]["schedule"].as_str().unwrap();
    aicsim(&format!("run {} --schedule {token}", one_line(4))).refused(&["the schedule", "another kernel"]);
    aicsim(&format!("run {} --schedule {}", one_line(3), &token[..token.len() - 2])).refused(&["cut short"]);
}

#[test]
fn cores_that_do_not_conflict_cost_one_state() {
    for launch in [
        "--kernel rows --arg out=i32[768] --arg stride=16 --arg count=16",
        "--kernel all_to_all --arg out=i32[768] --arg shared=i32[768]",
        "--kernel atomic_sum --arg out=i32[8]",
    ] {
        let result = aicsim(&format!("explore {KERNELS} --blocks 48 {launch}")).clean().json();
        assert_eq!((&result["exhaustive"], &result["states"]), (&json!(true), &json!(1)), "{launch}");
    }
}

#[test]
fn a_search_that_cannot_end_keeps_what_it_found_and_says_so() {
    let poll = "--kernel counting_poll --blocks 2 --arg flag=i32[16] --arg data=i32[16] --arg out=i32[2]";
    let result = aicsim(&format!("explore {KERNELS} {poll} --max-seconds 0")).clean().json();
    assert_eq!(result["exhaustive"], false);
    assert!(result["notes"][0].as_str().unwrap().contains("ran out of time"));
    assert_eq!(outcomes(&result).iter().map(|it| &it["buffers"]["out"]).collect::<Vec<_>>(), [&json!([42, 1])]);
}

#[test]
fn an_eviction_can_save_a_store_that_is_never_flushed() {
    let reached = |flags| {
        let result = aicsim(&format!("explore {} --no-exit-flush {flags}", one_line(1))).json();
        outcomes(&result).iter().map(|it| it["buffers"]["out"][0].as_i64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!((reached(""), reached("--evict-anytime")), (vec![0], vec![0, 1]));
}

#[test]
fn sampling_makes_both_results_from_the_chip_plausible() {
    let result = aicsim(&format!("explore {} --runs 1000", one_line(16))).json();
    let runs_with = |survivors: usize| -> u64 {
        let kept = |it: &&Value| it["buffers"]["out"].as_array().unwrap().iter().filter(|value| **value != 0).count();
        outcomes(&result).iter().filter(|it| kept(it) == survivors).map(|it| it["count"].as_u64().unwrap()).sum()
    };
    assert_eq!((1..=16).map(runs_with).sum::<u64>(), 1000);
    assert!(runs_with(4) >= 20 && runs_with(7) >= 20, "{} and {}", runs_with(4), runs_with(7));

    let zeros =
        outcomes(&result).iter().filter(|it| it["buffers"]["out"][0] == 0).map(|it| it["count"].as_f64().unwrap());
    let [low, chance, high] = ["low", "chance", "high"].map(|field| result["losses"][0][field].as_f64().unwrap());
    assert_eq!((&result["losses"][0]["index"], chance), (&json!(0), zeros.sum::<f64>() / 1000.0));
    assert!(low < chance && chance < high && high - low < 0.063, "{low} to {high}");
    let commonest = &outcomes(&result)[0];
    let replay = aicsim(&format!("run {} --schedule {}", one_line(16), commonest["schedule"].as_str().unwrap()));
    assert_eq!(replay.json()["buffers"], commonest["buffers"]);
    assert_eq!(commonest["story"].as_array().unwrap().iter().filter(|it| it["action"] == "write-back").count(), 16);
}
