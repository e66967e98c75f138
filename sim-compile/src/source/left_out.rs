//! The host code that one compile has left out, for the notes and for errors that follow from its absence.

use std::iter;

use crate::diagnostic::CompilerError;
use crate::{Diagnostic, Diagnostics, Error};

/// A part's place in the list is the number with which its body calls `aicsim::LeftOut`.
#[derive(Default)]
pub(crate) struct LeftOut(pub Vec<Part>);

pub(crate) struct Part {
    pub name: String,
    /// Whether all of its declaration went, and not only its body.
    pub is_whole: bool,
    pub cause: CompilerError,
}

impl LeftOut {
    /// The error that removed a declaration which `error` speaks of.
    pub fn cause_of(&self, error: &CompilerError) -> Option<&CompilerError> {
        let is_named = |part: &&Part| part.is_whole && error.message().contains(&format!("'{}'", part.name));
        Some(&self.0.iter().find(is_named)?.cause)
    }

    /// The first causes of `errors`, which show that the kernels need what was taken for host code.
    pub fn failure<'a>(&'a self, errors: impl IntoIterator<Item = &'a CompilerError>) -> Error {
        let causes = |error: &'a CompilerError| iter::successors(Some(error), |it| self.cause_of(it));
        let first = |error| causes(error).take(self.0.len() + 1).last();
        let mut errors = Diagnostics::of(errors.into_iter().filter_map(first));
        errors.0.sort_by(Diagnostic::by_position);
        Error::Source(errors)
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let mut parts = Vec::from_iter(self.0.iter().map(|part| (part.cause.summary(), part)));
        parts.sort_by(|one, other| one.0.by_position(&other.0));
        parts.into_iter().map(|(error, Part { name, is_whole, .. })| {
            let part = if *is_whole { "" } else { "the body of " };
            format!("{part}`{name}` is host code that does not compile, and was left out: {}", error.headline())
        })
    }
}
