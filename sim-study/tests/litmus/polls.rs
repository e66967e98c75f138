//! Seeded random traces that pass data by flags in GM. Their findings may depend on neither timing nor length.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use sim_core::product::Product;
use sim_isa::trace::Trace;

use crate::{explore, timed};

/// How many traces are tried, unless `AICSIM_TRACES` says.
const TRACES: u64 = 400;

/// Each core's operations. Those that are in one string stay together.
type Programs = Vec<Vec<String>>;

/// A few hand-overs between three cores, in any way that traces have. Each has a small chance of each mistake.
fn generate(rng: &mut Rng) -> Programs {
    let (mut programs, mut counts) = (vec![Vec::new(); 3], [0; 2]);
    let by_atomics = [rng.bool(), rng.bool()];
    for round in 0..rng.usize(1..=3) {
        let (flag, reader) = (rng.usize(..2), rng.usize(..3));
        let place = format!("\"flags[{}]\"", 16 * flag);
        let writers = (1..=rng.usize(1..=1 + usize::from(by_atomics[flag] || rng.clone().u8(..4) == 0)))
            .map(|it| (reader + it) % 3);
        let mut data = Vec::new();
        for writer in writers {
            let word = format!("\"x[{}]\"", 16 * if rng.u8(..8) == 0 { 0 } else { 3 * round + writer });
            counts[flag] += u32::from(by_atomics[flag] || data.is_empty() && (counts[flag] == 0 || rng.u8(..8) > 0));
            let signal = match by_atomics[flag] && rng.u8(..12) > 0 {
                true => format!("AtomicAdd({place}, 1), BarrierAll"),
                false => write(rng, &place, counts[flag]),
            };
            let mut steps = [write(rng, &word, 7 + round as u32), signal];
            steps.rotate_left(usize::from(rng.u8(..12) == 0));
            programs[writer].extend(steps);
            data.push(word);
        }
        let awaited = counts[flag] - u32::from(rng.u8(..8) == 0);
        let poll = ["PollBypass", "PollFlush", "PollCopy"][rng.usize(..3)];
        programs[reader].extend((rng.u8(..12) > 0).then(|| format!("{poll}({place}, {awaited}), BarrierAll")));
        let word = &data[rng.usize(..data.len())];
        let load = if rng.bool() { "BypassLoad".to_owned() } else { format!("Flush({word}), Load") };
        programs[reader].push(format!("{load}({word}, \"seen{round}\")"));
    }
    programs
}

fn write(rng: &mut Rng, place: &str, value: u32) -> String {
    match rng.u8(..3) {
        0 => format!("BypassStore({place}, {value}), Dsb"),
        1 => format!("Fill({place}, {value}), BarrierAll"),
        _ => format!("Flush({place}), Store({place}, {value}), Flush({place}), Dsb"),
    }
}

/// Each core ends by saying that it has, so that a hang is an outcome.
fn written(programs: &Programs) -> String {
    let list = |(core, steps): (usize, &Vec<String>)| {
        let end = format!("BypassStore(\"ended[{core}]\", 1)");
        format!("[{}],\n", [&steps[..], &[end]].concat().join(", "))
    };
    let loaded =
        (0..3).map(|round| format!("\"seen{round}\"")).filter(|name| programs.concat().concat().contains(name));
    let buffers = [("x", 160), ("flags", 32), ("ended", 3)]
        .map(|(name, length)| format!("\"{name}\", type: i32, length: {length}"));
    let padding = (0..3).filter(|_| programs.concat().concat().contains("pad"));
    let buffers = buffers.into_iter().chain(padding.map(|core| format!("\"pad{core}\", type: u8, length: 1000000")));
    format!(
        "(buffers: [{}], observe: [\"x\", \"flags\", \"ended\", {}], cores: [\n{}])",
        buffers.map(|buffer| format!("(name: {buffer}), ")).collect::<String>(),
        Vec::from_iter(loaded).join(", "),
        programs.iter().enumerate().map(list).collect::<String>()
    )
}

fn parsed(programs: &Programs) -> Trace {
    Trace::parse("polls.ron", &written(programs)).unwrap()
}

/// Its cores start so far apart that seeds give very different orders.
fn product() -> Arc<Product> {
    Arc::new(Product::named("a2").unwrap().with([("launch.start_spread_cycles", "4000")]).unwrap())
}

#[test]
fn two_outcomes_mean_a_finding_on_every_seed() {
    let traces = std::env::var("AICSIM_TRACES").map_or(TRACES, |count| count.parse().unwrap());
    let (product, mut quiet, mut varied) = (product(), 0, 0);
    for seed in 0..traces {
        let programs = generate(&mut Rng::with_seed(seed));
        let (searched, timed) = explore(&parsed(&programs), &product);
        let quiet_runs = timed.iter().filter(|run| run.findings.is_empty()).count();
        let about = || {
            format!(
                "seed {seed}: {} outcomes, {quiet_runs} quiet runs\n{}",
                searched.outcomes.len(),
                written(&programs)
            )
        };
        assert!(quiet_runs == 0 || quiet_runs == timed.len() && searched.outcomes.len() == 1, "{}", about());
        (quiet, varied) = (quiet + u64::from(quiet_runs > 0), varied + u64::from(searched.outcomes.len() > 1));
    }
    assert!(quiet > traces / 5 && varied > traces / 5, "only {quiet} traces were quiet and {varied} varied");
}

/// Puts `count` accesses to other bytes between the steps of the first traces that are quiet, and that race.
fn pad(count: usize, traces_of_each: usize) {
    let product = product();
    let findings = |programs: &Programs, seed| timed(&parsed(programs), &product, seed).findings;
    for wanted in [BTreeSet::new(), ["core-race"].into()] {
        // Where a poll can miss its value, timing decides whether that shows as a race or as a deadlock.
        let is_steady = |programs: &Programs| {
            let searched = explore(&parsed(programs), &product).0;
            searched.findings == wanted && programs.iter().all(|steps| steps.len() > 1)
        };
        for programs in (0..).map(|seed| generate(&mut Rng::with_seed(seed))).filter(is_steady).take(traces_of_each) {
            let (mut padded, gaps) = (programs.clone(), programs.concat().len() - programs.len());
            for (core, steps) in padded.iter_mut().enumerate() {
                // Each core has a million elements of its own.
                let (each, mut next) = (count.div_ceil(gaps), 0);
                for step in &mut steps[1..] {
                    step.insert_str(0, &format!("BypassStore(\"pad{core}[{next}..{}]\", 1), ", next + each));
                    next += each;
                }
            }
            assert_eq!(findings(&padded, 0), wanted, "{}", written(&programs));
        }
    }
}

#[test]
fn a_thousand_other_accesses_change_no_finding() {
    pad(1000, 20);
}

#[test]
fn a_million_other_accesses_change_no_finding() {
    pad(1_000_000, 2);
}
