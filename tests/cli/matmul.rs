//! The Matmul API, on the core with the cube and from vector cores.

use fastrand::Rng;

use crate::common::{Folder, aicsim};
use crate::matrices::{Matrix, bits};

/// The bit of a quantisation word that makes bytes signed.
const SIGNED: u64 = 1 << 46;

/// A tiling for one core with small blocks, so that every loop has several turns and a tail.
fn random_tiling([m, n, k]: [usize; 3], depth_unit: usize, order: usize, bias: bool, rng: &mut Rng) -> String {
    let [base_m, base_n] = [0; 2].map(|_| 16 * rng.usize(1..5));
    let [step_ka, step_kb, depth_a, depth_b] = [0; 4].map(|_| rng.usize(1..4));
    let [step_m, step_n] = [0; 2].map(|_| if order > 1 { 1 } else { rng.usize(1..3) });
    let (depth_a, depth_b) = (depth_a * step_m * step_ka, depth_b * step_n * step_kb);
    format!(
        "--arg tiling=(M:{m},N:{n},Ka:{k},Kb:{k},singleCoreM:{m},singleCoreN:{n},singleCoreK:{k},baseM:{base_m},\
         baseN:{},baseK:{},depthA1:{depth_a},depthB1:{depth_b},stepM:{step_m},stepN:{step_n},stepKa:{step_ka},\
         stepKb:{step_kb},iterateOrder:{},isBias:{},..)",
        base_n.next_multiple_of(depth_unit),
        depth_unit * rng.usize(1..3),
        order % 2,
        u8::from(bias)
    )
}

/// `types` are those of the factors, the bias and the result. Rows of the result are a multiple of `column_unit`.
fn check_direct(product: &str, types: [&str; 3], format: &str, config: &str, column_unit: usize) {
    let [element, bias_type, out] = types;
    let (mut rng, folder) = (Rng::with_seed(bits(element) as u64), Folder::new());
    let unit = (256 / bits(element)).max(16);
    // Only ND lets a transposed block start inside a strip, and four-bit elements never turn on the left.
    // On the inference chip, bytes do not either.
    let bytes_turn = format == "ND" && product != "inference";
    let turns = (0..8).filter(|case| case & 1 == 0 || bits(element) >= 16 || bits(element) == 8 && bytes_turn);
    for case in turns {
        let (m, n, k) = (rng.usize(1..150), rng.usize(1..150).next_multiple_of(column_unit), 2 * rng.usize(1..100));
        // Rows in UB are whole blocks.
        let in_ub = product != "a2" && matches!(case, 1 | 2);
        let [m, n, k] = [m, n, k].map(|size| size.next_multiple_of(if in_ub { 32 } else { 1 }));
        let (a, b) = (Matrix::random(m, k, &mut rng), Matrix::random(k, n, &mut rng));
        let (bias, has_bias) = (Matrix::random(1, n, &mut rng), rng.bool());
        let stored = |matrix: &Matrix, name, transposes| {
            let turned = matrix.transposed_if(transposes);
            if format == "NZ" { turned.in_nz(element) } else { turned }.argument(name, element, &folder)
        };
        let inputs =
            [stored(&a, "a", case & 1 != 0), stored(&b, "b", case & 2 != 0), bias.argument("bias", bias_type, &folder)];
        // Column j is scaled by 1 + j % 2, where the types call for quantisation.
        let word = |at: usize| u64::from((1.0 + (at % 2) as f32).to_bits()) | SIGNED;
        let words: Vec<u8> = (0..n).flat_map(|at| word(at).to_le_bytes()).collect();
        let tiling = random_tiling([m, n, k], unit, rng.usize(..2), has_bias, &mut rng);
        let shown = [("half", "f16"), ("float", "f32"), ("int32_t", "i32"), ("int8_t", "i8")];
        let shown = shown.iter().find(|it| it.0 == out).unwrap().1;
        let line = format!(
            "run tests/kernels/matmul.cpp --product {product} -DIN={element} -DADDEND={bias_type} -DOUT={out} \
             -DFORMAT={format} -DCONFIG={config} --json --print c {} --arg scales=u64[{n}]:@{} --arg c={shown}[{m},{n}] \
             {tiling} --arg transposes={} --arg stepwise={} --arg inUb={in_ub}",
            inputs.join(" "),
            folder.write("scales", words),
            case % 4,
            case >= 4
        );
        let mut expected = a.times(&b, has_bias.then_some(&bias));
        if bits(element) <= 8 && out != "int32_t" {
            expected.iter_mut().enumerate().for_each(|(at, value)| *value *= (1 + at % n % 2) as f64);
        }
        if out == "int8_t" {
            expected.iter_mut().for_each(|value| *value = value.clamp(-128.0, 127.0));
        }
        assert!(aicsim(&line).clean().buffer("c") == expected, "{line}");
    }
}

#[test]
fn halves_load_block_by_block() {
    check_direct("a2", ["half", "half", "half"], "ND", "CFG_NORM", 1);
}

