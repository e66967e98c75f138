//! `run` on the examples, and `cc`, `products` and `completions`.

use crate::common::{Folder, aicsim, aicsim_with};

const PRODUCTS: [&str; 6] = ["a2", "a3", "200i-500", "inference", "vector-core", "training"];

fn cycles(line: &str) -> u64 {
    aicsim(line).clean().json()["cycles"].as_u64().unwrap()
}

#[test]
fn the_slots_example_loses_what_its_finding_says() {
    let run = aicsim("run kernels/slots.ron --json");
    let (out, finding) = (run.buffer("out"), &run.json()["findings"][0]);
    assert_eq!((run.status, run.kinds()), (1, vec!["false-sharing".to_owned()]));
    assert!(out.iter().zip(1..).all(|(&value, number)| value == 0.0 || value == f64::from(number)));
    let lost = out.iter().filter(|&&value| value == 0.0).count();
    assert!(lost > 0);
    assert_eq!(finding["lost_bytes"], 4 * lost);
    assert_eq!(
        (&finding["locations"][1]["file"], &finding["locations"][1]["line"]),
        (&"kernels/slots.cpp".into(), &17.into())
    );
}

#[test]
fn its_repair_keeps_every_slot() {
    let out = aicsim("run kernels/slots-padded.ron --json").clean().buffer("out");
    assert!(out.into_iter().step_by(16).eq((1..=16).map(f64::from)));
}

#[test]
fn the_add_example_is_exact_on_every_product() {
    let sizes = "--arg x=f16[9008]:2 --arg y=f16[9008]:1.5 --arg z=f16[9008] --arg length=9008";
    for product in PRODUCTS {
        let run = aicsim(&format!("run kernels/add.ron {sizes} --product {product} --print z --json")).clean();
        assert_eq!(run.buffer("z"), [3.5; 9008], "{product}");
    }
}

#[test]
fn double_buffering_and_a_warm_l2_save_time() {
    let usual = cycles("run kernels/add.ron --json");
    assert!(cycles("run kernels/add.ron --json -D BUFFERS=1") > usual);
    assert!(cycles("run kernels/add.ron --json --l2 warm") < usual);
    assert_eq!(cycles("run kernels/add.ron --json --timing-only --no-check"), usual);
}

#[test]
fn threads_change_nothing_and_the_seed_changes_the_timing() {
    let text = |flags: &str| aicsim(&format!("run kernels/slots.ron {flags}")).out;
    assert_eq!(text("--threads 1"), text("--threads 0x3"));
    assert_ne!(text("--seed 0"), text("--seed 1"));
}

#[test]
fn the_text_report_has_bars_and_no_colour_in_a_pipe() {
    let text = aicsim("run kernels/add.ron").out;
    assert!(text.starts_with("add on a2, 8 blocks on 8 cores: ") && text.ends_with("no findings\n"), "{text}");
    assert!(text.lines().any(|line| line.starts_with("  mte2    █") && line.ends_with("bottleneck")), "{text}");
    assert!(!text.contains('\x1b'));
}

#[test]
fn what_a_kernel_prints_is_in_both_reports() {
    let line = "run tests/kernels/arguments.cpp --kernel greet --blocks 2 --arg number=7";
    assert!(aicsim(line).out.starts_with("block 0 has 7\nblock 1 has 7\n"));
    assert_eq!(aicsim_with(line, &["--json"]).json()["output"], "block 0 has 7\nblock 1 has 7\n");
}

#[test]
fn the_user_chooses_which_findings_fail() {
    let slots = |flags: &str| aicsim(&format!("run kernels/slots.ron --json {flags}"));
    assert_eq!(slots("--allow false-sharing").clean().json()["allowed"][0]["kind"], "false-sharing");
    let warned = slots("--warn False_Sharing");
    assert_eq!((warned.status, &warned.json()["findings"][0]["severity"]), (0, &"warning".into()));
    assert_eq!(slots("--allow timeout --no-check --max-cycles 10").status, 1, "an unfinished run never passes");
    slots("--allow false-shring").refused(&["did you mean `false-sharing`?"]);

    let short = "run tests/kernels/field_bugs.cpp --kernel four_words --arg out=i32[8] --arg repaired=false";
    for (flags, status) in
        [("", 0), ("--deny truncated-copy", 1), ("--deny warnings", 1), ("--deny warnings --allow truncated-copy", 0)]
    {
        assert_eq!(aicsim(&format!("{short} {flags}")).status, status, "{flags}");
    }
}

#[test]
fn limits_are_refused_before_anything_runs() {
    aicsim("run kernels/slots.ron --blocks 0").refused(&["65535"]);
    aicsim("run kernels/slots.ron --blocks 65536").refused(&["65535", "65536"]);
    aicsim("run kernels/slots.ron --threads 0").refused(&["--threads"]);
    aicsim("run kernels/slots.ron --product a9").refused(&["`a9`", "`a2`"]);
    aicsim("run kernels/slots.ron --set dcache.line_bytes=0").refused(&["dcache.line_bytes"]);
    aicsim("run kernels/slots.ron --product Ascend310B4 --arg out=u8[8589934592]").refused(&["device memory"]);
    aicsim("run kernels").refused(&["kernels is a folder"]);
}

#[test]
fn an_image_runs_as_its_source_does_and_only_on_its_product() {
    let folder = Folder::new();
    let image = folder.path("slots.aic");
    assert_eq!(aicsim_with("cc kernels/slots.cpp -o", &[&image]).status, 0);
    let flags = "--blocks 4 --arg out=i32[4] --arg stride=1 --print out";
    assert_eq!(
        aicsim_with(&format!("run {flags}"), &[&image]).out,
        aicsim(&format!("run kernels/slots.cpp {flags}")).out
    );
    aicsim_with(&format!("run {flags} --product training"), &[&image]).refused(&["compiled for a2", "training"]);
}

#[test]
fn cc_lists_kernels_and_instructions() {
    assert_eq!(aicsim("cc kernels/slots.cpp").out, "slots(out: u8*, stride: u32) on one vector core a block\n");
    let listing = aicsim("cc kernels/slots.cpp --disassemble").out;
    assert!(listing.contains("; kernels/slots.cpp:17") && listing.contains("get_block_idx"), "{listing}");
    let folder = Folder::new();
    let source = folder.write("k.cpp", "// precious");
    aicsim_with("cc", &[&source, "-o", &source]).refused(&["would replace its source"]);
}

#[test]
fn a_printed_product_runs_as_the_built_in_one() {
    let listed = aicsim("products --json").json();
    assert!(listed["products"].as_array().unwrap().iter().map(|product| &product["name"]).eq(PRODUCTS.iter()));
    let folder = Folder::new();
    let file = folder.write("mine.ron", aicsim("products ascend910b4").out);
    let run = |product: &str| aicsim_with("run kernels/slots.ron --product", &[product]).out;
    assert_eq!(run(&file), run("Ascend910B4"));
    let facts = aicsim("products a2 --facts --set clock_mhz=1234").out;
    assert!(facts.lines().any(|line| line.split_whitespace().eq(["clock_mhz", "1234", "Assumed", "overridden"])));
}

#[test]
fn completions_know_the_flags() {
    assert!(aicsim("completions bash").out.contains("--no-exit-flush"));
}
