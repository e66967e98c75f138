//! Launch files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use ron::value::RawValue;
use serde::Deserialize;
use sim_core::Options;
use sim_core::input::{parse_ron, read_text};
use sim_isa::trace::Trace;

use crate::argument::Argument;
use crate::build::Build;
use crate::data::DataSource;
use crate::description::{Description, L2State, LaunchSpec, Outputs, place_product};
use crate::policy::Policy;
use crate::trace;
use crate::variables::Blocks;

/// The version of the format.
const FORMAT: u32 = 1;

/// Values by name. Each is a string in the syntax of the command line, or a bare number, list or struct.
type Values = BTreeMap<String, Box<RawValue>>;

/// The one field that every version of the format has.
#[derive(Deserialize)]
#[serde(rename = "Launch")]
struct Version {
    format: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Launch", default, deny_unknown_fields)]
struct LaunchFile {
    format: Option<u32>,
    source: Option<PathBuf>,
    defines: Vec<String>,
    includes: Vec<PathBuf>,
    op_host: Vec<PathBuf>,
    attrs: Values,
    product: Option<String>,
    set: Values,
    kernel: Option<String>,
    blocks: Option<Box<RawValue>>,
    tiling_key: Option<u64>,
    args: Values,
    #[serde(rename = "let")]
    variables: Values,
    launches: Vec<Entry>,
    print: Vec<String>,
    save: BTreeMap<String, PathBuf>,
    expect: BTreeMap<String, PathBuf>,
    rtol: Option<f64>,
    atol: Option<f64>,
    seed: Option<u64>,
    exit_flush: Option<bool>,
    auto_sync: Option<bool>,
    l2: L2State,
    timing_only: bool,
    poison: bool,
    check: Option<bool>,
    max_cycles: Option<u64>,
    allow: Vec<String>,
    warn: Vec<String>,
    deny: Vec<String>,
}

/// One of several launches. What it leaves out comes from the top of the file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    source: Option<PathBuf>,
    kernel: Option<String>,
    blocks: Option<Box<RawValue>>,
    tiling_key: Option<u64>,
    args: Values,
}

impl Description {
    /// What the file at `path` says about a run: much, if it is a launch file or a trace, and otherwise what to run.
    pub fn from_file(path: impl AsRef<Path>) -> crate::error::Result<Self> {
        Ok(describe(path.as_ref())?)
    }
}

fn describe(path: &Path) -> Result<Description> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
        return Ok(Description::new(path));
    }
    let name = path.display();
    let text = read_text(path).with_context(|| format!("cannot read {name}"))?;
    if Trace::is_trace(&text) {
        return trace::describe(path, &text);
    }
    // A newer file may well have unknown fields, and its version is then the better complaint.
    if let Ok(Version { format: Some(format) }) = parse_ron(&text) {
        ensure!(format == FORMAT, "{name}: `format` is {format}, but this aicsim reads {FORMAT}");
    }
    let file: LaunchFile = parse_ron(&text).map_err(|error| anyhow!("{name}:{}: {}", error.line, error.message))?;
    file.into_description(path.parent().unwrap_or(Path::new(""))).with_context(|| name.to_string())
}

impl LaunchFile {
    fn into_description(self, folder: &Path) -> Result<Description> {
        ensure!(self.format.is_some(), "a launch file starts with `format: {FORMAT}`");
        let source = folder.join(self.source.as_ref().context("`source` must name the kernel's file")?);
        let placed = |(name, path): (&String, &PathBuf)| (name.clone(), folder.join(path));
        let mut policy = Policy::default();
        policy.choose(&self.allow, &self.warn, &self.deny)?;
        let mut description = Description {
            uncertainty: false,
            variables: Vec::new(),
            schedule: None,
            sampled: None,
            recorded_events: 0,
            interrupt: Default::default(),
            bindings: Vec::new(),
            launches: self.launches(folder)?,
            trace: None,
            options: self.options(),
            build: Build {
                source,
                defines: self.defines,
                includes: self.includes.iter().map(|path| folder.join(path)).collect(),
                op_host: self.op_host.iter().map(|path| folder.join(path)).collect(),
                forces_auto_sync: self.auto_sync == Some(true),
                forces_exit_flush: self.exit_flush == Some(true),
                ..Build::default()
            },
            attributes: self.attrs.iter().map(|(name, value)| (name.clone(), text_of(value))).collect(),
            product: self.product.map(|product| place_product(product, folder)),
            overrides: self.set.iter().map(|(path, value)| (path.clone(), text_of(value))).collect(),
            arguments: arguments(&self.args, folder)?,
            l2: self.l2,
            outputs: Outputs {
                declared: BTreeMap::new(),
                explain: Vec::new(),
                reference: None,
                reach: Vec::new(),
                print: self.print,
                save: self.save.iter().map(placed).collect(),
                expect: self.expect.iter().map(placed).map(|(name, path)| (name, DataSource::File(path))).collect(),
                rtol: self.rtol,
                atol: self.atol,
            },
            policy,
        };
        self.variables.iter().try_for_each(|(name, values)| description.set_variable(name, &text_of(values)))?;
        Ok(description)
    }

    fn launches(&self, folder: &Path) -> Result<Vec<LaunchSpec>> {
        let only = [Entry::default()];
        let entries = if self.launches.is_empty() { &only[..] } else { &self.launches };
        let spec = |entry: &Entry| {
            Ok(LaunchSpec {
                source: entry.source.as_ref().map(|path| folder.join(path)),
                kernel: entry.kernel.as_ref().or(self.kernel.as_ref()).cloned(),
                blocks: entry
                    .blocks
                    .as_ref()
                    .or(self.blocks.as_ref())
                    .map(|it| Blocks::parse(&text_of(it)))
                    .transpose()?,
                tiling_key: entry.tiling_key.or(self.tiling_key),
                arguments: arguments(&entry.args, folder)?,
            })
        };
        entries.iter().map(spec).collect()
    }

    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.timing_only, options.poison) = (self.timing_only, self.poison);
        options.seed = self.seed.unwrap_or(options.seed);
        options.checks = self.check.unwrap_or(options.checks);
        options.auto_sync = self.auto_sync.unwrap_or(options.auto_sync);
        options.exit_flush = self.exit_flush.unwrap_or(options.exit_flush);
        options.max_cycles = self.max_cycles.unwrap_or(options.max_cycles);
        options
    }
}

fn text_of(value: &RawValue) -> String {
    value.into_rust().unwrap_or_else(|_| value.trim().get_ron().to_owned())
}

fn arguments(values: &Values, folder: &Path) -> Result<BTreeMap<String, Argument>> {
    values.iter().map(|(name, value)| Ok((name.clone(), Argument::parse(name, &text_of(value), folder)?))).collect()
}
