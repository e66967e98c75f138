//! The wording of findings, and its layout as a compiler error or as JSON.

mod cache;
mod calls;
mod fault;
mod json;
mod line;
mod party;
mod race;
mod snippet;
mod source;
mod sync;

use sim_core::product::Product;
use sim_core::report::{Detail, Finding};

use crate::launch::Prepared;

/// What the wording depends on besides the finding.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// A repair names only calls that it has.
    pub product: &'a Product,
    /// Whether the code is a trace, whose operations have names of their own.
    pub trace: bool,
    /// Whether automatic sync was on.
    pub auto_sync: bool,
}

/// A finding in words.
#[derive(Debug, Default)]
struct Wording {
    /// One sentence that stands alone.
    message: String,
    /// What each party did; its plain description if there is no entry.
    labels: Vec<String>,
    /// Why that goes wrong, and what happened in this run.
    notes: Vec<String>,
    /// The repair.
    help: String,
}

impl Wording {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), ..Self::default() }
    }

    fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    fn labels(self, labels: impl IntoIterator<Item = String>) -> Self {
        Self { labels: labels.into_iter().collect(), ..self }
    }
}

impl<'a> Setting<'a> {
    /// The setting of a run.
    pub fn of(run: &'a Prepared) -> Self {
        let trace = run.launches.iter().any(|launch| launch.image.target.is_none());
        Self { product: &run.product, trace, auto_sync: run.description.options.auto_sync }
    }

    /// The finding as a compiler would print it, with the source lines involved.
    pub fn text(&self, finding: &Finding) -> String {
        let finding = &source::with_buffer_names(finding);
        snippet::render(finding, &self.word(finding))
    }

    /// The finding as the JSON report holds it.
    pub fn json(&self, finding: &Finding) -> serde_json::Value {
        let finding = &source::with_buffer_names(finding);
        json::finding(finding, self.word(finding))
    }

    fn word(&self, finding: &Finding) -> Wording {
        let parties = finding.parties.as_slice();
        let mut wording = match &finding.detail {
            Detail::SharedLine { line, lines, lost_bytes, gap } => self
                .shared_line(finding, line, *gap)
                .note(line::picture(line))
                .note(line::losses(line, *lines, *lost_bytes)),
            Detail::Stale => self.stale(&parties[0], &parties[1], parties.get(2)),
            Detail::StaleFromEarlierKernel => self.stale_from_earlier_kernel(&parties[0]),
            Detail::Unflushed { barrier_only } => self.unflushed(&parties[0], parties.get(1), *barrier_only),
            Detail::Race => self.race(finding.kind, &parties[0], &parties[1]),
            Detail::Deadlock(stuck) => self.deadlock(parties, stuck),
            Detail::Timeout { limit } => sync::timeout(parties, *limit),
            Detail::SetTwice(flag) => self.set_twice(*flag),
            Detail::LeftSet(flag) => self.left_set(*flag),
            Detail::FlagOutOfRange { flag, ids } => self.flag_out_of_range(*flag, *ids),
            Detail::CounterLeft { id, left } => self.counter_left(*id, *left),
            Detail::CrossCoreUnavailable { mode, bad_pipe } => self.cross_core_unavailable(*mode, *bad_pipe),
            Detail::CounterOverflow { id, limit } => sync::counter_overflow(*id, *limit),
            Detail::OutsideBuffer { in_padding } => self.outside_buffer(&parties[0], *in_padding),
            Detail::OutsideMemory { capacity } => fault::outside_memory(&parties[0], *capacity),
            Detail::WildAddress(address) => fault::wild_address(*address),
            Detail::StackOverflow(bytes) => fault::stack_overflow(*bytes),
            Detail::Misaligned(alignment) => fault::misaligned(&parties[0], *alignment),
            Detail::Misuse { rule, memory, amount, limit } => fault::misuse(*rule, *memory, *amount, *limit),
            Detail::Truncated { asked, moved } => self.truncated(*asked, *moved),
            Detail::Uninitialized => fault::uninitialized(&parties[0]),
            Detail::Fault(fault) => fault::fault(*fault),
            Detail::NoSuchUnit => self.no_such_unit(&parties[0]),
            Detail::IllegalWord(word) => fault::illegal_word(*word),
            Detail::BadArgument(rule) => Wording::new(rule, "keep the arguments within the call's documented rules"),
            Detail::Assertion(text) => fault::assertion(text),
        };
        let described = wording.labels.len().min(parties.len());
        wording.labels.extend(parties[described..].iter().map(party::describe));
        wording
    }
}
