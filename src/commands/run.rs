//! `aicsim run`.

use std::process::ExitCode;

use anyhow::Result;

use super::console::{self, Progress};
use crate::export::ExportFlags;
use crate::launch::LaunchFlags;
use crate::render;
use crate::render::finding::Setting;

const EXAMPLES: &str = "\
Examples:
  aicsim run kernels/slots.ron
  aicsim run kernels/slots.ron --arg stride=16 --seed 3
  aicsim run kernels/add.cpp --blocks 8 --arg x=f16[65536]:random --arg y=f16[65536]:1.5 --arg z=f16[65536] \\
      --arg length=65536 --product Ascend910B4 --save z=z.npy";

/// Simulate a kernel: its results, its time, and what can go wrong on the chip
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Print the report as one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    exports: ExportFlags,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        self.exports.check()?;
        let mut prepared = self.launch.describe()?.prepare(&console::message)?;
        prepared.description.recorded_events = self.exports.events();
        prepared.check_saves()?;
        let outcome = prepared.run(Progress::default())?;
        let saved = outcome.save();
        let exported = self.exports.write(&Setting::of(&outcome.run), &outcome.launched(), &console::message);
        if self.json {
            outcome.reports.iter().filter(|it| !it.output.is_empty()).for_each(|it| console::message(&it.output));
            console::print_json(&render::json::report(&outcome))?;
        } else {
            console::print(&render::text::report(&outcome))?;
        }
        let surprises = outcome.surprises();
        surprises.iter().for_each(|surprise| console::message(surprise));
        saved.and(exported).map(|()| ExitCode::from(u8::from(outcome.failed() || !surprises.is_empty())))
    }
}
