//! C++ types, as far as binding arguments needs them.

use serde::{Deserialize, Serialize};

use crate::ElementType;

/// A parameter of a kernel, or a field of a struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// Its place in the struct, or in the argument block, where each parameter has its natural alignment.
    pub offset: usize,
    /// Its type.
    pub layout: Layout,
}

/// A C++ type, as far as binding arguments needs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    /// An integer, enumeration, `bool` or floating-point number other than `double`.
    Number(ElementType),
    /// A `double`.
    Double,
    /// A pointer, with its pointee unless that is `void` or out of reach.
    Pointer(Option<Box<Layout>>),
    /// An array.
    Array(Box<Layout>, usize),
    /// A struct or class, with the fields of its bases first.
    Struct {
        /// Its name.
        name: String,
        /// Its size.
        bytes: usize,
        /// Its fields.
        fields: Vec<Member>,
    },
}

impl Layout {
    /// Its size.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Number(element) => element.bytes(),
            Self::Double | Self::Pointer(_) => 8,
            Self::Array(element, length) => element.bytes().saturating_mul(*length),
            Self::Struct { bytes, .. } => *bytes,
        }
    }
}
