//! Keeps `docs/reference/calls.md` true. With `INSTA_UPDATE=always`, its tables are rewritten.

mod ir;
mod lists;
mod survey;
mod table;

use std::path::{Path, PathBuf};
use std::{env, fs};

const PAGE: &str = "docs/reference/calls.md";
const START: &str = "<!-- Generated from here. -->\n\n";
const END: &str = "\n<!-- Generated up to here. -->";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).expect(path)
}

/// The identifiers in `text`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[test]
fn the_tables_say_what_the_headers_check() {
    let samples = survey::samples();
    let verdicts = survey::survey(&samples);
    let (page, tables) = (read(PAGE), table::tables(&samples, &verdicts));
    let (before, rest) = page.split_once(START).expect(START);
    let (old, after) = rest.split_once(END).expect(END);
    if env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        return fs::write(in_repository(PAGE), [before, START, &tables, END, after].concat()).unwrap();
    }
    let new = Vec::from_iter(tables.lines().filter(|line| !old.contains(line))).join("\n");
    assert!(old == tables, "{PAGE} is out of date; INSTA_UPDATE=always rewrites it. New rows:\n{new}");
}
