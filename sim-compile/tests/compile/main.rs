//! Compiles real source with the real toolchain.

mod arguments;
mod calls;
mod files;
mod host_code;
mod kernels;
mod options;

use std::fs;
use std::path::PathBuf;

use sim_compile::{Error, Request};
use sim_core::product::Product;
use sim_isa::image::Image;
use tempfile::TempDir;

/// A folder of source files.
struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn compile(&self, name: &str, product: &str, adjust: impl FnOnce(&mut Request)) -> Result<Image, Error> {
        let product = Product::named(product).unwrap();
        let mut request = Request::new(self.path(name), &product);
        adjust(&mut request);
        sim_compile::compile(&request, &|_| {})
    }
}

fn compile_with(text: &str, product: &str, adjust: impl FnOnce(&mut Request)) -> Result<Image, Error> {
    Project::new(&[("kernel.cpp", text.as_bytes())]).compile("kernel.cpp", product, adjust)
}

fn compile(text: &str) -> Image {
    compile_with(text, "a2", |_| {}).unwrap_or_else(|error| panic!("{error}"))
}

/// The `int` that the first kernel stores through its only parameter.
fn stored_by(image: &Image) -> i32 {
    i32::from_le_bytes(*arguments::run(image, &image.kernels[0].name, &mut [0; 8]).first_chunk().unwrap())
}
