//! The JSON file that `aclInit` reads.

use std::path::Path;

use serde_json::{Map, Value};

use crate::Result;
use crate::error::{ensure, error};

/// How deep objects may nest, and so may arrays.
const MAX_DEPTH: usize = 10;

/// Checks the file, and gives the device that it makes the default. Its other settings change no result here.
pub(super) fn default_device(path: &Path) -> Result<Option<i64>> {
    let file = path.display();
    // Reading a pipe or a device might never end.
    ensure!(path.is_file(), InvalidParameter, "cannot read {file}: it is not a file");
    let bytes = std::fs::read(path).map_err(|cause| error!(InvalidParameter, "cannot read {file}: {cause}"))?;
    if bytes.trim_ascii().is_empty() {
        return Ok(None);
    }
    let settings: Map<String, Value> = serde_json::from_slice(&bytes)
        .map_err(|cause| error!(InvalidParameter, "{file} is not a JSON object: {cause}"))?;
    let settings = Value::Object(settings);
    let deepest = depth(&settings, Value::is_object).max(depth(&settings, Value::is_array));
    ensure!(deepest <= MAX_DEPTH, InvalidParameter, "{file} nests {deepest} deep, and {MAX_DEPTH} is the most");
    let Some(device) = settings.pointer("/defaultDevice/default_device") else { return Ok(None) };
    let id = device.as_str().and_then(|id| id.parse::<u32>().ok());
    let id =
        id.ok_or_else(|| error!(InvalidParameter, "{file}: default_device is {device}, not a number in quotes"))?;
    Ok(Some(id.into()))
}

fn depth(value: &Value, counts: fn(&Value) -> bool) -> usize {
    let members = value.as_object().into_iter().flat_map(Map::values).chain(value.as_array().into_iter().flatten());
    usize::from(counts(value)) + members.map(|member| depth(member, counts)).max().unwrap_or(0)
}
