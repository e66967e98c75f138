//! The sizes at which kernels tend to go wrong.

use std::collections::BTreeSet;

use sim_core::product::Product;
use sim_isa::Memory;

use super::Domain;

/// How many elements a block of 32 bytes, a line or a repeat can hold.
const UNITS: [i64; 7] = [4, 8, 16, 32, 64, 128, 256];
/// The most repeats of an instruction, and the most blocks of a copy.
const COUNTS: [i64; 2] = [255, 4095];

/// The sizes that mean something to `product`, or to a kernel that was given the `numbers`, such as a tile's size.
pub fn landmarks(product: &Product, numbers: impl IntoIterator<Item = i64>) -> BTreeSet<i64> {
    let cores = Vec::from_iter(product.cores.values().map(|cores| i64::from(*cores.count)));
    let in_units = COUNTS.iter().chain(&cores).flat_map(|count| UNITS.map(|unit| count * unit));
    let multiples =
        numbers.into_iter().flat_map(|it| [1, 2].iter().chain(&cores).filter_map(move |by| it.checked_mul(*by)));
    let of_ub = [2, 4, 8, 12].map(|bytes| i64::from(product.memory_bytes(Memory::Ub)) / bytes);
    let powers = (0..63).map(|exponent| 1 << exponent);
    powers.chain(COUNTS).chain(cores.iter().copied()).chain(in_units).chain(multiples).chain(of_ub).chain([0]).collect()
}

/// The ranks of the values of `domain` that are at or beside a landmark, or an end of one of its ranges.
pub(super) fn edges(domain: &Domain, landmarks: &BTreeSet<i64>) -> Vec<u64> {
    let ranks = landmarks.iter().map(|&value| domain.rank_from(value)).chain(domain.ends());
    let around = ranks.flat_map(|rank| rank.saturating_sub(1)..=(rank + 1).min(domain.count() - 1));
    BTreeSet::from_iter(around).into_iter().collect()
}
