use sim_isa::{CoreKind, Memory};

use super::{Feature, Product, Provenance};

fn a2() -> Product {
    Product::named("a2").unwrap()
}

fn refusal(text: &str) -> String {
    Product::from_ron(text, "mine.ron").unwrap_err().to_string()
}

#[test]
fn every_product_and_chip_prints_as_a_file_that_loads_back() {
    let names = Product::built_in().into_iter().flat_map(|product| product.chips().into_iter().chain([product.name]));
    for name in names {
        let product = Product::named(&name.to_uppercase()).unwrap();
        assert_eq!(product.name, name);
        assert_eq!(Product::from_ron(&product.to_ron().replace('\n', "\r\n"), "printed").unwrap(), product);
    }
}

#[test]
fn every_number_has_a_path_and_a_note() {
    for product in Product::built_in() {
        let text = product.to_ron();
        let written = ["Documented(", "Measured(", "Fitted(", "Assumed("].map(|tag| text.matches(tag).count());
        assert_eq!(product.facts().len(), written.iter().sum::<usize>(), "{}", product.name);
        assert!(product.facts().iter().all(|(_, fact)| !fact.note.is_empty()));
    }
}

#[test]
fn paths_join_memories_that_the_product_has() {
    for product in Product::built_in() {
        for memory in product.paths.iter().flat_map(|path| [path.from, path.to]) {
            assert!(memory == Memory::Gm || product.memory_bytes(memory) > 0, "{} {memory:?}", product.name);
        }
    }
}

#[test]
fn a_chip_changes_only_what_it_states() {
    let chip = Product::named("910b4").unwrap();
    assert_eq!((chip.soc.as_str(), *chip.cores[&CoreKind::Vector].count, *chip.clock_mhz), ("Ascend910B4", 40, 1650.0));
    assert_eq!(chip.vector, a2().vector);
    assert_eq!(*Product::named("vector-core/Ascend310P1").unwrap().cores[&CoreKind::Vector].count, 8);
}

#[test]
fn numbers_borrowed_from_another_architecture_are_assumed() {
    let provenance = |name| Product::named(name).unwrap().sync.counter_limit.provenance;
    assert_eq!((provenance("a3"), provenance("training")), (Provenance::Documented, Provenance::Assumed));
    assert!(Product::named("training").unwrap().assumed_timing().0 > a2().assumed_timing().0);
}

#[test]
fn overrides_are_checked_together() {
    let changes = [("cores.cube.count", "4"), ("cores.vector.count", "0x8"), ("features.flush", "false")];
    let small = a2().with(changes).unwrap();
    assert_eq!(*small.cores[&CoreKind::Vector].count, 8);
    assert!(!small.has(Feature::Flush));
}

#[test]
fn impossible_overrides_name_their_field() {
    for (path, value, expected) in [
        ("dcache.line_bytes", "0", "`dcache.line_bytes` is 0, but must be from 8 to 512"),
        ("dcache.line_bytes", "48", "power of two"),
        ("dcache.line_bites", "64", "did you mean `dcache.line_bytes`?"),
        ("dcache.ways", "2.5", "whole number"),
        ("memory.gb_per_s", "-1", "`memory.gb_per_s` is -1"),
        ("clock_mhz", "nan", "`clock_mhz` is NaN"),
        ("clock_mhz", "fast", "must be a number"),
        ("cores.vector.count", "47", "once or twice"),
        ("l2.bytes", "0x10000000000", "the limit is"),
        ("features.flsh", "true", "did you mean `flush`?"),
    ] {
        let message = a2().with([(path, value)]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_bad_value_in_a_file_is_reported_at_its_line() {
    let mut product = a2();
    product.l2.line_bytes.value = 777;
    let mut slow = a2();
    slow.paths[4].issue_cycles.value = 7_777_777;
    for (text, needle) in [(product.to_ron(), "(777,"), (slow.to_ron(), "(7777777,")] {
        let line = text.lines().position(|line| line.contains(needle)).unwrap() + 1;
        assert!(refusal(&text).starts_with(&format!("mine.ron:{line}: `")), "{}", refusal(&text));
    }
}

#[test]
fn malformed_files_are_refused_with_the_cause() {
    for (text, expected) in [
        ("(format: 2, name: \"x\", base: \"a2\")", "mine.ron:1: `format` is 2"),
        ("(format: 1, name: \"x\",\nbase: \"a9\")", "mine.ron:2: unknown product `a9`; did you mean `a2`?"),
        ("(format: 1, name: \"x\",\nclock_mzh: 1)", "mine.ron:2: unknown field `clock_mzh`; did you mean `clock_mhz`?"),
        ("(format: 1, name: \"x\")", "`title` is missing"),
        ("(format: 1, name: \"x\\\"\", base: \"a2\")", "`name` must be"),
        (&"(".repeat(100_000), "mine.ron:1"),
    ] {
        assert!(refusal(text).contains(expected), "{}", refusal(text));
    }
}
