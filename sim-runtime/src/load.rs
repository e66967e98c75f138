//! Loads images from `aicsim cc` and AI CPU operators, and finds their functions.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use sim_isa::image::Image;

use crate::binary::operator::{ListedOperator, OperatorLibrary, read, read_listing};
use crate::binary::{BinaryState, Callable, Contents, Kernel};
use crate::error::{ensure, error};
use crate::state::State;
use crate::{Address, Binary, CoreType, Error, Function, OperatorLibraries, Result, Runtime};

/// How to load a binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    /// Takes no device memory until a function is first asked for.
    pub lazy: bool,
    /// The cores that an image's kernels must run on. By default each runs on those that it was compiled for.
    pub core_type: Option<CoreType>,
}

impl Runtime {
    /// Loads an image that was compiled for this product. One with no kernel for the chosen cores is refused.
    pub fn load_image(&self, mut image: Image, options: LoadOptions) -> Result<Binary> {
        let product = self.product();
        image.check_target(&product.target()).map_err(|cause| error!(BadValue, "{cause}"))?;
        if let Some(cores) = options.core_type {
            let tasks: Vec<_> = image.kernels.iter().map(|kernel| cores.task_of(kernel, product)).collect();
            let names: Vec<_> = image.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
            let runs = tasks.iter().any(Option::is_some);
            ensure!(runs, BadValue, "{} cannot run on the {} of {}", names.join(", "), cores.name(), product.name);
            for (kernel, task) in image.kernels.iter_mut().zip(tasks) {
                kernel.task = task.unwrap_or(kernel.task);
            }
        }
        let bytes = image.programs.iter().map(|program| size_of_val(&program.code[..]) + program.data.len()).sum();
        self.add_binary(Contents::Image(Arc::new(image), options.core_type), bytes, options.lazy)
    }

    /// Loads an image from the bytes that `aicsim cc` wrote.
    pub fn load_image_bytes(&self, bytes: &[u8], options: LoadOptions) -> Result<Binary> {
        self.load_image(Image::from_bytes(bytes).map_err(|cause| error!(BadValue, "{cause}"))?, options)
    }

    /// Loads an image file. A `.json` file of the same stem may choose the cores with its `"magic"`.
    pub fn load_image_file(&self, path: &Path, lazy: bool) -> Result<Binary> {
        let (bytes, core_type) = (read(path)?, listed_core_type(&path.with_extension("json"))?);
        let loaded = self.load_image_bytes(&bytes, LoadOptions { lazy, core_type });
        loaded.map_err(|error| Error { message: format!("{}: {error}", path.display()), ..error })
    }

    /// Loads a JSON listing of operators whose code is in `libraries`.
    pub fn load_built_in_operators(&self, listing: &Path, libraries: &OperatorLibraries) -> Result<Binary> {
        self.add_binary(Contents::BuiltIn(read_listing(listing)?, libraries.clone()), 0, false)
    }

    /// Loads a JSON listing of operators, and the `.so` file of the same stem.
    ///
    /// # Safety
    /// As for [`load_operator_library`](Self::load_operator_library).
    pub unsafe fn load_listed_operators(&self, listing: &Path, lazy: bool) -> Result<Binary> {
        let (operators, bytes) = (read_listing(listing)?, read(&listing.with_extension("so"))?);
        // SAFETY: the caller vouches for the library.
        let library = unsafe { OperatorLibrary::load(&bytes) }?;
        self.add_binary(Contents::Library(operators, library), bytes.len(), lazy)
    }

    /// Loads a shared library from memory, for [`register_operator`](Self::register_operator).
    ///
    /// # Safety
    /// The library runs in this process. Loading it must be sound, each operator must be a C function
    /// `uint32_t f(void* arguments)`, and each must be sound for the arguments that it is launched with.
    pub unsafe fn load_operator_library(&self, bytes: &[u8], lazy: bool) -> Result<Binary> {
        // SAFETY: the caller vouches for the library.
        let library = unsafe { OperatorLibrary::load(bytes) }?;
        self.add_binary(Contents::Library(BTreeMap::new(), library), bytes.len(), lazy)
    }

    fn add_binary(&self, contents: Contents, bytes: usize, lazy: bool) -> Result<Binary> {
        let mut state = self.enter()?;
        let (bytes, functions) = (bytes as u64, BTreeMap::new());
        let upload = if lazy { None } else { state.upload(bytes)? };
        Ok(state.binaries.add(BinaryState { context: self.context, contents, bytes, upload, functions }))
    }

