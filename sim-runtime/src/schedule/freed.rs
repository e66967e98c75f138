//! Finds kernels that use device memory which the program freed before it launched them.
//!
//! Device addresses are never used twice, so an address tells which allocation a kernel meant. A kernel that is given a
//! dangling pointer and does not follow it is not reported.

use std::collections::BTreeMap;
use std::ops::Range;

use sim_core::Footprint;
use sim_core::report::{Action, Detail, Report};

use super::work::Task;
use crate::memory::AddressSpace;
use crate::{Address, AllocationName, Hazard, HostFinding, Operation, Use};

/// Freed device allocations, each with the number of requests that came before its free.
#[derive(Default)]
pub(crate) struct Freed {
    allocations: BTreeMap<u64, (AllocationName, u64)>,
    /// Whether there is a model, whose kernels may still hold the address of one that is gone.
    has_models: bool,
}

impl Freed {
    pub fn add(&mut self, start: Address, name: AllocationName, requests: u64) {
        self.allocations.insert(start.0, (name, requests));
    }

    /// The memory at `start` has been given back.
    pub(super) fn release(&mut self, start: Address) {
        if !self.has_models {
            self.allocations.remove(&start.0);
        }
    }

    pub fn set_has_models(&mut self, has_models: bool, memory: &AddressSpace) {
        self.has_models = has_models;
        if !has_models {
            self.allocations.retain(|&start, _| memory.locate(Address(start)).is_some());
        }
    }

    /// The first use of such memory by the kernel of `task`.
    pub(super) fn used_by(&self, task: &Task, report: &Report, footprint: &Footprint) -> Option<HostFinding> {
        let touched = [(&footprint.read, false), (&footprint.written, true)]
            .into_iter()
            .flat_map(|(ranges, writes)| ranges.iter().map(move |range| (range.clone(), writes)));
        // Memory that has been given back stops the kernel, and so is not in its footprint.
        let faults = report.findings.iter().filter(|_| task.replayed).filter_map(|finding| {
            let party = finding.parties.first()?;
            let address = match finding.detail {
                Detail::WildAddress(address) => address,
                Detail::OutsideBuffer { .. } => party.place.as_ref()?.address,
                _ => return None,
            };
            let writes = matches!(party.action, Action::Store | Action::BypassStore | Action::Write | Action::Atomic);
            Some((Address(address).span(party.place.as_ref().map_or(1, |place| place.bytes)), writes))
        });
        touched.chain(faults).find_map(|(range, writes)| {
            let (allocation, bytes) = self.freed_before(task.request, &range)?;
            let first = Use { stream: None, operation: Operation::Free, writes: true };
            let second = Use { stream: Some(task.stream), operation: Operation::Kernel(report.kernel.clone()), writes };
            Some(HostFinding::Freed { hazard: Hazard { first, second, allocation, bytes }, replayed: task.replayed })
        })
    }

    /// The allocation in which `range` starts, and the range as offsets in it.
    fn freed_before(&self, request: u64, range: &Range<u64>) -> Option<(AllocationName, Range<u64>)> {
        let (&start, &(name, earlier)) = self.allocations.range(..=range.start).next_back()?;
        let bytes = range.start - start..(range.end - start).min(name.bytes);
        (earlier < request && !bytes.is_empty()).then_some((name, bytes))
    }
}
