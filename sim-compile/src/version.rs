//! The pinned compiler.

/// The one version of Zig that builds kernels. Another would give other code, and so other cycle counts.
pub const ZIG_VERSION: &str = "0.17.1";
