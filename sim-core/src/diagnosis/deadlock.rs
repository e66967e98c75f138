//! Works out who waits for whom when a launch cannot go on.

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use sim_cache::order::Actor;
use sim_isa::Pipe;

use super::Witness;
use crate::core::{Request, Stall, partner};
use crate::device::{Running, Slot};
use crate::report::{Action, Awaited, Detail, FindingKind, Severity, Stuck};

/// The most places that a timeout lists.
const MOST_PLACES: usize = 4;

/// A pipe that cannot go on, and the pipes that could release it.
struct Waiter {
    witness: Witness,
    on: Awaited,
    needs: Vec<(Actor, Pipe)>,
}

/// Notes the deadlock of `launch`, whose remaining blocks are in `slots`.
pub(crate) fn diagnose_deadlock(launch: &mut Running, slots: &[&Slot]) {
    let waiters: Vec<_> = slots.iter().flat_map(|slot| waiters_of(launch, slot, slots)).collect();
    // Blocks that wait in the same place for the same thing are shown once.
    let mut graph = DiGraph::<Vec<&Waiter>, ()>::new();
    let mut nodes = Vec::new();
    for waiter in &waiters {
        let alike =
            |node: &NodeIndex| (graph[*node][0].witness.site, &graph[*node][0].on) == (waiter.witness.site, &waiter.on);
        let node = graph.node_indices().find(alike).unwrap_or_else(|| graph.add_node(Vec::new()));
        graph[node].push(waiter);
        nodes.push(node);
    }
    for (waiter, &node) in waiters.iter().zip(&nodes) {
        for &(actor, pipe) in &waiter.needs {
            let find = |pipe| waiters.iter().position(|it| (it.witness.actor, it.witness.pipe) == (actor, pipe));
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
        let mut blocks: Vec<_> = graph[node].iter().map(|it| launch.roster.block(it.witness.actor)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        let behind = (0..order.len()).filter(|&other| graph.contains_edge(node, order[other])).collect();
        Stuck { on: graph[node][0].on.clone(), behind, blocks }
    });
    let detail = Detail::Deadlock(stuck.collect());
    let witnesses: Vec<_> = order.iter().map(|&node| graph[node][0].witness).collect();
    launch.causes.note(FindingKind::Deadlock, Severity::Error, &witnesses, detail);
}

fn waiters_of(launch: &mut Running, slot: &Slot, live: &[&Slot]) -> Vec<Waiter> {
    let (core, back) = (slot.core(), &slot.core().back);
    let actor = back.order.actor;
    let waiter = |pipe, action, site, on: Awaited| {
        let needs = match on {
            Awaited::Flag(flag) => vec![(actor, flag.from)],
            Awaited::RaisedFlag(flag) => vec![(actor, flag.to)],
            Awaited::UnitFlag => vec![(actor, partner(pipe))],
            Awaited::Pipe(pipe) => vec![(actor, pipe)],
            _ => Vec::new(),
        };
        Waiter { witness: back.witness(pipe, action, site), on, needs }
    };
    let on_flag = |pipe, on: Awaited, site| {
        waiter(pipe, if matches!(on, Awaited::RaisedFlag(_)) { Action::Set } else { Action::Wait }, site, on)
    };
    let mut waiters: Vec<_> = Pipe::ALL
        .iter()
        .filter_map(|&pipe| back.pipes[pipe].stuck_on_flag().map(|(on, site)| on_flag(pipe, on, site)))
        .collect();

    let here = core.hart.site();
    let scalar = |on| waiter(Pipe::Scalar, Action::Wait, here, on);
    let reading = |pipe, action, site, region, on| {
        let reader = waiter(pipe, action, site, on);
        Waiter { witness: reader.witness.at(back.local.place(&region)), ..reader }
    };
    let own = match (slot.watch.sleeping_on(), back.stall) {
        (Some((request, region, site)), _) => Some(match request {
            Request::Transfer { pipe, .. } => reading(*pipe, Action::Read, site, region, Awaited::Poll),
            Request::BypassLoad(_) => reading(Pipe::Scalar, Action::BypassLoad, site, region, Awaited::Poll),
            _ => reading(Pipe::Scalar, Action::Load, site, region, Awaited::Poll),
        }),
        (_, Some(Stall::Spin)) => Some(match back.cached.last_load {
            Some((site, region)) => reading(Pipe::Scalar, Action::Load, site, region, Awaited::Spin),
            None => waiter(Pipe::Scalar, Action::Execute, here, Awaited::Spin),
        }),
        (_, Some(Stall::Flag(flag))) => Some(on_flag(Pipe::Scalar, Awaited::Flag(flag), here)),
        (_, Some(Stall::RaisedFlag(flag))) => Some(on_flag(Pipe::Scalar, Awaited::RaisedFlag(flag), here)),
        (_, Some(Stall::Room(pipe) | Stall::Job(pipe, _))) => Some(scalar(Awaited::Pipe(pipe))),
        (_, Some(Stall::Drain { at_exit: false })) => {
            waiters.first().map(|first| scalar(Awaited::Pipe(first.witness.pipe)))
        }
        (_, Some(Stall::CrossCore(id))) => {
            let missing = launch.cross_core.missing(actor, id, &launch.roster);
            let has_ended = |&&other: &&Actor| {
                (other as usize) < launch.seats.len() && live.iter().all(|it| it.core().back.order.actor != other)
            };
            let mut ended: Vec<_> = missing.iter().filter(has_ended).map(|&other| launch.roster.block(other)).collect();
            ended.dedup();
            let needs = missing.iter().take(live.len()).map(|&other| (other, Pipe::Scalar)).collect();
            Some(Waiter { needs, ..scalar(Awaited::CrossCore { id, ended, not_started: launch.blocks_left() }) })
        }
        _ => None,
    };
    waiters.extend(own);
    waiters.iter().for_each(|waiter| launch.sites.learn(core, waiter.witness.site));
    waiters
}

/// Notes where the blocks in `slots` were when `launch` ran out of cycles.
pub(crate) fn note_timeout(launch: &mut Running, slots: &[&Slot]) {
    let mut witnesses: Vec<Witness> = Vec::new();
    for core in slots.iter().map(|slot| slot.core()) {
        let site = core.hart.site();
        if witnesses.len() < MOST_PLACES && witnesses.iter().all(|other| other.site != site) {
            launch.sites.learn(core, site);
            witnesses.push(core.back.witness(Pipe::Scalar, Action::Execute, site));
        }
    }
    let limit = launch.setup().options.max_cycles;
    launch.causes.note(FindingKind::Timeout, Severity::Error, &witnesses, Detail::Timeout { limit });
}
