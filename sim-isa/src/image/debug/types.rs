//! Turns DWARF types into layouts.

use gimli::AttributeValue;

use super::entry::Entry;
use crate::ElementType;
use crate::image::convention::{Passing, Scalar};
use crate::image::{Layout, Member};

/// Structs that are nested deeper than this are shown without fields.
const MAX_DEPTH: usize = 16;
/// How many types one description may visit.
const MAX_TYPES: usize = 100_000;

pub(super) struct TypeInfo {
    pub layout: Layout,
    pub alignment: usize,
    by_reference: bool,
    /// The numbers that it flattens into; `None` if there are more than two, or anything else such as a pointer.
    scalars: Option<Vec<Scalar>>,
}

pub(super) fn describe(entry: Entry) -> Option<TypeInfo> {
    TypeVisitor { visited: 0 }.describe(entry, 0)
}

impl TypeInfo {
    pub fn passing(&self) -> Passing {
        let scalars = self.scalars.clone().unwrap_or_default();
        Passing { alignment: self.alignment, by_reference: self.by_reference, scalars }
    }

    fn opaque(layout: Layout) -> Self {
        Self { alignment: layout.bytes().max(1), layout, by_reference: false, scalars: None }
    }

    fn number(layout: Layout, is_float: bool) -> Self {
        Self { scalars: Some(vec![Scalar { offset: 0, bytes: layout.bytes(), is_float }]), ..Self::opaque(layout) }
    }
}

struct TypeVisitor {
    visited: usize,
}

impl TypeVisitor {
    fn describe(&mut self, entry: Entry, depth: usize) -> Option<TypeInfo> {
        self.visited += 1;
        let bytes = entry.number(gimli::DW_AT_byte_size).unwrap_or(0);
        if depth > MAX_DEPTH || self.visited > MAX_TYPES {
            return Some(TypeInfo { alignment: 1, ..TypeInfo::opaque(raw_bytes(bytes)) });
        }
        match entry.tag()? {
            gimli::DW_TAG_base_type => Some(base_type(entry, bytes)),
            gimli::DW_TAG_enumeration_type => match entry.type_of() {
                Some(underlying) => self.describe(underlying, depth + 1),
                None => Some(base_type(entry, bytes)),
            },
            gimli::DW_TAG_array_type => self.array(entry, depth),
            _ if entry.is_record() => self.record(entry, bytes, depth),
            _ => {
                // Only a parameter's own pointee matters, and following others would go round in circles.
                let known = |pointee: &Entry| depth == 0 && pointee.attribute(gimli::DW_AT_declaration).is_none();
                let pointee = entry.type_of().filter(known).and_then(|pointee| self.describe(pointee, 1));
                Some(TypeInfo::opaque(Layout::Pointer(pointee.map(|pointee| Box::new(pointee.layout)))))
            }
        }
    }

    fn array(&mut self, entry: Entry, depth: usize) -> Option<TypeInfo> {
        let mut array = self.describe(entry.type_of()?, depth + 1)?;
        for dimension in entry.children().into_iter().rev().take(MAX_DEPTH) {
            let (length, stride) = (dimension.number(gimli::DW_AT_count).unwrap_or(0), array.layout.bytes());
            let elements = (0..length.min(3)).map(|index| (index.saturating_mul(stride), array.scalars.clone()));
            array.scalars = flatten(elements.collect());
            array.layout = Layout::Array(Box::new(array.layout), length);
        }
        Some(array)
    }

