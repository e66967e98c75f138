//! Turns a launch into what its cores run, and keeps decoded programs and their tables for later launches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use sim_cache::GlobalMemory;
use sim_isa::CoreKind;
use sim_isa::image::Image;
use sim_isa::scalar::Code;

use crate::core::{Limits, Scheduling, Setup, Tables};
use crate::launch::{Launch, LaunchError, Options};
use crate::layout::BlockLayout;
use crate::port::Port;
use crate::product::Product;
use crate::timing::{Costs, predecode};

/// How many decoded programs a device keeps.
const PROGRAMS_KEPT: usize = 64;

/// Something for each of some programs: the part of an image for one kind of core.
type ByProgram<T> = VecDeque<(Arc<Image>, CoreKind, Arc<T>)>;

fn find<T>(known: &ByProgram<T>, image: &Arc<Image>, kind: CoreKind) -> Option<Arc<T>> {
    known.iter().find(|it| Arc::ptr_eq(&it.0, image) && it.1 == kind).map(|it| it.2.clone())
}

/// For each of a block's cores.
pub(super) type Setups = Arc<[Arc<Setup>]>;

#[derive(Clone, Debug)]
pub(super) struct Loader {
    /// How later launches are to be run.
    pub scheduling: Scheduling,
    product: Arc<Product>,
    costs: Arc<Costs>,
    /// Shared by a device and its clones.
    programs: Arc<Mutex<ByProgram<Code>>>,
    tables: ByProgram<Tables>,
}

impl Loader {
    pub fn new(product: Arc<Product>) -> Self {
        let (costs, (programs, tables)) = (Arc::new(Costs::new(&product)), Default::default());
        Self { scheduling: Scheduling::Timed, product, costs, programs, tables }
    }

    /// The cores of a block of `launch`, and what each runs.
    pub fn load(
        &self,
        launch: &Launch,
        options: Options,
        port: &mut Port,
    ) -> Result<(BlockLayout, Setups), LaunchError> {
        let (image, kernel) = (&launch.image, &launch.image.kernels[launch.kernel]);
        let lacking =
            |kind| LaunchError::NoSuchCores { kernel: kernel.name.clone(), kind, product: self.product.name.clone() };
        let layout = BlockLayout::new(kernel.task, launch.blocks, &self.product).map_err(lacking)?;
        let call = kernel.call(&launch.arguments).map_err(|error| LaunchError::Arguments(error.to_string()))?;
        let (launch, options) = (Arc::new(launch.clone()), options.for_kernel(kernel));
        let has_cube = layout.siblings(CoreKind::Cube) > 0;
        let is_cold = self.code(image, layout.kinds[0]).is_some_and(|code| port.fetch_code(&code));
        let follows_wraps =
            options.checks && port.gm().memory.allocations().iter().any(|it| it.len() >= Setup::WRAPPING_BYTES);
        let setup = |kind: CoreKind| {
            Some(Arc::new(Setup {
                code: self.code(image, kind)?,
                is_cold,
                follows_wraps,
                tables: find(&self.tables, image, kind),
                entry: kernel.entries.iter().find(|entry| entry.0 == kind)?.1,
                launch: launch.clone(),
                product: self.product.clone(),
                costs: self.costs.clone(),
                options,
                scheduling: self.scheduling,
                kind,
                call: call.clone(),
                siblings: layout.siblings(kind),
                vectors_per_cube: if has_cube { layout.siblings(CoreKind::Vector) } else { 0 },
                limits: Limits::new(&self.product, kind, &options),
            }))
        };
        let setups = layout.kinds.iter().map(|&kind| setup(kind).ok_or_else(|| lacking(kind)));
        let setups = setups.collect::<Result<_, _>>()?;
        Ok((layout, setups))
    }

    /// Copies a program's tables to GM, and says whether they were not there yet. If GM is full they stay unloaded,
    /// and a copy from one is a finding.
    pub fn load_tables(&mut self, image: &Arc<Image>, kind: CoreKind, memory: &mut GlobalMemory) -> bool {
        let Some(program) = image.program(kind).filter(|_| find(&self.tables, image, kind).is_none()) else {
            return false;
        };
        if let Ok(address) = memory.allocate("the kernel's tables", program.data.len() as u64) {
            memory.update(address, &program.data, <[u8]>::copy_from_slice);
            let tables = Tables { address, contents: program.data.clone(), globals: program.globals() };
            self.tables.push_back((image.clone(), kind, Arc::new(tables)));
        }
        true
    }

    fn code(&self, image: &Arc<Image>, kind: CoreKind) -> Option<Arc<Code>> {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        find(&programs, image, kind).or_else(|| {
            let code = Arc::new(predecode(&image.program(kind)?.code, &self.product.scalar));
            programs.truncate(PROGRAMS_KEPT - 1);
            programs.push_front((image.clone(), kind, code.clone()));
            Some(code)
        })
    }
}
