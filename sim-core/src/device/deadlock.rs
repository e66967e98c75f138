//! Works out who waits for whom when a launch cannot go on.
//!
//! The scheduler finds a deadlock, when nothing is left to happen; this file explains it. It builds the wait-for graph of
//! the stuck pipes, and orders it by its strongly connected components (Tarjan, 1972). A deadlock that only another
//! timing would reach is missed, and an endless loop that never repeats a state ends as a timeout instead.

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use sim_cache::order::Actor;
use sim_isa::Pipe;

use super::running::Running;
use crate::core::{Core, partner};
use crate::log::RawParty;
use crate::port::CrossCore;
use crate::report::{Awaited, Detail, FindingKind, Severity, Stuck};

/// The most places that a timeout lists.
const MOST_PLACES: usize = 4;

/// A pipe that cannot go on, and the pipes that could release it.
struct Waiter {
    party: RawParty,
    on: Awaited,
    needs: Vec<(Actor, Pipe)>,
}

/// Notes the deadlock of `launch`. Each of its remaining `cores` comes with the poll that it sleeps in, if any.
pub(super) fn note_deadlock(launch: &mut Running, counters: &CrossCore, cores: &[(&Core, Option<RawParty>)]) {
    let live: Vec<_> = cores.iter().map(|(core, _)| core.here().actor).collect();
    let mut waiters = Vec::new();
    for &(core, poll) in cores {
        for (party, on) in core.waiters(poll) {
            launch.checker.sites.learn(core.stacks(), party.site);
            waiters.push(waiter(party, on, launch, counters, &live));
        }
    }
    // Blocks that wait in the same place for the same thing are shown once.
    let mut graph = DiGraph::<Vec<&Waiter>, ()>::new();
    let mut nodes = Vec::new();
    for waiter in &waiters {
        let alike =
            |node: &NodeIndex| (graph[*node][0].party.site, &graph[*node][0].on) == (waiter.party.site, &waiter.on);
        let node = graph.node_indices().find(alike).unwrap_or_else(|| graph.add_node(Vec::new()));
        graph[node].push(waiter);
        nodes.push(node);
    }
    for (waiter, &node) in waiters.iter().zip(&nodes) {
        for &(actor, pipe) in &waiter.needs {
            let find = |pipe| waiters.iter().position(|it| (it.party.actor, it.party.pipe) == (actor, pipe));
            // A pipe that is not stuck itself waits for the scalar unit to issue more.
            if let Some(other) = find(pipe).or_else(|| find(Pipe::Scalar)).filter(|&other| nodes[other] != node) {
                graph.update_edge(node, nodes[other], ());
            }
        }
    }
    // Components come out with the awaited first, so the cause leads and its victims follow.
    let mut order = tarjan_scc(&graph);
    order.iter_mut().for_each(|cycle| cycle.sort_by_key(|&node| (matches!(graph[node][0].on, Awaited::Pipe(_)), node)));
    let order: Vec<_> = order.concat();
    let stuck = order.iter().map(|&node| {
        let mut blocks: Vec<_> = graph[node].iter().map(|it| launch.layout.block(it.party.actor)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let behind = (0..order.len()).filter(|&other| graph.contains_edge(node, order[other])).collect();
        Stuck { on: graph[node][0].on.clone(), behind, blocks }
    });
    let detail = Detail::Deadlock(stuck.collect());
    let parties: Vec<_> = order.iter().map(|&node| graph[node][0].party).collect();
    launch.checker.log.note(FindingKind::Deadlock, Severity::Error, &parties, detail);
}

fn waiter(party: RawParty, mut on: Awaited, launch: &Running, counters: &CrossCore, live: &[Actor]) -> Waiter {
    let needs = match &mut on {
        Awaited::Flag(flag) => vec![(party.actor, flag.from)],
        Awaited::RaisedFlag(flag) => vec![(party.actor, flag.to)],
        Awaited::UnitFlag => vec![(party.actor, partner(party.pipe))],
        Awaited::Pipe(pipe) => vec![(party.actor, *pipe)],
        Awaited::CrossCore { id, ended, not_started } => {
            let missing = counters.missing(party.actor, *id);
            let has_ended = |other: &&Actor| (**other as usize) < launch.started().len() && !live.contains(other);
            ended.extend(missing.iter().filter(has_ended).map(|&other| launch.layout.block(other)));
            ended.dedup();
            *not_started = launch.blocks_left();
            missing.iter().take(live.len()).map(|&other| (other, Pipe::Scalar)).collect()
        }
        Awaited::Poll | Awaited::Spin => Vec::new(),
    };
    Waiter { party, on, needs }
}

/// Notes where `cores` were when `launch` ran out of cycles.
pub(super) fn note_timeout<'a>(launch: &mut Running, cores: impl Iterator<Item = &'a Core>) {
    let mut parties: Vec<RawParty> = Vec::new();
    for core in cores {
        if parties.len() < MOST_PLACES && parties.iter().all(|other| other.site != core.here().site) {
            launch.checker.sites.learn(core.stacks(), core.here().site);
            parties.push(core.here());
        }
    }
    let limit = launch.setup().options.max_cycles;
    launch.checker.log.note(FindingKind::Timeout, Severity::Error, &parties, Detail::Timeout { limit });
}
