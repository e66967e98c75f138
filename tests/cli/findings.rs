//! The wording of each finding, and sound kernels that must give none.

use std::path::Path;

use sim_core::report::FindingKind;

use crate::common::{STEADY, aicsim};

macro_rules! findings {
    ($($kernel:ident $flags:literal => $status:literal,)*) => {$(
        #[test]
        fn $kernel() {
            let kernel = stringify!($kernel);
            let line = format!("run tests/kernels/findings.cpp --kernel {kernel} --arg out=i32[20] {STEADY} {}", $flags);
            let run = aicsim(&line);
            assert_eq!(run.status, $status, "{}{}", run.out, run.err);
            insta::assert_snapshot!(kernel, run.findings_text(), "");
        }
    )*};
}

findings! {
    same_bytes "--blocks 2" => 1,
    shared_counter "--blocks 8" => 1,
    floats_on_one_line "--blocks 2 --arg out=f32[16]" => 1,
    barrier_in_the_wrong_place "--blocks 2" => 1,
    past_the_end "" => 1,
    into_the_padding "" => 0,
    one_past_the_last "--arg out=i32[32]" => 1,
    past_a_local_buffer "" => 1,
    wild_pointer "" => 1,
    no_global_buffer "" => 1,
    never_written "" => 0,
    out_of_memory "" => 1,
    empty_queue "" => 1,
    store_then_dma_read "" => 1,
    flush_with_no_barrier "" => 0,
    flushing_is_no_cure "--blocks 2" => 1,
    crossed_waits "" => 1,
    wait_with_no_set "" => 1,
    cached_poll "" => 1,
    too_many_blocks "--blocks 50" => 1,
    left_set "" => 1,
    set_twice "" => 1,
    endless "--max-cycles 100000" => 1,
    runaway_recursion "" => 1,
    too_many_rows "" => 1,
    failed_assertion "" => 1,
}

macro_rules! quiet {
    ($($kernel:ident => $first:literal,)*) => {$(
        #[test]
        fn $kernel() {
            let launch = format!("run tests/kernels/quiet.cpp --kernel {} --blocks 4", stringify!($kernel));
            for seed in 0..4 {
                let run = aicsim(&format!("{launch} --arg out=i32[256] --print out --json --seed {seed}")).clean();
                assert_eq!(run.buffer("out")[0], f64::from($first));
            }
        }
    )*};
}

quiet! {
    turns_with_flushes => 4,
    atomic_adds => 8,
    padding_lanes => 5,
    poll_by_bypass => 4,
    poll_by_flush => 4,
    poll_by_dma => 4,
    poll_with_a_budget => 4,
    counting_barrier => 4,
    software_barrier => 4,
    neighbour_signals => 4,
    bypass_stores_to_one_word => 4,
    reading_beside_a_write => 4,
    interleaved_rows => 4,
}

#[test]
fn a_repair_names_only_calls_that_the_product_has() {
    let calls = ["WriteGmByPassDCache", "DataCopyPad", "SetFlag", "SyncAll()", "SyncAll(gmWorkspace"];
    for (product, expected) in [
        ("a2", [true, true, true, true, false]),
        ("200i-500", [false, true, false, false, false]),
        ("training", [false, false, true, false, true]),
        ("vector-core", [false; 5]),
    ] {
        let run = aicsim(&format!("run tests/kernels/portable.cpp --blocks 2 --arg out=i32[64] --product {product}"));
        assert_eq!(run.status, 1, "{}", run.err);
        assert_eq!(calls.map(|call| run.out.contains(call)), expected, "{}", run.out);
    }
}

#[test]
fn json_places_each_party_in_the_users_code() {
    let run = aicsim(&format!(
        "run tests/kernels/findings.cpp --kernel same_bytes --arg out=i32[8] --blocks 2 --json {STEADY}"
    ));
    insta::assert_snapshot!("json", format!("{:#}", run.json()["findings"]), "");
}

#[test]
fn every_kind_has_a_snapshot_and_a_row_in_the_manual() {
    let snapshots = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/snapshots")).unwrap();
    let snapshots: String = snapshots.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    for (_, kind) in FindingKind::NAMED {
        assert!(snapshots.contains(&format!("[{kind}]: ")), "{kind}");
        assert!(include_str!("../../docs/reference/findings.md").contains(&format!("| `{kind}` |")), "{kind}");
    }
}

#[test]
fn a_queue_with_one_place_gives_its_last_tensor_again() {
    let run = aicsim("run tests/kernels/findings.cpp --kernel dequeued_twice --arg out=i32[8] --print out --json");
    assert_eq!((run.status, run.kinds(), run.buffer("out")), (1, vec!["buffer-misuse".to_owned()], vec![7.0; 8]));
}
