//! Finds the pinned Zig, whose clang and lld build kernels, and installs it on first need.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM};

use crate::cache::{self, cache_folder, writable_cache_folder};
use crate::scratch::{Scratch, remove_abandoned};
use crate::{Error, ZIG_VERSION};

const TARGET: &str = "installed";

#[derive(Clone)]
pub(crate) struct Toolchain {
    zig: PathBuf,
    /// Holds the standard headers.
    pub library: PathBuf,
}

impl Toolchain {
    pub fn find(on_message: &dyn Fn(&str)) -> Result<Self, Error> {
        let (zig, remedy) = match env::var_os("AICSIM_ZIG").filter(|path| !path.is_empty()) {
            Some(path) => {
                (which::which(&path).unwrap_or(path.into()), "correct AICSIM_ZIG, or unset it to have Zig installed")
            }
            None => (install(on_message)?, "delete its folder to have it installed again"),
        };
        Self::at(&zig).map_err(|cause| Error::WrongZig { path: zig, cause, remedy })
    }

    /// A command for `clang` or `ld.lld`.
    pub fn command(&self, tool: &str) -> Command {
        let mut command = Command::new(&self.zig);
        // With the epoch, __DATE__ and __TIME__ do not make two builds of one source differ.
        command.arg(tool).stdin(Stdio::null()).env("SOURCE_DATE_EPOCH", "0");
        // The host's headers have no place in a kernel.
        for variable in ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"] {
            command.env_remove(variable);
        }
        command
    }

    /// A command for `clang` that sees the host's headers.
    pub fn host_clang(&self) -> Command {
        let mut command = Command::new(&self.zig);
        command.arg("clang").stdin(Stdio::null());
        command
    }

    fn at(zig: &Path) -> Result<Self, String> {
        let zig = zig.canonicalize().map_err(|error| error.to_string())?;
        let output =
            Command::new(&zig).arg("version").stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
        let version = String::from_utf8_lossy(&output.stdout);
        if version.trim() != ZIG_VERSION {
            return Err(format!("its version is `{}`", version.trim()));
        }
        let mut places =
            zig.ancestors().skip(1).take(2).flat_map(|folder| ["lib", "lib/zig"].map(|lib| folder.join(lib)));
        let library = places.find(|place| place.join("libcxx/include").is_dir()).ok_or("its lib folder is missing")?;
        Ok(Self { zig, library })
    }
}

fn install(on_message: &dyn Fn(&str)) -> Result<PathBuf, Error> {
    const ZIG: &str = "ziglang/zig";
    let name = format!("zig-{ZIG_VERSION}");
    let parent = Some(cache_folder()?).filter(|cache| cache.join(&name).join(ZIG).is_file());
    let parent = parent.map_or_else(|| writable_cache_folder(""), Ok)?;
    let folder = parent.join(name);
    let zig = folder.join(ZIG);
    if zig.is_file() {
        return Ok(zig);
    }
    on_message(&format!("installing the kernel compiler, Zig {ZIG_VERSION}, into {} (only once)", folder.display()));
    let _lock = cache::lock(&folder)?;
    if !zig.is_file() {
        remove_abandoned(&parent);
        let scratch = Scratch::inside(&parent)?;
        download(scratch.path()).map_err(|cause| Error::Install { cause })?;
        let _ = fs::remove_dir_all(&folder);
        fs::rename(scratch.path().join(TARGET), &folder).map_err(Error::io("create", &folder))?;
    }
    Ok(zig)
}

/// Installs into `TARGET` in `scratch`, which takes pip's own temporary files too.
fn download(scratch: &Path) -> Result<(), String> {
    // Python looks for modules in the current folder first, and the user's may hold anything.
    let pip = |words: &[&str]| {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(scratch).env("TMPDIR", scratch).stdin(Stdio::null());
        command
    };
    let candidates: [&[&str]; 4] = [&["python3", "-m", "pip"], &["python", "-m", "pip"], &["pip3"], &["pip"]];
    let works = |words: &&[&str]| pip(words).arg("--version").output().is_ok_and(|output| output.status.success());
    let output = pip(candidates.into_iter().find(works).ok_or("Python's pip was not found")?)
        .args(["install", "--quiet", "--no-deps", "--no-user", "--no-compile", "--no-input", "--only-binary=:all:"])
        .args(["--disable-pip-version-check", "--retries=2", &format!("ziglang=={ZIG_VERSION}"), "--target"])
        .arg(scratch.join(TARGET))
        .output()
        .map_err(|error| format!("pip did not start: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(format!("pip failed; is there a network?\n{}", complaint.trim_end()))
}

/// Runs a compiler or a linker. One that was told to stop has not judged its input, so that is an error of its own.
pub(crate) fn run(command: &mut Command) -> Result<Output, Error> {
    let finished = command.output().and_then(|output| match output.status.signal() {
        Some(SIGHUP | SIGINT | SIGKILL | SIGTERM) => Err(io::Error::other(output.status.to_string())),
        _ => Ok(output),
    });
    finished.map_err(Error::io("run", Path::new(command.get_program())))
}
