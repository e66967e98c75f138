//! One description on several products.

use sim_core::product::Product;

use super::parallel::{Progress, in_parallel};
use crate::description::{Description, load_product};
use crate::error::Result;
use crate::run::Run;

/// What came of a run on one product.
#[non_exhaustive]
pub struct ProductRun<R> {
    /// The product, as the caller named it.
    pub name: String,
    /// The product itself, before any overrides.
    pub product: Product,
    /// What the caller kept of the run, or why the product cannot run it.
    pub result: Result<R>,
}

/// Runs `description` on each of `products`, which are names or files. `keep` gets each name with its run.
pub fn compare<R: Send>(
    description: &Description,
    products: &[String],
    progress: &dyn Progress,
    keep: impl Fn(&str, Run) -> Result<R> + Sync,
) -> Result<Vec<ProductRun<R>>> {
    let products = products.iter().map(|name| Ok((name, load_product(Some(name), &[])?)));
    Ok(in_parallel(&products.collect::<Result<Vec<_>>>()?, progress, |&(name, ref product)| {
        let description = Description { product: Some(name.clone()), ..description.clone() };
        let result = description.prepare(&|text| progress.message(text)).and_then(|it| keep(name, it.run(())?));
        ProductRun { name: name.clone(), product: product.clone(), result }
    }))
}
