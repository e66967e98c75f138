//! The flags that describe a launch.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use sim_console::flags::{PolicyFlags, ProductFlags, SimulationFlags, assignment, integer};
use sim_console::terminal;
use sim_core::product::Product;
use sim_launch::data::DataSource;
use sim_launch::{Build, Description, L2State};
use sim_study::explore::Schedule;

/// The flags that go to the compiler.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Compiling")]
pub struct BuildFlags {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Search a folder for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    pub includes: Vec<PathBuf>,
    /// Leave the kernel's own code unoptimised, so that gdb finds each line and variable; its cycles then mean little
    #[arg(long, alias = "no-optimize")]
    no_optimise: bool,
}

impl BuildFlags {
    /// The macros that they define.
    pub fn defines(&self) -> Vec<String> {
        self.defines.iter().cloned().chain(self.no_optimise.then(|| sim_compile::UNOPTIMISED.to_owned())).collect()
    }

    /// Adds them to `build`, ahead of what it says already.
    pub fn apply(&self, build: &mut Build) {
        self.defines().iter().for_each(|definition| build.define(definition));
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
    /// The block count, or `max` for one on each core that the kernel can use [default: 1]
    #[arg(long, value_name = "N")]
    blocks: Option<String>,
    /// A variable for {EXPRESSION} in --arg, --attr, --blocks and -D: 17, or for several runs 1..49, 1..=48 or 8,16,40
    #[arg(long = "let", value_name = "NAME=VALUES", value_parser = assignment)]
    variables: Vec<(String, String)>,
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
    #[arg(long, value_name = "STATE", ignore_case = true, value_parser = l2_state())]
    l2: Option<L2State>,
    /// Skip vector and cube arithmetic, unless control flow or an address depends on it
    #[arg(long)]
    timing_only: bool,
    /// Give the time a range, and name the assumed numbers that it depends on; this takes some tens of runs
    #[arg(long, conflicts_with = "schedule")]
    uncertainty: bool,
    /// Keep automatic sync on, even if the operator's project turns it off
    #[arg(long, conflicts_with = "no_auto_sync")]
    auto_sync: bool,
    /// Keep the flush that ends each kernel, even if the operator's project turns it off
    #[arg(long, conflicts_with = "no_exit_flush")]
    exit_flush: bool,
    #[command(flatten)]
    simulation: SimulationFlags,
}

fn l2_state() -> impl TypedValueParser<Value = L2State> {
    let parser = PossibleValuesParser::new(["cold", "warm"]);
    parser.map(|state| if state.eq_ignore_ascii_case("warm") { L2State::Warm } else { L2State::Cold })
}

impl LaunchFlags {
    /// The product and the block count, for a command that brings its own kernel.
    pub fn product_and_blocks(&self) -> Result<(Product, Option<u32>)> {
        let product = self.product.load()?;
        let count = |text: &String| match text.trim() {
            "max" => Ok(*product.cores[&product.vector_kind()].count),
            _ => integer(text).map_err(|why| anyhow!("--blocks is `{text}`: {why}")),
        };
        let blocks = self.kernel.blocks.as_ref().map(count).transpose()?;
        Ok((product, blocks))
    }

    /// The description for a study. It saves no buffer, since its runs would overwrite each other's.
    pub fn describe_study(&self) -> Result<Description> {
        let mut description = self.describe()?;
        for (name, _) in description.outputs.save.drain(..) {
            terminal::message(&format!("`{name}` is not saved, since there are several runs; use `aicsim run`"));
        }
        Ok(description)
    }

    /// Reads the launch file, if the file is one, and lets the flags override it.
    pub fn describe(&self) -> Result<Description> {
        let mut description = Description::from_file(&self.file)?;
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
        self.kernel.iter().for_each(|name| description.set_kernel(name));
        self.blocks.iter().try_for_each(|text| description.set_blocks_from(text))?;
        self.variables.iter().try_for_each(|(name, values)| description.set_variable(name, values))?;
        self.tiling_key.iter().for_each(|&key| description.set_tiling_key(key));
        if !self.op_host.is_empty() {
            description.build.op_host.clone_from(&self.op_host);
        }
        description.attributes.extend(self.attributes.iter().cloned());
        Ok(self.arguments.iter().try_for_each(|(name, text)| description.set_argument(name, text))?)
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
        outputs.expect.extend(self.expect.iter().map(with_path).map(|(name, path)| (name, DataSource::File(path))));
        outputs.rtol = self.rtol.or(outputs.rtol);
        outputs.atol = self.atol.or(outputs.atol);
    }
}

impl EngineFlags {
    fn apply(&self, Description { options, l2, schedule, build, uncertainty, .. }: &mut Description) {
        schedule.clone_from(&self.schedule);
        self.simulation.apply(options);
        options.auto_sync |= self.auto_sync;
        options.exit_flush |= self.exit_flush;
        build.forces_auto_sync |= self.auto_sync;
        build.forces_exit_flush |= self.exit_flush;
        options.timing_only |= self.timing_only;
        *uncertainty |= self.uncertainty;
        *l2 = self.l2.unwrap_or(*l2);
    }
}
