//! What the DWARF of a compiled program says about it. Damaged information reads as missing.

mod entry;
mod objects;
mod types;

use std::sync::{Arc, Mutex, OnceLock};

use entry::{Entry, Reader};
use gimli::LittleEndian;
use object::{Object, ObjectSection};

use super::convention::Passing;
use super::{Frame, LIBRARY_FOLDER, Layout, Member, WORKING_FOLDER};

pub(super) struct DebugInfo {
    elf: Arc<[u8]>,
    parsed: OnceLock<Option<Parsed>>,
}

struct Parsed {
    dwarf: Arc<gimli::Dwarf<Reader>>,
    /// The user's translation unit, which is linked first.
    unit: gimli::Unit<Reader>,
    /// It fills its own caches as it is asked.
    lines: Mutex<addr2line::Context<Reader>>,
}

pub(super) struct Signature {
    pub name: String,
    pub parameters: Vec<(Member, Passing)>,
}

impl DebugInfo {
    pub fn new(elf: Vec<u8>) -> Self {
        Self { elf: elf.into(), parsed: OnceLock::new() }
    }

    pub fn elf(&self) -> &[u8] {
        &self.elf
    }

    pub fn frames(&self, pc: u32) -> Option<Vec<Frame>> {
        let lines = self.parsed()?.lines.lock().ok()?;
        let unit = lines.find_dwarf_and_unit(pc.into()).skip_all_loads()?;
        let mut found = lines.find_frames(pc.into()).skip_all_loads().ok()?;
        let mut frames = Vec::new();
        while let Ok(Some(frame)) = found.next() {
            let Some(addr2line::Location { file: Some(path), line, column }) = frame.location else { continue };
            let function = frame.dw_die_offset.and_then(|offset| Entry::at(unit, offset).name()).unwrap_or_default();
            let below = |folder| path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
            frames.push(Frame {
                file: below(LIBRARY_FOLDER).or(below(WORKING_FOLDER)).unwrap_or(path).to_owned(),
                line: line.unwrap_or(0),
                column: column.unwrap_or(0),
                function: without_template_arguments(&function).to_owned(),
                in_library: below(LIBRARY_FOLDER).is_some(),
            });
        }
        Some(frames)
    }

    pub fn signature(&self, address: u32) -> Option<Signature> {
        let function = self.function_at(address)?;
        let (mut parameters, mut end) = (Vec::new(), 0usize);
        for parameter in function.children().into_iter().filter(|child| child.is(gimli::DW_TAG_formal_parameter)) {
            let described = types::describe(parameter.type_of()?)?;
            let offset = end.checked_next_multiple_of(described.alignment)?;
            end = offset.checked_add(described.layout.bytes())?;
            let name = parameter.name().unwrap_or_else(|| format!("arg{}", parameters.len()));
            let passing = described.passing();
            parameters.push((Member { name, offset, layout: described.layout }, passing));
        }
        Some(Signature { name: function.name()?, parameters })
    }

    /// Prefers the most fields in common, and then the fewest others.
    pub fn struct_like(&self, names: &[&str]) -> Option<Layout> {
        let structs = self.root()?.declarations().into_iter().filter(|entry| entry.is_record());
        let scored = structs.filter_map(|entry| {
            let layout = types::describe(entry)?.layout;
            let Layout::Struct { fields, .. } = &layout else { return None };
            let common = fields.iter().filter(|field| names.contains(&field.name.as_str())).count();
            (common > 0).then_some(((common, std::cmp::Reverse(fields.len())), layout))
        });
        scored.max_by_key(|&(score, _)| score).map(|(_, layout)| layout)
    }

    fn function_at(&self, address: u32) -> Option<Entry<'_>> {
        self.root()?.declarations().into_iter().find(|entry| entry.low_pc() == Some(address.into()))
    }

    fn root(&self) -> Option<Entry<'_>> {
        let Parsed { dwarf, unit, .. } = self.parsed()?;
        Some(Entry::at(unit.unit_ref(dwarf), unit.entries_raw(None).ok()?.next_offset()))
    }

    fn parsed(&self) -> Option<&Parsed> {
        let parse = || {
            let dwarf = Arc::new(gimli::Dwarf::load(|id| self.section(id.name()).ok_or(())).ok()?);
            let unit = dwarf.unit(dwarf.units().next().ok()??).ok()?;
            let lines = Mutex::new(addr2line::Context::from_arc_dwarf(dwarf.clone()).ok()?);
            Some(Parsed { dwarf, unit, lines })
        };
        self.parsed.get_or_init(parse).as_ref()
    }

    /// An absent section is empty.
    fn section(&self, name: &str) -> Option<Reader> {
        let file = object::File::parse(self.elf()).ok()?;
        let (start, length) = file.section_by_name(name).and_then(|section| section.file_range()).unwrap_or_default();
        let range = start as usize..start.checked_add(length)? as usize;
        (range.end <= self.elf.len()).then(|| Reader::new(self.elf.clone(), LittleEndian).range(range))
    }
}

fn without_template_arguments(name: &str) -> &str {
    if name.starts_with("operator<") { name } else { name.split('<').next().unwrap_or(name) }
}
