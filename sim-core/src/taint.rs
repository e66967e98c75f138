//! Where undefined bytes come from. Copying them is harmless, so they are reported only by what they come to.

use crate::log::{FindingLog, RawParty};
use crate::report::{Detail, FindingKind, Severity};

/// What is known of some undefined bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Taint {
    /// The first read of them, or of those that they were computed from.
    pub origin: RawParty,
    /// Whether that read ran past its buffer. Otherwise nothing had written its bytes.
    pub is_overrun: bool,
    pub is_computed: bool,
    /// Whether they hold the results of comparisons, so that each bit is defined or not by itself.
    pub is_bitwise: bool,
}

impl Taint {
    /// That of bytes which `origin` is the first to read.
    pub fn new(origin: RawParty) -> Self {
        Self { origin, is_overrun: false, is_computed: false, is_bitwise: false }
    }

    /// The same for bytes past a buffer.
    pub fn overrun(origin: RawParty) -> Self {
        Self { is_overrun: true, ..Self::new(origin) }
    }

    /// Whether a result that holds such bytes is wrong, and not merely padded with old ones.
    pub fn spoils(&self) -> bool {
        self.is_computed || self.is_overrun
    }

    /// Reports that they reach `outcome`.
    #[cold]
    pub fn report(&self, severity: Severity, outcome: RawParty, log: &mut FindingLog) {
        let (kind, detail) = match self.is_overrun {
            true => (FindingKind::OutOfBounds, Detail::OutsideBuffer { in_padding: false }),
            false => (FindingKind::UninitializedRead, Detail::Uninitialized),
        };
        log.note(kind, severity, &[self.origin, outcome], detail);
    }

    /// Reports that `store` puts them in GM.
    pub fn report_stored(&self, store: RawParty, log: &mut FindingLog) {
        self.report(if self.spoils() { Severity::Error } else { Severity::Warning }, store, log);
    }
}
