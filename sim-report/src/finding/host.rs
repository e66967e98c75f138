//! The wording of the faults in a host program that are not plain races.

use sim_isa::CoreKind;
use sim_runtime::{BarrierLaunch, Hazard, HostFinding};

use super::stream::{allocation_name, name, place, stream_name};
use super::undefined::WRITE_ALL;
use super::wording::Wording;
use crate::style::counted;

pub(super) fn word(finding: &HostFinding) -> Wording {
    match finding {
        HostFinding::Freed { hazard, replayed } => freed(hazard, *replayed),
        HostFinding::Overwritten(hazard) => overwritten(hazard),
        HostFinding::SharedCores { launches, kind, available } => shared_cores(launches, *kind, *available),
        HostFinding::ResetEvent { waiting, resetting } => reset_event(*waiting, *resetting),
        HostFinding::Unwritten { allocation, first, count } => {
            let message = format!("a copy to the host takes {} with no defined value", counted(*count, "byte"));
            let place =
                format!("the first are bytes {}..{} of {}", first.start, first.end, allocation_name(allocation));
            Wording::new(message, WRITE_ALL)
                .note(place)
                .note("memory from aclrtMalloc holds what its last user left there")
        }
    }
}

fn freed(hazard: &Hazard, replayed: bool) -> Wording {
    let (user, verb) = (name(&hazard.second), if hazard.second.writes { "writes" } else { "reads" });
    if !replayed {
        let help = "free memory only after its last use, and synchronise first";
        return Wording::new(format!("{user} {verb} memory that the host has freed"), help).note(place(hazard));
    }
    let help = "keep the allocation until aclmdlRIDestroy";
    Wording::new(format!("in a replay, {user} {verb} memory that the host has freed"), help)
        .note(place(hazard))
        .note("a model keeps addresses, so on the chip each replay uses whatever has taken that memory since")
}

fn overwritten(hazard: &Hazard) -> Wording {
    let message =
        format!("the source of {} was overwritten between its capture and its first replay", name(&hazard.second));
    let help = "give each captured copy a pinned buffer of its own until aclmdlRIDestroy, or copy before the capture; \
                if the new bytes are the model's input, fill the buffer only after the capture";
    Wording::new(message, help)
        .note(place(hazard))
        .note("a captured copy reads its source at each replay, so the bytes that were there at capture never arrive")
}

fn shared_cores(launches: &[BarrierLaunch], kind: CoreKind, available: u32) -> Wording {
    let cores = match kind {
        CoreKind::Cube => "cube cores",
        CoreKind::Vector => "vector cores",
        CoreKind::Coupled => "AI Cores",
    };
    let names: Vec<_> = launches.iter().map(|it| format!("`{}` on {}", it.kernel, stream_name(it.stream))).collect();
    let message =
        format!("kernels {} can each hold part of the chip and wait for ever for the rest", names.join(" and "));
    let help = "declare the kernels `__schedmode__(1)`, so that each starts only when all its cores are free, or order \
                the launches with an event";
    let needed: u32 = launches.iter().map(|launch| launch.cores).sum();
    let label =
        |it: &BarrierLaunch| format!("on {}, {} {cores} wait for each other here", stream_name(it.stream), it.cores);
    Wording::new(message, help)
        .labels(launches.iter().map(label))
        .note(format!("nothing orders the launches, and together they need {needed} of the chip's {available} {cores}"))
        .note("they did not hang in this run, but the chip gives a free core to whichever launch is waiting")
}

fn reset_event(waiting: u32, resetting: u32) -> Wording {
    let (waiting, resetting) = (stream_name(waiting), stream_name(resetting));
    let message = format!("{waiting} waits for an event that aclrtResetEvent on {resetting} may have cleared already");
    let help =
        "reset an event only after every wait for it, or use aclrtCreateEventExWithFlag, whose events need no reset";
    Wording::new(message, help)
        .note("on the chip such a wait lasts until the event is recorded again; here it does not")
}
