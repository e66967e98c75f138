use proptest::prelude::*;

use super::*;

/// `text` with `A();` before the statement that calls `here`, and `B();` after it.
fn surrounded(text: &[u8]) -> Vec<u8> {
    let source = SourceText::new(text).unwrap();
    let statements = source.statements_at(source.find(&["here"]).next().unwrap());
    source.saved_after(source.surround(statements.last().unwrap(), &["A();".into()], &["B();".into()]))
}

#[test]
fn lines_follow_the_layout_around_them() {
    for (body, expected) in [
        (
            "\tx();\n\t// why\n\there(1,\n\t  2); // so\n",
            "\tx();\n\tA();\n\t// why\n\there(1,\n\t  2); // so\n\tB();\n",
        ),
        (
            "  if (a)\n    here();\n  else\n    y();\n",
            "  if (a) {\n    A();\n    here();\n    B();\n  }\n  else\n    y();\n",
        ),
        ("  for (;;) here(); // so\n", "  for (;;) { A(); here(); B(); } // so\n"),
        ("  switch (a) { case K::L: here(); break; }\n", "  switch (a) { case K::L: A(); here(); B(); break; }\n"),
        ("  if ASCEND_IS_AIV {\n    here();\n  }\n", "  if ASCEND_IS_AIV {\n    A();\n    here();\n    B();\n  }\n"),
        ("  auto f = [&] {\n    here();\n  };\n", "  auto f = [&] {\n    A();\n    here();\n    B();\n  };\n"),
        (
            "#if X\n#pragma unroll\n  while (here()) {}\n#endif\n",
            "#if X\n  A();\n#pragma unroll\n  while (here()) {}\n  B();\n#endif\n",
        ),
    ] {
        let file = |body| format!("namespace n {{\nstruct S {{ int a{{0}}; void f() const\n{{\n{body}}}\n}};\n}}\n");
        assert_eq!(String::from_utf8(surrounded(file(body).as_bytes())).unwrap(), file(expected));
    }
}

#[test]
fn a_file_stays_as_it_was_saved() {
    let (before, after) =
        ("// 核\nvoid f()\n{\n    here();\n}", "// 核\nvoid f()\n{\n    A();\n    here();\n    B();\n}");
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| Vec::from_iter(text.split('核').map(str::as_bytes)).join(&b"\xd5\x5c"[..]),
    ];
    for save in ways {
        assert_eq!(surrounded(&save(before)), save(after));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 2048, ..Default::default() })]
    #[test]
    fn no_text_loses_a_token(text in r"f\(\)\{(if |else |do |for|case |x|//|/\*|\*/|#|[(){};:\n\r ]){0,24}\}") {
        let source = SourceText::new(text.as_bytes()).unwrap();
        for statement in (0..source.tokens()).flat_map(|token| source.statements_at(token)) {
            let edited = source.saved_after(source.surround(&statement, &["A();".into()], &["B();".into()]));
            let mut rest = edited.iter();
            prop_assert!(text.bytes().all(|byte| rest.any(|&it| it == byte)));
        }
    }
}
