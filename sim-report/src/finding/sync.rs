//! Deadlocks, time-outs and misused flags.

use sim_core::product::Feature;
use sim_core::report::{Awaited, Party, PipeFlag, Stuck};

use super::calls::event;
use super::context::Context;
use super::party;
use super::wording::Wording;
use crate::style::{counted, grouped, runs};

/// `block 3`, `blocks 0-2, 7`.
fn blocks(blocks: &[u32]) -> String {
    let mut sorted = blocks.to_vec();
    sorted.sort_unstable();
    sorted.dedup();
    format!("block{} {}", if sorted.len() == 1 { "" } else { "s" }, runs(&sorted))
}

fn flag_name(flag: PipeFlag) -> String {
    format!("flag {} {}", event(flag.from, flag.to), flag.id)
}

/// What a stuck party waits for, to follow "waits for".
fn awaited(party: &Party, stuck: &Stuck) -> String {
    match &stuck.on {
        Awaited::Flag(flag) => flag_name(*flag),
        Awaited::RaisedFlag(flag) => format!("{} to be lowered, to set it again", flag_name(*flag)),
        Awaited::UnitFlag => "the unit flags of L0C".to_owned(),
        Awaited::Pipe(pipe) => party::pipe(*pipe),
        Awaited::CrossCore { .. } if party::call(party) == Some("SyncAll") => {
            "the other cores to reach `SyncAll`".into()
        }
        Awaited::CrossCore { id, .. } => format!("cross-core flag {id}"),
        Awaited::Poll => format!("a change to {}", party::bytes_of(party)),
        Awaited::Spin if party.place.is_some() => format!("a change to its cached copy of {}", party::bytes_of(party)),
        Awaited::Spin => "a loop whose state never changes".to_owned(),
    }
}

