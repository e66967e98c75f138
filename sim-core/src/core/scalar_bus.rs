//! Routes the scalar unit's loads and stores to UB, the result registers or the DCache.

use std::ops::Range;

use sim_cache::{Undefined, copy_word};
use sim_isa::address::{GLOBAL_BASE, L2_BYPASS_MARK};
use sim_isa::scalar::{Bus, Consequence, Probe, Shadow};
use sim_isa::{Memory, Pipe, Site, system};

use super::cached::CacheUnit;
use super::context::{Abort, Attempt, Context, Incomplete};
use super::flag_issuer::FlagIssuer;
use super::pipes::Pipes;
use super::scalar_access::ScalarAccess;
use super::setup::AccessCycles;
use super::streak::Streak;
use crate::port::SharedMemory;
use crate::report::{Action, Detail, FindingKind, Kind, Rule, Severity};
use crate::taint::Taint;

/// Whether the hart keeps shadows.
pub(super) enum Shadows {
    Off,
    /// A load was put off, because its bytes are undefined.
    Wanted,
    /// With that of the latest load.
    Kept(Shadow),
}

pub(super) struct ScalarBus<'a> {
    cx: &'a mut Context,
    cache: &'a mut CacheUnit,
    pipes: &'a mut Pipes,
    gm: &'a SharedMemory,
    /// From this cycle on, the pipes must catch up before memory is touched.
    limit: u64,
    pub shadows: Shadows,
    /// Whether the first load is one that was put off for its shadow, and has been checked already.
    pub is_retry: bool,
    /// For loads and for stores, marked addresses in UB at which a word needs no check but its mark. They last only
    /// as long as the bus, in which time no pipe moves.
    plain: [Range<u64>; 2],
    /// The parts of those that need no mark either, and the epoch and position for which that holds.
    noted: [Range<u64>; 2],
    noted_in: (u32, u64),
    streak: Streak,
    cycles: AccessCycles,
    /// If flags may be queued while the hart runs on.
    pub flag_issuer: Option<FlagIssuer<'a>>,
    pub can_run_ahead: bool,
}

impl Drop for ScalarBus<'_> {
    #[inline]
    fn drop(&mut self) {
        self.end_streak();
    }
}

