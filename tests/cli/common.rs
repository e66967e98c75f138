//! Runs the binary from the project's root, and checks what came of it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// With no spread, what a run loses does not depend on the seed.
pub const STEADY: &str = "--set launch.start_spread_cycles=0 --set launch.spread_per_core_cycles=0 \
    --set launch.cold_spread_per_core_cycles=0 --set memory.latency_spread_cycles=0";

/// What one command did.
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// Runs `aicsim` with the words of `line`, which are split at blanks.
pub fn aicsim(line: &str) -> Run {
    aicsim_with(line, &[])
}

/// The same, followed by words that may hold blanks.
pub fn aicsim_with(line: &str, more: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("CLICOLOR_FORCE");
    let output = command.args(line.split_whitespace()).args(more).output().expect("aicsim starts");
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(!err.contains("panicked"), "{err}");
    Run { status: output.status.code().expect("aicsim is not killed by a signal"), out, err }
}

impl Run {
    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON; exit {}: {}", self.status, self.err))
    }

    /// A printed buffer of a JSON report.
    #[track_caller]
    pub fn buffer(&self, name: &str) -> Vec<f64> {
        serde_json::from_value(self.json()["buffers"][name].take()).expect("the buffer was printed")
    }

    /// The kinds of finding in a JSON report, sorted and without repeats.
    #[track_caller]
    pub fn kinds(&self) -> Vec<String> {
        let findings: Vec<Value> = serde_json::from_value(self.json()["findings"].take()).expect("a report");
        let mut kinds: Vec<String> = findings.iter().map(|it| it["kind"].as_str().unwrap().to_owned()).collect();
        kinds.sort();
        kinds.dedup();
        kinds
    }

    /// The findings of a text report.
    pub fn findings_text(&self) -> String {
        let is_finding = |part: &&str| part.starts_with("error[") || part.starts_with("warning[");
        self.out.split("\n\n").filter(is_finding).collect::<Vec<_>>().join("\n\n")
    }

    /// Asserts that a JSON report has no finding, and that the command succeeded.
    #[track_caller]
    pub fn clean(self) -> Self {
        assert_eq!(self.json()["findings"], Value::Array(Vec::new()));
        assert_eq!(self.status, 0, "{}", self.err);
        self
    }

    /// Asserts that the command was refused with a message that holds each of `words`.
    #[track_caller]
    pub fn refused(self, words: &[&str]) {
        assert_eq!(self.status, 2, "{}{}", self.out, self.err);
        for word in words {
            assert!(self.err.contains(word), "no `{word}` in: {}", self.err);
        }
    }
}

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    /// The path of `name` in it.
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, with any folders above it, and gives its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}
