//! `aicsim products`.

use std::process::ExitCode;

use anyhow::Result;
use sim_core::product::Product;

use super::console;
use crate::launch::{ProductFlags, assignment};
use crate::render;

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
            Some(product) if self.json => console::print_json(&render::product::json(&[product])),
            Some(product) if self.facts => console::print(&render::product::facts(&product)),
            Some(product) => console::print(&product.to_ron()),
            None if self.json => console::print_json(&render::product::json(&Product::built_in())),
            None => console::print(&render::product::list(&Product::built_in())),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
