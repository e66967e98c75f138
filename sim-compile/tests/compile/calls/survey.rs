//! Compiles every sample for every type on every product.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use sim_core::product::Product;
use sim_isa::CoreKind;

use super::ir::{Module, Verdict};
use super::{read, words};

pub const PRODUCTS: [&str; 6] = ["a2", "a3", "200i-500", "inference", "vector-core", "training"];
pub const TYPES: [&str; 12] = [
    "half",
    "bfloat16_t",
    "float",
    "int4b_t",
    "int8_t",
    "uint8_t",
    "int16_t",
    "uint16_t",
    "int32_t",
    "uint32_t",
    "int64_t",
    "uint64_t",
];
/// For the samples marked with `*`.
const CUBE_TYPES: [&str; 6] = ["half", "bfloat16_t", "float", "int4b_t", "int8_t", "int32_t"];
const CUBE_SECTION: &str = "The cube";

/// One form of one call.
pub struct Sample {
    pub section: &'static str,
    pub name: &'static str,
    pub form: &'static str,
    code: String,
    is_fragile: bool,
    /// Each has no type, T, or U and T.
    pub choices: Vec<Vec<&'static str>>,
}

pub fn samples() -> Vec<Sample> {
    let (mut samples, mut section) = (Vec::new(), "");
    for line in read("sim-compile/tests/compile/calls/samples.txt")
        .leak()
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        let Some((names, form, code)) = line.splitn(3, '|').map(str::trim).collect_tuple() else {
            section = line.strip_prefix("# ").expect("a heading or a sample");
            continue;
        };
        let uses = |parameter: &str| words(code).contains(&parameter);
        let types = if form.starts_with('*') { &CUBE_TYPES[..] } else { &TYPES };
        let parameters = ["U", "T"].into_iter().filter(|parameter| uses(parameter));
        let choices = parameters.map(|_| types.iter().copied()).multi_cartesian_product().collect_vec();
        for name in names.split(' ') {
            let (is_fragile, code) = (form.starts_with('!'), code.replace('@', name));
            let form = form.trim_start_matches(['*', '!']);
            samples.push(Sample { section, name, form, code, is_fragile, choices: choices.clone() });
        }
    }
    samples
}

fn core_for(sample: &Sample, product: &Product) -> CoreKind {
    if sample.section == CUBE_SECTION && product.is_split() { CoreKind::Cube } else { product.vector_kind() }
}

/// The verdicts on the choices of each of `samples`, which are all for one kind of core.
fn try_on(samples: &[&Sample], product: &Product) -> Vec<Vec<Verdict>> {
    let (kind, mut ill_formed) = (core_for(samples[0], product), BTreeSet::new());
    let ir = loop {
        let mut source = read("sim-compile/tests/compile/calls/operands.h");
        for (number, sample) in samples.iter().enumerate() {
            source += &format!("#line 1 \"{}\"\n", sample.name);
            source += &format!("template <class U, class T> void Sample{number}() {{ {}; }}\n", sample.code);
            for (choice, types) in sample.choices.iter().enumerate() {
                let name = format!("use_{number}_{choice}");
                let (u, t) = (types.first().unwrap_or(&"void"), types.last().unwrap_or(&"void"));
                if !ill_formed.contains(&name) {
                    source +=
                        &format!("#line 1 \"{name}\"\nextern \"C\" void {name}() {{ Sample{number}<{u}, {t}>(); }}\n");
                }
            }
        }
        // A type that a call refuses may also make its body ill-formed. Clang then names the use that led there.
        match sim_compile::front_end(&source, product, kind).unwrap() {
            Ok(ir) => break ir,
            Err(errors) => {
                let before = ill_formed.len();
                let files = errors.lines().filter_map(|line| line.split(':').next());
                ill_formed.extend(files.filter(|file| file.starts_with("use_")).map(str::to_owned));
                assert!(ill_formed.len() > before, "{errors}");
            }
        }
    };
    let names = samples
        .iter()
        .enumerate()
        .map(|(number, sample)| (0..sample.choices.len()).map(|choice| format!("use_{number}_{choice}")).collect_vec());
    let (names, mut module) = (names.collect_vec(), Module::new(&ir));
    let mut verdicts = Vec::new();
    for names in &names {
        let refused = || Verdict { is_refused: true, ..Verdict::default() };
        let each = names.iter().map(|it| if ill_formed.contains(it) { refused() } else { module.verdict(it).clone() });
        verdicts.push(each.collect());
    }
    verdicts
}

/// The verdicts, by product, sample and choice.
pub fn survey(samples: &[Sample]) -> Vec<Vec<Vec<Verdict>>> {
    // Products that the headers cannot tell apart are compiled once, under a name such as a2/a3.
    let traits = |name: &&str| {
        let product = Product::named(name).unwrap();
        (product.target().facts, product.cores.keys().map(|&kind| product.predefined_macros(kind)).collect_vec())
    };
    let families =
        PRODUCTS.into_iter().chunk_by(traits).into_iter().map(|(_, names)| names.collect_vec()).collect_vec();
    let on = |names: Vec<&str>| {
        let mut product = Product::named(names[0]).unwrap();
        product.name = names.join("/");
        let unit_of = |&number: &usize| (core_for(&samples[number], &product), samples[number].is_fragile);
        let units = (0..samples.len()).into_group_map_by(unit_of);
        let compile = |numbers: &Vec<usize>| {
            let verdicts = try_on(&numbers.iter().map(|&number| &samples[number]).collect_vec(), &product);
            numbers.clone().into_iter().zip(verdicts)
        };
        let verdicts: BTreeMap<_, _> = units.par_iter().flat_map_iter(|(_, numbers)| compile(numbers)).collect();
        vec![verdicts.into_values().collect(); names.len()]
    };
    families.into_par_iter().flat_map_iter(on).collect()
}
