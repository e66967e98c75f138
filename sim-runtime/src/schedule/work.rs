//! What a stream can be asked to do.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::binary::{CpuOperator, Kernel};
use crate::{Address, Extent, KernelLaunch};

/// The cycle at which a stream passed an event, once it has.
pub(crate) type Timestamp = Arc<OnceLock<u64>>;

#[derive(Clone)]
pub(crate) enum Work {
    /// The root of a model.
    Begin,
    Wait,
    Record(Timestamp),
    Copy {
        to: Address,
        from: Address,
        extent: Extent,
    },
    Fill {
        to: Address,
        value: u8,
        bytes: u64,
    },
    Kernel(Kernel, Arc<KernelLaunch>),
    Operator(CpuOperator, Arc<KernelLaunch>),
}

impl fmt::Display for Work {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Begin => write!(formatter, "begin"),
            Self::Wait => write!(formatter, "wait"),
            Self::Record(_) => write!(formatter, "record"),
            Self::Copy { extent, .. } => write!(formatter, "copy {} bytes", extent.bytes()),
            Self::Fill { bytes, .. } => write!(formatter, "fill {bytes} bytes"),
            Self::Kernel(kernel, launch) => write!(formatter, "{}<<<{}>>>", kernel.name(), launch.blocks),
            Self::Operator(operator, _) => write!(formatter, "{} on the AI CPU", operator.name),
        }
    }
}
