//! `--timeline` and `--msprof`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::common::{Folder, aicsim};

const ADD: &str = "run kernels/add.ron --blocks 2 --arg length=65536 --json";

/// The rows of a CSV file with no quoted cell, by column.
fn rows(path: &str) -> Vec<BTreeMap<String, String>> {
    let text = fs::read_to_string(path).unwrap();
    let cells = |line: &str| line.strip_suffix(',').unwrap().split(',').map(str::to_owned).collect::<Vec<_>>();
    let columns = cells(text.lines().next().unwrap());
    let rows = text.lines().skip(1).map(cells).inspect(|row| assert_eq!(row.len(), columns.len()));
    rows.map(|row| columns.iter().cloned().zip(row).collect()).collect()
}

#[test]
fn the_timeline_follows_the_vendors_conventions() {
    let folder = Folder::new();
    let report = aicsim(&format!("{ADD} --timeline {}", folder.path("t.json"))).clean().json();
    let trace: Value = serde_json::from_slice(&fs::read(folder.path("t.json")).unwrap()).unwrap();
    assert_eq!((&trace["profilingType"], &trace["schemaVersion"]), (&"op".into(), &2.into()));
    let those =
        |phase: &'static str| trace["traceEvents"].as_array().unwrap().iter().filter(move |it| it["ph"] == phase);
    let loads: Vec<_> =
        those("X").filter(|it| it["pid"] == "core0.veccore1" && it["name"] == "COPY_GM_TO_UBUF").collect();
    assert_eq!(loads.iter().map(|it| it["args"]["process_bytes"].as_u64().unwrap()).sum::<u64>(), 2 * 65536);
    assert!(loads.iter().all(|it| it["tid"] == "MTE2" && it["args"]["code"].as_str().unwrap().contains("add.cpp:")));
    let end = |event: &Value| event["ts"].as_f64().unwrap() + event["dur"].as_f64().unwrap();
    assert!(loads.windows(2).all(|pair| end(pair[0]) < pair[1]["ts"].as_f64().unwrap() + 1e-6));
    assert!((those("X").map(end).fold(0.0, f64::max) - report["cycles"].as_f64().unwrap() / 1850.0).abs() < 0.002);

    assert_eq!(those("B").count(), those("E").count());
    assert!(those("B").zip(those("E")).all(|(begin, end)| begin["ts"].as_f64() < end["ts"].as_f64()));
    assert!(
        those("B")
            .any(|it| it["name"] == "SET_FLAG" && it["args"]["detail"] == "PIPE:MTE2,TRIGGERPIPE:VECTOR,FLAGID:0,")
    );
    let sets: BTreeMap<u64, &Value> = those("s").map(|it| (it["id"].as_u64().unwrap(), it)).collect();
    assert!(sets.len() >= 48 && sets.len() == those("t").count());
    for wait in those("t") {
        let set = sets[&wait["id"].as_u64().unwrap()];
        assert_eq!(wait["cat"], format!("{}To{}", set["tid"].as_str().unwrap(), wait["tid"].as_str().unwrap()));
        assert!(set["ts"].as_f64() <= wait["ts"].as_f64());
        assert!(std::ptr::from_ref(set) < std::ptr::from_ref(wait), "an arrow's tail comes first in the file");
    }
}

#[test]
fn msprof_files_agree_with_the_report_and_invent_nothing() {
    let folder = Folder::new();
    let report = aicsim(&format!("{ADD} --msprof {}", folder.path("a/b"))).clean().json();
    assert_eq!(fs::read_dir(folder.path("a/b")).unwrap().count(), 8);
    let table = |name: &str| rows(&folder.path(&format!("a/b/{name}.csv")));
    let (basic, pipes, memory) = (table("OpBasicInfo"), table("PipeUtilization"), table("Memory"));
    assert_eq!(
        ["Op Name", "Op Type", "Block Dim", "Mix Block Dim"].map(|it| &basic[0][it]),
        ["add", "vector", "2", "NA"]
    );
    assert_eq!(basic[0]["Task Duration(us)"], format!("{:.6}", report["time_us"].as_f64().unwrap()));
    let core = &report["cores"][1];
    let ratio = format!("{:.6}", core["busy"]["mte2"].as_f64().unwrap() / core["cycles"].as_f64().unwrap());
    assert_eq!(["block_id", "sub_block_id", "aiv_mte2_ratio"].map(|it| &pipes[1][it]), ["1", "vector0", &ratio]);
    assert_eq!(["aic_mte2_ratio", "aiv_icache_miss_rate"].map(|it| &pipes[1][it]), ["NA", "NA"]);
    assert_eq!(["GM_to_UB_datas(KB)", "GM_to_L1_datas(KB)"].map(|it| &memory[0][it]), ["128.000000", "NA"]);
    assert_eq!(table("ArithmeticUtilization")[0]["aiv_vec_fops"], "32768");

    aicsim(&format!("{ADD} --product inference --msprof {}", folder.path("c"))).clean();
    let coupled = rows(&folder.path("c/PipeUtilization.csv"));
    assert!(!coupled[0].contains_key("block_id") && coupled[0]["aic_vec_ratio"].parse::<f64>().unwrap() > 0.0);
}

#[test]
fn a_cut_timeline_says_so_and_bad_paths_are_refused_first() {
    let folder = Folder::new();
    let run = aicsim(&format!("{ADD} --max-events 10 --timeline {}", folder.path("t.json"))).clean();
    assert!(run.err.contains("--max-events"));
    for flag in ["--timeline", "--html", "--msprof"] {
        aicsim(&format!("run missing.cpp {flag} {}", folder.path("t.json/inside"))).refused(&["t.json"]);
    }
}
