//! `--gdb`, driven by a real gdb.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::common::{Folder, Run, aicsim};

const ADD: &str = "run kernels/add.ron --blocks 2 --arg length=32768 --arg x=f16[32768]:2 --no-optimise";

/// Runs `line` under a gdb that is given `commands`, with `;` between them. Gives what gdb printed, too.
fn debug(line: &str, commands: &str) -> (Run, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
    command.args(line.split_whitespace()).args(["--gdb", "0", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap());
    let start = messages.by_ref().lines().find_map(|it| Some(it.ok()?.split_once("start it with: ")?.1.to_owned()));
    let start = shlex::split(&start.expect("aicsim says how to start gdb")).unwrap();
    let commands = commands.split(';').flat_map(|command| ["-ex", command.trim()]);
    // gdb prints what the simulator says to standard error, and its place among the rest matters.
    let (reader, writer) = io::pipe().unwrap();
    let mut gdb = Command::new(&start[0]);
    gdb.args(["-nx", "-batch"]).args(&start[1..]).args(commands).stdout(writer.try_clone().unwrap()).stderr(writer);
    let mut running = gdb.spawn().expect("gdb-multiarch is installed");
    drop(gdb);
    let (output, said) =
        (std::thread::spawn(|| child.wait_with_output().unwrap()), io::read_to_string(reader).unwrap());
    running.wait().unwrap();
    assert!(!said.contains("Python Exception") && !said.contains("internal-error"), "{said}");
    let (output, err) = (output.join().unwrap(), io::read_to_string(messages).unwrap());
    (Run { status: output.status.code().unwrap(), out: String::from_utf8(output.stdout).unwrap(), err }, said)
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in its place:\n{text}")).1
    });
}

/// Asserts that `run` gave the very report that `line` gives without gdb.
#[track_caller]
fn assert_unchanged(run: &Run, line: &str) {
    let alone = aicsim(&format!("{line} --json"));
    let [with, without] = [run, &alone].map(|it| {
        let mut report = it.json();
        report["host"].take();
        (it.status, report)
    });
    assert_eq!(with, without);
}

#[test]
fn a_breakpoint_shows_locals_tensors_queues_and_pipes() {
    let line = format!("{ADD} --print z");
    let (run, said) = debug(
        &line,
        "set print elements 4; tbreak Compute thread 2; continue; info threads; next; next; next; backtrace; print count;
         print z; print xQueue; monitor pipes; monitor flags; watch -l $element(z, 5); continue; delete;
         watch -l $z[4100]; continue; delete; print $z[4100] = 1; continue",
    );
    assert_in_order(
        &said,
        &[
            "Thread 2 hit Temporary breakpoint 1, Adder::Compute",
            "(block 0 on aiv0 at cycle",
            "Add(z, x, y, count);",
            "in add (",
            "= 4096\n",
            "4096 half in UB at 32768 = {0, 0, 0, 0...}",
            "a queue that holds 0: allocated, 8192 bytes at 0; free, 8192 bytes at 8192",
            "copy_gm_to_ubuf at kernels/add.cpp:34",
            "flag 0 from mte2 to vector is",
            "block 1 on aiv1: vector writes the watched bytes at kernels/add.cpp:44",
            "Old value = 0\nNew value = 3.5",
            "block 1 on aiv1: mte3 writes the watched bytes at kernels/add.cpp:53",
            "New value = 3.5",
            "Cannot access memory",
            "exited normally",
        ],
    );
    assert!(!said.contains("??"), "{said}");
    assert!(run.json()["notes"].to_string().contains("without optimisation, so its cycles mean little"));
    assert_unchanged(&run, &line);
}

#[test]
fn gdb_stops_at_a_finding_and_at_the_write_back_that_erases_a_store() {
    let line = "run kernels/slots.ron --blocks 3";
    let (run, said) =
        debug(line, "watch -l $out[1]; continue; continue; monitor line out[1]; continue; continue; continue");
    assert_in_order(
        &said,
        &[
            "error[false-sharing]",
            "Thread 2 received signal SIGEMT",
            "17\t    results.SetValue(",
            "Old value = 0\nNew value = 2",
            "block 1 on aiv1, dirty  0    2*",
            "block 0 on aiv0: the write-back of its DCache's line changes the watched bytes",
            "Old value = 2\nNew value = 0",
            "exited with code 01",
        ],
    );
    assert_unchanged(&run, line);
    for sound in ["run kernels/slots-padded.ron", "run kernels/slots.ron --allow false-sharing"] {
        let (_, said) = debug(sound, "continue");
        assert!(said.contains("exited normally") && !said.contains("SIGEMT"), "{said}");
    }
}

#[test]
fn no_block_slips_past_a_breakpoint_while_another_waits_on_it() {
    // The store misses in the DCache, so gdb cannot step over it unless the other blocks go on.
    let listing = aicsim("cc kernels/slots.cpp --disassemble").out;
    let store = listing
        .lines()
        .find(|line| line.contains(" sw "))
        .unwrap()
        .split([' ', ':'])
        .find(|it| !it.is_empty())
        .unwrap();
    let commands = format!("break *0x{}{}", store.trim_start_matches("0x"), "; continue".repeat(6));
    let (_, said) = debug("run kernels/slots-padded.ron --blocks 5", &commands);
    let hits = [1, 2, 3, 4, 5].map(|thread| said.matches(&format!("Thread {thread} hit Breakpoint 1")).count());
    assert!(hits == [1; 5] && said.contains("exited normally"), "{said}");
}

#[test]
fn a_hang_stops_with_every_block_where_it_waits() {
    let source = "#include \"kernel_operator.h\"\nusing namespace AscendC;\n\
        extern \"C\" __global__ __aicore__ void hang()\n{\n\
            if (GetBlockIdx() == 1) WaitFlag<HardEvent::MTE2_S>(3);\n}\n";
    let folder = Folder::new();
    let (run, said) =
        debug(&format!("run {} --blocks 2", folder.write("hang.cpp", source)), "continue; info threads; kill");
    assert_in_order(
        &said,
        &["error[deadlock]", "hang.cpp:5", "block 1 on aiv1", "waits for flag 3 from mte2 to scalar"],
    );
    assert!(said.contains("killed]"), "{said}");
    run.refused(&["gdb killed the run"]);
}

#[test]
fn either_kind_of_core_of_a_mixed_kernel_can_be_the_threads() {
    let line = "run kernels/matmul-relu.ron";
    let (run, said) = debug(&format!("{line} --gdb-cube"), "info threads; stepi 20; monitor pipes 0; detach");
    assert_in_order(&said, &["(block 0 on aic0", "(block 1 on aic1", "\n"]);
    assert!(!said.contains("(block 0 on aiv0"), "{said}");
    assert_unchanged(&run, line);
}

#[test]
fn what_gdb_cannot_follow_is_refused() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    aicsim(&format!("run kernels/slots.ron --gdb {port}")).refused(&["cannot wait for gdb on port"]);
    aicsim("run kernels/slots.ron --gdb 0 --gdb-cube").refused(&["cube cores"]);
    aicsim("run kernels/slots.ron --gdb 0 --gdb-launch 2").refused(&["no launch 2"]);
    aicsim("run traces/pipes/wait-without-set.ron --gdb 0").refused(&["not a trace"]);
}
