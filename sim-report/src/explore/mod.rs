//! The outcomes of `explore`, as text and JSON.

mod census;
mod chances;

use std::ops::Range;

use serde_json::{Value, json};
use sim_launch::Buffer;
use sim_launch::data::Number;
use sim_launch::study::Explored;
use sim_study::explore::census::{Chance, Obstacle};
use sim_study::explore::{Caveat, Exploration, Outcome};

use crate::finding::Context;
use crate::json::{self, SCHEMA, number};
use crate::story::{self, elements};
use crate::style::{ERROR, FAINT, GOOD, STRONG, counted, grouped, interval, joined, large, paint, paragraphs};
use crate::terms::Terms;
use crate::{notes, values};

/// The most outcomes that text lists, how many it shows of a longer list, and the most that get their stories.
const SHOWN_OUTCOMES: usize = 64;
const EXAMPLES: usize = 2;
const SHOWN_STORIES: usize = 8;
/// The most elements of an outcome that text shows.
const SHOWN_ELEMENTS: usize = 48;

/// The report of an exploration.
pub struct Outcomes<'a> {
    pub explored: &'a Explored,
    pub terms: Terms,
}

fn reason(caveat: Caveat, terms: Terms) -> String {
    let ran_out = |what, limit| {
        let (limit, runs) = (terms.option(limit), terms.option("runs"));
        format!("the search ran out of {what}; raise {limit}, use fewer blocks, or sample with {runs}")
    };
    let reason = match caveat {
        Caveat::Sampled => "timings were sampled, not searched",
        Caveat::OutOfTime => &ran_out("time", "max_seconds"),
        Caveat::OutOfMemory => &ran_out("memory", "max_memory"),
        Caveat::PipeRace => "pipes race, and the search does not vary the order inside a core",
        Caveat::TornCopy => "a copy of several lines races, and the search moves each copy whole",
        Caveat::Stopped => "a fault or the cycle limit stopped the launch, and the search does not vary when",
        Caveat::InheritedCaches => {
            "blocks inherit each other's caches, and the search does not vary which follows which"
        }
        Caveat::ReadsClock => "the kernel can read the clock, which the search ignores",
        Caveat::Coupled => "lines constrain each other's outcomes, and are too large to be counted together",
        _ => "the search does not vary everything that this launch depends on",
    };
    reason.to_owned()
}

fn why_not_counted(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Steered => "a contested value decides more than what is stored back in its place",
        Obstacle::Values => "a block can read too many combinations of contested values",
        Obstacle::Queues => "blocks that meet wait for a core, or a contested copy holds up others",
        Obstacle::Freedom => "lines can leave their caches at any time, or stay there between launches",
        Obstacle::Unfinished => "the launch does not run to its end",
        Obstacle::TooLarge => "there are too many contested accesses, or too little time",
    }
}

