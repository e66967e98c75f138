//! A trace as it is written.

use std::marker::PhantomData;

use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;

use crate::{ElementType, Pipe};

/// Why a trace cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}:{column}: {cause}")]
pub struct TraceError {
    /// The file, as the user named it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// What is wrong there.
    pub cause: String,
}

/// A `T` that is parsed later, so that its position in the file is known.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Located<'a, T> {
    #[serde(borrow)]
    raw: &'a RawValue,
    #[serde(skip)]
    parsed: PhantomData<T>,
}

/// The one field that every version of the format shares.
#[derive(Deserialize)]
#[serde(rename = "Trace")]
pub(super) struct Header<'a> {
    #[serde(borrow)]
    pub version: Option<Located<'a, u32>>,
}

#[derive(Default, Deserialize)]
#[serde(rename = "Trace", default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub(super) struct File<'a> {
    #[serde(rename = "version")]
    _version: Option<u32>,
    pub product: Option<String>,
    pub policy: Option<String>,
    pub exit_flush: Option<bool>,
    pub auto_sync: Option<bool>,
    pub block: Option<Located<'a, Block>>,
    pub buffers: Vec<Located<'a, Buffer>>,
    pub cores: Option<Cores<'a>>,
    pub launches: Vec<Located<'a, Launch<'a>>>,
    pub findings: Option<Vec<Located<'a, String>>>,
    pub observe: Vec<Located<'a, String>>,
    pub outcomes: Vec<Located<'a, Vec<Literal>>>,
}

pub(super) type Cores<'a> = Located<'a, Vec<Vec<Located<'a, Operation>>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Launch<'a> {
    #[serde(borrow)]
    pub cores: Cores<'a>,
}

/// The cores of a mixed block.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Block {
    pub cubes: u8,
    pub vectors: u8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Buffer {
    pub name: String,
    #[serde(rename = "type")]
    pub element: ElementType,
    pub length: Option<usize>,
    #[serde(default)]
    pub values: Vec<Literal>,
    pub fill: Option<Literal>,
    #[serde(default)]
    pub local: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a value must be a number")]
pub(super) enum Literal {
    Unsigned(u64),
    Signed(i64),
    Float(f64),
}

/// Strings name places, except the second of a load, which names the value.
#[derive(Deserialize)]
pub(super) enum Operation {
    Store(String, Literal),
    Load(String, String),
    BypassStore(String, Literal),
    BypassLoad(String, String),
    Flush(String),
    FlushAll,
    Dsb,
    Preload(String),
    CopyIn(String, String),
    CopyOut(String, String),
    Fill(String, Literal),
    AtomicAdd(String, Literal),
    VectorAdd(String, Literal),
    Barrier(Pipe),
    BarrierAll,
    SetFlag(Pipe, Pipe, u8),
    WaitFlag(Pipe, Pipe, u8),
    CrossCoreSet(u8, Pipe, u8),
    CrossCoreWait(u8),
    SyncAll,
    PollBypass(String, Literal),
    PollFlush(String, Literal),
    PollCopy(String, Literal),
}

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub line: u32,
    pub column: u32,
}

/// The text of a trace.
pub(super) struct Source<'a> {
    file: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        Self { file, text, line_starts }
    }

    /// Parses the whole text.
    pub fn whole<T: Deserialize<'a>>(&self) -> Result<T, TraceError> {
        self.parse(self.text, Position { line: 1, column: 1 })
    }

    /// Parses `item` and passes it to `check`, whose complaint is reported at the item.
    pub fn read<T: Deserialize<'a>, U>(
        &self,
        item: &Located<'a, T>,
        check: impl FnOnce(T) -> Result<U, String>,
    ) -> Result<U, TraceError> {
        let position = self.position(item);
        check(self.parse(item.raw.trim().get_ron(), position)?).map_err(|cause| self.error(position, cause))
    }

    pub fn position<T>(&self, item: &Located<'a, T>) -> Position {
        let offset = item.raw.trim().get_ron().as_ptr().addr() - self.text.as_ptr().addr();
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = self.text[self.line_starts[line - 1]..offset].chars().count() + 1;
        Position { line: line as u32, column: column as u32 }
    }

    pub fn error(&self, position: Position, cause: impl Into<String>) -> TraceError {
        TraceError { file: self.file.to_owned(), line: position.line, column: position.column, cause: cause.into() }
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str, start: Position) -> Result<T, TraceError> {
        let dialect = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        dialect.from_str(part).map_err(|error| {
            let (line, column) = (error.span.end.line as u32, error.span.end.col as u32);
            let column = if line == 1 { start.column + column - 1 } else { column };
            self.error(Position { line: start.line + line - 1, column }, error.code.to_string())
        })
    }
}
