//! A runtime whose notices can be looked at, and the kernels that the tests share.

use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};

use sim_core::Options;
use sim_core::product::Product;
use sim_core::report::Report;
use sim_runtime::{Address, ErrorCode, Function, Hazard, KernelLaunch, LoadOptions, Notice, Result, Runtime, Stream};

/// `kernels.cpp`, compiled for a2 as `aicsim cc` would.
pub static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let product = Product::named("a2").unwrap();
    let mut request =
        sim_compile::Request::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtime/kernels.cpp"), &product);
    request.every_core = true;
    sim_compile::compile(&request, &|_| {}).unwrap().to_bytes()
});

pub fn watched(product: &str) -> (Runtime, Receiver<Notice>) {
    let (sender, receiver) = mpsc::channel();
    (Runtime::new(Product::named(product).unwrap(), Options::default(), sender), receiver)
}

pub fn a2() -> Runtime {
    watched("a2").0
}

pub fn streams<const N: usize>(runtime: &Runtime) -> [Stream; N] {
    [(); N].map(|()| runtime.create_stream().unwrap())
}

pub fn kernel(runtime: &Runtime, name: &str) -> Function {
    runtime.function(runtime.load_image_bytes(&IMAGE, LoadOptions::default()).unwrap(), name).unwrap()
}

pub fn launch(runtime: &Runtime, kernel: Function, blocks: u32, values: &[&[u8]], stream: Stream) {
    runtime.launch(KernelLaunch::new(kernel, blocks, runtime.pack(kernel, values).unwrap()), stream).unwrap();
}

pub fn pointer(address: Address) -> [u8; 8] {
    address.0.to_le_bytes()
}

pub fn word(runtime: &Runtime, address: Address) -> i32 {
    i32::from_le_bytes(runtime.read(address, 4).unwrap().try_into().unwrap())
}

pub fn hazards(notices: &Receiver<Notice>) -> Vec<Hazard> {
    let wanted = |notice| if let Notice::Hazard(hazard) = notice { Some(hazard) } else { None };
    notices.try_iter().filter_map(wanted).collect()
}

pub fn reports(notices: &Receiver<Notice>) -> Vec<Report> {
    let wanted = |it| if let Notice::Kernel { result, .. } = it { result.ok() } else { None };
    notices.try_iter().filter_map(wanted).collect()
}

#[track_caller]
pub fn refused<T>(result: Result<T>, code: ErrorCode) {
    assert_eq!(result.err().map(|error| error.code), Some(code));
}
