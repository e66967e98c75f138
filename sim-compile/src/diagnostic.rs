//! Turns a compiler's output into errors at the user's own lines.

use std::path::Path;
use std::{fmt, fs};

use sim_isa::image::{LIBRARY_FOLDER, WORKING_FOLDER};

use crate::source::normalise;

/// Starts the text with which our headers refuse a call.
const REFUSAL: &str = "aicsim: ";
const MAX_ERRORS: usize = 5;
const MAX_NOTES: usize = 4;

/// The errors of one compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

/// One error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The user's line that led to it, if there is one.
    pub position: Option<Position>,
    /// That line as it was when compiled, with a caret below the column.
    pub excerpt: Option<String>,
    /// What is wrong.
    pub message: String,
    /// Further lines from the compiler.
    pub notes: Vec<String>,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file, as the user named it.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// In bytes from 1; 0 if unknown.
    pub column: usize,
}

/// One line of the compiler's output.
struct Remark<'a> {
    position: Option<Position>,
    in_library: bool,
    message: &'a str,
}

impl Diagnostics {
    /// Reads the output of clang or lld. Files in `libraries` are not the user's. `None` if it names no error.
    pub(crate) fn parse(output: &str, libraries: &[&Path]) -> Option<Self> {
        let mut groups: Vec<Vec<Remark>> = Vec::new();
        for line in output.lines().filter(|line| !line.contains("too many errors emitted")) {
            if let Some((place, message)) = line.split_once(" error: ").filter(|_| !line.contains(": note: ")) {
                groups.push(vec![Remark::new(place.trim_end_matches(" fatal"), message, libraries)]);
            } else if let Some(group) = groups.last_mut() {
                if let Some((place, message)) = line.split_once(" note: ") {
                    group.push(Remark::new(place, message, libraries));
                } else if let Some(place) = line.strip_prefix(">>> referenced by ") {
                    let full = place.split_once(" (").and_then(|(_, full)| full.strip_suffix(')')).unwrap_or(place);
                    group.push(Remark::new(full, "it is used here", libraries));
                }
            }
        }
        // A refused call often drags other errors along.
        if groups.iter().any(|group| group[0].refusal().is_some()) {
            groups.retain(|group| group[0].refusal().is_some());
        }
        // So does a macro that is missing.
        if groups.first().is_some_and(|group| missing_from_build(group[0].message).is_some()) {
            groups.truncate(1);
        }
        let mut errors = Vec::new();
        for error in groups.iter().map(|group| summarise(group)) {
            if !errors.contains(&error) {
                errors.push(error);
            }
        }
        (!errors.is_empty()).then_some(Self(errors))
    }
}

impl<'a> Remark<'a> {
    fn new(place: &str, message: &'a str, libraries: &[&Path]) -> Self {
        let mut position = Position::parse(place.trim_end_matches(':'));
        let mut in_library = false;
        if let Some(Position { file, .. }) = &mut position {
            let below = |folder: &Path| Some(Path::new(&*file).strip_prefix(folder).ok()?.display().to_string());
            let ours = libraries.iter().chain([&Path::new(LIBRARY_FOLDER)]).find_map(|folder| below(folder));
            in_library = ours.is_some() || file.starts_with("<scratch");
            *file = ours.or_else(|| below(Path::new(WORKING_FOLDER))).unwrap_or_else(|| file.clone());
        }
        Self { position, in_library, message }
    }

    fn is_users(&self) -> bool {
        self.position.is_some() && !self.in_library
    }

    fn refusal(&self) -> Option<&str> {
        Some(self.message.split_once(REFUSAL)?.1)
    }

    fn line(&self) -> String {
        self.position
            .as_ref()
            .map_or_else(|| self.message.to_owned(), |position| format!("{position}: {}", self.message))
    }
}

fn summarise(group: &[Remark]) -> Diagnostic {
    let (error, notes) = (&group[0], &group[1..]);
    let position = group.iter().find(|remark| remark.is_users()).unwrap_or(error).position.clone();
    let excerpt = position.as_ref().and_then(Position::excerpt);
    let is_candidate = |note: &Remark| note.message.starts_with("candidate");
    let refusal = error.refusal().or_else(|| notes.iter().filter(|note| !is_candidate(note)).find_map(Remark::refusal));
    if let Some(refusal) = refusal {
        return Diagnostic { position, excerpt, message: refusal.to_owned(), notes: Vec::new() };
    }
    if let Some(symbol) = error.message.strip_prefix("undefined symbol: ") {
        let message = format!("a kernel uses `{symbol}`, which is not defined in this file or its headers");
        return Diagnostic { position, excerpt, message, notes: Vec::new() };
    }
    if let Some(message) = missing_from_build(error.message) {
        return Diagnostic { position, excerpt, message, notes: Vec::new() };
    }
    let inside = error.position.iter().filter(|&own| Some(own) != position.as_ref());
    let useful = notes.iter().filter(|note| (note.is_users() && note.position != position) || is_candidate(note));
    let notes = inside.map(|own| format!("the error arose in {own}")).chain(useful.map(Remark::line));
    Diagnostic { message: error.message.to_owned(), notes: notes.take(MAX_NOTES).collect(), position, excerpt }
}

/// What to say if the compiler's `message` is about something that an operator's build supplies.
fn missing_from_build(message: &str) -> Option<String> {
    let (before, name) =
        message.split_once(" '").and_then(|(before, rest)| Some((before, rest.split_once('\'')?.0)))?;
    match before {
        "function-like macro" if name == "aicsim_tiling_key" => {
            Some("#if needs the tiling key; add --tiling-key".to_owned())
        }
        "unknown type name" | "use of undeclared identifier" if name.starts_with("DTYPE_") => Some(format!(
            "an operator's build defines `{name}`; name the host code with --op-host, or add -D{name}=half"
        )),
        _ => None,
    }
}

impl Position {
    fn parse(place: &str) -> Option<Self> {
        let split =
            |text: &str| text.rsplit_once(':').and_then(|(rest, last)| Some((rest.to_owned(), last.parse().ok()?)));
        let (rest, last) = split(place)?;
        Some(match split(&rest) {
            Some((file, line)) => Self { file, line, column: last },
            None => Self { file: rest, line: last, column: 0 },
        })
    }

    /// The source line, with a caret below the column.
    fn excerpt(&self) -> Option<String> {
        let text = normalise(fs::read(&self.file).ok()?);
        let line = text.split(|&byte| byte == b'\n').nth(self.line.checked_sub(1)?)?;
        let shown = |bytes| String::from_utf8_lossy(bytes).replace('\t', "    ");
        let mut excerpt = format!("{:>5} | {}", self.line, shown(line));
        if let Some(before) = self.column.checked_sub(1).and_then(|length| line.get(..length)) {
            excerpt += &format!("\n      | {}^", " ".repeat(shown(before).chars().count()));
        }
        Some(excerpt)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { file, line, column: 0 } => write!(formatter, "{file}:{line}"),
            Self { file, line, column } => write!(formatter, "{file}:{line}:{column}"),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.position.iter().try_for_each(|position| write!(formatter, "{position}: "))?;
        formatter.write_str(&self.message)?;
        self.excerpt.iter().try_for_each(|excerpt| write!(formatter, "\n{excerpt}"))?;
        self.notes.iter().try_for_each(|note| write!(formatter, "\n      = {note}"))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut lines: Vec<_> = self.0.iter().take(MAX_ERRORS).map(Diagnostic::to_string).collect();
        if self.0.len() > MAX_ERRORS {
            lines.push("and more errors".to_owned());
        }
        formatter.write_str(&lines.join("\n"))
    }
}
