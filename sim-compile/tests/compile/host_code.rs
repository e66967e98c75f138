//! Host code beside a kernel never changes what the kernel means.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use sim_compile::Error;
use sim_isa::image::Image;

use crate::{Project, compile, compile_with, stored_by};

const STORE: &str = "extern \"C\" __global__ __aicore__ void store(int* out) { *out = VALUE; }\n";

fn source(before: &str, value: &str, after: &str) -> String {
    format!("{before}\n{}{after}\n", STORE.replace("VALUE", value))
}

#[track_caller]
fn refused_at(text: &str, line: usize, words: &str) {
    let Err(Error::Source(errors)) = compile_with(text, "a2", |_| {}) else { panic!("it compiles:\n{text}") };
    assert_eq!(errors.0[0].position.as_ref().map(|at| at.line), Some(line), "{errors}");
    assert!(errors.0[0].message.contains(words), "{errors}");
}

#[test]
fn sound_host_code_is_compiled_as_it_is() {
    let launcher = "void scale(void* out) { store<<<1, nullptr, 0>>>(out); }";
    let factor = "template <class> struct Factor { static constexpr int value = 1; };
        template <> struct Factor<int> { static constexpr int scale = 7, value = scale; };";
    let image = compile(&source(
        &format!("extern \"C\" __global__ void store(int*); {launcher} {factor}"),
        "Factor<int>::value",
        "",
    ));
    assert_eq!((stored_by(&image), &image.kernels[0].notes[..]), (7, &[][..]));
}

#[test]
fn a_kernel_from_a_macro_outlives_the_broken_launcher_after_it() {
    let declare = "#define DECLARE(T) extern \"C\" __global__ __aicore__ void k_##T(int* out) { *out = sizeof(T); }";
    for launcher in ["void go() { k_short<<<1, 0, 0>>>(); }", "void go(Stream s) { k_short<<<1, 0, s>>>(nullptr); }"] {
        let image = compile(&format!("{declare}\nDECLARE(short) {launcher}"));
        assert_eq!(stored_by(&image), 2);
        let [note] = &image.kernels[0].notes[..] else { panic!("{:?}", image.kernels[0].notes) };
        assert!(note.contains("`go` is host code") && note.contains("kernel.cpp:2:"), "{note}");
    }
}

#[test]
fn a_pytorch_extension_loses_only_what_needs_pytorch() {
    let before = "#include <torch/extension.h>
        namespace ops {
        using at::Tensor;
        struct Plan { int at = 5; void Print() { std::cout << at::randn(at); } };
        struct Holder { at::Tensor held; };
        Tensor shape(const Tensor& x) { return {x}; }
        void call() { shape({}); }
        }";
    let image = compile(&source(before, "ops::Plan().at", "TORCH_LIBRARY(ops, m) { m.def(\"run\"); }"));
    let names = image.kernels[0].notes.iter().filter_map(|note| note.split('`').nth(1));
    assert_eq!(Vec::from_iter(names), ["Tensor", "Print", "Holder", "shape", "call", "TORCH_LIBRARY"]);
    assert_eq!(stored_by(&image), 5);
}

