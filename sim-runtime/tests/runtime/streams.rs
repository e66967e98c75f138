//! Memory, copies, streams and events.

use std::time::Duration;

use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::ErrorCode::*;
use sim_runtime::{Address, Destination, EventOptions, Extent, KernelLaunch, Runtime, Source, Space, Stream};

use crate::common::{a2, kernel, launch, pointer, refused, reports, streams, watched, word};

const MIB: u64 = 1 << 20;

/// The simulated microseconds until the work that `queue` asks for has ended.
fn timed(runtime: &Runtime, queue: impl FnOnce()) -> f64 {
    let start = runtime.now();
    queue();
    runtime.synchronize().unwrap();
    (runtime.now() - start).as_secs_f64() * 1e6
}

#[test]
fn queued_work_runs_in_order_and_only_when_awaited() {
    let runtime = a2();
    let ([stream], first, second) = (streams(&runtime), runtime.allocate(4).unwrap(), runtime.allocate(4).unwrap());
    runtime.fill_async(first, 1, 4, stream).unwrap();
    runtime.copy_async(second.into(), first.into(), 4.into(), stream).unwrap();
    runtime.fill_async(first, 2, 4, stream).unwrap();
    assert_eq!(runtime.now(), Duration::ZERO);
    runtime.synchronize_stream(stream).unwrap();
    assert_eq!([first, second].map(|it| runtime.read(it, 4).unwrap()), [[2; 4], [1; 4]]);
}

#[test]
fn rows_are_copied_with_their_pitches() {
    let runtime = a2();
    let (device, extent) =
        (runtime.allocate(8).unwrap(), Extent { width: 2, height: 3, destination_pitch: 3, source_pitch: 4 });
    let source: Vec<u8> = (1..=10).collect();
    runtime.copy(device.into(), Source::Pageable(&source), extent).unwrap();
    assert_eq!(runtime.read(device, 8).unwrap(), [1, 2, 0, 5, 6, 0, 9, 10]);
    refused(runtime.copy(device.into(), Source::Pageable(&source[1..]), extent), BadValue);
    refused(runtime.copy(device.into(), Source::Pageable(&source), Extent { width: 4, ..extent }), InvalidParameter);
    refused(runtime.copy(device.into(), Source::Pageable(&source), Extent { height: u64::MAX, ..extent }), BadValue);
}

#[test]
fn queued_copies_are_refused_where_the_chip_has_none() {
    let rows = Extent { width: 1, height: 2, destination_pitch: 2, source_pitch: 2 };
    for (product, supported) in [("a2", true), ("inference", false)] {
        let runtime = watched(product).0;
        let ([stream], device, pinned) =
            (streams(&runtime), runtime.allocate(8).unwrap(), runtime.allocate_pinned(8).unwrap());
        assert_eq!(runtime.copy_async(device.offset(4).into(), device.into(), rows, stream).is_ok(), supported);
        refused(runtime.copy_async(pinned.offset(4).into(), pinned.into(), 4.into(), stream), Unsupported);
    }
}

#[test]
fn a_pageable_copy_waits_for_its_stream() {
    let runtime = a2();
    let ([stream], device, mut host) = (streams(&runtime), runtime.allocate(4).unwrap(), [0; 4]);
    runtime.fill_async(device, 9, 4, stream).unwrap();
    runtime.copy_async(Destination::Pageable(&mut host), device.into(), 4.into(), stream).unwrap();
    assert_eq!(host, [9; 4]);
}

#[test]
fn bad_addresses_and_stale_handles_are_refused() {
    let runtime = a2();
    let ([stream], buffer) = (streams(&runtime), runtime.allocate(16).unwrap());
    refused(runtime.allocate(0), InvalidParameter);
    refused(runtime.allocate(u64::MAX), OutOfMemory);
    refused(runtime.allocate_pinned(u64::MAX), OutOfMemory);
    refused(runtime.read(buffer.offset(1), 16), BadValue);
    refused(runtime.fill(Address(64), 0, 1), BadValue);
    refused(runtime.free(buffer.offset(1), Space::Device), BadValue);
    refused(runtime.free(buffer, Space::Pinned), BadValue);
    runtime.free(buffer, Space::Device).unwrap();
    refused(runtime.free(buffer, Space::Device), BadValue);
    refused(runtime.read(buffer, 1), BadValue);

    let other = runtime.create_context();
    refused(other.synchronize_stream(stream), StreamContext);
    refused(a2().synchronize_stream(stream), StreamContext);
    refused(runtime.destroy_stream(runtime.default_stream().unwrap()), BadValue);
    runtime.destroy_stream(stream).unwrap();
    refused(runtime.synchronize_stream(stream), StreamContext);
    other.destroy_context().unwrap();
    refused(other.create_stream(), NoContext);
}

#[test]
fn the_product_limits_the_streams() {
    let runtime =
        Runtime::new(Product::named("a2").unwrap().with([("host.streams", "2")]).unwrap(), Options::default(), ());
    let [first, _] = streams(&runtime);
    refused(runtime.create_stream(), OutOfStreams);
    runtime.destroy_stream(first).unwrap();
    runtime.create_stream().unwrap();
}

