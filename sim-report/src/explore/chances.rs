//! What sampled runs say of the chance of losing data.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};
use sim_launch::Buffer;
use sim_study::explore::census::Chance;

use super::Outcomes;
use crate::story;
use crate::style::{FAINT, STRONG, interval, joined, paint, table};

/// The most rows of the table of losses.
const SHOWN_LOSSES: usize = 32;
const BAR_WIDTH: f64 = 30.0;

impl Outcomes<'_> {
    fn chance(&self, runs: u64) -> Chance {
        Chance::new(runs, self.explored.exploration.states)
    }

    /// Each buffer's elements that a write-back erased in some runs, with the share of those runs.
    fn losses(&self) -> impl Iterator<Item = (&Buffer, Range<u64>, Chance)> {
        self.explored.exploration.losses.iter().filter_map(|(bytes, runs)| {
            let (buffer, indices) = story::locate(&self.explored.prepared.buffers, bytes)?;
            Some((buffer, indices, self.chance(*runs)))
        })
    }

    /// For each number of elements, how many runs lost so many.
    fn losses_per_run(&self) -> BTreeMap<u64, u64> {
        let mut runs = BTreeMap::new();
        for outcome in &self.explored.exploration.outcomes {
            let lost = outcome.lost.iter().filter_map(|bytes| story::locate(&self.explored.prepared.buffers, bytes));
            *runs.entry(lost.map(|(_, indices)| indices.end - indices.start).sum()).or_default() += outcome.count;
        }
        runs
    }

    pub(super) fn chances_json(&self) -> Value {
        let losses = self.losses().flat_map(|(buffer, indices, chance)| {
            indices.map(move |index| joined([json!({"buffer": buffer.name, "index": index}), json!(chance)]))
        });
        let any =
            self.is_sampled().then(|| json!({"loss": self.chance(self.explored.exploration.census.runs_with_loss)}));
        joined([json!({"losses": losses.collect::<Value>()})].into_iter().chain(any))
    }

    pub(super) fn loss_tables(&self) -> String {
        if self.losses().next().is_none() {
            return String::new();
        }
        let row = |name: String, it: Chance| {
            vec![format!("  {name}"), interval(it), "█".repeat((it.chance * BAR_WIDTH).ceil() as usize)]
        };
        let per_run = self.losses_per_run().into_iter().map(|(lost, runs)| row(lost.to_string(), self.chance(runs)));
        let chances = self.losses().map(|(buffer, indices, chance)| row(story::indexed(buffer, indices), chance));
        let more = if self.losses().count() > SHOWN_LOSSES { "  ... JSON lists them all\n" } else { "" };
        format!(
            "{}\n{}\n{}\n{}{more}\ndata is lost in {} of runs\n{}\n",
            paint(STRONG, "elements lost in a run"),
            table(&per_run.collect::<Vec<_>>()),
            paint(STRONG, "chance of being lost"),
            table(&chances.take(SHOWN_LOSSES).collect::<Vec<_>>()),
            interval(self.chance(self.explored.exploration.census.runs_with_loss)),
            paint(FAINT, "Brackets hold 95% confidence intervals. They cover the sampling, and not the timing model."),
        )
    }
}