#[test]
fn what_a_kernel_may_depend_on_is_never_left_out() {
    let torch = "#include <torch/extension.h>\n";
    for (before, value) in [
        ("int Seven() { at::Tensor t; return 7; }", "Seven()"),
        ("template <class T> int Pick(T) { return 1; } template <> int Pick(int) { at::f(); return 7; }", "Pick(0)"),
        ("int Pick(long) { return 1; } int Pick(int, at::Tensor* = nullptr) { return 7; }", "Pick(0)"),
        (
            "template <class> struct F { enum { v = 1 }; }; template <> struct F<int> { at::Tensor t; enum { v = 7 }; };",
            "F<int>::v",
        ),
        (
            "template <class> struct F { static const int v = 1; }; template <> const int F<int>::v = at::seven;",
            "F<int>::v",
        ),
        (
            "constexpr int n = 1; namespace { namespace in { constexpr int n = at::seven; inline int N() { return n; } } }",
            "in::N()",
        ),
        (
            "template <class T> int Pick(T) { return 1; } namespace in { enum E {}; int Pick(E, at::T* = 0); }",
            "Pick(in::E())",
        ),
        ("auto Kind() { at::f(); return 1.0; }", "__is_same(decltype(Kind()), double)"),
        ("int Seven() { if (false) at::f(); return 7; } const int seven = Seven();", "seven"),
        ("static_assert(at::seven == 7);", "1"),
        ("__aicore__ void Unused() { at::f(); }", "1"),
        ("KERNEL_TASK_TYPE_DEFAULT(at::type);", "1"),
    ] {
        refused_at(&source(&format!("{torch}{before}"), value, ""), 2, "'at'");
    }
}

#[test]
fn a_slip_is_reported_where_it_is() {
    refused_at(&source("struct Tile {\nflaot x; };", "sizeof(Tile)", ""), 2, "flaot");
    refused_at(&source("int x = ;", "1", ""), 1, "expected expression");
    refused_at(&source("DECLARE_MORE(half);", "1", ""), 1, "");
    let launched = "template <class T> __global__ void k(T x) {\nx.absent(); }\nvoid go() { k<<<1, 0, 0>>>(1); }";
    refused_at(&source(launched, "1", ""), 2, "not a structure");
    refused_at("__global__ void inner() {}\n__global__ void k() {\ninner<<<1, 0, 0>>>(); }", 3, "cannot launch");
}

#[test]
fn a_global_whose_constructor_does_not_run_is_named() {
    let notes = |before| compile(&source(before, "limit", "")).kernels[0].notes.clone();
    assert!(notes("int Limit(); int limit = Limit();")[0].contains("`limit` is not initialised"));
    assert_eq!(notes("int Limit(); int limit = 4, other = Limit();"), [""; 0]);
}

/// The declarations of a kernel's file, in the shape that real ones have.
const DEVICE: [&str; 7] = [
    "constexpr int32_t TILE = 64;",
    "template <class T> struct Factor { static constexpr int value = 1; };",
    "template <> struct Factor<half> { static constexpr int scale = 7; static constexpr int value = scale; };",
    "template <class T> inline [aicore] T Align(T n) { return (n + 15) / 16 * 16; }",
    "template <class T> class Op {\npublic:\n __aicore__ inline void Init(GM_ADDR x) { pipe.InitBuffer(queue, 1, Align(TILE + 1) * sizeof(T)); gm.SetGlobalBuffer((__gm__ T*)x); }\n \
     __aicore__ inline void Process() { auto tile = queue.AllocTensor<T>(); Duplicate(tile, T(Factor<T>::value), TILE); queue.EnQue(tile); DataCopy(gm, queue.DeQue<T>(), TILE); }\n\
     private:\n TPipe pipe; TQue<TPosition::VECOUT, 1> queue; GlobalTensor<T> gm;\n};",
    "#define DECLARE(T) extern \"C\" __global__ __aicore__ void fill_##T(GM_ADDR x) { Op<T> op; op.Init(x); op.Process(); }",
    "DECLARE(half)",
];
const NAMES: [&str; 12] =
    ["scale", "value", "Init", "Process", "queue", "tile", "op", "x", "Factor", "Align", "TILE", "Op"];
