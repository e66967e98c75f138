//! The files that other programs open: a web page, a Chrome trace, and the vendor profiler's CSV files.

mod msprof;
mod page;
mod timeline;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sim_core::product::Product;
use sim_core::report::Report;
use sim_study::profile::{Profile, Profiler};

use crate::data::{check_writable, write_whole};
use crate::launch::integer;
use crate::render::finding::Setting;
use crate::render::style::counted;

const DEFAULT_EVENTS: usize = 2_000_000;

/// One launch that has ended.
#[derive(Clone, Copy)]
pub struct Launched<'a> {
    /// What it did.
    pub report: &'a Report,
    /// Why it took its time.
    pub profile: &'a Profile,
}

/// The flag that asks for a page.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pictures")]
pub struct PageFlag {
    /// Write a report with charts, as one page that works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl PageFlag {
    /// Refuses a path that cannot be written, so that a long run is not wasted.
    pub fn check(&self) -> Result<()> {
        self.html.iter().try_for_each(|path| check_writable(path))
    }

    /// Writes the page of `kind` for what `document` gives, if one was asked for.
    pub fn write(&self, kind: &str, title: &str, document: impl FnOnce() -> Value) -> Result<()> {
        let Some(path) = &self.html else { return Ok(()) };
        write_whole(path, &[page::render(kind, title, document()).as_bytes()])
    }
}

/// The flags that ask for files about launches.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Pictures")]
pub struct ExportFlags {
    /// The page.
    #[command(flatten)]
    pub page: PageFlag,
    /// Write a timeline as Chrome trace JSON, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    timeline: Option<PathBuf>,
    /// Write the CSV files of `msprof op` into a folder
    #[arg(long, value_name = "DIR")]
    msprof: Option<PathBuf>,
    /// Keep the first N events for --timeline and --html; all other figures cover the whole run [default: 2000000]
    #[arg(long, value_name = "N", value_parser = integer::<u32>)]
    max_events: Option<u32>,
}

impl ExportFlags {
    /// Refuses a path that cannot be written, so that a long run is not wasted.
    pub fn check(&self) -> Result<()> {
        self.page.check()?;
        self.timeline.iter().try_for_each(|path| check_writable(path))?;
        let blocker = self.msprof.iter().flat_map(|folder| folder.ancestors()).find(|path| path.exists());
        blocker.into_iter().try_for_each(|path| {
            ensure!(path.is_dir(), "--msprof needs a folder, and {} is a file", path.display());
            Ok(())
        })
    }

    /// The same files by absolute paths, for a program that may change its working folder. It checks them too.
    pub fn pinned(&self) -> Result<Self> {
        self.check()?;
        let pin = |path: &Option<PathBuf>| path.as_ref().map(std::path::absolute).transpose();
        Ok(Self {
            page: PageFlag { html: pin(&self.page.html)? },
            timeline: pin(&self.timeline)?,
            msprof: pin(&self.msprof)?,
            max_events: self.max_events,
        })
    }

    /// Whether any file was asked for.
    pub fn wanted(&self) -> bool {
        self.page.html.is_some() || self.timeline.is_some() || self.msprof.is_some()
    }

    /// How many events these files need recorded.
    pub fn events(&self) -> usize {
        let wanted = self.timeline.is_some() || self.page.html.is_some();
        if wanted { self.max_events.map_or(DEFAULT_EVENTS, |events| events as usize) } else { 0 }
    }

    /// A profiler that records what these files need.
    pub fn profiler(&self, product: Arc<Product>) -> Profiler {
        Profiler::new(product, self.events())
    }

    /// The flags for one of a study's runs: `t.json` becomes `t.LABEL.json`, and `DIR` becomes `DIR/LABEL`.
    pub fn for_run(&self, label: &str) -> Self {
        let labelled = |path: &PathBuf| {
            let extension = path.extension().map_or(String::new(), |it| format!(".{}", it.display()));
            path.with_extension(file_name(label) + &extension)
        };
        Self {
            page: PageFlag::default(),
            timeline: self.timeline.as_ref().map(labelled),
            msprof: self.msprof.as_ref().map(|folder| folder.join(file_name(label))),
            max_events: self.max_events,
        }
    }

    /// Writes the files for `launches`, which ran on one device. `on_message` hears if the timeline is cut short.
    pub fn write(&self, setting: &Setting, launches: &[Launched], on_message: &dyn Fn(&str)) -> Result<()> {
        let dropped: u64 = launches.iter().map(|launch| launch.profile.recording.dropped).sum();
        if self.events() > 0 && dropped > 0 {
            on_message(&format!(
                "the timeline leaves out the last {}; --max-events keeps more",
                counted(dropped, "event")
            ));
        }
        let title = launches.first().map_or("no launch", |launch| &launch.report.kernel);
        let page = self.page.write("run", title, || page::run(setting, launches));
        let timeline = self
            .timeline
            .iter()
            .try_for_each(|path| write_whole(path, &[&timeline::render(setting.product, launches)]));
        let msprof = self.msprof.iter().try_for_each(|folder| write_msprof(folder, setting.product, launches));
        page.and(timeline).and(msprof)
    }
}

/// As with the vendor's tool, several launches go to `KERNEL/INDEX/`.
fn write_msprof(folder: &Path, product: &Product, launches: &[Launched]) -> Result<()> {
    let mut counts = std::collections::BTreeMap::<String, u32>::new();
    for &launch in launches {
        let name = file_name(&launch.report.kernel);
        let count = counts.entry(name.clone()).or_default();
        let folder = if launches.len() > 1 { folder.join(name).join(count.to_string()) } else { folder.to_owned() };
        *count += 1;
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (name, text) in msprof::files(product, launch) {
            write_whole(&folder.join(name), &[text.as_bytes()])?;
        }
    }
    Ok(())
}

/// `text` with only the characters that are safe in a file's name.
fn file_name(text: &str) -> String {
    text.chars().take(200).map(|it| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' }).collect()
}
