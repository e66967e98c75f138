//! Every command gives the same answer to the same question, and honours a flag or refuses it.

use std::fs;
use std::process::{Command, Stdio};

use crate::common::{Folder, aicsim};

#[test]
fn run_and_exec_take_the_same_parameter_for_the_workspace() {
    let folder = Folder::new();
    for (name, is_workspace) in [("ws", 1), ("myWorkSpace", 1), ("rows", 0)] {
        let program = format!(
            r#"#include "acl/acl.h"
            #include "kernel_operator.h"
            __global__ __vector__ void probe(GM_ADDR out, GM_ADDR {name}) {{ *out = GetSysWorkSpacePtr() == {name}; }}
            int main()
            {{
                uint8_t *gm, same;
                aclrtSetDevice(0);
                aclrtMalloc((void**)&gm, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
                probe<<<1, nullptr, nullptr>>>(gm, gm + 512);
                aclrtSynchronizeDevice();
                aclrtMemcpy(&same, 1, gm, 1, ACL_MEMCPY_DEVICE_TO_HOST);
                return same;
            }}"#
        );
        let file = folder.write("probe.asc", program);
        let run = aicsim(&format!("run {file} --arg out=u8[1] --arg {name}=u8[512] --print out --json"));
        assert_eq!((run.buffer("out")[0] as i32, aicsim(&format!("exec {file}")).status), (is_workspace, is_workspace));
    }
}

#[test]
fn a_sample_starts_from_the_same_l2_as_a_run() {
    let line = "kernels/slots.ron --set launch.cold_spread_per_core_cycles=1000 --json --l2";
    let [cold, warm] = ["cold", "warm"].map(|l2| aicsim(&format!("run {line} {l2}")).json()["buffers"].take());
    assert_ne!(cold, warm);
    assert_eq!(aicsim(&format!("explore --runs 1 {line} warm")).json()["outcomes"][0]["buffers"], warm);
}

#[test]
fn explore_checks_every_outcome() {
    let golden = Folder::new();
    let golden = golden.write("out.bin", [1, 2].map(i32::to_le_bytes).concat());
    let line = format!("explore kernels/slots.ron --arg out=i32[2] --allow false-sharing --expect out={golden}");
    assert_eq!(aicsim(&format!("{line} --blocks 2")).status, 1);
    assert_eq!(aicsim(&format!("{line} --blocks 2 --atol 2")).status, 0);
}

#[test]
fn run_and_compare_give_the_same_busy_shares() {
    let run = aicsim("run kernels/add.ron --blocks 5").out;
    let table = aicsim("compare kernels/add.ron --blocks 5 --products a2").out;
    let pipes = table.lines().next().unwrap().split_whitespace().skip(4).take_while(|&title| title != "memory");
    let shares = table.lines().nth(1).unwrap().split_whitespace().filter(|cell| cell.ends_with('%'));
    let bars = run.lines().skip(1).map(|line| Vec::from_iter(line.split_whitespace())).take_while(|it| !it.is_empty());
    assert_eq!(Vec::from_iter(pipes.zip(shares)), Vec::from_iter(bars.map(|words| (words[0], words[2]))));
}

#[test]
fn a_flag_that_would_have_no_effect_is_refused() {
    for line in [
        "align --seed=1",
        "align kernels/slots.ron --no-check",
        "explore kernels/slots.ron --timing-only",
        "compare kernels/slots.ron --save=out=out.npy",
        "sweep kernels/slots.ron --vary blocks=1 --print=out",
        "exec tests/programs/basics.cpp --emit basics.o --seed=1",
    ] {
        aicsim(line).refused(&["cannot honour", line.rsplit(' ').next().unwrap().split('=').next().unwrap()]);
    }
}

#[test]
fn a_command_that_is_killed_while_it_saves_leaves_only_the_old_file() {
    let folder = Folder::new();
    let file = folder.write("out.npy", "old");
    // The system ends a process whose file outgrows this limit, as abruptly as Ctrl-C does.
    let line = format!("ulimit -f 4096; exec \"$0\" run kernels/slots.ron --arg 'out=i32[4000000]' --save out={file}");
    aicsim("run kernels/slots.ron");
    let status = Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_aicsim")]).stdout(Stdio::null()).status();
    assert_eq!(status.unwrap().code(), None);
    assert_eq!((fs::read_dir(folder.path("")).unwrap().count(), &*fs::read_to_string(file).unwrap()), (1, "old"));
}
