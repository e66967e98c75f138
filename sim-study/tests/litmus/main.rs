//! Holds the engine, the checker and the explorer to the memory model, on traces.

mod counted;
mod library;
mod model;
mod polls;
mod random;

use std::collections::BTreeSet;
use std::sync::Arc;

use sim_core::product::Product;
use sim_core::{Device, Launch, Options};
use sim_isa::trace::Trace;
use sim_study::explore::census::Census;
use sim_study::explore::{Exploration, Settings, Subject, sample, search};

/// How many timings each trace is also run with.
const TIMED_RUNS: u64 = 6;

/// What came of exploring a trace, or of running it.
#[derive(Debug)]
struct Results {
    outcomes: BTreeSet<Vec<u64>>,
    findings: BTreeSet<&'static str>,
    exhaustive: bool,
    census: Census,
}

/// The A2, with a DCache of the design that `policy` names.
fn a2_with(policy: &str) -> Arc<Product> {
    Arc::new(Product::named("a2").unwrap().with([("dcache.policy", policy)]).unwrap())
}

/// The results of a search, and of each of a few timed runs.
fn explore(trace: &Trace, product: &Arc<Product>) -> (Results, Vec<Results>) {
    let searched = study(trace, product, 0, |subject| search(subject, Settings::default(), &mut |_| {}).unwrap());
    (searched, (0..TIMED_RUNS).map(|seed| timed(trace, product, seed)).collect())
}

fn timed(trace: &Trace, product: &Arc<Product>, seed: u64) -> Results {
    study(trace, product, seed, |subject| sample(subject, 1, &mut |_| {}).unwrap())
}

fn study(trace: &Trace, product: &Arc<Product>, seed: u64, method: impl Fn(Subject) -> Exploration) -> Results {
    let mut options = Options::default();
    options.seed = seed;
    options.exit_flush = trace.exit_flush.unwrap_or(options.exit_flush);
    options.auto_sync = trace.auto_sync.unwrap_or(options.auto_sync);
    let mut device = Device::new(product.clone(), options);
    let mut observed = Vec::new();
    for buffer in trace.buffers() {
        let (memory, bytes) = (device.memory_mut(), buffer.bytes.len() as u64);
        let address = memory.allocate(&buffer.name, bytes).unwrap();
        memory.bytes_mut(address, bytes).unwrap().copy_from_slice(&buffer.bytes);
        observed.push(address..address + bytes);
    }
    let image = Arc::new(trace.assemble(product.vector_kind()).unwrap());
    let pointers: Vec<u8> = observed.iter().flat_map(|buffer| buffer.start.to_le_bytes()).collect();
    let launch = |(kernel, blocks)| Launch::new(image.clone(), kernel, blocks, pointers.clone());
    let launches: Vec<_> = trace.blocks().into_iter().enumerate().map(launch).collect();

    let exploration = method(Subject { device: &device, launches: &launches, observed: &observed });
    Results {
        outcomes: exploration.outcomes.iter().map(|it| trace.outcome(|buffer| &it.contents[buffer])).collect(),
        findings: (exploration.findings.iter().map(|finding| finding.kind.name()))
            .chain(exploration.violations.iter().map(|violation| violation.kind.name()))
            .collect(),
        exhaustive: exploration.is_exhaustive(),
        census: exploration.census,
    }
}
