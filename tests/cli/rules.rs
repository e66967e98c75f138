//! Runs the kernels in `tests/rules`, each of which says in the comments above it what must come of it:
//!
//! - `// want: error KIND: TEXT` or `// want: warning KIND: TEXT` is a finding that holds the text. There is no other.
//! - `// want: quiet` is no finding at all.
//! - `// want: refused: TEXT` is exit status 2. A refusal holds for a whole file, so such a kernel stands under an `#ifdef`.
//! - `// want: y = 1 2 3` is how the buffer `y` starts.
//! - `// with: FLAGS` adds to the command.

use std::fs;

use serde_json::Value;

use crate::common::aicsim;

const ARGUMENTS: &str = "--arg x=f32[65536]:iota --arg y=f32[1024] --print y --json";

/// What is wrong with the run of `kernel`.
fn faults(file: &str, kernel: &str, comments: &[&str]) -> Option<String> {
    let values = |prefix| comments.iter().filter_map(move |line| line.strip_prefix(prefix));
    let flags = values("// with: ").collect::<Vec<_>>().join(" ");
    let run = aicsim(&format!("run tests/rules/{file} --kernel {kernel} {ARGUMENTS} {flags}"));
    let report: Value = serde_json::from_str(&run.out).unwrap_or_default();
    let mut found = report["findings"].as_array().cloned().unwrap_or_default();
    let head = |it: &Value| format!("{} {}", it["severity"].as_str().unwrap(), it["kind"].as_str().unwrap());
    let listing: Vec<_> = found.iter().map(|it| format!("{}: {}", head(it), it["message"])).collect();
    let is_met = |want: &str| match (want.strip_prefix("y = "), want.split_once(": ")) {
        (_, Some(("refused", text))) => run.status == 2 && run.err.contains(text),
        _ if run.status == 2 => false,
        (Some(start), _) => {
            run.buffer("y").starts_with(&Vec::from_iter(start.split(' ').map(|it| it.parse().unwrap())))
        }
        (_, Some((wanted, text))) => {
            let at = found.iter().position(|it| head(it) == wanted && it.to_string().contains(text));
            at.map(|at| found.remove(at)).is_some()
        }
        _ => want == "quiet",
    };
    let holds = values("// want: ").all(is_met) && found.is_empty() && values("// want: ").count() > 0;
    (!holds).then(|| format!("{kernel}: exit {}, {listing:#?} {}", run.status, run.err))
}

fn check(file: &str) {
    let source = fs::read_to_string(format!("{}/tests/rules/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (mut comments, mut failures, mut kernels) = (Vec::new(), Vec::new(), 0);
    for line in source.lines() {
        match line.split_once('(').filter(|(name, _)| name.ends_with("CASE") && !name.contains(' ')) {
            Some((_, rest)) => {
                failures.extend(faults(file, rest.split(')').next().unwrap(), &std::mem::take(&mut comments)));
                kernels += 1;
            }
            None => comments.push(line),
        }
    }
    assert!(kernels > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! files {
    ($($name:ident),* $(,)?) => {
        $(#[test]
        fn $name() {
            check(concat!(stringify!($name), ".cpp"));
        })*

        #[test]
        fn every_file_is_run() {
            for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules")).unwrap() {
                let name = entry.unwrap().file_name();
                assert!(name == "case.h" || [$(concat!(stringify!($name), ".cpp")),*].iter().any(|it| name == *it));
            }
        }
    };
}

files!(basic, bounds, cube, library, matmul, operands, order, undefined, wraps);

#[test]
fn poison_depends_on_the_seed_alone() {
    let garbage = |flags: &str| {
        let line = format!("run tests/rules/undefined.cpp --kernel a_plain_copy {ARGUMENTS} --arg y=u32[16]:undefined");
        aicsim(&format!("{line} {flags}")).buffer("y")
    };
    assert_eq!(garbage(""), [0.0; 16]);
    // The first half comes from UB.
    assert!(!garbage("--poison").contains(&0.0));
    assert_eq!(garbage("--poison"), garbage("--poison --threads 1"));
    assert!(garbage("--poison").iter().zip(garbage("--poison --seed 1")).all(|(one, other)| *one != other));
}
