//! Finds the variable that lives at an address.

use gimli::{AttributeValue, CfaRule, Expression, Operation, RiscV, UnwindSection};

use super::entry::{Entry, Reader};
use super::{DebugInfo, types};
use crate::address::DATA_BASE;
use crate::image::Layout;

/// How the names of the API's queue, buffer and allocator types begin. Their own members mean nothing to the user.
const OWNER_TYPES: [&str; 5] = ["TQue", "TBuf", "TSCM", "TPipe", "LocalMemAllocator"];

/// A kernel's frame, once its prologue has run.
struct StackFrame {
    stack_pointer: u64,
    base: u64,
}

impl DebugInfo {
    pub fn object_name(&self, entry: u32, entry_stack_pointer: u64, address: u64) -> Option<String> {
        let function = self.function_at(entry)?;
        let stack_pointer = entry_stack_pointer.wrapping_sub(self.frame_bytes(entry).unwrap_or(0));
        let base = match function.attribute(gimli::DW_AT_frame_base)?.exprloc_value()?.0.first() {
            Some(&operation) if operation == gimli::DW_OP_reg2.0 => stack_pointer,
            _ => entry_stack_pointer,
        };
        let frame = StackFrame { stack_pointer, base };
        let scope = if address >= DATA_BASE { self.root()? } else { function };
        scope.descendants(gimli::DW_TAG_variable).into_iter().find_map(|variable| {
            let start = locations(variable).into_iter().find_map(|location| frame.locate(variable, location))?;
            let offset = usize::try_from(address.checked_sub(start)?).ok()?;
            owner_within(variable.name()?, &types::describe(variable.type_of()?)?.layout, offset)
        })
    }

    /// How far the function at `entry` lowers the stack pointer.
    fn frame_bytes(&self, entry: u32) -> Option<u64> {
        let mut section = gimli::DebugFrame::from(self.section(".debug_frame")?);
        section.set_address_size(8);
        let (bases, mut context) = (gimli::BaseAddresses::default(), gimli::UnwindContext::new());
        let function = section.fde_for_address(&bases, entry.into(), gimli::DebugFrame::cie_from_offset).ok()?;
        let mut rows = function.rows(&section, &bases, &mut context).ok()?;
        let mut deepest = 0;
        while let Ok(Some(row)) = rows.next_row() {
            if let CfaRule::RegisterAndOffset { register: RiscV::SP, offset } = row.cfa() {
                deepest = deepest.max(offset.unsigned_abs());
            }
        }
        Some(deepest)
    }
}

impl StackFrame {
    /// The address in `location`, if it is nothing but an address.
    fn locate(&self, variable: Entry, location: Expression<Reader>) -> Option<u64> {
        let mut operations = location.operations(variable.unit.encoding());
        let address = match operations.next().ok()?? {
            // The linker gives a variable that it has dropped the address 0.
            Operation::AddressIndex { index } => variable.unit.address(index).ok().filter(|&at| at >= DATA_BASE)?,
            Operation::FrameOffset { offset } => self.base.wrapping_add_signed(offset),
            Operation::RegisterOffset { register: RiscV::SP, offset, .. } => {
                self.stack_pointer.wrapping_add_signed(offset)
            }
            _ => return None,
        };
        matches!(operations.next(), Ok(None | Some(Operation::Piece { .. }))).then_some(address)
    }
}

fn locations(variable: Entry) -> Vec<Expression<Reader>> {
    match variable.attribute(gimli::DW_AT_location) {
        Some(AttributeValue::Exprloc(location)) => vec![location],
        Some(list) => match variable.unit.attr_locations(list) {
            Ok(Some(mut list)) => std::iter::from_fn(|| Some(list.next().ok()??.data)).collect(),
            _ => Vec::new(),
        },
        None => Vec::new(),
    }
}

fn owner_within(name: String, layout: &Layout, offset: usize) -> Option<String> {
    match layout {
        _ if offset >= layout.bytes() => None,
        Layout::Struct { name: class, .. } if OWNER_TYPES.iter().any(|owner| class.starts_with(owner)) => Some(name),
        Layout::Struct { fields, .. } => fields
            .iter()
            .find_map(|field| owner_within(field.name.clone(), &field.layout, offset.checked_sub(field.offset)?)),
        Layout::Array(element, _) => {
            owner_within(format!("{name}[{}]", offset / element.bytes()), element, offset % element.bytes())
        }
        _ => None,
    }
}
