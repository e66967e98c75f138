//! The user's files, and the few changes to them that a stock compiler needs.
//!
//! Every change either keeps the meaning of the device program, or makes the build fail.

pub(crate) mod declaration;
mod directives;
mod encoding;
mod files;
pub(crate) mod host_errors;
mod installed;
mod left_out;
mod lexer;
pub(crate) mod preprocessed;
mod rewrite;
mod stand_ins;
mod value_packs;

pub(crate) use directives::Directives;
pub use encoding::normalise;
pub(crate) use files::Sources;
pub(crate) use left_out::LeftOut;
pub(crate) use lexer::{Token, TokenKind, tokens};
pub(crate) use rewrite::{Launch, rewrite};
pub(crate) use stand_ins::stand_in;
pub(crate) use value_packs::loosen_value_packs;
