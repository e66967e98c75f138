//! Judges what the headers' probes tell.

use sim_cache::Region;
use sim_isa::address::unmarked;
use sim_isa::scalar::{Probe, ProbeKind};
use sim_isa::{Memory, Pipe, Site, system};

use super::context::Context;
use super::local::View;
use crate::log::LocalBuffer;
use crate::report::{Action, FindingKind, Kind, Rule, Severity};

impl Context {
    /// Takes note of `probe`, and says whether that is all that it needs.
    #[inline(always)]
    pub fn passes(&mut self, probe: Probe) -> bool {
        match probe.kind {
            ProbeKind::Operand => {
                self.local.views.declare(View(probe));
                true
            }
            ProbeKind::Load | ProbeKind::Store => View(probe).starts_inside(),
            ProbeKind::Rule => probe.values[0] == 0,
            ProbeKind::MaskRule => probe.values[0] == 0 || self.is_counting,
            ProbeKind::Narrowed => probe.values[0] == probe.values[1] && self.wraps.is_idle(),
            ProbeKind::Delivered => self.wraps.is_idle(),
            _ => false,
        }
    }

    /// Judges a probe that has not passed.
    #[inline(never)]
    pub fn judge(&mut self, probe: Probe, site: Site) {
        let [first, second, third] = probe.values;
        let here = self.party(Pipe::Scalar, Action::Execute, site);
        match probe.kind {
            ProbeKind::Rule | ProbeKind::MaskRule | ProbeKind::Narrowed | ProbeKind::Delivered => {
                _ = self.judge_by_text(probe, site)
            }
            ProbeKind::Operand | ProbeKind::Tolerated | ProbeKind::Serves => {}
            ProbeKind::Load | ProbeKind::Store => {
                let (view, bytes) = (View(probe), probe.element().map_or(1, |element| element.bytes().max(1) as u64));
                let action = if probe.kind == ProbeKind::Load { Action::Load } else { Action::Store };
                self.report_stray(&view, &Region::new(view.address(), bytes), self.party(Pipe::Scalar, action, site));
            }
            ProbeKind::PoolBuffer => {
                for index in 0..u64::from(third as u8) {
                    self.local.buffers.declare_pooled(first.wrapping_add(index.wrapping_mul(second)), second, site);
                }
            }
            ProbeKind::PipeOpened => {
                if let Some((_, made)) = self.local.open_pipe.replace((first, site)).filter(|open| open.0 != first) {
                    let parties = [here, self.party(Pipe::Scalar, Action::Execute, made)];
                    self.log.note(FindingKind::BufferMisuse, Severity::Warning, &parties, Rule::SecondPipe);
                    self.local.rival_pipes = Some(parties);
                }
            }
            ProbeKind::PipeClosed => {
                self.local.open_pipe.take_if(|open| open.0 == first);
                self.local.rival_pipes = None;
            }
            ProbeKind::Reserve => {
                let Some((memory, offset)) = Memory::of_local(first).filter(|_| second > 0) else { return };
                let holds_data = self.local.written_to[memory as usize] > offset;
                if holds_data || self.local.buffers.at(first).is_some() {
                    let severity = if holds_data { Severity::Error } else { Severity::Warning };
                    let party = here.at(self.local.place(&Region::new(first, second)));
                    self.log.note(FindingKind::BufferMisuse, severity, &[party], Rule::ReservedArea { holds_data });
                }
            }
        }
    }

    /// Takes the headers' word for a buffer, or with no owner that its bytes are free again.
    pub fn declare_buffer(&mut self, system::LocalBuffer { address, bytes, owner }: system::LocalBuffer, site: Site) {
        let (address, is_taken) = (unmarked(address), owner != u64::from(u32::MAX));
        if let Some(parties) = self.local.rival_pipes.filter(|_| is_taken && self.local.buffers.at(address).is_some()) {
            self.log.note(FindingKind::BufferMisuse, Severity::Error, &parties, Rule::SecondPipe);
        }
        self.local.buffers.declare(LocalBuffer { address, bytes, site, element: None }, is_taken);
    }

    /// `None` if the image has no text for `probe`.
    fn judge_by_text(&mut self, probe: Probe, site: Site) -> Option<()> {
        let setup = self.setup.clone();
        let text = setup.launch.image.program(setup.kind)?.rules().get(&site.pc)?;
        let ([first, x, y], mut party) = (probe.values, self.party(Pipe::Scalar, Action::Execute, site));
        match &text[..] {
            [flow, bits, is_brief] => self.wraps.narrow(
                site,
                flow,
                first,
                bits.parse().ok().filter(|bits| (1..64).contains(bits))?,
                &**is_brief == "true",
            ),
            [flow, operand] => self.deliver(site, flow, operand, first),
            [kind, severity, rule, found] => {
                let kind = Kind::all().find(|known| known.name() == &**kind)?;
                let severity = if &**severity == "error" { Severity::Error } else { Severity::Warning };
                if found.contains("<bytes>") {
                    party = party.at(self.local.place(&Region::new(unmarked(x), y)));
                }
                let rule = Rule::Stated { rule: rule.clone(), found: found.clone(), values: [x as i64, y as i64] };
                self.log.note(kind, severity, &[party], rule);
            }
            _ => {}
        }
        Some(())
    }
}
