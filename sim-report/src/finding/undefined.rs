//! Findings about bytes that hold no defined value.

use sim_core::report::{Action, Party};
use sim_isa::Memory;
use sim_launch::Unwritten;

use super::party;
use super::rule::call;
use super::wording::Wording;
use crate::style::{counted, grouped};

/// What some bytes come to, and a label for the party that uses them so.
fn outcome(user: &Party) -> (String, String) {
    match user.action {
        _ if user.place.is_some() => (format!("reach {}", party::bytes_of(user)), party::describe(user)),
        Action::Execute => ("decide a branch".to_owned(), "what comes of them is used here".to_owned()),
        _ => {
            (format!("decide what {} touches", call(user)), "what comes of them is an offset or a size here".to_owned())
        }
    }
}

pub(super) fn read(read: &Party, user: Option<&Party>) -> Wording {
    let holder = party::holder_of(read);
    let (help, note) = match party::memory(read) {
        Some(Memory::Gm) => (
            "write them first, with `aclrtMemset` on the host or `Fill` in a kernel, or read only the part that was written",
            "nothing has written them, so they hold what their last user left; or what was written there was undefined too",
        ),
        _ => (
            "write them first, with `Duplicate` for instance, or read only the part that was written",
            "nothing has given them a value; the chip has an earlier kernel's data there",
        ),
    };
    let Some(user) = user else {
        let what = if read.action == Action::Atomic {
            "an atomic write combines with".to_owned()
        } else {
            format!("{} reads", party::pipe(read.pipe))
        };
        return Wording::new(format!("{what} bytes of {holder} that hold no defined value"), help).note(note);
    };
    let (outcome, label) = outcome(user);
    Wording::new(format!("undefined bytes of {holder} {outcome}"), help)
        .note(note)
        .labels([party::describe(read), label])
}

/// `overrun` is the wording of the `read` alone.
pub(super) fn overrun(overrun: Wording, read: &Party, user: &Party) -> Wording {
    let (outcome, label) = outcome(user);
    Wording { message: format!("{}, and those bytes {outcome}", overrun.message), ..overrun }
        .labels([party::describe(read), label])
}

pub(super) const WRITE_ALL: &str = "check the tail, and that the blocks' parts cover the whole buffer";

pub(super) fn unwritten(Unwritten { buffer, first, count, length }: &Unwritten) -> Wording {
    let place =
        if first.end - first.start == 1 { first.start.to_string() } else { format!("{}..{}", first.start, first.end) };
    let message =
        format!("`{buffer}` ends with no defined value in {} of its {}", grouped(*count), counted(*length, "element"));
    Wording::new(message, WRITE_ALL)
        .note(format!("the first such run is `{buffer}[{place}]`; on the chip it holds old data"))
}
