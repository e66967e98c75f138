//! Keeps the table in `docs/reference/kernel-api.md` true against the headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::common::{Folder, aicsim};

/// The folders whose calls the page lists. The cube's have a page of their own.
const FOLDERS: [&str; 6] = ["copy", "debug", "library", "memory", "sync", "vector"];
const UNIMPLEMENTED: &str = "Not implemented";
const ABSENT: &str = "Only on other chips";

/// The names in the rows whose group passes `is_wanted`.
fn listed(is_wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let section =
        include_str!("../../../docs/reference/kernel-api.md").split("\n## ").find(|it| it.starts_with("Coverage"));
    let rows = section.expect("the table").lines().filter_map(|line| line.strip_prefix("| ")?.split_once(" | "));
    let cells = rows.filter(|(group, _)| is_wanted(group)).map(|(_, cell)| cell);
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
}

/// The lines of the headers that lie in namespace `AscendC`.
fn public_lines() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("sim-compile/include/aicsim");
    let headers = FOLDERS.iter().flat_map(|folder| fs::read_dir(root.join(folder)).expect("a folder of headers"));
    let mut lines = Vec::new();
    for text in headers.map(|header| fs::read_to_string(header.unwrap().path()).unwrap()) {
        for rest in text.split("namespace AscendC {").skip(1) {
            lines.extend(rest.lines().take_while(|line| *line != "} // namespace AscendC").map(str::to_owned));
        }
    }
    lines
}

/// The call that a line defines, directly or as the first argument of a macro.
fn defined_call(line: &str) -> Option<&str> {
    let (head, arguments) = line.split_once('(').filter(|_| line.starts_with("AICSIM_"))?;
    let name = head.rsplit_once(' ').map_or(arguments.split([',', ')']).next()?, |(_, name)| name);
    (name.len() > 1 && name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric)).then_some(name)
}

#[test]
fn every_call_in_the_headers_is_listed_with_its_state() {
    let (unimplemented, absent) = (listed(|group| group == UNIMPLEMENTED), listed(|group| group == ABSENT));
    let implemented = listed(|group| group != UNIMPLEMENTED && group != ABSENT);
    let (mut defined, mut refused) = (BTreeSet::new(), BTreeSet::new());
    let lines = public_lines();
    for (line, name) in lines.iter().filter_map(|line| Some((line, defined_call(line)?.to_owned()))) {
        if line.contains("AICSIM_UNIMPLEMENTED") {
            refused.insert(name);
        } else if line.starts_with("AICSIM_ABSENT_CALL") {
            assert!(absent.contains(&name) || unimplemented.contains(&name), "{name} is not listed as refused");
        } else {
            assert!(implemented.contains(&name), "{name} is not listed as implemented");
            defined.insert(name);
        }
    }
    assert!(defined.len() > 200, "only {} calls were found", defined.len());
    assert_eq!(refused, unimplemented);
    for name in &absent {
        assert!(lines.contains(&format!("AICSIM_ABSENT_CALL({name})")), "{name} is not refused");
    }
    assert!(implemented.is_disjoint(&absent) && implemented.is_disjoint(&unimplemented));
}

#[test]
fn every_listed_name_is_declared() {
    let names: String = listed(|_| true).iter().map(|name| format!("using AscendC::{name};\n")).collect();
    let source = format!("#include \"kernel_operator.h\"\n{names}__global__ __aicore__ void kernel() {{}}\n");
    let folder = Folder::new();
    aicsim(&format!("run {} --json", folder.write("names.cpp", source))).clean();
}
