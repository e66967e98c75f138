//! The flags that describe a launch.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use sim_core::Options;
use sim_core::input::parse_integer;
use sim_core::product::Product;
use sim_study::explore::Schedule;

use super::description::load_product;
use super::{Build, Description, L2State, Policy, file};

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
    /// Override a number of the product, such as dcache.line_bytes=128
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = assignment)]
    pub overrides: Vec<(String, String)>,
}

impl ProductFlags {
    /// The product, with the overrides made.
    pub fn load(&self) -> Result<Product> {
        load_product(self.product.as_deref(), &self.overrides)
    }
}

/// The flags that go to the compiler.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Compiling")]
pub struct BuildFlags {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Search a folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    pub includes: Vec<PathBuf>,
}

impl BuildFlags {
    /// Adds them to `build`, ahead of what it says already.
    pub fn apply(&self, build: &mut Build) {
        self.defines.iter().for_each(|definition| build.define(definition));
        build.includes.splice(0..0, self.includes.iter().cloned());
    }
}

/// The flags of every command that runs a kernel.
#[derive(Args, Clone, Debug)]
pub struct LaunchFlags {
    /// Kernel source, a compiled image, a launch file, a trace, or an operator project's folder
    pub file: PathBuf,
    #[command(flatten)]
    kernel: KernelFlags,
    #[command(flatten)]
    product: ProductFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    outputs: OutputFlags,
    #[command(flatten)]
    engine: EngineFlags,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Launch")]
struct KernelFlags {
    /// The entry, with template arguments if it has any; not needed when there is one
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The block count [default: 1]
    #[arg(long, value_name = "N", value_parser = integer::<u32>)]
    blocks: Option<u32>,
    /// A parameter, by its name in the source: 4096, f16[8,2048], f16[64]:random, @x.npy or (total: 4096, tiles: 8)
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = assignment)]
    arguments: Vec<(String, String)>,
    /// The key that TILING_KEY_IS compares with [default: 0]
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    tiling_key: Option<u64>,
    /// An operator's host code, a file or folder; it runs natively, and gives the tiling, blocks, key and workspace
    #[arg(long, value_name = "FILE")]
    op_host: Vec<PathBuf>,
    /// An attribute of the operator: 2.5, true, mean or [0, 1]
    #[arg(long = "attr", value_name = "NAME=VALUE", value_parser = assignment)]
    attributes: Vec<(String, String)>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Results")]
struct OutputFlags {
    /// Show a buffer afterwards
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    print: Vec<String>,
    /// Write a buffer to a .npy, .npz, .safetensors or raw file
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    save: Vec<(String, String)>,
    /// Fail unless a buffer matches a .npy, .npz, .safetensors or raw file
    #[arg(long, value_name = "NAME=FILE", value_parser = assignment)]
    expect: Vec<(String, String)>,
    /// The relative tolerance of --expect [default: 1e-3 for f16, 8e-3 for bf16, 1e-5 for f32, 0 for integers]
    #[arg(long, value_name = "X")]
    rtol: Option<f64>,
    /// The absolute tolerance of --expect [default: as for --rtol]
    #[arg(long, value_name = "X")]
    atol: Option<f64>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Simulation")]
struct EngineFlags {
    /// Replay an outcome of `explore`
    #[arg(long, value_name = "TOKEN", conflicts_with = "seed")]
    schedule: Option<Schedule>,
    /// What L2 holds at the start [default: cold]
    #[arg(long, value_name = "STATE", ignore_case = true)]
    l2: Option<L2State>,
    /// Skip vector and cube arithmetic, unless control flow or an address depends on it
    #[arg(long)]
    timing_only: bool,
    /// Keep automatic sync on, even if the operator's project turns it off
    #[arg(long, conflicts_with = "no_auto_sync")]
    auto_sync: bool,
    /// Keep the flush that ends each kernel, even if the operator's project turns it off
    #[arg(long, conflicts_with = "no_exit_flush")]
    exit_flush: bool,
    #[command(flatten)]
    simulation: SimulationFlags,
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
    /// Skip the search for races and cache hazards
    #[arg(long)]
    no_check: bool,
    /// Stop a launch after this many cycles
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    max_cycles: Option<u64>,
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

impl LaunchFlags {
    /// The product and the block count, for a command that brings its own kernel.
    pub fn product_and_blocks(&self) -> Result<(Product, Option<u32>)> {
        Ok((self.product.load()?, self.kernel.blocks))
    }

    /// What `--product` names.
    pub fn product_name(&self) -> Option<&str> {
        self.product.product.as_deref()
    }

    /// Reads the launch file, if the file is one, and lets the flags override it.
    pub fn describe(&self) -> Result<Description> {
        let mut description = file::describe(&self.file)?;
        description.product = self.product.product.clone().or(description.product);
        description.overrides.extend_from_slice(&self.product.overrides);
        self.build.apply(&mut description.build);
        self.kernel.apply(&mut description)?;
        self.outputs.apply(&mut description);
        self.engine.apply(&mut description);
        self.policy.apply(&mut description.policy)?;
        Ok(description)
    }
}

impl KernelFlags {
    fn apply(&self, description: &mut Description) -> Result<()> {
        for step in &mut description.steps {
            step.kernel = self.kernel.clone().or(step.kernel.take());
            step.blocks = self.blocks.or(step.blocks);
            step.tiling_key = self.tiling_key.or(step.tiling_key);
        }
        if !self.op_host.is_empty() {
            description.build.op_host.clone_from(&self.op_host);
        }
        description.attributes.extend(self.attributes.iter().cloned());
        self.arguments.iter().try_for_each(|(name, text)| description.set_argument(name, text))
    }
}

impl OutputFlags {
    fn apply(&self, Description { outputs, .. }: &mut Description) {
        let with_path = |(name, file): &(String, String)| (name.clone(), PathBuf::from(file));
        for name in &self.print {
            if !outputs.print.contains(name) {
                outputs.print.push(name.clone());
            }
        }
        outputs.save.retain(|(earlier, _)| self.save.iter().all(|(name, _)| name != earlier));
        outputs.save.extend(self.save.iter().map(with_path));
        outputs.expect.extend(self.expect.iter().map(with_path));
        outputs.rtol = self.rtol.or(outputs.rtol);
        outputs.atol = self.atol.or(outputs.atol);
    }
}

impl EngineFlags {
    fn apply(&self, Description { options, l2, schedule, build, .. }: &mut Description) {
        schedule.clone_from(&self.schedule);
        self.simulation.apply(options);
        options.auto_sync |= self.auto_sync;
        options.exit_flush |= self.exit_flush;
        build.forces_auto_sync |= self.auto_sync;
        build.forces_exit_flush |= self.exit_flush;
        options.timing_only |= self.timing_only;
        *l2 = self.l2.unwrap_or(*l2);
    }
}

impl SimulationFlags {
    /// Overrides `options` where a flag was given.
    pub fn apply(&self, options: &mut Options) {
        options.seed = self.seed.unwrap_or(options.seed);
        options.max_cycles = self.max_cycles.unwrap_or(options.max_cycles);
        options.exit_flush &= !self.no_exit_flush;
        options.auto_sync &= !self.no_auto_sync;
        options.checks &= !self.no_check;
    }
}

impl PolicyFlags {
    /// Adds the chosen levels to `policy`.
    pub fn apply(&self, policy: &mut Policy) -> Result<()> {
        policy.choose(&self.allow, &self.warn, &self.deny)
    }
}
