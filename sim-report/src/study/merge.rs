//! Joins the shards of a sweep.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sim_study::sweep::Shard;

use super::document::{Entry, SweepResult};

fn read(path: &Path) -> Result<(Shard, SweepResult)> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is not a regular file");
    let json = serde_json::from_slice(&std::fs::read(path)?).context("it is not whole JSON")?;
    let part: SweepResult = serde_json::from_value(json).context("it is not the result of a sweep")?;
    let (shard, indices): (Shard, _) = (part.shard.parse()?, part.points.iter().map(|point| point.about.index));
    ensure!(indices.eq(shard.indices(part.total)), "it does not hold exactly the points of shard {shard}");
    Ok((shard, part))
}

/// The result of the whole sweep whose shards' results are in `paths`.
pub fn merge(paths: &[PathBuf]) -> Result<SweepResult> {
    let parts = paths.iter().map(|path| read(path).with_context(|| format!("cannot merge {}", path.display())));
    let (shards, parts): (Vec<_>, Vec<_>) = parts.collect::<Result<_>>()?;
    let mut parts = parts.into_iter().zip(paths);
    let (mut whole, first) = parts.next().context("there is nothing to merge")?;
    for (part, path) in parts {
        ensure!(
            (part.sweep, part.total) == (whole.sweep.clone(), whole.total),
            "{} and {} come from different sweeps: the kernel, the options or the grid differ",
            first.display(),
            path.display()
        );
        whole.points.extend(part.points);
    }
    Shard::check_complete(&shards)?;
    whole.points.sort_by_key(|point| point.about.index);
    (whole.shard, whole.fastest) = (Shard::WHOLE.to_string(), Entry::fastest(&whole.points).map(|it| it.0.index));
    Ok(whole)
}
