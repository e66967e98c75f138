//! The process in which a host program runs.

use std::ffi::{CString, OsStr, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;
use std::{process, ptr};

use anyhow::{Context, Result};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use sim_console::log::{Entry, Log};
use sim_runtime::abi;

type Main = unsafe extern "C" fn(count: c_int, arguments: *mut *mut c_char, environment: *mut *mut c_char) -> c_int;
type CallMain = unsafe extern "C" fn(Main, c_int, *mut *mut c_char, *mut *mut c_char) -> c_int;

/// C++ for the runtime's library. An exception that leaves `main` ends here, where C++ can still say which it was.
pub(super) const CALL_MAIN: &str = r#"
extern "C" int aicsimCallMain(int (*main)(int, char**, char**), int count, char** words, char** environment) noexcept {
    return main(count, words, environment);
}
"#;

unsafe extern "C" {
    static environ: *mut *mut c_char;
}

/// The log whose `descriptor` the parent passed on. The program's own children do not inherit it.
pub(super) fn inherited_log(descriptor: &Path) -> Result<File> {
    let descriptor =
        descriptor.to_str().and_then(|it| it.parse::<u16>().ok()).context("--load is for aicsim's own use")?;
    // SAFETY: the parent left it open for this, and nothing else in this process knows of it.
    Ok(unsafe { File::from_raw_fd(descriptor.into()) }.try_clone()?)
}

/// Loads the program and calls its `main`, under the name of its first `file`. Returns only if that cannot be done.
pub(super) fn run(runtime: &Path, program: &Path, file: &Path, arguments: &[OsString], log: &Log) -> Result<ExitCode> {
    let name = file.file_stem().unwrap_or(OsStr::new("program"));
    let words = [name].into_iter().chain(arguments.iter().map(AsRef::as_ref));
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
    let runtime = open(runtime)?;
    // SAFETY: the library was built from `CALL_MAIN` and from the source that goes with this table, so it has an array
    // of that length.
    let call = unsafe {
        let table = *runtime.get::<*mut *const c_void>(abi::TABLE_SYMBOL.as_bytes())?;
        table.copy_from_nonoverlapping(functions.as_ptr(), functions.len());
        *runtime.get::<CallMain>(b"aicsimCallMain")?
    };
    log.write(&Entry::Started(true));
    // SAFETY: `Main` covers every form that `main` can have.
    let main = open(program).and_then(|it| Ok(*unsafe { it.get::<Main>(b"main") }.ok().context(NO_MAIN)?));
    let main = main.inspect_err(|_| log.write(&Entry::Started(false)))?;
    // SAFETY: `words` ends with a null pointer and outlives the program, since `exit` runs no Rust destructors.
    process::exit(unsafe { call(main, words.len() as c_int - 1, words.as_mut_ptr(), environ) })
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
