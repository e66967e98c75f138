//! Links `aicsim-runtime` as a shared library. It is declared as a binary because `cargo install` installs nothing else.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        let exports = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("exports.map");
        fs::write(&exports, "{ global: acl*; aicsim*; rt*; local: *; };")?;
        let script = format!("--version-script={}", exports.display());
        for flag in ["-shared", "-Wl,-soname,libascendcl.so", "-Xlinker", &script] {
            println!("cargo::rustc-link-arg-bin=aicsim-runtime={flag}");
        }
    }
    Ok(())
}