impl Bus for ScalarBus<'_> {
    #[inline(always)]
    fn load_quickly(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        let mut word = [0; 8];
        let held = self.plain_bytes(address, ScalarAccess::new(address, bytes, false, site, cycle))?;
        word[..held.len()].copy_from_slice(held);
        Some((u64::from_le_bytes(word), self.cycles.ub[0]))
    }

    #[inline(always)]
    fn store_quickly(&mut self, address: u64, bytes: u8, value: u64, when: impl Fn() -> (Site, u64)) -> Option<u32> {
        if !self.noted[1].contains(&address) && !self.plain[1].contains(&address) {
            if !self.streak.takes(address, bytes, || when().0) || when().1 >= self.limit {
                return None;
            }
            self.streak.add(bytes, value);
            return Some(self.cycles.cached_store);
        }
        let (site, cycle) = when();
        let held = self.plain_bytes(address, ScalarAccess::new(address, bytes, true, site, cycle))?;
        held.copy_from_slice(&value.to_le_bytes()[..held.len()]);
        Some(self.cycles.ub[1])
    }

    #[inline(always)]
    fn probe_quickly(&mut self, probe: Probe) -> bool {
        self.cx.passes(probe)
    }

    #[inline(always)]
    fn issue_quickly(&mut self, number: u32, registers: &[u64; 32], site: Site, cycles: Range<u64>) -> Option<u64> {
        let (flag, sets) = system::Flag::of(number, registers)?;
        self.issue_flag(flag, sets, site, cycles)
    }

    #[inline]
    fn load(&mut self, address: u64, bytes: u8, site: Site, cycle: u64) -> Option<(u64, u32)> {
        self.end_streak();
        let access = ScalarAccess::new(address, bytes, false, site, cycle);
        if !self.keeps_time() && !self.is_quiet_in_ub(address, &access) {
            return None;
        }
        let is_retry = std::mem::take(&mut self.is_retry);
        if !is_retry {
            self.clear_way(&access).ok()?;
        }
        if access.address >= GLOBAL_BASE {
            self.shadow_global(&access)?;
            let value = self.cache.access(&access, 0, self.cx, self.gm).ok()?;
            self.follow_order();
            return Some((value, 0));
        }
        let (memory, offset) = self.reach_local(&access, address).ok()?;
        if !self.cx.local.note_scalar(memory, offset, &access, &self.cx.order) {
            self.shadow_local(&access, memory, offset)?;
        } else if memory == Memory::Ub && !is_retry {
            self.widen(address, &access);
        }
        let cx = &mut *self.cx;
        cx.local.non_finite.iter_mut().for_each(|it| it.note_load(access.address));
        let mut word = [0; 8];
        copy_word(&mut word, &cx.local.memories.get(memory)[offset..], bytes.into());
        Some((u64::from_le_bytes(word), self.cycles.ub[0]))
    }

    #[inline]
    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, cycle: u64) -> Option<u32> {
        self.end_streak();
        let access = ScalarAccess::new(address, bytes, true, site, cycle);
        if !self.keeps_time() && !self.is_quiet_in_ub(address, &access) || self.opens_trail(&access) {
            return self.store_ahead(address, &access, value);
        }
        self.clear_way(&access).ok()?;
        if access.address >= GLOBAL_BASE {
            self.cache.access(&access, value, self.cx, self.gm).ok()?;
            self.follow_order();
            self.follow_store(&access, value);
            let inside = self.gm.memory.allocation(access.address).map_or(0, |buffer| buffer.end());
            self.begin_streak(address, &access, inside);
            return Some(self.cycles.cached_store);
        }
        let (memory, offset) = self.reach_local(&access, address).ok()?;
        self.follow_store(&access, value);
        let cx = &mut *self.cx;
        cx.local.note_scalar(memory, offset, &access, &cx.order);
        copy_word(&mut cx.local.memories.get_mut(memory)[offset..], &value.to_le_bytes(), bytes.into());
        if memory == Memory::Ub {
            self.widen(address, &access);
        }
        Some(self.cycles.ub[1])
    }

    #[inline(always)]
    fn keeps_time(&self) -> bool {
        self.cache.trail.is_none()
    }

    fn probe(&mut self, probe: Probe, site: Site) {
        self.cx.judge(probe, site);
    }

    #[cold]
    fn overflowed(&mut self, site: Site) {
        self.end_streak();
        (self.plain, self.noted) = Default::default();
        let party = self.cx.party(Pipe::Scalar, Action::Execute, site);
        self.cx.local.non_finite.iter_mut().for_each(|it| it.in_scalar = Some(party));
    }

    fn loaded_shadow(&mut self) -> Shadow {
        if let Shadows::Kept(shadow) = &mut self.shadows { std::mem::take(shadow) } else { Shadow::default() }
    }

    #[cold]
    fn follow(&mut self, consequence: Consequence, shadow: Shadow, site: Site) {
        self.end_streak();
        (self.plain, self.noted) = Default::default();
        let cx = &mut *self.cx;
        match (consequence, cx.local.taint_of(shadow)) {
            (Consequence::Wraps(address), _) => cx.judge_offset(address, shadow.excess, site, &self.gm.memory),
            (Consequence::Branch | Consequence::Address, Some(taint)) => {
                let action = if matches!(consequence, Consequence::Branch) { Action::Execute } else { Action::Read };
                taint.report(Severity::Error, cx.party(Pipe::Scalar, action, site), &mut cx.log)
            }
            (Consequence::Stored(address, bytes), Some(taint)) => {
                let store = ScalarAccess::new(address, bytes, true, site, 0);
                match Memory::of_local(store.address).zip(cx.local.definedness.as_mut()) {
                    Some(((memory, offset), definedness)) => {
                        let real = &cx.local.memories.get(memory)[offset as usize..][..bytes.into()];
                        definedness.store_word(memory, offset as usize, real, shadow.undefined, taint);
                    }
                    None => taint.report_stored(cx.scalar_party(&store), &mut cx.log),
                }
            }
            (_, None) => {}
        }
    }
}

impl<'a> ScalarBus<'a> {
    #[inline]
    pub fn new(
        cx: &'a mut Context,
        cache: &'a mut CacheUnit,
        pipes: &'a mut Pipes,
        gm: &'a SharedMemory,
        limit: u64,
        keeps_shadows: bool,
        is_retry: bool,
    ) -> Self {
        let shadows = if keeps_shadows { Shadows::Kept(Shadow::default()) } else { Shadows::Off };
        let (cycles, streak) = (cx.setup.limits.access_cycles, Streak::default());
        Self {
            cx,
            cache,
            pipes,
            gm,
            limit,
            shadows,
            is_retry,
            plain: [0..0, 0..0],
            noted: [0..0, 0..0],
            noted_in: (0, 0),
            streak,
            cycles,
            flag_issuer: None,
            can_run_ahead: false,
        }
    }

    #[inline(never)]
    fn issue_flag(&mut self, flag: system::Flag, sets: bool, site: Site, cycles: Range<u64>) -> Option<u64> {
        self.end_streak();
        let issuer = self.flag_issuer.as_mut().filter(|_| self.cache.trail.is_none())?;
        let until = issuer.issue(flag, sets, site, cycles, self.pipes, self.cx)?;
        // The flag may lead to a completion that comes before the next access.
        self.limit = 0;
        Some(until)
    }

