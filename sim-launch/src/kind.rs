//! The kinds of finding that users see, allow and deny.

use serde::{Deserialize, Serialize};
use sim_core::report::FindingKind;

/// The kind of a [`Finding`](crate::Finding). The engine's own list is closed, and this one can grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// One from that list.
    Engine(FindingKind),
    /// The checker reached one of its limits, so it may have missed something.
    IncompleteCheck,
}

impl Kind {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        FindingKind::NAMED.into_iter().map(|(kind, _)| Self::Engine(kind)).chain([Self::IncompleteCheck])
    }

    /// Its name in reports, such as `false-sharing`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Engine(kind) => kind.name(),
            Self::IncompleteCheck => "incomplete-check",
        }
    }
}

impl PartialEq<FindingKind> for Kind {
    fn eq(&self, other: &FindingKind) -> bool {
        *self == Self::Engine(*other)
    }
}
