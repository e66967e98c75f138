//! The outcomes of `explore`, as text and JSON.

use std::ops::Range;

use serde_json::{Value, json};
use sim_study::explore::{Caveat, Exploration, Outcome};

use super::finding::Setting;
use super::json::{SCHEMA, number};
use super::story::{self, elements};
use super::style::{ERROR, FAINT, GOOD, STRONG, counted, grouped, paint, table};
use crate::data::Number;
use crate::launch::{Buffer, Prepared};

/// The most outcomes that text lists, and how many of them get their story.
const SHOWN_OUTCOMES: usize = 64;
const SHOWN_STORIES: usize = 8;
/// The most elements of an outcome that text shows.
const SHOWN_ELEMENTS: usize = 48;
/// The most rows of the table of losses.
const SHOWN_LOSSES: usize = 32;
const BAR_WIDTH: f64 = 30.0;

/// An exploration, with what gives names to its addresses.
pub struct Explored<'a> {
    /// What was explored.
    pub run: &'a Prepared,
    /// The buffers that make up an outcome.
    pub observed: &'a [Buffer],
    /// The result.
    pub exploration: Exploration,
    /// How long it took on the host.
    pub simulate_s: f64,
}

fn reason(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::Sampled => "timings were sampled, not searched",
        Caveat::OutOfTime => "the search ran out of time; raise --max-seconds, use fewer blocks, or sample with --runs",
        Caveat::OutOfMemory => {
            "the search ran out of memory; raise --max-memory, use fewer blocks, or sample with --runs"
        }
        Caveat::PipeRace => "pipes race, and the search does not vary the order inside a core",
        Caveat::TornCopy => "a copy of several lines races, and the search moves each copy whole",
        Caveat::Stopped => "a fault or the cycle limit stopped the launch, and the search does not vary when",
        Caveat::InheritedCaches => {
            "blocks inherit each other's caches, and the search does not vary which follows which"
        }
        Caveat::ReadsClock => "the kernel can read the clock, which the search ignores",
        _ => "the search does not vary everything that this launch depends on",
    }
}

fn bar(share: f64) -> String {
    "█".repeat((share * BAR_WIDTH).ceil() as usize)
}

