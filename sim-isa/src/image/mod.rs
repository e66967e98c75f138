//! Compiled kernels: one program for each kind of core, and what is known about them.

use serde::{Deserialize, Serialize};

use crate::{CoreKind, ElementType};

/// The result of compiling one source file, or of assembling one trace.
#[derive(Debug)]
pub struct Image {
    /// At most one for each kind of core.
    pub programs: Vec<Program>,
    /// Its entry points.
    pub kernels: Vec<Kernel>,
}

impl Image {
    /// The program for cores of `kind`.
    pub fn program(&self, kind: CoreKind) -> Option<&Program> {
        self.programs.iter().find(|program| program.kind == kind)
    }
}

/// The code and data for one kind of core.
#[derive(Debug)]
pub struct Program {
    /// The cores that it runs on.
    pub kind: CoreKind,
    /// Instruction words, from [`CODE_BASE`](crate::address::CODE_BASE).
    pub code: Vec<u32>,
    /// The first contents of a block's constants and globals, from [`DATA_BASE`](crate::address::DATA_BASE).
    pub data: Vec<u8>,
}

impl Program {
    /// The source positions of the instruction at `pc`, innermost inlined function first.
    pub fn frames(&self, _pc: u32) -> Vec<Frame> {
        Vec::new()
    }

    /// The name of the variable or member of queue or buffer type that lives at the private `address`.
    ///
    /// `entry_stack_pointer` is the stack pointer on entry to the kernel at `entry`.
    pub fn object_name(&self, _entry: u32, _entry_stack_pointer: u64, _address: u64) -> Option<String> {
        None
    }
}

/// A position in source code.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    /// The file, as the user named it.
    pub file: String,
    /// From 1; 0 if unknown.
    pub line: u32,
    /// From 1; 0 if unknown.
    pub column: u32,
    /// The function that holds the position, without parameters.
    pub function: String,
    /// Whether the file is one of aicsim's or the standard library's headers.
    pub in_library: bool,
}

/// The cores that one block of a kernel occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TaskType {
    /// One core of this kind, with no cross-core flags unless the core is coupled.
    Single(CoreKind),
    /// Parts of one split core, with cross-core flags.
    Mixed {
        /// 0 or 1.
        cubes: u8,
        /// 0, 1 or 2.
        vectors: u8,
    },
}

/// An entry point.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name in the source, with template arguments if it has any.
    pub name: String,
    /// The cores that a block needs.
    pub task: TaskType,
    /// Its address in each program that it runs in.
    pub entries: Vec<(CoreKind, u32)>,
    /// Its parameters, in order.
    pub parameters: Vec<Member>,
}

/// A parameter of a kernel, or a field of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// Its place in the struct, or in the argument block, where each parameter has its natural alignment.
    pub offset: usize,
    /// Its type.
    pub layout: Layout,
}

/// A C++ type, as far as binding arguments needs it.
#[derive(Clone, Debug, PartialEq)]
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
