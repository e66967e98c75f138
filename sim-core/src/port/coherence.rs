//! Times the requests of coherent DCaches, by the directory's account of who holds which line.

use sim_cache::{Directory, Region};

use super::request::{Charge, Request};
use super::{Port, Sender};
use crate::product::Product;

/// The directory of `product`, if its caches need one.
pub(super) fn directory(product: &Product) -> Option<Directory> {
    let sizes = product.cores.values().flat_map(|cores| (0..*cores.count).map(|_| *cores.dcache_bytes));
    let (shape, costs) = (&product.dcache, product.policy_costs());
    (!product.dcache_policy().keeps_stale_copies())
        .then(|| Directory::new(sizes, *shape.line_bytes, *shape.ways, costs))
}

impl Port {
    /// Whether `request` is one of a coherent DCache.
    #[inline]
    pub(super) fn is_coherent(&self, request: &Request) -> bool {
        self.directory.is_some()
            && (matches!(request, Request::Release(_))
                || request.scalar_access().is_some_and(|(_, it)| it.access.kind.is_cached()))
    }

    /// What such a request, sent at `at`, comes to.
    pub(super) fn charge(&mut self, from: Sender, at: u64, request: &Request) -> Charge {
        let (line_bytes, mut charge) = (self.line_bytes(), Charge { done: at, ..Charge::default() });
        let (Some(directory), Some(fabric)) = (&mut self.directory, &mut self.fabric) else { return charge };
        let mut pass =
            |line, writes| fabric.access_by_scalar(from.seed, from.core, at, Region::new(line, line_bytes), writes);
        if let &Request::Release(line) = request {
            for (done, traffic) in directory.flush(from.core, line).into_iter().map(|line| pass(line, true)) {
                (charge.done, charge.written_back) = (charge.done.max(done), charge.written_back + traffic);
            }
            return charge;
        }
        let line = request.accesses()[0].access.region.lines(line_bytes).start();
        let Some(miss) = directory.access(from.core, line, request.writes(), at) else { return charge };
        for &line in &miss.written_back {
            charge.written_back = charge.written_back + pass(line, true).1;
        }
        let upgraded = (at + u64::from(*self.product.l2.latency_cycles), Default::default());
        let (done, filled) = if miss.fills { pass(line, false) } else { upgraded };
        directory.end_miss(line, done + miss.delay);
        Charge { done: done + miss.delay, is_miss: true, filled, invalidations: miss.invalidations, ..charge }
    }
}
