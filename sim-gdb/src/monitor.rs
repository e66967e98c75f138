//! The answers to gdb's `monitor` commands, and other words about the chip.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use sim_core::debug::{Access, Doing, Entry, Scene, Stall, Stopped, Thread};
use sim_core::input::parse_integer;
use sim_core::report::PipeFlag;
use sim_isa::image::Frame;
use sim_isa::{ElementType, table};
use sim_launch::Prepared;
use sim_launch::data::Scalar;
use sim_report::style::{self, grouped};

const HELP: &str = "\
monitor pipes [BLOCK]    what each pipe has under way and in its queue; by default in the block that stopped
monitor flags [BLOCK]    the flags between its pipes, and its cross-core counters
monitor line ELEMENT     the cache line of an element such as out[3], or of an address: in GM and in each DCache
";

/// `block` is the one that stopped.
pub fn answer(command: &str, stopped: &Stopped, block: u32, prepared: &Prepared) -> Result<String> {
    let (name, rest) = command.trim().split_once(' ').unwrap_or((command.trim(), ""));
    let for_each_core = |describe: fn(&Thread) -> String| {
        let block =
            if rest.is_empty() { block.into() } else { parse_integer(rest.trim()).context("a block is a number")? };
        let cores = stopped.threads.iter().filter(|thread| i128::from(thread.block()) == block);
        let text = String::from_iter(cores.map(|thread| format!("{}\n{}", headline(thread), describe(thread))));
        ensure!(!text.is_empty(), "block {block} is not running");
        Ok(text)
    };
    match name {
        "pipes" => for_each_core(pipes),
        "flags" => for_each_core(flags),
        "line" => line(rest.trim(), stopped, prepared),
        "" | "help" => Ok(HELP.to_owned()),
        _ => bail!("there is no command `{name}`\n{}", HELP.trim_end()),
    }
}

/// The block, its core, its time and what it waits for.
pub fn headline(thread: &Thread) -> String {
    let doing = match thread.stall() {
        None => String::new(),
        Some(Stall::Flag(it)) => format!(", waits for {}", flag(it)),
        Some(Stall::RaisedFlag(it)) => format!(", waits to set {} again", flag(it)),
        Some(Stall::Room(pipe)) => format!(", waits for room in the queue of {}", pipe.name()),
        Some(Stall::Job(pipe, _)) => format!(", waits for {}", pipe.name()),
        Some(Stall::Drain { .. }) => ", waits for all pipes".to_owned(),
        Some(Stall::Memory | Stall::Writes) => ", waits for GM".to_owned(),
        Some(Stall::CrossCore(id)) => format!(", waits for cross-core flag {id}"),
        Some(Stall::Spin) => ", loops for ever".to_owned(),
        Some(Stall::Ended) => ", has ended".to_owned(),
    };
    format!("block {} on {} at cycle {}{doing}", thread.block(), thread.name(), grouped(thread.cycle()))
}

/// Who made `access`. The scalar unit has often gone far past its instruction.
pub fn access(scene: &Scene, access: &Access) -> String {
    let deed = match (access.is_write_back, access.writes) {
        (true, _) => "the write-back of its DCache's line changes".to_owned(),
        (false, writes) => format!("{} {}", access.pipe.name(), if writes { "writes" } else { "reads" }),
    };
    let frames = scene.frames(Some(access.site));
    let line = at(frames.iter().find(|frame| !frame.in_library));
    format!("block {} on {}: {deed} the watched bytes{line}\n", scene.block(), scene.name())
}

fn at(frame: Option<&Frame>) -> String {
    frame.map(|frame| format!(" at {}:{}", frame.file, frame.line)).unwrap_or_default()
}

fn flag(PipeFlag { from, to, id }: PipeFlag) -> String {
    format!("flag {id} from {} to {}", from.name(), to.name())
}

fn pipes(thread: &Thread) -> String {
    let row = |Entry { pipe, doing, has_started, location }: &Entry| {
        let doing = match *doing {
            Doing::Work(number) => table::entry(number).map_or("unknown", |entry| entry.name).to_owned(),
            Doing::Set(it) => format!("set {}", flag(it)),
            Doing::Wait(it) => format!("wait for {}", flag(it)),
            Doing::Barrier => "barrier".to_owned(),
            Doing::Signal(id) => format!("set cross-core flag {id}"),
        };
        format!(
            "  {:<8}{:<11}{doing}{}\n",
            pipe.name(),
            if *has_started { "under way" } else { "queued" },
            at(location.as_ref())
        )
    };
    let rows = String::from_iter(thread.entries().iter().map(row));
    if rows.is_empty() { "  all pipes are idle\n".to_owned() } else { rows }
}

fn flags(thread: &Thread) -> String {
    let own = thread
        .flags()
        .into_iter()
        .map(|(it, is_set)| format!("  {} is {}\n", flag(it), if is_set { "set" } else { "clear" }));
    let counters = thread.counters.iter().map(|(id, count)| format!("  cross-core flag {id} counts {count}\n"));
    let rows = String::from_iter(own.chain(counters));
    if rows.is_empty() { "  it has used no flags\n".to_owned() } else { rows }
}

/// A row for GM and one for each DCache that holds the line of `element`.
fn line(element: &str, stopped: &Stopped, prepared: &Prepared) -> Result<String> {
    let address = match parse_integer(element) {
        Some(number) => u64::try_from(number).map(sim_isa::address::unmarked).context("that is no address")?,
        None => prepared.element(element).map(|(it, index)| it.address + index * it.shape.scalar().bytes() as u64)?,
    };
    let allocation =
        stopped.memory.allocation(address).with_context(|| format!("no buffer in GM holds {address:#x}"))?;
    let buffer = prepared.buffers.iter().find(|buffer| buffer.address == allocation.address());
    let scalar = buffer.map_or(Scalar::Element(ElementType::U8), |buffer| buffer.shape.scalar());
    let (line_bytes, width) = (u64::from(*prepared.product.dcache.line_bytes), scalar.bytes() as u64);
    let start = address - address % line_bytes;
    // The elements that lie wholly in the line.
    let offsets =
        start.saturating_sub(allocation.address())..(start + line_bytes).min(allocation.end()) - allocation.address();
    let indices = offsets.start.div_ceil(width)..offsets.end / width;
    let place = |index: u64| (allocation.address() + index * width - start) as usize;
    let row = |title: String, bytes: &[u8], is_stored: &dyn Fn(usize) -> bool| {
        let cell = |at: usize| {
            format!("{}{}", scalar.read(&bytes[at..][..width as usize]), if is_stored(at) { "*" } else { "" })
        };
        [title].into_iter().chain(indices.clone().map(place).map(cell)).collect_vec()
    };
    let mut in_memory = vec![0; line_bytes as usize];
    stopped.memory.read(start, &mut in_memory);
    let header =
        [allocation.name().to_owned()].into_iter().chain(indices.clone().map(|index| format!("[{index}]"))).collect();
    let copies = stopped.threads.iter().filter_map(|thread| {
        let copy = thread.line(address)?;
        let title =
            format!("block {} on {}, {}", thread.block(), thread.name(), if copy.dirty { "dirty" } else { "clean" });
        Some(row(title, &copy.bytes, &|at| copy.is_stored(at)))
    });
    let rows = [header, row("GM".to_owned(), &in_memory, &|_| false)].into_iter().chain(copies).collect_vec();
    let legend = if rows.len() == 2 { "no DCache holds this line" } else { "* marks what that block has stored" };
    Ok(format!("{}{legend}\n", anstream::adapter::strip_str(&style::table(&rows))))
}
