//! Why a compile failed.

use std::io;
use std::path::{Path, PathBuf};

use sim_isa::image::ImageError;

use crate::operator::OperatorError;
use crate::{Diagnostics, ZIG_VERSION};

/// Why a compile failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{} is larger than the limit of {} MiB for a source file", path.display(), limit >> 20)]
    SourceTooLarge { path: PathBuf, limit: u64 },
    #[error("there is no folder for aicsim's cache; set AICSIM_CACHE to one")]
    NoCacheFolder,
    #[error(
        "cannot install the kernel compiler: {cause}\n\
         aicsim needs Zig {ZIG_VERSION}. Where Python's pip can reach a package index, run\n    \
         python3 -m pip install --target FOLDER ziglang=={ZIG_VERSION}\n\
         then bring FOLDER to this computer and set AICSIM_ZIG=FOLDER/ziglang/zig"
    )]
    Install { cause: String },
    #[error("{} is not a usable Zig {ZIG_VERSION}: {cause}; {remedy}", path.display())]
    WrongZig { path: PathBuf, cause: String, remedy: &'static str },
    #[error(
        "host code needs a C++ compiler, and {0}\n\
         Install one with `apt install g++`, `dnf install gcc-c++` or `xcode-select --install`, or name one in CXX"
    )]
    NoHostCompiler(String),
    #[error("`{0}` is not a macro definition; write NAME or NAME=VALUE")]
    BadDefine(String),
    /// The user's code is wrong, or uses a call that the product or the simulator lacks.
    #[error("{0}")]
    Source(Diagnostics),
    #[error("{tool} failed:\n{output}")]
    Tool { tool: &'static str, output: String },
    #[error("kernel `{kernel}` declares {declared}, which is no task type of {product}")]
    TaskType { kernel: String, declared: String, product: String },
    #[error(transparent)]
    Operator(#[from] OperatorError),
    #[error(transparent)]
    Image(#[from] ImageError),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}
