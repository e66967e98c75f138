//! Launch files, and the stored samples of each versioned format.

use serde_json::Value;

use crate::common::{Folder, aicsim, aicsim_with};

#[test]
fn launches_share_their_buffers_and_add_up() {
    let run = aicsim("run tests/samples/launch-1.ron --json").clean();
    assert_eq!(run.buffer("out"), [0.5, 1.0, 1.5, 2.0]);
    let report = run.json();
    let cycles = |report: &Value| report["cycles"].as_u64().unwrap();
    assert_eq!(cycles(&report), cycles(&report["launches"][0]) + cycles(&report["launches"][1]));
    assert_eq!((&report["product"], &report["seed"]), (&"Ascend910B4".into(), &3.into()));
}

#[test]
fn flags_override_the_file() {
    let run = aicsim("run tests/samples/launch-1.ron --json --arg factor=3 --product A3 --print middle").clean();
    assert_eq!(run.buffer("middle"), [3.0, 6.0, 9.0, 12.0]);
    assert_eq!(run.buffer("out"), [9.0, 18.0, 27.0, 36.0]);
    assert_eq!(run.json()["product"], "a3");
}

#[test]
fn paths_are_relative_to_a_file_saved_on_windows() {
    let folder = Folder::new();
    folder.write("我的 算子/k.cpp", include_str!("../kernels/arguments.cpp"));
    folder.write("我的 算子/mine.ron", "\u{feff}(format: 1, base: \"a2\", name: \"mine\")");
    let text = "\u{feff}// 注释\r\n(format: 1, source: \"k.cpp\", product: \"mine.ron\", kernel: \"by_value\",\r\n\
        args: {\"out\": \"f32[5]\", \"tiling\": (total: 9, /* zero */ window: \"(..)\", scale: 1.5,),},\r\n\
        save: {\"out\": \"out.bin\"},)\r\n";
    let run = aicsim_with("run --json", &[&folder.write("我的 算子/launch.RON", text)]).clean();
    assert_eq!(run.json()["product"], "mine");
    let saved = std::fs::read(folder.path("我的 算子/out.bin")).unwrap();
    assert_eq!(saved, [9f32, 0.0, 0.0, 0.0, 1.5].map(f32::to_le_bytes).concat());
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let folder = Folder::new();
    let run = |text: &str| aicsim_with("run", &[&folder.write("bad.ron", text)]);
    run("(format: 1,\nsorce: \"k.cpp\")").refused(&["bad.ron:2", "did you mean `source`?"]);
    run("// Old line ends\r(format: 1,\r\nsorce: 1)").refused(&["bad.ron:3", "did you mean `source`?"]);
    run("\n").refused(&["bad.ron", "it is empty"]);
    run("(format: 2, novelty: true)").refused(&["bad.ron", "`format` is 2"]);
    run("(source: \"k.cpp\")").refused(&["`format: 1`"]);
    run("(format: 1, source: \"gone.cpp\")").refused(&["gone.cpp"]);
    run("(format: 1, source: \"k.cpp\", args: {\"x\": \"f17[2]\"})").refused(&["bad.ron", "`x=f17[2]`"]);
    run(&format!("(format: 1, args: {{\"x\": {}", "[".repeat(100_000))).refused(&["bad.ron", "nested"]);
}

#[test]
fn the_product_sample_loads_and_takes_effect() {
    let run =
        aicsim("run kernels/slots.ron --product tests/samples/product-1.ron --arg stride=8 --arg out=i32[128] --json");
    assert_eq!(run.clean().json()["cores"].as_array().unwrap().len(), 4);
}

/// Asserts that `report` has every field of `sample`, with the same kind of value.
fn assert_extends(report: &Value, sample: &Value, path: &str) {
    match sample {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| assert_extends(&report[name], it, &format!("{path}.{name}")))
        }
        Value::Array(items) => items.iter().take(1).for_each(|item| assert_extends(&report[0], item, path)),
        _ => assert_eq!(std::mem::discriminant(report), std::mem::discriminant(sample), "{path}"),
    }
}

#[test]
fn the_report_keeps_every_field_of_schema_1() {
    let sample: Value = serde_json::from_str(include_str!("../samples/report-1.json")).unwrap();
    let report = aicsim("run kernels/slots.ron --blocks 2 --json").json();
    assert_eq!(report["schema"], sample["schema"]);
    assert_extends(&report, &sample, "");
}
