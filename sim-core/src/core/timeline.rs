//! A core's account of its time: counters always, and spans for an observer who wants them.

use std::ops::{Range, RangeInclusive};

use sim_cache::Traffic;
use sim_isa::{Pipe, Site};

use crate::observer::{Activity, Moment, Span, SpanId};
use crate::port::Charge;
use crate::report::{CoreName, Counters};

/// Scalar code is cut into spans, which samples its source lines. They take this share of the block's time so far.
const SCALAR_SPAN_SHARE: u64 = 1024;
const SCALAR_SPAN_CYCLES: RangeInclusive<u64> = 61..=8191;

#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    pub counters: Counters,
    /// `None` unless spans are wanted.
    pub spans: Option<Vec<Span>>,
    pub core: CoreName,
    pub block: u32,
    began: u64,
    last_id: SpanId,
    /// The scalar span that is under way: its start, and its name.
    scalar: (Moment, SpanId),
}

impl Timeline {
    /// Names spans from `last_id` on.
    pub fn new(core: CoreName, block: u32, start: Moment, last_id: SpanId, records: bool) -> Self {
        let (last_id, spans) = (SpanId(last_id.0 + 1), records.then(Vec::new));
        Self { counters: Counters::default(), spans, core, block, began: start.at, last_id, scalar: (start, last_id) }
    }

    pub fn without_spans(&self) -> Self {
        Self { counters: self.counters.clone(), spans: None, ..*self }
    }

    /// The last name that a block used, once its last scalar span has been cut. The next one never begins.
    pub fn last_id(&self) -> SpanId {
        SpanId(self.last_id.0 - 1)
    }

    #[inline]
    pub fn new_id(&mut self) -> SpanId {
        self.last_id.0 += 1;
        self.last_id
    }

    /// Counts what an access to GM moved.
    #[inline]
    pub fn count(&mut self, traffic: Traffic, writes: bool) {
        let counters = &mut self.counters;
        counters.memory_bytes += traffic.fetched_bytes + traffic.stored_bytes;
        let (moved, hit) = if writes {
            (&mut counters.gm_written_bytes, &mut counters.l2_write_hit_bytes)
        } else {
            (&mut counters.gm_read_bytes, &mut counters.l2_read_hit_bytes)
        };
        *moved += traffic.hit_bytes + traffic.miss_bytes;
        *hit += traffic.hit_bytes;
    }

    /// The same for an access of the scalar unit.
    #[inline]
    pub fn count_scalar(&mut self, traffic: Traffic, writes: bool) {
        self.count(traffic, writes);
        self.counters.scalar_gm_bytes += traffic.hit_bytes + traffic.miss_bytes;
    }

    pub fn count_charge(&mut self, charge: Charge) {
        self.count_scalar(charge.filled, false);
        self.count_scalar(charge.written_back, true);
        self.counters.dcache_invalidations += charge.invalidations;
    }

    /// Records the span that `end` names.
    #[inline]
    pub fn record(&mut self, pipe: Pipe, site: Site, start: Moment, end: Moment, activity: impl FnOnce() -> Activity) {
        if let Some(spans) = &mut self.spans {
            let (id, cause, core, block, activity) = (end.by, start.by, self.core, self.block, activity());
            spans.push(Span { id, cause, core, block, pipe, site, start: start.at, end: end.at, activity });
        }
    }

    /// Records a span of `cycles` from `start`, and returns its end.
    #[inline]
    pub fn spend(&mut self, pipe: Pipe, site: Site, start: Moment, cycles: u64, activity: Activity) -> Moment {
        let end = Moment { at: start.at + cycles, by: self.new_id() };
        self.record(pipe, site, start, end, || activity);
        end
    }

    /// Ends the scalar span under way at `cycle`, and starts the next.
    #[inline]
    pub fn cut_scalar(&mut self, site: Site, cycle: u64) -> Moment {
        let (start, id) = self.scalar;
        self.counters.busy[Pipe::Scalar] += cycle - start.at;
        let end = Moment { at: cycle, by: id };
        self.record(Pipe::Scalar, site, start, end, || Activity::Scalar);
        self.scalar = (end, self.new_id());
        end
    }

    /// Cuts the scalar span under way if it is long enough at `cycle`, and returns when to ask again.
    #[inline]
    pub fn sample_scalar(&mut self, site: Site, cycle: u64) -> u64 {
        if self.spans.is_none() {
            return u64::MAX;
        }
        let length = self.sample_cycles(cycle);
        if cycle >= self.scalar_start() + length {
            self.cut_scalar(site, cycle);
        }
        cycle + length
    }

    /// How long a scalar span is at `cycle`.
    #[inline]
    pub fn sample_cycles(&self, cycle: u64) -> u64 {
        ((cycle - self.began) / SCALAR_SPAN_SHARE).clamp(*SCALAR_SPAN_CYCLES.start(), *SCALAR_SPAN_CYCLES.end())
    }

    /// Books the `cycles` in which the scalar unit waits for GM.
    #[inline]
    pub fn wait_for_memory(&mut self, site: Site, cycles: Range<u64>) {
        let (stopped, held) = (self.cut_scalar(site, cycles.start), cycles.end - cycles.start);
        self.counters.busy[Pipe::Scalar] += held;
        self.scalar.0 = self.spend(Pipe::Scalar, site, stopped, held, Activity::MemoryStall);
    }

    /// Moves the start of the scalar span that a cut has just begun.
    #[inline]
    pub fn restart_scalar(&mut self, start: Moment) {
        self.scalar.0 = start;
    }

    /// When the scalar span under way began.
    pub fn scalar_start(&self) -> u64 {
        self.scalar.0.at
    }

    /// The moment `cycle` of the scalar span under way.
    #[inline]
    pub fn scalar_at(&self, cycle: u64) -> Moment {
        Moment { at: cycle, by: self.scalar.1 }
    }
}
