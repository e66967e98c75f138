//! Joins the shards of a sweep.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sim_study::sweep::Shard;

use super::{fastest, items};

struct Part<'a> {
    path: &'a Path,
    shard: Shard,
    document: Value,
}

fn read(path: &Path) -> Result<Part<'_>> {
    ensure!(std::fs::metadata(path)?.is_file(), "it is not a regular file");
    let document: Value = serde_json::from_slice(&std::fs::read(path)?).context("it is not whole JSON")?;
    let total = document["total"].as_u64().filter(|_| document["sweep"].is_string());
    let (shard, total) = document["shard"].as_str().zip(total).context("it is not the result of a sweep")?;
    let shard: Shard = shard.parse()?;
    let indices = items(&document["points"]).iter().map(|point| point["index"].as_u64());
    let expected = shard.indices(total as usize).map(|index| Some(index as u64));
    ensure!(indices.eq(expected), "it does not hold exactly the points of shard {shard}");
    Ok(Part { path, shard, document })
}

/// The result of the whole sweep whose shards' results are in `paths`.
pub fn merge(paths: &[PathBuf]) -> Result<Value> {
    let parts = paths.iter().map(|path| read(path).with_context(|| format!("cannot merge {}", path.display())));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    let first = parts.first().context("there is nothing to merge")?;
    for other in &parts {
        ensure!(
            ["sweep", "total"].iter().all(|&field| other.document[field] == first.document[field]),
            "{} and {} come from different sweeps: the kernel, the flags or the grid differ",
            first.path.display(),
            other.path.display()
        );
    }
    Shard::check_complete(&parts.iter().map(|part| part.shard).collect::<Vec<_>>())?;
    let mut points: Vec<Value> = parts.iter().flat_map(|part| items(&part.document["points"])).cloned().collect();
    points.sort_by_key(|point| point["index"].as_u64());
    let mut whole = parts.swap_remove(0).document;
    whole["shard"] = json!(Shard::WHOLE.to_string());
    whole["fastest"] = json!(fastest(&points).map(|point| &point["index"]));
    whole["points"] = points.into();
    Ok(whole)
}
