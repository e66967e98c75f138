//! Sets of up to 64 things, as the bits of a word.

use std::ops::Range;

/// The places of the ones in `word`, the lowest first.
pub fn set_bits(word: u64) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros)
}

/// The runs of ones in `word`, as addresses from `base`.
pub(crate) fn runs_of_bits(word: u64, base: u64) -> impl Iterator<Item = Range<u64>> {
    let (firsts, lasts) = (set_bits(word & !(word << 1)), set_bits(word & !(word >> 1)));
    firsts.zip(lasts).map(move |(first, last)| base + u64::from(first)..base + u64::from(last) + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_reach_both_ends_of_the_word() {
        assert_eq!(Vec::from_iter(runs_of_bits(0xc000_0000_0000_0071, 100)), [100..101, 104..107, 162..164]);
        assert_eq!(runs_of_bits(u64::MAX, 0).next(), Some(0..64));
        assert_eq!(runs_of_bits(0, 0).next(), None);
    }
}
