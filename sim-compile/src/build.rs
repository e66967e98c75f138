//! From a request to an image.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, panic, thread};

use sim_isa::CoreKind;
use sim_isa::image::{Image, Kernel, TaskType};

use crate::object_file::{Found, Work};
use crate::operator::{supplied, template_key};
use crate::source::Sources;
use crate::task::{self, Hints};
use crate::toolchain::Toolchain;
use crate::unit::Unit;
use crate::{Error, Headers, Request, ZIG_VERSION, cache, cache_folder, clang};

const KEPT_IMAGES: usize = 2000;

/// Compiles the kernels in a file, or fetches them from the cache. `on_message` hears of anything that takes long.
pub fn compile(request: &Request, on_message: &dyn Fn(&str)) -> Result<Image, Error> {
    let sources = Sources::scan(&request.source, &request.includes)?;
    supplied::advice(request, &sources).into_iter().for_each(on_message);
    let headers = Headers::gather(request.product)?;
    let Request { defines, tiling_key, task, is_operator, every_core, product, .. } = request;
    let tools = (
        ZIG_VERSION,
        clang::FLAGS,
        clang::linker_script(),
        headers.generated(CoreKind::Vector),
        Vec::from_iter(product.cores.keys()),
    );
    let kernel = request
        .kernel
        .as_deref()
        .filter(|name| name.contains('<') || tiling_key.is_some() || template_key::is_needed(request, &sources));
    let options = (defines, kernel, tiling_key, task, is_operator, every_core, supplied::text(request, &sources));
    let folder = cache_folder()?.join("images");
    let entry = folder.join(cache::key((tools, options, &sources)));
    if let Some(image) = fs::read(&entry).ok().and_then(|bytes| Image::from_bytes(&bytes).ok()) {
        cache::touch(&entry);
        return Ok(image);
    }

    let toolchain = Toolchain::find(on_message)?;
    headers.write()?;
    let request = &if template_key::is_needed(request, &sources) {
        let probe = Request { tiling_key: tiling_key.or(Some(0)), ..request.clone() };
        template_key::specialise(request, &sources, &Unit::write(&probe, &sources, &headers, &toolchain)?, on_message)?
    } else {
        request.clone()
    };
    let unit = Unit::write(request, &sources, &headers, &toolchain)?;
    let image = Builder { request, unit, compiled: BTreeMap::new() }.build(&sources)?;
    if sources.is_complete() {
        cache::store(&entry, &image.to_bytes())?;
        cache::prune(&folder, KEPT_IMAGES);
    }
    Ok(image)
}

/// Whether an array, and not a pointer, is declared `__gm__`.
fn declares_tables(words: &[&str]) -> bool {
    let ends_name = |word: &&&str| ["[", "*", "&", ";", "(", ")", ",", "="].contains(word);
    words.split(|word| *word == "__gm__").skip(1).any(|rest| rest.iter().find(ends_name) == Some(&"["))
}

struct Builder<'a> {
    request: &'a Request<'a>,
    unit: Unit<'a>,
    compiled: BTreeMap<CoreKind, Vec<Found>>,
}

/// A kernel, with the kinds of core on which it gets an entry.
struct Placed {
    symbol: String,
    task: TaskType,
    kinds: Vec<CoreKind>,
}

