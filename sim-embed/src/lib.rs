//! Lets a binary carry a shared library, because `cargo install` installs nothing but binaries.
//!
//! None of this is an interface for other programs.
#![doc(hidden)]

use std::env;
use std::path::Path;

use proc_macro::TokenStream;

/// The bytes of the `cdylib` of the dependency that is named, or none where Cargo only checks.
///
/// Stable Cargo tells no crate where that file is. It lies beside the dependency's `rlib`, which rustc is told of.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    let prefix = format!("{name}=");
    let beside = |word: &str| Some(Path::new(word.strip_prefix(&prefix)?).with_extension(env::consts::DLL_EXTENSION));
    let rlibs = env::args_os().filter_map(|word| word.into_string().ok()).filter(|word| word.ends_with(".rlib"));
    let found = rlibs.filter_map(|word| beside(&word)?.canonicalize().ok()).next();
    let bytes = found.map_or("&[]".to_owned(), |path| format!("include_bytes!({path:?})"));
    bytes.parse().expect("a path in quotes is a literal")
}
