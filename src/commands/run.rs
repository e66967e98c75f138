//! `aicsim run`.

use std::process::ExitCode;

use anyhow::Result;
use sim_console::flags::{ExportFlags, TERMS};
use sim_console::terminal::{self, Progress};
use sim_launch::Description;
use sim_report::export::Page;
use sim_report::{Context, sarif};

use crate::flags::{GdbFlags, LaunchFlags, SarifFlag};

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
    /// Trace an element back from its last write to the inputs, as in z[17] or z[2,5]
    #[arg(long, value_name = "NAME[INDEX]", help_heading = "Results")]
    explain: Vec<String>,
    #[command(flatten)]
    sarif: SarifFlag,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    exports: ExportFlags,
    #[command(flatten)]
    gdb: GdbFlags,
}

impl Run {
    pub fn execute(self) -> Result<ExitCode> {
        let exports = self.sarif.check().and(self.exports.exports())?;
        let mut prepared = self.launch.describe()?.prepare(&terminal::message)?;
        prepared.description.recorded_events = exports.events();
        prepared.description.outputs.explain = self.explain;
        prepared.check_saves()?;
        let run = match self.gdb.choice() {
            None => prepared.run(Progress::default())?,
            Some(choice) => sim_gdb::debug(prepared, choice, TERMS, &terminal::message)?,
        };
        let findings = run.findings.iter().map(|finding| Context::of(&run.prepared, TERMS).json(finding));
        let Description { build, options, .. } = &run.prepared.description;
        let saved = run
            .save()
            .map_err(anyhow::Error::from)
            .and(self.sarif.write(|| sarif::log(findings, Some(&build.source), options.checks)));
        let exported =
            exports.write(&Context::of(&run.prepared, TERMS), &Vec::from_iter(&run.launches), &terminal::message);
        let exported = exported.and(exports.write_page(|| Page::of_run(&run, TERMS)));
        if self.json {
            run.launches.iter().map(|it| &*it.report.output).filter(|it| !it.is_empty()).for_each(terminal::message);
            terminal::print_json(&sim_report::json(&run, TERMS))?;
        } else {
            terminal::print(&sim_report::text(&run, TERMS))?;
        }
        run.discrepancies.iter().for_each(|discrepancy| terminal::message(discrepancy));
        saved?;
        exported.map(|()| ExitCode::from(u8::from(run.failed())))
    }
}
