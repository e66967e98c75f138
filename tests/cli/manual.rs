//! The manual is true: its walk-throughs print what it says, and its links lead somewhere.

use std::fs;
use std::path::Path;

use crate::common::aicsim;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Runs each command of a `console` block. The lines below it must be printed, in that order.
fn follow(page: &str) {
    let text = fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
    let blocks: Vec<_> =
        text.split("```console\n$ aicsim ").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!blocks.is_empty(), "{page}");
    for block in blocks {
        let (command, quoted) = block.split_once('\n').unwrap();
        let run = aicsim(&command.replace('\'', ""));
        let mut printed = run.out.lines();
        for line in quoted.lines() {
            assert!(printed.any(|it| it == line), "`{command}` does not print `{line}`:\n{}{}", run.out, run.err);
        }
    }
}

#[test]
fn tuning_an_add() {
    follow("docs/guides/tuning-an-add.md");
}

#[test]
fn comparing_products() {
    follow("docs/guides/comparing-products.md");
}

#[test]
fn wrong_values() {
    follow("docs/guides/wrong-values.md");
}

#[test]
fn false_sharing() {
    follow("docs/guides/false-sharing.md");
}

#[test]
fn the_readme_finds_counts_and_repairs_the_hazard() {
    follow("README.md");
}

#[test]
fn the_hazard_lab() {
    ["cache-designs", "check", "repair"].iter().for_each(|page| follow(&format!("docs/guides/{page}.md")));
}

#[test]
fn the_reference() {
    ["findings", "timing"].iter().for_each(|page| follow(&format!("docs/reference/{page}.md")));
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = Path::new(ROOT).join("README.md");
    let listing = fs::read_to_string(&readme).unwrap();
    let folders = ["docs", "docs/guides", "docs/reference", "docs/internals"].map(|it| Path::new(ROOT).join(it));
    let pages = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    for page in pages.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([readme.clone()]) {
        let link = format!("({}", page.strip_prefix(ROOT).unwrap().display());
        assert!(page == readme || listing.contains(&link), "{page:?}");
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split('`').step_by(2).collect::<String>();
        let targets = prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            assert!(page.parent().unwrap().join(target).exists(), "{page:?} links to {target}");
        }
    }
}
