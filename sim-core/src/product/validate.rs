//! Refuses products on which the engine would divide by zero, hang or allocate without bound.

use sim_isa::plan::VectorClass;
use sim_isa::{CoreKind, Memory, Pipe};

use super::numbers::key;
use super::{Product, ProductError};

/// The most lines that L2 may have, since each needs a tag.
const MAX_L2_LINES: u64 = 1 << 24;

fn require(holds: bool, field: impl Into<String>, problem: impl Into<String>) -> Result<(), ProductError> {
    if holds { Ok(()) } else { Err(ProductError::field(field, problem)) }
}

impl Product {
    pub(super) fn validate(&mut self) -> Result<(), ProductError> {
        self.numbers().iter().try_for_each(|number| number.check(number.fact.get().value))?;
        self.validate_names()?;
        self.validate_cores()?;
        self.validate_caches()?;
        self.validate_units()
    }

    /// These are pasted into C++ headers.
    fn validate_names(&self) -> Result<(), ProductError> {
        for (field, name) in [("name", &self.name), ("soc", &self.soc)] {
            let plain = name.chars().all(|letter| letter.is_alphanumeric() || "-_./+ ".contains(letter));
            require(plain && (1..=64).contains(&name.len()), field, "must be 1 to 64 letters, digits or `-_./+`")?;
        }
        self.macros.values().flat_map(|macros| macros.keys()).try_for_each(|name| {
            let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
            let identifier = starts_well && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            require(identifier, "macros", format!("holds `{name}`, which is not an identifier"))
        })
    }

    fn validate_cores(&self) -> Result<(), ProductError> {
        let count = |kind| self.cores.get(&kind).map(|core| core.count.value);
        match [CoreKind::Cube, CoreKind::Vector, CoreKind::Coupled].map(count) {
            [Some(cubes), Some(vectors), None] => require(
                vectors == cubes || vectors == 2 * cubes,
                "cores.vector.count",
                format!("is {vectors}, but must be once or twice `cores.cube.count`, which is {cubes}"),
            )?,
            [None, Some(_), None] | [None, None, Some(_)] => {}
            _ => return Err(ProductError::field("cores", "must hold cube and vector, vector alone, or coupled alone")),
        }
        for (&kind, core) in &self.cores {
            let field = format!("cores.{}.memories", key(kind));
            let needed: &[Memory] = match kind {
                CoreKind::Vector => &[Memory::Ub],
                CoreKind::Cube => &[Memory::L1, Memory::L0a, Memory::L0b, Memory::L0c],
                CoreKind::Coupled => &[Memory::Ub, Memory::L1, Memory::L0a, Memory::L0b, Memory::L0c],
            };
            for memory in needed {
                require(core.memories.contains_key(memory), &field, format!("lacks `{}`", key(memory)))?;
            }
            for (memory, bytes) in &core.memories {
                let field = format!("{field}.{}", key(memory));
                require(!matches!(memory, Memory::Gm | Memory::Results), &field, "is not a memory with a size to set")?;
                require(bytes.is_multiple_of(32), &field, format!("is {}, but must be a multiple of 32", bytes.value))?;
            }
        }
        Ok(())
    }

    fn validate_caches(&self) -> Result<(), ProductError> {
        for (field, bytes) in [
            ("dcache.line_bytes", *self.dcache.line_bytes),
            ("l2.line_bytes", *self.l2.line_bytes),
            ("banks.groups", *self.banks.groups),
        ] {
            require(bytes.is_power_of_two(), field, format!("is {bytes}, but must be a power of two"))?;
        }
        let set_bytes = *self.dcache.line_bytes * *self.dcache.ways;
        for (kind, core) in &self.cores {
            let bytes = core.dcache_bytes.value;
            require(
                bytes.is_multiple_of(set_bytes) && (bytes / set_bytes).is_power_of_two(),
                format!("cores.{}.dcache_bytes", key(kind)),
                format!("is {bytes}, but must be a power of two times `dcache.line_bytes` times `dcache.ways`"),
            )?;
        }
        let lines = *self.l2.bytes / u64::from(*self.l2.line_bytes);
        require(lines <= MAX_L2_LINES, "l2.bytes", format!("makes {lines} lines, but the limit is {MAX_L2_LINES}"))
    }

    fn validate_units(&self) -> Result<(), ProductError> {
        for class in VectorClass::ALL {
            require(self.vector.rates.contains_key(&class), "vector.rates", format!("lacks `{class:?}`"))?;
        }
        for pipe in Pipe::ALL.into_iter().filter(|&pipe| pipe != Pipe::Scalar) {
            require(self.queue_depths.contains_key(&pipe), "queue_depths", format!("lacks `{}`", pipe.name()))?;
        }
        let multiplies = self.cores.keys().any(|&kind| kind != CoreKind::Vector);
        require(self.cube.is_some() == multiplies, "cube", "must be given if, and only if, a core has a cube unit")?;
        for (index, path) in self.paths.iter().enumerate() {
            let name = format!("{}-{}", key(path.from), key(path.to));
            let repeated = self.paths[..index].iter().any(|other| (other.from, other.to) == (path.from, path.to));
            require(!repeated, "paths", format!("lists {name} twice"))?;
        }
        Ok(())
    }
}
