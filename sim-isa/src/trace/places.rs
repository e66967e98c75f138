//! A trace's buffers, and the places and values that its operations name.

use half::{bf16, f16};

use super::syntax::{self, Literal};
use crate::ElementType;

/// The most bytes in one GM buffer.
const GLOBAL_LIMIT: usize = 1 << 20;
/// The most bytes of UB that a trace uses.
const LOCAL_LIMIT: usize = 32 << 10;
/// The most GM buffers, loaded values included.
const BUFFER_LIMIT: usize = 240;
/// What a local buffer's address is a multiple of.
const LOCAL_ALIGNMENT: usize = 32;

/// A buffer with its first contents.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    /// Its name, which is also its kernel parameter's.
    pub name: String,
    /// The type of its elements.
    pub element: ElementType,
    /// Its contents before the first launch.
    pub bytes: Vec<u8>,
}

impl Buffer {
    /// How many elements it has.
    pub fn length(&self) -> usize {
        self.bytes.len() / self.element.bytes()
    }
}

/// The buffer that a place is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BufferId {
    /// An index into [`Places::globals`], and so the number of a kernel parameter.
    Global(usize),
    /// An index into [`Places::locals`].
    Local(usize),
}

/// Consecutive elements of one buffer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub buffer_id: BufferId,
    pub element: ElementType,
    pub first: usize,
    pub count: usize,
    /// Whether it is reached through a raw pointer, which automatic sync does not see.
    pub raw: bool,
}

impl Place {
    pub fn offset(&self) -> usize {
        self.first * self.element.bytes()
    }

    pub fn bytes(&self) -> usize {
        self.count * self.element.bytes()
    }
}

/// A buffer of which each core has its own, in UB.
#[derive(Debug)]
pub(super) struct Local {
    pub buffer: Buffer,
    pub address: usize,
    /// Whether a core that uses it writes its first contents before its first operation.
    pub initialised: bool,
}

/// Every buffer of a trace.
#[derive(Debug, Default)]
pub(super) struct Places {
    pub globals: Vec<Buffer>,
    pub locals: Vec<Local>,
}

impl Places {
    pub fn declare(&mut self, declared: syntax::Buffer) -> Result<(), String> {
        let syntax::Buffer { name, element, length, values, fill, local } = declared;
        if matches!(element, ElementType::I4 | ElementType::Bool) {
            return Err(format!("a trace's buffer cannot hold {}", element.name()));
        }
        let (length, most) = (length.unwrap_or(values.len()), GLOBAL_LIMIT / element.bytes());
        if !(1..=most).contains(&length) {
            return Err(format!("`{name}` has a length of {length}, which must be 1 to {most}"));
        } else if values.len() > length {
            return Err(format!("`{name}` has {} values but a length of {length}", values.len()));
        }
        self.check_new_name(&name)?;
        let initialised = fill.is_some() || !values.is_empty();
        let mut bytes = Vec::new();
        for value in values.into_iter().chain(std::iter::repeat(fill.unwrap_or(Literal::Unsigned(0)))).take(length) {
            bytes.extend(&bits(value, element)?.to_le_bytes()[..element.bytes()]);
        }
        let buffer = Buffer { name, element, bytes };
        if local { self.add_local(buffer, initialised) } else { self.add_global(buffer) }.map(drop)
    }

    /// Adds the GM buffer that receives the loaded value called `name`.
    pub fn loaded_value(&mut self, name: String, element: ElementType) -> Result<Place, String> {
        self.check_new_name(&name)?;
        self.add_global(Buffer { name, element, bytes: vec![0; element.bytes()] })
    }

    /// Adds a local buffer without a name, shaped as `like`, which holds any `value` in each element.
    pub fn scratch(&mut self, like: Place, value: Option<u64>) -> Result<Place, String> {
        let bytes = value.unwrap_or(0).to_le_bytes()[..like.element.bytes()].repeat(like.count);
        self.add_local(Buffer { name: String::new(), element: like.element, bytes }, value.is_some())
    }