/// `NAME` stands for one of those. The last two are meant for the device, and need PyTorch all the same.
const PIECES: [&str; 15] = [
    "void NAME(uint32_t blocks, void* stream, void* x) { fill_half<<<blocks, nullptr, stream>>>(x); }",
    "namespace host {\nvoid NAME(void* stream, uint8_t* x)\n{\n    fill_half<<<1, nullptr,\n stream>>>(x);\n}\n}",
    "#ifndef __CCE_KT_TEST__\nvoid NAME(void* stream, void* x, int) { fill_half<<<1, nullptr, stream>>>(x, 0); }\n#endif",
    "at::Tensor NAME(const at::Tensor& x, char*) { fill_half<<<1, nullptr, 0>>>(x.data); return x; }",
    "namespace torch_ops { struct NAME { at::Tensor value; }; }",
    "struct Host_NAME { int NAME; void Go() { at::Tensor Factor; } };",
    "static at::Tensor NAME;",
    "TORCH_LIBRARY(NAME, m) { int NAME = 0; }",
    "// NAME<<<1, 0, 0>>>(x); ASCENDC_TPL_ARGS_DECL(NAME) int main() { __global__ Mmad at::Tensor",
    "/* } template <> struct Factor<half> { NAME }; { */",
    "#define WRAP_NAME(call) void NAME(float*, float*) { call<<<1, nullptr, 0>>>(nullptr); }\nWRAP_NAME(fill_half)",
    "#if 0\nvoid NAME() { {\n#endif",
    "const char* text_NAME = \"} void NAME() { fill_half<<<1>>>(x); \";",
    "inline int32_t Align(int32_t n, at::Tensor* = nullptr) { return n + 31; }",
    "template <> inline int32_t Align(int32_t n) { at::Tensor unused; return n + 63; }",
];

#[test]
fn host_code_in_any_place_and_by_any_name_leaves_the_kernel_alone_or_stops_the_build() {
    let torch = "#pragma once\nnamespace at { struct Tensor { void* data; }; }\n\
        #define TORCH_LIBRARY(name, m) static void AICSIM_PASTE(library, __LINE__)()\n";
    let project = Project::new(&[("torch/torch/extension.h", torch.as_bytes())]);
    let build = |pieces: &[(usize, String)], has_torch: bool| {
        let mut text = "#include \"kernel_operator.h\"\n#include <torch/extension.h>\nusing namespace AscendC;\n\
            extern \"C\" __global__ __aicore__ void fill_half(GM_ADDR x);\n"
            .to_owned();
        for place in 0..=DEVICE.len() {
            let here = pieces.iter().filter(|piece| piece.0 == place).map(|piece| piece.1.as_str());
            text.extend(here.chain(DEVICE.get(place).copied()).flat_map(|part| [part, "\n"]));
        }
        project.write("k.cpp", text.as_bytes());
        let image =
            project.compile("k.cpp", "vector-core", |it| it.includes.extend(has_torch.then(|| project.path("torch"))));
        image.map(|Image { programs, .. }| Vec::from_iter(programs.into_iter().map(|it| (it.code, it.data))))
    };
    let (plain, tally) = (build(&[], false).unwrap(), std::cell::Cell::new((0, 0)));
    let piece = (0..=DEVICE.len(), 0..PIECES.len(), select(&NAMES[..]));
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() };
    let cases = std::env::var("PROPTEST_CASES").map_or(32, |_| config.cases);
    let result =
        TestRunner::new(ProptestConfig { cases, ..config }).run(&prop::collection::vec(piece, 1..5), |chosen| {
            let pieces =
                Vec::from_iter(chosen.iter().map(|&(place, at, name)| (place, PIECES[at].replace("NAME", name))));
            let (built, all) = (build(&pieces, false), tally.get());
            tally.set((all.0 + usize::from(built.is_ok()), all.1 + 1));
            match built {
                Err(error) => prop_assert!(matches!(error, Error::Source(_)), "{error}"),
                // Where the file means something with PyTorch at hand, that is what it must mean without.
                Ok(code) if chosen.iter().any(|it| it.1 >= PIECES.len() - 2) => {
                    prop_assert!(code == build(&pieces, true).unwrap_or(plain.clone()));
                }
                Ok(code) => prop_assert!(code == plain),
            }
            Ok(())
        });
    result.unwrap();
    let (built, all) = tally.get();
    assert!(2 * built > all, "only {built} of {all} were built");
}
