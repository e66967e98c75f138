//! The header through which device code learns about its product.

use sim_core::product::Product;
use sim_isa::CoreKind;

/// The text of `aicsim/product.h`.
pub(crate) fn product_header(product: &Product, kind: CoreKind) -> String {
    let mut text = format!("// Generated from the product.\n#pragma once\n#define AICSIM_PRODUCT {:?}\n", product.name);
    for (name, value) in product.target().facts {
        text += &format!("#define {name} {value}\n");
    }
    for (name, other) in [("CUBE", CoreKind::Cube), ("VECTOR", CoreKind::Vector), ("COUPLED", CoreKind::Coupled)] {
        text += &format!("#define AICSIM_CORE_{name} {}\n", u8::from(kind == other));
    }
    text
}
