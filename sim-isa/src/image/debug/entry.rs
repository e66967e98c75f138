//! A handle on one DWARF entry.

use gimli::{AttributeValue, DwAt, DwTag, Reader as _, UnitOffset, UnitRef};

pub(super) type Reader = gimli::EndianArcSlice<gimli::LittleEndian>;

/// Bounds chains of references and nested scopes, which damaged information could make endless.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub unit: UnitRef<'a, Reader>,
    offset: UnitOffset,
}

impl<'a> Entry<'a> {
    pub fn at(unit: UnitRef<'a, Reader>, offset: UnitOffset) -> Self {
        Self { unit, offset }
    }

    pub fn tag(self) -> Option<DwTag> {
        Some(self.unit.entry(self.offset).ok()?.tag())
    }

    pub fn is(self, tag: DwTag) -> bool {
        self.tag() == Some(tag)
    }

    pub fn is_record(self) -> bool {
        matches!(self.tag(), Some(gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type))
    }

    pub fn attribute(self, name: DwAt) -> Option<AttributeValue<Reader>> {
        self.unit.entry(self.offset).ok()?.attr_value(name)
    }

    pub fn number(self, name: DwAt) -> Option<usize> {
        usize::try_from(self.attribute(name)?.udata_value()?).ok()
    }

    pub fn low_pc(self) -> Option<u64> {
        self.unit.attr_address(self.attribute(gimli::DW_AT_low_pc)?).ok()?
    }

    pub fn name(self) -> Option<String> {
        let text = self.unit.attr_string(self.inherited(gimli::DW_AT_name)?).ok()?;
        Some(text.to_string_lossy().ok()?.into_owned())
    }

    /// Its type, past any aliases and qualifiers.
    pub fn type_of(self) -> Option<Self> {
        let declared = |entry: &Self| entry.follow(entry.inherited(gimli::DW_AT_type)?);
        let is_alias = |tag| {
            use gimli::{DW_TAG_const_type, DW_TAG_restrict_type, DW_TAG_typedef, DW_TAG_volatile_type};
            [DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type].contains(&tag)
        };
        std::iter::successors(declared(&self), declared)
            .take(MAX_DEPTH)
            .find(|entry| !entry.tag().is_some_and(is_alias))
    }

    pub fn children(self) -> Vec<Self> {
        let mut children = Vec::new();
        if let Ok(mut tree) = self.unit.entries_tree(Some(self.offset))
            && let Ok(root) = tree.root()
        {
            let mut nodes = root.children();
            while let Ok(Some(node)) = nodes.next() {
                children.push(Self::at(self.unit, node.entry().offset()));
            }
        }
        children
    }

    /// Its children, with namespaces opened.
    pub fn declarations(self) -> Vec<Self> {
        let (mut found, mut scopes) = (Vec::new(), vec![self]);
        while let Some(scope) = scopes.pop() {
            for child in scope.children() {
                if child.is(gimli::DW_TAG_namespace) { scopes.push(child) } else { found.push(child) }
            }
        }
        found
    }

    /// Every entry below it that has `tag`.
    pub fn descendants(self, tag: DwTag) -> Vec<Self> {
        let mut found = Vec::new();
        let Ok(mut cursor) = self.unit.entries_at_offset(self.offset) else { return found };
        while let Ok(Some(entry)) = cursor.next_dfs() {
            if entry.depth() <= 0 && entry.offset() != self.offset {
                break;
            }
            if entry.tag() == tag {
                found.push(Self::at(self.unit, entry.offset()));
            }
        }
        found
    }

    /// An attribute of this entry, or of the declaration or inline function that it is an instance of.
    fn inherited(self, name: DwAt) -> Option<AttributeValue<Reader>> {
        let origin = |entry: &Self| {
            let reference = entry.attribute(gimli::DW_AT_abstract_origin);
            entry.follow(reference.or_else(|| entry.attribute(gimli::DW_AT_specification))?)
        };
        std::iter::successors(Some(self), origin).take(MAX_DEPTH).find_map(|entry| entry.attribute(name))
    }

    fn follow(self, reference: AttributeValue<Reader>) -> Option<Self> {
        match reference {
            AttributeValue::UnitRef(offset) => Some(Self::at(self.unit, offset)),
            _ => None,
        }
    }
}
