//! What a launch used of the product's bandwidths and units.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sim_core::product::Product;
use sim_core::report::{CoreName, Counters, Report};
use sim_isa::{CoreKind, Memory, Pipe};

use super::ledger::CoreWork;

/// Something that has a highest rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resource {
    /// Off-chip memory.
    Memory,
    /// L2, which all accesses to GM pass.
    L2,
    /// A path between two memories, on the cores that used it.
    Path(Memory, Memory),
    /// All of the chip's vector or cube units.
    Unit(Pipe),
}

/// A resource's rate over a whole launch. Rates are in 10^9 bytes or operations a second.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Peak {
    /// Which one.
    pub resource: Resource,
    /// Its bytes or operations.
    pub amount: u64,
    /// The rate that was reached.
    pub achieved: f64,
    /// The highest rate; for a unit, on the launch's own mix of operations.
    pub peak: f64,
}

impl Peak {
    /// How much of the highest rate was reached.
    pub fn share(&self) -> f64 {
        self.achieved / self.peak
    }
}

/// The resources that the launch used at all.
pub(super) fn measure(
    product: &Product,
    report: &Report,
    counters: &Counters,
    cores: &BTreeMap<CoreName, CoreWork>,
) -> Vec<Peak> {
    let gigahertz = *product.clock_mhz / 1000.0;
    let mut used = vec![
        (Resource::Memory, counters.memory_bytes, *product.memory.gb_per_s),
        (Resource::L2, counters.gm_read_bytes + counters.gm_written_bytes, *product.l2.gb_per_s),
    ];
    for path in &product.paths {
        let moved = || cores.values().map(|core| core.moved(path.from, path.to));
        let users = moved().filter(|&bytes| bytes > 0).count() as f64;
        used.push((Resource::Path(path.from, path.to), moved().sum(), users * *path.bytes_per_cycle * gigahertz));
    }
    for (unit, lacking) in [(Pipe::Vector, CoreKind::Cube), (Pipe::Cube, CoreKind::Vector)] {
        let units: u32 = product.cores.iter().filter(|(kind, _)| **kind != lacking).map(|(_, it)| *it.count).sum();
        let operations: u64 = cores.values().map(|core| core.arithmetic(unit, |_| true).operations).sum();
        let ideal =
            |core: &CoreWork| if unit == Pipe::Cube { core.ideal_cube_cycles } else { core.ideal_vector_cycles };
        let per_cycle = operations as f64 / cores.values().map(ideal).sum::<f64>();
        used.push((Resource::Unit(unit), operations, f64::from(units) * per_cycle * gigahertz));
    }
    let nanoseconds = report.cycles.max(1) as f64 / gigahertz;
    let used = used.into_iter().filter(|&(_, amount, peak)| amount > 0 && peak.is_finite());
    used.map(|(resource, amount, peak)| Peak { resource, amount, achieved: amount as f64 / nanoseconds, peak })
        .collect()
}
