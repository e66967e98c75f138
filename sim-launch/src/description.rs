//! Everything that the user said about a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};
use serde::Deserialize;
use sim_core::product::Product;
use sim_core::{Interrupt, Options};
use sim_isa::trace::Trace;
use sim_study::check::Domain;
use sim_study::explore::Schedule;

use crate::argument::Argument;
use crate::build::Build;
use crate::data::{Array, Contents, DataSource, Element, Shape, Value};
use crate::error::Result;
use crate::expect::Reference;
use crate::policy::Policy;
use crate::variables::Blocks;

/// One run: a source, a product, and one or more launches over shared buffers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Description {
    /// A product's name or file; `None` for `a2`.
    pub product: Option<String>,
    /// Changes to the product, as paths and values. Later ones win.
    pub overrides: Vec<(String, String)>,
    /// The attributes of an operator project, such as `2.5` or `[0, 1]`.
    pub attributes: BTreeMap<String, String>,
    /// How the engine runs.
    pub options: Options,
    /// The way to an outcome of an exploration, which the run follows.
    pub schedule: Option<Schedule>,
    /// What L2 holds at the start.
    pub l2: L2State,
    /// Whether a run also finds how far its time can be trusted, which takes more runs.
    pub uncertainty: bool,
    #[doc(hidden)]
    pub build: Build,
    #[doc(hidden)]
    pub outputs: Outputs,
    #[doc(hidden)]
    pub policy: Policy,
    /// How many events to record for timelines.
    #[doc(hidden)]
    pub recorded_events: usize,
    /// Stops its runs.
    #[doc(hidden)]
    pub interrupt: Interrupt,
    /// The values that its variables were given.
    #[doc(hidden)]
    pub bindings: Vec<(String, i64)>,
    /// The schedule, if that turned out to be only a seed. The run is then timed, and still tells its story.
    pub(crate) sampled: Option<Schedule>,
    /// The trace that is assembled instead, if the file is one.
    pub(crate) trace: Option<Arc<Trace>>,
    /// The arguments that all launches share. Each kernel takes those that it has a parameter for.
    #[doc(hidden)]
    pub arguments: BTreeMap<String, Argument>,
    /// In the order in which they were declared.
    pub(crate) variables: Vec<(String, Domain)>,
    /// In order; at least one.
    #[doc(hidden)]
    pub launches: Vec<LaunchSpec>,
}

/// One launch.
#[derive(Clone, Debug, Default)]
pub struct LaunchSpec {
    /// Its own source or image, if that is not the description's.
    pub source: Option<PathBuf>,
    /// The entry; not needed if there is only one.
    pub kernel: Option<String>,
    /// The block count; 1 if not given.
    pub(crate) blocks: Option<Blocks>,
    /// What `TILING_KEY_IS` compares with.
    pub tiling_key: Option<u64>,
    /// Its own arguments, which take precedence over the shared ones.
    pub arguments: BTreeMap<String, Argument>,
}

impl LaunchSpec {
    /// As [`Description::set_blocks_from`].
    pub fn set_blocks_from(&mut self, text: &str) -> Result<()> {
        self.blocks = Some(Blocks::parse(text)?);
        Ok(())
    }
}

/// What L2 holds when a run starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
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
    /// The buffers to check, and against what.
    pub expect: BTreeMap<String, DataSource>,
    /// The elements to trace back, such as `z[17]`.
    pub explain: Vec<String>,
    /// Computes what more buffers are checked against.
    pub reference: Option<Reference>,
    /// For an exploration: buffers, each with final contents to look for.
    pub reach: Vec<(String, String)>,
    /// The outputs of an operator, each with whether the kernel must write all of it.
    pub declared: BTreeMap<String, bool>,
    /// The relative tolerance, if not the type's own.
    pub rtol: Option<f64>,
    /// The absolute tolerance, if not the type's own.
    pub atol: Option<f64>,
}

impl Description {
    /// One block of the only kernel in `source`, with no arguments.
    pub fn new(source: impl Into<PathBuf>) -> Self {
        Self {
            build: Build::new(source),
            trace: None,
            product: None,
            overrides: Vec::new(),
            arguments: BTreeMap::new(),
            attributes: BTreeMap::new(),
            variables: Vec::new(),
            launches: vec![LaunchSpec::default()],
            options: Options::default(),
            schedule: None,
            sampled: None,
            l2: L2State::Cold,
            uncertainty: false,
            outputs: Outputs::default(),
            policy: Policy::default(),
            recorded_events: 0,
            interrupt: Interrupt::default(),
            bindings: Vec::new(),
        }
    }

