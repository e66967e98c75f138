//! Checks the state that outlives an instruction: modes that a kernel leaves on, and cross-core flags that are open.

use sim_isa::{Pipe, Site};

use super::Core;
use crate::report::{Action, FindingKind, Kind, Rule, Severity};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Modes {
    /// Where the atomic mode and counter mode were turned on, while they are.
    turned_on: [Option<Site>; 2],
    /// For each cross-core flag, the sets that this core has yet to wait for: their number, their mode, and the last.
    open: [(u32, u8, Site); 16],
    has_inherited_mask: bool,
}

impl Core {
    #[inline]
    pub(super) fn note_setting(&mut self) {
        let modes = self.control.modes();
        self.cx.is_counting = modes[1];
        for (site, is_on) in self.modes.turned_on.iter_mut().zip(modes) {
            *site = is_on.then(|| site.unwrap_or(self.hart.site()));
        }
    }

    /// Setting the mask before the first such instruction mends them all, so only that one is reported.
    pub(super) fn report_inherited_mask(&mut self) {
        if !std::mem::replace(&mut self.modes.has_inherited_mask, true) {
            self.cx.log.warn(Kind::LeakedState, self.here(), Rule::InheritedMask);
        }
    }

    pub(super) fn report_modes_left_on(&mut self) {
        // Most vector calls set the mask's mode anew, but no store clears the atomic mode.
        for (site, is_atomic) in self.modes.turned_on.into_iter().zip([true, false]) {
            let severity = if is_atomic { Severity::Error } else { Severity::Warning };
            if let Some(party) = site.map(|site| self.cx.party(Pipe::Scalar, Action::Execute, site)) {
                self.cx.log.note(Kind::LeakedState, severity, &[party], Rule::ModeLeftOn { is_atomic });
            }
        }
    }

    /// In mode 2 a set goes to other cores, so it leaves nothing open here.
    pub(super) fn note_signal(&mut self, mode: u8, id: u8) {
        let (site, (count, open_mode, earlier)) = (self.hart.site(), self.modes.open[usize::from(id)]);
        if count > 0 && open_mode != mode {
            let parties = [site, earlier].map(|site| self.cx.party(Pipe::Scalar, Action::Set, site));
            self.cx.log.note(
                FindingKind::FlagMisuse,
                Severity::Error,
                &parties,
                Rule::TwoModes { id, modes: [mode, open_mode] },
            );
        }
        if mode < 2 {
            self.modes.open[usize::from(id)] = (count.saturating_add(1), mode, site);
        }
    }

    pub(super) fn note_awaited(&mut self, id: u8) {
        let (count, ..) = &mut self.modes.open[usize::from(id)];
        *count = count.saturating_sub(1);
    }
}
