//! Starts the runtime inside a program that links it, where flags can only come from the environment.

use std::ffi::{CStr, c_void};
use std::fs::File;
use std::path::Path;
use std::time::SystemTime;
use std::{env, mem, process};

use anyhow::{Context, Result};
use clap::Parser;

use crate::flags::DeviceFlags;
use crate::log::Log;
use crate::monitor::{Role, install_with};
use crate::terminal;

/// The variable that holds the device's flags.
pub const FLAGS: &str = "AICSIM_FLAGS";
/// The variable that names the folder in which `aicsim env` collects a log from each process.
pub const LOGS: &str = "AICSIM_LOGS";
/// A file in that folder, which asks for every task in full.
pub const DETAIL: &str = "detailed";

/// The flags in `AICSIM_FLAGS`
#[derive(Parser)]
#[command(name = FLAGS, no_binary_name = true)]
struct Environment {
    #[command(flatten)]
    device: DeviceFlags,
}

/// The flags in [`FLAGS`], which are split as a shell would. Ends the process if one is unknown.
pub fn flags() -> Result<DeviceFlags> {
    let words = shlex::split(&env::var(FLAGS).unwrap_or_default()).context("a quote has no partner")?;
    Ok(Environment::parse_from(words).device)
}

/// Starts the runtime, or ends the process with status 2.
///
/// Under one of the vendor's names it serves `aicsim env`. With no such process above it to judge its log, a program then
/// fails by itself. Under its own name, findings leave the exit status alone.
pub fn start() {
    let start = || {
        let log = env::var_os(LOGS).map(|folder| open_log(folder.as_ref())).transpose()?;
        let sets_status = log.is_none() && !has_own_name();
        flags().and_then(|flags| install_with(&flags, log, true, Role::Library { sets_status })).context(FLAGS)
    };
    if let Err(error) = start() {
        terminal::error(&error);
        process::exit(2);
    }
}

fn has_own_name() -> bool {
    // SAFETY: zeros are a valid `Dl_info`, and after a success its name is a C string that lives as long as the library.
    let path = unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        (libc::dladdr(start as *const c_void, &mut found) != 0).then(|| CStr::from_ptr(found.dli_fname))
    };
    path.is_none_or(|path| path.to_string_lossy().rsplit('/').next().is_some_and(|name| name.contains("aicsim_acl")))
}

/// Its name sorts by the time at which the process began.
fn open_log(folder: &Path) -> Result<Log> {
    let path = folder.join(format!("{:024}-{}.log", SystemTime::UNIX_EPOCH.elapsed()?.as_nanos(), process::id()));
    let file = File::options().append(true).create_new(true).open(&path);
    let file = file.with_context(|| format!("cannot write {}, which {LOGS} leads to", path.display()))?;
    Ok(Log { file, is_detailed: folder.join(DETAIL).exists() })
}
