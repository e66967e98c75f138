//! Chooses the points of a space of variables at which to try a kernel, and shrinks those that fail.
//!
//! Edges come first. A small space is then covered whole. A large one is searched as a fuzzer would: points that took a new
//! path are varied, and where two neighbours took different paths, the border between them is found by halving. Points
//! are chosen in batches from a fixed seed, so the number of threads changes nothing.

mod edges;
mod space;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub use edges::landmarks;
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
pub use space::{Domain, DomainError};

use crate::sweep::Shard;

const BATCH: usize = 128;
/// One descent to a border takes at most this many points, so paths that alternate cannot use up the budget.
const MOST_HALVINGS: u32 = 64;

/// The rank of each variable's value.
pub type Point = Vec<u64>;

/// The points at which one cause showed.
#[derive(Clone, Debug)]
pub struct Failing {
    /// The least of them.
    pub smallest: Point,
    /// How many there are among the shard's own.
    pub count: u64,
    /// Whether every smaller neighbour of that one has been asked for.
    is_shrunk: bool,
}

/// The state of a search.
pub struct Search {
    domains: Vec<Domain>,
    shard: Shard,
    most: u64,
    rng: Rng,
    /// By variable.
    edges: Vec<Vec<u64>>,
    /// Points that wait for their turn, the smallest first.
    queue: VecDeque<Point>,
    asked: FxHashSet<Point>,
    /// How many of those are the shard's own, and how many of these have been tried.
    asked_own: u64,
    tried: u64,
    /// For each variable and values of the others, the path at each of its ranks.
    rows: FxHashMap<(usize, Point), BTreeMap<u64, u64>>,
    /// The first point to take each path.
    paths: FxHashSet<u64>,
    novel: Vec<Point>,
    midpoints: VecDeque<Point>,
    halvings: FxHashMap<(usize, u64, u64), u32>,
    failing: BTreeMap<String, Failing>,
}

/// What makes one point smaller than another.
pub fn size(point: &[u64]) -> (u128, Point) {
    (point.iter().fold(1, |all: u128, &rank| all.saturating_mul(u128::from(rank) + 1)), point.to_vec())
}

fn with(point: &[u64], variable: usize, rank: u64) -> Point {
    let mut changed = point.to_vec();
    changed[variable] = rank;
    changed
}

impl Search {
    /// Tries at most `most` points of `shard`, and those that shrinking needs.
    pub fn new(domains: Vec<Domain>, landmarks: &BTreeSet<i64>, shard: Shard, most: u64) -> Self {
        let edges = domains.iter().map(|domain| edges::edges(domain, landmarks)).collect();
        let (queue, asked, rows, paths, novel, midpoints, halvings, failing) = Default::default();
        let (rng, asked_own, tried) = (Rng::with_seed(0), 0, 0);
        let mut search = Self {
            domains,
            shard,
            most,
            rng,
            edges,
            queue,
            asked,
            asked_own,
            tried,
            rows,
            paths,
            novel,
            midpoints,
            halvings,
            failing,
        };
        let room = (most / 2).max(1).saturating_mul(shard.count() as u64);
        let corners: Vec<Point> = match search.edges.iter().try_fold(1u64, |all, it| all.checked_mul(it.len() as u64)) {
            Some(count) if count <= room => search.edges.iter().cloned().multi_cartesian_product().collect(),
            _ => (0..room).map(|_| search.edges.iter().map(|it| it[search.rng.usize(..it.len())]).collect()).collect(),
        };
        search.queue = corners.into_iter().filter(|it| search.is_own(it)).sorted_by_cached_key(|it| size(it)).collect();
        if search.own_points() <= most.into() {
            let all = search.domains.iter().map(|domain| 0..domain.count()).multi_cartesian_product();
            let mut rest = Vec::from_iter(all.filter(|point| search.is_own(point)));
            // If time runs out, what was tried is spread over the whole.
            search.rng.shuffle(&mut rest);
            search.queue.extend(rest);
        }
        search
    }

