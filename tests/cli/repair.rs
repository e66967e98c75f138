//! `aicsim repair`.

use std::fs;

use serde_json::Value;

use crate::common::{Folder, aicsim};

const SLOTS: &str = include_str!("../../kernels/slots.cpp");
const SLOT_FLAGS: &str = "--blocks 4 --arg out=i32[4] --arg stride=1";

fn kernel(body: &str) -> String {
    format!(
        r#"#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void faulty(GM_ADDR data)
{{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    GlobalTensor<float> x;
    x.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(data));
    const int block = GetBlockIdx();{body}
}}
"#
    )
}

fn titles(result: &Value) -> Vec<&str> {
    result["repairs"].as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap()).collect()
}

/// Writes the first repair of a kernel with `body`, and gives the result with `data` after a run that must be clean.
#[track_caller]
fn repair(body: &str) -> (Value, Vec<f64>) {
    let folder = Folder::new();
    let launch = format!("{} --json --blocks 2 --arg data=f32[64]:iota", folder.write("faulty.cpp", kernel(body)));
    let run = aicsim(&format!("repair {launch} --write"));
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    (run.json(), aicsim(&format!("run {launch} --print data")).clean().buffer("data"))
}

#[test]
fn patches_are_ranked_by_time_and_the_source_changes_only_on_request() {
    let folder = Folder::new();
    let saved = format!("\u{feff}{}", SLOTS.replace('\n', "\r\n"));
    let source = folder.write("slots.cpp", &saved);
    let offered = aicsim(&format!("repair {source} {SLOT_FLAGS} --json"));
    let result = offered.json();
    assert_eq!((offered.status, titles(&result)), (1, vec!["store past the DCache", "store by DMA"]));
    assert!(result["repairs"][0]["time_us"].as_f64() < result["repairs"][1]["time_us"].as_f64());
    assert_eq!(fs::read_to_string(&source).unwrap(), saved);

    assert_eq!(aicsim(&format!("repair {source} {SLOT_FLAGS} --write")).status, 0);
    let bypass = "AscendC::WriteGmByPassDCache<int32_t>(results.GetPhyAddr(block * stride), block + 1)";
    assert_eq!(
        fs::read_to_string(&source).unwrap(),
        saved.replace("results.SetValue(block * stride, block + 1)", bypass)
    );
    let run = aicsim(&format!("run {source} {SLOT_FLAGS} --json --print out")).clean();
    assert_eq!(
        (run.buffer("out"), &run.json()["time_us"]),
        (vec![1.0, 2.0, 3.0, 4.0], &result["repairs"][0]["time_us"])
    );
}

#[test]
fn a_read_only_source_is_left_whole() {
    let folder = Folder::new();
    let source = folder.write("slots.cpp", SLOTS);
    let mut permissions = fs::metadata(&source).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&source, permissions).unwrap();
    aicsim(&format!("repair {source} {SLOT_FLAGS} --write")).refused(&["slots.cpp", "read-only"]);
    assert_eq!(fs::read_to_string(source).unwrap(), SLOTS);
}

#[test]
fn a_product_without_the_calls_gets_no_patch_and_a_sound_kernel_needs_none() {
    let none = aicsim("repair kernels/slots.ron --product inference --blocks 4");
    assert!(none.status == 1 && none.out.contains("no repair was found"), "{}", none.out);
    let sound = aicsim("repair kernels/slots-padded.ron");
    assert!(sound.status == 0 && sound.out.contains("nothing to repair"), "{}", sound.out);
    aicsim("repair traces/cache/false-sharing.ron").refused(&["trace"]);
}

#[test]
fn a_hand_over_gets_its_flushes() {
    let (result, data) = repair(
        "
    const float before = x.GetValue(0);
    SyncAll();
    if (block == 0)
        for (int i = 0; i < 32; ++i) x.SetValue(i, 5.0f);
    SyncAll();
    if (block == 1) x.SetValue(32, before + x.GetValue(1) + x.GetValue(17));",
    );
    assert!(titles(&result).iter().any(|it| it.contains("flush the DCache after the store")), "{result}");
    assert_eq!(data[32], 10.0);
}

#[test]
fn a_lost_update_becomes_an_atomic_add() {
    let (result, data) = repair("\n    x.SetValue(3, x.GetValue(3) + 10.0f);");
    assert_eq!((titles(&result), data[3]), (vec!["add atomically by DMA"], 23.0));
}

#[test]
fn pipes_get_the_flags_that_they_need_and_no_more() {
    let (result, data) = repair(
        "
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 32);
    LocalTensor<float> tile = buffer.Get<float>();
    for (int i = 0; i < 2; ++i) {
        DataCopy(tile, x[16 * block + 8 * i], 8);
        DataCopy(x[32 + 16 * block + 8 * i], tile, 8);
    }",
    );
    let by_flags = titles(&result).iter().position(|&it| it == "wait for a flag MTE2_MTE3, wait for a flag MTE3_MTE2");
    let patch = result["repairs"][by_flags.unwrap_or_else(|| panic!("{result}"))]["patch"].as_str().unwrap();
    assert!(patch.contains("FetchEventID") && !patch.contains("PipeBarrier"), "{patch}");
    assert_eq!(data[..32], data[32..]);
}

#[test]
fn a_patch_is_held_to_the_ranges() {
    let folder = Folder::new();
    let body = "
    if (GetBlockNum() > 2) x.SetValue(16 + block, 1.0f);
    x.SetValue(block, 1.0f);";
    let source = folder.write("faulty.cpp", kernel(body));
    let launch = format!("{source} --json --arg data=f32[64] --blocks {{n}} --let n=1..=4");
    let first = aicsim(&format!("repair {launch} --write")).json()["repairs"][0].take();
    assert_eq!([&first["title"], &first["tried"]], [&Value::from("store past the DCache in 2 places"), &4.into()]);
    assert_eq!(aicsim(&format!("check {launch}")).status, 0);
}
