//! Holds the written lists of the page to the sources.

use std::collections::BTreeSet;
use std::fs;

use itertools::Itertools;
use walkdir::WalkDir;

use super::{PAGE, in_repository, read, survey, words};

/// Groups of `kernel-api.md` that are not implemented, or that every product accepts and that have no tensor operands.
const GROUPS_WITHOUT_ROWS: [&str; 6] = [
    "Not implemented",
    "Only on other chips",
    "Accepted, with nothing to do here",
    "Blocks and workspace",
    "Scalars",
    "Debugging",
];
/// Descriptions of tensors, and calls that have nothing to check.
const NAMES_WITHOUT_ROWS: &str = "ShapeInfo TensorTrait Layout ListTensorDesc TensorDesc GetTPipePtr InitSocState \
    DisableDmaAtomic SetAtomicNone GetffstMsg ResetMask SetMaskNorm GetSortLen GetSortOffset";

fn section(page: &str, heading: &str) -> String {
    read(page).split("\n## ").find(|it| it.starts_with(heading)).expect(heading).to_owned()
}

/// The first cell of each row of the tables in `section`, with each name that the second cell quotes.
fn names_by_group(section: &str) -> impl Iterator<Item = (&str, &str)> {
    let rows = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" |").next_tuple());
    rows.flat_map(|(group, cell): (&str, &str)| cell.split('`').skip(1).step_by(2).map(move |name| (group, name)))
}

/// The texts of the files below `folder`, other than tests.
fn sources(folder: &str) -> Vec<String> {
    let entries = WalkDir::new(in_repository(folder)).into_iter();
    let entries = entries.filter_entry(|it| !it.file_name().to_string_lossy().starts_with("tests"));
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    files.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn every_implemented_call_has_a_row() {
    let sampled = BTreeSet::from_iter(survey::samples().iter().map(|sample| sample.name));
    let coverage = section("docs/reference/kernel-api.md", "Coverage");
    let calls = names_by_group(&coverage).filter(|(group, _)| !GROUPS_WITHOUT_ROWS.contains(group));
    let without_rows = BTreeSet::from_iter(calls.map(|(_, name)| name).filter(|name| !sampled.contains(name)));
    assert_eq!(without_rows, words(NAMES_WITHOUT_ROWS).collect());
}

#[test]
fn no_missing_call_is_implemented() {
    let headers = [sources("sim-compile/include"), sources("sim-compile/include-host")].concat();
    let code = headers.iter().flat_map(|text| text.lines()).filter_map(|line| line.split("//").next());
    let is_refusal = |line: &&str| line.contains("AICSIM_UNIMPLEMENTED");
    let (refusals, others): (Vec<_>, Vec<_>) = code.partition(is_refusal);
    let [refused, mentioned] = [refusals, others].map(|lines| BTreeSet::from_iter(lines.into_iter().flat_map(words)));
    let missing = section(PAGE, "Missing calls");
    let (by_name, undeclared) = missing.split_once("These are not declared").expect("both lists");
    for (_, name) in names_by_group(by_name) {
        assert!(refused.contains(words(name).last().unwrap()), "{name} is not refused as unimplemented");
    }
    for (_, name) in names_by_group(undeclared) {
        assert!(!mentioned.contains(name) && !refused.contains(name), "the headers have {name}");
    }
    assert!(names_by_group(by_name).count() > 0 && names_by_group(undeclared).count() > 0);
}

#[test]
fn every_restriction_of_an_instruction_is_listed() {
    let listed = section(PAGE, "Restrictions on single instructions");
    let restrictions = read("sim-isa/src/restriction.rs").split("\\\n").map(str::trim_start).join("");
    let rules = restrictions.split(": Restriction =").skip(1).filter_map(|item| item.split('"').nth(1)).collect_vec();
    let sources = sources("sim-isa/src");
    let lines = sources.iter().flat_map(|text| text.lines());
    let lines = lines.filter(|line| ["allowed: \"", "allowed = \"", "at_most("].iter().any(|it| line.contains(it)));
    let ranges = lines.filter_map(|line| line.rsplit('"').nth(1)).collect_vec();
    assert!(!rules.is_empty() && !ranges.is_empty());
    let unlisted = rules.into_iter().chain(ranges).filter(|text| !listed.contains(text)).collect_vec();
    assert!(unlisted.is_empty(), "{PAGE} lacks {unlisted:#?}");
}