impl Explored<'_> {
    fn is_sampled(&self) -> bool {
        self.exploration.caveats.contains(&Caveat::Sampled)
    }

    fn numbers(&self, outcome: &Outcome, buffer: usize) -> Vec<Number> {
        self.observed[buffer].shape.scalar().read_all(&outcome.contents[buffer]).collect()
    }

    /// Each buffer's elements that a write-back erased in some runs, with the share of those runs.
    fn losses(&self) -> impl Iterator<Item = (&Buffer, Range<u64>, f64)> {
        self.exploration.losses.iter().filter_map(|(bytes, runs)| {
            let (buffer, indices) = story::locate(&self.run.buffers, bytes)?;
            Some((buffer, indices, *runs as f64 / self.exploration.states as f64))
        })
    }

    /// For each number of elements, how many runs lost so many. Empty if none lost any.
    fn losses_per_run(&self) -> Vec<(usize, u64)> {
        let mut runs = std::collections::BTreeMap::new();
        let at_risk: u64 = self.losses().map(|(_, indices, _)| indices.end - indices.start).sum();
        for outcome in self.exploration.outcomes.iter().filter(|_| at_risk > 0) {
            let lost = outcome.lost.iter().filter_map(|bytes| story::locate(&self.run.buffers, bytes));
            *runs.entry(lost.map(|(_, indices)| (indices.end - indices.start) as usize).sum()).or_default() +=
                outcome.count;
        }
        runs.into_iter().collect()
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let (exploration, setting) = (&self.exploration, Setting::of(self.run));
        let outcome = |outcome: &Outcome| {
            let values = |index| self.numbers(outcome, index).into_iter().map(number).collect::<Value>();
            let buffers: Value =
                self.observed.iter().enumerate().map(|(index, it)| (it.name.as_str(), values(index))).collect();
            json!({
                "buffers": buffers, "schedule": outcome.schedule.to_string(), "count": outcome.count,
                "completed": outcome.completed, "story": story::json(&outcome.story, &self.run.buffers),
            })
        };
        let losses = self.losses().flat_map(|(buffer, indices, chance)| {
            indices.map(move |index| json!({"buffer": buffer.name, "index": index, "chance": chance}))
        });
        json!({
            "schema": SCHEMA,
            "product": self.run.product.name,
            "exhaustive": exploration.is_exhaustive(),
            "notes": self.notes(),
            if self.is_sampled() { "runs" } else { "states" }: exploration.states,
            "contested": exploration.contested.iter().map(|bytes| elements(&self.run.buffers, bytes)).collect::<Value>(),
            "outcomes": exploration.outcomes.iter().map(outcome).collect::<Value>(),
            "losses": losses.collect::<Value>(),
            "findings": exploration.findings.iter().map(|finding| setting.json(finding)).collect::<Value>(),
            "host": {"compile_s": self.run.compile_s, "simulate_s": self.simulate_s},
        })
    }

    /// The findings, the outcomes and the verdict.
    pub fn text(&self) -> String {
        let setting = Setting::of(self.run);
        let mut parts: Vec<_> = self.exploration.findings.iter().map(|finding| setting.text(finding)).collect();
        parts.extend([self.outcomes(), self.loss_tables(), self.verdict()]);
        parts.retain(|part| !part.is_empty());
        parts.iter().map(|part| part.trim_end().to_owned() + "\n").collect::<Vec<_>>().join("\n")
    }

    /// For each observed buffer, the stretch of elements in which outcomes differ; all of it if it is short.
    fn shown(&self) -> Vec<(usize, Range<usize>)> {
        let outcomes = &self.exploration.outcomes;
        let stretch = |(index, buffer): (usize, &Buffer)| {
            let (size, length) = (buffer.shape.scalar().bytes(), buffer.shape.length() as usize);
            let element = |outcome: &'_ Outcome, at: usize| outcome.contents[index][at * size..][..size].to_vec();
            let varies = |&at: &usize| outcomes.iter().any(|outcome| element(outcome, at) != element(&outcomes[0], at));
            match (0..length).find(varies) {
                Some(first) => Some((index, first..(first..length.min(first + SHOWN_ELEMENTS)).rfind(varies)? + 1)),
                None => (outcomes.len() == 1).then(|| (index, 0..length.min(SHOWN_ELEMENTS))),
            }
        };
        self.observed.iter().enumerate().filter_map(stretch).collect()
    }

    fn outcomes(&self) -> String {
        let (outcomes, shown) = (&self.exploration.outcomes, self.shown());
        let listed = if self.is_sampled() { SHOWN_STORIES } else { SHOWN_OUTCOMES };
        let mut text = String::new();
        for (outcome, number) in outcomes.iter().take(listed).zip(1..) {
            let values = shown.iter().map(|(buffer, range)| {
                let cells: Vec<_> =
                    self.numbers(outcome, *buffer)[range.clone()].iter().map(Number::to_string).collect();
                format!("{}[{range:?}] = [{}]", self.observed[*buffer].name, cells.join(", "))
            });
            let share = 100.0 * outcome.count as f64 / self.exploration.states as f64;
            let share = if self.is_sampled() { format!(" ({share:.1}% of runs)") } else { String::new() };
            let stuck =
                if outcome.completed { String::new() } else { format!("  {}", paint(ERROR, "does not finish")) };
            let title = paint(STRONG, format!("outcome {number}"));
            text += &format!("{title}{share}: {}{stuck}\n", values.collect::<Vec<_>>().join("  "));
            if outcomes.len() <= SHOWN_STORIES && outcomes.len() > 1 {
                text += &story::text(&outcome.story, &self.run.buffers);
            }
            text += &format!("  {}\n", paint(FAINT, format!("--schedule {}", outcome.schedule)));
        }
        match outcomes.len().saturating_sub(listed) {
            0 => text,
            hidden => text + &format!("... and {} more; --json lists them all\n", grouped(hidden as u64)),
        }
    }

    fn loss_tables(&self) -> String {
        let histogram = self.losses_per_run();
        if histogram.is_empty() {
            return String::new();
        }
        let row = |name: String, share: f64| vec![format!("  {name}"), format!("{:5.1}%", 100.0 * share), bar(share)];
        let per_run =
            histogram.iter().map(|&(lost, runs)| row(lost.to_string(), runs as f64 / self.exploration.states as f64));
        let chances = self
            .losses()
            .take(SHOWN_LOSSES)
            .map(|(buffer, indices, chance)| row(story::indexed(buffer, indices), chance));
        let more = if self.losses().count() > SHOWN_LOSSES { "  ... --json lists them all\n" } else { "" };
        format!(
            "{}\n{}\n{}\n{}{more}",
            paint(STRONG, "elements lost in a run"),
            table(&per_run.collect::<Vec<_>>()),
            paint(STRONG, "chance of being lost"),
            table(&chances.collect::<Vec<_>>())
        )
    }

    fn notes(&self) -> Vec<String> {
        let caveats = self.exploration.caveats.iter().map(|&caveat| reason(caveat).to_string());
        caveats.chain(self.run.notes.clone()).collect()
    }

    fn verdict(&self) -> String {
        let exploration = &self.exploration;
        let effort = counted(exploration.states, if self.is_sampled() { "run" } else { "state" });
        let outcomes = counted(exploration.outcomes.len() as u64, "outcome");
        let notes = self.notes().into_iter().map(|note| paint(FAINT, format!("note: {note}")) + "\n");
        let mut text: String = notes.collect();
        if exploration.outcomes.len() > SHOWN_STORIES && !self.is_sampled() {
            text += &(paint(FAINT, "note: `aicsim run --schedule TOKEN` tells how an outcome comes about") + "\n");
        }
        let style = if exploration.outcomes.len() == 1 && exploration.is_exhaustive() { GOOD } else { STRONG };
        let coverage = if exploration.is_exhaustive() { "exhaustive" } else { "not exhaustive" };
        text + &paint(style, format!("{outcomes} from {effort}, {coverage}"))
    }
}
