//! `aicsim validate`.

use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use sim_core::product::Product;

use super::console::{self, Progress};
use crate::launch::assignment;
use crate::render::validate::Validation;
use crate::validation::{Row, RowFlags, predict};

const EXAMPLES: &str = "\
Examples:
  aicsim validate
  aicsim validate --family cannbot-relu
  aicsim validate --rows mine.ron --set memory.gb_per_s=180";

/// Simulate kernels that were timed on real chips, and print predicted beside published times
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Validate {
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    /// Override a number of every row's product
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = assignment)]
    overrides: Vec<(String, String)>,
}

/// Predicts the time of each of `rows`, and shows how far that has come.
pub(super) fn predict_with_progress(
    rows: &[Row],
    adjust: &(dyn Fn(Product) -> Result<Product> + Sync),
) -> Result<Vec<f64>> {
    let state = Mutex::new((0, Progress::default()));
    predict(rows, adjust, &console::message, &|| {
        let (done, progress) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        *done += 1;
        progress.show(|| format!("simulating: {done} of {} rows", rows.len()));
    })
}

impl Validate {
    pub fn execute(self) -> Result<ExitCode> {
        let rows = self.rows.load()?;
        let changes = || self.overrides.iter().map(|(path, value)| (path.as_str(), value.as_str()));
        let validation = Validation {
            predicted: &predict_with_progress(&rows, &|product| Ok(product.with(changes())?))?,
            rows: &rows,
        };
        if self.json { console::print_json(&validation.json()) } else { console::print(&validation.text()) }?;
        Ok(ExitCode::SUCCESS)
    }
}
