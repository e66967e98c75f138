//! The steps that build the short-lived programs for an operator's host code, where only the time to build counts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::HostCompiler;
use super::compiler::WithDependencies;
use crate::Error;

/// How a program ends when it calls a function that no file defines.
pub(crate) const TRAP_STATUS: i32 = 86;

/// The readable name of each symbol that a link lacks.
pub(crate) type UndefinedSymbols = BTreeMap<String, String>;

impl HostCompiler {
    /// Compiles plain C++, with an empty file for each of the `absent` headers.
    pub(crate) fn object(&self, source: &Path, absent: &[String]) -> Result<WithDependencies<PathBuf>, Error> {
        let folder = self.write_folder(&Vec::from_iter(absent.iter().map(|name| (name.clone(), String::new()))))?;
        let (read, text) = self.preprocess_and_list(source, &[folder])?;
        Ok((read, text.and_then(|text| self.compile_as("ii", &text))))
    }

    /// Links `objects`, and those of `spares` that define something that they need.
    pub(crate) fn executable(
        &self,
        objects: &[PathBuf],
        spares: &[PathBuf],
    ) -> Result<Result<PathBuf, UndefinedSymbols>, Error> {
        let (mut inputs, mut flags) = (objects.to_vec(), vec!["-pthread", "-Wl,--no-demangle"]);
        if !spares.is_empty() {
            inputs.push(self.archive(spares)?);
            // The files for two chips often define the same names, and the first is for this one.
            flags.push("-Wl,--allow-multiple-definition");
        }
        let result = self.link(&inputs, &flags, "program");
        let Err(Error::Tool { output, .. }) = &result else { return result.map(Ok) };
        let symbols = output.lines().filter_map(|line| {
            let (_, name) = line.split_once("undefined reference to ").or(line.split_once("undefined symbol: "))?;
            Some(name.trim_matches(['`', '\'']))
        });
        let missing: UndefinedSymbols =
            symbols.map(|symbol| (symbol.to_owned(), crate::object_file::readable(symbol))).collect();
        if missing.is_empty() { result.map(Ok) } else { Ok(Err(missing)) }
    }

    /// An object in which each `missing` function names itself and exits. A variable stays missing, except for the
    /// table and the type information of a class, which go with its first virtual function.
    pub(crate) fn traps(&self, missing: &UndefinedSymbols) -> Result<PathBuf, Error> {
        let is_trappable = |(symbol, name): &(&String, &String)| name.contains('(') || symbol.starts_with("_ZT");
        let define = |(at, (symbol, name))| {
            let message = format!("it calls {name}, which none of the compiled files defines\n");
            format!(
                "void trap{at}() asm({symbol:?});\nvoid trap{at}() {{ fputs({message:?}, stderr); exit({TRAP_STATUS}); }}\n"
            )
        };
        let definitions: String = missing.iter().filter(is_trappable).enumerate().map(define).collect();
        self.compile(format!("#include <stdio.h>\n#include <stdlib.h>\n{definitions}").as_bytes())
    }
}