impl Outcomes<'_> {
    fn is_sampled(&self) -> bool {
        self.explored.exploration.caveats.contains(&Caveat::Sampled)
    }

    fn numbers(&self, outcome: &Outcome, buffer: usize) -> Vec<Number> {
        self.explored.printed[buffer].shape.scalar().read_all(&outcome.contents[buffer]).collect()
    }

    fn outcome_json(&self, outcome: &Outcome) -> Value {
        let values = |index| self.numbers(outcome, index).into_iter().map(number).collect::<Value>();
        let buffers: Value =
            self.explored.printed.iter().enumerate().map(|(index, it)| (it.name.as_str(), values(index))).collect();
        json!({
            "buffers": buffers, "schedule": outcome.schedule.to_string(), "count": outcome.count,
            "completed": outcome.completed, "story": story::json(&outcome.story, &self.explored.prepared.buffers),
        })
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let (exploration, context) = (&self.explored.exploration, Context::of(&self.explored.prepared, self.terms));
        let outcome = |(outcome, checks): (&Outcome, &Vec<_>)| {
            let checks = json!({"expect": checks.iter().map(json::expectation).collect::<Value>()});
            let chance = self.is_sampled().then(|| json!(Chance::new(outcome.count, exploration.states)));
            joined([self.outcome_json(outcome), checks].into_iter().chain(chance))
        };
        let mut own = json!({
            "schema": SCHEMA,
            "product": self.explored.prepared.product.name,
            "exhaustive": exploration.is_exhaustive(),
            "notes": self.notes(),
            if self.is_sampled() { "runs" } else { "states" }: exploration.states,
            "contested": exploration.contested.iter().map(|bytes| elements(&self.explored.prepared.buffers, bytes)).collect::<Value>(),
            "findings": self.explored.findings.iter().map(|finding| context.json(finding)).collect::<Value>(),
            "host": {"compile_s": self.explored.prepared.compile_s, "simulate_s": self.explored.simulate_s},
        });
        // The macro would copy them.
        own["outcomes"] = exploration.outcomes.iter().zip(&self.explored.expectations).map(outcome).collect();
        joined([own, self.census_json(), self.chances_json()])
    }

    /// The findings, the outcomes and the verdict.
    pub fn text(&self) -> String {
        let context = Context::of(&self.explored.prepared, self.terms);
        let mut parts: Vec<_> = self.explored.findings.iter().map(|finding| context.text(finding)).collect();
        parts.extend([
            self.outcomes(),
            self.census_text(),
            self.loss_tables(),
            self.reach_text(),
            self.checks(),
            self.verdict(),
        ]);
        paragraphs(&parts)
    }

    /// The checks of the first outcome that fails one, or else of the first that finishes.
    fn checks(&self) -> String {
        let checked = self.explored.expectations.iter().zip(1..).filter(|(checks, _)| !checks.is_empty());
        let failed: Vec<_> = checked.clone().filter(|(checks, _)| checks.iter().any(|it| !it.is_met())).collect();
        let Some((checks, number)) = failed.first().copied().or(checked.clone().next()) else { return String::new() };
        let (wrong, all) = (grouped(failed.len() as u64), counted(checked.count() as u64, "outcome"));
        let details: String = checks.iter().map(values::expectation).collect();
        format!("unexpected values in {wrong} of {all}; in outcome {number}:\n{details}")
    }

    /// For each observed buffer, the stretch of elements in which outcomes differ; all of it if it is short.
    fn shown(&self) -> Vec<(usize, Range<usize>)> {
        let outcomes = &self.explored.exploration.outcomes;
        let stretch = |(index, buffer): (usize, &Buffer)| {
            let (size, length) = (buffer.shape.scalar().bytes(), buffer.shape.length() as usize);
            let element = |outcome: &'_ Outcome, at: usize| outcome.contents[index][at * size..][..size].to_vec();
            let varies = |&at: &usize| outcomes.iter().any(|outcome| element(outcome, at) != element(&outcomes[0], at));
            match (0..length).find(varies) {
                Some(first) => Some((index, first..(first..length.min(first + SHOWN_ELEMENTS)).rfind(varies)? + 1)),
                None => (outcomes.len() == 1).then(|| (index, 0..length.min(SHOWN_ELEMENTS))),
            }
        };
        self.explored.printed.iter().enumerate().filter_map(stretch).collect()
    }

    fn outcomes(&self) -> String {
        let (outcomes, shown) = (&self.explored.exploration.outcomes, self.shown());
        let (first, step, listed) = match outcomes.len() {
            _ if self.is_sampled() => (0, 1, SHOWN_STORIES),
            ..=SHOWN_OUTCOMES => (0, 1, SHOWN_OUTCOMES),
            many => (many / (EXAMPLES + 1), many / (EXAMPLES + 1), EXAMPLES),
        };
        let mut text = String::new();
        for (outcome, number) in outcomes.iter().zip(1..).skip(first).step_by(step).take(listed) {
            let values = shown.iter().map(|(buffer, range)| {
                let cells: Vec<_> =
                    self.numbers(outcome, *buffer)[range.clone()].iter().map(Number::to_string).collect();
                format!("{}[{range:?}] = [{}]", self.explored.printed[*buffer].name, cells.join(", "))
            });
            let share = || interval(Chance::new(outcome.count, self.explored.exploration.states));
            let share = if self.is_sampled() { format!(", in {} of runs", share()) } else { String::new() };
            let stuck =
                if outcome.completed { String::new() } else { format!("  {}", paint(ERROR, "does not finish")) };
            let title = paint(STRONG, format!("outcome {number}"));
            text += &format!("{title}{share}: {}{stuck}\n", values.collect::<Vec<_>>().join("  "));
            if outcomes.len() > 1 && (outcomes.len() <= SHOWN_STORIES || self.is_sampled() && number == 1) {
                text += &story::text(&outcome.story, &self.explored.prepared.buffers);
            }
            text += &format!("  {}\n", paint(FAINT, format!("{} {}", self.terms.option("schedule"), outcome.schedule)));
        }
        match outcomes.len().saturating_sub(listed) {
            0 => text,
            _ if self.explored.exploration.census.total > outcomes.len().into() => {
                text + &format!("... JSON has a varied sample of {}\n", grouped(outcomes.len() as u64))
            }
            hidden => text + &format!("... and {} more; JSON lists them all\n", grouped(hidden as u64)),
        }
    }

    fn notes(&self) -> Vec<String> {
        let Exploration { caveats, census, .. } = &self.explored.exploration;
        let is_cut_short = caveats.iter().any(|it| matches!(it, Caveat::OutOfTime | Caveat::OutOfMemory));
        let obstacle = census.obstacle.filter(|_| is_cut_short);
        let obstacle =
            obstacle.map(|it| format!("outcomes could not be counted without a search: {}", why_not_counted(it)));
        let caveats = caveats.iter().map(|&caveat| reason(caveat, self.terms));
        caveats.chain(obstacle).chain(notes::of_launches(&self.explored.prepared, self.terms)).collect()
    }

    fn verdict(&self) -> String {
        let exploration = &self.explored.exploration;
        let effort = counted(exploration.states, if self.is_sampled() { "run" } else { "state" });
        let census = &exploration.census;
        let plural = if census.total == 1u8.into() { "" } else { "s" };
        let outcomes = match &census.at_most {
            Some(most) => format!("{} to {} outcomes", large(&census.total), large(most)),
            None if census.is_counted => format!("{} outcome{plural}", large(&census.total)),
            None => format!("{} outcome{plural} from {effort}", large(&census.total)),
        };
        let mut notes = self.notes();
        if exploration.outcomes.len() > SHOWN_STORIES && !self.is_sampled() {
            notes.push(format!("a run with {} tells how an outcome comes about", self.terms.option("schedule")));
        }
        let style = if exploration.outcomes.len() == 1 && exploration.is_exhaustive() { GOOD } else { STRONG };
        let coverage = if exploration.is_exhaustive() { "exhaustive" } else { "not exhaustive" };
        notes::text(&notes) + &paint(style, format!("{outcomes}, {coverage}"))
    }
}
