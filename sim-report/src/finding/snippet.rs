//! A finding as a compiler error, with the source lines involved.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sim_core::report::{Party, Severity};
use sim_isa::image::Frame;
use sim_launch::Finding;

use super::source;
use super::wording::Wording;
use crate::style::grouped;

/// The most callers that are listed for one party.
const SHOWN_CALLERS: usize = 6;

pub(super) fn render(finding: &Finding, wording: &Wording) -> String {
    let number = |index: usize| if finding.parties.len() > 1 { format!("({}) ", index + 1) } else { String::new() };
    let files = finding.parties.iter().filter_map(Party::location).map(|frame| frame.file.as_str());
    let sources: BTreeMap<&str, String> = files.map(|file| (file, source::read(file))).collect();

    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&wording.message).id(finding.kind.name()));
    let mut snippets: Vec<(&str, Vec<_>)> = Vec::new();
    let mut stacks: Vec<(String, String)> = Vec::new();
    let (mut origins, mut notes) = (Vec::new(), Vec::new());
    for (index, (party, label)) in finding.parties.iter().zip(&wording.labels).enumerate() {
        let label = number(index) + label;
        match party.location().map(|frame| (frame, source::span(&sources[frame.file.as_str()], frame))) {
            Some((frame, Some(span))) => {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let annotation = kind.span(span).label(label);
                match snippets.iter_mut().find(|(file, _)| *file == frame.file) {
                    Some((_, annotations)) => annotations.push(annotation),
                    None => snippets.push((&frame.file, vec![annotation])),
                }
            }
            unquoted => {
                origins.extend(unquoted.map(|(frame, _)| Origin::path(&frame.file).line(frame.line as usize)));
                notes.push(label);
            }
        }
        if let Some(stack) = callers(party) {
            match stacks.iter_mut().find(|(_, known)| *known == stack) {
                Some((numbers, _)) => *numbers += &format!("and {}", number(index)),
                None => stacks.push((number(index), stack)),
            }
        }
    }
    for (file, annotations) in snippets {
        group = group.element(Snippet::source(&sources[file]).path(file).annotations(annotations));
    }
    notes.extend(stacks.into_iter().map(|(numbers, stack)| numbers + &stack));
    notes.extend(wording.notes.iter().cloned());
    notes.extend(
        (finding.count > 1).then(|| format!("this happened {} times; the first is shown", grouped(finding.count))),
    );
    let notes = notes.into_iter().map(|note| Level::NOTE.message(note));
    Renderer::styled().render(&[group.elements(origins).elements(notes).element(Level::HELP.message(&wording.help))])
}

/// How the user's code reached a party, if that took a call.
fn callers(party: &Party) -> Option<String> {
    let frames: Vec<&Frame> = party.frames.iter().filter(|frame| !frame.in_library && frame.line > 0).collect();
    let (inner, callers) = frames.split_first().filter(|(_, callers)| !callers.is_empty())?;
    let shown = callers.iter().take(SHOWN_CALLERS);
    let lines: String =
        shown.map(|it| format!("\n  called from `{}` at {}:{}", it.function, it.file, it.line)).collect();
    let more = if callers.len() > SHOWN_CALLERS { "\n  ..." } else { "" };
    Some(format!("in `{}`{lines}{more}", inner.function))
}
