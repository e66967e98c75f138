//! A finding as JSON.

use serde_json::{Value, json};
use sim_core::report::{ContestedLine, Detail, Party, Place};
use sim_isa::image::Frame;
use sim_launch::{Finding, FindingDetail};

use super::wording::Wording;
use super::{party, stream};
use crate::style::joined;

pub(super) fn finding(finding: &Finding, wording: Wording) -> Value {
    let parties = finding.parties.iter().zip(&wording.labels).zip(1..);
    let locations = parties.filter_map(|((party, label), number)| location(party, label, number));
    let mut value = json!({
        "kind": finding.kind.name(),
        "severity": finding.severity,
        "message": wording.message,
        "help": wording.help.replace('\n', " "),
        "count": finding.count,
        "locations": locations.collect::<Value>(),
        "notes": wording.notes,
    });
    match &finding.detail {
        FindingDetail::Kernel { name, detail } => {
            name.iter().for_each(|name| value["kernel"] = json!(name));
            if let Detail::SharedLine { line, lines, lost_bytes, .. } = detail {
                (value["cache_line"], value["lines"], value["lost_bytes"]) =
                    (cache_line(line), json!(lines), json!(lost_bytes));
            }
        }
        FindingDetail::Violation { name, .. } => name.iter().for_each(|name| value["kernel"] = json!(name)),
        FindingDetail::Unwritten(output) => {
            (value["buffer"], value["first"], value["elements"]) =
                (json!(output.buffer), json!(output.first), json!(output.count));
        }
        FindingDetail::Incomplete(name) => value["kernel"] = json!(name),
        FindingDetail::Streams(hazard) => stream::add_uses(&mut value, hazard),
        FindingDetail::Host(found) => found.hazard().into_iter().for_each(|it| stream::add_uses(&mut value, it)),
    }
    value
}

fn frame(frame: &Frame) -> Value {
    json!({"file": frame.file, "line": frame.line, "column": frame.column, "function": frame.function})
}

fn location(party: &Party, label: &str, number: u32) -> Option<Value> {
    let stack: Value = party.frames.iter().filter(|frame| !frame.in_library).map(frame).collect();
    let about = json!({
        "number": number, "label": label, "call": party::call(party), "stack": stack,
        "block": party.block, "core": party.core.to_string(), "pipe": party.pipe.name(),
    });
    Some(joined([frame(party.location()?), about].into_iter().chain(party.place.as_ref().map(place))))
}

fn place(place: &Place) -> Value {
    let buffer = place.buffer.as_ref().and_then(|buffer| buffer.name.as_ref());
    let offset = party::offset(place).filter(|_| buffer.is_some()).map_or(json!(place.address), |it| json!(it as i64));
    json!({"memory": place.memory, "buffer": buffer, "offset": offset, "bytes": place.bytes})
}

fn cache_line(line: &ContestedLine) -> Value {
    let owners = line.owners.iter();
    let owners = owners.map(|it| json!({"block": it.block, "core": it.core.to_string(), "bytes": it.bytes}));
    joined([place(&line.place), json!({"owners": owners.collect::<Value>(), "lost": line.lost})])
}
