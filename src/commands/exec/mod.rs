//! `aicsim exec`.
//!
//! The program is built as a shared object and loaded into a child `aicsim` process, which supplies the runtime. The
//! child keeps a journal, so the report survives however the program ends.

mod child;
mod journal;
mod reporter;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result};
pub use child::install_from_environment;
use journal::Summary;
use sim_compile::host::HostProgram;

use super::console;
use crate::data::write_whole;
use crate::export::ExportFlags;
use crate::launch::{BuildFlags, PolicyFlags, ProductFlags, SimulationFlags};

const EXAMPLES: &str = "\
Examples:
  aicsim exec add.asc
  aicsim exec main.cpp add_custom.cpp --product Ascend910B4 -- input.bin
  aicsim exec main.cpp add_custom.cpp -D ASCENDC_CPU_DEBUG --json 2> report.json

The report goes to standard error. The exit status is the program's own, or 1 if that is 0 and there was an error
finding.";

/// Build an AscendCL host program with its kernels, and run it on the simulated chip
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Exec {
    /// Sources of host code, kernels or both, and any .o, .a and .so files to link
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Print the report as one JSON document
    #[arg(long)]
    json: bool,
    /// Also write the JSON report to a file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Do not run: write one object file, to be linked with the runtime's shared library
    #[arg(long, value_name = "FILE", conflicts_with_all = ["arguments", "json", "report"])]
    emit: Option<PathBuf>,
    /// Marks the child process
    #[arg(long, hide = true, num_args = 3, value_names = ["RUNTIME", "PROGRAM", "JOURNAL"])]
    load: Vec<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    device: DeviceFlags,
}

/// The flags that describe the device which a host program sees.
#[derive(clap::Args, Clone, Debug)]
struct DeviceFlags {
    #[command(flatten)]
    product: ProductFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
    /// The folder of the AI CPU libraries that the device starts with [default: $AICSIM_AICPU_DIR]
    #[arg(long, value_name = "FOLDER")]
    aicpu_dir: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    exports: ExportFlags,
}

impl Exec {
    pub fn execute(self) -> Result<ExitCode> {
        if let [runtime, program, journal] = self.load.as_slice() {
            return child::run(&self, runtime, program, journal);
        }
        let settings = self.device.settings()?;
        let source = HostProgram {
            files: &self.files,
            product: &settings.product,
            defines: &self.build.defines,
            includes: &self.build.includes,
            on_message: &console::message,
        };
        if let Some(path) = &self.emit {
            let object = fs::read(source.build_object()?)?;
            // A build system relinks only if the file has changed.
            if fs::read(path).ok().as_ref() != Some(&object) {
                write_whole(path, &[&object])?;
            }
            return Ok(ExitCode::SUCCESS);
        }
        self.report.iter().try_for_each(|path| crate::data::check_writable(path))?;

        let started = Instant::now();
        let built = source.build_loadable(&sim_runtime::abi::forwarder_source())?;
        let compile_s = started.elapsed().as_secs_f64();
        let journal = tempfile::NamedTempFile::new().context("cannot create a temporary file")?;
        let status = run_child([built.runtime, built.program, journal.path().to_owned()])?;
        let run_s = started.elapsed().as_secs_f64() - compile_s;

        let Some(summary) = Summary::read(journal.path())? else {
            // The child has said why it could not load the program.
            return Ok(ExitCode::from(2));
        };
        let document = summary.json(&settings, status, [compile_s, run_s]);
        console::message(&if self.json { document.to_string() } else { summary.text(&settings, status) });
        if let Some(path) = &self.report {
            write_whole(path, &[format!("{document}\n").as_bytes()])?;
        }
        Ok(ExitCode::from(summary.exit_status(status)))
    }
}

/// Runs this command line again, with `--load` and `paths` added.
fn run_child(paths: [PathBuf; 3]) -> Result<ExitStatus> {
    let mut words: Vec<OsString> = env::args_os().skip(1).collect();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, [OsString::from("--load")].into_iter().chain(paths.map(OsString::from)));
    let aicsim = env::current_exe().context("cannot find aicsim's own executable")?;
    Command::new(&aicsim).args(words).status().with_context(|| format!("cannot run {}", aicsim.display()))
}

/// The status as a shell reports it.
fn shell_status(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).map_or(u8::MAX, |code| code as u8)
}