impl Context<'_> {
    pub(super) fn deadlock(&self, parties: &[Party], stuck: &[Stuck]) -> Wording {
        let waits: Vec<(&Party, &Stuck)> = parties.iter().zip(stuck).collect();
        let labels = waits.iter().map(|(party, stuck)| {
            let who = if stuck.blocks.len() > 1 { blocks(&stuck.blocks) } else { party::who(party) };
            let behind: Vec<String> = stuck.behind.iter().map(|index| format!("({})", index + 1)).collect();
            let behind =
                if behind.is_empty() { String::new() } else { format!(", held up by {}", behind.join(" and ")) };
            format!("{who}: {} waits for {}{behind}", party::pipe(party.pipe), awaited(party, stuck))
        });
        // The cause is a wait that nobody is left to end; failing that, the waits form a circle.
        let root = waits.iter().find(|(_, stuck)| match &stuck.on {
            Awaited::CrossCore { ended, not_started, .. } if !ended.is_empty() || *not_started > 0 => true,
            Awaited::Pipe(_) => false,
            Awaited::Spin => true,
            _ => stuck.behind.is_empty(),
        });
        let wording = match root {
            Some((party, stuck)) => self.endless_wait(party, stuck),
            None => Wording::new(
                "the kernel hangs, because its waits hold each other up",
                "move a set ahead of the wait that blocks it, and make every core pass its barriers in the same order",
            ),
        };
        wording.labels(labels)
    }

    fn endless_wait(&self, party: &Party, stuck: &Stuck) -> Wording {
        let waiting =
            |help: &str| Wording::new(format!("the kernel hangs, waiting for {}", awaited(party, stuck)), help);
        match &stuck.on {
            Awaited::Flag(flag) => waiting(&format!(
                "issue {} before the wait; a loop that waits first needs one set ahead of it",
                self.flag_call("SetFlag", *flag)
            )),
            Awaited::RaisedFlag(flag) => {
                waiting(&format!("put {} between the sets", self.flag_call("WaitFlag", *flag)))
            }
            Awaited::UnitFlag => waiting(
                "give the last `Mmad` of each result `unitFlag = 3`, and drain all of that result with `unitFlag = 3`",
            ),
            Awaited::CrossCore { not_started: unstarted @ 1.., .. } => {
                waiting(&format!("launch at most as many blocks as {} can run at once", self.product.name))
                    .note(format!("{} cannot start until a core is free", counted((*unstarted).into(), "block")))
            }
            Awaited::CrossCore { ended, .. } if !ended.is_empty() => {
                waiting("make every core that takes part reach each barrier or set, even one that has no work")
                    .note(format!("{} ended without signalling", blocks(ended)))
            }
            Awaited::CrossCore { .. } | Awaited::Pipe(_) => {
                waiting("give each wait a set with the same ID, from every core that its mode includes")
            }
            Awaited::Poll => waiting(
                "check that the writer runs at the same time, stores the awaited value, and flushes it if it is cached",
            )
            .note("no core that can still run will write those bytes"),
            Awaited::Spin if party.place.is_some() => {
                let flush =
                    self.flush(party).map_or(String::new(), |flush| format!(", or before each load call\n{flush}"));
                waiting(&format!("poll with {}{flush}", self.uncached_read(party)))
                    .note("the load hits the DCache every time, and other cores' writes never reach that copy")
            }
            Awaited::Spin => Wording::new(
                "the kernel hangs in a loop that can never end",
                "check the loop's condition; a poll of GM through a pointer must be `volatile`, or it is read only once",
            ),
        }
    }

    pub(super) fn timeout(&self, parties: &[Party], limit: u64) -> Wording {
        let help =
            format!("look for a loop that never ends, or raise the limit with {}", self.terms.option("max_cycles"));
        Wording::new(format!("the kernel is still running after {} cycles", grouped(limit)), help)
            .labels(parties.iter().map(|party| format!("{} is here", party::who(party))))
    }

    pub(super) fn set_twice(&self, flag: PipeFlag) -> Wording {
        let help = format!("put {} between the sets, or give one another ID", self.flag_call("WaitFlag", flag));
        Wording::new(format!("{} is set twice with no wait between", flag_name(flag)), help)
            .labels(["the first set".to_owned(), "the second set".to_owned()])
            .note("a flag is one bit, so on the chip the second set can be lost or hang the core")
    }

    pub(super) fn left_set(&self, flag: PipeFlag) -> Wording {
        let help = format!("end the kernel with {}, or remove the last set", self.flag_call("WaitFlag", flag));
        Wording::new(format!("{} is still set when the kernel ends", flag_name(flag)), help)
            .note("it stays set on the chip, so a wait in the next kernel passes too early")
    }

    pub(super) fn flag_out_of_range(&self, flag: PipeFlag, ids: u32) -> Wording {
        let message = format!("event ID {} is out of range: {} has IDs 0 to {}", flag.id, self.product.name, ids - 1);
        let fetch = format!("take the ID from `GetTPipePtr()->FetchEventID(HardEvent::{})`", event(flag.from, flag.to));
        Wording::new(message, if self.trace { "use a lower ID".to_owned() } else { fetch })
    }

    pub(super) fn counter_left(&self, id: u8, left: u32) -> Wording {
        let wait = if self.trace { "CrossCoreWait" } else { "CrossCoreWaitFlag" };
        let message =
            format!("the kernel ends with {} of cross-core flag {id} not awaited", counted(left.into(), "set"));
        Wording::new(message, format!("match every set with a `{wait}({id})` before the kernel ends"))
            .note("the count carries into later launches, where it ends waits too early and finally overflows")
    }

    pub(super) fn cross_core_unavailable(&self, mode: u8, bad_pipe: bool) -> Wording {
        if bad_pipe {
            let help = "name the pipe whose work must be complete, such as PIPE_MTE3 or PIPE_FIX";
            return Wording::new("a cross-core flag cannot be set from PIPE_S or PIPE_ALL", help);
        }
        let help = match mode {
            _ if !self.product.has(Feature::CrossCoreFlags) => format!("{} has no cross-core flags", self.product.name),
            3.. => "use mode 0, 1 or 2".to_owned(),
            _ if self.trace => "declare the block's cores, as in `block: (cubes: 1, vectors: 2)`".to_owned(),
            _ => {
                let task = if mode == 0 { "MIX_AIV_1_0" } else { "MIX_AIC_1_2" };
                format!("declare a mixed type, as in `KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{task})`")
            }
        };
        Wording::new(format!("this kernel's task type has no cross-core flags of mode {mode}"), help)
    }
}

pub(super) fn counter_overflow(id: u8, limit: u32) -> Wording {
    let help =
        format!("have the waiting core answer on another flag, and await that answer at least every {limit} sets");
    Wording::new(format!("cross-core flag {id} can be set more than {limit} times before it is awaited"), help)
        .note(format!("its counter holds {limit}, and the chip hangs when that overflows"))
}
