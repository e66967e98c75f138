//! Calls, types and arguments that a product or the simulator lacks are turned down by name.

use crate::common::{Folder, Run, aicsim};

/// Runs `statement` with tensors of half, float, bfloat16 and offsets at hand.
fn run(product: &str, statement: &str) -> Run {
    let source = format!(
        "#include \"kernel_operator.h\"\nusing namespace AscendC;\n\
         extern \"C\" __global__ __aicore__ void kernel()\n{{\n\
         LocalTensor<half> h(TPosition::VECCALC, 0, 64);\n\
         LocalTensor<float> f(TPosition::VECCALC, 256, 64);\n\
         LocalTensor<bfloat16_t> b(TPosition::VECCALC, 512, 64);\n\
         LocalTensor<uint32_t> offsets(TPosition::VECCALC, 1024, 64);\n\
         {statement};\n}}\n"
    );
    let folder = Folder::new();
    aicsim(&format!("run {} --product {product}", folder.write("kernel.cpp", source)))
}

#[test]
fn what_a_product_lacks_is_refused() {
    run("a2", "Add(b, b, b, 64)").refused(&["Add", "data type", "a2"]);
    run("a2", "Scatter(h, h, offsets, 0, 64)").refused(&["Scatter", "not available on a2"]);
    run("a2", "Cast(h, b, RoundMode::CAST_NONE, 64); SetAtomicAdd<uint8_t>()").refused(&["Cast", "SetAtomicAdd"]);
    run("inference", "Cast(f, b, RoundMode::CAST_NONE, 64); Brcb(b, b, 1, {})").refused(&["Cast", "Brcb", "inference"]);
    run("training", "ReduceSum(f, f, f, 64)").refused(&["ReduceSum", "training"]);
}

#[test]
fn what_the_simulator_lacks_is_refused_as_its_own_limit() {
    run("inference", "VectorPadding(f, f, 0, false, 64)").refused(&["VectorPadding", "not implemented"]);
}

#[test]
fn a_rounding_mode_that_the_types_lack_is_an_error() {
    let run = run("a2", "Cast(b, f, RoundMode::CAST_NONE, 64)");
    assert_ne!(run.status, 0);
    assert!((run.out + &run.err).contains("does not offer this roundMode"));
}