    /// Whether `access` is to UB, and can neither stall nor end the launch.
    #[inline(always)]
    fn is_quiet_in_ub(&self, marked: u64, access: &ScalarAccess) -> bool {
        access.address.saturating_add(access.bytes.into()) <= self.cx.setup.limits.capacities[Memory::Ub as usize]
            && marked & L2_BYPASS_MARK == 0
            && self.cx.local.is_in_gap(access)
    }

    /// The addresses of the buffer of `store`, if that goes to one line of it and needs nothing but the DCache.
    #[inline(always)]
    fn quiet_in_gm(&self, store: &ScalarAccess) -> Option<Range<u64>> {
        let (buffer, last) =
            (self.gm.memory.allocation_near(store.address)?, store.address + u64::from(store.bytes) - 1);
        let is_inside = buffer.address() <= store.address && last < buffer.end();
        let is_quiet = store.cycle < self.limit && self.cx.local.is_in_gap(store);
        (is_inside && is_quiet && self.cache.dcache().line_of(store.address ^ last) == 0)
            .then(|| buffer.address()..buffer.end())
    }

    /// Begins to run ahead with `store`, if that pays and nothing else in the core is under way.
    #[inline(always)]
    fn opens_trail(&mut self, store: &ScalarAccess) -> bool {
        let opens = self.can_run_ahead
            && self.keeps_time()
            && self.cache.wants_trail(store, self.cx)
            && self.quiet_in_gm(store).is_some()
            && !self.pipes.has_jobs_under_way()
            && self.cx.outbox.requests().back().is_none_or(|latest| latest.0 <= store.cycle);
        if opens {
            self.cache.open_trail(store, self.cx);
        }
        opens
    }

    #[inline(never)]
    fn store_ahead(&mut self, marked: u64, store: &ScalarAccess, value: u64) -> Option<u32> {
        let buffer = self.quiet_in_gm(store)?;
        self.cache.store_ahead(store, value, buffer.start, self.cx)?;
        self.follow_store(store, value);
        self.begin_streak(marked, store, buffer.end);
        Some(self.cycles.cached_store)
    }

    /// The bytes of `access`, if it is plain and has been noted.
    #[inline(always)]
    fn plain_bytes(&mut self, marked: u64, access: ScalarAccess) -> Option<&mut [u8]> {
        let Context { local, order, .. } = &mut *self.cx;
        let side = usize::from(access.writes);
        // Offsets in UB are short, so these sums cannot overflow.
        let (start, access) = (marked as u32 as usize, ScalarAccess { address: (marked as u32).into(), ..access });
        let is_noted = if self.noted[side].contains(&marked) {
            access.cycle < self.limit
        } else {
            self.plain[side].contains(&marked) && access.cycle < self.limit && local.note_again(&access, order)
        };
        is_noted.then(|| local.memories.get_mut(Memory::Ub).get_mut(start..start + usize::from(access.bytes)))?
    }

    /// Forgets what needs no mark, if the scalar unit's order has moved on.
    #[inline(always)]
    fn follow_order(&mut self) {
        let now = (self.cx.order.epoch(), self.cx.order.position);
        if std::mem::replace(&mut self.noted_in, now) != now {
            self.noted = Default::default();
        }
    }

    /// Finds the plain addresses around an access to UB that has passed every check.
    #[inline(always)]
    fn widen(&mut self, marked: u64, access: &ScalarAccess) {
        let (Range { start, end }, marks) = (self.cx.local.plain_around(access), marked - access.address);
        let end = end.min(self.cx.setup.limits.capacities[Memory::Ub as usize]);
        let words = |start: u64, end: u64| marks + start..marks + end.saturating_sub(size_of::<u64>() as u64 - 1);
        let (side, noted) = (usize::from(access.writes), self.cx.local.noted_around(access, &self.cx.order));
        (self.plain[side], self.noted[side]) = (words(start, end), words(start.max(noted.start), end.min(noted.end)));
    }

    /// Lets the stores that follow `store`, which is in the DCache, skip the checks that it has passed for them.
    #[inline(always)]
    fn begin_streak(&mut self, marked: u64, store: &ScalarAccess, buffer_end: u64) {
        let Some(end) = self.cache.streak_end(store, self.cx) else { return };
        let end = end.min(buffer_end).min(self.cx.local.quiet_until(store));
        self.streak.begin(marked, store, end);
    }

    #[inline(always)]
    fn end_streak(&mut self) {
        if let Some(stores) = self.streak.end() {
            self.cache.store_streak(stores, self.cx);
        }
    }

    /// Hands the shadow of a load to the hart. `None` if that must first be made to keep shadows.
    fn give(&mut self, shadow: Shadow) -> Option<()> {
        let is_kept = matches!(self.shadows, Shadows::Kept(_));
        self.shadows = if is_kept { Shadows::Kept(shadow) } else { Shadows::Wanted };
        is_kept.then_some(())
    }

