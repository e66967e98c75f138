//! The files that gdb starts from: the kernel's executable, and a script that connects and prints tensors.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use sim_isa::image::{LIBRARY_FOLDER, WORKING_FOLDER};
use tempfile::TempDir;

const SCRIPT: &str = include_str!("../python/aicsim_gdb.py");

pub struct Files(TempDir);

impl Files {
    pub fn write(elf: &[u8], address: SocketAddr, headers: &Path) -> Result<Self> {
        let write = || {
            let files = Self(tempfile::Builder::new().prefix("aicsim-gdb-").tempdir()?);
            let folders = json!({LIBRARY_FOLDER: headers.to_string_lossy(), WORKING_FOLDER: std::env::current_dir()?.to_string_lossy()});
            let settings = json!({"address": address.to_string(), "executable": files.executable().to_string_lossy(), "folders": folders});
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
