//! One block running on one core. It is plain data, so it can be cloned and sent to a thread.
//!
//! Only two things happen in order of time: the scalar unit's accesses, and the completions at which instructions
//! move their bytes. Starts, flags and barriers follow from earlier times, so they are worked out as soon as possible.

mod ahead;
mod bounds;
mod cache_control;
mod cached;
mod context;
mod flag_issuer;
mod held;
mod icache;
mod inspect;
mod issue;
mod job;
mod local;
mod modes;
mod operands;
mod order;
mod outbox;
mod pipes;
mod probes;
pub(crate) mod provenance;
pub(crate) mod recording;
mod scalar_access;
mod scalar_bus;
mod setup;
mod spin;
mod stall;
mod stepping;
mod streak;
mod sync;
mod tables;
mod timeline;
mod wraps;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use cached::CacheUnit;
pub(crate) use context::Abort;
pub use context::Stall;
use context::{Answer, Context};
pub(crate) use local::differences;
pub(crate) use pipes::{Window, partner};
pub(crate) use setup::{Limits, Scheduling, Setup};
use sim_cache::hazard::AccessKind;
use sim_cache::order::{Actor, Snapshot, Stamp};
use sim_cache::{CacheLine, DCache, Region};
use sim_isa::scalar::{Code, Hart, Shadow};
use sim_isa::{Control, LocalMemories, Memory, Pipe};
pub(crate) use tables::Tables;
pub(crate) use timeline::Timeline;
use xxhash_rust::xxh3::Xxh3Default;

use crate::coverage::Coverage;
use crate::debug::Onlooker;
use crate::log::{FindingLog, LocalBuffer, RawParty};
use crate::observer::{Activity, LineAccess, Moment, Span, SpanId};
use crate::port::{Loaded, Reply, Request, SharedMemory};
use crate::report::{Action, Counters};
use crate::sites::{CallStacks, Sites, unpack};

/// What a physical core keeps from one block to the next.
#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub local: LocalMemories,
    pub dcache: DCache,
}

/// What one core of a block starts with.
pub(crate) struct BlockStart {
    pub setup: Arc<Setup>,
    pub actor: Actor,
    pub block: u32,
    pub sub_block: u32,
    /// What has happened before it starts.
    pub after: Snapshot,
    /// Whether its scalar unit may run ahead of its stores.
    pub runs_ahead: bool,
}

/// What it has to tell when it ends.
pub(crate) struct BlockResult {
    pub actor: Actor,
    pub end: Moment,
    pub last_span: SpanId,
    pub counters: Counters,
    pub spans: Vec<Span>,
    pub log: FindingLog,
    pub output: String,
    /// Only if it recorded spans.
    pub maps: Vec<RawMap>,
    /// Whether its clock ran out, so that races can have been missed.
    pub is_incomplete: bool,
}

/// One of a block's memories at its fullest.
#[derive(Clone, Debug)]
pub(crate) struct RawMap {
    pub memory: Memory,
    pub peak: u64,
    pub buffers: Vec<LocalBuffer>,
}

/// The scalar unit, with the pipes that it issues to and the cache that it loads through.
#[derive(Clone, Debug)]
pub(crate) struct Core {
    /// The RISC-V hardware thread that stands in for the scalar unit.
    hart: Hart,
    code: Arc<Code>,
    coverage: Option<Arc<Coverage>>,
    control: Control,
    modes: modes::Modes,
    icache: icache::ICache,
    spin: spin::Probe,
    /// The shadow of the result of the instruction at hand.
    fetched: Option<Shadow>,
    sub_block: u32,
    output: String,
    /// The instruction at hand has sent its write-backs, and only waits for them.
    has_sent: bool,
    /// The kernel has returned. Only a core that runs in steps keeps this.
    has_returned: bool,
    /// It returned while it ran ahead, and has yet to end.
    has_returned_ahead: bool,
    /// The position of the latest set of a cross-core flag.
    last_signal: u64,
    pipes: pipes::Pipes,
    cache: CacheUnit,
    cx: Context,
}

