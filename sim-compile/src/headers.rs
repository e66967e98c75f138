//! Our C++ headers, which the binary carries and unpacks into the cache.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::{env, io};

use sim_core::product::Product;
use sim_isa::CoreKind;
use walkdir::WalkDir;

use crate::cache::{self, Section};
use crate::paths::read;
use crate::syntax::directives::Directives;
use crate::{Error, header_names};

/// Paths from the crate's folder, with their contents.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));
const DEVICE: &str = "include";
const HOST: &str = "include-host";
const OUTLINES: &str = "outlines";
const VERSIONS: Section = Section("headers", 8);

/// Our headers for one product, in the cache.
#[derive(Clone)]
pub(crate) struct Headers {
    root: PathBuf,
    /// The product's own folder in `root`.
    product: PathBuf,
    /// By their paths in `root`.
    files: BTreeMap<PathBuf, Cow<'static, [u8]>>,
}

impl Headers {
    /// Writes those that are missing or damaged.
    pub fn unpack(product: &Product) -> Result<Self, Error> {
        let mut headers = Self::gather(product)?;
        headers.root = VERSIONS.place(headers.root.display().to_string())?;
        let outline = |(path, text): (&PathBuf, &Cow<[u8]>)| {
            Some((Path::new(OUTLINES).join(path.strip_prefix(DEVICE).ok()?), directives_of(text).into()))
        };
        headers.files.extend(Vec::from_iter(headers.files.iter().filter_map(outline)));
        headers.files.iter().try_for_each(|(path, text)| cache::store(&headers.root.join(path), text))?;
        Ok(headers)
    }

    /// A name that changes whenever any header does, wherever they are kept.
    pub fn version(product: &Product) -> Result<String, Error> {
        Self::gather(product).map(|headers| cache::key((headers.root, headers.product)))
    }

    /// The folder of `kernel_operator.h`.
    pub fn device(&self) -> PathBuf {
        self.root.join(DEVICE)
    }

    /// The same headers with only their directives. The preprocessor reads them ten times faster, and gives the same
    /// text for the user's code.
    pub fn outlines(&self) -> PathBuf {
        self.root.join(OUTLINES)
    }

    /// The folder of the headers for host code.
    pub fn host(&self) -> PathBuf {
        self.root.join(HOST)
    }

    /// The folder of `aicsim/product.h` for cores of `kind`.
    pub fn generated(&self, kind: CoreKind) -> PathBuf {
        self.root.join(&self.product).join(format!("{kind:?}"))
    }

    /// Works out their contents, with a `root` that is only a name, and writes nothing.
    fn gather(product: &Product) -> Result<Self, Error> {
        let mut files: BTreeMap<_, _> = EMBEDDED.iter().map(|&(path, text)| (path.into(), Cow::from(text))).collect();
        if let Some(device) = env::var_os("AICSIM_INCLUDE").filter(|path| !path.is_empty()).map(PathBuf::from) {
            let host = device.with_file_name(HOST);
            for (folder, name) in [(device, DEVICE)].into_iter().chain(host.is_dir().then_some((host, HOST))) {
                files.retain(|path: &PathBuf, _| !path.starts_with(name));
                for entry in WalkDir::new(&folder).follow_links(true) {
                    let path = entry.map_err(io::Error::from).map_err(Error::io("read", &folder))?.into_path();
                    if let Some(below) = path.strip_prefix(&folder).ok().filter(|_| !path.is_dir()) {
                        files.insert(Path::new(name).join(below), read(&path)?.into());
                    }
                }
            }
        }
        let intrinsics = sim_isa::table::intrinsics_header().into_bytes();
        files.insert(Path::new(DEVICE).join("aicsim/intrinsics.h"), intrinsics.into());
        for (name, text) in header_names::forwarders() {
            files.entry(Path::new(HOST).join(name)).or_insert(text.into_bytes().into());
        }
        let root = cache::key(&files).into();

        let kinds = [CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled];
        let texts = kinds.map(|kind| (product_header(product, kind), product.predefined_macros(kind)));
        let product = PathBuf::from(cache::key(&texts));
        for (kind, (text, _)) in kinds.into_iter().zip(texts) {
            files.insert(product.join(format!("{kind:?}/aicsim/product.h")), text.into_bytes().into());
        }
        Ok(Self { root, product, files })
    }

    /// The names by which programs include the device headers.
    pub fn public_device_headers(&self) -> impl Iterator<Item = &Path> {
        self.files.keys().filter_map(|path| path.strip_prefix(DEVICE).ok()).filter(|name| !name.starts_with("aicsim"))
    }

    /// The name and text of each header for host code, as `product` has them.
    pub fn for_host(product: &Product) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
        let headers = Self::gather(product)?;
        let folders = [HOST.into(), headers.product.join(format!("{:?}", CoreKind::Vector))];
        let name = |path: &Path| folders.iter().find_map(|folder| Some(path.strip_prefix(folder).ok()?.to_owned()));
        Ok(headers.files.iter().filter_map(|(path, text)| Some((name(path)?, text.to_vec()))).collect())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The macros that the device headers test, such as `NDEBUG`.
    pub fn tested_macros(&self) -> HashSet<String> {
        let texts = self.files.iter().filter(|(path, _)| path.starts_with(OUTLINES));
        texts.flat_map(|(_, text)| Directives::of(text).tested).collect()
    }
}

/// The directives in one of our headers, where no other line starts with `#`.
fn directives_of(text: &[u8]) -> Vec<u8> {
    let mut is_continued = false;
    let lines = text.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        let is_directive = is_continued || line.trim_ascii_start().starts_with(b"#");
        is_continued = is_directive && line.trim_ascii_end().ends_with(b"\\");
        is_directive
    });
    Vec::from_iter(lines).concat()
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