    /// How many points the space has.
    pub fn points(&self) -> u128 {
        self.domains.iter().fold(1, |all: u128, domain| all.saturating_mul(domain.count().into()))
    }

    fn own_points(&self) -> u128 {
        let count = self.shard.count() as u128;
        self.points() / count + u128::from((0..self.points() % count).any(|index| self.shard.holds(index)))
    }

    fn is_own(&self, point: &[u64]) -> bool {
        let places = self.domains.iter().zip(point);
        self.shard.holds(
            places.fold(0, |index: u128, (it, &rank)| index.wrapping_mul(it.count().into()).wrapping_add(rank.into())),
        )
    }

    /// The value of each variable at `point`.
    pub fn values(&self, point: &[u64]) -> Vec<i64> {
        self.domains.iter().zip(point).map(|(domain, &rank)| domain.value(rank)).collect()
    }

    /// How many of the shard's points have been tried.
    pub fn tried(&self) -> u64 {
        self.tried
    }

    /// Whether those are all of them.
    pub fn is_exhaustive(&self) -> bool {
        u128::from(self.tried) == self.own_points()
    }

    /// How many different paths were taken.
    pub fn paths(&self) -> usize {
        self.paths.len()
    }

    /// By cause.
    pub fn failing(&self) -> &BTreeMap<String, Failing> {
        &self.failing
    }

    /// The points to try next; none when the search is over.
    pub fn next_batch(&mut self) -> Vec<Point> {
        let mut batch = Vec::new();
        let unshrunk = self
            .failing
            .values_mut()
            .filter_map(|it| (!std::mem::replace(&mut it.is_shrunk, true)).then(|| it.smallest.clone()));
        for point in Vec::from_iter(unshrunk) {
            self.smaller(&point).into_iter().for_each(|smaller| self.ask(smaller, &mut batch));
        }
        // In a space that is nearly covered, most guesses have been made before.
        for _ in 0..64 * BATCH + self.queue.len() {
            if batch.len() >= BATCH || self.asked_own >= self.most || self.asked_own as u128 == self.own_points() {
                break;
            }
            let point = self.queue.pop_front().unwrap_or_else(|| self.guess());
            if self.is_own(&point) {
                self.ask(point, &mut batch);
            }
        }
        batch
    }

    fn ask(&mut self, point: Point, batch: &mut Vec<Point>) {
        if self.asked.insert(point.clone()) {
            self.asked_own += u64::from(self.is_own(&point));
            batch.push(point);
        }
    }

    /// Points below `point`: in one variable by steps of every size and at each edge, and in all at once.
    fn smaller(&self, point: &[u64]) -> Vec<Point> {
        let in_one = point.iter().enumerate().flat_map(|(variable, &rank)| {
            let steps = (0..64).map_while(move |bit| rank.checked_sub(1 << bit));
            let edges = self.edges[variable].iter().copied().take_while(move |&edge| edge < rank);
            edges.chain(steps).map(move |smaller| with(point, variable, smaller))
        });
        in_one.chain([point.iter().map(|rank| rank / 2).collect()]).collect()
    }

    fn guess(&mut self) -> Point {
        let variable = self.rng.usize(..self.domains.len());
        match self.rng.u8(..8) {
            0..=2 if !self.midpoints.is_empty() => self.midpoints.pop_front().unwrap_or_default(),
            0..=6 if !self.novel.is_empty() => {
                let point = self.novel[self.rng.usize(..self.novel.len())].clone();
                let (old, step) = (point[variable], self.rng.u64(1..=16));
                let new = [
                    old.saturating_add(step),
                    old.saturating_sub(step),
                    old.saturating_mul(2),
                    self.any_rank(variable),
                ];
                with(&point, variable, new[self.rng.usize(..new.len())].min(self.domains[variable].count() - 1))
            }
            _ => (0..self.domains.len()).map(|variable| self.any_rank(variable)).collect(),
        }
    }

    /// Each order of magnitude is as likely as another, since small launches cost less and large ones have more cases.
    fn any_rank(&mut self, variable: usize) -> u64 {
        let last = self.domains[variable].count() - 1;
        let shift = self.rng.u32(..=last.checked_ilog2().unwrap_or(0));
        self.rng.u64(last >> shift >> 1..=last >> shift)
    }

