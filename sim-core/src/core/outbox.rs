//! A core's requests that the port has not served yet.

use std::collections::VecDeque;

use sim_cache::hazard::{Access, Origin};

use crate::port::{GmAccess, Request};

/// How far back in the outbox an access looks for a note that it can extend.
const NOTES_SEARCHED: usize = 6;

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

    /// A request is large, so it is made where it will stay.
    #[inline(always)]
    pub fn send(&mut self, at: u64, request: Request) {
        self.requests.push_back((at, request));
        if self.by_time {
            self.sort_latest(at);
        }
    }

    fn sort_latest(&mut self, at: u64) {
        let mut place = self.requests.len() - 1;
        if let Some(due) = awaited_from(at, &self.requests[place].1) {
            self.awaited.insert(self.awaited.partition_point(|&time| time > due), due);
        }
        while place > 0 && self.requests[place - 1].0 > at {
            self.requests.swap(place - 1, place);
            place -= 1;
        }
    }

    /// A recent note of cached accesses by the instruction at `origin`, which ends at `address` and so may be extended.
    #[inline(always)]
    pub fn hit_before(&mut self, address: u64, origin: Origin) -> Option<&mut Access> {
        let is_it = |hit: &GmAccess| hit.access.region.end() == address && hit.access.origin == origin;
        let mut latest = (self.requests.len().saturating_sub(NOTES_SEARCHED)..self.requests.len()).rev();
        let index = latest.find(|&index| matches!(&self.requests[index].1, Request::Touched(hit, _) if is_it(hit)))?;
        if let Request::Touched(hit, _) = &mut self.requests[index].1 { Some(&mut hit.access) } else { None }
    }

    /// Sends again a request that was taken, ahead of those that had to follow it.
    pub fn send_first(&mut self, at: u64, request: Request) {
        if self.by_time { self.send(at, request) } else { self.requests.push_front((at, request)) }
    }

    /// Makes the request at `index` the first, and no longer awaited.
    #[inline]
    fn bring_forward(&mut self, index: usize) -> Option<()> {
        let &(at, ref request) = self.requests.get(index)?;
        if let Some(due) = awaited_from(at, request).filter(|_| self.by_time) {
            self.awaited.remove(self.awaited.partition_point(|&time| time > due));
        }
        (0..index).rev().for_each(|place| self.requests.swap(place, place + 1));
        Some(())
    }

    #[inline(always)]
    pub fn take(&mut self, index: usize) -> Option<(u64, Request)> {
        self.bring_forward(index)?;
        self.requests.pop_front()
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
