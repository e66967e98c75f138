//! Conflicts in the banks of UB, from an instruction's real addresses and strides.
//!
//! A group of banks serves one read and one write in a cycle, but not both in the same bank. A repeat's write meets
//! the reads of the next repeat.

use sim_isa::plan::Walk;

use crate::product::BankSpec;

const BLOCK_BYTES: u32 = 32;
/// The most groups that a product may have.
const MOST_GROUPS: usize = 64;

#[derive(Debug)]
pub(super) struct Banks {
    /// A power of two.
    groups: u32,
    /// How many consecutive blocks lie in the first bank of each group, before the second begins.
    layer_blocks: u32,
    read_write_cycles: f64,
}

impl Banks {
    pub fn new(spec: &BankSpec) -> Self {
        let layer_blocks = (*spec.groups * (*spec.bytes / BLOCK_BYTES)).max(1);
        Self { groups: *spec.groups, layer_blocks, read_write_cycles: *spec.read_write_cycles }
    }

    fn blocks(walk: &Walk, repeat: u32) -> impl Iterator<Item = u32> + use<> {
        let (first, stride) =
            (walk.start.wrapping_add(repeat * u32::from(walk.repeat_stride)), u32::from(walk.block_stride));
        let distinct = if stride == 0 { walk.blocks.min(1) } else { walk.blocks };
        (0..u32::from(distinct)).map(move |block| first.wrapping_add(block * stride))
    }

    /// The cycles of one repeat of operands that are each a run of blocks, and so are in no group twice.
    fn cycles_of_runs(&self, reads: &[Option<Walk>; 2], write: &Option<Walk>, repeat: u32, repeats: u64) -> f64 {
        let groups = |walk: &Option<Walk>, repeat: u32| {
            let Some(walk) = walk else { return 0 };
            let first = walk.start.wrapping_add(repeat * u32::from(walk.repeat_stride)) & (self.groups - 1);
            let run = ((1u128 << walk.blocks) - 1) << first;
            (run | run >> self.groups) & ((1 << self.groups) - 1)
        };
        let (read, written) = (reads.each_ref().map(|walk| groups(walk, repeat + 1)), groups(write, repeat));
        let layer = |walk: &Option<Walk>| walk.map(|walk| walk.start / self.layer_blocks);
        let collides = (0..2).any(|source| read[source] & written != 0 && layer(&reads[source]) == layer(write));
        let cycles: f64 = if read[0] & read[1] != 0 { 2.0 } else { 1.0 };
        cycles.max(if collides && repeats > 1 { self.read_write_cycles } else { 1.0 })
    }

    /// The mean cycles for which the banks hold up one repeat.
    pub fn cycles_per_repeat(&self, reads: &[Option<Walk>; 2], write: &Option<Walk>, repeats: u64) -> f64 {
        // An operand that is named twice is read once.
        let reads = [reads[0], reads[1].filter(|_| reads[0] != reads[1])];
        let strides =
            reads.iter().chain([write]).flatten().fold(self.groups, |bits, walk| bits | u32::from(walk.repeat_stride));
        let period = repeats.clamp(1, (self.groups >> strides.trailing_zeros()).into()) as u32;
        if reads
            .iter()
            .chain([write])
            .flatten()
            .all(|walk| walk.block_stride == 1 && u32::from(walk.blocks) <= self.groups)
        {
            let cycles = (0..period).map(|repeat| self.cycles_of_runs(&reads, write, repeat, repeats));
            return cycles.sum::<f64>() / f64::from(period);
        }
        let group = |block: u32| (block & (self.groups - 1)) as usize;
        let cycles = |repeat: u32| {
            let (mut read, mut written, mut most) = ([0u8; MOST_GROUPS], [0u8; MOST_GROUPS], 1);
            let mut count = |counts: &mut [u8; MOST_GROUPS], block| {
                counts[group(block)] = counts[group(block)].saturating_add(1);
                most = most.max(counts[group(block)]);
            };
            let (mut written_groups, mut collides) = (0u64, false);
            for block in write.iter().flat_map(|walk| Self::blocks(walk, repeat)) {
                count(&mut written, block);
                written_groups |= 1 << group(block);
            }
            for walk in reads.iter().flatten() {
                let same_layer =
                    write.is_some_and(|write| write.start / self.layer_blocks == walk.start / self.layer_blocks);
                for block in Self::blocks(walk, repeat + 1) {
                    count(&mut read, block);
                    collides |= same_layer && written_groups >> group(block) & 1 != 0;
                }
            }
            f64::from(most).max(if collides && repeats > 1 { self.read_write_cycles } else { 1.0 })
        };
        (0..period).map(cycles).sum::<f64>() / f64::from(period)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documented_layouts_cost_what_the_manual_says() {
        let banks = Banks { groups: 16, layer_blocks: 2048, read_write_cycles: 1.8 };
        let walk = |address: u32, block_stride, repeat_stride| {
            Some(Walk { start: address / 32, block_stride, repeat_stride, blocks: 8 })
        };
        let add = |a, b, sum| banks.cycles_per_repeat(&[walk(a, 1, 8), walk(b, 1, 8)], &walk(sum, 1, 8), 64);
        assert_eq!([add(0, 0x10100, 0x20000), add(0, 0x10100, 0x4000), add(0, 0x10100, 0x10100)], [1.0; 3]);
        assert_eq!([add(0, 0x4000, 0x10000), add(0, 0x10100, 0x4020)], [2.0, 1.8]);
        let strided = |stride| banks.cycles_per_repeat(&[walk(0, stride, 1), None], &walk(0x20000, 1, 8), 16);
        assert_eq!([strided(16), strided(8), strided(17)], [8.0, 4.0, 1.0]);
    }
}
