//! Host programs under `aicsim exec`. Most checks are in the programs themselves, in `tests/programs`.

use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Folder, Run, aicsim, aicsim_with};

fn launches(flags: &str, scenario: &str) -> Run {
    aicsim(&format!("exec tests/programs/launches.asc {flags} -- {scenario}"))
}

#[track_caller]
fn report(run: &Run) -> Value {
    serde_json::from_str(&run.err).unwrap_or_else(|_| panic!("no JSON; exit {}: {}{}", run.status, run.out, run.err))
}

/// One field of each entry of a list in the report.
fn column(run: &Run, list: &str, field: &str) -> Value {
    report(run)[list].as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

#[track_caller]
fn assert_ended(run: &Run, status: i32, out: &str) {
    assert_eq!((run.status, run.out.as_str()), (status, out), "{}", run.err);
}

#[test]
fn the_basic_calls_work_and_refuse_bad_input() {
    let folder = Folder::new();
    assert_ended(&aicsim_with("exec tests/programs/basics.cpp --", &[&folder.path("model.dot")]), 0, "passed\n");
    assert!(std::fs::read_to_string(folder.path("model.dot")).unwrap().contains("fill 1 bytes"));
}

#[test]
fn streams_call_the_host_in_their_order() {
    let run = aicsim("exec tests/programs/callbacks.cpp --json");
    assert_ended(&run, 0, "passed\n");
    assert_eq!(report(&run)["findings"], json!([]));
    assert!(!column(&run, "failed_calls", "function").to_string().contains("aclrtProcessReport"));
    assert_eq!(
        column(&aicsim("exec tests/programs/callbacks.cpp --json -- early"), "findings", "kind"),
        json!(["host-race"])
    );
}

#[test]
fn kernels_are_compiled_while_the_program_runs() {
    assert_ended(&aicsim("exec tests/programs/run_time.cpp"), 0, "112\n118\n");
}

#[test]
fn chevrons_launch_plain_and_template_kernels() {
    let run = launches("--json", "styles");
    assert_ended(&run, 0, "before\nkernel 94\nafter\n");
    assert_eq!(column(&run, "launches", "stream"), json!([1, 1, 1, 1, 0, 0, 1]));
    assert_eq!(report(&run)["launches"][6]["cores"][0]["name"], "aiv0");
    assert_eq!(report(&run)["launches"], report(&launches("--json", "styles"))["launches"]);

    let text = launches("", "styles").err;
    assert!(text.contains("stream 1] scaled on a2, 1 block") && text.contains("7 launches"), "{text}");
    assert!(text.contains(" us, bound by "), "{text}");
}

#[test]
fn a_marked_workspace_arrives_without_its_system_part() {
    assert_ended(&launches("", "workspace"), 0, "16777216\n");
}

#[test]
fn pictures_cover_each_launch() {
    let folder = Folder::new();
    let [page, timeline, profiles] = ["page.html", "timeline.json", "profiles"].map(|name| folder.path(name));
    let run = launches(&format!("--json --html {page} --timeline {timeline} --msprof {profiles}"), "styles");
    let listed = |path: std::path::PathBuf| std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = listed(profiles.into()).flat_map(listed).collect();
    assert_eq!(folders.len(), report(&run)["launches"].as_array().unwrap().len());
    assert!(folders.into_iter().all(|launch| listed(launch).count() == 8));
    assert!(std::fs::read_to_string(page).unwrap().contains("scaled"));
    assert!(std::fs::read_to_string(timeline).unwrap().contains("launches.asc:"));
}

#[test]
fn generated_headers_and_cpu_debugging_launch_kernels_of_another_file() {
    assert_ended(&aicsim("exec tests/programs/separate_main.cpp tests/programs/kernels.cpp"), 0, "passed\n");
}

#[test]
fn missing_synchronisation_is_reported() {
    for (scenario, out, kind, words) in [
        ("early-copy", "0\n", "host-race", "a blocking copy reads bytes that kernel `mark<float, 10>` on stream 1"),
        ("early-load", "0\n", "host-race", "the host touches bytes that a copy on stream 1 may not have written yet"),
        ("two-streams", "", "stream-race", "kernel `crowd` on stream 2 writes bytes that kernel `mark"),
    ] {
        let run = launches("", scenario);
        assert_ended(&run, 1, out);
        assert!(run.err.contains(&format!("error[{kind}]: {words}")), "{}", run.err);
        let finding = run.err[run.err.find("error[").unwrap()..].split("\n\n").next().unwrap();
        insta::assert_snapshot!(scenario, finding, "");
        for flags in [format!("--allow {kind}"), format!("--warn {kind}"), "--no-check".to_owned()] {
            assert_ended(&launches(&flags, scenario), 0, out);
        }
    }
    assert_ended(&launches("", "late-load"), 0, "11\n");
}

/// The severity and kind of each finding.
fn verdicts(run: &Run) -> Vec<String> {
    let verdict = |it: &Value| format!("{} {}", it["severity"].as_str().unwrap(), it["kind"].as_str().unwrap());
    report(run)["findings"].as_array().unwrap().iter().map(verdict).collect()
}

#[test]
fn the_documented_rules_of_the_calls_hold() {
    let folder = Folder::new();
    assert_ended(&aicsim_with("exec tests/programs/rules.cpp -- calls", &[&folder.path("")]), 0, "passed\n");
    assert_ended(&aicsim("exec tests/programs/rules.cpp --product inference -- limits"), 0, "passed\n");
}

#[test]
fn a_reset_that_can_overtake_a_wait_is_reported() {
    let reset = |when| aicsim(&format!("exec tests/programs/rules.cpp --json -- reset-{when}"));
    for when in ["before", "beside"] {
        let run = reset(when);
        assert_eq!(verdicts(&run), ["warning deadlock"]);
        let message = "stream 1 waits for an event that aclrtResetEvent on stream 2 may have cleared already";
        assert_eq!(column(&run, "findings", "message"), json!([message]));
    }
    assert_eq!(verdicts(&reset("after")), [""; 0]);
}

fn replay(scenario: &str) -> Run {
    aicsim(&format!("exec tests/programs/replays.asc --json -- {scenario}"))
}

#[test]
fn a_replay_of_freed_memory_is_reported_and_touches_none() {
    for (scenario, out, user) in [
        ("source", "507011 0\n", "a copy on stream 1 reads"),
        ("destination", "507011 0\n", "a copy on stream 1 writes"),
        ("argument", "507035 7\n", "kernel `pass` on stream 1 reads"),
        ("argument-busy", "0 7\n", "kernel `pass` on stream 1 reads"),
        ("indirect", "507035 7\n", "kernel `follow` on stream 1 reads"),
    ] {
        let run = replay(scenario);
        assert_ended(&run, 1, out);
        assert_eq!(verdicts(&run).last().unwrap(), "error host-race", "{scenario}");
        let message = format!("in a replay, {user} memory that the host has freed");
        assert_eq!(column(&run, "findings", "message").as_array().unwrap().last().unwrap(), &message);
    }
}

#[test]
fn a_captured_source_may_be_refilled_but_not_lost() {
    let run = replay("reused");
    assert_ended(&run, 0, "0 99\n");
    assert_eq!(verdicts(&run), ["warning host-race"]);
    for (scenario, value) in [("refreshed", 8), ("filled-late", 99), ("gap", 7), ("unused", 7)] {
        let run = replay(scenario);
        assert_ended(&run, 0, &format!("0 {value}\n"));
        assert_eq!(verdicts(&run), [""; 0], "{scenario}");
    }
}

#[test]
fn a_verbose_dump_of_a_model_holds_the_kernels_arguments() {
    let folder = Folder::new();
    let path = folder.path("model.json");
    for verbose in [false, true] {
        let scenario = if verbose { "verbose" } else { "summary" };
        assert_ended(&replay(&format!("{scenario} {path}")), 0, "0 7\n");
        assert_eq!(std::fs::read_to_string(&path).unwrap().contains("\"arguments\""), verbose);
    }
}

fn barriers(flags: &str, scenario: &str) -> Run {
    aicsim(&format!("exec tests/programs/barriers.asc {flags} -- {scenario}"))
}

#[test]
fn barriers_that_can_each_hold_part_of_the_chip_are_reported() {
    let several = ["meet lucky 40 40", "meet none 20 20 20", "mixed none 13 13", "flags none 30 30", "soft none 26 26"];
    for scenario in several {
        assert_eq!(verdicts(&barriers("--json", scenario)), ["error deadlock"], "{scenario}");
    }
    let run = barriers("", "meet none 40 30");
    assert_ended(&run, 1, "");
    insta::assert_snapshot!(
        "shared-cores",
        run.err[run.err.find("error[").unwrap()..].split("\n\n").next().unwrap(),
        ""
    );
    assert_ended(&barriers("--no-check", "meet none 40 30"), 0, "");
}

#[test]
fn barriers_that_cannot_starve_are_quiet() {
    let ordered = ["meet event 40 40", "meet host 40 40"];
    let others =
        ["meet none 24 24", "batch none 40 40", "one-batch none 40 40", "skipped none 40 40", "within none 24 24"];
    for scenario in ordered.into_iter().chain(others) {
        let run = barriers("--json", scenario);
        assert_eq!((run.status, verdicts(&run)), (0, vec![]), "{scenario}");
    }
}

#[test]
fn a_kernel_in_batch_mode_waits_for_all_its_cores() {
    let second_start = |scenario| column(&barriers("--json", scenario), "launches", "start_us")[1].as_f64().unwrap();
    assert_eq!(second_start("batch none 24 24"), 0.0);
    assert!(second_start("batch none 24 25") > 0.0);
}

#[test]
fn the_schedule_mode_of_a_launch_overrides_the_kernels() {
    let folder = Folder::new();
    let image = folder.path("barriers.o");
    assert_eq!(aicsim_with("cc tests/programs/barriers.asc -o", &[&image]).status, 0);
    let run = |kernel, mode| aicsim_with("exec tests/programs/schedule_mode.cpp --json --", &[&image, kernel, mode]);
    assert_eq!(verdicts(&run("batch", "0")), ["error deadlock"]);
    let quiet = run("flags", "1");
    assert_eq!((quiet.status, verdicts(&quiet)), (0, vec![]));
}

#[test]
fn a_finding_is_listed_once_and_fails_only_a_program_that_succeeds() {
    let run = launches("--json", "crowd 0");
    assert_eq!((run.status, column(&run, "findings", "kind")), (1, json!(["false-sharing"])));
    assert_eq!(report(&run)["findings"][0]["count"].as_u64().map(|count| count % 3), Some(0));
    assert_eq!(launches("", "crowd 0").err.matches("error[false-sharing]").count(), 1);
    assert_eq!(launches("", "crowd 5").status, 5);
    assert_eq!(launches("--allow false-sharing", "crowd 0").status, 0);
}

#[test]
fn a_fault_comes_back_from_the_next_synchronisation() {
    let run = launches("--json", "fault");
    assert_ended(&run, 1, "");
    assert_eq!(column(&run, "failed_calls", "code"), json!([100000, 507035]));
    assert_eq!(column(&run, "findings", "kind"), json!(["out-of-bounds"]));
}

#[test]
fn the_report_survives_a_crash() {
    let folder = Folder::new();
    let run = launches(&format!("--report {}", folder.path("report.json")), "crash");
    assert!(run.status == 143 && run.err.contains("SIGTERM"), "{}", run.err);
    let saved: Value = serde_json::from_slice(&std::fs::read(folder.path("report.json")).unwrap()).unwrap();
    assert_eq!(saved["launches"].as_array().unwrap().len(), 7);
}

#[test]
fn an_exception_that_leaves_main_is_named() {
    let folder = Folder::new();
    let program = "#include <stdexcept>\nint main() { throw std::runtime_error(\"no such shape\"); }\n";
    let run = aicsim(&format!("exec {}", folder.write("throws.cpp", program)));
    assert!(run.status == 134 && run.err.contains("no such shape"), "{}", run.err);
}

#[test]
fn binaries_and_ai_cpu_operators_load_in_every_way() {
    let folder = Folder::new();
    let (image, library) = (folder.path("kernels.o"), folder.path("liboperators.so"));
    assert_eq!(aicsim_with("cc tests/programs/kernels.cpp -o", &[&image]).status, 0);
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/operators.cpp");
    assert!(Command::new("c++").args(["-shared", "-fPIC", source, "-o", &library]).status().unwrap().success());
    let entry = |file| json!({"opInfo": {"functionName": "Add", "kernelSo": file, "opKernelLib": "AICPUKernel"}});
    let listing = json!({"Increase": entry("liboperators.so"), "NotBuiltIn": entry("libother.so"), "NoInfo": {}});
    let listing = folder.write("liboperators.json", listing.to_string());

    let run = aicsim_with(
        "exec tests/programs/binaries.cpp --json --aicpu-dir",
        &[&folder.path(""), "--", &image, &listing, &library],
    );
    assert_ended(&run, 1, "passed\n");
    let race = "a blocking memset writes bytes that AI CPU operator `Increase` on stream 2 may not have written yet";
    let freed = "in a replay, AI CPU operator `Increase` on stream 2 reads memory that the host has freed";
    assert_eq!(column(&run, "findings", "message"), json!([freed, race]));
}

#[test]
fn a_program_that_cannot_be_built_is_refused() {
    let folder = Folder::new();
    let exec = |source: &str| aicsim_with("exec", &[&folder.write("main.cpp", source)]);
    exec("#include \"acl/acl.h\"\nint main() { aclrtUnknown(); }").refused(&["main.cpp:2", "aclrtUnknown"]);
    exec("#include \"absent.h\"").refused(&["absent.h"]);
    exec("void Elsewhere(); int main() { Elsewhere(); }").refused(&["Elsewhere"]);
    exec("int unused;").refused(&["no file defines `main`"]);
    aicsim("exec absent.cpp").refused(&["absent.cpp"]);

    let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
    let output = command.args(["exec", &folder.path("main.cpp")]).env_remove("CXX").env("PATH", "").output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("apt install g++"));
}

#[test]
fn device_memory_starts_undefined() {
    let run = |flags, scenario| aicsim(&format!("exec tests/programs/undefined.asc --json {flags} -- {scenario}"));
    for (flags, scenario, status, out, kinds) in [
        ("--poison", "cleared", 0, "one\n", json!([])),
        ("", "uncleared", 1, "one\n", json!(["uninitialized-read"])),
        ("--poison", "uncleared", 1, "garbage\n", json!(["uninitialized-read"])),
        ("", "too_much", 0, "one\n", json!(["unwritten-output"])),
    ] {
        let run = run(flags, scenario);
        assert_ended(&run, status, out);
        assert_eq!(column(&run, "findings", "kind"), kinds);
    }
}
