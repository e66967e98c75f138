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
    assert_eq!(column(&run, "findings", "message"), json!([race]));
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
