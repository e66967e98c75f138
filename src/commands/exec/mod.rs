//! `aicsim exec`.
//!
//! The program is built as a shared object and loaded into a child `aicsim` process, which supplies the runtime. The
//! child keeps a log, so the report survives however the program ends.

mod child;

use std::ffi::OsString;
use std::fs;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Instant;

use anyhow::{Context, Result};
use sim_compile::Error;
use sim_compile::host::{HostProgram, store_files};
use sim_console::flags::{DeviceFlags, TERMS};
use sim_console::log::{Log, Replayed};
use sim_console::terminal;
use sim_launch::aclnn::{self, Generated};
use sim_report::export::Page;
use sim_report::program::Ended;

use super::Invocation;
use super::bisheng::update;
use super::ending::{ReportFlags, shell_status};
use crate::flags::BuildFlags;

const EXAMPLES: &str = "\
Examples:
  aicsim exec add.asc
  aicsim exec main.cpp add_custom.cpp --product Ascend910B4 -- input.bin
  aicsim exec test_aclnn_add.cpp --operator path/to/add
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
    #[command(flatten)]
    report: ReportFlags,
    /// Do not run: write one object file, to be linked with the runtime's shared library
    #[arg(long, value_name = "FILE", conflicts_with_all = ["arguments", "json", "report"])]
    emit: Option<PathBuf>,
    /// Supply this operator project's aclnn header and functions; its host code runs natively
    #[arg(long, value_name = "FOLDER")]
    operator: Vec<PathBuf>,
    /// Marks the child process
    #[arg(long, hide = true, num_args = 3, value_names = ["RUNTIME", "PROGRAM", "LOG"])]
    load: Vec<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    device: DeviceFlags,
}

impl Exec {
    pub fn execute(self, invocation: &Invocation) -> Result<ExitCode> {
        let is_detailed = self.report.is_detailed();
        if let [runtime, program, log] = self.load.as_slice() {
            let log = Log { file: child::inherited_log(log)?, is_detailed };
            sim_console::install(&self.device, Log { file: log.file.try_clone()?, is_detailed }, !self.report.json)?;
            return child::run(runtime, program, &self.files[0], &self.arguments, &log);
        }
        let setup = self.device.setup()?;
        let (mut files, mut includes, defines) =
            (self.files.clone(), self.build.includes.clone(), self.build.defines());
        if !self.operator.is_empty() {
            let flags = (&defines[..], &self.build.includes[..]);
            let generated = Generated::for_projects(&self.operator, flags, &setup.product, &terminal::message)?;
            let folder = store_files(&generated.files())?;
            files.push(folder.join(aclnn::SOURCE));
            includes.push(folder);
        }
        let source = HostProgram {
            files: &files,
            product: &setup.product,
            defines: &defines,
            includes: &includes,
            options: Default::default(),
            on_message: &terminal::message,
        };
        if let Some(path) = &self.emit {
            return update(path, &fs::read(source.build_object().map_err(name_missing_operator)?)?)
                .map(|()| ExitCode::SUCCESS);
        }
        let exports = self.report.check().and(self.device.exports.exports())?;

        let started = Instant::now();
        let runtime = sim_runtime::abi::forwarder_source() + child::CALL_MAIN;
        let built = source.build_loadable(&runtime).map_err(name_missing_operator)?;
        let compile_s = started.elapsed().as_secs_f64();
        // The file has no name, so nothing is left of it however this process ends.
        let log = tempfile::tempfile().context("cannot create a temporary file")?;
        // SAFETY: this only lets the child inherit a descriptor that is open.
        unsafe { libc::fcntl(log.as_raw_fd(), libc::F_SETFD, 0) };
        let exit = run_child(invocation, [built.runtime, built.program, log.as_raw_fd().to_string().into()])?;
        let run_s = started.elapsed().as_secs_f64() - compile_s;

        let log = Log { file: log, is_detailed };
        let Replayed { run, started: true, export_failed, has_exported, drawing } =
            log.replay(&setup, Replayed::default())?
        else {
            // The child has said why it could not load the program.
            return Ok(ExitCode::from(2));
        };
        let (status, signal) = shell_status(exit);
        let ended = Ended { run: &run, setup: &setup, status, signal, compile_s, run_s };
        if !has_exported && !self.report.json && (exports.timeline.is_some() || exports.msprof.is_some()) {
            terminal::message("note: the program did not exit normally, so no timeline or profiler's file was written");
        }
        self.report.write(&ended, || log.tasks())?;
        let drawn = drawing.map(|it| it.document.parse().map(|document| (it.title, document)));
        let drawn = drawn.transpose().context("cannot read the program's log")?;
        exports.write_page(|| {
            let page = Page::of_program(&ended, &[], TERMS);
            if let Some((title, document)) = drawn { Page { title, document, ..page } } else { page }
        })?;
        Ok(ExitCode::from(if export_failed { 2 } else { run.status(status) }))
    }
}

/// Adds to the error of a missing `aclnn` header where such a header comes from.
fn name_missing_operator(mut error: Error) -> Error {
    let Error::Source(diagnostics) = &mut error else { return error };
    for diagnostic in &mut diagnostics.0 {
        let is_absent = ["file not found", "No such file"].iter().any(|words| diagnostic.message.contains(words));
        let mut names = diagnostic.message.split(['\'', ':', '/', ' ']);
        if let Some(header) = names.find(|name| is_absent && name.starts_with("aclnn_")) {
            diagnostic.notes.push(format!(
                "{header} is that of an operator that was not given. aicsim has none of the vendor's built-in operators; \
                 give the operator's project with --operator FOLDER"
            ));
        }
    }
    error
}

/// Runs this command line again, with `--load` and `paths` added.
fn run_child(invocation: &Invocation, paths: [PathBuf; 3]) -> Result<ExitStatus> {
    let mut words = invocation.words.clone();
    let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.splice(end..end, [OsString::from("--load")].into_iter().chain(paths.map(OsString::from)));
    let aicsim = invocation.program()?;
    Command::new(&aicsim).args(words).status().with_context(|| format!("cannot run {}", aicsim.display()))
}
