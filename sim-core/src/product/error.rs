//! Why a product cannot be used.

/// Why a product cannot be found, loaded or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ProductError {
    /// No built-in product or field has this name. The text suggests another.
    #[error("{0}")]
    Unknown(String),
    /// A field holds a value that no chip could have.
    #[error("`{field}` {problem}")]
    Field {
        /// Its path, such as `dcache.line_bytes`.
        field: String,
        /// What is wrong, worded to follow the path.
        problem: String,
    },
    /// A product file is at fault.
    #[error("{file}{}: {message}", line.map_or(String::new(), |line| format!(":{line}")))]
    File {
        /// The file.
        file: String,
        /// The line, from 1, where that is known.
        line: Option<usize>,
        /// What is wrong.
        message: String,
    },
}

impl ProductError {
    pub(super) fn field(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Field { field: field.into(), problem: problem.into() }
    }
}
