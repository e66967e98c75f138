//! What holds for all outcomes together: their number, each line's, the lost elements, and a wanted outcome.

use std::ops::Range;

use itertools::Itertools;
use rangemap::RangeSet;
use serde_json::{Value, json};
use sim_launch::Buffer;
use sim_launch::data::Number;
use sim_study::explore::Caveat;
use sim_study::explore::census::{LineOutcomes, Pattern, Reach};

use super::Outcomes;
use crate::story::{self, elements};
use crate::style::{ERROR, GOOD, STRONG, grouped, joined, large, paint, runs, table};

/// Runs of elements, each with its buffer.
type Runs<'a> = Vec<(&'a Buffer, Range<u64>)>;

/// The most lines that text describes, and the most values or runs of elements that it names in a row.
const SHOWN_LINES: usize = 8;
const SHOWN_ITEMS: usize = 8;
const FATES: [&str; 3] = ["always", "sometimes", "never"];

fn listed(items: impl Iterator<Item = String>) -> String {
    let mut items = items.collect_vec();
    if let hidden @ 1.. = items.len().saturating_sub(SHOWN_ITEMS) {
        items.splice(SHOWN_ITEMS.., [format!("and {} more", grouped(hidden as u64))]);
    }
    items.join(", ")
}

impl Outcomes<'_> {
    fn describe(&self, line: &LineOutcomes) -> String {
        let place = story::locate(&self.explored.printed, &line.bytes);
        let length = place.as_ref().map_or(0, |(_, indices)| indices.end - indices.start);
        let stores =
            format!("{} {}", line.writes, if length > line.writes as u64 { "runs of stores" } else { "stores" });
        match (&line.pattern, place) {
            (Pattern::AnyNonEmptySet, _) => format!("any non-empty set of these {stores} survives"),
            (Pattern::ExactlyOne, _) => format!("exactly one of these {stores} survives"),
            (Pattern::Values(values), Some((buffer, _))) if values[0].len() == buffer.shape.scalar().bytes() => {
                let numbers = values.iter().map(|bytes| buffer.shape.scalar().read(bytes));
                match &numbers.sorted_by(|one, other| one.to_f64().total_cmp(&other.to_f64())).collect_vec()[..] {
                    [Number::Integer(first), _, .., Number::Integer(last)]
                        if last - first + 1 == values.len() as i128 =>
                    {
                        format!("it ends as any value from {first} to {last}")
                    }
                    all => format!("it ends as one of {}", listed(all.iter().map(Number::to_string))),
                }
            }
            _ if line.writes == 0 => format!("it can end in {} ways", large(&line.outcomes)),
            _ => format!("these {stores} can end in {} ways", large(&line.outcomes)),
        }
    }

    /// The runs of elements that are always, sometimes and never lost. Only full coverage shows the first and the last.
    fn fates(&self) -> Option<[Runs<'_>; 3]> {
        let exploration = &self.explored.exploration;
        exploration.caveats.iter().all(|&caveat| caveat == Caveat::Coupled).then_some(())?;
        let mut fates: [Vec<_>; 3] = Default::default();
        for buffer in &self.explored.printed {
            let (census, mut earlier) = (&exploration.census, RangeSet::new());
            for (fate, bytes) in
                fates.iter_mut().zip([&census.always_lost, &census.sometimes_lost, &exploration.contested])
            {
                let own = bytes.iter().filter_map(|bytes| Some(story::locate(std::slice::from_ref(buffer), bytes)?.1));
                for indices in RangeSet::from_iter(own) {
                    fate.extend(earlier.gaps(&indices).map(|gap| (buffer, gap)));
                    earlier.insert(indices);
                }
            }
        }
        Some(fates)
    }

    pub(super) fn census_json(&self) -> Value {
        let (census, buffers) = (&self.explored.exploration.census, &self.explored.prepared.buffers);
        let line = |line: &LineOutcomes| {
            json!({
                "elements": elements(buffers, &line.bytes), "blocks": line.blocks,
                "outcomes": line.outcomes.to_string(), "description": self.describe(line),
            })
        };
        let run = |(buffer, indices): (&Buffer, Range<u64>)| json!({"buffer": buffer.name, "start": indices.start, "end": indices.end});
        let fates =
            self.fates().map(|all| FATES.into_iter().zip(all.map(|runs| Value::from_iter(runs.into_iter().map(run)))));
        let reach = census.reach.as_ref().map(|reach| match reach {
            Reach::Possible(outcome) => joined([json!({"possible": true}), self.outcome_json(outcome)]),
            Reach::Impossible => json!({"possible": false}),
            Reach::Unknown => json!({"possible": null}),
        });
        let method = if self.is_sampled() {
            "sampled"
        } else if census.is_counted {
            "counted"
        } else {
            "searched"
        };
        let always = json!({
            "method": method, "total_outcomes": census.total.to_string(),
            "lines": census.lines.iter().map(line).collect::<Value>(), "lost": fates.map(Value::from_iter),
        });
        let bound = census.at_most.as_ref().map(|most| json!({"at_most": most.to_string()}));
        joined([always].into_iter().chain(bound).chain(reach.map(|reach| json!({"reach": reach}))))
    }

    pub(super) fn census_text(&self) -> String {
        let (lines, buffers) = (&self.explored.exploration.census.lines, &self.explored.prepared.buffers);
        let row = |line: &LineOutcomes| {
            let noun = if line.blocks.len() == 1 { "block" } else { "blocks" };
            vec![
                format!("  {}", elements(buffers, &line.bytes)),
                format!("{noun} {}", runs(&line.blocks)),
                self.describe(line),
            ]
        };
        let mut text = table(&lines.iter().take(SHOWN_LINES).map(row).collect_vec());
        if let hidden @ 1.. = lines.len().saturating_sub(SHOWN_LINES) {
            text += &format!("  ... and {} more; JSON lists them all\n", grouped(hidden as u64));
        }
        let fates = self.fates().filter(|[always, sometimes, _]| !always.is_empty() || !sometimes.is_empty());
        for (name, runs) in FATES.into_iter().zip(fates.into_iter().flatten()).filter(|it| !it.1.is_empty()) {
            text += &format!(
                "  {name} lost: {}\n",
                listed(runs.into_iter().map(|(buffer, it)| story::indexed(buffer, it)))
            );
        }
        if text.is_empty() { text } else { format!("{}\n{text}", paint(STRONG, "contested lines")) }
    }

    pub(super) fn reach_text(&self) -> String {
        match &self.explored.exploration.census.reach {
            None => String::new(),
            Some(Reach::Impossible) => paint(GOOD, "no legal timing gives the outcome that was asked for"),
            Some(Reach::Unknown) => paint(STRONG, "the outcome that was asked for was not found, and is not ruled out"),
            Some(Reach::Possible(outcome)) => format!(
                "{}\n{}  {} {}\n",
                paint(ERROR, "the outcome that was asked for is possible"),
                story::text(&outcome.story, &self.explored.prepared.buffers),
                self.terms.option("schedule"),
                outcome.schedule
            ),
        }
    }
}
