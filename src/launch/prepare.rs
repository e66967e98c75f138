//! Turns a description into a device with its memory filled, and launches for it.

use std::io::Read;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use sim_core::input::unknown;
use sim_core::product::Product;
use sim_core::{Device, Launch, LaunchError};
use sim_isa::image::{Image, Kernel};

use super::bind::{self, Binder};
use super::{Buffer, Build, Description, Step};
use crate::data::Value;

/// The largest image file.
const MAX_IMAGE_BYTES: u64 = 1 << 30;

/// A run that is ready to start. Cloning it is cheap.
#[derive(Clone)]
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
    pub buffers: Vec<Buffer>,
    /// What to know about how the kernels were built and the arguments taken.
    pub notes: Vec<String>,
    /// How long compiling took on the host.
    pub compile_s: f64,
}

impl Prepared {
    /// The buffer called `name`.
    pub fn buffer(&self, name: &str) -> Result<&Buffer> {
        bind::find(&self.buffers, name)
    }
}

impl Build {
    /// Compiles the source, or loads it if it is an image. `on_message` hears of anything that takes long.
    pub fn image(&self, product: &Product, step: &Step, on_message: &dyn Fn(&str)) -> Result<Image> {
        let name = self.source.display();
        let mut image = match self.read_if_image().with_context(|| format!("cannot read {name}"))? {
            Some(bytes) => {
                ensure!(self.defines.is_empty(), "{name} is compiled already, so it cannot be given macros");
                let image = Image::from_bytes(&bytes).with_context(|| name.to_string())?;
                image.check_target(&product.target()).with_context(|| name.to_string())?;
                image
            }
            None => self.compile(product, step, on_message)?,
        };
        for kernel in &mut image.kernels {
            kernel.no_auto_sync &= !self.forces_auto_sync;
            kernel.no_exit_flush &= !self.forces_exit_flush;
        }
        Ok(image)
    }

    fn compile(&self, product: &Product, step: &Step, on_message: &dyn Fn(&str)) -> Result<Image> {
        let mut request = self.request(product);
        request.kernel.clone_from(&step.kernel);
        request.tiling_key = step.tiling_key;
        // A launch that names no key has key 0, so the branches for the others need not be built.
        if !self.is_for_loader {
            request.defines.push("AICSIM_LAUNCH_KEY=aicsim_default_key".to_owned());
        }
        let mut image = sim_compile::compile(&request, on_message)?;
        self.operator.name_parameters(&mut image, step.kernel.as_deref())?;
        self.operator.mark(&mut image);
        Ok(image)
    }

    /// What the compiler is asked for, whichever kernel will run.
    pub fn request<'a>(&self, product: &'a Product) -> sim_compile::Request<'a> {
        let mut request = sim_compile::Request::new(&self.source, product);
        request.defines.clone_from(&self.defines);
        request.includes.clone_from(&self.includes);
        request.is_operator = self.operator.has_host_code;
        request.every_core = self.is_for_loader;
        self.operator.apply(&mut request);
        request
    }

    fn read_if_image(&self) -> Result<Option<Vec<u8>>> {
        ensure!(std::fs::metadata(&self.source)?.is_file(), "it is not a regular file");
        let mut file = std::fs::File::open(&self.source)?;
        let mut bytes = Vec::new();
        file.by_ref().take(64).read_to_end(&mut bytes)?;
        if !Image::is_image(&bytes) {
            return Ok(None);
        }
        file.take(MAX_IMAGE_BYTES).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }
}

impl Description {
    /// Compiles the kernels and fills the buffers. `on_message` hears of anything that takes long.
    pub fn prepare(&self, on_message: &dyn Fn(&str)) -> Result<Prepared> {
        let (product, started) = (Arc::new(self.load_product()?), Instant::now());
        self.with_operator(&product, on_message)?.prepare_on(product, started, on_message)
    }

