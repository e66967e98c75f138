//! Our C++ headers, which the binary carries and unpacks into the cache.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, fs};

use sim_core::product::Product;
use sim_isa::CoreKind;

use crate::syntax::directives::Directives;
use crate::{Error, cache, cache_folder, header_names};

/// Paths from the crate's folder, with their contents.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));
const DEVICE: &str = "include";
const HOST: &str = "include-host";
/// How many versions of the headers the cache keeps.
const KEPT_VERSIONS: usize = 8;

/// Our headers for one product, in the cache.
pub struct Headers {
    root: PathBuf,
    /// The product's own folder in `root`.
    product: PathBuf,
    /// By their paths in `root`.
    files: BTreeMap<PathBuf, Cow<'static, [u8]>>,
}

impl Headers {
    /// Writes those that are missing or damaged.
    pub fn unpack(product: &Product) -> Result<Self, Error> {
        let headers = Self::gather(product)?;
        headers.write()?;
        Ok(headers)
    }

    /// The folder of `kernel_operator.h`.
    pub fn device(&self) -> PathBuf {
        self.root.join(DEVICE)
    }

    /// The folder of the headers for host code.
    pub fn host(&self) -> PathBuf {
        self.root.join(HOST)
    }

    /// The folder of `aicsim/product.h` for cores of `kind`. Its path changes whenever any header does.
    pub fn generated(&self, kind: CoreKind) -> PathBuf {
        self.root.join(&self.product).join(format!("{kind:?}"))
    }

    /// Works out their contents and places, and writes nothing.
    pub(crate) fn gather(product: &Product) -> Result<Self, Error> {
        let mut files: BTreeMap<_, _> = EMBEDDED.iter().map(|&(path, text)| (path.into(), Cow::from(text))).collect();
        if let Some(device) = env::var_os("AICSIM_INCLUDE").filter(|path| !path.is_empty()).map(PathBuf::from) {
            let host = device.with_file_name(HOST);
            for (folder, name) in
                [Some((&device, DEVICE)), host.is_dir().then_some((&host, HOST))].into_iter().flatten()
            {
                files.retain(|path: &PathBuf, _| !path.starts_with(name));
                read_tree(folder, Path::new(name), &mut files)?;
            }
        }
        let intrinsics = sim_isa::table::intrinsics_header().into_bytes();
        files.insert(Path::new(DEVICE).join("aicsim/intrinsics.h"), intrinsics.into());
        for (name, text) in header_names::forwarders() {
            files.entry(Path::new(HOST).join(name)).or_insert(text.into_bytes().into());
        }
        let root = cache_folder()?.join("headers").join(cache::key(&files));

        let kinds = [CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled];
        let texts = kinds.map(|kind| (product_header(product, kind), product.predefined_macros(kind)));
        let product = PathBuf::from(cache::key(&texts));
        for (kind, (text, _)) in kinds.into_iter().zip(texts) {
            files.insert(product.join(format!("{kind:?}/aicsim/product.h")), text.into_bytes().into());
        }
        Ok(Self { root, product, files })
    }

    pub(crate) fn write(&self) -> Result<(), Error> {
        for (path, text) in &self.files {
            cache::store(&self.root.join(path), text)?;
        }
        cache::touch(&self.root);
        cache::prune(self.root.parent().unwrap_or(&self.root), KEPT_VERSIONS);
        Ok(())
    }

    /// The names by which programs include the device headers.
    pub(crate) fn public_device_headers(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().filter_map(|path| path.strip_prefix(DEVICE).ok()).filter(|name| !name.starts_with("aicsim"))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The macros that the device headers test, such as `NDEBUG`.
    pub(crate) fn tested_macros(&self) -> HashSet<String> {
        let texts = self.files.iter().filter(|(path, _)| path.starts_with(DEVICE));
        texts.flat_map(|(_, text)| Directives::of(text).tested).collect()
    }
}

fn read_tree(folder: &Path, name: &Path, files: &mut BTreeMap<PathBuf, Cow<[u8]>>) -> Result<(), Error> {
    for entry in fs::read_dir(folder).map_err(Error::io("read", folder))?.flatten() {
        let (path, name) = (entry.path(), name.join(entry.file_name()));
        if path.is_dir() {
            read_tree(&path, &name, files)?;
        } else {
            files.insert(name, fs::read(&path).map_err(Error::io("read", &path))?.into());
        }
    }
    Ok(())
}

/// The text of `aicsim/product.h`.
fn product_header(product: &Product, kind: CoreKind) -> String {
    let mut text = format!("// Generated from the product.\n#pragma once\n#define AICSIM_PRODUCT {:?}\n", product.name);
    for (name, value) in product.target().facts {
        text += &format!("#define {name} {value}\n");
    }
    for (name, other) in [("CUBE", CoreKind::Cube), ("VECTOR", CoreKind::Vector), ("COUPLED", CoreKind::Coupled)] {
        text += &format!("#define AICSIM_CORE_{name} {}\n", u8::from(kind == other));
    }
    text
}
