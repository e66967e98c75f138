//! Turns a description into a device with its memory filled, and launches for it.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use sim_core::input::unknown;
use sim_core::product::Product;
use sim_core::report::Report;
use sim_core::{Device, Launch, LaunchError};
use sim_isa::image::{Image, Kernel};

use crate::bind::{self, Binder, Buffer};
use crate::build::Build;
use crate::data::{Base, Value};
use crate::description::{Description, L2State, LaunchSpec};
use crate::variables::Blocks;
use crate::workshop::Workshop;
use crate::{error, trace};

/// The most elements of one buffer that are printed.
const MAX_PRINTED: u64 = 1 << 24;

/// A run that is ready to start. Cloning it is cheap.
#[derive(Clone)]
#[non_exhaustive]
pub struct Prepared {
    /// What it was made from.
    pub description: Description,
    /// The product, with the overrides made.
    pub product: Arc<Product>,
    /// The device, with every buffer filled.
    pub device: Device,
    /// The launches, in order.
    pub launches: Vec<Launch>,
    /// The buffers of all the launches.
    #[doc(hidden)]
    pub buffers: Vec<Buffer>,
    /// The allocation of each base of a view.
    #[doc(hidden)]
    pub bases: Vec<(Base, Buffer)>,
    /// What to know about how the arguments were taken.
    pub notes: Vec<String>,
    /// How long compiling took on the host.
    pub compile_s: f64,
}

impl Prepared {
    /// The buffer called `name`.
    #[doc(hidden)]
    pub fn buffer(&self, name: &str) -> Result<&Buffer> {
        bind::find(&self.buffers, name)
    }

    /// The buffers to show.
    pub(crate) fn printed(&self) -> Result<Vec<Buffer>> {
        let find = |name: &String| {
            let buffer = self.buffer(name)?;
            let length = buffer.shape.length();
            ensure!(length <= MAX_PRINTED, "it has {length} elements, and the limit is {MAX_PRINTED}; save it instead");
            Ok(buffer.clone())
        };
        let names = self.description.outputs.print.iter();
        names.map(|name| find(name).with_context(|| format!("cannot print `{name}`"))).collect()
    }

    /// Brings L2 into the state that the description asks for.
    pub(crate) fn fill_l2(&mut self) -> Result<()> {
        if self.description.l2 == L2State::Warm {
            let mut earlier = self.device.clone();
            // Every seed starts from the same L2, so a sampled run and a single run with its seed agree.
            (earlier.options_mut().seed, earlier.options_mut().checks) = (0, false);
            in_order(&self.launches, |launch| Ok(earlier.run(launch)?))?;
            self.device.take_l2_from(&earlier);
        }
        Ok(())
    }
}

/// Runs `launches`, up to the first that does not finish.
pub(crate) fn in_order(launches: &[Launch], mut run: impl FnMut(&Launch) -> Result<Report>) -> Result<Vec<Report>> {
    let mut reports: Vec<Report> = Vec::new();
    for launch in launches {
        if reports.last().is_none_or(|report| report.completed) {
            reports.push(run(launch)?);
        }
    }
    Ok(reports)
}

impl Description {
    /// Compiles the kernels and fills the buffers. `on_message` hears of anything that takes long.
    pub fn prepare(&self, on_message: &dyn Fn(&str)) -> error::Result<Prepared> {
        self.prepare_with(&Workshop::new(self)?, on_message)
    }

    /// The same with what `workshop` has compiled already. It must be for the same product.
    #[doc(hidden)]
    pub fn prepare_with(&self, workshop: &Workshop, on_message: &dyn Fn(&str)) -> error::Result<Prepared> {
        Ok(self.bound()?.prepare_in(workshop, on_message)?)
    }

    /// The same for one that has no variables left.
    pub(crate) fn prepare_in(self, workshop: &Workshop, on_message: &dyn Fn(&str)) -> Result<Prepared> {
        ensure!(!self.interrupt.is_raised(), LaunchError::Cancelled);
        let started = Instant::now();
        self.with_operator(workshop, on_message)?.bind(workshop, started, on_message)
    }

