//! Everything that the user said about a run, whether by flag or in a launch file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;
use sim_core::Options;
use sim_core::product::Product;
use sim_isa::trace::Trace;
use sim_study::explore::Schedule;

use super::{OperatorBuild, Policy};
use crate::data::Value;

/// One run: a source, a product, and one or more launches over shared buffers.
#[derive(Clone, Debug)]
pub struct Description {
    /// What to compile or load.
    pub build: Build,
    /// The trace that is assembled instead, if the file is one.
    pub trace: Option<Arc<Trace>>,
    /// A product's name or file; `None` for the default.
    pub product: Option<String>,
    /// Changes to the product, as paths and values. Later ones win.
    pub overrides: Vec<(String, String)>,
    /// The arguments that all launches share. Each kernel takes those that it has a parameter for.
    pub arguments: BTreeMap<String, Argument>,
    /// The attributes of an operator project, as they were written.
    pub attributes: BTreeMap<String, String>,
    /// The launches, in order; at least one.
    pub steps: Vec<Step>,
    /// How the engine runs them.
    pub options: Options,
    /// The way to an outcome of `explore`, which the run follows.
    pub schedule: Option<Schedule>,
    /// What L2 holds at the start.
    pub l2: L2State,
    /// What to do with the buffers afterwards.
    pub outputs: Outputs,
    /// Which findings fail the run.
    pub policy: Policy,
    /// How many events to record for timelines.
    pub recorded_events: usize,
}

/// A file and how to compile it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Build {
    /// Kernel source, an image, or the folder of an operator project.
    pub source: PathBuf,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for headers.
    pub includes: Vec<PathBuf>,
    /// Whether the image is for a loader, which chooses the tiling key and among the kinds of core that can run it.
    pub is_for_loader: bool,
    /// Whether automatic sync is on even if the kernel's project turns it off.
    pub forces_auto_sync: bool,
    /// The same for the flush that ends a kernel.
    pub forces_exit_flush: bool,
    /// The files or folders of an operator's host code.
    pub op_host: Vec<PathBuf>,
    /// What that code says about the kernel, once it has run.
    pub operator: OperatorBuild,
}

/// One launch.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The entry; not needed if there is only one.
    pub kernel: Option<String>,
    /// The block count; 1 if not given.
    pub blocks: Option<u32>,
    /// What `TILING_KEY_IS` compares with.
    pub tiling_key: Option<u64>,
    /// Its own arguments, which take precedence over the shared ones.
    pub arguments: BTreeMap<String, Argument>,
}

/// A value, with the text that a refusal quotes.
#[derive(Clone, Debug)]
pub struct Argument {
    /// As it was written.
    pub text: String,
    /// What it means.
    pub value: Value,
}

/// What L2 holds when a run starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum L2State {
    /// Nothing.
    #[default]
    Cold,
    /// What the same run left there.
    Warm,
}

/// What to do with buffers after the run.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The buffers to show.
    pub print: Vec<String>,
    /// The buffers to write, and where.
    pub save: Vec<(String, PathBuf)>,
    /// The buffers to check, and against which files.
    pub expect: BTreeMap<String, PathBuf>,
    /// The relative tolerance, if not the type's own.
    pub rtol: Option<f64>,
    /// The absolute tolerance, if not the type's own.
    pub atol: Option<f64>,
}

impl Description {
    /// One block of the only kernel in `source`, with no arguments.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            build: Build { source: source.into(), ..Build::default() },
            trace: None,
            product: None,
            overrides: Vec::new(),
            arguments: BTreeMap::new(),
            attributes: BTreeMap::new(),
            steps: vec![Step::default()],
            options: Options::default(),
            schedule: None,
            l2: L2State::Cold,
            outputs: Outputs::default(),
            policy: Policy::default(),
            recorded_events: 0,
        }
    }

    /// The product, with the overrides made.
    pub fn load_product(&self) -> Result<Product> {
        load_product(self.product.as_deref(), &self.overrides)
    }

    /// Gives the parameter `name` this value in every launch.
    pub fn set_argument(&mut self, name: &str, text: &str) -> Result<()> {
        self.arguments.insert(name.to_owned(), Argument::parse(name, text, Path::new(""))?);
        for step in &mut self.steps {
            step.arguments.remove(name);
        }
        Ok(())
    }

    /// Gives every launch this many blocks.
    pub fn set_blocks(&mut self, blocks: u32) {
        self.steps.iter_mut().for_each(|step| step.blocks = Some(blocks));
    }
}

pub(super) fn load_product(name: Option<&str>, overrides: &[(String, String)]) -> Result<Product> {
    let changes = overrides.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    Product::resolve(name.unwrap_or("a2"))?.with(changes).context("cannot change the product")
}

impl Build {
    /// Defines a macro, given as `NAME` or `NAME=VALUE`, in place of any earlier definition.
    pub fn define(&mut self, definition: &str) {
        let name = |definition: &str| definition.split(['=', '(']).next().map(str::to_owned);
        self.defines.retain(|earlier| name(earlier) != name(definition));
        self.defines.push(definition.to_owned());
    }
}

impl Argument {
    /// Parses the value of the argument `name`. Relative paths in it start at `folder`.
    pub fn parse(name: &str, text: &str, folder: &Path) -> Result<Self> {
        let value = Value::parse(text, folder).with_context(|| quote(name, text))?;
        Ok(Self { text: text.to_owned(), value })
    }
}

/// How a refusal names an argument.
pub(super) fn quote(name: &str, text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((cut, _)) => format!("argument `{name}={}...`", &text[..cut]),
        None => format!("argument `{name}={text}`"),
    }
}
