//! Finds and runs the host's C++ compiler. What it makes is cached by the preprocessed text that went in.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use itertools::{Itertools, chain};
use sim_core::product::Product;
use sim_isa::CoreKind;
use sim_isa::Memory::{Bias, Fixpipe, L0a, L0b, L0c, L1, Ub};

use crate::diagnostic::CompilerError;
use crate::inputs::dependencies;
use crate::paths::read;
use crate::scratch::Scratch;
use crate::syntax::stand_ins::stand_in;
use crate::toolchain::Toolchain;
use crate::{Diagnostics, Error, Headers, Request, ZIG_VERSION, cache, toolchain, writable_cache_folder};

const CANDIDATES: [&str; 3] = ["c++", "g++", "clang++"];
/// Reference results must not depend on whether the host fuses multiplications and additions.
const FLAGS: [&str; 5] = ["-std=gnu++17", "-fPIC", "-pthread", "-ffp-contract=off", "-fno-strict-aliasing"];
const CLANG_FLAGS: [&str; 4] =
    ["--no-default-config", "-Wno-everything", "-fno-caret-diagnostics", "-fno-color-diagnostics"];
/// The folder, beside our headers, of the files that host builds read instead of device headers.
const STAND_INS: &str = "stand-ins";
const KEYWORDS: &str = "--include=aicsim/host/keywords.h";
const DEVICE_NAMES: [&str; 2] = ["-include", "aicsim/host/device_names.h"];
const KEPT_ENTRIES: usize = 400;
/// What operators' sources get through the vendor's headers. Parsing them would take most of each file's time.
const STANDARD_HEADERS: &str = "algorithm array atomic cassert cinttypes climits cmath cstring deque functional iostream \
    limits list map memory mutex numeric queue set shared_mutex sstream string unordered_map unordered_set vector";

/// A result, after the user's files that were read for it.
pub(crate) type WithDependencies<T> = (Vec<PathBuf>, Result<T, Error>);

/// The system's C++ compiler, set up to see our host headers.
#[derive(Clone)]
pub(crate) struct HostCompiler {
    command: OsString,
    /// What compiles instead, if the system's compiler only links.
    clang: Option<(Toolchain, Vec<OsString>)>,
    /// What it prints for `--version`.
    version: Vec<u8>,
    optimisation: &'static str,
    preprocessor_flags: Vec<OsString>,
    pub headers: Headers,
    folder: PathBuf,
}

impl HostCompiler {
    /// Finds the compiler that `CXX` names, or else the system's. Each of `defines` is `NAME` or `NAME=VALUE`.
    pub fn new(product: &Product, defines: &[String], includes: &[PathBuf]) -> Result<Self, Error> {
        Request { defines: defines.to_vec(), ..Request::new("", product) }.macros()?;
        let (command, version) = find()?;
        let (headers, folder) = (Headers::unpack(product)?, writable_cache_folder("host")?);
        headers.public_device_headers().try_for_each(|name| write_stand_in(&headers, name))?;
        let mut flags: Vec<OsString> = vec![format!("-D{}", platform_macro(product)).into()];
        flags.extend(defines.iter().map(|define| format!("-D{define}").into()));
        flags.extend(includes.iter().flat_map(|folder| ["-I".into(), folder.into()]));
        let ours = [headers.host(), headers.root().join(STAND_INS), headers.generated(CoreKind::Vector)];
        flags.extend(ours.into_iter().flat_map(|folder| ["-isystem".into(), folder.into()]));
        flags.push(KEYWORDS.into());
        cache::prune(&folder, KEPT_ENTRIES);
        Ok(Self { command, clang: None, version, optimisation: "-O1", preprocessor_flags: flags, headers, folder })
    }

    /// One for code that is written for the vendor's clang. Unless `CXX` chooses, ours stands in for GCC, on GCC's library.
    pub fn for_ascend_c(
        product: &Product,
        defines: &[String],
        includes: &[PathBuf],
        on_message: &dyn Fn(&str),
    ) -> Result<Self, Error> {
        let mut compiler = Self::new(product, defines, includes)?;
        if compiler.is_gcc() && env::var_os("CXX").is_none_or(|name| name.is_empty()) {
            let ask = |question| {
                let answer = compiler.run(Command::new(&compiler.command).arg(question))?;
                Ok::<_, Error>(String::from_utf8_lossy(&answer).trim().to_owned())
            };
            let (toolchain, target, library) =
                (Toolchain::find(on_message)?, ask("-dumpmachine")?, ask("-print-libgcc-file-name")?);
            let mut flags = Vec::from_iter(CLANG_FLAGS.map(OsString::from));
            flags.extend([
                format!("--target={target}").into(),
                "-resource-dir".into(),
                toolchain.library.clone().into(),
            ]);
            flags.push(format!("--gcc-install-dir={}", Path::new(&library).with_file_name("").display()).into());
            compiler.version.extend(ZIG_VERSION.bytes());
            compiler.clang = Some((toolchain, flags));
        }
        Ok(compiler)
    }

