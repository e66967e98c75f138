//! Why a launch took its time: the profile as text and as JSON.

mod advice;
mod json;
mod words;

pub use json::{bottleneck, json};
use sim_study::profile::Profile;
pub use words::{at, by_pipe, doing};
use words::{hit_rates, resource, stall, unit};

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

fn rate(value: f64) -> String {
    if value < 100.0 { format!("{value:.1}") } else { grouped(value.round() as u64) }
}
