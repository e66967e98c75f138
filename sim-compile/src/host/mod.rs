//! CoreBuilds host code with the system's C++ compiler.
//!
//! A file that defines kernels is compiled twice: whole for the device, and without its device code for the host.
//! The image travels inside the host's object file.

mod compiler;
mod device_code;
mod executable;
mod generated;
mod stub;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, panic, thread};

pub(crate) use compiler::{HostCompiler, WithDependencies, platform_macro};
use device_code::HostUnit;
pub(crate) use executable::{TRAP_STATUS, UndefinedSymbols};
use rayon::prelude::*;
use sim_core::product::Product;
use sim_isa::image::Image;

use crate::{Error, Request, cache, compile};

/// Files with these extensions go straight to the linker.
const LINKED_EXTENSIONS: [&str; 3] = ["o", "a", "so"];
/// Where `device_names.h` takes declarations from the kernel API.
const BORROWED: &[u8] = b"#pragma aicsim borrowed declarations";

/// A host program with its kernels.
#[derive(Clone, Copy)]
pub struct HostProgram<'a> {
    /// Its sources, and any object files and libraries.
    pub files: &'a [PathBuf],
    /// The product that its kernels will run on.
    pub product: &'a Product,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub defines: &'a [String],
    /// Folders to search for headers.
    pub includes: &'a [PathBuf],
    /// Hears of anything that takes long.
    pub on_message: &'a (dyn Fn(&str) + Sync),
}

/// A program that another process can load.
#[derive(Clone, Debug)]
pub struct LoadableProgram {
    /// The shared object with its `main`.
    pub program: PathBuf,
    /// The shared object that it takes the runtime's functions from.
    pub runtime: PathBuf,
}

/// What one source file becomes.
struct CompiledSource {
    objects: Vec<PathBuf>,
    image: Option<Image>,
}

impl HostProgram<'_> {
    /// CoreBuilds it as a shared object. `runtime_source` is C++ that defines the runtime's functions.
    pub fn build_loadable(&self, runtime_source: &str) -> Result<LoadableProgram, Error> {
        let compiler = HostCompiler::new(self.product, self.defines, self.includes)?;
        let runtime = compiler.link(&[compiler.compile(runtime_source.as_bytes())?], &["-shared"], "runtime.so")?;
        let mut inputs = self.objects(&compiler)?;
        inputs.push(runtime.clone());
        // The program's own functions must win over the C library's, as they would in an executable.
        let binding: &[&str] = if cfg!(target_os = "macos") { &[] } else { &["-Wl,-Bsymbolic,--no-undefined"] };
        let program = compiler.link(&inputs, &[&["-shared", "-pthread"], binding].concat(), "program.so")?;
        Ok(LoadableProgram { program, runtime })
    }

    /// CoreBuilds it as one object file, which is to be linked with the runtime's shared library.
    pub fn build_object(&self) -> Result<PathBuf, Error> {
        let compiler = HostCompiler::new(self.product, self.defines, self.includes)?;
        compiler.link(&self.objects(&compiler)?, &["-r", "-nostdlib"], "program.o")
    }

    fn objects(&self, compiler: &HostCompiler) -> Result<Vec<PathBuf>, Error> {
        let is_linked =
            |file: &&PathBuf| file.extension().is_some_and(|it| LINKED_EXTENSIONS.iter().any(|linked| it == *linked));
        let (linked, sources): (Vec<_>, Vec<_>) = self.files.iter().partition(is_linked);

        // A file that includes a generated launch header can be preprocessed only after that kernel is compiled.
        let build_early = |source: &&PathBuf| {
            let output = compiler.preprocess(source, &[]).ok();
            output.map(|output| self.build(compiler, source, &output, &[])).transpose()
        };
        let early: Vec<_> = sources.par_iter().map(build_early).collect();
        let early = early.into_iter().collect::<Result<Vec<_>, _>>()?;
        let images = early.iter().flatten().filter_map(|built| built.image.as_ref());
        let folders = [compiler.write_folder(&images.flat_map(generated::launch_headers).collect::<Vec<_>>())?];

        let mut objects = Vec::new();
        for (source, built) in sources.into_iter().zip(early) {
            let build_late = || self.build(compiler, source, &compiler.preprocess(source, &folders)?, &folders);
            objects.extend(built.map_or_else(build_late, Ok)?.objects);
        }
        for file in linked {
            objects.push(fs::canonicalize(file).map_err(Error::io("read", file))?);
        }
        Ok(objects)
    }

    /// CoreBuilds `source` from the preprocessor's `output` for it, for the host and the device side by side.
    fn build(
        &self,
        compiler: &HostCompiler,
        source: &Path,
        output: &[u8],
        folders: &[PathBuf],
    ) -> Result<CompiledSource, Error> {
        let symbol = format!("aicsimImage_{}", cache::key(fs::canonicalize(source).ok()));
        let HostUnit { mut text, has_kernels, api_names } = device_code::host_unit(output, &symbol);
        let place = || text.windows(BORROWED.len()).position(|window| window == BORROWED);
        if let Some(start) = (!api_names.is_empty()).then(place).flatten() {
            let borrowed = device_code::borrowed_declarations(&compiler.preprocess_kernel_api()?, &api_names);
            text.splice(start..start + BORROWED.len(), borrowed);
        }
        if !has_kernels {
            return Ok(CompiledSource { objects: vec![compiler.compile(&text)?], image: None });
        }
        let text = [generated::image_declaration(&symbol).into_bytes(), text].concat();
        let (defines, includes) = (self.defines.to_vec(), [self.includes, folders].concat());
        let request = Request { defines, includes, ..Request::new(source, self.product) };
        thread::scope(|scope| {
            let host = scope.spawn(|| compiler.compile(&text));
            // The device's errors come first, because its compiler has seen all of the file.
            let image = compile(&request, self.on_message)?;
            let definitions = generated::image_source(&image, &symbol).into_bytes();
            let prelude = compiler.preprocess(Path::new("/dev/null"), &[])?;
            let embedded = compiler.compile(&[prelude, definitions].concat())?;
            let host = host.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            Ok(CompiledSource { objects: vec![host, embedded], image: Some(image) })
        })
    }
}
