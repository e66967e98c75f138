//! Why a launch took its time: the profile as text and as JSON.

mod advice;
mod json;

pub use json::{bottleneck, json};
use sim_core::report::Counters;
use sim_isa::{Pipe, table};
use sim_study::profile::{Doing, Location, Peak, Profile, Resource, Stall, share};

use super::style::{FAINT, STRONG, core_kind, grouped, paint, percent, table};

/// How many lines and how many stalls the text lists.
const SHOWN: usize = 3;
/// Smaller shares are left out of the text.
const LEAST_SHOWN: f64 = 0.02;

/// The critical path, the stalls, the cores, the peaks, the caches and the advice.
pub fn text(profile: &Profile) -> String {
    let path = &profile.path;
    let parts = path.ranking().into_iter().map(|pipe| (pipe.name(), path.pipes[pipe]));
    let parts = parts.chain([("flags", path.flags), ("idle", path.idle)]).map(|(name, it)| (name, path.share(it)));
    let parts = parts.filter(|part| part.1 >= LEAST_SHOWN).map(|(name, share)| format!("{name} {}", percent(share)));
    let lines = profile.lines.iter().map(|line| (path.share(line.critical_cycles()), line));
    let lines = lines.filter(|line| line.0 >= LEAST_SHOWN).take(SHOWN);
    let lines = lines.map(|(share, it)| format!("{:>4} {} at {}", percent(share), it.pipe().name(), at(&it.location)));
    let stalls = profile.stalls.iter().filter(|stall| stall.share >= LEAST_SHOWN).take(SHOWN).map(|it| {
        let place = it.location.as_ref().map_or(String::new(), |location| format!(" at {}", at(location)));
        format!("{:>4} {}{place}", percent(it.share), stall(it))
    });
    let cores = profile.balance.iter().filter(|it| it.available > 1).map(|it| {
        let range =
            if it.used > 1 { format!(", {} to {} cycles", grouped(it.least), grouped(it.most)) } else { String::new() };
        format!("{} of {} {} cores{range}", it.used, it.available, core_kind(it.kind))
    });
    let peaks = profile.peaks.iter().filter(|it| it.share() >= LEAST_SHOWN / 4.0).map(|it| {
        let (achieved, peak) = (rate(it.achieved), rate(it.peak));
        format!("{:>4} {}: {achieved} of {peak} {}", percent(it.share()), resource(it.resource), unit(it))
    });
    let hits =
        hit_rates(&profile.counters).into_iter().filter_map(|(name, rate)| Some(format!("{name} {}", percent(rate?))));
    let sections: [(&str, Vec<String>); 5] = [
        ("critical path", listed(parts).into_iter().chain(lines).collect()),
        ("stalls", stalls.collect()),
        ("cores", cores.collect()),
        ("of peak", peaks.collect()),
        ("cache hits", listed(hits).into_iter().collect()),
    ];
    let rows = sections.into_iter().flat_map(|(title, rows)| {
        let titles = std::iter::once(title).chain(std::iter::repeat(""));
        titles.zip(rows).map(|(title, row)| vec![paint(FAINT, format!("  {title}")), row])
    });
    let advice = profile.advice.iter().map(|it| {
        let words = advice::word(it);
        format!(
            "\n{}: {}\n  --> {}\n  = help: {}\n",
            paint(STRONG, format!("advice[{}]", words.kind)),
            words.message,
            at(&it.location),
            words.help
        )
    });
    table(&rows.collect::<Vec<_>>()) + &advice.collect::<String>()
}

/// The bottleneck as the end of a sentence, for reports that give a launch one line.
pub fn clause(profile: &Profile) -> String {
    profile.path.bottleneck().map_or(String::new(), |pipe| format!(", bound by {}", pipe.name()))
}

fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    items.reduce(|list, item| format!("{list}, {item}"))
}

/// `add.cpp:12`.
pub fn at(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

fn rate(value: f64) -> String {
    if value < 100.0 { format!("{value:.1}") } else { grouped(value.round() as u64) }
}

fn resource(resource: Resource) -> String {
    match resource {
        Resource::Memory => "memory".to_owned(),
        Resource::L2 => "L2".to_owned(),
        Resource::Path(from, to) => format!("{} to {}", from.name(), to.name()),
        Resource::Unit(pipe) => pipe.name().to_owned(),
    }
}

fn unit(peak: &Peak) -> &'static str {
    if matches!(peak.resource, Resource::Unit(_)) { "Gop/s" } else { "GB/s" }
}

/// Each cache's hit rate, if it was used.
fn hit_rates(counters: &Counters) -> [(&'static str, Option<f64>); 3] {
    let rate = |hits, all| (all > 0).then(|| share(hits, all));
    [
        ("DCache", rate(counters.dcache_hits, counters.dcache_hits + counters.dcache_misses)),
        ("L2 reads", rate(counters.l2_read_hit_bytes, counters.gm_read_bytes)),
        ("L2 writes", rate(counters.l2_write_hit_bytes, counters.gm_written_bytes)),
    ]
}

fn stall(stall: &Stall) -> String {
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
