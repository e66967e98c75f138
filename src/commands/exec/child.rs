//! The process in which a host program runs.

use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, process, ptr};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::{Runtime, abi};

use super::journal::Journal;
use super::reporter::Reporter;
use super::{DeviceFlags, Exec};
use crate::commands::console;
use crate::export::ExportFlags;
use crate::launch::Policy;
use crate::render::finding::Setting;

type Main = unsafe extern "C" fn(count: c_int, arguments: *mut *mut c_char, environment: *mut *mut c_char) -> c_int;

unsafe extern "C" {
    static environ: *mut *mut c_char;
}

/// What the [`DeviceFlags`] say.
#[derive(Clone)]
pub(super) struct Settings {
    pub product: Arc<Product>,
    pub options: Options,
    pub policy: Policy,
    pub exports: ExportFlags,
}

impl Settings {
    pub fn setting(&self) -> Setting<'_> {
        Setting { product: &self.product, trace: false, auto_sync: self.options.auto_sync }
    }
}

impl DeviceFlags {
    pub(super) fn settings(&self) -> Result<Settings> {
        let mut settings = Settings {
            product: self.product.load()?.into(),
            options: Options::default(),
            policy: Policy::default(),
            exports: self.exports.pinned()?,
        };
        self.simulation.apply(&mut settings.options);
        self.policy.apply(&mut settings.policy)?;
        if let Some(folder) = &self.aicpu_dir {
            ensure!(folder.is_dir(), "--aicpu-dir: {} is not a folder", folder.display());
        }
        Ok(settings)
    }

    /// Puts such a device behind the C interface, until the process exits.
    fn install(&self, journal: Option<Journal>, prints: bool) -> Result<()> {
        extern "C" fn finish() {
            abi::finish();
        }
        let settings = self.settings()?;
        let runtime =
            Runtime::new(settings.product.clone(), settings.options, Reporter::new(settings, journal, prints));
        ensure!(abi::install(runtime, self.aicpu_dir.clone()), "a device is installed already");
        // SAFETY: `finish` does not unwind. It is registered before the program's destructors, so it runs after them.
        unsafe { libc::atexit(finish) };
        Ok(())
    }
}

/// The flags in `AICSIM_FLAGS`
#[derive(Parser)]
#[command(name = "AICSIM_FLAGS", no_binary_name = true)]
struct Environment {
    #[command(flatten)]
    device: DeviceFlags,
}

/// Starts the runtime for a program that was linked with its shared library, or ends the process with status 2.
///
/// The variable `AICSIM_FLAGS` may hold the product, simulation and finding flags of `aicsim exec`.
pub fn install_from_environment() {
    let flags = env::var("AICSIM_FLAGS").unwrap_or_default();
    if let Err(error) = Environment::parse_from(flags.split_whitespace()).device.install(None, true) {
        console::error(&error.context("AICSIM_FLAGS"));
        process::exit(2);
    }
}

/// Loads the program and calls its `main`. Returns only if that cannot be done.
pub(super) fn run(command: &Exec, runtime: &Path, program: &Path, journal: &Path) -> Result<ExitCode> {
    let journal = Journal::open(journal)?;
    command.device.install(Some(journal.try_clone()?), !command.json)?;
    let name = command.files[0].file_stem().unwrap_or(OsStr::new("program"));
    let words = [name].into_iter().chain(command.arguments.iter().map(AsRef::as_ref));
    let words = words.map(|word| CString::new(word.as_bytes()).map(CString::into_raw));
    let mut words = words.chain([Ok(ptr::null_mut())]).collect::<Result<Vec<_>, _>>()?;
    behave_like_a_c_program();

    let open = |path: &Path| {
        // SAFETY: running the user's code, initialisers included, is what was asked for. It is never unloaded.
        let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) };
        library.map(|library| &*Box::leak(Box::new(library))).context("cannot load the program")
    };
    // The table must be full before the program's initialisers run.
    let functions = abi::function_table();
    // SAFETY: the library was built from the source that goes with this table, so it has an array of that length.
    unsafe {
        let table = *open(runtime)?.get::<*mut *const c_void>(abi::TABLE_SYMBOL.as_bytes())?;
        table.copy_from_nonoverlapping(functions.as_ptr(), functions.len());
    }
    journal.mark_started(true);
    // SAFETY: `Main` covers every form that `main` can have.
    let main = open(program).and_then(|it| Ok(*unsafe { it.get::<Main>(b"main") }.ok().context(NO_MAIN)?));
    let main = main.inspect_err(|_| journal.mark_started(false))?;
    // SAFETY: `words` ends with a null pointer and outlives the program, since `exit` runs no Rust destructors.
    process::exit(unsafe { main(words.len() as c_int - 1, words.as_mut_ptr(), environ) })
}

const NO_MAIN: &str =
    "no file defines `main`; add the host program's source, or simulate a kernel alone with `aicsim run`";

fn behave_like_a_c_program() {
    // SAFETY: these calls only choose what signals do.
    unsafe {
        // Rust ignores this signal, and a C program expects to end by it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // Killing `aicsim exec` must not leave the program running.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
    }
}
