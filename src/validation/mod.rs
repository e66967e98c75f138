//! Measured task times, each with the launch that should reproduce it.

mod built_in;
mod file;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use sim_core::input::unknown;
use sim_core::product::Product;

use crate::launch::Description;

/// One measurement.
#[derive(Clone, Debug)]
pub struct Row {
    /// Its name.
    pub id: String,
    /// The rows that come from the same experiment.
    pub family: String,
    /// Who measured it.
    pub source: String,
    /// The task's time on the chip.
    pub measured_us: f64,
    /// The launch.
    pub launch: Description,
}

/// The flags that choose rows.
#[derive(clap::Args, Clone, Debug)]
pub struct RowFlags {
    /// A file of your own measurements, in place of the published ones
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    /// Use only these families of rows
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<String>,
    /// Leave out these families or rows
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skip: Vec<String>,
}

impl RowFlags {
    /// The rows that were chosen; at least one.
    pub fn load(&self) -> Result<Vec<Row>> {
        let path = self.rows.clone().map_or_else(built_in::unpack, Ok)?;
        let mut rows = file::read(&path).with_context(|| path.display().to_string())?;
        let mut families: Vec<_> = rows.iter().map(|row| row.family.clone()).collect();
        families.dedup();
        for name in self.family.iter().chain(self.skip.iter().filter(|name| rows.iter().all(|row| row.id != **name))) {
            ensure!(families.contains(name), unknown("family", name, &families));
        }
        let is_skipped = |row: &Row| self.skip.contains(&row.family) || self.skip.contains(&row.id);
        rows.retain(|row| (self.family.is_empty() || self.family.contains(&row.family)) && !is_skipped(row));
        ensure!(!rows.is_empty(), "there are no rows to simulate");
        Ok(rows)
    }
}

/// Simulates each row afresh, on its own product as `adjust` changes it, and returns the task times.
pub fn predict(
    rows: &[Row],
    adjust: &(dyn Fn(Product) -> Result<Product> + Sync),
    on_message: &(dyn Fn(&str) + Sync),
    on_done: &(dyn Fn() + Sync),
) -> Result<Vec<f64>> {
    let simulate = |row: &Row| {
        let mut launch = row.launch.clone();
        let (own, adjusted) = (launch.load_product()?.facts(), adjust(launch.load_product()?)?.facts());
        let changed = own.into_iter().zip(adjusted).filter(|(own, adjusted)| own.1.value != adjusted.1.value);
        launch.overrides.extend(changed.map(|(_, (path, fact))| (path, fact.value.to_string())));
        launch.options.checks = false;
        let outcome = launch.prepare(on_message)?.run(())?;
        let stopped = outcome.findings().first().map_or("", |finding| finding.kind.name());
        ensure!(outcome.completed(), "the launch stopped with the finding `{stopped}`; `aicsim run` shows it");
        on_done();
        Ok(outcome.time_us())
    };
    rows.par_iter().with_max_len(1).map(|row| simulate(row).with_context(|| format!("row `{}`", row.id))).collect()
}
