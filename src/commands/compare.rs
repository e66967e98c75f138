//! `aicsim compare`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;
use sim_core::product::Product;

use super::console::{self, Tally};
use crate::export::ExportFlags;
use crate::launch::{Description, LaunchFlags};
use crate::render::json::SCHEMA;
use crate::{render, study};

const EXAMPLES: &str = "\
Examples:
  aicsim compare kernels/add.ron
  aicsim compare kernels/add.ron --products a2,Ascend910B4,inference --html compare.html

--timeline t.json writes t.PRODUCT.json for each product, and --msprof DIR writes DIR/PRODUCT.";

/// Run a kernel on several products, and put the results side by side
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("product", |product| product.hide(true)))]
pub struct Compare {
    /// Print the result as one JSON document
    #[arg(long)]
    json: bool,
    /// Products, chips or RON files [default: all six products]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    products: Vec<String>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    exports: ExportFlags,
}

/// The description that a study varies. It saves no buffer, since its runs would overwrite each other's.
pub(super) fn describe_study(launch: &LaunchFlags) -> Result<Description> {
    let mut description = launch.describe()?;
    for (name, _) in description.outputs.save.drain(..) {
        console::message(&format!("`{name}` is not saved, since there are several runs; use `aicsim run`"));
    }
    Ok(description)
}

impl Compare {
    pub fn execute(self) -> Result<ExitCode> {
        ensure!(self.launch.product_name().is_none(), "compare takes --products A,B instead of --product");
        let description = describe_study(&self.launch)?;
        self.exports.check()?;
        let mut names = self.products;
        if names.is_empty() {
            names = Product::built_in().into_iter().map(|product| product.name).collect();
        }
        let products = names.iter().map(|name| Product::resolve(name)).collect::<Result<Vec<_>, _>>()?;
        let tally = Tally::new(names.len(), "products");
        let runs = study::in_parallel(names.len(), &|index| {
            let (name, mut description) = (&names[index], description.clone());
            description.product = Some(name.clone());
            let prepared = description.prepare(&console::message);
            let report = prepared.and_then(|it| study::report(it, &self.exports.for_run(name), &console::message));
            tally.count();
            study::entry(json!({"product": name, "calibrated": products[index].is_calibrated()}), report)
        });
        drop(tally);
        let status = study::status(&runs);
        let fastest = study::fastest(&runs).map(|run| &run["product"]);
        let document = json!({"schema": SCHEMA, "fastest": fastest, "runs": runs});
        let written = self.exports.page.write("compare", &self.launch.file.display().to_string(), || document.clone());
        if self.json { console::print_json(&document) } else { console::print(&render::study::comparison(&document)) }?;
        written.map(|()| ExitCode::from(status))
    }
}
