//! `aicsim explore`.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sim_core::report::Severity;
use sim_study::explore::{self, Settings, Subject};

use super::console::{self, Progress};
use crate::export::PageFlag;
use crate::launch::{LaunchFlags, integer};
use crate::render::explore::Explored;
use crate::render::style::{counted, grouped};

const MAX_RUNS: u64 = 100_000_000;
/// With no `--print`, outcomes are told apart by the buffers of at most this size.
const MAX_DEFAULT_BYTES: u64 = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  aicsim explore traces/cache/false-sharing.ron
  aicsim explore kernels/slots.ron --blocks 4
  aicsim explore kernels/slots.ron --runs 1000
  aicsim run kernels/slots.ron --blocks 4 --schedule TOKEN";

/// List every final memory state that legal timings can produce
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Explore {
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
    /// Sample this many timings instead of searching
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    runs: Option<u64>,
    /// Let a dirty line leave its cache at any moment, and not only when its set is full
    #[arg(long, conflicts_with = "runs")]
    evict_anytime: bool,
    /// Stop searching after this long, and keep what was found [default: 60]
    #[arg(long, value_name = "SECONDS", conflicts_with = "runs")]
    max_seconds: Option<f64>,
    /// Stop searching at this much memory, and keep what was found [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = integer::<u32>, conflicts_with = "runs")]
    max_memory: Option<u32>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    page: PageFlag,
}

impl Explore {
    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.evict_anytime = self.evict_anytime;
        settings.memory_bytes = self.max_memory.map_or(settings.memory_bytes, |mib| u64::from(mib) << 20);
        if let Some(seconds) = self.max_seconds {
            ensure!((0.0..=1e9).contains(&seconds), "--max-seconds is {seconds}, but must be from 0 to 1e9");
            settings.time = Duration::from_secs_f64(seconds);
        }
        Ok(settings)
    }

    pub fn execute(self) -> Result<ExitCode> {
        let settings = self.settings()?;
        self.page.check()?;
        if let Some(runs) = self.runs {
            ensure!((1..=MAX_RUNS).contains(&runs), "--runs is {runs}, but must be from 1 to {MAX_RUNS}");
        }
        let run = self.launch.describe()?.prepare(&console::message)?;
        let outputs = &run.description.outputs;
        ensure!(outputs.save.is_empty(), "there is no single result to --save; use `aicsim run --schedule TOKEN`");
        let mut observed = run.printed()?;
        if observed.is_empty() {
            observed.extend(run.buffers.iter().filter(|buffer| buffer.shape.bytes() <= MAX_DEFAULT_BYTES).cloned());
            let large = run.buffers.iter().find(|buffer| buffer.shape.bytes() > MAX_DEFAULT_BYTES);
            large.inspect(|it| {
                console::message(&format!(
                    "outcomes leave out `{}` and other large buffers unless --print names them",
                    it.name
                ))
            });
        }
        let ranges: Vec<_> =
            observed.iter().map(|buffer| buffer.address..buffer.address + buffer.shape.bytes()).collect();
        let subject = Subject { device: &run.device, launches: &run.launches, observed: &ranges };

        let (started, mut progress) = (Instant::now(), Progress::default());
        let unit = if self.runs.is_some() { "runs" } else { "states" };
        let on_progress = &mut |now: explore::Progress| {
            progress.show(|| {
                format!("exploring: {} in {} {unit}", counted(now.outcomes as u64, "outcome"), grouped(now.states))
            });
        };
        let mut exploration = match self.runs {
            Some(runs) => explore::sample(subject, runs, on_progress)?,
            None => explore::search(subject, settings, on_progress)?,
        };
        drop(progress);

        let states = exploration.outcomes.iter().map(|outcome| outcome.contents.iter().map(Vec::as_slice).collect());
        let surprises = run.surprises(&exploration.findings, states, exploration.is_exhaustive());
        let completed = exploration.outcomes.iter().all(|outcome| outcome.completed);
        run.description.policy.apply_to(&mut exploration.findings, completed);
        let failed = exploration.findings.iter().any(|finding| finding.severity == Severity::Error);
        let explored =
            Explored { run: &run, observed: &observed, exploration, simulate_s: started.elapsed().as_secs_f64() };
        if self.json { console::print_json(&explored.json()) } else { console::print(&explored.text()) }?;
        surprises.iter().for_each(|surprise| console::message(surprise));
        self.page.write("explore", &self.launch.file.display().to_string(), || explored.json())?;
        Ok(ExitCode::from(u8::from(failed || !surprises.is_empty())))
    }
}