    /// Takes what came of `point`: a digest of the path that it took, and the causes for which it failed.
    pub fn note(&mut self, point: &Point, path: u64, causes: &[String]) {
        let is_own = u64::from(self.is_own(point));
        self.tried += is_own;
        self.novel.extend(self.paths.insert(path).then(|| point.clone()));
        for cause in causes {
            let first = Failing { smallest: point.clone(), count: 0, is_shrunk: false };
            let known = self.failing.entry(cause.clone()).or_insert(first);
            known.count += is_own;
            if size(point) < size(&known.smallest) {
                (known.smallest, known.is_shrunk) = (point.clone(), false);
            }
        }
        for (variable, &rank) in point.iter().enumerate() {
            let row = self.rows.entry((variable, with(point, variable, 0))).or_default();
            for (&other, &other_path) in row.range(..rank).next_back().into_iter().chain(row.range(rank..).next()) {
                if other_path != path && other.abs_diff(rank) > 1 {
                    let halvings =
                        self.halvings.entry((variable, path.min(other_path), path.max(other_path))).or_default();
                    *halvings += 1;
                    self.midpoints
                        .extend((*halvings <= MOST_HALVINGS).then(|| with(point, variable, other.midpoint(rank))));
                }
            }
            row.insert(rank, path);
        }
    }
}

#[cfg(test)]
mod tests {
    use sim_core::product::Product;

    use super::*;

    /// `kernel` gives the path at some values, and whether they fail.
    fn searched(domains: &[&str], shard: &str, most: u64, kernel: impl Fn(&[i64]) -> (u64, bool)) -> Search {
        let domains = domains.iter().map(|text| text.parse().unwrap()).collect();
        let mut search =
            Search::new(domains, &landmarks(&Product::named("a2").unwrap(), []), shard.parse().unwrap(), most);
        while let batch @ [_, ..] = &search.next_batch()[..] {
            for point in batch {
                let (path, fails) = kernel(&search.values(point));
                search.note(point, path, &Vec::from_iter(fails.then(|| "bug".to_owned())));
            }
        }
        search
    }

    fn smallest(search: &Search) -> Option<Vec<i64>> {
        search.failing().get("bug").map(|it| search.values(&it.smallest))
    }

    #[test]
    fn shards_cover_a_small_space_once() {
        let fails_at_one_point = |values: &[i64]| (0, values == [77, 3]);
        let parts = ["1/3", "2/3", "3/3"].map(|shard| searched(&["1..=100", "1..=7"], shard, 300, fails_at_one_point));
        assert_eq!(
            parts.each_ref().map(|it| (it.tried(), it.is_exhaustive())),
            [(234, true), (233, true), (233, true)]
        );
        assert_eq!(parts.iter().flat_map(|it| it.failing().values()).map(|it| it.count).sum::<u64>(), 1);
        assert!(!searched(&["1..=100", "1..=7"], "1/1", 300, |_| (0, false)).is_exhaustive());
    }

    #[test]
    fn an_edge_is_tried_early() {
        let search = searched(&["0..1000000000"], "1/1", 400, |values| (0, values[0] == 255 * 64 + 1));
        assert_eq!(smallest(&search), Some(vec![16321]));
    }

    #[test]
    fn a_border_between_paths_leads_to_the_one_size_that_fails() {
        let search = |shows_paths: bool| {
            let kernel = |values: &[i64]| (u64::from(shows_paths && values[0] > 777_777), values[0] == 777_778);
            smallest(&searched(&["1..10000000"], "1/1", 4000, kernel))
        };
        assert_eq!((search(true), search(false)), (Some(vec![777_778]), None));
    }

    #[test]
    fn a_failure_shrinks_in_every_variable() {
        let search =
            searched(&["1..100000", "1..100000", "1..=48"], "1/1", 500, |it| (0, it[0] >= 12_345 && it[2] >= 11));
        assert_eq!(smallest(&search), Some(vec![12_345, 1, 11]));
    }
}
