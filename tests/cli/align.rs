//! `aicsim align`.

use serde_json::json;

use crate::common::aicsim;

#[test]
fn a_cell_is_safe_exactly_when_no_line_is_shared() {
    for (line, bytes) in [(64, 4), (128, 64)] {
        let grid = "--blocks 3 --strides 64,96,128,192 --offsets 0,4,62,100";
        let result = aicsim(&format!("align --json --set dcache.line_bytes={line} --bytes {bytes} {grid}")).json();
        let cells = result["cells"].as_array().unwrap();
        assert_eq!(cells.len(), 16);
        for cell in cells {
            let start = |block| cell["offset"].as_u64().unwrap() + block * cell["stride"].as_u64().unwrap();
            assert_eq!(
                cell["safe"],
                (0..2).all(|block| (start(block) + bytes - 1) / line < start(block + 1) / line),
                "{cell}"
            );
        }
    }
}

#[test]
fn the_default_map_shows_that_half_of_the_rule_is_not_enough() {
    let result = aicsim("align --json").json();
    let always_safe = |half: &str| result["rule"][half]["safe"] == result["rule"][half]["tried"];
    assert_eq!(["both", "stride_only", "offset_only"].map(always_safe), [true, false, false]);
    assert_eq!(result["smallest_safe_stride"], 64);
}

#[test]
fn a_kernel_is_judged_by_moving_its_buffers() {
    let study = |stride, count| {
        let launch = format!("--kernel rows --blocks 2 --arg out=i32[32] --arg stride={stride} --arg count={count}");
        let run = aicsim(&format!("align tests/kernels/explore.cpp --json {launch}"));
        let result = run.json();
        let safe = result["shifts"].as_array().unwrap().iter().filter(|shift| shift["safe"] == true).count();
        (result["verdict"].clone(), safe, result["shared_lines"].clone(), run.status)
    };
    assert_eq!(study(16, 1), (json!("safe"), 16, json!([]), 0));
    assert_eq!(study(16, 16), (json!("safe-by-placement"), 1, json!([]), 0));
    assert_eq!(
        study(8, 8),
        (json!("unsafe"), 1, json!([{"elements": "out[0..16]", "blocks": [0, 1], "cached": true}]), 1)
    );
}

#[test]
fn an_absurd_grid_is_refused() {
    aicsim("align --strides 4000000000").refused(&["bytes spanned"]);
    aicsim("align --blocks 0").refused(&["0 blocks"]);
}
