//! Worker threads run one operator on the CPU and on a simulated chip, where they all share one workspace.
//!
//! Run it with `cargo run -p sim-runtime --example shared_workspace`.

use std::error::Error;
use std::sync::mpsc;
use std::thread;

use sim_core::Options;
use sim_core::product::Product;
use sim_runtime::{Address, Binary, Context, CpuContext, LoadOptions, Notice, NpuContext, Result, Runtime};

const WORKERS: u64 = 4;
const WORD: u64 = size_of::<i32>() as u64;

/// The arithmetic that the operator needs from a context of type `C`. Both work on `count` words.
trait Math<C> {
    fn square(&self, context: &mut C, to: Address, from: Address, count: u64) -> Result<()>;
    fn sum(&self, context: &mut C, to: Address, from: Address, count: u64) -> Result<()>;
}

/// The operator, written once: the sum of the squares of `count` random numbers.
fn sum_of_squares<C: Context>(context: &mut C, math: &impl Math<C>, count: u64) -> Result<i32> {
    let numbers: Vec<u8> = (0..count).flat_map(|_| context.random().i32(-100..100).to_le_bytes()).collect();
    let (input, output) = (context.allocate(count * WORD)?, context.allocate(WORD)?);
    context.upload(input, &numbers)?;
    context.with_workspace(0, count * WORD, |context, squares| {
        math.square(context, squares, input, count)?;
        math.sum(context, output, squares, count)
    })?;
    let mut total = [0; WORD as usize];
    context.download(&mut total, output)?;
    context.free(input)?;
    context.free(output)?;
    Ok(i32::from_le_bytes(total))
}

struct Loops;

fn words(context: &mut CpuContext, from: Address, count: u64) -> Result<Vec<i32>> {
    Ok(context.bytes(from, count * WORD)?.as_chunks().0.iter().copied().map(i32::from_le_bytes).collect())
}

impl Math<CpuContext> for Loops {
    fn square(&self, context: &mut CpuContext, to: Address, from: Address, count: u64) -> Result<()> {
        let squares: Vec<u8> = words(context, from, count)?.iter().flat_map(|it| it.pow(2).to_le_bytes()).collect();
        context.upload(to, &squares)
    }

    fn sum(&self, context: &mut CpuContext, to: Address, from: Address, count: u64) -> Result<()> {
        let total: i32 = words(context, from, count)?.iter().sum();
        context.upload(to, &total.to_le_bytes())
    }
}

struct Kernels(Binary);

impl Kernels {
    fn launch(&self, context: &mut NpuContext, name: &str, values: [u64; 3]) -> Result<()> {
        let [to, from, count] = values.map(u64::to_le_bytes);
        context.launch(context.runtime().function(self.0, name)?, 1, &[&to, &from, &count])
    }
}

impl Math<NpuContext> for Kernels {
    fn square(&self, context: &mut NpuContext, to: Address, from: Address, count: u64) -> Result<()> {
        self.launch(context, "square", [to.0, from.0, count])
    }

    fn sum(&self, context: &mut NpuContext, to: Address, from: Address, count: u64) -> Result<()> {
        self.launch(context, "sum", [to.0, from.0, count])
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let product = Product::named("a2")?;
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shared_workspace.cpp");
    let image = sim_compile::compile(&sim_compile::Request::new(source, &product), &|message| eprintln!("{message}"))?;
    let (sender, notices) = mpsc::channel();
    let runtime = Runtime::new(product, Options::default(), sender);
    let kernels = Kernels(runtime.load_image(image, LoadOptions::default())?);

    let work = |worker: u64| -> Result<[i32; 2]> {
        let count = 256 * (worker + 1);
        let on_cpu = sum_of_squares(&mut CpuContext::new(worker), &Loops, count)?;
        Ok([on_cpu, sum_of_squares(&mut NpuContext::new(&runtime, worker)?, &kernels, count)?])
    };
    let results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..WORKERS).map(|worker| scope.spawn(move || work(worker))).collect();
        workers.into_iter().map(|worker| worker.join().expect("a worker does not panic")).collect()
    });
    for (worker, result) in results.into_iter().enumerate() {
        let [on_cpu, on_npu] = result?;
        println!("worker {worker}: {on_cpu} on the CPU, {on_npu} on the chip");
        assert_eq!(on_cpu, on_npu);
    }
    let hazards = notices.try_iter().filter(|notice| matches!(notice, Notice::Hazard(_))).count();
    println!("{hazards} hazards in {:?} of simulated time", runtime.now());
    Ok(())
}
