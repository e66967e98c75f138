//! The kernel that runs is the kernel that was written.

use std::fs;
use std::process::Command;

use crate::common::{Folder, Run, aicsim, aicsim_with};

/// A kernel with the parameter `out`, and `local` and `global` tensors of `int32_t` at hand.
fn kernel(before: &str, body: &str) -> String {
    format!(
        "#include \"kernel_operator.h\"\nusing namespace AscendC;\n{before}\n\
         extern \"C\" __global__ __aicore__ void k(GM_ADDR out) {{\n\
         LocalTensor<int32_t> local(TPosition::VECCALC, 0, 16); GlobalTensor<int32_t> global;\n\
         {body}\n\
         PipeBarrier<PIPE_ALL>(); global.SetGlobalBuffer((__gm__ int32_t*)out); DataCopy(global, local, 8); }}\n"
    )
}

fn run(source: &str, flags: &str) -> Run {
    let folder = Folder::new();
    aicsim(&format!("run {} --arg out=i32[8] --print out --json {flags}", folder.write("k.cpp", source)))
}

#[test]
fn dma_reads_a_table_however_it_is_declared_unless_the_kernel_has_changed_it() {
    let fetch = "global.SetGlobalBuffer((__gm__ int32_t*)table); DataCopy(local, global, 8);";
    let values = "{1, 2, 3, 4, 5, 6, 7, 8};";
    for declaration in
        ["using Row = int32_t[8]; const __gm__ Row table =", "#define IN_GM __gm__\nIN_GM int32_t table[] ="]
    {
        let run = run(&kernel(&format!("{declaration} {values}"), fetch), "").clean();
        assert_eq!(run.buffer("out"), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    }
    let store = "((volatile int32_t*)table)[7] = 0;";
    assert_eq!(
        run(&kernel(&format!("int32_t table[] = {values}"), &format!("{store}{fetch}")), "").kinds(),
        ["out-of-bounds"]
    );
}

#[test]
fn a_call_that_the_product_lacks_is_refused_only_under_its_own_key() {
    let body = "Duplicate(local, 3, 8);\nif (TILING_KEY_IS(1)) Helper<int32_t>(local);";
    let helper = "template <class T> __attribute__((noinline)) void Helper(LocalTensor<T> x) {\nExp(x, x, 8); }";
    let (source, words) = (kernel(helper, body), ["k.cpp:4", "Exp does not support this data type on a2"]);
    for flags in ["", "--tiling-key 2"] {
        assert_eq!(run(&source, flags).clean().buffer("out"), [3.0; 8]);
    }
    run(&source, "--tiling-key 1").refused(&words);
    run(&source.replace("IS(1)", "IS(0)"), "").refused(&words);

    // An image for any key is refused when a launch gets there.
    let folder = Folder::new();
    let image = folder.path("k.aic");
    let built = aicsim_with("cc", &[&folder.write("k.cpp", &source), "-o", &image]);
    assert!(built.status == 0 && built.err.contains(words[1]), "{}", built.err);
    assert_eq!(aicsim_with("run --arg out=i32[8]", &[&image]).status, 0);
    aicsim_with("run --arg out=i32[8] --tiling-key 1", &[&image]).refused(&words);
}

#[test]
fn host_code_that_was_left_out_is_in_the_notes_of_every_run() {
    let folder = Folder::new();
    let source = kernel("", "Duplicate(local, 1, 8);") + "void launch() { k<<<1, nullptr, 0>>>(absent); }";
    let line = format!("{} --arg out=i32[8] --json", folder.write("k.cpp", source));
    for command in ["run", "run", "explore --print out"] {
        let notes = aicsim(&format!("{command} {line}")).clean().json()["notes"].to_string();
        assert!(
            notes.contains("the body of `launch`") && notes.contains("k.cpp:8") && notes.contains("'absent'"),
            "{notes}"
        );
    }
}

#[test]
fn and_by_count_takes_any_type_as_16_bit_lanes() {
    let body = "Duplicate(local, 0x3377, 8); Duplicate(local[8], 0x0f0f, 8); PipeBarrier<PIPE_V>();
        auto bytes = local.ReinterpretCast<uint8_t>(); And(bytes, bytes, bytes[32], 4);";
    let wanted = [0x0307, 0x0307, 0x3377].map(f64::from);
    assert_eq!(run(&kernel("", body), "").clean().buffer("out")[..3], wanted);
    run(&kernel("", body), "--product inference").refused(&["And", "data type"]);
}

#[test]
fn the_vendors_inner_names_do_what_the_documented_calls_do() {
    let body = "auto words = (__ubuf__ float*)local.GetPhyAddr();
        DuplicateImpl<float>(words, 1.5, 16); PipeBarrier<PIPE_V>();
        AscendCUtils::SetMaskCount<float>(); SetVectorMask<float, MaskMode::COUNTER>(0, 8);
        BlockReduceSumIntrinsicsImpl(words, words + 8, 1, 1, 1, 8);
        AscendCUtils::SetMaskNorm<float>(); ResetMask();";
    let wanted = [12f32, 1.5].map(|value| f64::from(value.to_bits()));
    assert_eq!(run(&kernel("", body), "").clean().buffer("out")[..2], wanted);
}

#[test]
fn tiling_is_copied_from_an_object_or_from_its_address() {
    let body = "Pair pair{5, 6}; const Pair* address = &pair;
        COPY_TILING_WITH_STRUCT(Pair, pair, first); COPY_TILING_WITH_STRUCT(Pair, address, second);
        Duplicate(local, 10 * first->a + second->b, 8);";
    assert_eq!(run(&kernel("struct Pair { int32_t a, b; };", body), "").clean().buffer("out"), [56.0; 8]);
}

#[test]
fn an_image_is_the_same_wherever_it_is_built() {
    let zig = crate::cache::zig();
    let build = || {
        let (folder, cache) = (Folder::new(), Folder::new());
        let body = "auto fill = [&] { Duplicate(local, __TIME__[7], 8); printf(__FILE__); }; fill();";
        folder.write("part.h", "#include <vector>\r\ninline [aicore] void Part() {}");
        folder.write("k.cpp", format!("#include \"part.h\"\n{}void go() {{ k<<<1, 0, 0>>>(); }}", kernel("", body)));
        let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
        command.args(["cc", "k.cpp", "-o", "k.aic", "--product", "vector-core"]).current_dir(folder.path(""));
        assert!(command.env("AICSIM_ZIG", &zig).env("AICSIM_CACHE", cache.path("")).output().unwrap().status.success());
        fs::read(folder.path("k.aic")).unwrap()
    };
    let (first, temporary) = (build(), std::env::temp_dir().display().to_string());
    assert!(first == build());
    assert!(!String::from_utf8_lossy(&first).contains(&temporary));
}
