//! The kernel API apart from vector arithmetic and the cube: queues, copies, synchronisation and utilities.

use crate::common::{Folder, Run, aicsim};

fn run(file: &str, kernel: &str, flags: &str) -> Run {
    aicsim(&format!("run tests/kernels/api/{file}.cpp --kernel {kernel} --json {flags}"))
}

/// What the kernel printed.
fn printed(run: &Run) -> String {
    run.json()["output"].as_str().unwrap().to_owned()
}

#[test]
fn queues_order_their_pipes_and_leave_no_flag_set() {
    let kernels = [
        "deep_queue",
        "in_place",
        "staged",
        "shared_pools",
        "own_pool",
        "untidy_rounds",
        "static_tensors",
        "event_ids",
    ];
    for kernel in kernels {
        let run = run("queues", kernel, "--arg x=i32[384]:iota --arg y=i32[384] --print y --no-auto-sync").clean();
        assert_eq!(run.buffer("y"), Vec::from_iter((0..384).map(f64::from)), "{kernel}");
    }
}

#[test]
fn each_broken_rule_is_reported_at_its_line() {
    let source = include_str!("../kernels/api/queues.cpp");
    let mut messages = Vec::new();
    for rule in 0..=10 {
        let run = run("queues", "misuse", &format!("--arg rule={rule}"));
        assert_eq!(run.kinds(), ["buffer-misuse"], "rule {rule}");
        let finding = run.json()["findings"][0].take();
        let line = source.lines().position(|line| line.ends_with(&format!("@rule{rule}"))).unwrap() + 1;
        assert_eq!(finding["locations"][0]["line"], line, "rule {rule}");
        assert!(!messages.contains(&finding["message"]), "rule {rule} reads like another: {finding}");
        messages.push(finding["message"].clone());
    }
}

#[test]
fn copies_move_exactly_the_documented_bytes() {
    let cases: [(&str, [i32; 16]); 6] = [
        ("strided", [1, 2, 3, 4, 5, 6, 7, 8, 17, 18, 19, 20, 21, 22, 23, 24]),
        ("padded", [-1, -1, 1, 2, 3, -1, -1, -1, 4, 5, -2, -2, -2, -2, -2, -2]),
        ("exact", [0, 1, 2, 3, 0, 0, 4, 5, 6, 0, 0, 7, 8, 9, 0, 0]),
        ("sliced", [14, 15, 16, 17, 18, 19, 20, 21, 36, 37, 38, 39, 40, 41, 42, 43]),
        ("atomics", [24, 25, 26, 27, 28, 29, 30, 31, 16, 18, 20, 22, 24, 26, 28, 30]),
        ("filled", [0, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 0, 0x0101_0101, 1, 0, 0]),
    ];
    for (kernel, expected) in cases {
        let run = run("copies", kernel, "--arg x=i32[64]:iota --arg y=i32[16] --print y").clean();
        assert_eq!(run.buffer("y"), expected.map(f64::from), "{kernel}");
    }
    let wide = run("copies", "padded_wide", "--arg x=i64[8]:iota --arg y=i64[8]:9 --print y").clean();
    assert_eq!(wide.buffer("y"), [0, 1, 0, 0, 0, 3, 0, 0].map(f64::from));
    let wide = run("copies", "filled_wide", "--arg y=i64[40] --print y").clean();
    assert_eq!(wide.buffer("y"), [&[0.0][..], &[-5e9; 38], &[0.0]].concat());
}

#[test]
fn filler_repeats_the_first_element() {
    let run = run("copies", "shows_filler", "--arg x=i32[8]:iota --arg y=i32[8] --print y");
    assert_eq!(run.clean().buffer("y"), [5, 6, 5, 5, 5, 5, 5, 5].map(f64::from));
}

#[test]
fn every_kind_of_sync_orders_the_cores() {
    let single = ["soft_barrier", "signals", "in_block_order", "group_barrier", "vector_barrier", "cube_barrier"]
        .map(|name| (name, 4));
    for (kernel, blocks) in single.into_iter().chain([("mixed_barrier", 2), ("vectors_of_mixed_barrier", 2)]) {
        for timing in ["--seed 0", "--seed 1 --no-auto-sync"] {
            let flags = format!("--blocks {blocks} --arg out=i32[8] --arg sync=i32[64] --print out {timing}");
            assert_eq!(run("between_cores", kernel, &flags).clean().buffer("out")[0], 12341234.0, "{kernel} {timing}");
        }
    }
}

#[test]
fn scalar_helpers_give_their_documented_values() {
    let flags = "--arg bits=0x0100000000000020 --arg real=2.5 --arg small=1.5 --arg brain=1.5";
    let expected = "bits 2 62 7 6 5 -1 -1\n\
                    rounded 2 -2 3 -3 2 -3 3 -2 2147483647 -2147483648 0 0\n\
                    floats 1.5 1.5 258.0 1.50 2054.0 end\n";
    assert_eq!(printed(&run("utilities", "scalars", flags).clean()), expected);
}

#[test]
fn tensors_are_dumped_in_their_shape() {
    let text = printed(&run("utilities", "dumps", "--arg x=f16[8]:iota").clean());
    assert!(text.contains("data_type=float16, position=GM, dump_size=2\n[1.000000, 2.000000]\n"), "{text}");
    assert!(text.contains("desc=9, addr=40, data_type=uint8, position=UB, dump_size=2\n[254, 16]\n"), "{text}");
    assert!(text.ends_with("desc=8, addr=40, data_type=int4, position=UB, dump_size=5\n[[-2, -1, 0],\n[1, 2, -]]\n"));
}

#[test]
fn tensor_lists_hold_tensors_of_any_rank() {
    let text = printed(&run("utilities", "lists", "--arg x=f16[8]:iota --arg list=u64[11]").clean());
    assert_eq!(text, "0: rank 2, 12 elements from 0\n1: rank 0, 1 elements from 1\n2: rank 1, 5 elements from 2\n");
}

#[test]
fn a_failed_assertion_stops_the_launch_and_says_why() {
    run("utilities", "asserts", "--arg count=4").clean();
    let failed = run("utilities", "asserts", "--arg count=3");
    assert_eq!(failed.status, 1);
    assert!(failed.out.contains("count > 3") && printed(&failed) == "the count is 3\n", "{}", failed.out);
}

#[test]
fn calls_that_a_product_lacks_are_refused_by_name() {
    let calls = [
        ("SyncAll without a workspace", "SyncAll()"),
        ("DataCopyPad", "DataCopyPad(g, l, DataCopyExtParams())"),
        ("SetAtomicAdd does not support this data type", "SetAtomicAdd<half>()"),
        ("GlobalTensor::operator()", "g(0) = 1"),
        ("SetMaskCount", "SetMaskCount()"),
    ];
    let body: String = calls.iter().map(|(_, call)| format!("{call};\n")).collect();
    let start =
        "#include \"kernel_operator.h\"\nusing namespace AscendC;\nGlobalTensor<float> g;\nLocalTensor<float> l;";
    let folder = Folder::new();
    let source = folder.write("lacks.cpp", format!("{start}\n__global__ __aicore__ void k() {{\n{body}}}\n"));
    let mut words = Vec::from_iter(calls.map(|(name, _)| name));
    words.extend(["on training", "lacks.cpp:6"]);
    aicsim(&format!("run {source} --product training")).refused(&words);
}
