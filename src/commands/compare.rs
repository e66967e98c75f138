//! `aicsim compare`.

use std::process::ExitCode;

use anyhow::Result;
use sim_console::flags::ExportFlags;
use sim_console::terminal::{self, Tally};
use sim_core::product::Product;
use sim_report::study::Comparison;

use super::study;
use crate::flags::LaunchFlags;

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

impl Compare {
    pub fn execute(self) -> Result<ExitCode> {
        let (mut description, exports) = (self.launch.describe_study()?, self.exports.exports()?);
        description.recorded_events = exports.for_run("").events();
        let mut names = self.products;
        if names.is_empty() {
            names = Product::built_in().into_iter().map(|product| product.name).collect();
        }
        let keep = |name: &str, run| study::keep(&run, &exports.for_run(name));
        let runs = sim_launch::study::compare(&description, &names, &Tally::new(names.len(), "products"), keep)?;
        let comparison = Comparison::new(runs);
        let title = self.launch.file.display().to_string();
        let written = exports.write_page("compare", &title, || serde_json::json!(comparison));
        if self.json { terminal::print_json(&comparison) } else { terminal::print(&comparison.text()) }?;
        written.map(|()| study::status(comparison.verdict()))
    }
}
