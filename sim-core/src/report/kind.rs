//! The kinds of finding that users see, allow and deny.

use serde::{Deserialize, Serialize};

use super::FindingKind;

/// The kind of any finding. [`FindingKind`] is closed, and this list can grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// One from that list.
    Engine(FindingKind),
    /// The checker reached one of its limits, so it may have missed something.
    IncompleteCheck,
    /// Operands overlap in a way that the call's reference forbids.
    OperandOverlap,
    /// A count, length, stride or offset did not fit, and wrapped.
    TruncatedValue,
    /// A kernel ends with a mode on, or relies on a mask that it never set.
    LeakedState,
    /// Part of an undefined output is still undefined at the end.
    UnwrittenOutput,
    /// Finite operands gave an infinity or a NaN that reaches GM.
    NonFinite,
    /// A copy was given a padding value that it does not use.
    IgnoredPadding,
}

impl Kind {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        use Kind::*;
        let open =
            [IncompleteCheck, OperandOverlap, TruncatedValue, LeakedState, UnwrittenOutput, NonFinite, IgnoredPadding];
        FindingKind::NAMED.into_iter().map(|(kind, _)| Engine(kind)).chain(open)
    }

    /// Its name in reports, such as `false-sharing`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Engine(kind) => kind.name(),
            Self::IncompleteCheck => "incomplete-check",
            Self::OperandOverlap => "operand-overlap",
            Self::TruncatedValue => "truncated-value",
            Self::LeakedState => "leaked-state",
            Self::UnwrittenOutput => "unwritten-output",
            Self::NonFinite => "non-finite",
            Self::IgnoredPadding => "ignored-padding",
        }
    }
}

impl From<FindingKind> for Kind {
    fn from(kind: FindingKind) -> Self {
        Self::Engine(kind)
    }
}

impl PartialEq<FindingKind> for Kind {
    fn eq(&self, other: &FindingKind) -> bool {
        *self == Self::Engine(*other)
    }
}