#[test]
fn copies_share_the_link_only_in_one_direction() {
    let runtime = a2();
    let [one, other] = streams(&runtime);
    let (device, pinned) = (runtime.allocate(2 * MIB).unwrap(), runtime.allocate_pinned(2 * MIB).unwrap());
    let copy =
        |to: Address, from: Address, stream| runtime.copy_async(to.into(), from.into(), MIB.into(), stream).unwrap();
    let host = &runtime.product().host;
    let (transfer, overhead) = (MIB as f64 / *host.link_gb_per_s / 1e3, *host.copy_overhead_us);
    for (second, transfers) in [([pinned, device], 1.0), ([device, pinned], 2.0)] {
        let time = timed(&runtime, || {
            copy(device, pinned, one);
            copy(second[0].offset(MIB), second[1].offset(MIB), other);
        });
        assert!((time - (transfers * transfer + overhead)).abs() < 0.01, "{time}");
    }
}

#[test]
fn streams_overlap_while_there_are_free_cores() {
    let runtime = a2();
    let ([one, other], idle) = (streams(&runtime), kernel(&runtime, "idle"));
    let run = |blocks, on: &[Stream]| {
        timed(&runtime, || {
            on.iter().for_each(|&stream| launch(&runtime, idle, blocks, &[&20_000_u32.to_le_bytes()], stream))
        })
    };
    let alone = run(1, &[one]);
    assert!(run(1, &[one, other]) < 1.1 * alone);
    assert!(run(1, &[one, one]) > 1.9 * alone);
    assert!(run(48, &[one, other]) > 1.7 * alone);
}

#[test]
fn events_time_the_work_between_them() {
    let (runtime, notices) = watched("a2");
    let ([stream], idle) = (streams(&runtime), kernel(&runtime, "idle"));
    let [start, end] = [(); 2].map(|()| runtime.create_event(EventOptions::default()).unwrap());
    assert!(runtime.query_event(end).unwrap());
    refused(runtime.event_time_us(end), BadValue);
    runtime.record_event(start, stream).unwrap();
    launch(&runtime, idle, 1, &[&20_000_u32.to_le_bytes()], stream);
    runtime.record_event(end, stream).unwrap();
    refused(runtime.elapsed_us(start, end), BadValue);
    let polls = (0..1000).take_while(|_| !runtime.query_event(end).unwrap()).count();
    assert!((1..1000).contains(&polls));
    let (elapsed, report) = (runtime.elapsed_us(start, end).unwrap(), reports(&notices).remove(0));
    assert!((elapsed - report.time_us).abs() < 0.1, "{elapsed} against {}", report.time_us);

    let untimed = runtime.create_event(EventOptions { timed: false, capturable: true }).unwrap();
    runtime.record_event(untimed, stream).unwrap();
    refused(runtime.event_time_us(untimed), BadValue);
}

#[test]
fn a_wait_binds_to_the_latest_record() {
    let runtime = a2();
    let ([producer, consumer], event) = (streams(&runtime), runtime.create_event(EventOptions::default()).unwrap());
    let (large, small) = (runtime.allocate(MIB).unwrap(), runtime.allocate(1).unwrap());
    runtime.fill_async(large, 1, MIB, producer).unwrap();
    runtime.record_event(event, producer).unwrap();
    runtime.wait_event(consumer, event).unwrap();
    runtime.copy_async(small.into(), large.into(), 1.into(), consumer).unwrap();
    runtime.fill_async(large.offset(1), 2, MIB - 1, producer).unwrap();
    runtime.record_event(event, producer).unwrap();
    runtime.synchronize_stream(consumer).unwrap();
    assert!(!runtime.query_event(event).unwrap());
    assert_eq!(runtime.read(small, 1).unwrap(), [1]);
}

#[test]
fn a_fault_comes_back_once_from_the_next_synchronisation() {
    let runtime = a2();
    let ([faulty, sound], bump, buffer) = (streams(&runtime), kernel(&runtime, "bump"), runtime.allocate(64).unwrap());
    launch(&runtime, bump, 1, &[&pointer(Address(1 << 44)), &1_i32.to_le_bytes()], faulty);
    launch(&runtime, bump, 1, &[&pointer(buffer), &5_i32.to_le_bytes()], sound);
    runtime.synchronize_stream(sound).unwrap();
    let fault = runtime.synchronize_stream(faulty).unwrap_err();
    assert!(fault.code == VectorCoreFault && fault.message.contains("kernels.cpp:6"), "{fault}");
    runtime.synchronize_stream(faulty).unwrap();
    assert_eq!(word(&runtime, buffer), 5);

    launch(&runtime, kernel(&runtime, "cube_only"), 1, &[&pointer(Address(1 << 44))], faulty);
    refused(runtime.synchronize(), AiCoreFault);
}

#[test]
fn waits_and_kernels_can_time_out() {
    let runtime = a2();
    let ([stream], idle) = (streams(&runtime), kernel(&runtime, "idle"));
    let long = KernelLaunch::new(idle, 1, 100_000_u32.to_le_bytes().into());
    runtime.launch(KernelLaunch { timeout: Some(Duration::from_micros(50)), ..long.clone() }, stream).unwrap();
    refused(runtime.synchronize_stream_within(stream, Some(Duration::from_micros(20))), SynchronizeTimeout);
    refused(runtime.synchronize_stream(stream), KernelTimeout);
    refused(runtime.launch(KernelLaunch { blocks: 0, ..long }, stream), InvalidParameter);
    refused(runtime.launch(KernelLaunch::new(idle, 1, vec![0; 3]), stream), BadValue);
}
