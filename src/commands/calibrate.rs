//! `aicsim calibrate`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use sim_console::flags::integer;
use sim_console::terminal::{self, Tally};
use sim_core::product::Product;
use sim_launch::data::{check_writable, write_whole};
use sim_launch::study::measurements::predict;
use sim_report::validate::Calibration;
use sim_study::fit::fit;

use crate::flags::RowFlags;

const EXAMPLES: &str = "\
Examples:
  aicsim calibrate --rows mine.ron --fit memory.gb_per_s,memory.latency_cycles -o my-chip.ron
  aicsim calibrate --family cannbot-add,cannbot-relu --fit l2.gb_per_s,l2.latency_cycles";

/// Fit a product's numbers to measured times
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Calibrate {
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    /// The numbers to fit, named as for --set
    #[arg(long, value_name = "PATH", value_delimiter = ',', required = true)]
    fit: Vec<String>,
    /// The most rounds. Each simulates every row once for each number, and once more
    #[arg(long, value_name = "N", default_value = "3", value_parser = integer::<u32>)]
    rounds: u32,
    /// Write the first row's product with the fitted numbers
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Calibrate {
    pub fn execute(self) -> Result<ExitCode> {
        let rows = self.rows.load()?;
        self.output.iter().try_for_each(|path| check_writable(path))?;
        let note = format!("aicsim calibrate, on {} rows", rows.len());
        let scale = |product: Product, factors: &[f64]| {
            self.fit
                .iter()
                .zip(factors)
                .try_fold(product, |product, (path, &factor)| anyhow::Ok(product.scaled(path, factor, &note)?))
        };
        let original = rows[0].launch.load_product()?;
        scale(original.clone(), &vec![1.0; self.fit.len()])?;

        let measured: Vec<_> = rows.iter().map(|row| row.measured_us).collect();
        let families: Vec<_> =
            rows.iter().map(|row| rows.iter().take_while(|other| other.family != row.family).count()).collect();
        let predict =
            |factors: &[f64]| predict(&rows, &|product| scale(product, factors), &Tally::new(rows.len(), "rows"));
        let fit = fit(&measured, &families, self.fit.len(), self.rounds, predict)?;
        let fitted = scale(original.clone(), &fit.factors)?;
        self.output.iter().try_for_each(|path| write_whole(path, &[fitted.to_ron().as_bytes()]))?;

        let calibration = Calibration { rows: &rows, paths: &self.fit, products: [&original, &fitted], fit: &fit };
        if self.json { terminal::print_json(&calibration.json()) } else { terminal::print(&calibration.text()) }?;
        Ok(ExitCode::SUCCESS)
    }
}
