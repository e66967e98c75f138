//! A model: captured work as a graph, and its replay.

use std::collections::BTreeMap;
use std::fmt;
use std::thread::ThreadId;

use petgraph::Direction::Incoming;
use petgraph::algo::has_path_connecting;
use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};
use serde_json::json;

use crate::error::ensure;
use crate::handle::ContextId;
use crate::memory::AddressSpace;
use crate::operand::Operand;
use crate::schedule::{Clock, Lane, Scheduler, Work};
use crate::{Address, Arguments, HostFinding, Result, Stream};

pub(crate) struct ModelState {
    pub context: ContextId,
    /// The stream on which its capture began.
    pub origin: Stream,
    /// `None` once its capture has ended.
    pub capture: Option<Capture>,
    /// Allocations that were freed under capture, which replays still use.
    pub kept: Vec<Address>,
    /// The end of its latest replay.
    pub last_run: Clock,
    /// An edge leads from a task to one that waits for it. Nodes are added after all that they wait for.
    graph: DiGraph<Node, &'static str>,
    /// The last node of each stream in the capture.
    tails: BTreeMap<Stream, NodeIndex>,
    /// Where the work of each stream but the origin is replayed.
    lanes: BTreeMap<Stream, Lane>,
}

pub(crate) struct Capture {
    pub mode: CaptureMode,
    pub thread: ThreadId,
    pub invalidated: bool,
}

/// How strictly calls that cannot be captured are refused. Each capture has a mode, and so has each thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureMode {
    /// Between a capture and a thread that both have this mode, the calls are refused whoever began the capture.
    Global,
    /// The calls are refused only to the thread that began the capture.
    ThreadLocal,
    /// The calls are allowed.
    Relaxed,
}

struct Node {
    stream: Stream,
    number: u32,
    work: Work,
    operands: Vec<Operand>,
}

impl Node {
    /// What to run for it on `stream`, after reporting what has become of its memory. `kept` is freed but still usable.
    fn checked_work(&mut self, stream: u32, kept: &[Address], scheduler: &mut Scheduler) -> Work {
        let mut is_stale = false;
        for operand in self.operands.iter_mut().filter(|operand| !kept.contains(&operand.start)) {
            if let Some(hazard) = operand.freed(stream, &scheduler.memory) {
                is_stale = true;
                scheduler.monitor.finding(HostFinding::Freed { hazard, replayed: true });
            } else if let Some(hazard) = operand.overwritten(stream, &mut scheduler.memory) {
                scheduler.monitor.finding(HostFinding::Overwritten(hazard));
            }
        }
        if is_stale { Work::Stale(self.work.to_string()) } else { self.work.clone() }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "stream {}: {}", self.number, self.work)
    }
}

impl ModelState {
    pub fn new(origin: Stream, context: ContextId, number: u32, capture: Capture) -> Self {
        let mut graph = DiGraph::new();
        let root = graph.add_node(Node { stream: origin, number, work: Work::Begin, operands: Vec::new() });
        Self {
            context,
            origin,
            capture: Some(capture),
            kept: Vec::new(),
            last_run: Clock::default(),
            graph,
            tails: [(origin, root)].into(),
            lanes: BTreeMap::new(),
        }
    }

    pub fn is_capturing(&self) -> bool {
        self.capture.is_some()
    }

    pub fn invalidate(&mut self) {
        if let Some(capture) = &mut self.capture {
            capture.invalidated = true;
        }
    }

    pub fn check_valid(&self) -> Result<()> {
        let invalidated = self.capture.as_ref().is_some_and(|capture| capture.invalidated);
        ensure!(!invalidated, CaptureInvalidated, "the capture was invalidated when it met another");
        Ok(())
    }

