//! The flags that describe a device, and the files to write about it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use sim_core::Options;
use sim_core::input::parse_integer;
use sim_core::product::Product;
use sim_launch::program::Setup;
use sim_launch::{Policy, load_product};
use sim_report::Terms;
use sim_report::export::Exports;

/// Advice names an option by its flag.
pub const TERMS: Terms = Terms(|keyword| format!("--{}", keyword.replace('_', "-")));

/// Parses a flag's `NAME=VALUE`.
pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

/// Parses a flag's count, in decimal or hexadecimal.
pub fn integer<T: TryFrom<i128>>(text: &str) -> Result<T, &'static str> {
    parse_integer(text.trim()).ok_or("expected a whole number")?.try_into().map_err(|_| "the number is out of range")
}

/// The flags that choose a product.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Product")]
pub struct ProductFlags {
    /// a2 (the default), a3, 200i-500, inference, vector-core, training, a chip such as Ascend910B4, or a RON file
    #[arg(long)]
    pub product: Option<String>,
    /// Override a field of the product, such as dcache.line_bytes=128 or dcache.policy=coherent
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = assignment)]
    pub overrides: Vec<(String, String)>,
}

impl ProductFlags {
    /// The product, with the overrides made.
    pub fn load(&self) -> Result<Product> {
        load_product(self.product.as_deref(), &self.overrides)
    }
}

/// The flags that say how a device simulates.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Simulation")]
pub struct SimulationFlags {
    /// Choose another legal timing [default: 0]
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    seed: Option<u64>,
    /// Leave out the whole-cache flush that ends each kernel
    #[arg(long)]
    no_exit_flush: bool,
    /// Leave out the synchronisation that the vendor's compiler inserts
    #[arg(long)]
    no_auto_sync: bool,
    /// Skip the search for races, cache hazards, undefined bytes and overflows
    #[arg(long)]
    no_check: bool,
    /// Fill undefined memory with garbage, which depends on the seed, instead of zeros
    #[arg(long)]
    poison: bool,
    /// Stop a launch after this many cycles
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    max_cycles: Option<u64>,
}

impl SimulationFlags {
    /// Overrides `options` where a flag was given.
    pub fn apply(&self, options: &mut Options) {
        options.seed = self.seed.unwrap_or(options.seed);
        options.max_cycles = self.max_cycles.unwrap_or(options.max_cycles);
        options.exit_flush &= !self.no_exit_flush;
        options.auto_sync &= !self.no_auto_sync;
        options.checks &= !self.no_check;
        options.poison |= self.poison;
    }
}

/// The flags that say which findings fail a run.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Findings")]
pub struct PolicyFlags {
    /// Hide a kind of finding, or all `warnings`
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    allow: Vec<String>,
    /// Show a kind of finding without failing
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    warn: Vec<String>,
    /// Fail on a kind of finding, or on all `warnings`
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<String>,
}

impl PolicyFlags {
    /// Adds the chosen levels to `policy`.
    pub fn apply(&self, policy: &mut Policy) -> Result<()> {
        policy.choose(&self.allow, &self.warn, &self.deny)
    }
}

/// The flag that asks for a page.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pictures")]
pub struct PageFlag {
    /// Write a report with charts, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl PageFlag {
    /// Refuses a path that cannot be written, so that a long run is not wasted.
    pub fn exports(&self) -> Result<Exports> {
        ExportFlags { page: self.clone(), ..ExportFlags::default() }.exports()
    }
}

/// The flags that ask for files about launches.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pictures")]
pub struct ExportFlags {
    #[command(flatten)]
    page: PageFlag,
    /// Write a timeline as Chrome trace JSON, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Write the CSV files of `msprof op` into a folder
    #[arg(long, value_name = "DIR")]
    msprof: Option<PathBuf>,
    /// Keep the first N events for --timeline and --html; all other figures cover the whole run [default: 2000000]
    #[arg(long, value_name = "N", value_parser = integer::<u32>)]
    max_events: Option<u32>,
}

impl ExportFlags {
    /// The files by absolute paths, since a host program may change its working folder. They can be written.
    pub fn exports(&self) -> Result<Exports> {
        let Self { page: PageFlag { html }, timeline, msprof, max_events } = self.clone();
        let mut exports = Exports { html, timeline, msprof, max_events };
        exports.check()?;
        for path in [&mut exports.html, &mut exports.timeline, &mut exports.msprof].into_iter().flatten() {
            *path = std::path::absolute(&path)?;
        }
        Ok(exports)
    }
}

/// The flags that describe the device which a host program sees.
#[derive(Args, Clone, Debug)]
pub struct DeviceFlags {
    #[command(flatten)]
    product: ProductFlags,
    #[command(flatten)]
    simulation: SimulationFlags,
    /// The folder of the AI CPU libraries that the device starts with [default: $AICSIM_AICPU_DIR]
    #[arg(long, value_name = "FOLDER")]
    pub aicpu_dir: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    pub exports: ExportFlags,
}

impl DeviceFlags {
    /// The device that they describe.
    pub fn setup(&self) -> Result<Setup> {
        let mut setup =
            Setup { product: self.product.load()?.into(), options: Options::default(), policy: Policy::default() };
        self.simulation.apply(&mut setup.options);
        self.policy.apply(&mut setup.policy)?;
        if let Some(folder) = &self.aicpu_dir {
            ensure!(folder.is_dir(), "--aicpu-dir: {} is not a folder", folder.display());
        }
        Ok(setup)
    }
}