    /// The same, as if each source began with a device header.
    pub(super) fn with_device_names(&self) -> Self {
        let mut compiler = self.clone();
        compiler.preprocessor_flags.extend(DEVICE_NAMES.map(OsString::from));
        compiler
    }

    fn is_gcc(&self) -> bool {
        String::from_utf8_lossy(&self.version).contains("Free Software Foundation")
    }

    /// One without Ascend C's keywords or optimisation, which starts from `STANDARD_HEADERS`. GCC precompiles those.
    pub(crate) fn for_plain_code(product: &Product, defines: &[String], includes: &[PathBuf]) -> Result<Self, Error> {
        let mut compiler = Self { optimisation: "-O0", ..Self::new(product, defines, includes)? };
        let prelude: String = STANDARD_HEADERS.split(' ').map(|name| format!("#include <{name}>\n")).collect();
        let key = cache::key((&compiler.version, FLAGS, &prelude));
        let header = compiler.make(key.clone(), "prelude.h", &|path| cache::store(path, prelude.as_bytes()))?;
        if compiler.is_gcc() {
            compiler.make(key, "prelude.h.gch", &|output| {
                compiler.run(compiler.cxx().args(["-O0", "-xc++-header"]).arg(&header).arg("-o").arg(output)).map(drop)
            })?;
            compiler.preprocessor_flags.push("-fpch-preprocess".into());
        }
        compiler.preprocessor_flags.retain(|flag| flag != KEYWORDS);
        compiler.preprocessor_flags.extend(["-include".into(), header.into()]);
        Ok(compiler)
    }

    /// The text of `source` after preprocessing, with `folders` searched for headers too.
    pub(super) fn preprocess(&self, source: &Path, folders: &[PathBuf]) -> Result<Vec<u8>, Error> {
        self.preprocess_and_list(source, folders)?.1
    }

    /// The same, after the files outside our cache and the system that it read, even if it failed.
    pub(super) fn preprocess_and_list(
        &self,
        source: &Path,
        folders: &[PathBuf],
    ) -> Result<WithDependencies<Vec<u8>>, Error> {
        fs::File::open(source).map_err(Error::io("read", source))?;
        let scratch = Scratch::new()?;
        let rule = &scratch.path().join("rule");
        let run = |mode: &[&str]| {
            let mut command = self.cxx();
            command.arg(self.optimisation).args(&self.preprocessor_flags);
            command.args(folders.iter().flat_map(|folder| ["-isystem".as_ref(), folder.as_os_str()]));
            if source.extension().is_some_and(|extension| extension == "asc") {
                command.args(DEVICE_NAMES);
            }
            self.run(command.args(mode).args(["-MT", "unit", "-MF"]).arg(rule).args(["-E", "-x", "c++"]).arg(source))
        };
        let text = run(&["-MMD"]).or_else(|_| {
            // The vendor has too many device headers to list, so those that this file misses get stand-ins now.
            let included = run(&["-M", "-MG"]).ok().and_then(|_| fs::read(rule).ok()).unwrap_or_default();
            let names = String::from_utf8_lossy(&included);
            let mut covered = names.split_whitespace().filter(|name| stand_in(name).is_some() && !name.contains(".."));
            covered.try_for_each(|name| write_stand_in(&self.headers, Path::new(name)))?;
            run(&["-MMD"]).inspect_err(|_| drop(run(&["-MM", "-MG"])))
        });
        Ok((dependencies(rule, &[self.headers.root(), &self.folder]), text))
    }

    /// The device headers after preprocessing, as a user's own files.
    pub(super) fn preprocess_kernel_api(&self) -> Result<Vec<u8>, Error> {
        let (device, generated) = (self.headers.device(), self.headers.generated(CoreKind::Vector));
        let path = self.make(cache::key((&self.version, &generated)), "api.ii", &|path| {
            let mut command = self.cxx();
            command.arg("-I").arg(&device).arg("-I").arg(&generated).arg("-isystem").arg(self.headers.host());
            let headers = ["aicsim/entry.h", "kernel_operator.h", "lib/matmul_intf.h"];
            command.args(headers.into_iter().flat_map(|name| ["-include", name]));
            cache::store(path, &self.run(command.args(["-E", "-x", "c++", "/dev/null"]))?)
        })?;
        read(&path)
    }

    /// Compiles text that includes nothing of ours into an object file.
    pub(super) fn compile(&self, text: &[u8]) -> Result<PathBuf, Error> {
        self.compile_as("cpp", text)
    }

    /// The same, where `extension` is `ii` for exactly what [`HostCompiler::preprocess`] gave.
    pub(super) fn compile_as(&self, extension: &str, text: &[u8]) -> Result<PathBuf, Error> {
        self.make(cache::key((&self.version, FLAGS, self.optimisation, text)), "host.o", &|object| {
            let source = object.with_extension(extension);
            cache::store(&source, text)?;
            self.run(self.cxx().args([self.optimisation, "-w", "-c"]).arg(&source).arg("-o").arg(object))?;
            fs::remove_file(&source).map_err(Error::io("remove", &source))
        })
    }

