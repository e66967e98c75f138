//! The scalar unit against the same C++ compiled for the host.

use std::process::Command;

use crate::common::{Folder, aicsim};

const SOURCE: &str = "tests/kernels/scalar_mix.cpp";
const SEEDS: usize = 4;
/// In the order of the source's table.
const GROUPS: [&str; 8] = ["integers", "bits", "floats", "doubles", "halves", "conversions", "calls", "switches"];

fn native_digests() -> Vec<f64> {
    let folder = Folder::new();
    let program = folder.path("mix");
    let mut compiler = Command::new("c++");
    compiler.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-std=c++17", "-ffp-contract=off", SOURCE, "-o", &program]);
    assert!(compiler.arg(format!("-DSEEDS={SEEDS}")).status().expect("c++ is installed").success());
    let output = Command::new(program).output().unwrap();
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn a_seeded_mix_agrees_with_native_code() {
    let count = SEEDS * GROUPS.len();
    let run = aicsim(&format!("run {SOURCE} -D SEEDS={SEEDS} --arg digests=u32[{count}] --print digests --json"));
    let (simulated, native) = (run.clean().buffer("digests"), native_digests());
    for index in 0..count {
        assert_eq!(
            simulated[index],
            native[index],
            "{} with seed {}",
            GROUPS[index % GROUPS.len()],
            index / GROUPS.len()
        );
    }
}
