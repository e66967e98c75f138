//! From a wrong value to its line, and from a finding to a CI system.

use serde_json::{Value, json};

use crate::common::{Folder, aicsim};

const AXPY: &str = "run tests/kernels/lineage.cpp --kernel axpy --blocks 3 --arg x=f32[3,256]:iota --arg y=f32[768]:0.5 \
    --arg z=f32[3,256]";
const RELAY: &str = "run tests/kernels/lineage.cpp --kernel relay --blocks 8 --arg x=f32[512]:iota --arg sums=f32[64] \
    --arg z=f32[8] --json";

/// One field of each step of the first element that `line` explains.
fn steps(line: &str, field: &str) -> Value {
    aicsim(line).json()["explained"][0]["steps"].as_array().unwrap().iter().map(|step| step[field].clone()).collect()
}

#[test]
fn an_element_is_traced_through_each_operand_to_the_inputs() {
    let line = format!("{AXPY} --arg count=64 --arg wrongBlock=9 --explain z[1,130] --json");
    assert_eq!(steps(&line, "call"), json!(["DataCopy", "Add", "Muls", "DataCopy", "DataCopy"]));
    assert_eq!(steps(&line, "value"), json!([772.5, 772.5, 772.0, 386.0, 0.5]));
    assert_eq!((steps(&line, "block"), steps(&line, "pass")), (json!([1, 1, 1, 1, 1]), json!([3, 3, 3, 3, 3])));
    assert_eq!((&steps(&line, "operands")[3][0]["place"], &steps(&line, "scalar")[2]), (&json!("x[386]"), &json!(2.0)));
    insta::assert_snapshot!("axpy", aicsim(&line.replace(" --json", "")).out.split("\n\n").next().unwrap());
}

#[test]
fn a_value_is_followed_through_a_gather_another_block_and_a_reduction() {
    let line = format!("{RELAY} --explain z[2]");
    let calls = json!(["DataCopy", "Gather", "DataCopy", "DataCopy", "WholeReduceSum", "DataCopy"]);
    assert_eq!((steps(&line, "call"), steps(&line, "block")), (calls, json!([0, 0, 0, 5, 5, 5])));
    let summed = &steps(&line, "operands")[4][0];
    assert_eq!((&summed["value"], &summed["reach"]), (&json!(320.0), &json!(63)));
    assert_eq!(steps(&format!("{RELAY} --explain z[0]"), "call"), json!(["DataCopy", "SetValue"]));
}

#[test]
fn scalar_code_is_traced_through_its_loads() {
    let line = |terms| {
        let buffers = "--arg x=i32[4]:iota --arg y=i32[8]:iota --arg z=i32[4]";
        format!("run tests/kernels/lineage.cpp --kernel by_hand {buffers} --arg terms={terms} --explain z[2] --json")
    };
    let places = |terms, step: usize| {
        let mut all = Vec::from_iter(
            steps(&line(terms), "operands")[step].as_array().unwrap().iter().map(|it| it["place"].to_string()),
        );
        all.sort();
        all.join(" ").replace('"', "")
    };
    assert_eq!(steps(&line(3), "value"), json!([9, 3]));
    assert_eq!((places(3, 0), places(3, 1)), ("byte 0 of UB x[2]".into(), "y[0] y[1] y[2]".into()));
    assert_eq!(
        (places(8, 1), steps(&line(8), "has_more_operands")),
        ("y[4] y[5] y[6] y[7]".into(), json!([false, true]))
    );
}

#[test]
fn a_cube_cores_work_belongs_to_the_call_that_asked_for_it() {
    let source = std::fs::read_to_string("kernels/matmul-relu.cpp").unwrap();
    let asking = source.lines().position(|line| line.contains(".Iterate<")).unwrap() + 1;
    let folder = Folder::new();
    aicsim(&format!("run kernels/matmul-relu.ron --timeline {}", folder.path("t.json")));
    let timeline: Value = serde_json::from_slice(&std::fs::read(folder.path("t.json")).unwrap()).unwrap();
    let products =
        timeline["traceEvents"].as_array().unwrap().iter().filter(|it| it["tid"] == "CUBE" && it["ph"] == "X");
    let lines = std::collections::BTreeSet::from_iter(
        products.filter(|it| it["name"] != "BAR").map(|it| it["args"]["code"].to_string()),
    );
    assert_eq!(Vec::from_iter(lines), [format!("\"kernels/matmul-relu.cpp:{asking}\"")]);
}

