//! The code and data for one kind of core.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::debug::DebugInfo;
use super::rules::{self, RuleText};
use super::{Frame, ImageError};
use crate::CoreKind;
use crate::address::{CODE_BASE, DATA_BASE};

/// The most code, and the most data, that a program may have.
const MAX_SEGMENT_BYTES: u64 = 64 << 20;

/// The code and data for one kind of core.
pub struct Program {
    /// The cores that it runs on.
    pub kind: CoreKind,
    /// Instruction words, from [`CODE_BASE`].
    pub code: Vec<u32>,
    /// The first contents of a block's constants and globals, from [`DATA_BASE`].
    pub data: Vec<u8>,
    pub(super) origin: Origin,
    rules: OnceLock<HashMap<u32, RuleText>>,
}

pub(super) enum Origin {
    Compiled(Box<DebugInfo>),
    /// Sorted by address.
    Assembled(Vec<(u32, Frame)>),
}

impl Program {
    /// A program that no compiler made. Each of `lines` holds from its address up to the next one's.
    pub fn assembled(kind: CoreKind, code: Vec<u32>, data: Vec<u8>, mut lines: Vec<(u32, Frame)>) -> Self {
        lines.sort_by_key(|&(pc, _)| pc);
        Self { kind, code, data, origin: Origin::Assembled(lines), rules: OnceLock::new() }
    }

    /// Loads a linked RISC-V executable. Its debug information is parsed when first needed.
    pub fn from_elf(kind: CoreKind, elf: Vec<u8>) -> Result<Self, ImageError> {
        let file = object::File::parse(elf.as_slice())?;
        let (mut code, mut data) = (Vec::new(), Vec::new());
        for section in file.sections().filter(|section| section.address() >= CODE_BASE) {
            let (segment, base, name) = match section.address() {
                DATA_BASE.. => (&mut data, DATA_BASE, "global data"),
                _ => (&mut code, CODE_BASE, "code"),
            };
            let start = section.address() - base;
            let end = start.saturating_add(section.size());
            if end > MAX_SEGMENT_BYTES {
                return Err(ImageError::TooLarge { part: name, bytes: end, limit: MAX_SEGMENT_BYTES });
            }
            segment.resize(segment.len().max(end as usize), 0);
            let contents = section.data()?;
            segment[start as usize..][..contents.len()].copy_from_slice(contents);
        }
        let code = code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        Ok(Self { kind, code, data, origin: Origin::Compiled(Box::new(DebugInfo::new(elf))), rules: OnceLock::new() })
    }

    /// The source positions of the instruction at `pc`, innermost inlined function first.
    pub fn frames(&self, pc: u32) -> Vec<Frame> {
        match &self.origin {
            Origin::Compiled(debug) => debug.frames(pc).unwrap_or_default(),
            Origin::Assembled(lines) => {
                let reached = &lines[..lines.partition_point(|&(start, _)| start <= pc)];
                reached.last().map(|(_, frame)| frame.clone()).into_iter().collect()
            }
        }
    }

    /// The executable that it was loaded from, if it was compiled.
    #[doc(hidden)]
    pub fn elf(&self) -> Option<&[u8]> {
        self.debug().map(DebugInfo::elf)
    }

    /// The texts of its probes, by their addresses.
    #[doc(hidden)]
    pub fn rules(&self) -> &HashMap<u32, RuleText> {
        self.rules.get_or_init(|| self.debug().and_then(|debug| rules::read(debug.elf())).unwrap_or_default())
    }

    /// The name of the variable or member of queue or buffer type that lives at the private `address`.
    ///
    /// `entry_stack_pointer` is the stack pointer on entry to the kernel at `entry`. Globals and the kernel's own frame
    /// are searched, which includes every function inlined into it.
    pub fn object_name(&self, entry: u32, entry_stack_pointer: u64, address: u64) -> Option<String> {
        self.debug()?.object_name(entry, entry_stack_pointer, address)
    }

    /// Where each global that has a name in the source lies in [`Program::data`].
    pub fn globals(&self) -> Vec<Range<usize>> {
        let Some(Ok(file)) = self.debug().map(|debug| object::File::parse(debug.elf())) else { return Vec::new() };
        let objects = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data);
        let range = |symbol: object::Symbol| {
            let start = usize::try_from(symbol.address().checked_sub(DATA_BASE)?).ok()?;
            Some(start..start.checked_add(symbol.size() as usize).filter(|&end| end <= self.data.len())?)
        };
        objects.filter_map(range).collect()
    }

    pub(super) fn debug(&self) -> Option<&DebugInfo> {
        match &self.origin {
            Origin::Compiled(debug) => Some(debug),
            Origin::Assembled(_) => None,
        }
    }

    pub(super) fn address_of(&self, symbol: &str) -> Option<u32> {
        let file = object::File::parse(self.debug()?.elf()).ok()?;
        u32::try_from(file.symbol_by_name(symbol)?.address()).ok()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Program({:?}, {} instructions, {} bytes)", self.kind, self.code.len(), self.data.len())
    }
}
