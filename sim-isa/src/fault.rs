//! Why an instruction cannot execute.

use serde::{Deserialize, Serialize};

use crate::{ElementType, Memory};

/// A reason for which the chip would raise an exception, or a limit of the simulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fault {
    /// An operand points into another memory than the instruction can reach.
    WrongMemory {
        /// The memory that the operand must be in.
        expected: Memory,
        /// The unmarked address.
        address: u64,
    },
    /// An address computed from data, such as a gather's, lies outside its memory.
    OutOfBounds {
        /// The memory that was indexed.
        memory: Memory,
        /// The offset in it.
        offset: u64,
    },
    /// An operand is outside the range that the documentation allows.
    BadOperand {
        /// The operand, as the API reference names it.
        #[serde(deserialize_with = "leak")]
        operand: Text,
        /// What it held.
        value: u64,
        /// What it may hold, such as `1 to 4095`.
        #[serde(deserialize_with = "leak")]
        allowed: Text,
    },
    /// The instruction does not exist for this element type.
    BadElementType(ElementType),
    /// No instruction has this number.
    UnknownInstruction(u32),
    /// The chip can do this, but the simulator cannot. It names the feature.
    Unimplemented(#[serde(deserialize_with = "leak")] Text),
}

/// Under another name, or serde would borrow it from its input.
type Text = &'static str;

/// A fault ends its launch, so few are ever read back.
fn leak<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Text, D::Error> {
    Ok(String::deserialize(input)?.leak())
}
