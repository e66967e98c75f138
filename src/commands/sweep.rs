//! `aicsim sweep` and `aicsim merge`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sim_study::sweep::{Axis, Grid, Shard};

use super::compare::describe_study;
use super::console::{self, Tally};
use crate::data::{check_writable, write_whole};
use crate::export::{ExportFlags, PageFlag};
use crate::launch::{Description, LaunchFlags};
use crate::render::json::SCHEMA;
use crate::render::style::counted;
use crate::study::{Journal, Knob};
use crate::{render, study};

const EXAMPLES: &str = "\
Examples:
  aicsim sweep kernels/add.ron --vary blocks=8,24,48 --vary define.TILE=1024,4096 --csv add.csv
  aicsim sweep kernels/add.ron --vary set.memory.gb_per_s=400,800,1600 --html memory.html
  aicsim sweep kernels/add.ron --vary blocks=1,2,4,8 --shard 1/2 --out shard-1.json

An interrupted sweep resumes when the same command is run again.
--timeline t.json writes t.INDEX.json for each point, and --msprof DIR writes DIR/INDEX.";

/// Run a kernel at every point of a grid, and name the fastest
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Sweep {
    /// An axis of the grid; KEY is product, blocks, seed, arg.NAME, define.NAME or set.PATH
    #[arg(long, value_name = "KEY=A,B", required = true)]
    vary: Vec<Axis>,
    /// Run only the K-th of N parts, counted from 1; `aicsim merge` joins their results
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Keep finished points in this file, and reuse those in it [default: in the cache, until the sweep ends]
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    #[command(flatten)]
    results: ResultFlags,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    exports: ExportFlags,
}

/// Join the shards of a sweep, and check that none is missing or repeated
#[derive(clap::Args)]
pub struct Merge {
    /// What `aicsim sweep --shard K/N --out FILE` wrote, for every K
    #[arg(required = true, value_name = "FILE")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultFlags,
    #[command(flatten)]
    page: PageFlag,
}

#[derive(clap::Args)]
struct ResultFlags {
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
    /// Write that document to a file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a table with a line for each point
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

impl ResultFlags {
    fn check(&self) -> Result<()> {
        self.out.iter().chain(&self.csv).try_for_each(|path| check_writable(path))
    }

    fn publish(&self, document: &Value, page: &PageFlag) -> Result<ExitCode> {
        let out = self.out.iter().try_for_each(|path| write_whole(path, &[format!("{document}\n").as_bytes()]));
        let csv =
            self.csv.iter().try_for_each(|path| write_whole(path, &[render::study::sweep_csv(document).as_bytes()]));
        let page = page.write("sweep", document["file"].as_str().unwrap_or_default(), || document.clone());
        if self.json { console::print_json(document) } else { console::print(&render::study::sweep(document)) }?;
        out.and(csv).and(page).map(|()| ExitCode::from(study::status(study::items(&document["points"]))))
    }
}

impl Merge {
    pub fn execute(self) -> Result<ExitCode> {
        self.results.check().and(self.page.check())?;
        self.results.publish(&study::merge(&self.shards)?, &self.page)
    }
}

impl Sweep {
    pub fn execute(self) -> Result<ExitCode> {
        let (description, grid) = (describe_study(&self.launch)?, Grid::new(self.vary.clone())?);
        for axis in grid.axes() {
            let (knob, mut trial) = (Knob::named(&axis.key)?, description.clone());
            axis.values.iter().try_for_each(|value| knob.turn(&mut trial, value))?;
        }
        self.results.check().and(self.exports.check())?;
        let (shard, digest) = (self.shard.unwrap_or(Shard::WHOLE), study::sweep_digest(&description, &grid));
        let journal = self.open_journal(&digest, shard)?;

        let indices: Vec<usize> = shard.indices(grid.points()).collect();
        let (tally, recalled) = (Tally::new(indices.len(), "points"), AtomicU64::new(0));
        let points = study::in_parallel(indices.len(), &|place| {
            let (index, choices) = (indices[place], grid.point(indices[place]));
            let exports = self.exports.for_run(&index.to_string());
            let report = run_point(description.clone(), &choices, &exports, &journal, &recalled);
            tally.count();
            study::entry(json!({"index": index, "vary": choices.into_iter().collect::<Value>()}), report)
        });
        drop(tally);
        if let recalled @ 1.. = recalled.into_inner() {
            console::message(&format!("took {} from the journal of an earlier sweep", counted(recalled, "point")));
        }

        let axes = grid.axes().iter().map(|axis| json!({"key": axis.key, "values": axis.values}));
        let mut document = json!({
            "schema": SCHEMA, "file": self.launch.file.display().to_string(), "sweep": digest,
            "shard": shard.to_string(), "total": grid.points(), "axes": axes.collect::<Value>(),
            "fastest": study::fastest(&points).map(|point| &point["index"]),
        });
        document["points"] = points.into();
        let status = self.results.publish(&document, &self.exports.page)?;
        if self.journal.is_none() {
            journal.discard();
        }
        Ok(status)
    }

    fn open_journal(&self, digest: &str, shard: Shard) -> Result<Journal> {
        if let Some(path) = &self.journal {
            return Journal::open(path);
        }
        let folder = sim_compile::cache_folder()?.join("sweeps");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Journal::open(&folder.join(format!("{digest}-{}.jsonl", shard.to_string().replace('/', "-"))))
    }
}

fn run_point(
    mut description: Description,
    choices: &[(&str, &str)],
    exports: &ExportFlags,
    journal: &Journal,
    recalled: &AtomicU64,
) -> Result<Value> {
    choices.iter().try_for_each(|(key, value)| Knob::named(key)?.turn(&mut description, value))?;
    let prepared = description.prepare(&console::message)?;
    let digest = study::run_digest(&prepared, &format!("{exports:?}"));
    if let Some(report) = journal.recall(&digest) {
        recalled.fetch_add(1, Ordering::Relaxed);
        return Ok(report);
    }
    let report = study::report(prepared, exports, &console::message)?;
    // The result is still good if it cannot be noted.
    journal.note(&digest, &report).unwrap_or_else(|error| console::error(&error));
    Ok(report)
}