    #[cold]
    fn shadow_local(&mut self, access: &ScalarAccess, memory: Memory, offset: usize) -> Option<()> {
        if !self.keeps_time() {
            return None;
        } else if self.cx.setup.options.timing_only {
            self.cx.end_launch(access.cycle, Abort::NeedsValues);
            return None;
        }
        let (load, local) = (self.cx.scalar_party(access), &mut self.cx.local);
        let real = &local.memories.get(memory)[offset..][..access.bytes.into()];
        let shadow = local.definedness.as_mut()?.load_word(memory, offset, real, load);
        self.give(shadow)
    }

    #[inline(never)]
    fn shadow_global(&mut self, access: &ScalarAccess) -> Option<()> {
        match self.cx.shadow_of_global(access, self.gm, |address| self.cache.dcache().is_stored(address)) {
            Some(shadow) => self.give(shadow),
            None => {
                self.loaded_shadow();
                Some(())
            }
        }
    }

    #[inline(always)]
    fn follow_store(&mut self, store: &ScalarAccess, value: u64) {
        if let Some(watcher) = self.cx.local.non_finite.as_mut().filter(|it| it.in_scalar.is_some())
            && let Some(origin) = watcher.note_store(store.address..store.address + u64::from(store.bytes), value)
        {
            self.cx.log.note(
                Kind::NonFinite,
                Severity::Warning,
                &[origin, self.cx.scalar_party(store)],
                Rule::NonFinite,
            );
        }
    }

    #[inline(always)]
    fn clear_way(&mut self, access: &ScalarAccess) -> Attempt {
        if access.cycle >= self.limit {
            return Err(Incomplete::Waits);
        }
        self.pipes.admit_scalar(access, self.cx)?;
        self.follow_order();
        Ok(())
    }

    #[inline(always)]
    fn reach_local(&mut self, access: &ScalarAccess, marked: u64) -> Attempt<(Memory, usize)> {
        let cx = &mut *self.cx;
        // Only GM addresses carry this mark, so it tells a global tensor with no buffer from the start of UB.
        if marked & L2_BYPASS_MARK != 0 {
            let party = cx.party(Pipe::Scalar, Action::Execute, access.site);
            return Err(cx.fail(access.cycle, FindingKind::OutOfBounds, party, Detail::WildAddress(access.address)));
        }
        let end = access.address + u64::from(access.bytes);
        if end <= cx.setup.limits.capacities[Memory::Ub as usize] {
            cx.local.memories.reach(Memory::Ub, end as usize);
            return Ok((Memory::Ub, access.address as usize));
        }
        reach_beyond_ub(access, cx)
    }
}

#[cold]
fn reach_beyond_ub(access: &ScalarAccess, cx: &mut Context) -> Attempt<(Memory, usize)> {
    let detail = match Memory::of_local(access.address) {
        Some((Memory::Results, offset)) if offset as usize + usize::from(access.bytes) <= Memory::RESULT_BYTES => {
            cx.local.memories.reach(Memory::Results, Memory::RESULT_BYTES);
            return Ok((Memory::Results, offset as usize));
        }
        Some((Memory::Ub, _)) => Detail::OutsideMemory { capacity: cx.setup.limits.capacities[Memory::Ub as usize] },
        _ => Detail::WildAddress(access.address),
    };
    Err(cx.fail(access.cycle, FindingKind::OutOfBounds, cx.scalar_party(access), detail))
}

impl Context {
    /// The shadow of a load from GM, if it has undefined bytes that are not `is_stored` in its DCache.
    #[inline]
    pub fn shadow_of_global(
        &mut self,
        load: &ScalarAccess,
        gm: &SharedMemory,
        is_stored: impl Fn(u64) -> bool,
    ) -> Option<Shadow> {
        let buffer = gm.memory.allocation_near(load.address).filter(|_| self.local.non_finite.is_some())?;
        let (end, mut shadow) = (load.address + u64::from(load.bytes), Shadow::default());
        let past = (end > buffer.end()).then(|| (buffer.end().max(load.address)..end, None));
        for (bytes, why) in buffer.undefined(load.address..end).map(|(bytes, why)| (bytes, Some(why))).chain(past) {
            let taint = Taint {
                is_overrun: why.is_none(),
                is_computed: why == Some(Undefined::Computed),
                ..Taint::new(self.scalar_party(load))
            };
            shadow.origin = self.local.definedness.as_mut()?.name(taint);
            bytes
                .filter(|&address| !is_stored(address))
                .for_each(|address| shadow.undefined |= 0xff << (8 * (address - load.address)));
        }
        (shadow.undefined != 0).then_some(shadow)
    }
}
