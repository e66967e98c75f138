//! The value of a kernel's parameter, as the user gave it.

use std::path::Path;

use anyhow::{Context, Result};

use crate::data::Value;

/// A value, with the text that a refusal quotes.
#[derive(Clone, Debug)]
pub struct Argument {
    /// As it was written.
    pub text: String,
    /// What it means.
    pub value: Value,
}

impl Argument {
    /// Parses the value of the argument `name`. Relative paths in it start at `folder`.
    pub fn parse(name: &str, text: &str, folder: &Path) -> Result<Self> {
        match text.contains('{') {
            true => Ok(Self { text: text.to_owned(), value: Value::Template(folder.to_owned()) }),
            false => Self::parse_plain(name, text, folder),
        }
    }

    /// The same for text in which braces mean nothing.
    pub fn parse_plain(name: &str, text: &str, folder: &Path) -> Result<Self> {
        let value = Value::parse(text, folder).with_context(|| quote(name, text))?;
        Ok(Self { text: text.to_owned(), value })
    }
}

/// How a refusal names an argument.
pub(crate) fn quote(name: &str, text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((cut, _)) => format!("argument `{name}={}...`", &text[..cut]),
        None => format!("argument `{name}={text}`"),
    }
}
