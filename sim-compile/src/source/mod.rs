//! The user's files, and the private copy of them that a stock compiler accepts.

mod encoding;
mod files;
mod lexer;
mod rewrite;
mod umbrella;

pub use encoding::normalise;
pub use files::Sources;
pub use lexer::{Token, TokenKind, tokens};
pub use rewrite::{Launch, rewrite};
pub(crate) use umbrella::stand_in;
