use super::*;
use crate::address::{GLOBAL_BASE, TENSOR_MARK, unmarked};
use crate::image::TaskType;
use crate::scalar::{Bus, Code, Hart, Stop};
use crate::system::SystemInstruction;
use crate::{Control, CoreKind, Instruction, Site, table};

/// The distance between the buffers that [`run`] passes.
const SPACING: u64 = 0x1000;

/// Writes down accesses, and answers loads with 1, 2, 3 and so on.
#[derive(Default)]
struct Log {
    entries: Vec<(String, u32)>,
    loads: u64,
}

fn describe(address: u64) -> String {
    let raw = if address & TENSOR_MARK == 0 { "raw " } else { "" };
    match unmarked(address).checked_sub(GLOBAL_BASE) {
        Some(offset) => format!("{raw}buffer{}+{}", offset / SPACING, offset % SPACING),
        None => format!("{raw}ub+{}", unmarked(address)),
    }
}

impl Bus for Log {
    fn load(&mut self, address: u64, bytes: u8, site: Site, _cycle: u64) -> Option<(u64, u32)> {
        self.entries.push((format!("load{bytes} {}", describe(address)), site.pc));
        self.loads += 1;
        Some((self.loads, 0))
    }

    fn store(&mut self, address: u64, bytes: u8, value: u64, site: Site, _cycle: u64) -> Option<u32> {
        self.entries.push((format!("store{bytes} {} {value:#x}", describe(address)), site.pc));
        Some(0)
    }
}

/// What one core does in the last launch, each step with its line.
fn run(text: &str, kind: CoreKind, block: u64, sub_block: u64) -> Vec<(String, u32)> {
    let trace = Trace::parse("test.ron", text).unwrap();
    let image = trace.assemble(CoreKind::Vector).unwrap();
    let (program, kernel) = (image.program(kind).unwrap(), image.kernels.last().unwrap());
    let pointers = (0..trace.buffers().len() as u64).flat_map(|index| (GLOBAL_BASE + index * SPACING).to_le_bytes());
    let entry = kernel.entries.iter().find(|entry| entry.0 == kind).unwrap().1;
    let mut hart = Hart::new(&[], entry, &kernel.call(&pointers.collect::<Vec<_>>()).unwrap());
    let (code, mut log) = (Code::new(&program.code, &vec![1; program.code.len()], 1), Log::default());
    loop {
        let number = match hart.run(&code, &mut log, 100_000) {
            Stop::Custom(number) => number,
            Stop::Returned => break,
            other => panic!("{other:?}"),
        };
        let mut note = |text| log.entries.push((text, hart.site().pc));
        let mut result = None;
        match Instruction::issue(number, hart.registers(), &mut Control::default()).unwrap() {
            Instruction::System(SystemInstruction::BlockIndex) => result = Some(block),
            Instruction::System(SystemInstruction::SubBlockIndex) => result = Some(sub_block),
            Instruction::System(SystemInstruction::BypassStore(store)) => {
                let place = describe(store.address.address.offset);
                note(format!("st_dev {} {place} {:#x}", store.address.element.name(), store.value.0));
            }
            Instruction::System(SystemInstruction::SetFlag(flag)) => note(format!("{flag:?}")),
            _ => note(table::entry(number).unwrap().name.to_owned()),
        }
        hart.finish_custom(&code, result);
    }
    log.entries.into_iter().map(|(text, pc)| (text, program.frames(pc)[0].line)).collect()
}

fn steps(buffers: &str, operations: &str) -> Vec<String> {
    let text = format!("(buffers: [{buffers}], cores: [[{operations}]])");
    run(&text, CoreKind::Vector, 0, 0).into_iter().map(|(step, _)| step).collect()
}

