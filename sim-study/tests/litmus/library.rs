//! The files in `traces/` say what they should give.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sim_core::product::Product;
use sim_isa::trace::Trace;

use crate::explore;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path())
}

fn check(path: &Path) -> Result<(), String> {
    let trace = Trace::parse(&path.display().to_string(), &std::fs::read_to_string(path).unwrap()).unwrap();
    let product = Product::named(trace.product.as_deref().unwrap_or("a2")).unwrap();
    let product = Arc::new(product.with(trace.policy.as_deref().map(|name| ("dcache.policy", name))).unwrap());
    let findings: BTreeSet<&str> = trace.findings.as_ref().unwrap().iter().map(|(kind, _)| kind.as_str()).collect();
    let outcomes: BTreeSet<_> = trace.outcomes.iter().cloned().collect();

    let (searched, timed) = explore(&trace, &product);
    if searched.findings != findings || !outcomes.is_empty() && (searched.outcomes != outcomes || !searched.exhaustive)
    {
        return Err(format!("a search gives {searched:?}"));
    }
    match timed
        .iter()
        .find(|run| run.findings != findings || !outcomes.is_empty() && !run.outcomes.is_subset(&outcomes))
    {
        Some(run) => Err(format!("a timed run gives {run:?}")),
        None => Ok(()),
    }
}

#[test]
fn every_trace_gives_its_findings_and_outcomes() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("traces");
    let paths: BTreeSet<_> = entries(&library).flat_map(|folder| entries(&folder)).collect();
    assert!(!paths.is_empty());
    let failure = |path: &PathBuf| check(path).err().map(|cause| format!("{}: {cause}", path.display()));
    let failures: Vec<_> = paths.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
