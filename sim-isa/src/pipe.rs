//! Pipes, and the kinds of core that hold them.

use serde::{Deserialize, Serialize};

/// One of a core's asynchronous execution units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pipe {
    /// Runs the program and issues work to the other pipes.
    Scalar,
    /// Arithmetic on UB.
    Vector,
    /// Matrix products.
    Cube,
    /// Moves from L1 to the cube's operands.
    Mte1,
    /// Moves into the core.
    Mte2,
    /// Moves out of the core.
    Mte3,
    /// Drains the cube's accumulator.
    Fixpipe,
}

impl Pipe {
    /// How many pipes there are.
    pub const COUNT: usize = 7;
    /// Every pipe, in the order of their indices.
    pub const ALL: [Self; Self::COUNT] =
        [Self::Scalar, Self::Vector, Self::Cube, Self::Mte1, Self::Mte2, Self::Mte3, Self::Fixpipe];

    /// The name in reports.
    pub const fn name(self) -> &'static str {
        ["scalar", "vector", "cube", "mte1", "mte2", "mte3", "fixpipe"][self as usize]
    }

    /// The spelling in `PIPE_V` and `HardEvent::V_MTE3`.
    pub const fn api_name(self) -> &'static str {
        ["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"][self as usize]
    }

    /// Whether `HardEvent` has a member for a flag from it to `target`.
    #[doc(hidden)]
    pub fn has_event_to(self, target: Self) -> bool {
        use Pipe::*;
        let targets: &[Self] = match self {
            Scalar => &[Vector, Mte2, Mte3],
            Vector => &[Scalar, Cube, Mte1, Mte2, Mte3],
            Cube => &[Scalar, Vector, Mte1, Mte2, Fixpipe],
            Mte1 => &[Vector, Cube, Mte2, Mte3, Fixpipe],
            Mte2 => &[Scalar, Vector, Cube, Mte1, Mte3, Fixpipe],
            Mte3 => &[Scalar, Vector, Mte1, Mte2],
            Fixpipe => &[Scalar, Cube, Mte1, Mte2, Mte3],
        };
        targets.contains(&target)
    }
}

/// The kind of core that a program is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CoreKind {
    /// The cube half of a split core (AIC).
    Cube,
    /// A vector core (AIV), alone or as part of a split core.
    Vector,
    /// A core with both units and one scalar unit.
    Coupled,
}
