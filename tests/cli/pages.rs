//! `--html`, in a real browser.

use crate::browser::{Browser, Tab};
use crate::common::{Folder, aicsim};
use crate::firefox::Firefox;

const MARKUP: &str = "</script><img src=x onerror=console.log(1)><!-- /*data*/";

fn open(browser: &mut dyn Tab, folder: &Folder, line: &str) -> i32 {
    // A page of the same name would keep its place and its chosen line.
    let page = folder.path(&format!("{:x}.html", xxhash_rust::xxh3::xxh3_64(line.as_bytes())));
    let run = aicsim(&line.replacen(' ', &format!(" --html {page} "), 1));
    assert!(run.status != 2, "{}", run.err);
    browser.open(&page);
    run.status
}

#[test]
fn a_reader_zooms_and_follows_a_finding_to_its_line() {
    let (mut browser, folder) = (Browser::start(), Folder::new());
    let source = folder.write("<b>slots.cpp", format!("// {MARKUP}\n{}", include_str!("../../kernels/slots.cpp")));
    open(&mut browser, &folder, &format!("run {source} --blocks 4 --arg out=i32[16] --arg stride=1"));

    let range = |browser: &mut Browser| -> Vec<f64> {
        browser.text(".range").split(' ').filter_map(|word| word.replace(',', "").parse().ok()).collect()
    };
    let timeline = "document.querySelector('.lanes svg').outerHTML";
    let (whole, before) = (range(&mut browser)[1], browser.value(timeline));
    browser.drag(".lanes", 0.25, 0.5);
    let zoomed = range(&mut browser);
    assert!((zoomed[0] / whole - 0.2).abs() < 0.02 && (zoomed[1] / whole - 0.47).abs() < 0.02, "{zoomed:?} of {whole}");
    assert_ne!(browser.value(timeline), before);

    assert!(browser.text(".finding").contains("error[false-sharing]"));
    let history = browser.text(".history");
    assert_eq!(["reads the line", "writes the whole line back"].map(|access| history.matches(access).count()), [4, 4]);
    browser.drag(".finding .place", 0.5, 0.5);
    assert!(browser.text(".source :target").contains("results.SetValue("));
    let in_sight = "(({top, bottom}) => top > 0 && bottom < innerHeight)(document.querySelector(':target').getBoundingClientRect())";
    assert_eq!(browser.value(in_sight), true);

    assert!(browser.text(".source").contains(MARKUP) && browser.text(".place").starts_with("<b>slots.cpp:"));
    assert_eq!(browser.value("document.images.length"), 0);
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
fn every_page_can_be_trusted_read_and_taken_away_in_chromium() {
    let mut browser = Browser::start();
    read_every_page(&mut browser);
    assert_eq!(browser.complaints, [""; 0]);
}

#[test]
fn every_page_can_be_trusted_read_and_taken_away_in_firefox() {
    read_every_page(&mut Firefox::start());
}

fn read_every_page(browser: &mut dyn Tab) {
    let folder = Folder::new();
    let wrong = format!("run kernels/slots.ron --blocks 1 --expect out={}", folder.write("wrong.bin", [7; 64]));
    let explored = aicsim("explore kernels/slots.ron --blocks 3 --json").json();
    let replay = format!(
        "run kernels/slots.ron --blocks 3 --schedule {}",
        explored["outcomes"][0]["schedule"].as_str().unwrap()
    );
    let fails = format!("exec {}", folder.write("fails.cpp", "int main() { return 3; }"));
    let pages = [
        ("run kernels/add.ron --explain z[7]", "#explained", "reads x[7]"),
        ("run kernels/slots.ron --blocks 2", ".cells", "byte048block01lost"),
        (&wrong, "#expected-values", "every element is wrong"),
        (&replay, "#summary", "time, which means little"),
        ("run kernels/slots.ron --blocks 2 --schedule seed-3", "main", "writes back the line"),
        ("run kernels/slots.ron --blocks 2 --schedule seed-3", "#summary", "The timing is"),
        (&fails, "#summary", "the program exited with 3"),
        ("exec tests/programs/launches.asc -- crowd 0", "#findings", "false-sharing"),
        ("exec tests/programs/launches.asc -- crash", "#summary", "SIGTERM"),
        ("align kernels/slots.ron --arg stride=16", "#summary", "verdictout-of-bounds"),
        ("align --strides 32,64 --offsets 0,4", "#summary", "aligned64 bytes"),
        ("compare kernels/slots-padded.ron --products a2,a3,inference", "#products", "It ties with a3"),
        ("compare kernels/slots-padded.ron kernels/slots.ron --products a2,a3", "#times-and-ranges", "error"),
        ("sweep kernels/slots-padded.ron --vary blocks=0,1,4 --vary arg.stride=1,16", "#summary", "producta2"),
        ("sweep kernels/add.ron --vary blocks=8,48 --max-cycles 12000", "#points tr:last-child", "stopped"),
        ("sweep kernels/slots-padded.ron --vary product=a2,inference --runs 20", "#points", "uncalibrated"),
        ("explore traces/pipes/wait-without-set.ron", "#outcomes", "does not finish"),
        ("explore kernels/slots.ron --runs 100", ".outcome", "of the runs.out = ["),
        ("explore kernels/slots.ron --blocks 48 --arg out=i32[48]", "#summary", "281,462,092,005,375"),
        ("check kernels/chunks.ron --let n=2048..2052 --let blocks=2", "#failures", "n=2049"),
        ("repair kernels/slots.ron --blocks 2", "#repairs ins", "WriteGmByPassDCache"),
    ];
    for (line, selector, words) in pages {
        let status = open(browser, &folder, line);
        assert!(browser.text(selector).contains(words), "{line}: {}", browser.text(selector));
        assert_eq!(browser.value("document.querySelector('h2 + .verdict > a') !== null"), status != 0, "{line}");
        assert_eq!(
            browser.value(&format!("{{ return (\n{}) }}", include_str!("inspect-page.js"))),
            serde_json::json!([]),
            "{line}"
        );
    }
    step_through_the_timeline_by_keyboard(browser, &folder);
}

fn step_through_the_timeline_by_keyboard(browser: &mut dyn Tab, folder: &Folder) {
    open(browser, folder, "run kernels/slots.ron --blocks 1");
    let press = |browser: &mut dyn Tab, key: &str| {
        browser.value(&format!(
            "document.querySelector('.lanes').dispatchEvent(new KeyboardEvent('keydown', {{key: '{key}'}}))"
        ));
        browser.text(".readout")
    };
    assert!(
        (0..8)
            .map(|_| press(browser, "ArrowRight"))
            .any(|read| read.contains("waits") && read.contains("slots.cpp:17"))
    );
    let widths = "[...document.querySelectorAll('.lanes path[fill]')].map((it) => [it.getAttribute('fill'), it.getBBox().width])";
    assert!(
        browser.value(widths).as_array().unwrap().iter().any(|it| it[0] == "#e3c9a0" && it[1].as_f64() > Some(300.0))
    );
    press(browser, "Enter");
    assert!(browser.text(".source :target").contains("17"));
    browser.value("history.back()");
    assert_eq!(
        browser.value("new Promise((done) => setTimeout(done, 200)).then(() => [location.hash, document.title])"),
        serde_json::json!(["", "slots - aicsim run"])
    );
}
