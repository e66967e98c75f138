//! Headers, the cache and error messages.

use sim_compile::{Error, Request};

use crate::{Project, compile_with};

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
fn a_refusal_is_shown_alone() {
    let error = only_error(
        "#include \"aicsim/refuse.h\"
        template <class T> void Call() { AICSIM_REQUIRE(sizeof(T) == 0, \"Call\"); T::consequence(); }
        __global__ void k() { Call<int>(); }",
    );
    assert_eq!((error.message.as_str(), error.notes.len()), ("Call is not available on vector-core", 0));
}
