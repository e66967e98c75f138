//! `aicsim cc`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use sim_console::flags::{ProductFlags, TERMS, integer};
use sim_console::terminal;
use sim_launch::Build;
use sim_launch::data::{check_writable, write_whole};
use sim_report::build_notes;

use crate::flags::BuildFlags;

const EXAMPLES: &str = "\
Examples:
  aicsim cc kernels/add.cpp -o add.aic --product Ascend910B4
  aicsim cc kernels/add.cpp --disassemble";

/// Compile kernel source into an image, or list its kernels and instructions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Cc {
    /// Kernel source, an operator project's folder, or an image to list
    file: PathBuf,
    /// Write the image here
    #[arg(short, long, value_name = "IMAGE")]
    output: Option<PathBuf>,
    /// List the instructions, with their source lines
    #[arg(short = 'S', long)]
    disassemble: bool,
    /// Instantiate this template, as in `add<half>`
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Compile only the branches for this tiling key
    #[arg(long, value_name = "N", value_parser = integer::<u64>)]
    tiling_key: Option<u64>,
    /// An operator's host code, a file or folder; it runs natively, and gives the tiling structs and the first types
    #[arg(long, value_name = "FILE")]
    op_host: Vec<PathBuf>,
    #[command(flatten)]
    product: ProductFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Cc {
    pub fn execute(self) -> Result<ExitCode> {
        if let Some(output) = &self.output {
            check_writable(output)?;
            let is_source = output.canonicalize().is_ok_and(|it| self.file.canonicalize().is_ok_and(|file| file == it));
            ensure!(!is_source, "the image would replace its source, {}", output.display());
        }
        let mut build = Build::new(self.file);
        (build.op_host, build.is_for_loader) = (self.op_host, true);
        self.build.apply(&mut build);
        let entry = (self.kernel.as_deref(), self.tiling_key);
        let product = self.product.load()?;
        build.declare_operator(&product, entry, &terminal::message)?;
        let image = build.image(&product, entry, &terminal::message)?;
        if image.kernels.is_empty() {
            terminal::message("the image has no kernel; a template becomes one with --kernel, as in 'add<half>'");
        }
        image.kernels.iter().take(1).flat_map(|it| build_notes(it, TERMS)).for_each(|note| terminal::message(&note));
        if let Some(output) = &self.output {
            write_whole(output, &[&image.to_bytes()])?;
        }
        if self.disassemble {
            terminal::print(&sim_report::image::disassembly(&image))?;
        } else if self.output.is_none() {
            terminal::print(&sim_report::image::kernels(&image))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
