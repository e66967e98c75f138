//! Compiles Ascend C source into aicsim images.
//!
//! [`compile`] builds the user's files with the pinned Zig toolchain against the headers in `include/`, and keeps the
//! image in a cache. The compiler says which files those are, which macros they need and which cores their kernels use.

mod build;
mod cache;
mod clang;
mod diagnostic;
mod error;
mod headers;
#[doc(hidden)]
pub mod host;
mod inputs;
mod object_file;
#[doc(hidden)]
pub mod operator;
mod refusal;
mod request;
#[doc(hidden)]
pub mod source;
mod target;
mod task;
mod toolchain;
mod unit;

pub use build::compile;
pub use cache::cache_folder;
pub use diagnostic::{Diagnostic, Diagnostics, Position};
pub use error::Error;
#[doc(hidden)]
pub use headers::Headers;
pub use request::Request;
pub use toolchain::ZIG_VERSION;
