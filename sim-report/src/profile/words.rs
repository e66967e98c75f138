//! The names of what a profile holds.

use sim_core::report::Counters;
use sim_isa::{Pipe, table};
use sim_study::profile::{Doing, Location, Peak, Resource, Stall, share};

/// `add.cpp:12`.
pub fn at(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

pub(super) fn resource(resource: Resource) -> String {
    match resource {
        Resource::Memory => "memory".to_owned(),
        Resource::L2 => "L2".to_owned(),
        Resource::Path(from, to) => format!("{} to {}", from.name(), to.name()),
        Resource::Unit(pipe) => pipe.name().to_owned(),
    }
}

pub(super) fn unit(peak: &Peak) -> &'static str {
    if matches!(peak.resource, Resource::Unit(_)) { "Gop/s" } else { "GB/s" }
}

/// Each cache's hit rate, if it was used.
pub(super) fn hit_rates(counters: &Counters) -> [(&'static str, Option<f64>); 3] {
    let rate = |hits, all| (all > 0).then(|| share(hits, all));
    [
        ("DCache", rate(counters.dcache_hits, counters.dcache_hits + counters.dcache_misses)),
        ("L2 reads", rate(counters.l2_read_hit_bytes, counters.gm_read_bytes)),
        ("L2 writes", rate(counters.l2_write_hit_bytes, counters.gm_written_bytes)),
    ]
}

pub(super) fn stall(stall: &Stall) -> String {
    format!("{} {}", stall.pipe.name(), doing(stall.reason))
}

/// What an instruction does, in a few words.
pub fn doing(doing: Doing) -> String {
    use sim_core::LineAccess::*;
    match doing {
        Doing::Scalar => "scalar code".to_owned(),
        Doing::MemoryStall => "waits for GM".to_owned(),
        Doing::Line(Fill) => "reads the line into its DCache".to_owned(),
        Doing::Line(WriteBack) => "writes the whole line back".to_owned(),
        Doing::Line(BypassLoad) => "loads past its DCache".to_owned(),
        Doing::Line(BypassStore) => "stores past its DCache".to_owned(),
        Doing::Work(number) => table::entry(number).map_or("unknown", |entry| entry.name).to_owned(),
        Doing::Set(flag) => format!("sets a flag for {}", flag.to.name()),
        Doing::Wait(flag) => format!("waits for {}", flag.from.name()),
        Doing::Barrier => "waits for earlier instructions".to_owned(),
        Doing::QueueFull(pipe) => format!("waits for room in the queue of {}", pipe.name()),
        Doing::CrossCoreSet(_) => "signals other cores".to_owned(),
        Doing::CrossCoreWait(_) => "waits for other cores".to_owned(),
    }
}

/// The pipes that have a value other than 0, by name.
pub fn by_pipe(values: &sim_core::report::PerPipe<u64>) -> serde_json::Value {
    let used = Pipe::ALL.into_iter().filter(|&pipe| values[pipe] > 0);
    used.map(|pipe| (pipe.name(), values[pipe])).collect()
}
