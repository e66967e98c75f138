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
    /// The value `given` wraps to `kept` on its way to `operand`.
    Truncated { operand: Arc<str>, given: i64, kept: i64 },
}

impl Rule {
    pub(crate) fn identity(&self) -> RuleIdentity {
        let text = match self {
            Self::Stated { rule: text, .. } | Self::Truncated { operand: text, .. } => Some(text.clone()),
            _ => None,
        };
        (std::mem::discriminant(self), text)
    }
}