#[test]
fn steps_point_at_their_operations() {
    let text = r#"(
        buffers: [(name: "x", type: i16, length: 9)],
        cores: [[Dsb], [
            // Store("x[0]", 1),
            Store("x[8]", -2), /* two */ FlushAll,
            SetFlag(scalar, fixpipe, 5),
        ]],
    )"#;
    let expected = [("store2 buffer0+16 0xfffe", 5), ("dcci", 5), ("Flag { from: Scalar, to: Fixpipe, id: 5 }", 6)];
    assert_eq!(run(text, CoreKind::Vector, 1, 0), expected.map(|(step, line)| (step.to_owned(), line)));
}

#[test]
fn every_core_finds_its_list() {
    let lists: String = (0..39).map(|core| format!("[Store(\"x\", {core})],")).collect();
    let text = |block| format!(r#"({block} buffers: [(name: "x", type: u8, length: 1)], cores: [{lists}])"#);
    for core in 0..39 {
        let expected = format!("store1 buffer0+0 {core:#x}");
        assert_eq!(run(&text(""), CoreKind::Vector, core, 0)[0].0, expected);
        let kind = if core % 3 == 0 { CoreKind::Cube } else { CoreKind::Vector };
        let mixed = run(&text("block: (cubes: 1, vectors: 2),"), kind, core / 3, (core % 3).saturating_sub(1));
        assert_eq!(mixed[0].0, expected);
    }
}

#[test]
fn any_constant_can_be_stored() {
    for value in [0, 0x7ff, 0x800, 0x8000_0000, 0x0123_4567_89ab_cdef, 1 << 63, u64::MAX >> 1, u64::MAX] {
        let stored = steps(r#"(name: "x", type: u64, length: 1)"#, &format!("Store(\"raw x\", {value})"));
        assert_eq!(stored, [format!("store8 raw buffer0+0 {value:#x}")]);
    }
}

#[test]
fn loaded_values_get_buffers_even_beyond_the_argument_registers() {
    let loads: String = (1..=9).map(|index| format!("Load(\"x[1]\", \"r{index}\"),")).collect();
    let steps = steps(r#"(name: "x", type: f32, length: 2)"#, &loads);
    assert_eq!(steps[16..], ["load4 buffer0+4", "st_dev u32 raw buffer9+0 0x9"]);
}

#[test]
fn a_poll_repeats_until_it_sees_its_value() {
    let steps = steps(r#"(name: "x", type: u8, length: 1)"#, r#"PollFlush("x", 2)"#);
    assert_eq!(steps, ["dcci", "load1 buffer0+0", "dcci", "load1 buffer0+0"]);
}

#[test]
fn local_contents_are_written_before_the_first_operation() {
    let buffers = r#"(name: "x", type: f16, length: 2), (name: "unused", type: u8, values: [1], local: true)"#;
    let steps = steps(buffers, r#"Dsb, Fill("x", 1.5)"#);
    assert_eq!(steps[..3], ["store8 raw ub+32 0x3e003e00", "pipe_barrier", "dsb"]);
}

#[test]
fn launches_and_expectations_are_read() {
    let text = r#"Trace(
        version: 1, product: "a3", exit_flush: false,
        buffers: [(name: "x", type: i8, length: 4, values: [1, -1], fill: 7)],
        launches: [(cores: [[SyncAll], [SyncAll]]), (cores: [[Load("x[1]", "seen")]])],
        findings: ["stale-read"], observe: ["x[1..3]", "seen"], outcomes: [[-1, 7, 0]],
    )"#;
    assert!(Trace::is_trace(text));
    let trace = Trace::parse("test.ron", text).unwrap();
    assert_eq!((trace.product.as_deref(), trace.exit_flush, trace.auto_sync), (Some("a3"), Some(false), None));
    assert_eq!((trace.blocks(), &trace.findings), (vec![2, 1], &Some(vec![("stale-read".to_owned(), 5)])));
    assert_eq!(trace.outcomes, [[255, 7, 0]]);
    assert_eq!(trace.outcome(|buffer| &trace.buffers()[buffer].bytes), [255, 7, 0]);
    let tasks = |kind| trace.assemble(kind).unwrap().kernels.iter().map(|kernel| kernel.task).collect::<Vec<_>>();
    assert_eq!(tasks(CoreKind::Vector), [TaskType::Mixed { cubes: 0, vectors: 1 }, TaskType::Single(CoreKind::Vector)]);
    assert_eq!(tasks(CoreKind::Coupled), [TaskType::Single(CoreKind::Coupled); 2]);
}

#[test]
fn a_launch_file_is_no_trace() {
    assert!(!Trace::is_trace("// cores: [[\n(source: \"add.cpp\", args: {\"tiling\": \"(cores: 8)\"})"));
}

#[test]
fn a_bad_operation_is_reported_at_its_line() {
    let cases = [
        (r#"Store("y[0]", 1)"#, "no buffer is called `y`; the trace has [x, tile]"),
        (r#"Store("x[8]", 1)"#, "`x[8]` is outside `x`, whose length is 8"),
        (r#"Store("x[-1]", 1)"#, "`x[-1]` is not a place"),
        (r#"Store("x", 1)"#, "`x` has 8 elements"),
        (r#"Store("x[0]", 256)"#, "256 does not fit in u8"),
        (r#"Store("x[0]", 0.5)"#, "0.5 does not fit in u8"),
        (r#"Store("x[0]", "one")"#, "a value must be a number"),
        (r#"Store("tile[0]", 70000)"#, "70000 does not fit in f16"),
        (r#"Fill("x[3..3]", 1)"#, "`x[3..3]` is empty"),
        (r#"Load("x[0]", "tile")"#, "the name `tile` is used twice"),
        (r#"Flush("tile[0]")"#, "`tile[0]` is local"),
        (r#"CopyOut("x", "x")"#, "`x` is in GM"),
        (r#"CopyIn("x", "tile")"#, "the source is u8[8] but the destination is f16[200]"),
        (r#"AtomicAdd("x", 1)"#, "not u8"),
        (r#"VectorAdd("tile", 1)"#, "at most 256"),
        ("CrossCoreSet(3, mte3, 0)", "the mode is 3"),
        ("Barrier(mte4)", "mte4"),
        ("Stor", "Stor"),
    ];
    let buffers = r#"(name: "x", type: u8, length: 8), (name: "tile", type: f16, length: 200, local: true)"#;
    for (operation, cause) in cases {
        let error =
            Trace::parse("test.ron", &format!("(buffers: [{buffers}],\ncores: [[Dsb,\n  {operation}]])")).unwrap_err();
        assert!(error.line == 3 && error.column >= 3 && error.cause.contains(cause), "{operation}: {error}");
    }
}

#[test]
fn a_bad_file_names_the_cause() {
    let deep = "[".repeat(100_000);
    let cases = [
        ("version: 2, lanes: 3", "format version 2"),
        ("lanes: 3", "lanes"),
        ("product: \"a2\"", "either `cores` or `launches`"),
        ("cores: []", "not 0"),
        ("block: (cubes: 1, vectors: 2), cores: [[], []]", "2 lists do not make whole blocks"),
        ("block: (cubes: 2, vectors: 255)", "up to one cube core"),
        (r#"buffers: [(name: "x", type: u64, length: 18446744073709551615)]"#, "must be 1 to 131072"),
        (r#"buffers: [(name: "x", type: u8, length: 1, values: [1, 2])]"#, "2 values but a length of 1"),
        (r#"buffers: [(name: "x", type: u8, length: 40000, local: true)]"#, "must fit in 32768 bytes"),
        (r#"buffers: [(name: "x[", type: u8, length: 1)]"#, "not a name"),
        ("cores: [[]], outcomes: [[1]]", "`observe` names 0 values"),
        (&format!("cores: {deep}"), "recursion limit"),
    ];
    for (fields, cause) in cases {
        let error = Trace::parse("test.ron", &format!("({fields})")).unwrap_err().to_string();
        assert!(error.starts_with("test.ron:1:") && error.contains(cause), "{error}");
    }
}
