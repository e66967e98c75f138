//! The command lines that turn C++ into a RISC-V executable.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use sim_core::product::Product;
use sim_isa::CoreKind;
use sim_isa::address::{CODE_BASE, DATA_BASE};
use sim_isa::image::{LIBRARY_FOLDER, WORKING_FOLDER};

use crate::diagnostic::CompilerError;
use crate::toolchain::{self, Toolchain};
use crate::{Diagnostics, Error, Headers, cache};

/// Everything on the command line that shapes the code. It is part of each cache key.
pub(crate) const FLAGS: &[&str] = &[
    "--no-default-config --target=riscv64-unknown-linux-musl -march=rv64imfd_zicsr_zfh_zba_zbb -mabi=lp64d",
    "-std=gnu++17 -O2 -fno-pic -mcmodel=medlow -msmall-data-limit=0 -ffunction-sections -fdata-sections",
    "-fomit-frame-pointer -fno-stack-protector -fno-threadsafe-statics -fno-vectorize -fno-slp-vectorize",
    // Host code in the same file may throw, but no kernel does.
    "-fignore-exceptions -fno-asynchronous-unwind-tables -fno-unwind-tables -fforce-dwarf-frame",
    "-ffp-contract=off -fno-math-errno -fsigned-char -Xclang -fnative-half-arguments-and-returns",
    // UB starts at address 0, kernels pun types freely, and an endless loop is a finding.
    "-fno-delete-null-pointer-checks -fno-strict-aliasing -fno-finite-loops -fno-strict-return",
    // Merging equal code from two branches would leave it with one line number, or none.
    "-mllvm -enable-tail-merge=false -mllvm -simplifycfg-sink-common=false -mllvm -simplifycfg-hoist-common=false",
    "-mllvm -pick-merged-source-locations",
    // These show `narrowing` the constants that wrap, and the names of parameters and fields.
    "-fsanitize=implicit-unsigned-integer-truncation,implicit-signed-integer-truncation -fno-discard-value-names",
    "-gdwarf-5 -fstandalone-debug -gno-key-instructions -mllvm -dwarf-linkage-names=Abstract",
    // Following variables from store to store would take a third of a large kernel's time.
    "-Xclang -fexperimental-assignment-tracking=disabled",
    "-Wno-everything -fno-color-diagnostics -fno-caret-diagnostics -ferror-limit=200",
    "-ftemplate-backtrace-limit=0 -fmacro-backtrace-limit=0",
    "-Xclang -fno-pch-timestamp -fpch-instantiate-templates -nostdinc",
    // The configuration that libc++ expects from its build.
    "-D_LIBCPP_ABI_VERSION=1 -D_LIBCPP_ABI_NAMESPACE=__1 -D_LIBCPP_HAS_THREADS=1 -D_LIBCPP_HAS_MONOTONIC_CLOCK",
    "-D_LIBCPP_HAS_TERMINAL -D_LIBCPP_HAS_MUSL_LIBC=1 -D_LIBCPP_HAS_FILESYSTEM=1 -D_LIBCPP_HAS_RANDOM_DEVICE",
    "-D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS -D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0",
    "-D_LIBCPP_HAS_LOCALIZATION -D_LIBCPP_HAS_UNICODE -D_LIBCPP_HAS_WIDE_CHARACTERS -D_LIBCPP_PSTL_BACKEND_SERIAL",
    "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "-D_LIBCPP_ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
];

const NO_SANITIZER: &str = "-fno-sanitize=all";
const KEPT_CONTINUATIONS: usize = 24;
const COMPILER: &str = "the kernel compiler";
/// Folders in Zig's library.
const STANDARD_HEADERS: [&str; 7] = [
    "libcxx/include",
    "libcxxabi/include",
    "include",
    "libc/include/riscv64-linux-musl",
    "libc/include/generic-musl",
    "libc/include/riscv-linux-any",
    "libc/include/any-linux-any",
];

/// The compiler for one kind of core of one product.
#[derive(Clone, Copy)]
pub(crate) struct Clang<'a> {
    pub toolchain: &'a Toolchain,
    pub headers: &'a Headers,
    pub product: &'a Product,
    pub kind: CoreKind,
}