impl Core {
    pub fn new(
        BlockStart { setup, actor, sub_block, after, runs_ahead, .. }: BlockStart,
        hardware: Hardware,
        timeline: Timeline,
    ) -> Self {
        let data = setup.launch.image.program(setup.kind).map_or(&[][..], |program| &program.data);
        let mut hart = Hart::new(data, setup.entry, &setup.call);
        hart.cycle = timeline.scalar_start();
        if setup.follows_wraps {
            hart.keep_shadows(true);
        }
        let (code, spin, outbox) =
            (setup.code.clone(), spin::Probe::new(hart.cycle), outbox::Outbox::new(setup.is_timed()));
        let (order, local) = (order::Order::new(actor, after), local::Local::new(hardware.local, &setup.options));
        let (pipes, cache) = (
            pipes::Pipes::new(),
            CacheUnit::new(hardware.dcache, runs_ahead && setup.is_timed() && !setup.limits.is_direct(true)),
        );
        let (control, modes, icache, output, log, wraps) = Default::default();
        let coverage = setup.launch.coverage.clone();
        let recorder = setup.launch.recorder.clone().filter(|it| it.actor == actor);
        let cx = Context {
            recorder,
            setup,
            order,
            timeline,
            local,
            log,
            wraps,
            is_counting: false,
            outbox,
            answer: None,
            stall: None,
            abort: None,
        };
        Self {
            hart,
            code,
            coverage,
            control,
            modes,
            icache,
            spin,
            fetched: None,
            sub_block,
            output,
            has_sent: false,
            has_returned: false,
            has_returned_ahead: false,
            last_signal: 0,
            pipes,
            cache,
            cx,
        }
    }

    /// A copy whose scalar unit does the same. It has no checks, no reports and none of the cube's data.
    pub fn lean_copy(&self) -> Self {
        let Context { setup, order, timeline, local, outbox, answer, stall, abort, .. } = &self.cx;
        let (setup, order, outbox, answer) = (setup.clone(), order.clone(), outbox.clone(), answer.clone());
        let (timeline, local, log) = (timeline.without_spans(), local.lean_copy(), FindingLog::default());
        Self {
            hart: self.hart.clone(),
            code: self.code.clone(),
            coverage: None,
            control: self.control.clone(),
            icache: self.icache.clone(),
            spin: self.spin.clone(),
            output: String::new(),
            pipes: self.pipes.clone(),
            cache: self.cache.without_checks(),
            cx: Context {
                recorder: None,
                setup,
                order,
                timeline,
                local,
                log,
                wraps: Default::default(),
                is_counting: self.cx.is_counting,
                outbox,
                answer,
                stall: *stall,
                abort: abort.clone(),
            },
            ..*self
        }
    }

    /// Ends the block. `sites` learns the call stacks that the result refers to.
    pub fn finish(mut self, sites: &mut Sites) -> (BlockResult, Hardware) {
        let end = self.cx.timeline.cut_scalar(self.hart.site(), self.hart.cycle);
        let mut maps = Vec::new();
        if self.cx.timeline.spans.is_some() {
            sites.learn_all(self.stacks());
            maps.extend(Memory::LOCAL.into_iter().filter_map(|memory| self.map(memory)));
        }
        self.cx.log.sites().for_each(|site| sites.learn(self.stacks(), site));
        let Self { cx: Context { order, timeline, local, log, .. }, output, .. } = self;
        let (actor, last_span, is_incomplete) = (order.actor, timeline.last_id(), order.is_exhausted());
        let (mut counters, spans) = (timeline.counters, timeline.spans.unwrap_or_default());
        counters.instructions[Pipe::Scalar] = self.hart.retired;
        let hardware = Hardware { local: local.memories, dcache: self.cache.into_dcache() };
        (BlockResult { actor, end, last_span, counters, spans, log, output, maps, is_incomplete }, hardware)
    }

