//! Builds the short-lived programs that run an operator's host code, for which only the time to build counts.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::HostCompiler;
use crate::Error;

/// What every operator's sources include through our headers. Parsing them would take most of each file's time.
const STANDARD_HEADERS: &str = "algorithm array cinttypes cmath cstring deque functional iostream limits map memory \
    numeric set sstream string unordered_map vector";

impl HostCompiler {
    /// Builds a program from plain C++ `sources` and gives its place in the cache.
    ///
    /// Each of `spares` is added if the program lacks something and that file compiles. A function that is still
    /// missing stops the program only if it is called, since host code refers to that of other chips.
    pub fn executable(mut self, sources: &[PathBuf], spares: &[PathBuf]) -> Result<PathBuf, Error> {
        self.prepare_for_plain_code(
            &STANDARD_HEADERS.split(' ').map(|name| format!("#include <{name}>\n")).collect::<String>(),
        )?;
        let compile_all = |files: &[PathBuf]| -> Vec<_> {
            files.par_iter().map(|file| self.compile_preprocessed(&self.preprocess(file, &[])?)).collect()
        };
        let mut objects = compile_all(sources).into_iter().collect::<Result<Vec<_>, _>>()?;
        let link = |objects: &[PathBuf]| self.link(objects, &["-pthread"], "program");
        link(&objects).or_else(|_| {
            objects.extend(compile_all(spares).into_iter().flatten());
            let Err(Error::Tool { output: readable, .. }) = link(&objects) else { return link(&objects) };
            if let Err(Error::Tool { output, .. }) = self.link(&objects, &["-pthread", "-Wl,--no-demangle"], "program")
            {
                objects.push(self.compile(traps(&output, &readable).as_bytes())?);
            }
            link(&objects)
        })
    }
}

/// Defines each function that a linker missed as one that names itself and exits. A variable stays an error,
/// except for the `vtable for` and `typeinfo for` a class, which go missing with its first virtual function.
///
/// The two texts are the linker's output with symbols as they are, and as they are written in C++.
fn traps(mangled: &str, readable: &str) -> String {
    let missed = BTreeSet::from_iter(undefined(mangled).zip(undefined(readable)));
    let is_trappable = |(_, name): &(&str, &str)| name.contains('(') || name.contains(" for ");
    let define = |(at, (symbol, name))| {
        let message =
            format!("it calls {name}, which none of the compiled files defines; add its file with --op-host\n");
        format!("void trap{at}() asm({symbol:?});\nvoid trap{at}() {{ fputs({message:?}, stderr); exit(1); }}\n")
    };
    let definitions: String = missed.into_iter().filter(is_trappable).enumerate().map(define).collect();
    format!("#include <stdio.h>\n#include <stdlib.h>\n{definitions}")
}

fn undefined(output: &str) -> impl Iterator<Item = &str> {
    output.lines().filter_map(|line| {
        let (_, name) = line.split_once("undefined reference to ").or(line.split_once("undefined symbol: "))?;
        Some(name.trim_matches(['`', '\'']))
    })
}