#[test]
fn floats_load_many_blocks_at_once() {
    check_direct("a2", ["float", "float", "float"], "ND", "CFG_MDL", 1);
}

#[test]
fn bfloats_come_in_nz() {
    check_direct("a2", ["bfloat16_t", "float", "float"], "NZ", "CFG_MDL", 1);
}

#[test]
fn bytes_are_dequantised_by_column() {
    check_direct("a2", ["int8_t", "int32_t", "half"], "ND", "CFG_NORM", 1);
}

#[test]
fn nibbles_multiply() {
    check_direct("a2", ["int4b_t", "int32_t", "int32_t"], "ND", "CFG_MDL", 2);
}

#[test]
fn a_coupled_core_drains_through_ub() {
    check_direct("inference", ["half", "float", "float"], "ND", "CFG_NORM", 8);
}

#[test]
fn a_coupled_core_quantises_by_column_to_bytes() {
    check_direct("inference", ["int8_t", "int32_t", "int8_t"], "ND", "CFG_MDL", 32);
}

#[test]
fn a_coupled_core_drains_through_fixpipe() {
    check_direct("200i-500", ["int8_t", "int32_t", "int32_t"], "NZ", "CFG_NORM", 1);
}

/// In the order of `Way` in the kernel.
const WAYS: [&str; 11] =
    ["all", "stepwise", "streamed", "ub", "tscm", "batched", "ahead", "twice", "streamed twice", "padded", "uniform"];

/// Each of the vector cores multiplies its own rows of `a`. Gives the result, which has as much room again behind it.
fn run_mixed(way: &str, blocks: usize, [a, b, bias]: [&Matrix; 3], more_tiling: &str, rng: &mut Rng) -> Vec<f64> {
    let (folder, [m, n, k]) = (Folder::new(), [a.rows / (2 * blocks), b.columns, b.rows]);
    let inputs =
        [a.argument("a", "half", &folder), b.argument("b", "half", &folder), bias.argument("bias", "float", &folder)];
    let way = WAYS.iter().position(|&it| it == way).unwrap();
    let line = format!(
        "run tests/kernels/matmul.cpp -DMIXED -DIN=half -DADDEND=float -DOUT=float -DFORMAT=ND -DCONFIG=CFG_MDL --json \
         --blocks {blocks} --seed {way} --print c {} --arg c=f32[2,{},{n}] --arg workspace={} --arg way={way} {}",
        inputs.join(" "),
        a.rows,
        4 * a.rows * n,
        random_tiling([m, n, k], 16, 2, true, rng).replace("..", &format!("{more_tiling}.."))
    );
    aicsim(&line).clean().buffer("c")
}

#[test]
fn vector_cores_ask_their_cube_core_in_every_way() {
    let mut rng = Rng::with_seed(3);
    for way in WAYS {
        let (m, n, k) = (rng.usize(40..150), 8 * rng.usize(5..20), rng.usize(1..200));
        let [mut a, b, bias] =
            [(4 * m, k), (k, n), (1, n)].map(|(rows, columns)| Matrix::random(rows, columns, &mut rng));
        let mut results = run_mixed(way, 2, [&a, &b, &bias], "", &mut rng);
        let mut behind = results.split_off(4 * m * n);
        if way == "uniform" {
            a.values.fill(2);
        }
        assert!(results == a.times(&b, Some(&bias)), "{way}");
        if way.ends_with("twice") {
            [&mut results, &mut behind].into_iter().for_each(|values| values.sort_by(f64::total_cmp));
            assert!(results == behind, "{way}");
        }
    }
}

#[test]
fn a_batch_is_summed_when_its_result_has_no_g_axis() {
    let mut rng = Rng::with_seed(4);
    let [a, b, bias] = [(2 * 70, 50), (50, 90), (1, 90)].map(|(rows, columns)| Matrix::random(rows, columns, &mut rng));
    let (first, second) = a.values.split_at(70 * 50);
    let sum = Matrix { rows: 70, columns: 50, values: first.iter().zip(second).map(|(x, y)| x + y).collect() };
    let results = run_mixed("batched", 1, [&a, &b, &bias], "ALayoutInfoG:2,BLayoutInfoG:1,CLayoutInfoG:1,", &mut rng);
    assert!(results[..70 * 90] == sum.times(&b, Some(&bias)));
    assert!(results[70 * 90..].iter().all(|&value| value == 0.0));
}

#[test]
fn more_blocks_than_cores_share_the_system_workspace() {
    let mut rng = Rng::with_seed(5);
    let [a, b, bias] = [(96 * 3, 20), (20, 8), (1, 8)].map(|(rows, columns)| Matrix::random(rows, columns, &mut rng));
    assert!(run_mixed("stepwise", 48, [&a, &b, &bias], "", &mut rng)[..96 * 3 * 8] == a.times(&b, Some(&bias)));
}
