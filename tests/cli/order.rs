//! A finding depends neither on the seed nor on the size of the run.

use std::collections::BTreeSet;

use crate::common::{Folder, aicsim};

/// The kinds of finding, and `out[0]`, under many seeds, with blocks that start close together and far apart.
fn under_many_seeds(kernel: &str, repaired: bool) -> BTreeSet<(String, i64)> {
    let mut sweep = aicsim(&format!(
        "sweep tests/kernels/polls.cpp --kernel {kernel} --blocks 4 --arg out=i32[2048] --arg repaired={repaired} --json \
         --print out --vary set.launch.start_spread_cycles=100,20000 --vary seed=0,1,2,3,4,5,6,7,8,9,10,11"
    ))
    .json();
    let result = |point: &serde_json::Value| {
        let findings = point["report"]["findings"].as_array().unwrap();
        let kinds = BTreeSet::from_iter(findings.iter().map(|finding| finding["kind"].as_str().unwrap()));
        (Vec::from_iter(kinds).join(" "), point["report"]["buffers"]["out"][0].as_i64().unwrap())
    };
    sweep["points"].take().as_array().unwrap().iter().map(result).collect()
}

macro_rules! polls {
    ($($kernel:ident $(or $other:literal)?,)*) => {$(
        #[test]
        fn $kernel() {
            let broken = under_many_seeds(stringify!($kernel), false).into_iter().map(|(kinds, _)| kinds);
            assert_eq!(BTreeSet::from_iter(broken), ["core-race", $($other)?].map(String::from).into());
            assert_eq!(under_many_seeds(stringify!($kernel), true), [(String::new(), 3)].into());
        }
    )*};
}

polls! {
    count_one_short,
    count_not_reset,
    one_round_behind,
    wrong_flag_of_many,
    sum_of_flags,
    flags_ticked_off,
    first_come_first_served,
    any_signal,
    value_passes_by or "deadlock",
    gives_up_at_once,
    long_loop,
    spare_credit,
    increment_by_bypass,
    add_against_max,
    ahead_of_the_pipes,
    progress_ahead_of_the_pipes,
    count_kept,
    flag_handed_back,
    budgets_in_a_row,
}

macro_rules! long_ago {
    ($($kernel:ident $flags:literal => $kind:literal,)*) => {$(
        #[test]
        fn $kernel() {
            let line = format!("run tests/kernels/long_ago.cpp --kernel {} --json {}", stringify!($kernel), $flags);
            let run = aicsim(&format!("{line} --arg repaired=false"));
            assert_eq!((run.status, run.kinds()), (1, vec![$kind.to_owned()]));
            aicsim(&format!("{line} --arg repaired=true")).clean();
        }
    )*};
}

long_ago! {
    shared_border "--blocks 2 --arg out=i32[8000032]" => "false-sharing",
    missing_barrier "--blocks 2 --arg out=i32[8000032]" => "core-race",
    first_of_many_regions "--arg out=i32[8]" => "pipe-race",
    neighbour_in_a_later_epoch "--arg out=i32[8]" => "pipe-race",
    copy_queued_across_many_polls "--blocks 2 --arg out=i32[600000]" => "core-race",
    poll_far_behind "--blocks 2 --arg out=i32[64]" => "incomplete-check",
}

#[test]
fn streams_race_however_much_work_lies_between() {
    let folder = Folder::new();
    let program = r#"#include "acl/acl.h"
        int main(int count, char**)
        {
            char* gm;
            aclrtStream one, other;
            aclrtSetDevice(0), aclrtCreateStream(&one), aclrtCreateStream(&other);
            aclrtMalloc((void**)&gm, 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
            for (int i = 0; i < 20000; ++i) {
                aclrtMemsetAsync(gm + 4 * i, 4, 1, 4, one);
                aclrtMemsetAsync(gm + 4 * (i + 20000), 4, 1, 4, other);
            }
            aclrtMemsetAsync(gm + (count > 1 ? 20000 * 4 : 0), 4, 2, 4, other);
            return aclrtSynchronizeDevice();
        }"#;
    let file = folder.write("streams.cpp", program);
    assert!(aicsim(&format!("exec {file}")).err.contains("error[stream-race]"));
    assert_eq!(aicsim(&format!("exec {file} -- apart")).status, 0);
}
