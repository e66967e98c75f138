//! Device code that is linked across files. An object file only records how to compile it, and the link does that.

use std::path::{self, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sim_core::product::Product;

use super::{HostCompiler, KernelOptions, embed};
use crate::paths::read;
use crate::{Error, Request};

/// Stands before a record, which ends with a zero byte.
const MARK: &str = "aicsim-relocatable-1:";

#[derive(Serialize, Deserialize)]
pub(super) struct Relocatable {
    source: PathBuf,
    defines: Vec<String>,
    includes: Vec<PathBuf>,
    options: KernelOptions,
    /// The image that its stubs launch from, if it has kernels.
    symbol: Option<String>,
    /// Changes the object file with its source, so that a build system links again.
    digest: String,
}

impl Relocatable {
    pub fn new(
        request: &Request,
        options: KernelOptions,
        symbol: Option<String>,
        digest: String,
    ) -> Result<Self, Error> {
        let absolute = |path: &PathBuf| path::absolute(path).map_err(Error::io("find", path));
        let (source, includes) = (absolute(&request.source)?, request.includes.iter().map(absolute).try_collect()?);
        Ok(Self { source, defines: request.defines.clone(), includes, options, symbol, digest })
    }

    /// C++ that puts it into an object file.
    pub fn source(&self) -> String {
        let record = MARK.to_owned() + &serde_json::to_string(self).unwrap_or_default();
        format!("__attribute__((used)) static const char record[] = \"\\{:o}\";\n", record.bytes().format("\\"))
    }

    fn all_in(object: &[u8]) -> impl Iterator<Item = Self> {
        let starts = object.windows(MARK.len()).positions(|window| window == MARK.as_bytes());
        starts.filter_map(|at| serde_json::from_slice(object[at + MARK.len()..].split(|&byte| byte == 0).next()?).ok())
    }

    fn request<'a>(&self, product: &'a Product) -> Request<'a> {
        Request {
            defines: self.defines.clone(),
            includes: self.includes.clone(),
            ..Request::new(&self.source, product)
        }
    }
}

/// Compiles the relocatable device code in the object files and archives among `files`. Gives the objects that hold it.
pub fn link_device_code(
    files: &[PathBuf],
    product: &Product,
    on_message: &dyn Fn(&str),
) -> Result<Vec<PathBuf>, Error> {
    let mut records = Vec::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|it| it == "o" || it == "a")).unique() {
        records.extend(Relocatable::all_in(&read(file)?));
    }
    let link = |(index, record): (usize, &Relocatable)| {
        let mut others = Vec::from_iter(records.iter().map(|it| it.request(product)));
        let (own, symbol) = (others.remove(index), record.symbol.as_ref()?);
        let image = record.options.compile(own, &others, on_message);
        Some(image.and_then(|image| embed(&HostCompiler::new(product, &record.defines, &[])?, &image, symbol)))
    };
    records.iter().enumerate().filter_map(link).collect()
}
