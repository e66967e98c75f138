//! The C API. Most kernels hold its results to scalar arithmetic themselves.

use crate::common::{Folder, Run, aicsim};

fn run(file: &str, kernel: &str, flags: &str) -> Run {
    aicsim(&format!("run tests/kernels/c_api/{file}.cpp --kernel {kernel} --json {flags}"))
}

#[test]
fn every_family_agrees_with_scalar_arithmetic() {
    let cases = [
        ("vector", "arithmetic", "", 3377),
        ("vector", "integers", "", 1482),
        ("vector", "conversions", "", 1744),
        ("vector", "comparisons", "", 1735),
        ("vector", "reductions", "", 126),
        ("vector", "rearrangements", "", 1200),
        ("vector", "sorts", "", 130),
        ("vector", "scalars", "", 13),
        ("vector", "copies", "--arg x=i32[32]:iota --arg y=i32[32]", 65),
        ("cube", "products", "--arg x=f16[512]:iota --arg bias=f32[16]:iota --arg c=f32[1536]", 1280),
    ];
    for (file, kernel, flags, values) in cases {
        let report = run(file, kernel, flags).clean().json();
        assert_eq!(report["output"], format!("{values} values"), "{kernel}");
    }
}

#[test]
fn a_load_races_with_its_use_unless_a_sync_orders_them() {
    let ordered = |order: u8| {
        run("vector", "ordered", &format!("--arg x=i32[8]:iota --arg y=i32[8] --arg order={order} --print y"))
    };
    assert_eq!(ordered(0).kinds(), ["pipe-race"]);
    for order in 1..=3 {
        assert_eq!(ordered(order).clean().buffer("y"), [0, 2, 4, 6, 8, 10, 12, 14].map(f64::from), "order {order}");
    }
}

#[test]
fn a_cube_core_races_with_its_vector_cores_unless_it_waits() {
    let handed_over = |waits: u8| {
        run("cube", "handed_over", &format!("--arg passed=i32[16] --arg y=i32[16] --arg waits={waits} --print y"))
    };
    assert_eq!(handed_over(0).kinds(), ["core-race"]);
    assert_eq!(handed_over(1).clean().buffer("y"), [[10.0; 8], [11.0; 8]].concat());
}

#[test]
fn arguments_in_doubt_stop_the_launch() {
    let doubtful = |doubt: u8| run("vector", "doubtful", &format!("--arg x=f32[32]:iota --arg doubt={doubt}"));
    doubtful(0).clean();
    doubtful(1).refused(&["asc_copy_gm2ub_align with a src_gap", "not implemented"]);
    doubtful(2).refused(&["asc_lt into the compare mask with a lane off"]);
    doubtful(3).refused(&["set_ctrl with a bit other than"]);
}

#[test]
fn missing_calls_types_and_products_are_refused_by_name() {
    let folder = Folder::new();
    let body = "asc_get_status(); asc_copy_gm2l1_pad1_sync(x, x, 32); asc_div(x, x, x, 8);";
    let text = format!("#include \"c_api/asc_simd.h\"\n__global__ __aicore__ void k(int* x) {{ {body} }}\n");
    let source = folder.write("refused.cpp", text);
    aicsim(&format!("run {source}")).refused(&[
        "asc_get_status is not implemented",
        "asc_copy_gm2l1_pad1_sync is not implemented",
        "asc_div does not support this data type",
    ]);
    aicsim(&format!("run {source} --product training")).refused(&["asc_div is not available on training"]);
}

#[test]
fn an_array_with_a_qualifier_lies_in_that_memory() {
    let folder = Folder::new();
    let source = folder.write(
        "arrays.cpp",
        r#"#include "c_api/asc_simd.h"
extern "C" __global__ __vector__ void doubled(__gm__ float* x)
{
    __ubuf__ float given[64];
    __ubuf__ float sum[64];
    asc_init();
    copy_gm_to_ubuf(given, x, 0, 1, 8, 0, 0);
    pipe_barrier(PIPE_ALL);
    vadd(sum, given, given, 1, 1, 1, 1, 8, 8, 8);
    pipe_barrier(PIPE_ALL);
    sum[0] = given[1];
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(x, sum, 0, 1, 8, 0, 0);
}
"#,
    );
    let x = aicsim(&format!("run {source} --json --print x --arg x=f32[64]:iota")).clean().buffer("x");
    assert_eq!(x[..3], [1.0, 2.0, 4.0]);
}
