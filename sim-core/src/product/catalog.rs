//! The products built into the binary.

use std::path::Path;
use std::sync::LazyLock;

use super::document::Document;
use super::{Product, ProductError};
use crate::input::{parse_ron, unknown};

/// A base comes before the products that build on it.
const FILES: [&str; 6] = [
    include_str!("../../configs/a2.ron"),
    include_str!("../../configs/a3.ron"),
    include_str!("../../configs/200i-500.ron"),
    include_str!("../../configs/inference.ron"),
    include_str!("../../configs/vector-core.ron"),
    include_str!("../../configs/training.ron"),
];

struct Entry {
    product: Product,
    document: Document,
}

static CATALOG: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for text in FILES {
        let document: Document = parse_ron(text).expect("built-in products parse");
        let product = document.product(|base| find(&entries, base)).expect("built-in products are valid");
        entries.push(Entry { product, document });
    }
    entries
});

impl Entry {
    fn is_called(&self, name: &str) -> bool {
        self.product.aliases.iter().chain([&self.product.name]).any(|known| known.eq_ignore_ascii_case(name))
    }

    /// A chip's own name belongs to the first product that lists it; the others put their name in front.
    fn chip_name(&self, entries: &[Entry], chip: &str) -> String {
        let first = entries.iter().find(|entry| entry.document.chips.contains_key(chip));
        if first.is_some_and(|first| first.product.name == self.product.name) {
            chip.to_owned()
        } else {
            format!("{}/{chip}", self.product.name)
        }
    }

    fn chip_names(&self, entries: &[Entry]) -> Vec<String> {
        self.document.chips.keys().map(|chip| self.chip_name(entries, chip)).collect()
    }
}

fn find(entries: &[Entry], wanted: &str) -> Result<Product, ProductError> {
    for entry in entries {
        if entry.is_called(wanted) {
            return Ok(entry.product.clone());
        }
        for (chip, changes) in &entry.document.chips {
            let name = entry.chip_name(entries, chip);
            if name.eq_ignore_ascii_case(wanted) || name.eq_ignore_ascii_case(&format!("Ascend{wanted}")) {
                return Product { name, soc: chip.clone(), aliases: Vec::new(), ..entry.product.clone() }
                    .changed(changes);
            }
        }
    }
    let products = entries.iter().map(|entry| entry.product.name.clone());
    let known = products.chain(entries.iter().flat_map(|entry| entry.chip_names(entries)));
    Err(ProductError::Unknown(unknown("product", wanted, known) + " (`aicsim products` lists them)"))
}

impl Product {
    /// The built-in products, each as its default chip.
    pub fn built_in() -> Vec<Self> {
        CATALOG.iter().map(|entry| entry.product.clone()).collect()
    }

    /// The built-in product or chip with this name, in any case.
    pub fn named(name: &str) -> Result<Self, ProductError> {
        find(&CATALOG, name.trim())
    }

    /// A built-in product or chip or, failing that, a product file.
    pub fn resolve(name_or_path: &str) -> Result<Self, ProductError> {
        let path = Path::new(name_or_path);
        let is_file = path.is_file() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"));
        Self::named(name_or_path).or_else(|error| if is_file { Self::load(path) } else { Err(error) })
    }

    /// The names of this built-in product's chips, as [`Product::named`] takes them.
    pub fn chips(&self) -> Vec<String> {
        CATALOG
            .iter()
            .filter(|entry| entry.is_called(&self.name))
            .flat_map(|entry| entry.chip_names(&CATALOG))
            .collect()
    }
}
