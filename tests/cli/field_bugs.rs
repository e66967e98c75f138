//! Faults reported from real chips: each is found, and its repair runs clean.

use crate::common::{STEADY, aicsim};

/// Snapshots the broken run's findings, and gives `out` from the broken run and from the repaired one.
#[track_caller]
fn check(name: &str, launch: &str, kinds: &[&str]) -> [Vec<f64>; 2] {
    let line = |repaired: bool| format!("run tests/kernels/{launch} {STEADY} --arg repaired={repaired} --print out");
    let [broken, repaired] = [false, true].map(|repaired| aicsim(&(line(repaired) + " --json")));
    assert_eq!(broken.kinds(), kinds);
    if !kinds.is_empty() {
        insta::assert_snapshot!(name, aicsim(&line(false)).findings_text(), "");
    }
    [broken.buffer("out"), repaired.clean().buffer("out")]
}

#[track_caller]
fn kernel(name: &str, flags: &str, kinds: &[&str]) -> [Vec<f64>; 2] {
    check(name, &format!("field_bugs.cpp --kernel {name} --arg out=i32[256] {flags}"), kinds)
}

#[track_caller]
fn mixed(name: &str, kinds: &[&str]) -> [Vec<f64>; 2] {
    check(name, &format!("field_bugs_mixed.cpp --kernel {name} --arg out=i32[80]"), kinds)
}

fn count(values: &[f64], wanted: f64) -> usize {
    values.iter().filter(|&&value| value == wanted).count()
}

#[test]
fn one_word_each() {
    let [broken, repaired] = kernel("one_word_each", "--blocks 16", &["false-sharing"]);
    assert!(count(&broken[..16], 0.0) > 0);
    assert_eq!(count(&repaired, 0.0), 256 - 16);
}

#[test]
fn one_word_each_by_dma() {
    let [out, _] = kernel("one_word_each_by_dma", "--blocks 16", &[]);
    assert!(out[..16].iter().copied().eq((1..=16).map(f64::from)));
}

#[test]
fn interleaved_fill() {
    let [broken, repaired] = kernel("interleaved_fill", "--blocks 24", &["false-sharing"]);
    assert!(count(&broken, 1.0) < 32);
    assert_eq!(count(&repaired, 1.0), 64);
}

#[test]
fn store_after_dma() {
    let [broken, repaired] = kernel("store_after_dma", "--arg out=i32[4096]", &["writeback-clobber"]);
    assert_eq!((count(&broken, 0.0), count(&repaired, -1.0)), (3072, 3072));
}

#[test]
fn dirty_across_handshake() {
    let [broken, repaired] = kernel("dirty_across_handshake", "--blocks 2", &["writeback-clobber"]);
    assert_eq!([&broken[..2], &repaired[..2]], [[0.0, 11.0], [22.0, 11.0]]);
}

#[test]
fn next_kernel_with_no_exit_flush() {
    assert_eq!(check("next_kernel", "next_kernel.ron", &["unflushed-write"]).map(|out| out[16]), [0.0, 42.0]);
}

#[test]
fn read_again() {
    assert_eq!(kernel("read_again", "--blocks 2", &["stale-read"]).map(|out| out[16]), [0.0, 42.0]);
}

#[test]
fn word_behind_poll() {
    assert_eq!(kernel("word_behind_poll", "--blocks 2", &["stale-read"]).map(|out| out[16]), [0.0, 42.0]);
}

#[test]
fn forward_flags_only() {
    assert_eq!(kernel("forward_flags_only", "", &["pipe-race"])[1], [1.0; 256]);
}

#[test]
fn released_too_early() {
    assert_eq!(kernel("released_too_early", "", &["pipe-race"])[1][..64], [2.0; 64]);
}

#[test]
fn reduce_then_get() {
    assert_eq!(kernel("reduce_then_get", "--no-auto-sync", &["pipe-race"]).map(|out| out[0]), [0.0, 64.0]);
}

#[test]
fn index_by_pointer() {
    assert_eq!(kernel("index_by_pointer", "--arg out=i32[32]:iota", &["pipe-race"]).map(|out| out[16]), [0.0, 3.0]);
}

#[test]
fn dependent_vector_calls() {
    assert_eq!(kernel("dependent_vector_calls", "--no-auto-sync", &["pipe-race"])[1][..64], [42.0; 64]);
}

#[test]
fn event_nine() {
    kernel("event_nine", "", &["flag-misuse"]);
}

#[test]
fn sixteen_signals() {
    mixed("sixteen_signals", &["flag-overflow"]);
}

#[test]
fn slots_never_freed() {
    assert_eq!(mixed("slots_never_freed", &["core-race", "flag-overflow"])[1][64], 20.0);
}

#[test]
fn one_set_too_many() {
    mixed("one_set_too_many", &["flag-misuse"]);
}

#[test]
fn early_return() {
    kernel("early_return", "--blocks 4", &["deadlock"]);
}

#[test]
fn four_words() {
    assert_eq!(kernel("four_words", "", &["truncated-copy"]).map(|out| count(&out, 5.0)), [0, 4]);
}

#[test]
fn operand_off_block() {
    kernel("operand_off_block", "", &["misaligned"]);
}