    fn record(&mut self, entry: Entry, bytes: usize, depth: usize) -> Option<TypeInfo> {
        let (mut fields, mut parts, mut alignment, mut packing) = (Vec::new(), Vec::new(), 1, largest_power_in(bytes));
        let is_data = |child: &Entry| {
            (child.is(gimli::DW_TAG_member) || child.is(gimli::DW_TAG_inheritance))
                && child.attribute(gimli::DW_AT_declaration).is_none()
        };
        for child in entry.children().into_iter().filter(is_data) {
            let part = self.describe(child.type_of()?, depth + 1)?;
            let part_alignment = child.number(gimli::DW_AT_alignment).unwrap_or(part.alignment).max(1);
            alignment = alignment.max(part_alignment);
            let bit_offset = child.number(gimli::DW_AT_data_bit_offset);
            let offset =
                child.number(gimli::DW_AT_data_member_location).or(bit_offset.map(|bits| bits / 8)).unwrap_or(0);
            parts.push((offset, part.scalars));
            if child.attribute(gimli::DW_AT_bit_size).is_some() {
                continue;
            }
            if !offset.is_multiple_of(part_alignment) {
                packing = packing.min(largest_power_in(offset));
            }
            match (child.name(), part.layout) {
                (Some(name), layout) => fields.push(Member { name, offset, layout }),
                (None, Layout::Struct { fields: inner, .. }) => fields.extend(
                    inner.into_iter().map(|field| Member { offset: field.offset.saturating_add(offset), ..field }),
                ),
                (None, _) => {}
            }
        }
        let name = entry.name().unwrap_or_default();
        let is_union = entry.is(gimli::DW_TAG_union_type);
        Some(TypeInfo {
            layout: match (name.as_str(), bytes) {
                ("half", 2) => Layout::Number(ElementType::F16),
                ("bfloat16_t", 2) => Layout::Number(ElementType::Bf16),
                _ => Layout::Struct { name, bytes, fields },
            },
            alignment: entry.number(gimli::DW_AT_alignment).unwrap_or(alignment.min(packing)).max(1),
            by_reference: matches!(
                entry.attribute(gimli::DW_AT_calling_convention),
                Some(AttributeValue::CallingConvention(gimli::DW_CC_pass_by_reference))
            ),
            scalars: flatten(parts).filter(|scalars| !is_union || scalars.is_empty()),
        })
    }
}

fn base_type(entry: Entry, bytes: usize) -> TypeInfo {
    use ElementType::*;
    let encoding = match entry.attribute(gimli::DW_AT_encoding) {
        Some(AttributeValue::Encoding(encoding)) => encoding,
        _ => gimli::DW_ATE_unsigned,
    };
    let element = match (encoding, bytes) {
        (gimli::DW_ATE_float, 8) => return TypeInfo::number(Layout::Double, true),
        (gimli::DW_ATE_float, 4) => F32,
        (gimli::DW_ATE_float, 2) if entry.name().as_deref() == Some("__bf16") => Bf16,
        (gimli::DW_ATE_float, 2) => F16,
        (gimli::DW_ATE_boolean, 1) => Bool,
        (gimli::DW_ATE_signed | gimli::DW_ATE_signed_char, 1 | 2 | 4 | 8) => {
            [I8, I16, I32, I64][bytes.ilog2() as usize]
        }
        (_, 1 | 2 | 4 | 8) => [U8, U16, U32, U64][bytes.ilog2() as usize],
        _ => return TypeInfo::opaque(raw_bytes(bytes)),
    };
    TypeInfo::number(Layout::Number(element), element.is_float())
}

/// Joins the scalars of parts that lie at the given offsets.
fn flatten(parts: Vec<(usize, Option<Vec<Scalar>>)>) -> Option<Vec<Scalar>> {
    let mut scalars = Vec::new();
    for (offset, part) in parts {
        scalars.extend(part?.iter().map(|scalar| Scalar { offset: scalar.offset.saturating_add(offset), ..*scalar }));
    }
    (scalars.len() <= 2).then_some(scalars)
}

fn raw_bytes(bytes: usize) -> Layout {
    Layout::Array(Box::new(Layout::Number(ElementType::U8)), bytes)
}

/// The largest power of two that divides `value`.
fn largest_power_in(value: usize) -> usize {
    1 << value.trailing_zeros().min(31)
}
