//! Studies of one launch under many descriptions: `compare` and `sweep`.

mod journal;
mod merge;
mod vary;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
pub use journal::{Journal, run_digest, sweep_digest};
pub use merge::merge;
use serde_json::{Value, json};
pub use vary::Knob;

use crate::export::ExportFlags;
use crate::launch::Prepared;
use crate::render;
use crate::render::finding::Setting;

/// The results of `work` for each index below `count`, from all the threads of the current rayon pool.
pub fn in_parallel(count: usize, work: &(dyn Fn(usize) -> Value + Sync)) -> Vec<Value> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(vec![Value::Null; count]));
    // With a parallel iterator, a thread that waits within one run would start others, each with a device's memory.
    rayon::broadcast(|_| {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count)
        {
            let result = work(index);
            results.lock().expect("no thread panics while it stores a result")[index] = result;
        }
    });
    results.into_inner().expect("no thread panics while it stores a result")
}

/// Runs `prepared`, writes its `exports`, and gives its JSON report.
pub fn report(mut prepared: Prepared, exports: &ExportFlags, on_message: &dyn Fn(&str)) -> Result<Value> {
    prepared.description.recorded_events = exports.events();
    let outcome = prepared.run(())?;
    exports.write(&Setting::of(&outcome.run), &outcome.launched(), on_message)?;
    Ok(render::json::report(&outcome))
}

/// `about`, with the report or with the reason that there is none.
pub fn entry(mut about: Value, result: Result<Value>) -> Value {
    match result {
        Ok(report) => about["report"] = report,
        Err(error) => about["error"] = json!(anstream::adapter::strip_str(&render::style::causes(&error)).to_string()),
    }
    about
}

/// The items of a JSON array; none if it is something else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a JSON report has an error finding or a buffer that is not as expected.
pub fn has_failed(report: &Value) -> bool {
    items(&report["findings"]).iter().any(|finding| finding["severity"] == "error")
        || items(&report["expect"]).iter().any(|expectation| expectation["passed"] == false)
}

/// The entry that takes the least time and has not failed.
pub fn fastest(entries: &[Value]) -> Option<&Value> {
    let sound = entries.iter().filter(|entry| !has_failed(&entry["report"]));
    let timed = sound.filter_map(|entry| Some((entry["report"]["time_us"].as_f64()?, entry)));
    timed.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, entry)| entry)
}

/// 2 if no entry could run, 1 if one has failed, and otherwise 0.
pub fn status(entries: &[Value]) -> u8 {
    if !entries.is_empty() && entries.iter().all(|entry| entry["report"].is_null()) {
        return 2;
    }
    entries.iter().any(|entry| has_failed(&entry["report"])).into()
}
