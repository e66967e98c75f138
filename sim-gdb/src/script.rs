//! The files that gdb starts from: the kernel's executable, and a script that connects and prints tensors.

use std::fs;
use std::net::SocketAddr;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use sim_isa::image::{LIBRARY_FOLDER, WORKING_FOLDER};
use sim_launch::Prepared;
use tempfile::TempDir;

const SCRIPT: &str = include_str!("../python/aicsim_gdb.py");

/// Where a 64-bit ELF file has its entry point.
const ENTRY_FIELD: Range<usize> = 24..32;

pub struct Files(TempDir);

impl Files {
    /// For the kernel at `entry` in `elf`, which is one of `prepared`.
    pub fn write(prepared: &Prepared, elf: &[u8], entry: u32, address: SocketAddr) -> Result<Self> {
        // gdb ends a backtrace at the entry point.
        let mut elf = elf.to_vec();
        elf[ENTRY_FIELD].copy_from_slice(&u64::from(entry).to_le_bytes());
        let buffers = prepared.buffers.iter().map(|it| json!([it.name, it.shape.scalar().name(), it.address]));
        let (buffers, headers) = (Vec::from_iter(buffers), sim_compile::header_folder(&prepared.product)?);
        let write = || {
            let files = Self(tempfile::Builder::new().prefix("aicsim-gdb-").tempdir()?);
            let settings = json!({
                "address": address.to_string(), "executable": files.executable().to_string_lossy(), "buffers": buffers,
                "library": [LIBRARY_FOLDER, headers.to_string_lossy()],
                "working": [WORKING_FOLDER, std::env::current_dir()?.to_string_lossy()],
            });
            fs::write(files.executable(), elf)?;
            fs::write(files.0.path().join("settings.json"), settings.to_string())?;
            fs::write(files.script(), SCRIPT).map(|()| files)
        };
        write().context("cannot write gdb's files to the temporary folder")
    }

    pub fn executable(&self) -> PathBuf {
        self.0.path().join("kernel.elf")
    }

    /// The command that starts gdb.
    pub fn command(&self) -> Result<String> {
        Ok(shlex::try_join(["gdb-multiarch", "-x", &self.script().to_string_lossy()])?)
    }

    fn script(&self) -> PathBuf {
        self.0.path().join("start.py")
    }
}
