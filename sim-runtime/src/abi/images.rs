//! The images that a host program carries, and which of their kernels a stub means.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use cpp_demangle::{DemangleOptions, Symbol};
use sim_isa::image::{self, Image};

use super::pointer::Bytes;
use crate::error::error;
use crate::{Address, Binary, CoreType, Function, LoadOptions, Result, Runtime};

/// How the host's stand-ins for the device's number types are spelt, and how those are.
const SPELLINGS: [(&str, &str); 4] = [
    ("aicsim::host::NarrowFloat<aicsim::host::Half>", "half"),
    ("aicsim::host::NarrowFloat<aicsim::host::Bfloat16>", "__bf16"),
    ("std::bfloat16_t", "__bf16"),
    (" ", ""),
];

/// `aicsimImage`.
#[repr(C)]
pub(super) struct EmbeddedImage {
    data: Bytes,
    bytes: usize,
}

/// The program's own images, by address and the cores asked for. Each is loaded when it is first launched.
#[derive(Default)]
pub(super) struct EmbeddedImages(HashMap<(Address, Option<CoreType>), LoadedImage>);

struct LoadedImage {
    binary: Binary,
    kernels: Vec<image::Kernel>,
    by_tag: HashMap<String, Function>,
}

impl EmbeddedImages {
    pub fn function(
        &mut self,
        root: &Runtime,
        image: &EmbeddedImage,
        tag: &str,
        cores: Option<CoreType>,
    ) -> Result<Function> {
        let key = (image.data.address("the image")?, cores);
        let loaded = match self.0.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let mut image = Image::from_bytes(image.data.host(image.bytes, "the image")?)
                    .map_err(|cause| error!(BadValue, "{cause}"))?;
                // The mode is a hint for kernels that declare no cores, so one that cannot follow it runs as compiled.
                for kernel in &mut image.kernels {
                    kernel.task = cores.and_then(|cores| cores.task_of(kernel, root.product())).unwrap_or(kernel.task);
                }
                let kernels = image.kernels.clone();
                let binary = root.load_image(image, LoadOptions::default())?;
                entry.insert(LoadedImage { binary, kernels, by_tag: HashMap::new() })
            }
        };
        if let Some(&function) = loaded.by_tag.get(tag) {
            return Ok(function);
        }
        let function = root.function(loaded.binary, &tagged_kernel(&loaded.kernels, tag)?.symbol)?;
        loaded.by_tag.insert(tag.to_owned(), function);
        Ok(function)
    }
}

/// The kernel that `tag` names: by its symbol, or by the mangled name of the type `Tag` inside its stub.
fn tagged_kernel<'a>(kernels: &'a [image::Kernel], tag: &str) -> Result<&'a image::Kernel> {
    let symbol =
        tag.strip_prefix('Z').and_then(|tag| tag.strip_suffix("E3Tag")).map_or(tag.to_owned(), |it| format!("_Z{it}"));
    // The two compilers may mangle a name differently, so ever less of it is compared until one kernel stands out.
    let whole = |symbol: &str| spelling(symbol, DemangleOptions::new().no_return_type());
    let instance = |symbol: &str| spelling(symbol, DemangleOptions::new().no_return_type().no_params());
    let template = |name: &str| name.split('<').next().and_then(|name| name.rsplit("::").next()).map(str::to_owned);
    let tests: [&dyn Fn(&image::Kernel) -> bool; 4] = [
        &|kernel| kernel.symbol == symbol,
        &|kernel| whole(&kernel.symbol) == whole(&symbol),
        &|kernel| instance(&kernel.symbol) == instance(&symbol),
        &|kernel| template(&kernel.name) == template(&instance(&symbol)),
    ];
    let only = |test: &dyn Fn(&image::Kernel) -> bool| {
        let mut passing = kernels.iter().filter(|kernel| test(kernel));
        passing.next().filter(|_| passing.next().is_none())
    };
    tests.into_iter().find_map(only).ok_or_else(|| {
        let known: Vec<_> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        error!(BadValue, "the device build has no kernel `{}`; it has {}", instance(&symbol), known.join(", "))
    })
}

fn spelling(symbol: &str, options: DemangleOptions) -> String {
    let demangled = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()?.demangle(&options).ok()).flatten();
    SPELLINGS.iter().fold(demangled.unwrap_or_else(|| symbol.to_owned()), |name, (from, to)| name.replace(from, to))
}