#[test]
fn a_refused_type_or_rounding_mode_lists_those_that_are_allowed() {
    let folder = Folder::new();
    let run = |body: &str| {
        let tensors =
            "LocalTensor<half> h(TPosition::VECCALC, 0, 64); LocalTensor<int32_t> i(TPosition::VECCALC, 512, 64);";
        let head =
            "#include \"kernel_operator.h\"\nusing namespace AscendC;\nextern \"C\" __global__ __aicore__ void k()";
        aicsim(&format!("run {}", folder.write("k.cpp", format!("{head} {{ {tensors} {body} }}"))))
    };
    run("Exp(i, i, 64);").refused(&["Exp does not support this data type", "takes half, float"]);
    let cast = run("Cast(i, h, RoundMode::CAST_NONE, 64);").out;
    assert!(cast.contains("only `CAST_RINT`, `CAST_FLOOR`, `CAST_CEIL`, `CAST_ROUND`, `CAST_TRUNC`\n"), "{cast}");
}

#[test]
fn a_sampled_seed_tells_its_story_and_a_sweep_names_its_product() {
    let replay = aicsim("run kernels/slots.ron --blocks 2 --schedule seed-3").out;
    assert_eq!(replay.matches("writes back the line out[0..16]").count(), 2, "{replay}");
    let sweep = aicsim("sweep kernels/slots-padded.ron --vary blocks=1,2 --product a3").out;
    assert!(sweep.contains("product") && sweep.contains(" a3 "), "{sweep}");
}

#[test]
fn a_product_is_traced_through_the_cubes_buffers() {
    let matrices =
        "--arg a=f16[1024]:iota --arg b=f16[1024]:1 --arg c=f32[1024] --arg m=32 --arg n=32 --arg k=32 --arg type=0";
    let line = format!("run tests/kernels/cube.cpp --kernel product {matrices} --json --explain c[101]");
    assert_eq!(steps(&line, "pipe"), json!(["fixpipe", "cube", "mte1", "mte2", "mte1", "mte2"]));
    let loaded = [3, 5].map(|step| steps(&line, "operands")[step][0]["place"].clone());
    assert_eq!(loaded, ["a[96]", "b[160]"]);
}

#[test]
fn a_lost_element_shows_the_write_back_and_the_store_that_it_erased() {
    let out = aicsim("run kernels/slots.ron --json").buffer("out");
    let [lost, kept] = [true, false].map(|is_lost| out.iter().position(|&it| (it == 0.0) == is_lost).unwrap());
    let line = format!("run kernels/slots.ron --json --explain out[{lost}]");
    let blocks = steps(&line, "block");
    assert_eq!(steps(&line, "value"), json!([0, lost + 1]));
    assert!(blocks[0] != lost && blocks[1] == lost && steps(&line, "call")[1] == "SetValue");
    assert_eq!(steps(&format!("run kernels/slots.ron --json --explain out[{kept}]"), "block"), json!([kept]));
}

#[test]
fn a_failed_check_explains_its_first_mismatch_and_names_the_pattern() {
    let file = Folder::new();
    let right = file.path("z.npy");
    aicsim(&format!("{AXPY} --arg count=64 --arg wrongBlock=9 --json --save z={right}")).clean();
    let run = |flags: &str| aicsim(&format!("{AXPY} {flags} --expect z={right} --json")).json();
    assert_eq!(run("--arg count=64 --arg wrongBlock=9")["explained"], json!([]));

    let tails = run("--arg count=56 --arg wrongBlock=9");
    let pattern = ["the last 8 of every 64 elements are wrong, in 56..768", "nothing wrote any of the wrong elements"];
    assert_eq!((&tails["expect"][0]["pattern"], &tails["explained"][0]["steps"]), (&json!(pattern), &json!([])));
    let block = run("--arg count=64 --arg wrongBlock=1");
    let pattern = ["the wrong elements are 256..512", "block 1 wrote wrong ones, of the 3 that wrote the buffer"];
    assert_eq!(
        (&block["expect"][0]["pattern"], &block["explained"][0]["steps"][2]["scalar"]),
        (&json!(pattern), &json!(3.0))
    );
}

