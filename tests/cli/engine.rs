//! What must not change a result.

use serde_json::Value;

use crate::common::{Folder, STEADY, aicsim};

const LAUNCHES: [&str; 3] = ["kernels/add.ron", "kernels/slots.ron --seed 5 --blocks 16", "kernels/matmul-relu.ron"];

const WANDER: &str = "tests/kernels/wander.cpp --blocks 6 --arg out=i32[6,8192] --arg seed=1";

fn without(fields: &[&str], line: &str) -> Value {
    let mut report = aicsim(&format!("run --json {line}")).json();
    fields.iter().for_each(|field| report[field] = Value::Null);
    report
}

#[test]
fn threads_change_nothing() {
    let wanders = [0, 1].map(|shared| format!("{WANDER} --arg shared={shared} --print out"));
    for launch in LAUNCHES.into_iter().chain(wanders.iter().map(String::as_str)) {
        let [one, three] = [1, 3].map(|threads| without(&["host"], &format!("{launch} --threads {threads}")));
        assert_eq!(one, three, "{launch}");
    }
}

#[test]
fn checks_and_arithmetic_change_no_cycle() {
    for launch in LAUNCHES {
        let cores = |flag| aicsim(&format!("run --json {launch} {flag}")).json()["cores"].take();
        assert_eq!([cores("--no-check"), cores("--timing-only")], [cores(""), cores("")], "{launch}");
    }
}

#[test]
fn blocks_beyond_the_core_count_wait_and_are_still_unordered() {
    let launch = "kernels/slots.ron --json --arg out=i32[4]";
    let two_cores = aicsim(&format!("run {launch} --blocks 4 --product inference --set cores.coupled.count=2"));
    assert_eq!(
        (two_cores.json()["cores"].as_array().unwrap().len(), two_cores.kinds()),
        (2, vec!["false-sharing".to_owned()])
    );
    assert_eq!(
        aicsim(&format!("run {launch} --blocks 4 --product 200i-500")).clean().buffer("out"),
        [1.0, 2.0, 3.0, 4.0]
    );
}

#[test]
fn a_poll_orders_cores_whether_or_not_it_has_to_wait() {
    let poll = "tests/kernels/explore.cpp --kernel counting_poll --blocks 2 --arg flag=i32[16] --arg data=i32[16]";
    for seed in 0..8 {
        let line = format!(
            "run {poll} --arg out=i32[2] --print out --json --seed {seed} --set launch.start_spread_cycles=9000"
        );
        assert_eq!(aicsim(&line).clean().buffer("out"), [42.0, 1.0]);
    }
}

#[test]
fn each_store_of_a_streak_is_checked_and_counted() {
    let run = |kernel: &str, blocks: u32, n: u32| {
        let launch = format!("--kernel {kernel} --blocks {blocks} --arg out=i32[40] --arg n={n}");
        aicsim(&format!("run tests/kernels/shortcuts.cpp {launch} --print out --json"))
    };
    let whole = run("alone", 1, 40).clean();
    assert_eq!(whole.buffer("out"), Vec::from_iter((1..=40).map(f64::from)));
    assert_eq!([&whole.json()["dcache"]["hits"], &whole.json()["dcache"]["misses"]], [37, 3]);
    assert_eq!(run("alone", 1, 41).kinds(), ["out-of-bounds"]);
    for (kernel, blocks, kind) in [("beside_a_reader", 2, "core-race"), ("after_a_copy", 1, "pipe-race")] {
        run(kernel, blocks, 8).clean();
        assert_eq!(run(kernel, blocks, 9).kinds(), [kind]);
    }
}

#[test]
fn long_stores_have_landed_when_they_are_read() {
    let launch =
        "tests/kernels/shortcuts.cpp --kernel read_back --blocks 48 --arg tiles=i32[48,8192]:-1 --arg out=i32[48,8]";
    for threads in [1, 3] {
        let run =
            aicsim(&format!("run {launch} {STEADY} --print out --print tiles --json --threads {threads}")).clean();
        for (name, each) in [("out", 8), ("tiles", 8192)] {
            assert!(
                run.buffer(name) == Vec::from_iter((0..48 * each).map(|index| f64::from(index / each + 1))),
                "{name}"
            );
        }
    }
}

#[test]
fn a_store_to_a_table_that_was_full_of_marks_gets_a_new_one() {
    let launch = "run tests/kernels/shortcuts.cpp --kernel after_a_full_table --arg out=i32[32] --json";
    aicsim(&format!("{launch} --arg n=8")).clean();
    assert_eq!(aicsim(&format!("{launch} --arg n=9")).kinds(), ["pipe-race"]);
}

#[test]
fn another_thread_tells_equal_writes_from_unequal_ones() {
    let launch = "tests/kernels/shortcuts.cpp --kernel many_tiles --blocks 8 --arg out=i32[2401,16]";
    for (n, status) in [(0, 0), (1, 1)] {
        let run = aicsim(&format!("run {launch} --arg n={n} --json --threads 3"));
        assert_eq!((run.kinds(), run.status), (vec!["core-race".to_owned()], status));
        let [one, three] =
            [1, 3].map(|threads| without(&["host"], &format!("{launch} --arg n={n} --threads {threads}")));
        assert_eq!(one, three);
    }
}

#[test]
fn threads_change_nothing_in_a_long_timeline() {
    let folder = Folder::new();
    let [one, three] = [1, 3].map(|threads| {
        let path = folder.path(&format!("{threads}.json"));
        aicsim(&format!("run {WANDER} --arg shared=0 --max-events 9000 --timeline {path} --threads {threads}"));
        std::fs::read(path).unwrap()
    });
    assert!(one == three);
}
