//! One bit for each byte of a memory.

use std::ops::Range;

/// Bits beyond its end are clear.
#[derive(Clone, Debug, Default)]
pub(super) struct Bitmap {
    words: Vec<u64>,
    /// Bits that are all set. It soon covers the buffers of a loop, whose words then stay out of the host's cache.
    pub solid: Range<usize>,
}

/// The first and last words of a range that is not empty, each with the bits that the range has in it.
#[inline]
fn ends(range: &Range<usize>) -> ((usize, u64), (usize, u64)) {
    let (first, last) = (range.start / 64, (range.end - 1) / 64);
    let (head, tail) = (u64::MAX << (range.start % 64), u64::MAX >> (63 - (range.end - 1) % 64));
    if first == last { ((first, head & tail), (last, head & tail)) } else { ((first, head), (last, tail)) }
}

/// A long run of set bits, given that `solid` was one before `filled` took `value`.
#[inline]
fn solid_after(solid: Range<usize>, filled: Range<usize>, value: bool) -> Range<usize> {
    let longer = |a, b| std::cmp::max_by_key(a, b, Range::len);
    if !value {
        longer(solid.start..solid.end.min(filled.start), solid.start.max(filled.end)..solid.end)
    } else if filled.start <= solid.end && solid.start <= filled.end && !solid.is_empty() {
        solid.start.min(filled.start)..solid.end.max(filled.end)
    } else {
        longer(filled, solid)
    }
}

impl Bitmap {
    #[inline]
    fn is_solid(&self, range: &Range<usize>) -> bool {
        self.solid.start <= range.start && range.end <= self.solid.end
    }

    #[inline]
    pub fn all(&self, range: Range<usize>) -> bool {
        if self.is_solid(&range) {
            return true;
        }
        let ((first, head), (last, tail)) = ends(&range);
        last < self.words.len()
            && self.words[first] & head == head
            && (first == last
                || self.words[last] & tail == tail
                    && self.words[first + 1..last].iter().fold(u64::MAX, |all, word| all & word) == u64::MAX)
    }

    #[inline]
    pub fn get(&self, bit: usize) -> bool {
        self.words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 != 0)
    }

    #[inline]
    pub fn fill(&mut self, range: Range<usize>, value: bool) {
        if value && self.is_solid(&range) {
            return;
        }
        self.solid = solid_after(self.solid.clone(), range.clone(), value);
        let ((first, head), (last, tail)) = ends(&range);
        if last >= self.words.len() {
            self.words.resize(last + 1, 0);
        }
        let bits = if value { u64::MAX } else { 0 };
        self.words[first] = self.words[first] & !head | bits & head;
        if first < last {
            self.words[last] = self.words[last] & !tail | bits & tail;
            self.words[first + 1..last].fill(bits);
        }
    }

    /// `range` cut at each change of value.
    pub fn runs(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, bool)> {
        let mut start = range.start;
        std::iter::from_fn(move || {
            let (value, mut end) = ((start < range.end).then(|| self.get(start))?, start);
            while end < range.end {
                let word = self.words.get(end / 64).copied().unwrap_or(0);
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
    fn any_three_fills_agree_with_a_plain_array() {
        let ranges = || (0..5).flat_map(|start| (start + 1..6).map(move |end| start * 40..end * 40));
        let fills = || ranges().flat_map(|range| [(range.clone(), false), (range, true)]);
        for steps in fills().flat_map(|a| fills().map(move |b| [a.clone(), b])) {
            for last in fills() {
                let (mut bitmap, mut plain) = (Bitmap::default(), [false; 200]);
                for (range, value) in steps.iter().cloned().chain([last]) {
                    bitmap.fill(range.clone(), value);
                    plain[range].fill(value);
                }
                assert!(ranges().all(|range| bitmap.all(range.clone()) != plain[range].contains(&false)));
            }
        }
    }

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
