//! Compiled kernels: one program for each kind of core, and what is known about them.

mod container;
mod convention;
mod debug;
mod error;
mod frame;
mod kernel;
mod layout;
mod program;
mod rules;

use std::collections::BTreeMap;

pub use error::ImageError;
pub use frame::{Frame, LIBRARY_FOLDER, WORKING_FOLDER};
pub use kernel::{Kernel, TaskType};
pub use layout::{Layout, Member};
pub use program::Program;
use serde::{Deserialize, Serialize};

use crate::CoreKind;

/// The result of compiling one source file, or of assembling one trace.
#[derive(Debug)]
pub struct Image {
    /// At most one for each kind of core.
    pub programs: Vec<Program>,
    /// Its entry points.
    pub kernels: Vec<Kernel>,
    /// What it was compiled for; `None` for a trace.
    pub target: Option<Target>,
}

/// A product, as far as compiled code depends on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The product's name.
    pub product: String,
    /// The value of `__NPU_ARCH__`.
    pub npu_arch: u32,
    /// The sizes and features that the headers saw, by the names of their macros.
    pub facts: BTreeMap<String, u64>,
}

impl Image {
    /// An image that is tied to no product.
    pub fn new(programs: Vec<Program>, kernels: Vec<Kernel>) -> Self {
        Self { programs, kernels, target: None }
    }

    /// The program for cores of `kind`.
    pub fn program(&self, kind: CoreKind) -> Option<&Program> {
        self.programs.iter().find(|program| program.kind == kind)
    }

    /// The kernel called `name`, or the only one. Template arguments may be left out where that leaves no doubt.
    pub fn kernel(&self, name: Option<&str>) -> Result<&Kernel, ImageError> {
        let compact = |name: &str| name.replace(char::is_whitespace, "");
        let named = |kernel: &&Kernel| {
            name.map(compact).is_none_or(|wanted| {
                let own = compact(&kernel.name);
                kernel.symbol == wanted || own == wanted || own.split('<').next() == wanted.rsplit("::").next()
            })
        };
        let known = || self.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        match (self.kernels.iter().filter(named).collect::<Vec<_>>().as_slice(), name) {
            ([kernel], _) => Ok(kernel),
            _ if self.kernels.is_empty() => Err(ImageError::NoKernel),
            ([], Some(name)) => Err(ImageError::UnknownKernel { name: name.to_owned(), known: known() }),
            (several, _) => Err(ImageError::SeveralKernels(several.iter().map(|it| it.name.clone()).collect())),
        }
    }

    /// The struct whose field names are most like `fields`, for a value given to an untyped pointer such as `tiling`.
    pub fn struct_like(&self, fields: &[&str]) -> Option<Layout> {
        self.programs.iter().find_map(|program| program.debug()?.struct_like(fields))
    }

    /// Refuses a product for which the source would have compiled differently. The name alone makes no difference.
    pub fn check_target(&self, wanted: &Target) -> Result<(), ImageError> {
        let Some(own) = &self.target else { return Ok(()) };
        let arch = ("__NPU_ARCH__", own.npu_arch.into(), wanted.npu_arch.into());
        let facts = own.facts.iter().map(|(name, &value)| (&**name, value, *wanted.facts.get(name).unwrap_or(&0)));
        match [arch].into_iter().chain(facts).find(|(_, built, needed)| built != needed) {
            None => Ok(()),
            Some((fact, built, needed)) => Err(ImageError::OtherProduct {
                built_for: own.product.clone(),
                wanted: wanted.product.clone(),
                difference: format!("{fact} is {built} in the image and {needed} on the product"),
            }),
        }
    }
}
