//! A value together with where it came from.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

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

/// One number of a product. A file writes it as `Documented(64, "where it is stated")`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Written<T>", into = "Written<T>", bound(serialize = "T: Clone + Serialize"))]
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

#[derive(Serialize, Deserialize)]
#[serde(rename = "Provenance")]
enum Written<T> {
    Documented(T, String),
    Measured(T, String),
    Fitted(T, String),
    Assumed(T, String),
}

impl<T> From<Written<T>> for Fact<T> {
    fn from(written: Written<T>) -> Self {
        let (provenance, value, note) = match written {
            Written::Documented(value, note) => (Provenance::Documented, value, note),
            Written::Measured(value, note) => (Provenance::Measured, value, note),
            Written::Fitted(value, note) => (Provenance::Fitted, value, note),
            Written::Assumed(value, note) => (Provenance::Assumed, value, note),
        };
        Self { value, provenance, note }
    }
}

impl<T> From<Fact<T>> for Written<T> {
    fn from(Fact { value, provenance, note }: Fact<T>) -> Self {
        match provenance {
            Provenance::Documented => Self::Documented(value, note),
            Provenance::Measured => Self::Measured(value, note),
            Provenance::Fitted => Self::Fitted(value, note),
            Provenance::Assumed => Self::Assumed(value, note),
        }
    }
}
