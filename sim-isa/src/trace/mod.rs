//! Traces: short lists of memory operations, one for each core, written by hand in RON.
//!
//! A trace is assembled into an ordinary [`Image`](crate::image::Image), so it runs on the same engine as a kernel, and needs no compiler.
//!
//! ```
//! use sim_isa::{CoreKind, trace::Trace};
//!
//! let text = r#"(
//!     buffers: [(name: "slots", type: u32, length: 2)],
//!     cores: [[Store("slots[0]", 1)], [Store("slots[1]", 2)]],
//! )"#;
//! let trace = Trace::parse("slots.ron", text)?;
//! assert_eq!(trace.blocks(), [2]);
//! assert_eq!(trace.assemble(CoreKind::Vector)?.kernels[0].parameters[0].name, "slots");
//! # Ok::<(), sim_isa::trace::TraceError>(())
//! ```

mod assemble;
mod emit;
mod lower;
mod places;
mod syntax;
#[cfg(test)]
mod tests;

use lower::Action;
pub use places::Buffer;
use places::{BufferId, Places};
pub use syntax::TraceError;
use syntax::{Block, Cores, File, Header, Position, Source};

/// The version of the format that this build reads.
const VERSION: u32 = 1;
/// The most lists of operations in one launch.
const CORE_LIMIT: usize = 1024;

/// One element whose final value is part of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observed {
    /// An index into [`Trace::buffers`].
    pub buffer: usize,
    /// The element's index in that buffer.
    pub index: usize,
}

/// One operation, broken down.
#[derive(Debug)]
struct Statement {
    position: Position,
    actions: Vec<Action>,
}

/// For each core, its statements.
#[derive(Debug)]
struct Launch {
    position: Position,
    cores: Vec<Vec<Statement>>,
}

/// A checked trace.
#[derive(Debug)]
pub struct Trace {
    /// The product that it asks for.
    pub product: Option<String>,
    /// The design of DCache that it asks for.
    pub policy: Option<String>,
    /// Whether a whole-cache flush ends each block, if it says.
    pub exit_flush: Option<bool>,
    /// Whether automatic sync is on, if it says.
    pub auto_sync: Option<bool>,
    /// The kinds of finding that it should give, each with its line, if it says.
    pub findings: Option<Vec<(String, u32)>>,
    /// The elements that make up an outcome.
    pub observed: Vec<Observed>,
    /// Every allowed outcome, as the bits of each observed element; empty if it does not say.
    pub outcomes: Vec<Vec<u64>>,
    file: String,
    block: Option<(Block, Position)>,
    places: Places,
    launches: Vec<Launch>,
}

impl Trace {
    /// Whether RON `text` is meant as a trace: it has lists under `cores`. It need not be well formed.
    pub fn is_trace(text: &str) -> bool {
        let code = text.lines().flat_map(|line| line.split("//").next()).flat_map(str::split_whitespace);
        let compact: String = code.collect();
        compact.contains("cores:[[") || compact.contains("cores:[]")
    }

    /// Reads and checks `text`. Errors and findings will name `file`.
    pub fn parse(file: &str, text: &str) -> Result<Self, TraceError> {
        let source = Source::new(file, text);
        // A newer file may well have unknown fields, and its version is then the better complaint.
        if let Ok(Header { version: Some(version) }) = source.whole() {
            source.read(&version, |version| match version {
                VERSION => Ok(()),
                _ => Err(format!("the trace has format version {version}, and this aicsim reads version {VERSION}")),
            })?;
        }
        let written: File = source.whole()?;
        let mut trace = Self {
            product: written.product,
            policy: written.policy,
            exit_flush: written.exit_flush,
            auto_sync: written.auto_sync,
            findings: None,
            observed: Vec::new(),
            outcomes: Vec::new(),
            file: file.to_owned(),
            block: None,
            places: Places::default(),
            launches: Vec::new(),
        };
        if let Some(block) = &written.block {
            trace.block = Some((source.read(block, check_block)?, source.position(block)));
        }
        for buffer in &written.buffers {
            source.read(buffer, |buffer| trace.places.declare(buffer))?;
        }
        match (&written.cores, written.launches.first()) {
            (Some(cores), None) => trace.add_launch(&source, cores)?,
            (None, Some(_)) => {
                for launch in &written.launches {
                    trace.add_launch(&source, &source.read(launch, Ok)?.cores)?;
                }
            }
            _ => return Err(source.error(Position { line: 1, column: 1 }, "give either `cores` or `launches`")),
        }
        if let Some(findings) = &written.findings {
            let kinds = findings.iter().map(|kind| source.read(kind, |name| Ok((name, source.position(kind).line))));
            trace.findings = Some(kinds.collect::<Result<_, _>>()?);
        }
        for place in &written.observe {
            source.read(place, |place| trace.observe(&place))?;
        }
        for outcome in &written.outcomes {
            source.read(outcome, |values| trace.allow(&values))?;
        }
        Ok(trace)
    }

