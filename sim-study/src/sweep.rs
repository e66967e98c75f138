//! The points of a sweep, and their division into shards.

use std::collections::BTreeMap;
use std::str::FromStr;

/// The most points that a grid may have.
const MOST_POINTS: usize = 1_000_000;

/// Why a sweep is not well formed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// An axis is not `KEY=A,B`.
    #[error("expected KEY=A,B with no empty value")]
    Axis,
    /// An axis lists a value twice.
    #[error("the value `{0}` is listed twice")]
    RepeatedValue(String),
    /// Two axes have one key.
    #[error("`{0}` is varied twice")]
    RepeatedKey(String),
    /// The grid is too large.
    #[error("the grid has more than {MOST_POINTS} points")]
    TooLarge,
    /// A shard is not `K/N`.
    #[error("expected K/N with K from 1 to N, and N at most {MOST_POINTS}")]
    Shard,
    /// Shards come from different divisions.
    #[error("shard {0} and shard {1} divide the sweep differently")]
    MixedShards(Shard, Shard),
    /// A shard is given twice.
    #[error("shard {0} is given twice")]
    RepeatedShard(Shard),
    /// Shards are missing.
    #[error("of {count} shards, these are missing: {}", missing.iter().map(usize::to_string).collect::<Vec<_>>().join(","))]
    MissingShards {
        /// Their numbers.
        missing: Vec<usize>,
        /// How many there should be.
        count: usize,
    },
}

/// Something to vary, and its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// What it is. The caller gives it a meaning.
    pub key: String,
    /// At least one.
    pub values: Vec<String>,
}

impl FromStr for Axis {
    type Err = SweepError;

    /// Parses `KEY=A,B`. Commas within brackets belong to their value.
    fn from_str(text: &str) -> Result<Self, SweepError> {
        let (key, list) = text.split_once('=').ok_or(SweepError::Axis)?;
        let mut depth = 0;
        let separates = |character| {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            character == ',' && depth <= 0
        };
        let values: Vec<String> = list.split(separates).map(|value| value.trim().to_owned()).collect();
        if key.trim().is_empty() || values.iter().any(String::is_empty) {
            return Err(SweepError::Axis);
        }
        match first_repeat(&values) {
            Some(value) => Err(SweepError::RepeatedValue(value.clone())),
            None => Ok(Self { key: key.trim().to_owned(), values }),
        }
    }
}

fn first_repeat<T: Ord + Copy>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().find(|item| !seen.insert(*item))
}

/// Every combination of some axes' values. The last axis changes fastest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    axes: Vec<Axis>,
    points: usize,
}

impl Grid {
    /// The most points that it may have.
    #[doc(hidden)]
    pub const MOST_POINTS: usize = MOST_POINTS;

    /// The grid over `axes`.
    pub fn new(axes: Vec<Axis>) -> Result<Self, SweepError> {
        if let Some(key) = first_repeat(axes.iter().map(|axis| &axis.key)) {
            return Err(SweepError::RepeatedKey(key.clone()));
        }
        let points = axes.iter().try_fold(1usize, |points, axis| points.checked_mul(axis.values.len()));
        Ok(Self { points: points.filter(|&points| points <= MOST_POINTS).ok_or(SweepError::TooLarge)?, axes })
    }

    /// Its axes.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// How many points it has.
    pub fn points(&self) -> usize {
        self.points
    }

    /// The key and value of each axis at the point `index`.
    pub fn point(&self, index: usize) -> Vec<(&str, &str)> {
        let mut stride = self.points;
        let choices = self.axes.iter().map(|axis| {
            stride /= axis.values.len();
            (axis.key.as_str(), axis.values[index / stride % axis.values.len()].as_str())
        });
        choices.collect()
    }
}

