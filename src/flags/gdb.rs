//! The flags that put a launch under gdb.

use clap::Args;
use sim_gdb::Choice;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Debugging")]
pub struct GdbFlags {
    /// Wait for gdb-multiarch on this port of the loopback address; 0 takes any that is free
    #[arg(long, value_name = "PORT", conflicts_with_all = ["schedule", "timing_only"])]
    gdb: Option<u16>,
    /// Make the cube cores of a mixed kernel gdb's threads, instead of its vector cores
    #[arg(long, requires = "gdb")]
    gdb_cube: bool,
    /// Which of several launches gdb gets [default: 1]
    #[arg(long, value_name = "N", requires = "gdb")]
    gdb_launch: Option<usize>,
}

impl GdbFlags {
    pub fn choice(&self) -> Option<Choice> {
        self.gdb.map(|port| Choice { port, launch: self.gdb_launch.unwrap_or(1), cube: self.gdb_cube })
    }
}
