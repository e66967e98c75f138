//! The findings that [`Detail`](super::Detail), which is closed, cannot describe.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sim_isa::image::Frame;

use super::{Kind, Party, Severity};

/// A rule that a kernel breaks, described by its first occurrence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// Its kind.
    pub kind: Kind,
    /// Its severity.
    pub severity: Severity,
    /// How often it occurred.
    pub count: u64,
    /// The instructions involved. Each [`Rule`] gives their order.
    pub parties: Vec<Party>,
    /// The rule.
    #[doc(hidden)]
    pub rule: Rule,
}

impl Violation {
    /// What violations of different launches have in common if they have one cause.
    #[doc(hidden)]
    pub fn cause(&self) -> ViolationCause {
        let stacks = self.parties.iter().map(|party| party.frames.clone()).collect();
        ViolationCause(self.kind, self.severity, self.rule.identity(), stacks)
    }
}

/// See [`Violation::cause`].
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ViolationCause(Kind, Severity, RuleIdentity, Vec<Vec<Frame>>);

/// A rule without the figures of one occurrence.
pub(crate) type RuleIdentity = (std::mem::Discriminant<Rule>, Option<Arc<str>>);

/// What is particular to a violation. "First" and "second" mean its parties.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// A call's declaration states the `rule`. In `found`, `<x>` and `<y>` stand for the `values`, and `<bytes>` for the
    /// party's place.
    Stated { rule: Arc<str>, found: Arc<str>, values: [i64; 2] },
    /// The party's place, which it reaches by an index or an offset, lies outside its tensor's own buffer.
    OutsideOwnBuffer,
    /// The party's place ends this many bytes past the size that its tensor was given.
    PastTensor(u64),
    /// The first makes a `TPipe` while that of the second is alive.
    SecondPipe,
    /// The first may overwrite its place. If that `holds_data`, the kernel has used it.
    ReservedArea { holds_data: bool },
    /// The party writes to the end of its memory, which the vendor keeps in mixed kernels.
    MixedReserve,
    /// The operands of an instruction break the `rule`. In `found`, `<bytes>` stands for the party's place.
    Operands { rule: Arc<str>, found: Arc<str> },
    /// The second cuts the value `given` to `kept`, which the first takes as `operand`. It may have no effect there.
    Truncated { operand: Arc<str>, given: i64, kept: i64, is_used: bool },
    /// The party means its place, but its offset has wrapped and lacks so many bytes.
    WrappedOffset(u64),
    /// The party turns on the atomic mode, or else counter mode, and the kernel ends with it on.
    ModeLeftOn { is_atomic: bool },
    /// The party works under a mask that the kernel has not set.
    InheritedMask,
    /// The first sets the cross-core flag `id` in one of the `modes`, while the second's set in the other is open.
    TwoModes { id: u8, modes: [u8; 2] },
    /// The two race, but write the same bytes.
    SameBytes,
    /// The second can overwrite what the first reads, except that the first is ahead by the order of issue.
    IssueOrder,
    /// One of the two goes past the DCache, and no `DataSyncBarrier` lies between them.
    Unfenced,
    /// The second, a store to GM, follows the first only by automatic sync.
    AutoSync,
    /// The first makes an infinity or a NaN from finite operands, and the second stores it or what comes of it.
    NonFinite,
}

impl Rule {
    pub(crate) fn identity(&self) -> RuleIdentity {
        let text = match self {
            Self::Stated { rule: text, .. } | Self::Operands { rule: text, .. } => Some(text.clone()),
            Self::Truncated { operand, .. } => Some(operand.clone()),
            _ => None,
        };
        (std::mem::discriminant(self), text)
    }
}
