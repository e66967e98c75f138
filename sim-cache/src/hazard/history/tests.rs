//! The history against one that keeps every access.

use proptest::prelude::*;

use super::*;
use crate::WholeLineWriteBack;
use crate::order::Snapshot;

const KINDS: [AccessKind; 5] =
    [AccessKind::Read, AccessKind::Write, AccessKind::Atomic, AccessKind::BypassLoad, AccessKind::BypassStore];

fn region() -> impl Strategy<Value = Region> {
    let small = (0..6u64, 1..4u64).prop_map(|(word, words)| Region::new(248 + 4 * word, 4 * words));
    let any = (0..9000u64, 1..5000u64, 0..6000u64, 1..3u64).prop_map(|it| Region::strided(it.0, it.1, it.2, it.3));
    let tile =
        (0..40u64, 2..4u64).prop_map(|(place, rows)| Region::strided(4 + 8 * place, 8, 44 - place % 2 * 4, rows));
    prop_oneof![4 => small, 1 => any, 2 => tile]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// Each step is an access by one of three actors, which may first learn all that another knows. One that would race
    /// is left out, so that the run stays free of races and every verdict must agree.
    #[test]
    fn finds_a_race_exactly_where_all_pairs_do(
        steps in prop::collection::vec((0..3usize, 0..4usize, 0..KINDS.len(), region(), 0..2u64), 1..80),
    ) {
        let mut history = History::new(&WholeLineWriteBack, 64);
        let (mut views, mut all) = ([0, 1, 2].map(|actor| View { actor, ..View::default() }), Vec::new());
        for (actor, teacher, kind, region, effect) in steps {
            let region = if KINDS[kind] == AccessKind::BypassStore { Region::new(region.start(), region.span()) } else { region };
            views[actor].others = Snapshot::of([&views[actor]].into_iter().chain(views.get(teacher)));
            views[actor].clock.0[0] += 1;
            let (view, kind, mut found) = (&views[actor], KINDS[kind], Vec::new());
            let effect = if kind == AccessKind::BypassStore { effect + (region.start() << 16 | region.span()) * 2 } else { effect };
            let access = Access { region, kind, stamp: view.epoch(), origin: Origin::default() };
            let races = all.iter().any(|(old, old_effect): &(Access, u64)| {
                let commute = old.kind == kind && kind.can_commute() && *old_effect == effect;
                let conflict = (old.kind.writes() || kind.writes()) && old.region.overlap(&region).is_some();
                conflict && !commute && !view.knows(old.stamp)
            });
            let new = NewAccess { access, view, fill: None, effect, is_indifferent: &|_| false };
            let mut next = history.clone();
            next.record(0, new, &mut found);
            // A missing fence is a fault between accesses that are in order.
            prop_assert_eq!(found.iter().any(|it| it.kind != HazardKind::Unfenced), races);
            if !races {
                history = next;
                all.push((access, effect));
            }
        }
    }
}

#[test]
fn tiles_of_one_grid_race_only_where_they_meet() {
    let tile = |row: u64, column: u64| Region::strided(1000 + 100 * row + 8 * column, 8, 100, 3);
    let race = |second: Region| {
        let (mut history, mut found) = (History::new(&WholeLineWriteBack, 64), Vec::new());
        for (actor, region) in (0..).zip([tile(3, 2), tile(0, 0), second]) {
            let (view, stamp) = (&View { actor, ..View::default() }, Stamp { actor, lane: 5, count: 1 });
            let access = Access { region, kind: AccessKind::Write, stamp, origin: Origin::default() };
            history.record(
                0,
                NewAccess { access, view, fill: None, effect: 0, is_indifferent: &|_| false },
                &mut found,
            );
        }
        !found.is_empty()
    };
    for (row, column) in (0..7).flat_map(|row| (0..14).map(move |column| (row, column))) {
        let meets = [tile(3, 2), tile(0, 0)].iter().any(|earlier| earlier.overlap(&tile(row, column)).is_some());
        assert_eq!(race(tile(row, column)), meets, "{row} {column}");
    }
}

#[test]
fn the_latest_stores_to_a_lone_line_are_seen_at_once() {
    let (mut history, view) = (History::new(&WholeLineWriteBack, 64), &View::default());
    let record = |history: &mut History, view: &View, kind, region| {
        let (access, mut found) =
            (Access { region, kind, stamp: Stamp { count: 1, ..view.epoch() }, origin: Origin::default() }, Vec::new());
        let fill = crate::hazard::Fill { view: view.clone(), origin: Origin::default() };
        let fill = Some(&fill).filter(|_| kind == AccessKind::Store);
        history.record(0, NewAccess { access, view, fill, effect: 0, is_indifferent: &|_| false }, &mut found);
        !found.is_empty()
    };
    for word in 0..15 {
        assert!(!record(&mut history, view, AccessKind::Store, Region::new(64 + 4 * word, 4)));
        assert_eq!(history.writers(0, 64), [(0, 64..68 + 4 * word)]);
        let races = |at| {
            record(&mut history.clone(), &View { actor: 1, ..View::default() }, AccessKind::Read, Region::new(at, 4))
        };
        assert!(races(64 + 4 * word) && !races(68 + 4 * word));
    }
}
