//! Seeded random traces, explored by the engine and enumerated by the [`model`].

use std::collections::BTreeSet;

use fastrand::Rng;
use sim_isa::trace::Trace;

use crate::model::{self, LINES, Operation, Policy, WORDS, Word};
use crate::{a2_with, explore};

/// How many 32-bit words a DCache line has.
const LINE_WORDS: usize = 16;

pub const POLICIES: [Policy; 4] = [Policy::Line, Policy::Masked, Policy::Through, Policy::Coherent];

pub type Programs = Vec<Vec<Operation>>;

/// Two or three cores, in up to three phases. Half of the traces flush with care, so that many have no hazard.
fn generate(rng: &mut Rng) -> Programs {
    use Operation::*;
    let (cores, phases, careful) = (rng.usize(2..=3), rng.usize(1..=3), rng.bool());
    let mut programs = vec![Vec::new(); cores];
    let mut value = 0;
    for phase in 0..phases {
        for program in &mut programs {
            program.extend((phase > 0).then_some(SyncAll));
            for _ in 0..rng.usize(0..=12 / (cores * phases)) {
                let word = (usize::from(rng.u8(..4) == 0), rng.usize(..WORDS));
                value += 1;
                let operation = match rng.u8(..16) {
                    0..=3 => Store(word, value),
                    4..=5 => Load(word),
                    6 => BypassStore(word, value),
                    7 => BypassLoad(word),
                    8 => Preload(word),
                    9..=10 => Flush(word),
                    11 => FlushAll,
                    12 => Dsb,
                    13 => Fill(word, value),
                    14 => AtomicAdd(word, value << 8),
                    _ => BarrierAll,
                };
                program.push(operation);
                match operation {
                    Store(..) | Load(_) if careful => program.extend([Flush(word), Dsb]),
                    Fill(..) | AtomicAdd(..) if careful || rng.bool() => program.push(BarrierAll),
                    _ => {}
                }
            }
        }
    }
    programs
}

/// The trace, with each operation on a line of its own.
pub fn written(programs: &Programs) -> String {
    use Operation::*;
    let place = |(line, word): Word| format!("\"x[{}]\"", line * LINE_WORDS + word);
    let mut observed: Vec<_> = (0..LINES * WORDS).map(|index| place((index / WORDS, index % WORDS))).collect();
    let mut cores = String::new();
    for program in programs {
        cores += "[\n";
        for &operation in program {
            let operands = match operation {
                Store(word, value) | BypassStore(word, value) | Fill(word, value) | AtomicAdd(word, value) => {
                    format!("({}, {value})", place(word))
                }
                Load(word) | BypassLoad(word) => {
                    observed.push(format!("\"loaded{}\"", observed.len()));
                    format!("({}, {})", place(word), observed[observed.len() - 1])
                }
                Preload(word) | Flush(word) => format!("({})", place(word)),
                FlushAll | Dsb | BarrierAll | SyncAll => String::new(),
            };
            let name: String = format!("{operation:?}").chars().take_while(char::is_ascii_alphabetic).collect();
            cores += &format!("    {name}{operands},\n");
        }
        cores += "], ";
    }
    let buffer = format!("(name: \"x\", type: i32, length: {})", LINES * LINE_WORDS);
    format!("(auto_sync: false, buffers: [{buffer}], observe: [{}], cores: [{cores}])", observed.join(", "))
}

/// Whether the trace has no finding, and how many outcomes it has.
fn check(programs: &Programs, policy: Policy) -> Result<(bool, usize), String> {
    let product = &a2_with(&format!("{policy:?}"));
    let (searched, timed) = explore(&Trace::parse("random.ron", &written(programs)).unwrap(), product);
    let allowed = model::outcomes(programs, policy);
    let reached: BTreeSet<_> = timed.iter().chain([&searched]).flat_map(|results| &results.outcomes).collect();
    if !searched.exhaustive && !searched.findings.contains("pipe-race") {
        return Err(format!("the search is not exhaustive: {searched:?}"));
    } else if searched.findings.contains("pipe-race") {
        return Ok((false, allowed.len()));
    } else if let Some(outcome) = reached.iter().find(|outcome| !allowed.contains(**outcome)) {
        return Err(format!("the model does not allow {outcome:?}, but only {allowed:?}; {searched:?}"));
    } else if let Some(outcome) = allowed.difference(&searched.outcomes).next() {
        return Err(format!("the search misses {outcome:?}; {searched:?}"));
    }
    let is_quiet = timed.iter().any(|run| run.findings.is_empty());
    if is_quiet && allowed.len() > 1 {
        return Err(format!("a run has no finding, but the outcomes are {allowed:?}"));
    }
    Ok((is_quiet, allowed.len()))
}

/// Drops operations for as long as the trace still `fails`.
fn shrink(programs: Programs, fails: &dyn Fn(&Programs) -> bool) -> Programs {
    let positions = programs.iter().enumerate().flat_map(|(core, program)| {
        (0..program.len()).filter(|&index| program[index] != Operation::SyncAll).map(move |index| (core, index))
    });
    let mut smaller = positions.map(|(core, index)| {
        let mut smaller = programs.clone();
        smaller[core].remove(index);
        smaller
    });
    match smaller.find(fails) {
        Some(smaller) => shrink(smaller, fails),
        None => programs.clone(),
    }
}

/// What `check` says of `usual` traces, or as many as `AICSIM_TRACES` says. A failure is shrunk and shown.
pub fn check_all<T>(
    usual: u64,
    generate: fn(&mut Rng) -> Programs,
    check: impl Fn(&Programs) -> Result<T, String>,
) -> Vec<T> {
    let traces = std::env::var("AICSIM_TRACES").map_or(usual, |count| count.parse().unwrap());
    let one = |seed| {
        let programs = generate(&mut Rng::with_seed(seed));
        check(&programs).unwrap_or_else(|_| {
            let smallest = shrink(programs, &|smaller| check(smaller).is_err());
            panic!("seed {seed}: {}\n{}", check(&smallest).err().unwrap(), written(&smallest));
        })
    };
    (0..traces).map(one).collect()
}

#[test]
fn a_search_finds_what_brute_force_finds_and_no_finding_means_one_outcome() {
    for policy in POLICIES {
        let traces = if policy == Policy::Line { 400 } else { 150 };
        let all = check_all(traces, generate, |it| check(it, policy).map_err(|why| format!("{policy:?}: {why}")));
        let (quiet, varied) = (all.iter().filter(|it| it.0).count(), all.iter().filter(|it| it.1 > 1).count());
        assert!(quiet.min(varied) > all.len() / 5, "{policy:?}: only {quiet} traces were quiet and {varied} varied");
    }
}
