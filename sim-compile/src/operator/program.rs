//! Builds an operator's host code into a program, and runs that in a child process.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sim_core::product::Product;
use sim_isa::CoreKind;

use super::{OperatorError, Project};
use crate::host::{HostCompiler, platform_macro};
use crate::source::Sources;
use crate::{Error, Headers, cache, cache_folder};

/// Tiling functions take microseconds, so one that takes this long is stuck.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How much of the end of the host code's output is shown.
const SHOWN_BYTES: u64 = 4000;
const KEPT_PROGRAMS: usize = 300;

pub(super) struct Program(PathBuf);

#[derive(Deserialize)]
enum Reply<T> {
    Entered(String),
    Failed(String),
    Done(T),
}

impl Program {
    pub fn build(project: &Project, product: &Product, defines: &[String]) -> Result<Self, Error> {
        let scan = |file: &PathBuf| Sources::scan(file, &project.includes);
        let mut sources = project.host.iter().map(scan).collect::<Result<Vec<_>, _>>()?;
        let spares = project.sources_beside(sources.iter().flat_map(Sources::paths), product);
        sources.extend(spares.iter().flat_map(scan));
        let headers = Headers::gather(product)?;
        let build = || {
            let files = [&project.host[..], &[headers.host().join("aicsim/operator/driver.cpp")]].concat();
            HostCompiler::new(product, defines, &project.includes)?.executable(&files, &spares)
        };
        if !sources.iter().all(Sources::is_complete) {
            return build().map(Self);
        }
        // The host compiler's own cache has to run the preprocessor, which takes longer than a whole cached launch.
        let programs = cache_folder()?.join("operators");
        let key = (&sources, defines, platform_macro(product), headers.generated(CoreKind::Vector), env::var_os("CXX"));
        let folder = programs.join(cache::key(key));
        let path = folder.join("program");
        cache::ensure(&path, &|| {
            cache::prune(&programs, KEPT_PROGRAMS);
            // A link, since a file that this process has written cannot be run while any of its forks holds it open.
            let _ = fs::remove_file(&path);
            let built = build()?;
            fs::hard_link(&built, &path)
                .or_else(|_| fs::copy(&built, &path).map(drop))
                .map_err(Error::io("write", &path))
        })?;
        cache::touch(&folder);
        Ok(Self(path))
    }

    /// Runs one of the driver's commands. `on_message` gets what the host code prints.
    pub fn ask<T: DeserializeOwned>(
        &self,
        command: &str,
        request: &[u8],
        on_message: &dyn Fn(&str),
    ) -> Result<T, Error> {
        let folder = tempfile::tempdir().map_err(Error::io("use", &env::temp_dir()))?;
        let [request_path, reply_path, log] = ["request", "reply", "log"].map(|name| folder.path().join(name));
        cache::store(&request_path, request)?;
        let run = || {
            let output = File::create(&log)?;
            let mut process = Command::new(&self.0);
            process.arg(command).args([&request_path, &reply_path]).stdin(Stdio::null());
            wait(process.stderr(output.try_clone()?).stdout(output).spawn()?)
        };
        let status = run().map_err(Error::io("run", &self.0))?;
        let output = end_of(&log).map_err(Error::io("read", &log))?;
        let reply = fs::read(&reply_path).ok().and_then(|reply| serde_json::from_slice(&reply).ok());
        let (step, outcome) = match reply {
            Some(Reply::Done(answer)) => {
                output.lines().for_each(on_message);
                return Ok(answer);
            }
            Some(Reply::Failed(step)) => (step, "returned an error".to_owned()),
            Some(Reply::Entered(step)) => (step, describe_end(status)),
            None => ("the operator's host code".to_owned(), describe_end(status)),
        };
        let output = output.lines().map(|line| format!("\n  {line}")).collect();
        Err(OperatorError::HostCode { step, outcome, output }.into())
    }
}

/// `None` if it had to be stopped.
fn wait(mut child: Child) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < TIME_LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        thread::sleep((started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(50)));
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn end_of(log: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn describe_end(status: Option<ExitStatus>) -> String {
    const SIGFPE: i32 = 8;
    const SIGSEGV: i32 = 11;
    let Some(status) = status else { return format!("did not return within {} s", TIME_LIMIT.as_secs()) };
    match status.signal() {
        Some(SIGFPE) => "crashed on an integer division by zero".to_owned(),
        Some(SIGSEGV) => {
            "crashed on a bad address, such as the null that stands for an absent input, attribute or value".to_owned()
        }
        Some(_) => format!("crashed ({status})"),
        None => format!("ended the process ({status})"),
    }
}
