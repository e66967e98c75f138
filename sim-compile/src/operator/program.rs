//! Runs an operator's host code in a child process.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use libc::{SIGFPE, SIGSEGV};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::OperatorError;
use super::host_files::{Executable, HostBuild, LeftOutFile, plain_function};
use crate::host::TRAP_STATUS;
use crate::paths::mentions;
use crate::scratch::Scratch;
use crate::{Error, cache};

/// Tiling functions take microseconds, so one that takes this long is stuck.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// How much of the end of the host code's output is shown.
const SHOWN_BYTES: u64 = 4000;

pub(super) struct Program {
    host_build: HostBuild,
    narrow: Executable,
    /// With the files for other chips, once it has called a function that it lacks.
    wide: OnceLock<Executable>,
}

#[derive(Deserialize)]
enum Reply<T> {
    Entered(String),
    Failed(String),
    Done(T),
}

impl Program {
    pub fn build(host_build: HostBuild) -> Result<Self, Error> {
        Ok(Self { narrow: host_build.build(false)?, wide: OnceLock::new(), host_build })
    }

    pub fn path(&self) -> &Path {
        &self.narrow.path
    }

    /// The operator's own files that do not compile.
    pub fn left_out(&self) -> &[LeftOutFile] {
        &self.narrow.left_out
    }

    /// Runs one of the driver's commands. `on_message` gets what the host code prints.
    pub fn ask<T: DeserializeOwned>(
        &self,
        command: &str,
        request: &[u8],
        on_message: &dyn Fn(&str),
    ) -> Result<T, Error> {
        let built = self.wide.get().unwrap_or(&self.narrow);
        let folder = Scratch::new()?;
        let [request_path, reply_path, log, absent] =
            ["request", "reply", "log", "absent"].map(|name| folder.path().join(name));
        cache::store(&request_path, request)?;
        let run = || {
            let output = File::create(&log)?;
            let mut process = Command::new(&built.path);
            process.arg(command).args([&request_path, &reply_path, &absent]).stdin(Stdio::null());
            wait(process.stderr(output.try_clone()?).stdout(output).spawn()?)
        };
        let status = run().map_err(Error::io("run", &built.path))?;
        let is_trapped = status.is_some_and(|status| status.code() == Some(TRAP_STATUS));
        if is_trapped && self.wide.get().is_none() {
            let _ = self.wide.set(self.host_build.build(true)?);
            return self.ask(command, request, on_message);
        }
        let output = end_of(&log).map_err(Error::io("read", &log))?;
        let reply = fs::read(&reply_path).ok().and_then(|reply| serde_json::from_slice(&reply).ok());
        let is_refusal = matches!(reply, Some(Reply::Failed(_)));
        let (step, outcome) = match reply {
            Some(Reply::Done(answer)) => {
                output.lines().for_each(on_message);
                return Ok(answer);
            }
            Some(Reply::Failed(step)) => (step, "returned an error".to_owned()),
            Some(Reply::Entered(step)) => (step, describe_end(status)),
            None => ("the operator's host code".to_owned(), describe_end(status)),
        };
        let unread = fs::read_to_string(&absent).unwrap_or_default();
        let unread = BTreeSet::from_iter(unread.lines()).into_iter().map(|input| {
            format!("it asked for the values of `{input}` and got null; that input needs ValueDepend in its definition")
        });
        let called = output.rsplit_once("it calls ").filter(|_| is_trapped).map(|(_, name)| plain_function(name));
        let holders = built.left_out.iter().filter(|it| called.is_some_and(|name| mentions(&it.file, &[name])));
        let holders =
            holders.map(|it| format!("{} may define it, but does not compile: {}", it.file.display(), it.error));
        let lines = output.lines().map(str::to_owned).chain(unread).chain(holders);
        let output = lines.map(|line| format!("\n  {line}")).collect();
        Err(OperatorError::HostCode { step, outcome, output, is_undefined: is_trapped, is_refusal }.into())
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
    let Some(status) = status else { return format!("did not return within {} s", TIME_LIMIT.as_secs()) };
    match status.signal() {
        Some(SIGFPE) => "crashed on an integer division by zero".to_owned(),
        Some(SIGSEGV) => {
            "crashed on a bad address, such as the null that stands for an absent input or attribute".to_owned()
        }
        Some(_) => format!("crashed ({status})"),
        None => format!("ended the process ({status})"),
    }
}
