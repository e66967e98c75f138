//! A core's requests that the port has not served yet.

use std::collections::VecDeque;

use sim_cache::hazard::Access;

use crate::port::Request;

/// Requests with the times at which they were sent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    requests: VecDeque<(u64, Request)>,
    /// Whether to keep them in order of time. Otherwise they stay in the order of sending.
    by_time: bool,
    /// No answer can be needed before the earliest of these times plus the port's latency. The earliest is last.
    awaited: Vec<u64>,
}

impl Outbox {
    pub fn new(by_time: bool) -> Self {
        Self { by_time, ..Self::default() }
    }

    pub fn requests(&self) -> &VecDeque<(u64, Request)> {
        &self.requests
    }

    #[inline(always)]
    pub fn send(&mut self, at: u64, request: Request) {
        if let Some(due) = awaited_from(at, &request).filter(|_| self.by_time) {
            self.await_at(due);
        }
        if self.by_time && self.requests.back().is_some_and(|latest| latest.0 > at) {
            self.insert(at, request);
        } else {
            self.requests.push_back((at, request));
        }
    }

    #[inline(always)]
    fn await_at(&mut self, due: u64) {
        let later = self.awaited.iter().take_while(|&&time| time > due).count();
        self.awaited.insert(later, due);
    }

    #[inline(never)]
    fn insert(&mut self, at: u64, request: Request) {
        let later = self.requests.iter().rev().take_while(|sent| sent.0 > at).count();
        self.requests.insert(self.requests.len() - later, (at, request));
    }

    /// The accesses that are noted among the latest `count` requests, latest first.
    #[inline(always)]
    pub fn latest_notes(&mut self, count: usize) -> impl Iterator<Item = &mut Access> {
        let latest = self.requests.iter_mut().rev().take(count);
        latest.filter_map(
            |(_, request)| if let Request::Touched(note) = request { Some(&mut note.hit.access) } else { None },
        )
    }

    /// Sends again a request that was taken, ahead of those that had to follow it.
    pub fn send_first(&mut self, at: u64, request: Request) {
        if self.by_time { self.send(at, request) } else { self.requests.push_front((at, request)) }
    }

    #[inline(always)]
    pub fn take(&mut self, index: usize) -> Option<(u64, Request)> {
        let (at, request) = if index == 0 { self.requests.pop_front() } else { self.requests.remove(index) }?;
        if let Some(due) = awaited_from(at, &request)
            && let Some(place) = self.awaited.iter().rposition(|&time| time == due)
        {
            self.awaited.remove(place);
        }
        Some((at, request))
    }

    /// The earliest that an answer could be an event of the core, if L2 took no time.
    #[inline]
    pub fn first_awaited(&self) -> u64 {
        self.awaited.last().copied().unwrap_or(u64::MAX)
    }
}

/// When the core could have the answer to `request`, if L2 took no time. The later that is, the longer a round can be.
#[inline]
fn awaited_from(at: u64, request: &Request) -> Option<u64> {
    match request {
        Request::Fill(_) | Request::Load(_) => Some(at),
        Request::Transfer(_, transfer) => Some(at + transfer.cost.occupancy + transfer.cost.latency),
        _ => None,
    }
}
