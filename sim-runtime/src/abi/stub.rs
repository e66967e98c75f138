//! What `<<<>>>`, `ACLRT_LAUNCH_KERNEL` and the CPU debugging calls are built on. See `aicsim/host/launch.h`.

use std::cell::Cell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicU64, Ordering};

use cpp_demangle::{DemangleOptions, Symbol};
use sim_isa::image::{self, Image};

use super::pointer::{Bytes, In, Nullable, Text};
use super::process::Process;
use super::{Status, call};
use crate::error::{ensure, error};
use crate::{Address, Binary, CoreType, Function, KernelLaunch, LoadOptions, Result, Runtime, Space, Stream};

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

#[derive(Clone, Copy)]
enum Configuration {
    Queued {
        blocks: u32,
        stream: Option<Stream>,
    },
    /// As the vendor's CPU debugger launches.
    Blocking {
        blocks: u32,
    },
}

thread_local! {
    static CONFIGURATION: Cell<Option<Configuration>> = const { Cell::new(None) };
    static KERNEL_MODE: Cell<Option<CoreType>> = const { Cell::new(None) };
}

/// The tiling key of blocking launches.
static TILING_KEY: AtomicU64 = AtomicU64::new(0);

/// The program's own images, by address and the cores asked for. Each is loaded when it is first launched.
#[derive(Default)]
pub(super) struct EmbeddedImages(HashMap<(Address, Option<CoreType>), Loaded>);

struct Loaded {
    binary: Binary,
    kernels: Vec<image::Kernel>,
    by_tag: HashMap<String, Function>,
}

impl EmbeddedImages {
    fn function(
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
                entry.insert(Loaded {
                    binary: root.load_image(image, LoadOptions::default())?,
                    kernels,
                    by_tag: HashMap::new(),
                })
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
    let only = |test: &dyn Fn(&image::Kernel) -> bool| match kernels
        .iter()
        .filter(|kernel| test(kernel))
        .collect::<Vec<_>>()[..]
    {
        [kernel] => Some(kernel),
        _ => None,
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

fn launch_blocking(process: &Process, mut launch: KernelLaunch) -> Result<()> {
    let stream = process.root.default_stream()?;
    launch.tiling_key = TILING_KEY.load(Ordering::Relaxed);
    process.root.launch(launch, stream)?;
    process.root.synchronize_stream(stream)
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimConfigureLaunch(blocks: u32, stream: Nullable<Stream>) {
    CONFIGURATION.set(Some(Configuration::Queued { blocks, stream: stream.optional() }));
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimConfigureBlockingLaunch(blocks: u32) {
    CONFIGURATION.set(Some(Configuration::Blocking { blocks }));
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimLaunchConfigured(
    image: In<EmbeddedImage>,
    tag: Text,
    values: In<Bytes>,
    sizes: In<usize>,
    count: usize,
    workspace: Bytes,
) -> Status {
    call("a kernel launch", |process| {
        let configuration = CONFIGURATION.take();
        let configuration = configuration.ok_or_else(|| error!(BadValue, "a kernel was called without <<<>>>"))?;
        let prepare = |blocks, cores| {
            let image = image.optional().ok_or_else(|| error!(InvalidParameter, "the image is null"))?;
            let function = process.state().images.function(&process.root, image, tag.text("the tag")?, cores)?;
            let block = process.root.pack(function, &values.values(sizes.array(count, "the sizes")?)?)?;
            Ok(KernelLaunch { workspace: workspace.address("").ok(), ..KernelLaunch::new(function, blocks, block) })
        };
        match configuration {
            Configuration::Blocking { blocks } => launch_blocking(process, prepare(blocks, KERNEL_MODE.get())?),
            Configuration::Queued { blocks, stream } => {
                let (runtime, stream) = process.on(Nullable::new(stream))?;
                runtime.launch(prepare(blocks, None)?, stream)
            }
        }
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimGmAlloc(size: usize) -> Address {
    let mut address = Address(0);
    call("GmAlloc", |process| process.root.allocate(size.max(1) as u64).map(|allocated| address = allocated));
    address
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimGmFree(pointer: Bytes) {
    call("GmFree", |process| process.root.free(pointer.address("ptr")?, Space::Device));
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimSetKernelMode(mode: i32) {
    call("SetKernelMode", |_| {
        ensure!((0..=2).contains(&mode), BadValue, "{mode} is no kernel mode");
        KERNEL_MODE.set([None, Some(CoreType::Cube), Some(CoreType::Vector)][mode as usize]);
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimSetTilingKey(key: u64) {
    TILING_KEY.store(key, Ordering::Relaxed);
}
