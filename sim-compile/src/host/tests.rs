use proptest::prelude::*;

use super::borrowed;
use super::device_code::host_unit;

/// The host's side of `source`, with its blanks evened out.
fn host_side(source: &str) -> String {
    let source = source.replace("__global__", "__aicsim_kernel").replace("__aicore__", "__aicsim_device");
    let text = String::from_utf8(host_unit(source.as_bytes(), "image").text).unwrap();
    assert_eq!(text.lines().count(), source.lines().count());
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn stub(arguments: &str) -> String {
    format!("{{ struct Tag {{}}; ::aicsim::host::Launch(image, typeid(Tag).name(), {arguments}); }}")
}

#[test]
fn a_kernel_becomes_a_stub_and_its_launch_a_call() {
    let source = "template <int N = (1 > 0)> __global__ void k(char* x, A<1, 2> t = {}) {\n Device(x); }
                  void f() { k<3><<<8, 0, s>>>(x); }";
    let expected = format!(
        "template <int N = (1 > 0)> void k(char* x, A<1, 2> t = {{}}) {} \
         void f() {{ (::aicsim::host::Configure(8, 0, s), k<3>(::aicsim::LaunchArgument(x))); }}",
        stub("nullptr, x, t")
    );
    assert_eq!(host_side(source), expected);
}

#[test]
fn parameters_without_names_get_them() {
    let source = "__global__ void k(char*, const a::B, unsigned int, __aicsim_workspace char* w, T... rest) {}";
    let names = "w, aicsimParameter0, aicsimParameter1, aicsimParameter2, w, rest...";
    let list = "char* aicsimParameter0, const a::B aicsimParameter1, unsigned int aicsimParameter2, char* w, T... rest";
    assert_eq!(host_side(source), format!("void k({list}) {}", stub(names)));
    assert_eq!(host_side("__global__ void k(void) {}"), format!("void k(void) {}", stub("nullptr")));
}

#[test]
fn what_only_device_code_names_is_removed() {
    let source = "namespace ops { using AscendC::TPipe; using namespace Unknown;
        constexpr Config CONFIG = Make(1);
        constexpr int A = 1, LENGTH = A << 2;
        template <class T> class Kernel { public: __aicore__ Kernel() : a{1}, b(2) {} TPipe pipe; };
        template <class T> inline [aicore] void Kernel<T>::Run() { for (;;) {} }
        typedef Kernel<half> Alias;
        ASCENDC_TPL_SEL(x, y);
        static_assert(CONFIG.ok);
        }
        int main() { return ops::LENGTH; }";
    assert_eq!(
        host_side(source),
        "namespace ops { constexpr int A = 1, LENGTH = A << 2; } int main() { return ops::LENGTH; }"
    );
}

#[test]
fn a_shared_class_loses_only_its_device_members() {
    let source = "__aicore__ constexpr int Twice(int n) { return 2 * n; }
        struct Tiling { int total; static constexpr int N = Twice(4); static constexpr Mode M = Mode::A;
                        __aicore__ void Load() { Copy(); } bool operator==(Tiling) const { return true; } };
        int size = Tiling::N;";
    let expected = "constexpr int Twice(int n) { return 2 * n; } struct Tiling { int total; \
        static constexpr int N = Twice(4); bool operator==(Tiling) const { return true; } }; int size = Tiling::N;";
    assert_eq!(host_side(source), expected);
}

#[test]
fn host_code_that_nothing_names_stays() {
    let host = "namespace mine {} using namespace mine; Registrar registered(1); struct Logger {} logger; \
        inline Out& operator<<(Out& out, int) { return out; } template <> struct std::hash<Key> {}; \
        extern \"C\" { void Exported() {} }";
    assert_eq!(host_side(&format!("__aicore__ inline void f() {{}} {host}")), host);
}

#[test]
fn system_headers_and_line_numbers_are_left_alone() {
    let output = "# 1 \"a.cpp\"\n# 1 \"lib.h\" 1 3\nconstexpr int unused = 1;\n# 2 \"a.cpp\" 2\n\
        __aicsim_device void f() {}\nvoid g() { k<<<1,\n# 3 \"a.cpp\" 3 4\n__null\n# 3 \"a.cpp\"\n>>>(); }\n# 6 \"a.cpp\"\nint six;\n";
    let text = String::from_utf8(host_unit(output.as_bytes(), "image").text).unwrap();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    assert_eq!(lines[2], "constexpr int unused = 1;");
    assert_eq!(lines[4..], ["", "void g() { (::aicsim::host::Configure(1, __null), k()); }", "", "", "int six;"]);
}

#[test]
fn host_code_borrows_only_the_parts_of_the_api_that_it_names() {
    let api = "namespace AscendC { constexpr int BASE = 4, UNUSED = 1; enum class Mode { A = BASE << 1 };
        enum Other {}; struct TPipe {}; inline void Add(Mode) { vadd(); } }";
    let unit =
        host_unit(b"__aicsim_kernel void k(); void f() { Add(AscendC::Mode::A, std::Other(), TPipe()); }", "image");
    let expected = "namespace AscendC { constexpr int BASE = 4, UNUSED = 1; enum class Mode { A = BASE << 1 }; \
        inline void Add(Mode) { ::aicsim::OnlyOnTheDevice();  } }";
    assert_eq!(String::from_utf8(borrowed::declarations(api.as_bytes(), &unit.api_names)).unwrap(), expected);
}

#[test]
fn a_borrowed_class_loses_the_bodies_that_run_on_the_device() {
    let api =
        "struct Flag {}; class Pool { public: ~Pool() { wait(Flag()); } constexpr int N() { return n; } int n; };";
    let unit = host_unit(b"__aicsim_kernel void k(); Pool pool;", "image");
    let borrowed = String::from_utf8(borrowed::declarations(api.as_bytes(), &unit.api_names)).unwrap();
    let expected =
        "class Pool { public: ~Pool() { ::aicsim::OnlyOnTheDevice();  } constexpr int N() { return n; } int n; };";
    assert_eq!(borrowed.trim(), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 5000, ..Default::default() })]

    #[test]
    fn broken_code_keeps_its_lines(
        source in r"(__global__ |__aicore__ |k |struct |template |operator |namespace |using |__attribute__|[(){}\[\]<>;,=:\n]){0,48};"
    ) {
        host_side(&source);
    }
}
