//! A finding in words, before it is laid out.

/// A finding in words.
#[derive(Debug, Default)]
pub(super) struct Wording {
    /// One sentence that stands alone.
    pub message: String,
    /// What each party did; its plain description if there is no entry.
    pub labels: Vec<String>,
    /// Why that goes wrong, and what happened in this run.
    pub notes: Vec<String>,
    /// The repair.
    pub help: String,
}

impl Wording {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), ..Self::default() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn labels(self, labels: impl IntoIterator<Item = String>) -> Self {
        Self { labels: labels.into_iter().collect(), ..self }
    }
}
