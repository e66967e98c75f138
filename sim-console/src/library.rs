//! Starts the runtime inside a program that links it, where flags can only come from the environment.

use std::fs::File;
use std::path::Path;
use std::time::SystemTime;
use std::{env, process};

use anyhow::{Context, Result};
use clap::Parser;

use crate::flags::DeviceFlags;
use crate::log::Log;
use crate::monitor::install_with;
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

/// Starts a runtime whose findings leave the exit status alone, or ends the process with status 2.
pub fn start() {
    or_exit(flags().and_then(|flags| install_with(&flags, None, true, false)).context(FLAGS));
}

/// The same for `aicsim env`. With no such process above it to judge its log, a program fails by itself.
pub fn start_in_environment() {
    let start = || {
        let log = env::var_os(LOGS).map(|folder| open_log(folder.as_ref())).transpose()?;
        let sets_status = log.is_none();
        flags().and_then(|flags| install_with(&flags, log, true, sets_status)).context(FLAGS)
    };
    or_exit(start());
}

/// Its name sorts by the time at which the process began.
fn open_log(folder: &Path) -> Result<Log> {
    let path = folder.join(format!("{:024}-{}.log", SystemTime::UNIX_EPOCH.elapsed()?.as_nanos(), process::id()));
    let file = File::options().append(true).create_new(true).open(&path);
    let file = file.with_context(|| format!("cannot write {}, which {LOGS} leads to", path.display()))?;
    Ok(Log { file, is_detailed: folder.join(DETAIL).exists() })
}

fn or_exit(started: Result<()>) {
    if let Err(error) = started {
        terminal::error(&error);
        process::exit(2);
    }
}