    fn prepare_on(&self, product: Arc<Product>, started: Instant, on_message: &dyn Fn(&str)) -> Result<Prepared> {
        for blocks in self.steps.iter().filter_map(|step| step.blocks) {
            ensure!((1..=Launch::MOST_BLOCKS).contains(&blocks), LaunchError::Blocks(blocks));
        }
        let images = self.images(&product, on_message)?;
        let compile_s = started.elapsed().as_secs_f64();

        let chosen = images.iter().zip(&self.steps).map(|(image, step)| image.kernel(step.kernel.as_deref()));
        let kernels = chosen.collect::<Result<Vec<_>, _>>().with_context(|| self.build.source.display().to_string())?;
        self.check_names(&kernels)?;

        let mut description = self.clone();
        description.options = kernels.iter().fold(self.options, |options, kernel| options.for_kernel(kernel));
        let mut device = Device::new(product.clone(), description.options);
        let (mut buffers, mut launches, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for ((step, image), kernel) in self.steps.iter().zip(&images).zip(kernels) {
            let mut binder = Binder {
                image,
                memory: device.memory_mut(),
                buffers: &mut buffers,
                shared: &self.arguments,
                notes: &mut notes,
                system_workspace_bytes: *product.host.system_workspace_bytes,
            };
            let bound = binder.bind(kernel, &step.arguments, &format!(".{}", launches.len() + 1))?;
            let index = image.kernels.iter().take_while(|other| !std::ptr::eq(*other, kernel)).count();
            let mut launch = Launch::new(image.clone(), index, step.blocks.unwrap_or(1), bound.argument_block);
            launch.tiling_key = step.tiling_key.unwrap_or(0);
            launch.workspace = bound.workspace;
            launch.element_types = buffers.iter().filter_map(|it| Some((it.address, it.shape.element()?))).collect();
            launches.push(launch);
            for note in build_notes(kernel) {
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        Ok(Prepared { description, product, device, launches, buffers, notes, compile_s })
    }

    /// One image for each launch.
    fn images(&self, product: &Product, on_message: &dyn Fn(&str)) -> Result<Vec<Arc<Image>>> {
        if let Some(trace) = &self.trace {
            let image = Arc::new(super::trace::image(trace, self, product)?);
            return Ok(vec![image; self.steps.len()]);
        }
        let mut images: Vec<Arc<Image>> = Vec::new();
        for step in &self.steps {
            let alike = |earlier: &Step| (&earlier.kernel, earlier.tiling_key) == (&step.kernel, step.tiling_key);
            images.push(match self.steps[..images.len()].iter().position(alike) {
                Some(earlier) => images[earlier].clone(),
                None => Arc::new(self.build.image(product, step, on_message)?),
            });
        }
        Ok(images)
    }

    /// Refuses an argument that nothing takes, since it is most likely misspelt.
    fn check_names(&self, kernels: &[&Kernel]) -> Result<()> {
        let everyone = self.steps.iter().flat_map(|step| step.arguments.values()).chain(self.arguments.values());
        let is_referenced = |name: &str| everyone.clone().any(|argument| refers_to(&argument.value, name));
        let shared = self.arguments.keys().filter(|name| !is_referenced(name)).map(|name| (name, kernels));
        let own = self.steps.iter().zip(kernels.chunks(1));
        let own = own.flat_map(|(step, kernel)| step.arguments.keys().map(move |name| (name, kernel)));
        for (name, takers) in shared.chain(own) {
            let parameters = takers.iter().flat_map(|kernel| &kernel.parameters).map(|parameter| &parameter.name);
            if !parameters.clone().any(|parameter| parameter == name) {
                bail!(unknown("parameter", name, parameters));
            }
        }
        Ok(())
    }
}

/// What to know about how `kernel` was built.
pub fn build_notes(kernel: &Kernel) -> Vec<String> {
    let options = [
        (kernel.no_auto_sync, "the operator's project turns automatic sync off; --auto-sync turns it on"),
        (kernel.no_exit_flush, "the operator's project turns the flush at exit off; --exit-flush turns it on"),
    ];
    let options = options.into_iter().filter(|(is_off, _)| *is_off).map(|(_, note)| note.to_owned());
    kernel.notes.iter().cloned().chain(options).collect()
}

fn refers_to(value: &Value, name: &str) -> bool {
    match value {
        Value::Reference(other, _) => other == name,
        Value::List(items) => items.iter().any(|item| refers_to(item, name)),
        Value::Struct { fields, .. } => fields.iter().any(|(_, field)| refers_to(field, name)),
        Value::Number(_) | Value::Buffer(..) | Value::File(_) => false,
    }
}
