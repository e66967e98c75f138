//! A finding as a compiler error, with the source lines involved.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sim_core::input::read_text;
use sim_core::report::{Finding, Party, Severity};
use sim_isa::image::Frame;

use super::Wording;
use crate::render::style::grouped;

/// The most callers that are listed for one party.
const SHOWN_CALLERS: usize = 6;

pub(super) fn render(finding: &Finding, wording: &Wording) -> String {
    let number = |index: usize| if finding.parties.len() > 1 { format!("({}) ", index + 1) } else { String::new() };
    let files = finding.parties.iter().filter_map(Party::location).map(|frame| frame.file.as_str());
    let sources: BTreeMap<&str, String> = files.map(|file| (file, source(file))).collect();

    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&wording.message).id(finding.kind.name()));
    let mut snippets: Vec<(&str, Vec<_>)> = Vec::new();
    let (mut origins, mut notes) = (Vec::new(), Vec::new());
    for (index, (party, label)) in finding.parties.iter().zip(&wording.labels).enumerate() {
        let label = number(index) + label;
        match party.location().map(|frame| (frame, span(&sources[frame.file.as_str()], frame))) {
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
        notes.extend(callers(party).map(|callers| format!("{}{callers}", number(index))));
    }
    for (file, annotations) in snippets {
        group = group.element(Snippet::source(&sources[file]).path(file).annotations(annotations));
    }
    notes.extend(wording.notes.iter().cloned());
    notes.extend(
        (finding.count > 1).then(|| format!("this happened {} times; the first is shown", grouped(finding.count))),
    );
    let notes = notes.into_iter().map(|note| Level::NOTE.message(note));
    Renderer::styled().render(&[group.elements(origins).elements(notes).element(Level::HELP.message(&wording.help))])
}

/// Empty if the file is gone. An image can name any path, so only regular files are opened.
fn source(file: &str) -> String {
    Some(Path::new(file)).filter(|path| path.is_file()).and_then(|path| read_text(path).ok()).unwrap_or_default()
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

/// The call that starts at a frame's position or, failing that, the code on its line.
fn span(source: &str, frame: &Frame) -> Option<Range<usize>> {
    let mut lines = source.split_inclusive('\n');
    let line_start: usize = lines.by_ref().take(frame.line as usize - 1).map(str::len).sum();
    let code = lines.next()?.split("//").next()?.trim_end();
    let column = (frame.column as usize).saturating_sub(1);
    let call = code.get(column..).and_then(call_length).map(|length| column..column + length);
    let within = call.unwrap_or(code.len() - code.trim_start().len()..code.len());
    Some(line_start + within.start..line_start + within.end)
}

/// The length of the `name<...>(...)` that starts `code`, or of as much of it as the line holds.
fn call_length(code: &str) -> Option<usize> {
    let is_name = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let after_name = code.trim_start_matches(is_name);
    if after_name.len() == code.len() || !after_name.starts_with(['(', '<']) {
        return None;
    }
    let mut depth = 0;
    let closing = code.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ')' && depth == 0
    });
    Some(closing.map_or(code.len(), |at| at + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(source: &str, line: u32, column: u32) -> Option<&str> {
        let frame = Frame { file: String::new(), line, column, function: String::new(), in_library: false };
        span(source, &frame).map(|span| &source[span])
    }

    #[test]
    fn a_call_is_marked_and_otherwise_the_statement() {
        let source = "// 核\r\n  x.SetValue(f(i), 1); g(); // why\r\n  p[核] = 1;\n  Add<T>(a,\n";
        assert_eq!(marked(source, 2, 5), Some("SetValue(f(i), 1)"));
        assert_eq!(marked(source, 3, 6), Some("p[核] = 1;"));
        assert_eq!(marked(source, 3, 99), Some("p[核] = 1;"));
        assert_eq!(marked(source, 4, 3), Some("Add<T>(a,"));
        assert_eq!(marked(source, 9, 1), None);
    }
}
