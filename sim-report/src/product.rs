//! Lists of products and of their numbers.

use serde_json::{Value, json};
use sim_core::product::Product;

use super::json::SCHEMA;
use super::style::{core_kind, table};

/// One row for each product, and then its chips.
pub fn list(products: &[Product]) -> String {
    let row = |product: &Product| {
        let cores = product.cores.iter().map(|(&kind, core)| format!("{} {}", *core.count, core_kind(kind)));
        let cores = cores.collect::<Vec<_>>().join(" + ");
        vec![product.name.clone(), product.soc.clone(), cores, product.clock_mhz.to_string(), product.title.clone()]
    };
    let heading = ["product", "chip", "cores", "MHz", "series"].map(String::from).to_vec();
    let rows: Vec<_> = [heading].into_iter().chain(products.iter().map(row)).collect();
    let chips: Vec<_> = products.iter().map(|it| vec![it.name.clone(), it.chips().join(" ")]).collect();
    format!("{}\nA chip names a product too:\n{}", table(&rows), table(&chips))
}

/// Each number's path, value, provenance and source.
pub fn facts(product: &Product) -> String {
    let facts = product.facts().into_iter();
    let rows =
        facts.map(|(path, fact)| vec![path, fact.value.to_string(), format!("{:?}", fact.provenance), fact.note]);
    table(&rows.collect::<Vec<_>>())
}

/// The products, each with its numbers by path.
pub fn json(products: &[Product]) -> Value {
    let entry = |product: &Product| {
        let facts = product.facts().into_iter().map(|(path, fact)| {
            let provenance = format!("{:?}", fact.provenance).to_lowercase();
            (path, json!({"value": fact.value, "provenance": provenance, "note": fact.note}))
        });
        json!({
            "name": product.name, "title": product.title, "soc": product.soc, "aliases": product.aliases,
            "chips": product.chips(), "features": product.features, "dcache_policy": product.dcache.policy, "facts": facts.collect::<Value>(),
        })
    };
    json!({"schema": SCHEMA, "products": products.iter().map(entry).collect::<Value>()})
}
