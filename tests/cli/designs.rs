//! The other designs of DCache.

use serde_json::json;

use crate::common::{Folder, aicsim};

const POLICIES: [&str; 4] = ["line", "masked", "through", "coherent"];

#[test]
fn each_design_removes_its_hazards_and_no_others() {
    // How many of the designs, in their order, have the finding.
    for (trace, kind, designs) in [
        ("cache/false-sharing", "false-sharing", 1),
        ("dma/copy-out-then-store", "writeback-clobber", 1),
        ("cache/barriers-do-not-flush", "unflushed-write", 2),
        ("cache/stale-copy", "stale-read", 3),
        ("dma/copy-out-then-load", "stale-read", 3),
        ("bypass/same-word", "core-race", 4),
    ] {
        for (index, policy) in POLICIES.iter().enumerate() {
            let kinds = aicsim(&format!("run traces/{trace}.ron --json --set dcache.policy={policy}")).kinds();
            assert_eq!(kinds, Vec::from_iter((index < designs).then_some(kind)), "{trace} under {policy}");
        }
    }
}

#[test]
fn each_design_has_its_own_traffic_and_says_that_its_costs_are_assumed() {
    let [line, masked, through, coherent] =
        POLICIES.map(|policy| aicsim(&format!("run kernels/slots.ron --json --set dcache.policy={policy}")).json());
    let bytes = [&line, &masked, &through, &coherent].map(|it| it["dcache"]["bytes"].as_u64().unwrap());
    assert_eq!(bytes, [16 * (64 + 64), 16 * (64 + 4), 16 * 4, 16 * (64 + 64)]);
    assert_eq!([&line["dcache"]["invalidations"], &coherent["dcache"]["invalidations"]], [0, 15]);
    assert!(coherent["cycles"].as_u64() > line["cycles"].as_u64().map(|it| it + 1500));
    for report in [masked, through, coherent] {
        assert_eq!(report["buffers"]["out"], json!(Vec::from_iter(1..=16)));
        assert!(report["timing"]["assumed"].as_u64() > line["timing"]["assumed"].as_u64());
        assert!(report["notes"].to_string().contains("no chip has"));
    }
}

#[test]
fn a_poll_of_a_cached_copy_ends_only_on_coherent_caches() {
    let folder = Folder::new();
    let source = folder.write(
        "poll.cpp",
        r#"#include "kernel_operator.h"
extern "C" __global__ __aicore__ void wait(GM_ADDR flag)
{
    auto word = reinterpret_cast<volatile __gm__ int32_t*>(flag);
    if (AscendC::GetBlockIdx() == 0) {
        while (word[0] == 0) {}
        word[32] = word[16];
    } else {
        for (int i = 0; i < 2000; ++i) { word[16] = i; }
        word[0] = 1;
    }
}
"#,
    );
    let run = |policy| {
        aicsim(&format!(
            "run {source} --blocks 2 --arg flag=i32[48] --print flag --json --max-cycles 1000000 --set dcache.policy={policy}"
        ))
    };
    assert_eq!(run("coherent").clean().buffer("flag")[32], 1999.0);
    assert!(run("through").kinds().contains(&"deadlock".to_owned()));
}

#[test]
fn align_and_explore_follow_the_design() {
    let smallest =
        |policy| aicsim(&format!("align --json --strides 8,64 --offsets 0 --set dcache.policy={policy}")).json();
    assert_eq!(POLICIES.map(|policy| smallest(policy)["smallest_safe_stride"].take()), [64, 8, 8, 8]);
    let total = |policy| aicsim(&format!("explore kernels/slots.ron --json --set dcache.policy={policy}")).json();
    assert_eq!(POLICIES.map(|policy| total(policy)["total_outcomes"].take()), ["65535", "1", "1", "1"]);
}

#[test]
fn a_product_file_keeps_its_design() {
    let folder = Folder::new();
    let printed = aicsim("products a2").out;
    assert!(printed.contains("policy: line"), "{printed}");
    let product = folder.write("masked.ron", printed.replace("policy: line", "policy: masked"));
    assert_eq!(
        aicsim(&format!("run kernels/slots.ron --json --product {product}")).clean().json()["dcache"]["policy"],
        "masked"
    );
    aicsim("run kernels/slots.ron --set dcache.policy=mesi").refused(&["mesi", "coherent"]);
}