#[test]
fn an_element_that_is_not_there_is_refused() {
    for (flags, words) in
        [("out[16]", "is i32[16]"), ("out", "z[17]"), ("ouf[1]", "`out`"), ("out[1] --timing-only", "no values")]
    {
        aicsim(&format!("run kernels/slots.ron --explain {flags}")).refused(&["cannot explain", words]);
    }
    aicsim("run kernels/slots.ron --set dcache.polcy=line").refused(&["unknown", "`dcache.policy`"]);
}

#[test]
fn a_comment_allows_one_kind_on_one_line() {
    let (folder, source) = (Folder::new(), std::fs::read_to_string("kernels/slots.cpp").unwrap());
    let run = |after_store: &str| {
        let file = folder.write("slots.cpp", source.replace("block + 1);", &format!("block + 1);{after_store}")));
        let run = aicsim(&format!("run {file} --blocks 2 --arg out=i32[32] --arg stride=1 --json"));
        (run.status, run.json()["allowed"].as_array().unwrap().len())
    };
    assert_eq!(run(" // aicsim-allow: false-sharing"), (0, 1));
    assert_eq!(run(" // aicsim-allow: core-race"), (1, 0));
    assert_eq!(run(" // aicsim-allow: false-sharing\nresults.SetValue(16 + block, 1);"), (1, 1));
}

#[test]
fn findings_are_written_as_sarif() {
    let folder = Folder::new();
    let log = |line: &str| {
        let path = folder.path("log.sarif");
        aicsim(&format!("{line} --sarif {path}"));
        serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()["runs"][0].take()
    };
    let source = folder.write("a#1.cpp", std::fs::read("kernels/slots.cpp").unwrap());
    let found = &log(&format!("run {source} --blocks 2 --arg out=i32[2] --arg stride=1"))["results"][0];
    let place = &found["locations"][0]["physicalLocation"];
    assert_eq!(
        (&found["ruleId"], &found["level"], &place["region"]["startLine"]),
        (&json!("false-sharing"), &json!("error"), &json!(17))
    );
    assert_eq!(place["artifactLocation"]["uri"], format!("file://{}", source.replace('#', "%23")));
    let unchecked = log("run kernels/slots.ron --no-check");
    assert_eq!(
        (&unchecked["results"], &unchecked["invocations"][0]["executionSuccessful"]),
        (&json!([]), &json!(false))
    );
    let checked = log("check kernels/chunks.ron --let n=2049 --let blocks=1,2");
    assert!(checked["results"][0]["message"]["text"].as_str().unwrap().starts_with("with blocks=2, n=2049"));
    assert_eq!(log("exec tests/programs/undefined.asc")["tool"]["driver"]["name"], "aicsim");
}

#[test]
fn local_memory_is_mapped_by_buffer() {
    let map = aicsim(&format!("{AXPY} --arg count=64 --arg wrongBlock=9 --json")).json()["launches"][0]["local_memory"]
        .take();
    let buffers = map[0]["buffers"].as_array().unwrap().iter().map(|it| json!([it["name"], it["address"]]));
    assert_eq!(Value::from_iter(buffers), json!([["first", 0], ["second", 256], ["third", 512]]));
    assert_eq!((&map[0]["memory"], &map[0]["peak"]), (&json!("UB"), &json!(768)));
    let mixed = aicsim("run kernels/matmul-relu.ron").out;
    assert!(["\n  L1 ", "\n  L0A ", "\n  L0C ", "\n  UB "].iter().all(|memory| mixed.contains(memory)), "{mixed}");
    let program = "#include \"acl/acl.h\"\n#include \"add.cpp\"\nint main() { aclInit(nullptr); aclrtSetDevice(0); \
        add<<<1, nullptr, nullptr>>>(nullptr, nullptr, nullptr, 0); aclrtSynchronizeDevice(); }";
    let folder = Folder::new();
    let under_exec = aicsim(&format!("exec {} -I kernels -D TILE=20480", folder.write("main.asc", program))).err;
    for exhausted in [aicsim("run kernels/add.ron -D TILE=20480").out, under_exec] {
        assert!(exhausted.contains("UB is exhausted") && exhausted.contains("2 x 40,960"), "{exhausted}");
    }
}