    /// `None` if the block has not used `memory`. Tensors that are placed by hand count as far as they were written.
    fn map(&self, memory: Memory) -> Option<RawMap> {
        let buffers = self.cx.local.buffers.fullest(memory).to_vec();
        let allotted = buffers.last().map_or(0, |last| last.address + last.bytes - memory.base());
        // The library keeps the end of UB for itself, so its accesses count only where the kernel has no tensors.
        let own = Some(allotted.max(self.cx.local.written_to[memory as usize])).filter(|&peak| peak > 0);
        let peak = own.unwrap_or(self.cx.local.reached[memory as usize]);
        (peak > 0 && memory != Memory::Results).then_some(RawMap { memory, peak, buffers })
    }

    /// Runs until the core needs the port or reaches `until`. Returns the time of its next event that is already
    /// known, or `u64::MAX`.
    pub fn advance(&mut self, gm: &SharedMemory, until: u64) -> u64 {
        self.advance_watched(gm, until, None)
    }

    /// The same, and tells `onlooker` what it does.
    pub fn advance_watched(&mut self, gm: &SharedMemory, until: u64, mut onlooker: Onlooker) -> u64 {
        self.cx.order.prune(|| self.pipes.outstanding());
        let next = self.run(gm, until, &mut onlooker);
        if next >= until && self.is_spinning(gm) { u64::MAX } else { next }
    }

    fn run(&mut self, gm: &SharedMemory, until: u64, onlooker: &mut Onlooker) -> u64 {
        while self.cx.abort.is_none() {
            self.pipes.settle(&mut self.cx);
            self.try_resume();
            let (completion, pipe) = self.pipes.next_completion();
            let scalar = if self.cx.stall.is_none() { self.hart.cycle } else { u64::MAX };
            let horizon = until.min(self.horizon());
            if scalar.min(completion) >= horizon {
                return scalar.min(completion);
            } else if completion > scalar {
                // The context holds the reason why it stopped.
                _ = self.run_scalar(gm, until, completion.min(horizon), onlooker);
            } else if onlooker.is_none() {
                self.pipes.complete(pipe, &mut self.cx, gm);
            } else {
                self.complete_watched(pipe, gm, onlooker);
            }
        }
        u64::MAX
    }

    /// The earliest time of an answer that the port still owes.
    #[inline]
    pub fn horizon(&self) -> u64 {
        self.cx.outbox.first_awaited().saturating_add((*self.cx.setup.product.l2.latency_cycles).into())
    }

    /// Its requests that have not been served, with their times.
    pub fn requests(&self) -> &VecDeque<(u64, Request)> {
        self.cx.outbox.requests()
    }

    #[inline(always)]
    pub fn take_request(&mut self, index: usize) -> Option<(u64, Request)> {
        self.cx.outbox.take(index)
    }

    /// Takes back a request that was not served.
    pub fn resend(&mut self, at: u64, request: Request) {
        self.cx.outbox.send_first(at, request);
    }

    /// Takes the reply to a request of time `at`, with what a read has `learnt` from the writes that it saw. Returns
    /// the time from which the core has something new to do.
    #[inline]
    pub fn receive(&mut self, at: u64, reply: Reply, learnt: Snapshot) -> Option<u64> {
        let cx = &mut self.cx;
        match reply {
            Reply::Line { how, site, region, done, traffic, loaded } => {
                let (start, activity) = (Moment { at, by: SpanId::NONE }, Activity::Line(how, region));
                cx.timeline.spend(Pipe::Scalar, unpack(site), start, done - at, activity);
                cx.timeline.count_scalar(traffic, how.writes());
                if how.writes() {
                    self.cache.acknowledge(done);
                    return (cx.stall == Some(Stall::Writes) || !cx.setup.is_timed()).then_some(done);
                }
                cx.answer = Some(Answer { when: Moment { at: done, ..start }, loaded, learnt });
                Some(done)
            }
            Reply::Coherent(reply) => {
                let (access, word, charge) = *reply;
                let (start, counters) = (Moment { at, by: SpanId::NONE }, &mut cx.timeline.counters);
                *if charge.is_miss { &mut counters.dcache_misses } else { &mut counters.dcache_hits } += 1;
                if charge.is_miss {
                    let fill = Activity::Line(LineAccess::Fill, access.region.lines(self.cache.dcache().line_bytes()));
                    cx.timeline.spend(Pipe::Scalar, unpack(access.origin.site), start, charge.done - at, fill);
                }
                cx.timeline.count_charge(charge);
                cx.answer =
                    Some(Answer { when: Moment { at: charge.done, ..start }, loaded: Loaded::Word(word), learnt });
                Some(charge.done)
            }
            Reply::Released(charge) => {
                cx.timeline.count_charge(charge);
                self.cache.acknowledge(charge.done);
                Some(charge.done)
            }
            Reply::Trail(trail) => Some(self.rejoin(&trail)),
            Reply::Transferred(pipe, transfer, done) => {
                self.pipes.transferred(pipe, transfer, done, cx);
                cx.order.acquire(&learnt);
                Some(done)
            }
            Reply::Committed(pipe, store) => self.pipes.committed(pipe, store, at, cx).then_some(at),
            Reply::Resume(when, learnt) | Reply::Release(_, when, learnt) => {
                cx.answer = Some(Answer { when, loaded: Loaded::NOTHING, learnt });
                Some(when.at.max(at))
            }
            Reply::Nothing | Reply::NeedsValues => None,
        }
    }

