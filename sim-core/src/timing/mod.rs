//! How long things take. Every number comes from the product.

mod banks;
mod fabric;
mod scalar;
mod server;
mod work;

pub(crate) use fabric::{Demand, Fabric};
pub(crate) use scalar::predecode;
pub(crate) use work::{Cost, Costs};

/// A number below `bound` that depends only on `seed` and `draw`.
pub(crate) fn jitter(seed: u64, draw: u64, bound: u32) -> u64 {
    let bits = xxhash_rust::xxh3::xxh3_64_with_seed(&draw.to_le_bytes(), seed);
    ((bits >> 32) * u64::from(bound)) >> 32
}
