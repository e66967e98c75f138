//! Headers, the cache and error messages.

use sim_compile::{Error, Request};
use sim_isa::ElementType::{I16, I64};

use crate::{Project, compile, compile_with, stored_by};

fn parameter_bytes(project: &Project, main: &str, adjust: impl FnOnce(&mut Request)) -> usize {
    project.compile(main, "a2", adjust).unwrap_or_else(|error| panic!("{error}")).kernels[0].argument_bytes()
}

#[test]
fn a_change_to_any_header_or_macro_is_seen() {
    let project = Project::new(&[
        ("我的 算子/k.asc", b"\xef\xbb\xbf#include \"..\\inc\\a.h\"\r\n__global__ void k(Value v) { F(); }\r\n"),
        ("inc/a.h", b"#pragma once\n#include \"a.h\"\n#include <b.h> // \xd5\x5c\ninline [aicore] void F() {}"),
        ("second/b.h", b"struct Value { char bytes[2 * N]; };"),
    ]);
    let size = |n: &str| {
        parameter_bytes(&project, "我的 算子/k.asc", |request| {
            request.includes = vec![project.path("first"), project.path("second")];
            request.defines = vec![n.to_owned()];
        })
    };
    assert_eq!([size("N"), size("N"), size("N=3")], [2, 2, 6]);
    project.write("second/b.h", b"using Value = int;");
    assert_eq!(size("N"), 4);
    project.write("first/b.h", b"using Value = long;");
    assert_eq!(size("N"), 8);
}

#[test]
fn a_header_that_a_macro_names_is_never_stale() {
    let project = Project::new(&[("k.cpp", b"#define H \"h.h\"\n#include H\n__global__ void k(Value v) {}")]);
    for (text, bytes) in [("using Value = int;", 4), ("using Value = char;", 1)] {
        project.write("h.h", text.as_bytes());
        assert_eq!(parameter_bytes(&project, "k.cpp", |_| {}), bytes);
    }
}

#[test]
fn a_header_that_is_next_or_only_probed_for_is_seen() {
    let kernel = b"#include <v.h>\n#if __has_include(\"extra/more.h\")\n#define V 9\n#endif\n__global__ void k(int* out) { *out = V; }";
    let project = Project::new(&[("k; 1.cpp", kernel), ("a #$/v.h", b"#include_next <v.h>\r\n")]);
    for (name, text, value) in
        [("c/v.h", "#define V 1", 1), ("c/v.h", "#define V 2", 2), ("b/v.h", "#define V 3", 3), ("extra/more.h", "", 9)]
    {
        project.write(name, text.as_bytes());
        let folders = ["a #$", "b", "c"].map(|folder| project.path(folder));
        assert_eq!(stored_by(&project.compile("k; 1.cpp", "a2", |it| it.includes = folders.into()).unwrap()), value);
    }
}

#[test]
fn a_header_in_utf_16_is_read() {
    let header = "\u{feff}#include \"inner.h\" // 核\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let kernel = b"#include \"sub/wide.h\"\n__global__ void k(int* out) { *out = V; }";
    let project = Project::new(&[("k.cpp", kernel), ("sub/wide.h", &header), ("inner.h", b"#define V 4\r")]);
    assert_eq!(stored_by(&project.compile("k.cpp", "a2", |_| {}).unwrap()), 4);
}

#[test]
fn a_header_is_read_as_often_as_it_is_included() {
    let kernel =
        b"__global__ void k(int* out) { int sum = 0;\n#include \"terms.h\"\n#include \"terms.h\"\n*out = sum; }";
    let project = Project::new(&[("k.cpp", kernel), ("terms.h", b"// Not ASCENDC_TPL_ARGS_DECL(...).\nsum += 3;")]);
    assert_eq!(stored_by(&project.compile("k.cpp", "a2", |_| {}).unwrap()), 6);
}

#[test]
fn a_source_cannot_tell_that_headers_are_precompiled() {
    let kernel = "#include \"kernel_operator.h\"\n#include <vector>\n__global__ void k(int* out) { *out = SEEN; }";
    for name in ["ASCEND_IS_AIC", "_LIBCPP_VECTOR"] {
        assert_eq!(
            stored_by(&compile(&format!("#ifdef {name}\n#define SEEN 1\n#else\n#define SEEN 2\n#endif\n{kernel}"))),
            2
        );
    }
}

