//! Compiles Ascend C source into aicsim images.
//!
//! [`compile`] builds the user's files with the pinned Zig toolchain against the headers in `include/`, and keeps the
//! image in a cache. The compiler says which files those are, which macros they need and which cores their kernels use.

mod build;
mod cache;
mod call_table;
mod clang;
mod data_type;
mod diagnostic;
#[doc(hidden)]
pub mod edit;
mod error;
mod front_end;
mod header_names;
mod headers;
#[doc(hidden)]
pub mod host;
mod inputs;
mod narrowing;
mod object_file;
#[doc(hidden)]
pub mod operator;
mod paths;
mod refusal;
mod request;
mod scratch;
mod source;
mod supplied;
mod syntax;
mod task;
mod template_key;
mod tiling;
mod toolchain;
mod unit;
mod version;

pub use build::compile;
#[doc(hidden)]
pub use build::{Dependencies, compile_watched};
pub use cache::cache_folder;
#[doc(hidden)]
pub use cache::writable_cache_folder;
#[doc(hidden)]
pub use diagnostic::MissingInput;
pub use diagnostic::{Diagnostic, Diagnostics, Position};
pub use error::Error;
#[doc(hidden)]
pub use front_end::front_end;
use headers::Headers;
pub use request::Request;
pub use version::ZIG_VERSION;
#[doc(hidden)]
pub use {build::compile_edited, request::Edits};

/// The macro that leaves the user's device code unoptimised.
#[doc(hidden)]
pub const UNOPTIMISED: &str = "AICSIM_UNOPTIMISED";

/// The folder that holds the kernel API's headers, as they are for `product`.
#[doc(hidden)]
pub fn header_folder(product: &sim_core::product::Product) -> Result<std::path::PathBuf, Error> {
    Headers::unpack(product).map(|headers| headers.device())
}
