//! A value together with where it came from.

use std::ops::Deref;

/// How well a number is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provenance {
    /// Stated by the vendor.
    Documented,
    /// Measured on a chip, by someone else.
    Measured,
    /// Fitted to published measurements.
    Fitted,
    /// A guess, or borrowed from another product.
    Assumed,
}

/// One number of a product.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact<T> {
    /// The number.
    pub value: T,
    /// How well it is known.
    pub provenance: Provenance,
    /// Its source, or the reason for the guess.
    pub note: String,
}

impl<T> Deref for Fact<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
