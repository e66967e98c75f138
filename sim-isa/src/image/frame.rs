//! Positions in source code.

use serde::{Deserialize, Serialize};

/// Debug information names the files of aicsim and of the standard library under this folder.
pub const LIBRARY_FOLDER: &str = "/<aicsim>";
/// Debug information names the user's relative paths under this folder.
pub const WORKING_FOLDER: &str = "/<user>";

/// A position in source code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// The file, as the user named it.
    pub file: String,
    /// From 1; 0 if unknown.
    pub line: u32,
    /// From 1; 0 if unknown.
    pub column: u32,
    /// The function that holds the position, without parameters.
    pub function: String,
    /// Whether the file is one of aicsim's or the standard library's headers.
    pub in_library: bool,
}