    /// The same for the bytes of a compiled image. Errors call it `name`.
    pub fn from_image(name: &str, bytes: &[u8]) -> Self {
        let mut description = Self::new(name);
        description.build.image = Some(bytes.into());
        description
    }

    /// The product, with the overrides made.
    pub fn load_product(&self) -> Result<Product> {
        Ok(load_product(self.product.as_deref(), &self.overrides)?)
    }

    /// Chooses the kernel, with its template arguments if it has any.
    pub fn set_kernel(&mut self, name: &str) {
        self.launches.iter_mut().for_each(|launch| launch.kernel = Some(name.to_owned()));
    }

    /// Gives every launch this many blocks.
    pub fn set_blocks(&mut self, blocks: u32) {
        self.launches.iter_mut().for_each(|launch| launch.blocks = Some(Blocks::Count(blocks)));
    }

    /// The same from text: a number, an expression in braces, or `max` for one block on each core that the kernel can use.
    pub fn set_blocks_from(&mut self, text: &str) -> Result<()> {
        let blocks = Blocks::parse(text)?;
        self.launches.iter_mut().for_each(|launch| launch.blocks = Some(blocks.clone()));
        Ok(())
    }

    /// Chooses what `TILING_KEY_IS` compares with.
    pub fn set_tiling_key(&mut self, key: u64) {
        self.launches.iter_mut().for_each(|launch| launch.tiling_key = Some(key));
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    pub fn define(&mut self, definition: &str) {
        self.build.define(definition);
    }

    /// Gives the parameter `name` a value such as `4096`, `f16[64]:random`, `@x.npy` or `(total: 4096, tiles: 8)`.
    pub fn set_argument(&mut self, name: &str, text: &str) -> Result<()> {
        self.set(name, Argument::parse(name, text, Path::new(""))?);
        Ok(())
    }

    /// Gives the parameter `name` a buffer that starts as a copy of `values`.
    pub fn set_buffer<T: Element>(&mut self, name: &str, values: &[T]) -> Result<()> {
        self.set_tensor(name, &[values.len() as u64], values)
    }

    /// The same with dimensions, outermost first, which an operator's host code needs.
    pub fn set_tensor<T: Element>(&mut self, name: &str, dimensions: &[u64], values: &[T]) -> Result<()> {
        let shape = Shape::new(T::SCALAR, dimensions.to_vec())?;
        let (text, count) = (shape.to_string(), values.len() as u64);
        if count != shape.length() {
            return Err(anyhow!("`{name}` is {text}, but {count} values were given").into());
        }
        self.set(name, Argument { text, value: Value::Buffer(shape, Contents::Stored(copy(values))) });
        Ok(())
    }

    /// Fails the run unless the buffer `name` ends as `values`, within about one rounding of its type.
    pub fn expect<T: Element>(&mut self, name: &str, values: &[T]) {
        self.outputs.expect.insert(name.to_owned(), copy(values));
    }

    /// Gives the parameter `name` a value in every launch.
    #[doc(hidden)]
    pub fn set(&mut self, name: &str, argument: Argument) {
        self.arguments.insert(name.to_owned(), argument);
        for launch in &mut self.launches {
            launch.arguments.remove(name);
        }
    }
}

fn copy<T: Element>(values: &[T]) -> DataSource {
    let (dimensions, bytes) = (vec![values.len() as u64], bytemuck::cast_slice(values).to_vec());
    DataSource::Memory(Arc::new(Array { scalar: T::SCALAR, dimensions, bytes }))
}

/// The product of this name or file, `a2` by default, with `overrides` made.
pub fn load_product(name: Option<&str>, overrides: &[(String, String)]) -> anyhow::Result<Product> {
    let changes = overrides.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    Product::resolve(name.unwrap_or("a2"))?.with(changes).context("cannot change the product")
}

/// A product's name stays as it is, and its file is found from `folder`.
pub(crate) fn place_product(product: String, folder: &Path) -> String {
    let path = folder.join(&product);
    let is_file = Product::named(&product).is_err() && (path.is_file() || path.extension().is_some());
    if is_file { path.display().to_string() } else { product }
}
