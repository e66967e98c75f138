//! The files that other programs open: a web page, a Chrome trace, and the vendor profiler's CSV files.

mod msprof;
mod page;
mod timeline;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use sim_core::product::Product;
use sim_launch::Launched;
use sim_launch::data::{check_writable, write_whole, write_whole_with};

use crate::finding::Context;
use crate::style::counted;

pub use page::Page;

const DEFAULT_EVENTS: usize = 2_000_000;

/// The files to write about launches.
#[derive(Clone, Debug, Default)]
pub struct Exports {
    /// A page with charts.
    pub html: Option<PathBuf>,
    /// Chrome trace JSON.
    pub timeline: Option<PathBuf>,
    /// The folder for the CSV files of `msprof op`.
    pub msprof: Option<PathBuf>,
    /// How many events the page and the timeline keep.
    pub max_events: Option<u32>,
}

impl Exports {
    /// Refuses a path that cannot be written, so that a long run is not wasted.
    pub fn check(&self) -> Result<()> {
        self.html.iter().chain(&self.timeline).try_for_each(|path| check_writable(path))?;
        let blocker = self.msprof.iter().flat_map(|folder| folder.ancestors()).find(|path| path.exists());
        blocker.into_iter().try_for_each(|path| {
            ensure!(path.is_dir(), "the profiler's files need a folder, and {} is a file", path.display());
            Ok(())
        })
    }

    /// Whether any file was asked for.
    pub fn wanted(&self) -> bool {
        self.html.is_some() || self.timeline.is_some() || self.msprof.is_some()
    }

    /// How many events these files need recorded.
    pub fn events(&self) -> usize {
        let wanted = self.timeline.is_some() || self.html.is_some();
        if wanted { self.max_events.map_or(DEFAULT_EVENTS, |events| events as usize) } else { 0 }
    }

    /// Writes the page that `page` gives, if one was asked for.
    pub fn write_page(&self, page: impl FnOnce() -> Page) -> Result<()> {
        self.html.as_ref().map_or(Ok(()), |path| write_whole(path, &[page().render().as_bytes()]))
    }

    /// The files for one of a study's runs: `t.json` becomes `t.LABEL.json`, and `DIR` becomes `DIR/LABEL`.
    pub fn for_run(&self, label: &str) -> Self {
        let labelled = |path: &PathBuf| {
            let extension = path.extension().map_or(String::new(), |it| format!(".{}", it.display()));
            path.with_extension(file_name(label) + &extension)
        };
        Self {
            html: None,
            timeline: self.timeline.as_ref().map(labelled),
            msprof: self.msprof.as_ref().map(|folder| folder.join(file_name(label))),
            max_events: self.max_events,
        }
    }

    /// Writes the timeline and the profiler's files for `launches`, which ran on one device. `on_message` hears if the timeline is cut short.
    pub fn write(&self, context: &Context, launches: &[&Launched], on_message: &dyn Fn(&str)) -> Result<()> {
        let dropped: u64 = launches.iter().map(|launch| launch.profile.recording.dropped).sum();
        if self.events() > 0 && dropped > 0 {
            let (events, option) = (counted(dropped, "event"), context.terms.option("max_events"));
            on_message(&format!("the timeline leaves out the last {events}; {option} keeps more"));
        }
        let timeline = self
            .timeline
            .iter()
            .try_for_each(|path| write_whole_with(path, &|file| timeline::write(context.product, launches, file)));
        let msprof = self.msprof.iter().try_for_each(|folder| write_msprof(folder, context.product, launches));
        timeline.and(msprof)
    }
}

/// As with the vendor's tool, several launches go to `KERNEL/INDEX/`.
fn write_msprof(folder: &Path, product: &Product, launches: &[&Launched]) -> Result<()> {
    let mut counts = std::collections::BTreeMap::<String, u32>::new();
    for &launch in launches {
        let name = file_name(&launch.report.kernel);
        let count = counts.entry(name.clone()).or_default();
        let folder = if launches.len() > 1 { folder.join(name).join(count.to_string()) } else { folder.to_owned() };
        *count += 1;
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (name, text) in msprof::files(product, launch) {
            write_whole(&folder.join(name), &[&text])?;
        }
    }
    Ok(())
}

/// `text` with only the characters that are safe in a file's name.
fn file_name(text: &str) -> String {
    text.chars().take(200).map(|it| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' }).collect()
}