#[test]
fn type_macros_follow_the_buffers_unless_the_source_has_its_own() {
    let value = |before: &str, value: &str, element| {
        let source = format!("#include <stdint.h>\n{before}\n__global__ void k(int* out) {{ *out = {value}; }}");
        stored_by(&compile_with(&source, "a2", |it| it.tensor_types = vec![("x".into(), element)]).unwrap())
    };
    let by_condition = "#define IS(tensor, type) (ORIG_DTYPE_##tensor == type)\n#if IS(X, DT_INT16)\n#define V 1\n#else\n#define V 0\n#endif";
    let by_definition = "#ifdef DTYPE_X\n#define V sizeof(DTYPE_X)\n#endif";
    assert_eq!([I16, I64].map(|it| value("", "sizeof(DTYPE_X) + DT_INT8", it)), [4, 10]);
    assert_eq!([I16, I64].map(|it| value(by_condition, "V", it)), [1, 0]);
    assert_eq!(value(by_definition, "V", I64), 8);
    assert_eq!(value("#ifndef DTYPE_X\n#define DTYPE_X char\n#endif", "sizeof(DTYPE_X)", I64), 1);
    assert_eq!(
        value(
            "template <class DTYPE_X> int size = sizeof(DTYPE_X); enum { DT_FLOAT = 40 };",
            "size<char> + DT_FLOAT",
            I64
        ),
        41
    );
    let untyped = compile(&format!("{by_condition}\n__global__ void k() {{}}"));
    assert!(untyped.kernels[0].notes[0].contains("`ORIG_DTYPE_X`"));
}

#[test]
fn specialisations_on_a_pack_of_values_are_not_ambiguous() {
    let source = "#include <stddef.h>
        template <class T, T... values> struct List {};
        template <class L, size_t n> struct Count;
        template <class T, size_t n, size_t... Is> struct Count<List<T, Is...>, n> : Count<List<T, Is..., n>, n - 1> {};
        template <class T, size_t... Is> struct Count<List<T, Is...>, 0> { enum { value = sizeof...(Is) }; };
        __global__ void k(int* out) { *out = Count<List<size_t>, 3>::value; }";
    assert_eq!(stored_by(&compile(source)), 3);
}

#[test]
fn a_users_macro_does_not_reach_into_the_api() {
    let source = "#include \"kernel_operator.h\"\n__global__ void k(half a) { static_assert(T == 1); }";
    let image = compile_with(source, "a2", |request| request.defines = vec!["T".into()]).unwrap();
    assert_eq!(image.kernels[0].argument_bytes(), 2);
    assert!(matches!(compile_with("", "a2", |request| request.defines = vec!["1x".into()]), Err(Error::BadDefine(_))));
}

fn only_error(source: &str) -> sim_compile::Diagnostic {
    match compile_with(source, "vector-core", |_| {}) {
        Err(Error::Source(mut errors)) if errors.0.len() == 1 => errors.0.remove(0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn errors_point_at_the_users_line() {
    let syntax = only_error("\nint x = ;").to_string();
    assert!(syntax.ends_with("kernel.cpp:2:9: expected expression\n    2 | int x = ;\n      |         ^"), "{syntax}");
    for (source, line, words) in [
        ("#include <array>\n\nstd::array<void, 1> a;", 3, "void"),
        ("#include \"absent.h\"", 1, "'absent.h' file not found"),
        ("int Absent();\n__global__ void k() {\nAbsent(); }", 3, "`Absent()`, which is not defined"),
    ] {
        let Err(Error::Source(errors)) = compile_with(source, "a2", |_| {}) else { panic!("{source}") };
        let position = errors.0[0].position.as_ref().unwrap();
        assert!(position.file.ends_with("kernel.cpp") && position.line == line, "{errors}");
        assert!(errors.to_string().contains(words), "{errors}");
    }
}

#[test]
fn a_refusal_is_shown_without_the_errors_that_follow_from_it() {
    let error = only_error(
        "#include \"kernel_operator.h\"
        __global__ void k(AscendC::LocalTensor<__int128> x) {
            AscendC::Duplicate(x, 1, 8); }",
    );
    assert_eq!(error.message, "Duplicate does not support this data type on vector-core");
    assert_eq!((error.position.unwrap().line, error.notes.len()), (3, 0));
}
