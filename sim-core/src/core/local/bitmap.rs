//! One bit for each byte of a memory.

use std::ops::Range;

/// Bits beyond its end are clear.
#[derive(Clone, Debug, Default)]
pub(super) struct Bitmap(Vec<u64>);

/// The first and last words of a range that is not empty, each with the bits that the range has in it.
#[inline]
fn ends(range: &Range<usize>) -> ((usize, u64), (usize, u64)) {
    let (first, last) = (range.start / 64, (range.end - 1) / 64);
    let (head, tail) = (u64::MAX << (range.start % 64), u64::MAX >> (63 - (range.end - 1) % 64));
    if first == last { ((first, head & tail), (last, head & tail)) } else { ((first, head), (last, tail)) }
}

impl Bitmap {
    #[inline]
    pub fn all(&self, range: Range<usize>) -> bool {
        let ((first, head), (last, tail)) = ends(&range);
        last < self.0.len()
            && self.0[first] & head == head
            && (first == last
                || self.0[last] & tail == tail
                    && self.0[first + 1..last].iter().fold(u64::MAX, |all, word| all & word) == u64::MAX)
    }

    #[inline]
    pub fn get(&self, bit: usize) -> bool {
        self.0.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0)
    }

    #[inline]
    pub fn fill(&mut self, range: Range<usize>, value: bool) {
        let ((first, head), (last, tail)) = ends(&range);
        if last >= self.0.len() {
            self.0.resize(last + 1, 0);
        }
        let bits = if value { u64::MAX } else { 0 };
        self.0[first] = self.0[first] & !head | bits & head;
        if first < last {
            self.0[last] = self.0[last] & !tail | bits & tail;
            self.0[first + 1..last].fill(bits);
        }
    }

    /// `range` cut at each change of value.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, bool)> {
        let mut start = range.start;
        std::iter::from_fn(move || {
            let (value, mut end) = ((start < range.end).then(|| self.get(start))?, start);
            while end < range.end {
                let word = self.0.get(end / 64).copied().unwrap_or(0);
                let same = (if value { !word } else { word } >> (end % 64)).trailing_zeros() as usize;
                let left_in_word = 64 - end % 64;
                end += same.min(left_in_word);
                if same < left_in_word {
                    break;
                }
            }
            Some((std::mem::replace(&mut start, end)..end.min(range.end), value))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_across_words_agree_with_single_bits() {
        let mut bitmap = Bitmap::default();
        bitmap.fill(3..300, true);
        bitmap.fill(60..130, false);
        let runs: Vec<_> = bitmap.runs(1..400).collect();
        assert_eq!(runs, [(1..3, false), (3..60, true), (60..130, false), (130..300, true), (300..400, false)]);
        for start in 0..320 {
            for end in start + 1..330 {
                assert_eq!(bitmap.all(start..end), (start..end).all(|bit| bitmap.get(bit)), "{start}..{end}");
            }
        }
    }
}
