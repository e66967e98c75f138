//! Random and damaged input must be run or refused, and never cause a panic.
//!
//! Each test tries a few fixed seeds. `AICSIM_FUZZ_SECONDS=N` goes on for that long, and `AICSIM_FUZZ_SEED=N` sets the
//! first seed, which repeats a failure.

mod files;
mod instructions;
mod mutate;
mod words;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use aicsim::flags::LaunchFlags;
use clap::Parser;
use fastrand::Rng;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a whole number"))
}

/// Gives `case` at least `cases` seeds. It says whether its input was accepted, and both answers must occur.
fn fuzz(cases: u64, mut case: impl FnMut(&mut Rng) -> bool) {
    let (first, started) = (setting("AICSIM_FUZZ_SEED").unwrap_or(0), Instant::now());
    let duration = Duration::from_secs(setting("AICSIM_FUZZ_SECONDS").unwrap_or(0));
    let (mut verdicts, mut failures) = ([0; 2], BTreeMap::new());
    let mut slowest = (Duration::ZERO, first);
    for seed in (first..).take_while(|seed| seed - first < cases || started.elapsed() < duration) {
        let began = Instant::now();
        match catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(seed)))) {
            Ok(accepted) => verdicts[usize::from(accepted)] += 1,
            Err(panic) => {
                let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                eprintln!("that was seed {seed}");
                failures.entry(words.unwrap_or_default().replace(char::is_numeric, "")).or_insert(seed);
            }
        }
        slowest = slowest.max((began.elapsed(), seed));
    }
    println!("refused and accepted: {verdicts:?}; the slowest case and its seed: {slowest:?}");
    assert!(failures.is_empty(), "failures and their first seeds: {failures:#?}");
    assert!(verdicts.iter().all(|&count| count > 0), "{verdicts:?}");
}

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    launch: LaunchFlags,
}

/// Does in this process what `aicsim run` does with `words`, and says whether it came to a report.
fn run(words: &[&str]) -> bool {
    let attempt = || {
        let flags = Flags::try_parse_from(["--max-cycles", "30000"].iter().chain(words))?.launch;
        let (run, terms) = (flags.describe()?.run()?, sim_report::Terms::default());
        assert!(sim_report::text(&run, terms).contains("cycles") && sim_report::json(&run, terms)["schema"] == 1);
        anyhow::Ok(())
    };
    attempt().inspect_err(|error| assert!(!error.to_string().is_empty())).is_ok()
}