    /// Links `inputs` into a file called `name`.
    pub(super) fn link(&self, inputs: &[PathBuf], flags: &[&str], name: &str) -> Result<PathBuf, Error> {
        let digests = inputs.iter().map(|input| read(input).map(cache::key)).collect::<Result<Vec<_>, _>>()?;
        self.make(cache::key((&self.version, flags, name, inputs, digests)), name, &|output| {
            self.run(Command::new(&self.command).args(inputs).args(flags).arg("-o").arg(output)).map(drop)
        })
    }

    /// Gathers `objects` into a library.
    pub(super) fn archive(&self, objects: &[PathBuf]) -> Result<PathBuf, Error> {
        self.make(cache::key(objects), "spares.a", &|output| {
            let _ = fs::remove_file(output);
            self.run(Command::new("ar").arg("qcs").arg(output).args(objects)).map(drop)
        })
    }

    /// Writes `files` into a folder of their own.
    pub(super) fn write_folder(&self, files: &[(String, String)]) -> Result<PathBuf, Error> {
        let folder = self.folder.join(cache::key(files));
        files.iter().try_for_each(|(name, text)| cache::store(&folder.join(name), text.as_bytes()))?;
        cache::touch(&folder);
        Ok(folder)
    }

    fn make(&self, key: String, name: &str, write: &dyn Fn(&Path) -> Result<(), Error>) -> Result<PathBuf, Error> {
        let folder = self.folder.join(key);
        let path = folder.join(name);
        cache::ensure(&path, &|| write(&path))?;
        cache::touch(&folder);
        Ok(path)
    }

    fn cxx(&self) -> Command {
        let mut command = self.clang.as_ref().map_or_else(|| Command::new(&self.command), |it| it.0.host_clang());
        command.args(self.clang.iter().flat_map(|it| &it.1)).args(FLAGS);
        command
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>, Error> {
        // Diagnostics are parsed, so they must not be translated.
        let output = toolchain::run(command.env("LC_ALL", "C"))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let text = String::from_utf8_lossy(&output.stderr);
        let is_compiling = command.get_args().any(|argument| argument == "-c" || argument == "-E");
        let errors = CompilerError::parse(&text, &[self.headers.root(), Path::new("/usr")]);
        Err(match is_compiling {
            true if !errors.is_empty() => Error::Source(Diagnostics::of(&errors)),
            true => Error::Tool { tool: "the host's C++ compiler", output: text.into_owned() },
            false => Error::Tool { tool: "linking the host program", output: text.into_owned() },
        })
    }
}

/// Makes an `#include` of the vendor's header `name` read our host header for it, or else `device_names.h`.
fn write_stand_in(headers: &Headers, name: &Path) -> Result<(), Error> {
    let for_host = name.to_str().and_then(stand_in).filter(|ours| headers.host().join(ours).exists());
    let text = format!("#include \"{}\"\n", for_host.unwrap_or("aicsim/host/device_names.h"));
    cache::store(&headers.root().join(STAND_INS).join(name), text.as_bytes())
}

fn find() -> Result<(OsString, Vec<u8>), Error> {
    let version = |command: &OsStr| {
        let output = Command::new(command).arg("--version").output().ok().filter(|output| output.status.success())?;
        Some((command.to_owned(), output.stdout))
    };
    if let Some(name) = env::var_os("CXX").filter(|name| !name.is_empty()) {
        return version(&name).ok_or_else(|| Error::NoHostCompiler(format!("CXX names {name:?}, which does not run")));
    }
    let found = CANDIDATES.iter().find_map(|name| version(name.as_ref()));
    found.ok_or_else(|| Error::NoHostCompiler(format!("none of {} is on the PATH", CANDIDATES.join(", "))))
}

/// The definition of `AICSIM_PLATFORM`, from which `platform_ascendc.h` answers its queries.
pub(crate) fn platform_macro(product: &Product) -> String {
    let cores = |kind| product.cores.get(&kind).map_or(0, |cores| u64::from(*cores.count));
    let local = |memory| u64::from(product.memory_bytes(memory));
    let per_cycle = |gb_per_s: f64| (gb_per_s * 1e3 / *product.clock_mhz) as u64;
    let (arch, workspace) = (u64::from(*product.npu_arch), *product.host.system_workspace_bytes);
    let cores = [CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled].map(cores);
    let rates = [*product.l2.gb_per_s, *product.memory.gb_per_s].map(per_cycle);
    let [l0a, l0b, l0c, l1, ub, fixpipe, bias] = [L0a, L0b, L0c, L1, Ub, Fixpipe, Bias].map(local);
    let sizes = [l0a, l0b, l0c, l1, *product.l2.bytes, ub, *product.memory.bytes, fixpipe, bias];
    format!("AICSIM_PLATFORM={}", chain!([arch], cores, [workspace], rates, sizes).join(","))
}