impl Builder<'_> {
    fn build(mut self, sources: &Sources) -> Result<Image, Error> {
        let product = self.request.product;
        let placed = match (product.cores.keys().next(), self.request.task) {
            (Some(&only), _) if !product.is_split() => self.place_all(TaskType::Single(only))?,
            (_, Some(task)) => self.place_all(task)?,
            _ => self.place_each(&Hints::of(sources))?,
        };
        let kinds = Vec::from_iter(BTreeSet::from_iter(placed.iter().flat_map(|kernel| kernel.kinds.clone())));
        self.compile_for(&kinds)?;
        let programs = kinds.iter().map(|&kind| self.unit.link(kind)).collect::<Result<Vec<_>, _>>()?;
        let (mut kernels, has_tables) = (Vec::new(), declares_tables(&sources.words()));
        for Placed { symbol, task, kinds } in placed {
            let own: Vec<_> = programs.iter().filter(|program| kinds.contains(&program.kind)).collect();
            let mut kernel = Kernel::compiled(&symbol, task, &own)?;
            kernel.name = self.request.instantiation().map_or(kernel.name, str::to_owned);
            let mut builds = kinds.iter().flat_map(|kind| &self.compiled[kind]);
            kernel.reads_workspace = builds.any(|found| found.symbol == symbol && found.work.reads_workspace);
            kernel.has_tables = has_tables;
            kernels.push(kernel);
        }
        Ok(Image { programs, kernels, target: Some(product.target()) })
    }

    fn place_all(&mut self, task: TaskType) -> Result<Vec<Placed>, Error> {
        self.compile_for(&task.core_kinds())?;
        Ok(self
            .kernels()
            .into_iter()
            .map(|Found { symbol, .. }| Placed { symbol, task, kinds: task.core_kinds() })
            .collect())
    }

    fn place_each(&mut self, hints: &Hints) -> Result<Vec<Placed>, Error> {
        self.compile_for(&hints.first_kinds())?;
        let mut placed = Vec::new();
        for kernel in self.kernels() {
            let declared = task::declared(&kernel, self.request.tiling_key).map_err(|declared| Error::TaskType {
                kernel: kernel.symbol.clone(),
                declared,
                product: self.request.product.name.clone(),
            })?;
            placed.push(match declared {
                Some(task) => Placed { symbol: kernel.symbol, task, kinds: task.core_kinds() },
                None => self.place_by_work(kernel.symbol, hints)?,
            });
        }
        Ok(placed)
    }

    fn place_by_work(&mut self, symbol: String, hints: &Hints) -> Result<Placed, Error> {
        self.compile_for(&hints.undeclared_kinds())?;
        let task = task::inferred(self.work(&symbol, CoreKind::Cube), self.work(&symbol, CoreKind::Vector));
        let mut kinds = task.core_kinds();
        // A cube core has no unified buffer, so only purely scalar code can move there. It need not compile for one.
        if self.request.every_core
            && kinds == [CoreKind::Vector]
            && self.work(&symbol, CoreKind::Vector) == Some(&Work::default())
            && self.compile_for(&[CoreKind::Cube]).is_ok()
            && self.work(&symbol, CoreKind::Cube).is_some()
        {
            kinds.push(CoreKind::Cube);
        }
        Ok(Placed { symbol, task, kinds })
    }

    /// Compiles, side by side, for those of `kinds` that have not been done.
    fn compile_for(&mut self, kinds: &[CoreKind]) -> Result<(), Error> {
        let unit = &self.unit;
        let results: Vec<_> = thread::scope(|scope| {
            let missing = kinds.iter().filter(|kind| !self.compiled.contains_key(kind));
            let threads: Vec<_> = missing.map(|&kind| scope.spawn(move || (kind, unit.compile(kind)))).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        });
        for (kind, kernels) in results {
            self.compiled.insert(kind, kernels?);
        }
        Ok(())
    }

    /// The kernels of all builds so far, each with the declarations that any build saw.
    fn kernels(&self) -> Vec<Found> {
        let mut kernels: Vec<Found> = Vec::new();
        for kernel in self.compiled.values().flatten() {
            match kernels.iter_mut().find(|known| known.symbol == kernel.symbol) {
                Some(known) => known.notes.extend(&kernel.notes),
                None => kernels.push(kernel.clone()),
            }
        }
        kernels
    }

    fn work(&self, symbol: &str, kind: CoreKind) -> Option<&Work> {
        Some(&self.compiled.get(&kind)?.iter().find(|kernel| kernel.symbol == symbol)?.work)
    }
}
