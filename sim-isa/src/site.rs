//! Where in a program an instruction was executed.

/// An instruction together with the calls that led to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// The instruction's address.
    pub pc: u32,
    /// The interned chain of calls. Equal chains have equal numbers on every hart, and the entry function has 0.
    pub stack: u32,
}
