//! The values that variables range over.

use std::ops::RangeInclusive;
use std::str::FromStr;

use sim_core::input::parse_integer;

/// Why some text is no set of values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DomainError {
    #[error("`{0}` is not a whole number of 64 bits; write values like 17, 1..49, 1..=48 or 8,16,40")]
    Number(String),
    #[error("the range `{0}` is empty")]
    Empty(String),
}

/// Some whole numbers, at least one. Each goes by its *rank*, from 0 for the least.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Domain {
    /// Sorted and apart.
    ranges: Vec<RangeInclusive<i64>>,
}

impl FromStr for Domain {
    type Err = DomainError;

    /// Parses numbers and ranges with commas between.
    fn from_str(text: &str) -> Result<Self, DomainError> {
        let number = |text: &str| {
            let number = parse_integer(text.trim()).and_then(|number| i64::try_from(number).ok());
            // Leaving out the least keeps the count of all values within 64 bits.
            number.filter(|&it| it > i64::MIN).ok_or_else(|| DomainError::Number(text.trim().to_owned()))
        };
        let range = |item: &str| {
            let range = match (item.split_once("..="), item.split_once("..")) {
                (Some((first, last)), _) => number(first)?..=number(last)?,
                (_, Some((first, end))) => number(first)?..=number(end)? - 1,
                _ => number(item)?..=number(item)?,
            };
            if range.is_empty() { Err(DomainError::Empty(item.trim().to_owned())) } else { Ok(range) }
        };
        let mut ranges = text.split(',').map(range).collect::<Result<Vec<_>, _>>()?;
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let joins = next.start() - 1 <= *kept.end();
            *kept = *kept.start()..=if joins { *kept.end().max(next.end()) } else { *kept.end() };
            joins
        });
        Ok(Self { ranges })
    }
}

fn length(range: &RangeInclusive<i64>) -> u64 {
    range.end().abs_diff(*range.start()) + 1
}

impl Domain {
    /// How many values it has.
    pub fn count(&self) -> u64 {
        self.ranges.iter().map(length).sum()
    }

    /// The value of this rank.
    pub fn value(&self, mut rank: u64) -> i64 {
        for range in &self.ranges {
            match rank.checked_sub(length(range)) {
                Some(rest) => rank = rest,
                None => return range.start().wrapping_add_unsigned(rank),
            }
        }
        unreachable!("a rank is below the count")
    }

    /// The rank of the least value from `value` on, or else the last.
    pub fn rank_from(&self, value: i64) -> u64 {
        let below = self.ranges.iter().take_while(|range| *range.start() < value);
        below.map(|range| length(range).min(value.abs_diff(*range.start()))).sum::<u64>().min(self.count() - 1)
    }

    /// The ranks at which its ranges start and end.
    pub(super) fn ends(&self) -> impl Iterator<Item = u64> {
        self.ranges.iter().flat_map(|range| [*range.start(), *range.end()]).map(|value| self.rank_from(value))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn values(text: &str) -> Result<Vec<i64>, DomainError> {
        text.parse().map(|domain: Domain| (0..domain.count()).map(|rank| domain.value(rank)).collect())
    }

    #[test]
    fn lists_and_ranges_mix() {
        assert_eq!(values("17"), Ok(vec![17]));
        assert_eq!(values("0x10, -1..2, 1..=3,16"), Ok(vec![-1, 0, 1, 2, 3, 16]));
        assert_eq!(values("4..4"), Err(DomainError::Empty("4..4".into())));
        for text in ["", "1,", "1..", "..4", "1.5", "1...4", "9223372036854775808"] {
            assert!(matches!(values(text), Err(DomainError::Number(_))), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_value_has_its_own_rank(text in r"(-?(9223372036854775807|[0-9]{1,2})(\.\.=?|,)){0,5}[0-9]{1,2}", rank: u64) {
            if let Ok(domain) = text.parse::<Domain>() {
                prop_assert_eq!(domain.rank_from(domain.value(rank % domain.count())), rank % domain.count());
            }
        }
    }
}