    /// The scalar unit, at its instruction, as a party to a finding.
    pub fn here(&self) -> RawParty {
        self.cx.party(Pipe::Scalar, Action::Execute, self.hart.site())
    }

    /// The stamp of the moment at which it next learns of other actors.
    pub fn next_acquisition(&self) -> Stamp {
        self.cx.order.next_acquisition()
    }

    /// Whether the scalar unit waits for a pipe's result, as it must to test what a copy has fetched.
    pub fn awaits_pipes(&self) -> bool {
        matches!(self.cx.stall, Some(Stall::Flag(_) | Stall::Job(..) | Stall::Drain { at_exit: false }))
    }

    /// The first instruction after `position` that has been issued and has yet to make its request: its position, and
    /// its access to GM, unless it sets a cross-core flag.
    pub fn next_unsent(&self, position: u64) -> Option<(u64, Option<(AccessKind, Region)>)> {
        let job = self.pipes.next_unsent(position).map(|(at, kind, region)| (at, Some((kind, region))));
        job.into_iter().chain((self.last_signal > position).then_some((self.last_signal, None))).min()
    }

    /// Whether the block could poll through its DCache: that is coherent, or has been flushed.
    pub fn can_poll_cached(&self) -> bool {
        self.cache.has_flushed || self.cx.setup.limits.is_coherent
    }

    pub fn block(&self) -> u32 {
        self.cx.timeline.block
    }

    /// The scalar unit's time.
    pub fn cycle(&self) -> u64 {
        self.hart.cycle
    }

    pub fn stacks(&self) -> CallStacks<'_> {
        CallStacks(self.cx.setup.kind, &self.hart)
    }

    pub fn abort(&self) -> Option<&Abort> {
        self.cx.abort.as_ref()
    }

    /// The spans that it has recorded and not given up, if it records any.
    pub fn spans(&mut self) -> Option<&mut Vec<Span>> {
        self.cx.timeline.spans.as_mut()
    }

    pub fn dcache(&self) -> &DCache {
        self.cache.dcache()
    }

    /// Drops a line from its DCache, and returns it if it was dirty.
    pub fn evict(&mut self, address: u64) -> Option<Box<CacheLine>> {
        self.cache.evict(address)
    }

    /// A digest of all that decides what the core does next. Times, clocks and the checker's state are left out.
    pub fn fingerprint(&self) -> u128 {
        let (mut state, cx) = (Xxh3Default::new(), &self.cx);
        (&self.hart, &cx.local.memories, &self.cache, self.has_sent, &self.control, &self.pipes).hash(&mut state);
        (cx.stall.map(Stall::essence), cx.answer.as_ref().map(|answer| &answer.loaded)).hash(&mut state);
        // Pipes send in an order that depends on time, so the requests are summed.
        let requests = self.requests().iter().filter(|sent| !sent.1.is_note()).map(|sent| {
            let mut one = std::hash::DefaultHasher::new();
            sent.1.hash(&mut one);
            one.finish()
        });
        requests.fold(0, u64::wrapping_add).hash(&mut state);
        state.digest128()
    }
}