    /// Adds `work` behind the rest of `stream`, and behind the event record `awaited`.
    pub fn add(&mut self, stream: Stream, number: u32, work: Work, awaited: Option<NodeIndex>) -> Result<NodeIndex> {
        self.check_valid()?;
        let node = self.graph.add_node(Node { stream, number, work, operands: Vec::new() });
        for (before, reason) in [(self.tails.insert(stream, node), "stream"), (awaited, "event")] {
            if let Some(before) = before {
                self.graph.update_edge(before, node, reason);
            }
        }
        Ok(node)
    }

    /// Adds `work` behind the rest of `stream`, and notes the memory that it names.
    pub fn add_work(&mut self, stream: Stream, number: u32, work: Work, memory: &mut AddressSpace) -> Result<()> {
        let mut operands = Operand::all_of(&work, memory);
        if let (Work::Copy { extent, .. }, Some(source)) = (&work, operands.iter_mut().find(|it| it.is_pinned_source()))
        {
            // What the model itself puts there first does not depend on the host.
            let mut earlier = self.graph.node_weights().flat_map(|node| &node.operands);
            if !earlier.any(|operand| operand.writes_into(source)) {
                source.save(extent.width, extent.source_pitch, memory);
            }
        }
        let node = self.add(stream, number, work, None)?;
        self.graph[node].operands = operands;
        Ok(())
    }

    /// Refuses a graph in which some stream's work does not lead back to the origin.
    pub fn check_joined(&self) -> Result<()> {
        for &tail in self.tails.values() {
            let (joined, number) =
                (has_path_connecting(&self.graph, tail, self.tails[&self.origin], None), self.graph[tail].number);
            ensure!(
                joined,
                StreamUnjoined,
                "stream {number} does not end with an event that the first stream waits for"
            );
        }
        Ok(())
    }

    /// Queues one run on `target`, which takes the origin's part. Runs of one model never overlap.
    pub fn replay(&mut self, scheduler: &mut Scheduler, target: Lane, target_number: u32) {
        let origin_number = self.graph[self.tails[&self.origin]].number;
        let mut ends: Vec<Clock> = Vec::with_capacity(self.graph.node_count());
        for index in self.graph.node_indices() {
            let node = &self.graph[index];
            let lane = if node.stream == self.origin {
                target
            } else {
                *self.lanes.entry(node.stream).or_insert_with(|| scheduler.open_lane())
            };
            let mut after = self.last_run.clone();
            for before in self.graph.neighbors_directed(index, Incoming) {
                after.join(&ends[before.index()]);
            }
            let number = if node.number == origin_number { target_number } else { node.number };
            let work = self.graph[index].checked_work(number, &self.kept, scheduler);
            scheduler.enqueue_replayed(lane, number, work, after);
            ends.push(scheduler.tail(lane));
        }
        self.last_run = scheduler.tail(target);
    }

    pub fn lanes(&self) -> impl Iterator<Item = Lane> {
        self.lanes.values().copied()
    }

    pub fn to_dot(&self) -> String {
        let style = |_, edge: petgraph::graph::EdgeReference<&str>| {
            if *edge.weight() == "event" { "style = dashed ".to_owned() } else { String::new() }
        };
        Dot::with_attr_getters(&self.graph, &[Config::EdgeNoLabel], &style, &|_, _| "shape = box ".to_owned())
            .to_string()
    }

    pub fn to_json(&self, with_arguments: bool) -> String {
        let task = |index: NodeIndex| {
            let mut after: Vec<_> = self.graph.neighbors_directed(index, Incoming).map(NodeIndex::index).collect();
            after.sort_unstable();
            let node = &self.graph[index];
            let mut task =
                json!({"id": index.index(), "stream": node.number, "name": node.work.to_string(), "after": after});
            if let (Work::Kernel(_, launch), true) = (&node.work, with_arguments) {
                task["arguments"] = json!(match &launch.arguments {
                    Arguments::Host(block, _) => block.iter().map(|byte| format!("{byte:02x}")).collect(),
                    Arguments::Device(address, bytes) => format!("{bytes} bytes at {address}"),
                });
            }
            task
        };
        format!("{:#}\n", json!({"tasks": self.graph.node_indices().map(task).collect::<Vec<_>>()}))
    }
}
