//! Lists the headers, so that the binary can carry them.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut rows = String::new();
    for folder in ["include", "include-host"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            if let Some(file) = Some(entry?.into_path()).filter(|path| path.is_file()) {
                rows +=
                    &format!("({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),\n");
            }
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("headers.rs"), format!("&[\n{rows}]"))
}
