//! The port alone: a request goes in, and a reply and events come out.

use sim_cache::Region;
use sim_cache::hazard::{AccessKind, Origin};
use sim_cache::order::{Actor, Stamp, View};
use sim_isa::image::TaskType;
use sim_isa::{Pipe, Site};

use super::*;
use crate::log::RawParty;
use crate::report::Action;

const FROM: Sender = Sender { launch: LaunchId(1), core: 0, seed: 0 };

/// A port that is open for two vector cores, and the address of a line of ones.
fn port() -> (Port, u64) {
    let product = Arc::new(Product::named("a2").unwrap());
    let mut port = Port::new(product.clone());
    port.open(FROM.launch, Arc::new(BlockLayout::new(TaskType::Mixed { cubes: 0, vectors: 1 }, 2, &product).unwrap()));
    let address = port.memory_mut().allocate("x", 64).unwrap();
    port.memory_mut().bytes_mut(address, 64).unwrap().fill(1);
    (port, address)
}

fn access(kind: AccessKind, address: u64, bytes: u64) -> Box<GmAccess> {
    let (region, stamp) = (Region::new(address, bytes), Stamp { actor: 0, lane: 0, count: 1 });
    Box::new(GmAccess { access: Access { region, kind, stamp, origin: Origin::default() }, view: View::default() })
}

#[test]
fn a_write_back_erases_a_store_that_came_after_its_fill() {
    let ((mut port, x), mut told) = (port(), Vec::new());
    let mut emit = |event: Event| match event {
        Event::Accessed { buffer, access, .. } => told.push(format!("{:?} {}", access.access.kind, buffer == x)),
        Event::WritingBack { line, current } => told.push(format!("{} over {}", line.bytes[8], current[8])),
        _ => {}
    };
    let fill = Request::Fill(access(AccessKind::Store, x + 4, 1));
    let Reply::Line { loaded: Loaded::Line(mut line), done, traffic, .. } = port.serve(FROM, 100, fill, &mut emit)
    else {
        panic!()
    };
    assert!(line.bytes[..] == [1; 64] && done > 100 && traffic.miss_bytes == 64);

    port.serve(FROM, 200, Request::Store(access(AccessKind::BypassStore, x + 8, 1), 7, None), &mut emit);
    line.store(4, &[9]);
    port.serve(FROM, 300, Request::WriteBack(access(AccessKind::Store, x, 64), line, Departure::Flush), &mut emit);
    assert_eq!(port.gm().memory.bytes(x + 4, 5).unwrap(), [9, 1, 1, 1, 1]);
    assert_eq!(told, ["BypassStore true", "1 over 7"]);
}

#[test]
fn a_dry_run_changes_only_its_reply() {
    let (port, x) = port();
    port.dry_run(0, Request::Store(access(AccessKind::BypassStore, x, 2), 7, None), |_, _| {});
    let reply = port.dry_run(0, Request::Load(access(AccessKind::BypassLoad, x, 2)), |_, bytes| bytes[1] = 5);
    assert!(matches!(reply, Reply::Line { loaded: Loaded::Word(0x0501), .. }));
}

#[test]
fn the_last_set_of_a_flag_releases_those_who_wait_and_is_kept_for_the_rest() {
    let view = |actor: Actor| View { actor, ..View::default() };
    let set = |actor, at| {
        let set = RawParty::new(actor, Pipe::Mte3, Action::Set, Site::default());
        let arrival = Moment { at, ..Moment::default() };
        Request::Signal(Box::new(Signal { mode: 0, id: 3, set, view: view(actor), arrival }))
    };
    let (mut port, mut rises) = (port().0, 0);
    let mut emit = |event: Event| rises += u32::from(matches!(event, Event::CounterRose { id: 3, .. }));
    let mut serve = |request| port.serve(FROM, 0, request, &mut emit);
    assert!(matches!(serve(set(0, 90)), Reply::Nothing));
    assert!(matches!(serve(Request::Await { id: 3, view: view(0).into() }), Reply::Nothing));
    assert!(matches!(serve(set(1, 50)), Reply::Release(actors, when, _) if actors == [0] && when.at == 90));
    assert!(matches!(serve(Request::Await { id: 3, view: view(1).into() }), Reply::Resume(when, _) if when.at == 90));
    assert_eq!((rises, port.counters(FROM.launch).leftovers().count()), (2, 0));
}

#[test]
fn long_stores_land_in_order_where_they_overlap() {
    let (mut port, _) = port();
    let [a, b] = ["a", "b"].map(|name| port.memory_mut().allocate(name, 3 << 12).unwrap());
    for (address, value) in [(b, 1), (a + 4096, 2), (a, 3), (a + 2048, 4), (a + 8192, 5)] {
        let store =
            StoreData { pieces: vec![(address, 4096)], bytes: vec![value; 4096], filled: 4096, ..StoreData::default() };
        port.serve(FROM, 0, Request::Commit(Pipe::Mte3, Box::new(store)), &mut |_| {});
    }
    assert_eq!(port.bytes_in_flight(), 4096);
    port.land();
    let first_bytes =
        [a, a + 2048, a + 4096, a + 6144, a + 8192, b, b + 4096].map(|at| port.gm().memory.bytes(at, 1).unwrap()[0]);
    assert_eq!(first_bytes, [3, 4, 4, 2, 5, 1, 0]);
}
