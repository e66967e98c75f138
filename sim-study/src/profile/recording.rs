//! The events of a timeline, and their layout in lanes.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use sim_cache::Region;
use sim_core::report::CoreName;
use sim_core::{Activity, Span, SpanId};
use sim_isa::Pipe;
use sim_isa::plan::Work;

use super::{ActivityKind, Instruction};

/// One execution of an instruction. Times are on the device's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// Its index among the profile's instructions.
    pub instruction: u32,
    /// Its core.
    pub core: CoreName,
    /// Its block.
    pub block: u32,
    /// The bytes that it moved.
    pub bytes: u32,
    /// Its first cycle; for a wait, when it was released.
    pub start: u64,
    /// Just past its last cycle.
    pub end: u64,
    /// For how long before `start` it was held.
    pub held: u64,
}

/// An event's access to GM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The event's index.
    pub event: u32,
    /// The bytes.
    pub region: Region,
}

/// The first events of a launch.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// In no particular order.
    pub events: Vec<Event>,
    /// How many more there were.
    pub dropped: u64,
    /// The indices of each set and of the wait that it released.
    pub arrows: Vec<(u32, u32)>,
    /// The indices of the events on the critical path, in order of time, each with its cycles on the path.
    pub critical: Vec<(u32, u64)>,
    /// The accesses to GM.
    pub touches: Vec<Touch>,
}

/// The events of one pipe, as slices of time with their events' indices. In each list they are in order and disjoint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lane {
    /// Instructions. One that overlaps the one before is shown from that one's end.
    pub work: Vec<(Range<u64>, u32)>,
    /// Flags, barriers and other waits. Each lies within one slice of work, or between two.
    pub sync: Vec<(Range<u64>, u32)>,
}

impl Recording {
    /// The lane of each pipe that had events, in cycles.
    pub fn lanes(&self, instructions: &[Instruction]) -> BTreeMap<(CoreName, Pipe), Lane> {
        self.lanes_in(instructions, |cycle| cycle)
    }

    /// The same in the units that `time` turns a cycle into.
    pub fn lanes_in(
        &self,
        instructions: &[Instruction],
        time: impl Fn(u64) -> u64,
    ) -> BTreeMap<(CoreName, Pipe), Lane> {
        let mut lanes = BTreeMap::<_, Lane>::new();
        for (event, index) in self.events.iter().zip(0..) {
            let Instruction { pipe, doing, .. } = instructions[event.instruction as usize];
            let lane = lanes.entry((event.core, pipe)).or_default();
            match doing {
                ActivityKind::Line(_) => {}
                ActivityKind::Scalar if event.start == event.end => {}
                _ if doing.is_busy() => lane.work.push((time(event.start)..time(event.end), index)),
                _ => lane.sync.push((time(event.start - event.held)..time(event.start), index)),
            }
        }
        lanes.values_mut().for_each(Lane::separate);
        lanes
    }
}

impl Lane {
    fn separate(&mut self) {
        self.work.sort_by_key(|(time, _)| time.end);
        let mut free = 0;
        for (time, _) in &mut self.work {
            (time.start, free) = (time.start.max(free), time.end);
        }
        self.sync.sort_by_key(|(time, _)| (time.end, time.start));
        let mut free = 0;
        for (time, _) in &mut self.sync {
            let begun = self.work.partition_point(|(work, _)| work.start < time.end);
            let idle_from = begun.checked_sub(1).map_or(0, |last| self.work[last].0.end.min(time.end));
            let start = time.start.max(idle_from).max(free);
            // What took no time of its own is shown as one unit.
            *time = start..time.end.max(start + 1);
            free = time.end;
        }
    }
}

#[derive(Default)]
pub(super) struct Recorder {
    recording: Recording,
    sets: FxHashMap<SpanId, u32>,
    waits: Vec<(SpanId, u32)>,
}

impl Recorder {
    /// Keeps `span` if there is `room`, and returns its index.
    #[inline]
    pub fn record(&mut self, span: &Span, instruction: u32, room: &mut usize) -> Option<u32> {
        if *room == 0 {
            self.recording.dropped += 1;
            return None;
        }
        *room -= 1;
        Some(self.keep(span, instruction))
    }

    fn keep(&mut self, span: &Span, instruction: u32) -> u32 {
        let (event, mut bytes) = (self.recording.events.len() as u32, 0);
        match span.activity {
            Activity::Set(_) | Activity::CrossCoreSet(_) => drop(self.sets.insert(span.id, event)),
            Activity::Wait { set, .. } => self.waits.push((set, event)),
            Activity::CrossCoreWait { .. } => self.waits.push((span.cause, event)),
            Activity::Line(_, region) => self.recording.touches.push(Touch { event, region }),
            Activity::Work { work: Work::Transfer { bytes: moved, .. }, global, .. } => {
                bytes = u32::try_from(moved).unwrap_or(u32::MAX);
                self.recording.touches.extend(global.map(|region| Touch { event, region }));
            }
            _ => {}
        }
        let Span { core, block, start, end, .. } = *span;
        let held = ActivityKind::of(&span.activity).1;
        self.recording.events.push(Event { instruction, core, block, bytes, start, end, held });
        event
    }

    pub fn finish(self, critical: &[(u32, u64)]) -> Recording {
        let mut recording = self.recording;
        recording.arrows = self.waits.iter().filter_map(|(set, wait)| Some((*self.sets.get(set)?, *wait))).collect();
        recording.critical = critical.to_vec();
        recording.critical.sort_by_key(|&(event, _)| recording.events[event as usize].start);
        recording
    }
}