    fn bind(&self, workshop: &Workshop, started: Instant, on_message: &dyn Fn(&str)) -> Result<Prepared> {
        for spec in &self.launches {
            if let Some(Blocks::Count(blocks)) = spec.blocks {
                ensure!((1..=Launch::MOST_BLOCKS).contains(&blocks), LaunchError::Blocks(blocks));
            }
        }
        let (product, images) = (workshop.product.clone(), self.images(workshop, on_message)?);
        let compile_s = started.elapsed().as_secs_f64();

        let chosen = images.iter().zip(&self.launches).map(|(image, spec)| image.kernel(spec.kernel.as_deref()));
        let kernels = chosen.collect::<Result<Vec<_>, _>>().with_context(|| self.build.source.display().to_string())?;
        self.check_names(&kernels)?;

        let mut description = self.clone();
        description.policy.edits.clone_from(&self.build.edits);
        description.options = kernels.iter().fold(self.options, |options, kernel| options.for_kernel(kernel));
        if let Some(seed) = self.schedule.as_ref().and_then(|schedule| schedule.seed()) {
            (description.options.seed, description.sampled) = (seed, description.schedule.take());
        }
        let mut device = workshop.device(description.options);
        device.interrupt = self.interrupt.clone();
        let (mut buffers, mut bases, mut launches, mut notes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for ((spec, image), kernel) in self.launches.iter().zip(&images).zip(kernels) {
            let mut binder = Binder {
                image,
                device: &mut device,
                buffers: &mut buffers,
                bases: &mut bases,
                shared: &self.arguments,
                notes: &mut notes,
                system_workspace_bytes: *product.host.system_workspace_bytes,
            };
            let bound = binder.bind(kernel, &spec.arguments, &format!(".{}", launches.len() + 1))?;
            let index = image.kernels.iter().take_while(|other| !std::ptr::eq(*other, kernel)).count();
            let mut launch = Launch::new(image.clone(), index, 1, bound.argument_block);
            launch.blocks = match spec.blocks {
                Some(Blocks::Count(blocks)) => blocks,
                Some(Blocks::Max) => device.places_for(&launch).unwrap_or(1),
                _ => 1,
            };
            launch.tiling_key = spec.tiling_key.unwrap_or(0);
            launch.workspace = bound.workspace;
            let typed = bases.iter().map(|(_, whole)| whole).chain(&buffers);
            launch.element_types = typed.filter_map(|it| Some((it.address, it.shape.element()?))).collect();
            launches.push(launch);
        }
        Ok(Prepared { description, product, device, launches, buffers, bases, notes, compile_s })
    }

    /// One image for each launch.
    fn images(&self, workshop: &Workshop, on_message: &dyn Fn(&str)) -> Result<Vec<Arc<Image>>> {
        let has_one_source = self.launches.iter().all(|spec| spec.source.is_none());
        let is_plain = self.trace.is_none() && !self.build.operator.has_host_code;
        ensure!(has_one_source || is_plain, "the launch of a trace or an operator cannot have a source of its own");
        if let Some(trace) = &self.trace {
            let image = Arc::new(trace::image(trace, self, &workshop.product)?);
            return Ok(vec![image; self.launches.len()]);
        }
        let image = |spec: &LaunchSpec| {
            let own = spec.source.clone().map(|source| Build { source, image: None, ..self.build.clone() });
            workshop.image(own.as_ref().unwrap_or(&self.build), (spec.kernel.as_deref(), spec.tiling_key), on_message)
        };
        self.launches.iter().map(image).collect()
    }

    /// Refuses an argument that nothing takes, since it is most likely misspelt.
    fn check_names(&self, kernels: &[&Kernel]) -> Result<()> {
        let everyone = self.launches.iter().flat_map(|spec| spec.arguments.values()).chain(self.arguments.values());
        let is_referenced = |name: &str| everyone.clone().any(|argument| refers_to(&argument.value, name));
        let shared = self.arguments.keys().filter(|name| !is_referenced(name)).map(|name| (name, kernels));
        let own = self.launches.iter().zip(kernels.chunks(1));
        let own = own.flat_map(|(spec, kernel)| spec.arguments.keys().map(move |name| (name, kernel)));
        for (name, takers) in shared.chain(own) {
            let parameters = takers.iter().flat_map(|kernel| &kernel.parameters).map(|parameter| &parameter.name);
            if !parameters.clone().any(|parameter| parameter == name) {
                bail!(unknown("parameter", name, parameters));
            }
        }
        Ok(())
    }
}

fn refers_to(value: &Value, name: &str) -> bool {
    match value {
        Value::Reference(other, _) => other == name,
        Value::List(items) => items.iter().any(|item| refers_to(item, name)),
        Value::Struct { fields, .. } => fields.iter().any(|(_, field)| refers_to(field, name)),
        Value::Number(_) | Value::Buffer(..) | Value::File(_) | Value::Template(_) => false,
    }
}