    /// Looks up `name`, `name[index]` or `name[start..end]`, each perhaps after `raw `.
    pub fn find(&self, text: &str) -> Result<Place, String> {
        let (raw, path) = text.strip_prefix("raw ").map_or((false, text), |rest| (true, rest));
        let (name, indices) = path.split_once('[').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let Some((buffer_id, buffer)) = self.named().find(|(_, buffer)| buffer.name == name) else {
            let names: Vec<_> = self.named().map(|(_, buffer)| buffer.name.as_str()).collect();
            return Err(format!("no buffer is called `{name}`; the trace has [{}]", names.join(", ")));
        };
        let range = |indices: &str| {
            let number = |digits: &str| digits.trim().parse::<usize>().ok();
            let inner = indices.strip_suffix(']')?;
            match inner.split_once("..") {
                Some((start, end)) => Some(number(start)?..number(end)?),
                None => number(inner).map(|index| index..index.saturating_add(1)),
            }
        };
        match indices.map_or(Some(0..buffer.length()), range) {
            None => Err(format!("`{text}` is not a place; write `{name}`, `{name}[3]` or `{name}[0..8]`")),
            Some(range) if range.end > buffer.length() => {
                Err(format!("`{text}` is outside `{name}`, whose length is {}", buffer.length()))
            }
            Some(range) if range.is_empty() => Err(format!("`{text}` is empty")),
            Some(range) => {
                Ok(Place { buffer_id, element: buffer.element, first: range.start, count: range.len(), raw })
            }
        }
    }

    fn named(&self) -> impl Iterator<Item = (BufferId, &Buffer)> {
        let globals = self.globals.iter().enumerate().map(|(index, buffer)| (BufferId::Global(index), buffer));
        let locals = self.locals.iter().enumerate().map(|(index, local)| (BufferId::Local(index), &local.buffer));
        globals.chain(locals).filter(|(_, buffer)| !buffer.name.is_empty())
    }

    fn check_new_name(&self, name: &str) -> Result<(), String> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            Err(format!("`{name}` is not a name; use letters, digits and underscores"))
        } else if self.named().any(|(_, buffer)| buffer.name == name) {
            Err(format!("the name `{name}` is used twice"))
        } else {
            Ok(())
        }
    }

    fn add_global(&mut self, buffer: Buffer) -> Result<Place, String> {
        if self.globals.len() == BUFFER_LIMIT {
            return Err(format!("a trace has at most {BUFFER_LIMIT} buffers and loaded values"));
        }
        let place = whole(BufferId::Global(self.globals.len()), &buffer);
        self.globals.push(buffer);
        Ok(place)
    }

    fn add_local(&mut self, buffer: Buffer, initialised: bool) -> Result<Place, String> {
        let used = self.locals.last().map_or(0, |last| last.address + last.buffer.bytes.len());
        let address = used.next_multiple_of(LOCAL_ALIGNMENT);
        if address + buffer.bytes.len() > LOCAL_LIMIT {
            return Err(format!("a trace's local buffers, fills and atomic adds must fit in {LOCAL_LIMIT} bytes"));
        }
        let place = whole(BufferId::Local(self.locals.len()), &buffer);
        self.locals.push(Local { buffer, address, initialised });
        Ok(place)
    }
}

fn whole(buffer_id: BufferId, buffer: &Buffer) -> Place {
    Place { buffer_id, element: buffer.element, first: 0, count: buffer.length(), raw: false }
}

/// The zero-extended bits of `value` as an `element`.
pub(super) fn bits(value: Literal, element: ElementType) -> Result<u64, String> {
    use ElementType::*;
    let (integer, real) = match value {
        Literal::Unsigned(value) => (Some(i128::from(value)), value as f64),
        Literal::Signed(value) => (Some(i128::from(value)), value as f64),
        Literal::Float(value) => (None, value),
    };
    let rounded = |bits: u32, result: f64| (result.is_finite() == real.is_finite()).then_some(bits.into());
    let span = 1i128 << element.bits();
    let lowest = if matches!(element, I8 | I16 | I32 | I64) { -span / 2 } else { 0 };
    let single = real as f32;
    let bits = match element {
        F16 => rounded(f16::from_f32(single).to_bits().into(), f16::from_f32(single).into()),
        Bf16 => rounded(bf16::from_f32(single).to_bits().into(), bf16::from_f32(single).into()),
        F32 => rounded(single.to_bits(), single.into()),
        _ => integer.filter(|value| (lowest..lowest + span).contains(value)).map(|value| (value & (span - 1)) as u64),
    };
    let shown = || integer.map_or(format!("{real:?}"), |value| value.to_string());
    bits.ok_or_else(|| format!("{} does not fit in {}", shown(), element.name()))
}
