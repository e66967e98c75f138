//! The user's files, and the private copy of them that a stock compiler accepts.

mod encoding;
mod files;
pub(crate) mod host_code;
mod installed;
mod lexer;
mod rewrite;
mod umbrella;
mod value_packs;

pub use encoding::normalise;
pub use files::Sources;
pub use lexer::{Token, TokenKind, tokens};
pub use rewrite::{Launch, rewrite};
pub(crate) use umbrella::stand_in;
pub(crate) use value_packs::loosen_value_packs;
