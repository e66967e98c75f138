//! A profile as JSON.

use serde_json::{Value, json};
use sim_study::profile::{Advice, Balance, LineProfile, Location, Peak, Profile, Stall};

use super::advice;
use super::words::{by_pipe, hit_rates, resource, stall, unit};
use crate::style::core_kind;

fn location(location: &Location) -> Value {
    json!({"file": location.file, "line": location.line})
}

/// The pipe with the most cycles on the critical path, and its line with the most.
pub fn bottleneck(profile: &Profile) -> Option<Value> {
    let (path, pipe) = (&profile.path, profile.path.bottleneck()?);
    let line = profile.lines.iter().rev().filter(|line| line.critical[pipe] > 0).max_by_key(|line| line.critical[pipe]);
    Some(json!({
        "pipe": pipe.name(), "core": path.core.map(|core| core.to_string()), "share": path.share(path.pipes[pipe]),
        "location": line.map(|line| location(&line.location)),
    }))
}

/// All of a profile but its instructions and events.
pub fn json(profile: &Profile) -> Value {
    let (path, counters) = (&profile.path, &profile.counters);
    let [dcache, l2_read, l2_write] = hit_rates(counters).map(|(_, rate)| rate);
    json!({
        "bottleneck": bottleneck(profile),
        "critical_path": {"cycles": path.cycles, "pipes": by_pipe(&path.pipes), "flags": path.flags, "idle": path.idle},
        "lines": profile.lines.iter().map(line).collect::<Value>(),
        "stalls": profile.stalls.iter().map(stall_json).collect::<Value>(),
        "balance": profile.balance.iter().map(balance).collect::<Value>(),
        "peaks": profile.peaks.iter().map(peak).collect::<Value>(),
        "hit_rates": {"dcache": dcache, "l2_read": l2_read, "l2_write": l2_write},
        "instructions": by_pipe(&counters.instructions),
        "advice": profile.advice.iter().map(advice_json).collect::<Value>(),
    })
}

fn line(line: &LineProfile) -> Value {
    json!({
        "file": line.location.file, "line": line.location.line,
        "critical": by_pipe(&line.critical), "busy": by_pipe(&line.busy), "stalled": line.stalled,
    })
}

fn stall_json(it: &Stall) -> Value {
    json!({
        "pipe": it.pipe.name(), "reason": stall(it), "cycles": it.cycles, "share": it.share,
        "location": it.location.as_ref().map(location),
    })
}

fn balance(it: &Balance) -> Value {
    json!({
        "kind": core_kind(it.kind), "used": it.used, "available": it.available, "slowest": it.slowest.to_string(),
        "least": it.least, "mean": it.mean, "most": it.most,
    })
}

fn peak(it: &Peak) -> Value {
    json!({
        "resource": resource(it.resource), "amount": it.amount, "unit": unit(it),
        "achieved": it.achieved, "peak": it.peak, "share": it.share(),
    })
}

fn advice_json(it: &Advice) -> Value {
    let words = advice::word(it);
    json!({"kind": words.kind, "message": words.message, "help": words.help, "share": it.share, "location": location(&it.location)})
}
