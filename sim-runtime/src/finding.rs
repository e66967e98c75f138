//! Faults in a program's calls that are not plain races.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sim_core::report::{FindingKind, Kind, Party, Severity};
use sim_isa::CoreKind;

use crate::{AllocationName, Hazard};

/// A fault in a program's calls.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HostFinding {
    /// Work uses memory that the program had freed before it asked for that work. The free is the first use.
    Freed {
        hazard: Hazard,
        /// Whether the work is part of a model.
        replayed: bool,
    },
    /// The source of a captured copy was overwritten before the model first ran. The store is the first use.
    Overwritten(Hazard),
    /// Launches that nothing orders each wait for their own blocks, and do not fit on the chip together.
    SharedCores {
        /// In the order in which the program asked for them.
        launches: Vec<BarrierLaunch>,
        /// The cores that run short, and how many the chip has.
        kind: CoreKind,
        available: u32,
    },
    /// An event can be reset before a stream has passed its wait for it.
    ResetEvent { waiting: u32, resetting: u32 },
    /// A copy to the host takes `count` undefined bytes. The `first` run of them counts from the allocation's start.
    Unwritten { allocation: AllocationName, first: Range<u64>, count: u64 },
}

/// A launch whose blocks wait for each other.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BarrierLaunch {
    pub kernel: String,
    pub stream: u32,
    /// How many of the scarce cores it must hold at once.
    pub cores: u32,
    /// Where its blocks first meet.
    pub barrier: Party,
}

impl HostFinding {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Freed { .. } | Self::Overwritten(_) => FindingKind::HostRace.into(),
            Self::SharedCores { .. } | Self::ResetEvent { .. } => FindingKind::Deadlock.into(),
            Self::Unwritten { .. } => Kind::UnwrittenOutput,
        }
    }

    pub fn severity(&self) -> Severity {
        match self {
            Self::Freed { .. } | Self::SharedCores { .. } => Severity::Error,
            // Programs commonly fetch a padded buffer and look at only its start.
            Self::Unwritten { .. } => Severity::Warning,
            // The new bytes may be the model's first input, and a later record may release the wait.
            Self::Overwritten(_) | Self::ResetEvent { .. } => Severity::Warning,
        }
    }

    /// The instructions involved.
    pub fn parties(&self) -> Vec<Party> {
        let Self::SharedCores { launches, .. } = self else { return Vec::new() };
        launches.iter().map(|launch| launch.barrier.clone()).collect()
    }

    /// The bytes involved.
    pub fn hazard(&self) -> Option<&Hazard> {
        match self {
            Self::Freed { hazard, .. } | Self::Overwritten(hazard) => Some(hazard),
            Self::SharedCores { .. } | Self::ResetEvent { .. } | Self::Unwritten { .. } => None,
        }
    }

    /// A key that is equal for findings of one cause.
    pub fn cause(&self) -> String {
        match self {
            Self::Freed { hazard: Hazard { second, allocation, .. }, replayed } => {
                format!("freed {:?}", (&second.operation, second.writes, allocation.space, replayed))
            }
            Self::Overwritten(_) => "overwritten".to_owned(),
            Self::SharedCores { launches, .. } => {
                let kernels: BTreeSet<_> = launches.iter().map(|launch| &launch.kernel).collect();
                format!("cores {kernels:?}")
            }
            Self::ResetEvent { .. } => "reset".to_owned(),
            Self::Unwritten { allocation, .. } => format!("unwritten {}", allocation.bytes),
        }
    }
}
