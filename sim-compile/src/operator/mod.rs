//! Operator projects: runs the user's own host code to learn what a kernel is launched with.
//!
//! [`Project::find`] finds the files, [`Operator::load`] builds the host code, and [`Operator::plan`] runs it in a
//! child process, which infers the outputs and calls the tiling function.

mod attribute;
mod data_type;
mod definition;
mod error;
pub(crate) mod header_names;
mod host_files;
mod library;
mod options;
mod plan;
mod planner;
mod program;
mod project;
pub(crate) mod supplied;
pub(crate) mod template_key;

pub use definition::Port;
pub use error::OperatorError;
pub use options::CompileOptions;
pub use plan::{Call, Operator, Plan, Tensor, Tiling};
pub use project::Project;
pub use supplied::TilingStructs;
