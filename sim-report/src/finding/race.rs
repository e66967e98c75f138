//! Races between pipes and between cores.

use sim_core::report::{Action, FindingKind, Party};
use sim_isa::{CoreKind, Memory, Pipe};
use sim_launch::Kind;

use super::context::Context;
use super::party;
use super::wording::Wording;

const WAIT_DOES_NOT_HELP: &str = "the wait at (3) does not order them: it lies elsewhere, or can end before the earlier \
    one is complete.\nIn a loop, the next pass needs a wait too. A set follows only the pipe that it names,\n\
    and a poll only the writes that it cannot end without";

impl Context<'_> {
    /// `wait` is one for other cores that is in the code already.
    pub(super) fn race(&self, kind: Kind, first: &Party, second: &Party, wait: Option<&Party>) -> Wording {
        match first.action {
            _ if kind == FindingKind::PipeRace => self.pipe_race(first, second),
            Action::Wait => missed_value(second),
            _ => self.core_race(first, second, wait.is_some()),
        }
    }

    fn pipe_race(&self, first: &Party, second: &Party) -> Wording {
        let (holder, later) = (party::holder_of(second), party::pipe(second.pipe));
        let earlier =
            if first.pipe == second.pipe { "its earlier instruction".to_owned() } else { party::pipe(first.pipe) };
        let message = match (party::writes(first), party::writes(second)) {
            (true, false) => format!("{later} can read {holder} before {earlier} has written it"),
            (true, true) => format!("{later} can write {holder} while {earlier} is still writing it"),
            (false, _) => format!("{later} can overwrite {holder} before {earlier} has read it"),
        };
        let mut help = self.order_pipes(first.pipe, second.pipe);
        let queued = first.pipe != second.pipe && ![first.pipe, second.pipe].contains(&Pipe::Scalar);
        if queued && !self.trace && party::memory(first) != Some(Memory::Gm) {
            help += match party::writes(first) && !party::writes(second) {
                true => ";\nif the tensor comes from a queue, `EnQue` it after (1) and `DeQue` it before (2)",
                false => ";\nif the tensor comes from a queue, `FreeTensor` it after (1) and `AllocTensor` before (2)",
            };
        }
        let wording = Wording::new(message, help).note(self.why_unordered(first, second));
        if is_written_first(second, first) { wording.note("(2) belongs to a later pass of the loop") } else { wording }
    }

    fn why_unordered(&self, first: &Party, second: &Party) -> &'static str {
        use Pipe::*;
        let covered = matches!(
            (first.pipe, second.pipe),
            (Vector, Vector) | (Scalar, Vector | Mte2 | Mte3) | (Vector | Mte2 | Mte3, Scalar)
        );
        match (covered, self.auto_sync) {
            (true, _) if first.core.kind == CoreKind::Cube => "automatic sync adds nothing on a cube core",
            (true, false) => "automatic sync is off, so nothing orders the two",
            (true, true) => "automatic sync sees only accesses through tensors, and none through a raw pointer",
            _ if first.pipe == second.pipe => {
                "a pipe starts its instructions in order, but one can start before the last ends"
            }
            _ => "(1) is issued first, but pipes run independently, and no flag or barrier orders the two",
        }
    }

    fn core_race(&self, first: &Party, second: &Party, has_wait: bool) -> Wording {
        let holder = party::holder_of(second);
        let order =
            if has_wait { Some("a wait that lies between them".to_owned()) } else { self.order_cores(first, second) };
        let wording = |message, help, note: &str| match has_wait {
            true => Wording::new(message, help).note(note).note(WAIT_DOES_NOT_HELP),
            false => Wording::new(message, help).note(note),
        };
        if party::writes(first) && party::writes(second) {
            let order = order.map_or(String::new(), |calls| format!(", or order the writes with {calls}"));
            let note = match [first, second].map(|party| party.action) {
                [Action::Atomic, Action::Atomic] => {
                    "atomics can go in either order only if their operation and type agree"
                }
                [Action::Atomic, _] | [_, Action::Atomic] => {
                    "a plain write, such as clearing the target, can land after the atomic update"
                }
                _ => "whichever write lands last wins",
            };
            let help = format!("give each block its own bytes{order}");
            return wording(format!("two cores write the same bytes of {holder} in no fixed order"), help, note);
        }
        let mut help = match order {
            Some(calls) => format!("order the two with {calls}"),
            None => format!("{} cannot order its cores, so move one access into another kernel", self.product.name),
        };
        if [first, second].iter().all(|party| matches!(party.action, Action::BypassLoad | Action::BypassStore)) {
            help += &format!(
                ";\na load and a store are not one step, so to add to a shared value use {}",
                self.atomic_add()
            );
        }
        for (party, number) in [(first, 1), (second, 2)].into_iter().filter(|(party, _)| party::is_cached(party)) {
            help += &match (party::writes(party), self.publish(party)) {
                (true, Some(publish)) => format!(";\n({number}) is cached, so follow it with {publish}"),
                _ => String::new(),
            };
        }
        wording(
            format!("one core reads {holder} while another writes it"),
            help,
            "nothing orders the two, so the read can see the old value or the new one",
        )
    }
}

/// A poll, and the write that can come before it has seen the value that it waits for.
fn missed_value(write: &Party) -> Wording {
    let message = format!("a poll of {} can miss the value that it waits for", party::holder_of(write));
    Wording::new(message, "make the writer wait for an answer before (2), or poll for a range, as with `>=`")
        .note("nothing makes (2) wait until (1) has ended, and after (2) the loop does not end")
}

pub(super) fn incomplete(kernel: &str) -> Wording {
    let message = format!("the checker reached one of its limits in `{kernel}`, so it may have missed a race");
    Wording::new(message, "check a smaller launch").note(
        "a poll fell too many writes behind for those to be told apart, or a block synchronised over 4 billion times",
    )
}

/// Whether `one` is written no later than `other`, in the innermost function that holds both.
fn is_written_first(one: &Party, other: &Party) -> bool {
    let [mine, theirs] = [one, other].map(|party| party.frames.iter().rev().filter(|frame| !frame.in_library));
    match mine.zip(theirs).find(|(mine, theirs)| mine != theirs) {
        Some((mine, theirs)) => mine.line > 0 && mine.line < theirs.line,
        None => one.frames == other.frames && party::call(one).is_some_and(|call| call.starts_with("DataCopy")),
    }
}
