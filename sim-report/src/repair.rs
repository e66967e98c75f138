//! The patches of `repair`, as text and JSON.

use itertools::Itertools;
use serde_json::{Value, json};
use sim_launch::repair::{Offer, Remedy, Repaired};

use crate::finding::Context;
use crate::json::SCHEMA;
use crate::notes;
use crate::style::{ADDED, ERROR, FAINT, GOOD, REMOVED, STRONG, counted, grouped, paint, paragraphs};
use crate::terms::Terms;

/// The report of a repair.
pub struct Repairs<'a> {
    pub repaired: &'a Repaired,
    /// Whether the first patch has been applied.
    pub is_written: bool,
    pub terms: Terms,
}

fn words(remedy: Remedy) -> String {
    let extent = |is_whole| if is_whole { "the DCache" } else { "the line" };
    match remedy {
        Remedy::BypassStore => "store past the DCache".to_owned(),
        Remedy::BypassLoad => "load past the DCache".to_owned(),
        Remedy::DmaStore => "store by DMA".to_owned(),
        Remedy::AtomicAdd => "add atomically by DMA".to_owned(),
        Remedy::Publish { is_whole } => format!("flush {} after the store", extent(is_whole)),
        Remedy::Refresh { is_whole } => format!("flush {} before the access", extent(is_whole)),
        Remedy::DataBarrier => "wait with a DataSyncBarrier".to_owned(),
        Remedy::Flag(from, to) => format!("wait for a flag {}_{}", from.api_name(), to.api_name()),
        Remedy::PipeBarrier(pipe) => format!("add a PipeBarrier<PIPE_{}>", pipe.map_or("ALL", |pipe| pipe.api_name())),
        _ => "change the kernel".to_owned(),
    }
}

fn title(offer: &Offer) -> String {
    let once = |&remedy: &Remedy| match offer.remedies.iter().filter(|&&other| other == remedy).count() {
        1 => words(remedy),
        times => format!("{} in {times} places", words(remedy)),
    };
    offer.remedies.iter().unique().map(once).join(", ")
}

/// What it was held to.
fn assurance(offer: &Offer) -> String {
    let launches = match (offer.tried, offer.is_exhaustive) {
        (1, true) => "no errors in this launch".to_owned(),
        (tried, true) => format!("no errors in any of the {} launches", grouped(tried)),
        (tried, false) => format!("no errors in a sample of {} launches", grouped(tried)),
    };
    let placement = if offer.is_safe_anywhere {
        "safe wherever the buffers start"
    } else {
        "safe only while the buffers start on a line"
    };
    let values = if offer.is_compared { "; the same results as on coherent caches" } else { "" };
    format!("{launches}; {placement}{values}")
}

fn coloured(diff: &str) -> String {
    let line = |line: &str| match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', ..] => paint(FAINT, line),
        [b'+', ..] => paint(ADDED, line),
        [b'-', ..] => paint(REMOVED, line),
        _ => line.to_owned(),
    };
    diff.lines().map(line).join("\n")
}

impl Repairs<'_> {
    fn notes(&self) -> Vec<String> {
        let (Repaired { timed_at, left, offers, prepared, .. }, terms) = (self.repaired, self.terms);
        let kinds = left.iter().map(|finding| finding.kind.name()).unique().join(", ");
        let values = timed_at.iter().map(|(name, value)| format!("{name}={value}")).join(", ");
        let notes = [
            (!left.is_empty()).then(|| {
                format!("no patch removes {kinds}; mend that by hand, or set it aside with {}", terms.option("allow"))
            }),
            self.repaired
                .is_out_of_time
                .then(|| format!("the time ran out; raise {} for more patches", terms.option("max_seconds"))),
            (!offers.is_empty() && !timed_at.is_empty()).then(|| format!("times are for {values}")),
            (!offers.is_empty() && !prepared.product.is_calibrated()).then(|| notes::trust(&prepared.product)),
        ];
        notes.into_iter().flatten().chain(notes::of_launches(prepared, terms)).collect()
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let (repaired, context) = (self.repaired, Context::of(&self.repaired.prepared, self.terms));
        let offer = |offer: &Offer| {
            json!({
                "title": title(offer), "patch": offer.patch.diff(), "time_us": offer.time_us,
                "files": offer.patch.files().iter().map(|path| path.display().to_string()).collect::<Value>(),
                "tried": offer.tried, "exhaustive": offer.is_exhaustive,
                "safe_at_any_placement": offer.is_safe_anywhere, "values_compared": offer.is_compared,
            })
        };
        json!({
            "schema": SCHEMA, "product": repaired.prepared.product.name, "time_us": repaired.time_us,
            "timed_at": repaired.timed_at.iter().cloned().collect::<Value>(),
            "findings": repaired.findings.iter().map(|finding| context.json(finding)).collect::<Value>(),
            "repairs": repaired.offers.iter().map(offer).collect::<Value>(),
            "left": repaired.left.iter().map(|finding| finding.kind.name()).unique().collect::<Value>(),
            "candidates": repaired.candidates, "written": self.is_written, "notes": self.notes(),
        })
    }

    /// The findings, the patches and the verdict.
    pub fn text(&self) -> String {
        let (repaired, context) = (self.repaired, Context::of(&self.repaired.prepared, self.terms));
        let mut parts = Vec::from_iter(repaired.findings.iter().map(|finding| context.text(finding)));
        for (offer, number) in repaired.offers.iter().zip(1..) {
            let heading = paint(STRONG, format!("repair {number}: {}, {:.2} us", title(offer), offer.time_us));
            parts.push(format!("{heading}\n{}\n{}", paint(FAINT, assurance(offer)), coloured(&offer.patch.diff())));
        }
        let (count, before) = (counted(repaired.offers.len() as u64, "repair"), repaired.time_us);
        let verdict = match repaired.offers.first() {
            Some(first) if self.is_written => paint(
                GOOD,
                format!("wrote repair 1 to {}", first.patch.files().iter().map(|path| path.display()).join(", ")),
            ),
            Some(_) => paint(
                STRONG,
                format!(
                    "{count} of a kernel that takes {before:.2} us; {} applies the first",
                    self.terms.option("write")
                ),
            ),
            None if repaired.has_errors => {
                paint(ERROR, format!("no repair was found; {} tried", counted(repaired.candidates, "candidate")))
            }
            None if repaired.findings.is_empty() => paint(GOOD, "no findings, so nothing to repair"),
            None => paint(GOOD, "no errors, and no repair for the warnings"),
        };
        parts.push(notes::text(&self.notes()) + &verdict);
        paragraphs(&parts)
    }
}
