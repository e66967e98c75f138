//! `aicsim products`.

use std::process::ExitCode;

use anyhow::Result;
use sim_console::flags::{ProductFlags, assignment};
use sim_console::terminal;
use sim_core::product::Product;

const EXAMPLES: &str = "\
Examples:
  aicsim products
  aicsim products a2 --facts
  aicsim products Ascend910B4 --set clock_mhz=1500 > mine.ron";

/// List the products, or print one as a file that --product accepts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Products {
    /// A product, a chip or a product file
    name: Option<String>,
    /// Override a number first
    #[arg(long = "set", value_name = "PATH=VALUE", value_parser = assignment, requires = "name")]
    overrides: Vec<(String, String)>,
    /// List each number's path, value and source
    #[arg(long, requires = "name", conflicts_with = "json")]
    facts: bool,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

impl Products {
    pub fn execute(self) -> Result<ExitCode> {
        let named = self.name.map(|name| ProductFlags { product: Some(name), overrides: self.overrides }.load());
        match named.transpose()? {
            Some(product) if self.json => terminal::print_json(&sim_report::product::json(&[product])),
            Some(product) if self.facts => terminal::print(&sim_report::product::facts(&product)),
            Some(product) => terminal::print(&product.to_ron()),
            None if self.json => terminal::print_json(&sim_report::product::json(&Product::built_in())),
            None => terminal::print(&sim_report::product::list(&Product::built_in())),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
