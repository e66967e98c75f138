//! Seeded random traces whose outcomes are counted, with no search, and enumerated by the [`model`].

use std::collections::BTreeSet;

use fastrand::Rng;
use sim_isa::trace::Trace;
use sim_study::explore::{Settings, search};

use crate::model::{self, LINES, Operation, Policy, WORDS};
use crate::random::{POLICIES, Programs, check_all, written};
use crate::{a2_with, study};

/// Cores that wait for each store to land before they go on to another line. That couples the lines.
fn generate_coupled(rng: &mut Rng) -> Programs {
    use Operation::*;
    let (cores, lines) = (rng.u64(2..=3), rng.usize(2..=LINES));
    let program = |value| {
        let mut order = Vec::from_iter(0..lines);
        rng.shuffle(&mut order);
        let words = order.into_iter().map(|line| (line, usize::from(rng.u8(..4) == 0)));
        words.flat_map(|word| [Store(word, value), Flush(word), Dsb]).collect()
    };
    (1..=cores).map(program).collect()
}

/// Cores that only write, so that nothing steers them.
fn generate(rng: &mut Rng) -> Programs {
    use Operation::*;
    if rng.u8(..3) == 0 {
        return generate_coupled(rng);
    }
    let (cores, phases, lines, care) = (rng.usize(2..=4), rng.usize(1..=2), rng.usize(1..=LINES), rng.u8(..=4));
    let (mut programs, mut value) = (vec![Vec::new(); cores], 0);
    for phase in 0..phases {
        for program in &mut programs {
            program.extend((phase > 0).then_some(SyncAll));
            for _ in 0..rng.usize(1..=8 / (cores * phases)) {
                let word = (rng.usize(..lines), rng.usize(..WORDS).saturating_sub(care.into()));
                value += 1;
                match rng.u8(..16) {
                    0 => program.push(Preload(word)),
                    1..=2 => program.push(BypassStore(word, value)),
                    3 => program.extend([Fill(word, value), BarrierAll]),
                    4 => program.extend([AtomicAdd(word, value << 8), BarrierAll]),
                    _ => program.push(Store(word, value)),
                }
                if rng.u8(..4) < care {
                    program.push(if rng.u8(..4) == 0 { FlushAll } else { Flush(word) });
                    program.extend((rng.u8(..6) > 0).then_some(Dsb));
                }
            }
        }
    }
    programs
}

/// If the outcomes were counted: how many there are, and whether they are fewer than their lines' own would give.
fn check(programs: &Programs, policy: Policy) -> Result<Option<(usize, bool)>, String> {
    let (trace, product) = (Trace::parse("random.ron", &written(programs)).unwrap(), a2_with(&format!("{policy:?}")));
    let counted = study(&trace, &product, 0, |subject| search(subject, Settings::default(), &mut |_| {}).unwrap());
    let allowed = model::outcomes(programs, policy);
    if counted.findings.contains("pipe-race") {
        return Ok(None);
    } else if !counted.exhaustive || counted.outcomes != allowed || counted.census.total != allowed.len().into() {
        return Err(format!("{policy:?}: the model allows {allowed:?}; {counted:?}"));
    }
    let ways = |line: usize| BTreeSet::from_iter(allowed.iter().map(|it| &it[line * WORDS..][..WORDS])).len();
    Ok(counted.census.is_counted.then(|| (allowed.len(), allowed.len() < (0..LINES).map(ways).product())))
}

#[test]
fn counting_gives_what_brute_force_finds_under_every_policy() {
    for policy in POLICIES {
        let all = check_all(200, generate, |programs| check(programs, policy));
        let share =
            |is_meant: fn(&&(usize, bool)) -> bool| 100 * all.iter().flatten().filter(is_meant).count() / all.len();
        let [counted, varied, coupled] = [share(|_| true), share(|it| it.0 > 1), share(|it| it.1)];
        assert!(counted >= 80 && varied >= 50 && coupled >= 10, "{policy:?}: {counted}%, {varied}% and {coupled}%");
    }
}
