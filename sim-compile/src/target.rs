//! What compiled code knows about a product.

use sim_core::product::{Feature, Product};
use sim_isa::image::Target;
use sim_isa::{CoreKind, Memory};

const SIZED_MEMORIES: [Memory; 7] =
    [Memory::Ub, Memory::L1, Memory::L0a, Memory::L0b, Memory::L0c, Memory::Bias, Memory::Fixpipe];

/// The facts of `product` that an image depends on.
pub fn target_of(product: &Product) -> Target {
    let features = Feature::ALL.iter().map(|&feature| (format!("HAS_{}", feature.name()), product.has(feature).into()));
    let sizes = SIZED_MEMORIES.map(|memory| (format!("{memory:?}_BYTES"), product.memory_bytes(memory).into()));
    let others = [
        ("EVENT_IDS", product.event_ids.value.into()),
        ("SPLIT_CORES", product.is_split().into()),
        ("SYSTEM_WORKSPACE_BYTES", product.host.system_workspace_bytes.value),
    ];
    let facts = features.chain(sizes).chain(others.map(|(name, value)| (name.to_owned(), value)));
    Target {
        product: product.name.clone(),
        npu_arch: product.npu_arch.value,
        facts: facts.map(|(name, value)| (format!("AICSIM_{}", name.to_uppercase()), value)).collect(),
    }
}

/// The text of `aicsim/product.h`.
pub(crate) fn product_header(product: &Product, kind: CoreKind) -> String {
    let mut text = format!("// Generated from the product.\n#pragma once\n#define AICSIM_PRODUCT {:?}\n", product.name);
    for (name, value) in target_of(product).facts {
        text += &format!("#define {name} {value}\n");
    }
    for (name, other) in [("CUBE", CoreKind::Cube), ("VECTOR", CoreKind::Vector), ("COUPLED", CoreKind::Coupled)] {
        text += &format!("#define AICSIM_CORE_{name} {}\n", u8::from(kind == other));
    }
    text
}
