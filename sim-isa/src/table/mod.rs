//! The table of custom instructions, from which decoding, disassembly, pipes and the C++ stubs all derive.
//!
//! | Numbers | Family |
//! |---|---|
//! | 1 to 99 | [`system`](crate::system) |
//! | 100 to 199 | [`dma`](crate::dma) |
//! | 200 to 299 | [`cube`](crate::cube) |
//! | 300 to 999 | [`vector`](crate::vector) |

mod stubs;

pub use crate::encoding::*;

/// Every instruction.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    crate::Instruction::TABLES.iter().copied().flatten()
}

/// The instruction with this number.
#[inline]
pub fn entry(number: u32) -> Option<&'static Entry> {
    static BY_NUMBER: std::sync::LazyLock<Vec<Option<&'static Entry>>> = std::sync::LazyLock::new(|| {
        let mut index = vec![None; entries().map(|entry| entry.number as usize + 1).max().unwrap_or(0)];
        entries().for_each(|entry| index[entry.number as usize] = Some(entry));
        index
    });
    BY_NUMBER.get(number as usize).copied().flatten()
}

/// The text of `aicsim/intrinsics.h`.
///
/// It includes `aicsim/operands.h`, which must define the enumerations that operands name, the macro
/// `AICSIM_INTRINSIC`, and in namespace `aicsim`: `ELEMENT_TYPE_OF<T>`, `Exactly<T>` and `BitsOf(value)`.
pub fn intrinsics_header() -> String {
    stubs::header(entries())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn numbers_and_names_are_unique() {
        let (mut numbers, mut names) = (HashSet::new(), HashSet::new());
        for entry in entries() {
            assert!(numbers.insert(entry.number), "{} reuses {}", entry.name, entry.number);
            assert!(names.insert(entry.name), "{} is declared twice", entry.name);
        }
    }

    #[test]
    fn operands_fit_their_registers() {
        for entry in entries() {
            let mut packer = Packer::default();
            for width in entry.fields.iter().flat_map(|field| field.kind.widths()) {
                assert!(packer.place(width).register < OPERAND_REGISTERS.len(), "{}", entry.name);
            }
        }
    }
}
