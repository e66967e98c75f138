//! Reads and edits C++ as text. It parses only as far as brackets and declarations, and knows no types.

pub(crate) mod declaration;
pub(crate) mod directives;
pub(crate) mod encoding;
pub(crate) mod lexer;
pub(crate) mod local_arrays;
pub(crate) mod preprocessed;
pub(crate) mod rewrite;
pub(crate) mod stand_ins;