impl Clang<'_> {
    /// Runs it with `words`, and gives what it printed and the errors in that.
    pub fn attempt(&self, words: &[OsString]) -> Result<(Output, Vec<CompilerError>), Error> {
        self.try_to_run(COMPILER, self.command().args(words))
    }

    /// The same for a run of the preprocessor alone, whose output has none of our own code.
    pub fn preprocess(&self, words: &[OsString]) -> Result<Output, Error> {
        Ok(self.try_to_run(COMPILER, self.command_on(self.headers.outlines()).args(words))?.0)
    }

    /// The folders that hold no file of the user's.
    pub fn libraries(&self) -> [&Path; 2] {
        [self.headers.root(), &self.toolchain.library]
    }

    /// The cached, precompiled form of a header that holds `text`, and that continues the precompiled `base`.
    pub fn precompile(&self, text: &str, base: Option<&Path>) -> Result<PathBuf, Error> {
        let key = cache::key((text, base, FLAGS, &self.toolchain.library));
        // There are few bases, but any number of continuations.
        let continuations = self.headers.root().join("precompiled");
        let folder = if base.is_some() { continuations.clone() } else { self.headers.generated(self.kind) }.join(key);
        let (header, precompiled) = (folder.join("start.h"), folder.join("start.pch"));
        cache::store(&header, text.as_bytes())?;
        cache::touch(&folder);
        cache::ensure(&precompiled, &|| {
            cache::prune(&continuations, KEPT_CONTINUATIONS);
            let mut command = self.command();
            command.args(base.iter().flat_map(|base| ["-include-pch".as_ref(), base.as_os_str()]));
            self.run(COMPILER, command.arg("-xc++-header").arg(&header).arg("-o").arg(&precompiled))
        })?;
        Ok(precompiled)
    }

    /// Optimises the LLVM IR in the file `ir`, and compiles it to `object`.
    pub fn lower(&self, ir: &Path, object: &Path) -> Result<(), Error> {
        self.run(COMPILER, self.command().args([NO_SANITIZER, "-c", "-xir"]).arg(ir).arg("-o").arg(object))
    }

    /// Makes one object file of several, in which each function keeps its own section.
    pub fn join(&self, objects: &[PathBuf], joined: &Path) -> Result<(), Error> {
        let mut command = self.toolchain.command("ld.lld");
        command
            .args(["-r", "--unique", "--threads=1", "--color-diagnostics=never"])
            .args(objects)
            .arg("-o")
            .arg(joined);
        self.run("the kernel linker", &mut command)
    }

    /// Links `object` with the routines that clang calls, keeping only what kernels reach.
    pub fn link(&self, object: &Path, flags: &[&str], executable: &Path) -> Result<(), Error> {
        let script = executable.with_extension("ld");
        cache::store(&script, linker_script().as_bytes())?;
        let mut command = self.toolchain.command("ld.lld");
        command.args(["--gc-sections", "--entry=0", "--nmagic", "--threads=1", "--color-diagnostics=never", "-T"]);
        command.arg(script).args(flags).arg(object).arg(self.routines()?).arg("-o").arg(executable);
        self.run("the kernel linker", &mut command)
    }

    fn routines(&self) -> Result<PathBuf, Error> {
        let object = self.headers.root().join(cache::key(FLAGS) + ".o");
        let source = self.headers.device().join("aicsim/freestanding.h");
        cache::ensure(&object, &|| {
            self.run(
                COMPILER,
                self.command().args(["-fno-builtin", NO_SANITIZER, "-c", "-xc++"]).arg(&source).arg("-o").arg(&object),
            )
        })?;
        Ok(object)
    }

    fn command(&self) -> Command {
        self.command_on(self.headers.device())
    }

    fn command_on(&self, device_headers: PathBuf) -> Command {
        let mut command = self.toolchain.command("clang");
        command.args(FLAGS.iter().flat_map(|line| line.split(' ')));
        command.args(self.product.predefined_macros(self.kind).iter().map(|(name, value)| format!("-D{name}={value}")));
        let ours = [self.headers.generated(self.kind), device_headers, self.headers.host()];
        for folder in &ours {
            command.arg("-isystem").arg(folder);
        }
        for folder in STANDARD_HEADERS {
            command.arg("-isystem").arg(self.toolchain.library.join(folder));
        }
        // Images hold no path of the cache, so they are the same on every computer.
        for folder in ours.iter().chain([&self.toolchain.library]) {
            command.arg(format!("-ffile-prefix-map={}={LIBRARY_FOLDER}", folder.display()));
        }
        command.arg(format!("-fdebug-compilation-dir={WORKING_FOLDER}"));
        command
    }

    fn run(&self, tool: &'static str, command: &mut Command) -> Result<(), Error> {
        let (_, errors) = self.try_to_run(tool, command)?;
        if errors.is_empty() { Ok(()) } else { Err(Error::Source(Diagnostics::of(&errors))) }
    }

    fn try_to_run(&self, tool: &'static str, command: &mut Command) -> Result<(Output, Vec<CompilerError>), Error> {
        let output = toolchain::run(command)?;
        if output.status.success() {
            return Ok((output, Vec::new()));
        }
        let text = String::from_utf8_lossy(&output.stderr);
        let libraries = [&self.headers.device(), &self.headers.host(), self.headers.root(), &self.toolchain.library];
        let errors = CompilerError::parse(&text, &libraries);
        if errors.is_empty() {
            return Err(Error::Tool { tool, output: format!("{text}{}", output.status) });
        }
        Ok((output, errors))
    }
}

pub(crate) fn linker_script() -> String {
    format!(
        "SECTIONS {{
            .text {CODE_BASE:#x} : {{ *(.text .text.*) }}
            . = {DATA_BASE:#x};
            .data : {{ *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) }}
            .bss : {{ *(.bss .bss.* .sbss .sbss.* COMMON) }}
            /DISCARD/ : {{ *(.eh_frame .gcc_except_table* .note.* .comment) }}
        }}"
    )
}
