//! What a loaded binary holds: the kernels of an image, or AI CPU operators.

mod kernel;
pub(crate) mod operator;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use kernel::CoreType;
pub(crate) use kernel::Kernel;
pub(crate) use operator::CpuOperator;
pub use operator::OperatorLibraries;
use operator::{ListedOperator, OperatorLibrary};
use sim_isa::image::Image;

use crate::handle::ContextId;
use crate::{Address, Function};

pub(crate) struct BinaryState {
    pub context: ContextId,
    pub contents: Contents,
    /// The device memory that it takes, and where once it has been uploaded.
    pub bytes: u64,
    pub upload: Option<Address>,
    pub functions: BTreeMap<String, Function>,
}

pub(crate) enum Contents {
    Image(Arc<Image>, Option<CoreType>),
    /// Operators whose libraries came with the device.
    BuiltIn(BTreeMap<String, ListedOperator>, OperatorLibraries),
    /// A library, with the operators that were listed beside it.
    Library(BTreeMap<String, ListedOperator>, OperatorLibrary),
}

#[derive(Clone)]
pub(crate) enum Callable {
    Kernel(Kernel),
    Operator(CpuOperator),
}