    /// The kernel or operator type called `name`. Asking again gives the same function.
    pub fn function(&self, binary: Binary, name: &str) -> Result<Function> {
        let listed = |listing: &'_ BTreeMap<String, ListedOperator>| {
            let entry = listing.get(name).map(|entry| (entry.symbol.clone(), entry.library.clone()));
            entry.ok_or_else(|| error!(BadValue, "{}", sim_core::input::unknown("operator", name, listing.keys())))
        };
        self.enter()?.function(binary, name, |contents| match contents {
            Contents::Image(image, cores) => self.find_kernel(image, *cores, name).map(Callable::Kernel),
            Contents::Library(listing, library) => library.operator(&listed(listing)?.0, name).map(Callable::Operator),
            Contents::BuiltIn(listing, libraries) => {
                let (symbol, file) = listed(listing)?;
                libraries.get(&file)?.operator(&symbol, name).map(Callable::Operator)
            }
        })
    }

    fn find_kernel(&self, image: &Arc<Image>, cores: Option<CoreType>, name: &str) -> Result<Kernel> {
        let found = image.kernel(Some(name)).map_err(|cause| error!(BadValue, "{cause}"))?;
        if let Some(cores) = cores {
            let runs = cores.task_of(found, self.product()).is_some();
            ensure!(runs, BadValue, "{name} cannot run on the {} of {}", cores.name(), self.product().name);
        }
        let index = image.kernels.iter().take_while(|kernel| !std::ptr::eq(*kernel, found)).count();
        Ok(Kernel { image: image.clone(), index, batch_mode: found.batch_mode })
    }

    /// Makes the function `symbol` of an operator library the operator type `name`.
    pub fn register_operator(&self, binary: Binary, symbol: &str, name: &str) -> Result<Function> {
        let mut state = self.enter()?;
        let Contents::Library(_, library) = &state.binaries.get(binary)?.contents else {
            return Err(error!(BadValue, "the binary is not a library of AI CPU operators"));
        };
        let operator = library.operator(symbol, name)?;
        state.function(binary, name, |_| Ok(Callable::Operator(operator)))
    }

    /// Unloads a binary of this context with its functions. Launches that are queued or captured still run.
    pub fn unload(&self, binary: Binary) -> Result<()> {
        let mut state = self.enter()?;
        let own = state.binaries.get(binary)?.context == self.context;
        ensure!(own, BadValue, "a binary must be unloaded in the context that loaded it");
        state.drop_binary(binary)
    }
}

impl State {
    fn upload(&mut self, bytes: u64) -> Result<Option<Address>> {
        (bytes > 0).then(|| self.scheduler.memory.reserve("binary", bytes)).transpose()
    }

    fn function(
        &mut self,
        binary: Binary,
        name: &str,
        find: impl FnOnce(&Contents) -> Result<Callable>,
    ) -> Result<Function> {
        let loaded = self.binaries.get(binary)?;
        if let Some(&function) = loaded.functions.get(name) {
            return Ok(function);
        }
        let callable = find(&loaded.contents)?;
        let upload = if loaded.upload.is_some() { loaded.upload } else { self.upload(loaded.bytes)? };
        let function = self.functions.add(callable);
        let loaded = self.binaries.get_mut(binary)?;
        loaded.upload = upload;
        loaded.functions.insert(name.to_owned(), function);
        Ok(function)
    }

    pub fn drop_binary(&mut self, binary: Binary) -> Result<()> {
        let dropped = self.binaries.remove(binary)?;
        for &function in dropped.functions.values() {
            self.functions.remove(function)?;
        }
        dropped.upload.map_or(Ok(()), |address| self.discard(address, None))
    }
}

/// The cores that the `"magic"` of the JSON file at `path` names, if there is such a file and it has one.
fn listed_core_type(path: &Path) -> Result<Option<CoreType>> {
    if !path.exists() {
        return Ok(None);
    }
    let document: serde_json::Value = serde_json::from_slice(&read(path)?)
        .map_err(|cause| error!(BadValue, "{} is not JSON: {cause}", path.display()))?;
    let Some(magic) = document.get("magic") else { return Ok(None) };
    match magic.as_str() {
        Some("RT_DEV_BINARY_MAGIC_ELF") => Ok(Some(CoreType::AiCore)),
        Some("RT_DEV_BINARY_MAGIC_ELF_AIVEC") => Ok(Some(CoreType::Vector)),
        Some("RT_DEV_BINARY_MAGIC_ELF_AICUBE") => Ok(Some(CoreType::Cube)),
        _ => Err(error!(BadValue, "{}: unknown magic {magic}", path.display())),
    }
}
