//! Clang's front end alone, for the test that reads the manual's table of calls out of the headers.

use std::ffi::OsString;

use sim_core::product::Product;
use sim_isa::CoreKind;

use crate::clang::Clang;
use crate::scratch::Scratch;
use crate::toolchain::Toolchain;
use crate::{Error, Headers, cache};

/// The unoptimised LLVM IR of `source`, or else all that clang has to say against it.
pub fn front_end(source: &str, product: &Product, kind: CoreKind) -> Result<Result<String, String>, Error> {
    let (toolchain, headers, folder) = (Toolchain::find(&|_| {})?, Headers::unpack(product)?, Scratch::new()?);
    let path = folder.path().join("source.cpp");
    cache::store(&path, source.as_bytes())?;
    let flags = "-S -emit-llvm -Xclang -disable-llvm-passes -O0 -g0 -fno-sanitize=all -ferror-limit=0 -o -";
    let words = Vec::from_iter(flags.split(' ').map(OsString::from).chain([path.into()]));
    let (output, errors) = Clang { toolchain: &toolchain, headers: &headers, product, kind }.attempt(&words)?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(if errors.is_empty() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}