    /// The buffers in GM: those declared, then one for each loaded value. Every kernel takes a pointer to each.
    pub fn buffers(&self) -> &[Buffer] {
        &self.places.globals
    }

    /// How many blocks each launch has.
    pub fn blocks(&self) -> Vec<u32> {
        self.launches.iter().map(|launch| (launch.cores.len() / self.cores_per_block()) as u32).collect()
    }

    /// The name of the kernel for the launch with this index.
    pub fn kernel_name(launch: usize) -> String {
        format!("launch_{launch}")
    }

    /// The outcome, given the final contents of each observed buffer by its index.
    pub fn outcome<'a>(&self, contents: impl Fn(usize) -> &'a [u8]) -> Vec<u64> {
        let bits = |&Observed { buffer, index }| {
            let size = self.buffers()[buffer].element.bytes();
            little_endian(&contents(buffer)[index * size..][..size])
        };
        self.observed.iter().map(bits).collect()
    }

    fn cores_per_block(&self) -> usize {
        self.block.map_or(1, |(block, _)| usize::from(block.cubes + block.vectors))
    }

    fn add_launch<'a>(&mut self, source: &Source<'a>, cores: &Cores<'a>) -> Result<(), TraceError> {
        let per_block = self.cores_per_block();
        let lists = source.read(cores, |lists| match lists.len() {
            count if !(1..=CORE_LIMIT).contains(&count) => {
                Err(format!("a launch has 1 to {CORE_LIMIT} lists of operations, not {count}"))
            }
            count if count % per_block != 0 => {
                Err(format!("each block has {per_block} cores, and {count} lists do not make whole blocks"))
            }
            _ => Ok(lists),
        })?;
        let mut launch = Launch { position: source.position(cores), cores: Vec::new() };
        for list in lists {
            let statements = list.iter().map(|operation| {
                let actions = source.read(operation, |operation| lower::lower(operation, &mut self.places))?;
                Ok(Statement { position: source.position(operation), actions })
            });
            launch.cores.push(statements.collect::<Result<_, _>>()?);
        }
        self.launches.push(launch);
        Ok(())
    }

    fn observe(&mut self, text: &str) -> Result<(), String> {
        let place = self.places.find(text)?;
        let BufferId::Global(buffer) = place.buffer_id else {
            return Err(format!("`{text}` is local, and only GM and loaded values can be observed"));
        };
        self.observed.extend((place.first..).take(place.count).map(|index| Observed { buffer, index }));
        Ok(())
    }

    fn allow(&mut self, values: &[syntax::Literal]) -> Result<(), String> {
        let (named, given) = (self.observed.len(), values.len());
        if named != given {
            return Err(format!("`observe` names {named} values, and this outcome has {given}"));
        }
        let elements = self.observed.iter().map(|observed| self.buffers()[observed.buffer].element);
        let outcome = values.iter().zip(elements).map(|(&value, element)| places::bits(value, element));
        self.outcomes.push(outcome.collect::<Result<_, _>>()?);
        Ok(())
    }
}

fn check_block(block: Block) -> Result<Block, String> {
    match (block.cubes, block.vectors) {
        (0, 1..=2) | (1, 0..=2) => Ok(block),
        _ => Err("a block has up to one cube core and two vector cores, and at least one core".to_owned()),
    }
}

/// The number in up to eight `bytes`.
fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