/// One of several machines' parts of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// The whole grid.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Its points out of `points`. Shards take them in turn, since neighbours tend to cost alike.
    pub fn indices(self, points: usize) -> impl Iterator<Item = usize> {
        (self.number - 1..points).step_by(self.count)
    }

    /// Whether the point at `index` is one of its own.
    #[doc(hidden)]
    pub fn holds(self, index: u128) -> bool {
        index % self.count as u128 + 1 == self.number as u128
    }

    /// Into how many parts the whole is divided.
    #[doc(hidden)]
    pub fn count(self) -> usize {
        self.count
    }

    /// Checks that `shards` are all the parts of one division, once each.
    pub fn check_complete(shards: &[Self]) -> Result<(), SweepError> {
        let first = shards.first().copied().unwrap_or(Self::WHOLE);
        let mut given = BTreeMap::new();
        for &shard in shards {
            if shard.count != first.count {
                return Err(SweepError::MixedShards(first, shard));
            } else if given.insert(shard.number, shard).is_some() {
                return Err(SweepError::RepeatedShard(shard));
            }
        }
        let missing: Vec<usize> = (1..=first.count).filter(|number| !given.contains_key(number)).collect();
        if missing.is_empty() { Ok(()) } else { Err(SweepError::MissingShards { missing, count: first.count }) }
    }
}

impl FromStr for Shard {
    type Err = SweepError;

    fn from_str(text: &str) -> Result<Self, SweepError> {
        let numbers = text.split_once('/').and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
        let valid = numbers.filter(|&(number, count)| (1..=count).contains(&number) && count <= MOST_POINTS);
        valid.map(|(number, count)| Self { number, count }).ok_or(SweepError::Shard)
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(axes: &[&str]) -> Result<Grid, SweepError> {
        Grid::new(axes.iter().map(|axis| axis.parse()).collect::<Result<_, _>>()?)
    }

    fn check(shards: &[&str]) -> String {
        let shards: Vec<Shard> = shards.iter().map(|shard| shard.parse().unwrap()).collect();
        Shard::check_complete(&shards).map_or_else(|error| error.to_string(), |()| "complete".to_owned())
    }

    #[test]
    fn the_last_axis_changes_fastest_and_brackets_keep_their_commas() {
        let grid = grid(&["blocks=1,2,4", "arg.x=f16[8,2], (a: 1, b: 2)"]).unwrap();
        assert_eq!(grid.points(), 6);
        assert_eq!(grid.point(0), [("blocks", "1"), ("arg.x", "f16[8,2]")]);
        assert_eq!(grid.point(3), [("blocks", "2"), ("arg.x", "(a: 1, b: 2)")]);
    }

    #[test]
    fn bad_grids_are_refused() {
        for axis in ["blocks", "=1", "blocks=", "blocks=1,,2"] {
            assert_eq!(grid(&[axis]), Err(SweepError::Axis));
        }
        assert_eq!(grid(&["a=1,1"]), Err(SweepError::RepeatedValue("1".into())));
        assert_eq!(grid(&["a=1", "a=2"]), Err(SweepError::RepeatedKey("a".into())));
        let axes = (0..70).map(|key| format!("k{key}=0,1").parse().unwrap());
        assert_eq!(Grid::new(axes.collect()), Err(SweepError::TooLarge));
    }

    #[test]
    fn shards_hold_each_point_once() {
        for count in [1, 3, 7, 12] {
            let mut all: Vec<usize> = (1..=count).flat_map(|number| Shard { number, count }.indices(7)).collect();
            all.sort_unstable();
            assert_eq!(all, [0, 1, 2, 3, 4, 5, 6]);
        }
        for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"] {
            assert_eq!(text.parse::<Shard>(), Err(SweepError::Shard));
        }
    }

    #[test]
    fn missing_repeated_and_mixed_shards_are_noticed() {
        assert_eq!(check(&["2/2", "1/2"]), "complete");
        assert_eq!(check(&["2/4", "3/4"]), "of 4 shards, these are missing: 1,4");
        assert_eq!(check(&["1/2", "2/2", "1/2"]), "shard 1/2 is given twice");
        assert_eq!(check(&["1/2", "2/3"]), "shard 1/2 and shard 2/3 divide the sweep differently");
    }
}
