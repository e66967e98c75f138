//! Chooses an operator's host files by what their link needs, and builds them into a program.
//!
//! Names only say where to start. A file that does not compile is left out if nothing needs it, and one that is named
//! for another chip comes in when the program calls a function that it defines.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sim_core::product::Product;

use super::{OperatorError, Project};
use crate::cache::{self, Section};
use crate::host::{HostCompiler, UndefinedSymbols, WithDependencies, platform_macro};
use crate::inputs::Inputs;
use crate::paths::{canonical, mentions};
use crate::{Error, Headers};

const PROGRAMS: Section = Section("operators", 300);
/// A link cannot show that a file is needed for what it registers. One with any of these is never left out in doubt.
const REGISTRATIONS: [&str; 6] =
    ["OP_ADD", "TILING_TEMPLATE", "TILING_DATA_CLASS", ".Tiling(", ".InferShape(", ".InferDataType("];
/// Where a header that was missing may have been installed since.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/include", "/usr/local/include"];

/// What the program is built from.
pub(super) struct HostBuild {
    pub project: Project,
    pub product: Product,
    pub defines: Vec<String>,
}

pub(super) struct Executable {
    pub path: PathBuf,
    pub left_out: Vec<LeftOutFile>,
}

/// A host file that does not compile.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub(super) struct LeftOutFile {
    pub file: PathBuf,
    pub error: String,
}

impl HostBuild {
    /// CoreBuilds the program or fetches it from the cache. With `is_wide` the files for other chips are tried too.
    pub fn build(&self, is_wide: bool) -> Result<Executable, Error> {
        let tools = (Headers::version(&self.product)?, ["CXX", "CPATH", "CPLUS_INCLUDE_PATH"].map(env::var_os));
        let job = cache::key((&self.project, &self.defines, platform_macro(&self.product), tools, is_wide));
        // The host compiler's own cache has to run the preprocessor, which takes longer than a whole cached launch.
        for (inputs, left_out) in Inputs::recall::<Vec<LeftOutFile>>(&job) {
            let mut paths = PROGRAMS.find(cache::key((&job, &inputs, &left_out))).map(|entry| entry.join("program"));
            if let Some(path) = paths.find(|path| cache::is_intact(path)) {
                return Ok(Executable { path, left_out });
            }
        }
        let mut inputs = Inputs::default();
        let built = self.link(is_wide, &mut inputs)?;
        if inputs.remember(&job, &built.left_out)? {
            let path = PROGRAMS.place(cache::key((&job, &inputs, &built.left_out)))?.join("program");
            cache::ensure(&path, &|| {
                // A link, since a file that this process has written cannot be run while any of its forks holds it open.
                let _ = fs::remove_file(&path);
                let linked = fs::hard_link(&built.path, &path).or_else(|_| fs::copy(&built.path, &path).map(drop));
                linked.map_err(Error::io("write", &path))
            })?;
        }
        Ok(built)
    }

