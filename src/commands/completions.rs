//! `aicsim completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use super::{Arguments, console};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  aicsim completions bash > ~/.local/share/bash-completion/completions/aicsim")]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "aicsim", &mut script);
        console::print(&String::from_utf8_lossy(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}