    /// Round 0 compiles the project's own files. While the link lacks something, round 1 adds the sources beside this
    /// chip's headers, and in a wide build later rounds offer the linker any others.
    fn link(&self, is_wide: bool, inputs: &mut Inputs) -> Result<Executable, Error> {
        let Self { project, product, defines } = self;
        let compiler = HostCompiler::for_plain_code(product, defines, &project.includes)?;
        let driver = &compiler.headers.host().join("aicsim/operator/driver.cpp");
        let folders = [&project.includes[..], &SYSTEM_FOLDERS.map(PathBuf::from)].concat();
        let (mut objects, mut spares, mut failed) = (Vec::new(), Vec::new(), Vec::new());
        let (mut batch, mut tried) = ([&project.host[..], &[driver.to_owned()]].concat(), HashSet::new());
        let (mut round, mut missing) = (0, UndefinedSymbols::new());
        while !batch.is_empty() {
            let results: Vec<_> = batch.par_iter().map(|file| object(&compiler, file)).collect();
            for (file, result) in batch.iter().zip(results) {
                let (read, object) = result?;
                for path in read.iter().chain([file]).filter(|path| *path != driver) {
                    if !inputs.has_read(path) {
                        inputs.read(path, &folders)?;
                    }
                }
                match object {
                    Ok(object) => (if round < 2 { &mut objects } else { &mut spares }).push(object),
                    Err(error @ Error::Io { .. }) => return Err(error),
                    Err(error) if file == driver || round == 0 && is_needed(file, &error, &REGISTRATIONS) => {
                        return Err(error);
                    }
                    Err(error) => failed.push((file.clone(), error)),
                }
            }
            tried.extend(batch.iter().map(|file| canonical(file)));
            match compiler.executable(&objects, &spares)? {
                Ok(path) => return Ok(self.built(path, failed, is_wide)),
                Err(still) => missing = still,
            }
            let next = |round| {
                let mut files = project.sources_beside(inputs.files(), (round == 1).then_some(product));
                files.extend(project.spares.iter().filter(|_| round > 1).cloned());
                let mut seen = tried.clone();
                files.retain(|file| (round == 1 || is_wide) && seen.insert(canonical(file)));
                files
            };
            let mut rounds = (round + 1..round + 3).map(|round| (round, next(round)));
            (round, batch) = rounds.find(|(_, files)| !files.is_empty()).unwrap_or_default();
        }
        let names = Vec::from_iter(missing.values().map(|name| plain_function(name)));
        if let Some(at) =
            failed.iter().position(|(file, error)| project.host.contains(file) && is_needed(file, error, &names))
        {
            return Err(failed.swap_remove(at).1);
        }
        objects.push(compiler.traps(&missing)?);
        match compiler.executable(&objects, &spares)? {
            Ok(path) => Ok(self.built(path, failed, is_wide)),
            Err(_) if !is_wide => self.link(true, inputs),
            Err(variables) => Err(match failed.into_iter().find(|(file, _)| mentions(file, &names)) {
                Some((_, error)) => error,
                None => OperatorError::Undefined(variables.into_values().collect()).into(),
            }),
        }
    }

    /// A file that was only tried is of interest when the program turns out to lack something.
    fn built(&self, path: PathBuf, failed: Vec<(PathBuf, Error)>, is_wide: bool) -> Executable {
        let failed = failed.into_iter().filter(|(file, _)| is_wide || self.project.host.contains(file));
        let first_line = |error: Error| error.to_string().lines().next().unwrap_or_default().to_owned();
        Executable {
            path,
            left_out: failed.map(|(file, error)| LeftOutFile { file, error: first_line(error) }).collect(),
        }
    }
}

/// Compiles `file`. Shared code often includes the atvoss library and uses nothing of it, so that is tried without.
fn object(compiler: &HostCompiler, file: &Path) -> Result<WithDependencies<PathBuf>, Error> {
    let ((mut read, first), mut absent) = (compiler.object(file, &[])?, Vec::new());
    let mut header = first.as_ref().err().and_then(missing_atvoss);
    while let Some(name) = header.filter(|name| !absent.contains(name)) {
        absent.push(name);
        match compiler.object(file, &absent)? {
            (all, Err(error)) => (read, header) = (all, missing_atvoss(&error)),
            compiled => return Ok(compiled),
        }
    }
    Ok((read, first))
}

/// The header that `error` misses, if it belongs to the library that only later chips have.
fn missing_atvoss(error: &Error) -> Option<String> {
    let Error::Source(errors) = error else { return None };
    let name = errors.0.first()?.message.split([':', '\'']).find(|part| !part.is_empty())?;
    (name.contains("atvoss/") && !name.contains("..") && !name.starts_with('/')).then(|| name.to_owned())
}

/// Whether `file`, which gave `error`, may hold one of `names` for this chip.
fn is_needed(file: &Path, error: &Error, names: &[&str]) -> bool {
    !matches!(error, Error::Source(_)) || missing_atvoss(error).is_none() && mentions(file, names)
}

/// A readable symbol without its scope, result, template arguments and parameters.
pub(super) fn plain_function(name: &str) -> &str {
    let head = name.split(['(', '<', '[']).next().unwrap_or(name);
    head.rsplit([':', ' ']).next().unwrap_or(head)
}
