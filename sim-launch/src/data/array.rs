//! Shapes, and arrays of numbers.

use std::fmt;

use anyhow::{Context, Result, ensure};
use sim_isa::ElementType;

use super::Scalar;

/// The largest buffer.
pub const MAX_BUFFER_BYTES: u64 = 16 << 30;

/// The type and dimensions of a buffer. Its size is within [`MAX_BUFFER_BYTES`].
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    scalar: Scalar,
    dimensions: Vec<u64>,
}

/// The size of an array, if that is within the limit.
pub(super) fn checked_bytes(element_bytes: usize, dimensions: &[u64]) -> Result<u64> {
    let bytes = dimensions.iter().try_fold(element_bytes as u64, |bytes, &size| bytes.checked_mul(size));
    let within = bytes.filter(|&bytes| bytes <= MAX_BUFFER_BYTES);
    within.with_context(|| format!("{dimensions:?} is past the limit of {} GiB for a buffer", MAX_BUFFER_BYTES >> 30))
}

impl Shape {
    /// Refuses a shape that is too large.
    pub fn new(scalar: impl Into<Scalar>, dimensions: Vec<u64>) -> Result<Self> {
        let scalar = scalar.into();
        checked_bytes(scalar.bytes(), &dimensions)?;
        Ok(Self { scalar, dimensions })
    }

    /// The type of its elements.
    pub fn scalar(&self) -> Scalar {
        self.scalar
    }

    /// That type, unless it is `f64`, which no instruction takes.
    pub fn element(&self) -> Option<ElementType> {
        match self.scalar {
            Scalar::Element(element) => Some(element),
            Scalar::Double => None,
        }
    }

    /// Its dimensions, outermost first.
    pub fn dimensions(&self) -> &[u64] {
        &self.dimensions
    }

    /// How many elements it has.
    pub fn length(&self) -> u64 {
        self.dimensions.iter().product()
    }

    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.length() * self.scalar.bytes() as u64
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let dimensions: Vec<String> = self.dimensions.iter().map(u64::to_string).collect();
        write!(formatter, "{}[{}]", self.scalar.name(), dimensions.join(","))
    }
}

/// Numbers, little-endian and in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The type of its elements.
    pub scalar: Scalar,
    /// Its dimensions, outermost first.
    pub dimensions: Vec<u64>,
    /// Its elements.
    pub bytes: Vec<u8>,
}

impl Array {
    /// Refuses an array that has not as many elements as `shape`.
    pub(super) fn check_length(&self, shape: &Shape) -> Result<()> {
        let (length, needed) = ((self.bytes.len() / self.scalar.bytes()) as u64, shape.length());
        ensure!(length == needed, "it has {length} elements {:?}, but {shape} has {needed}", self.dimensions);
        Ok(())
    }

    /// The same, for an array from a file.
    pub(super) fn fitted_to(mut self, shape: &Shape) -> Result<Self> {
        self.check_length(shape)?;
        // NumPy has no bfloat16, so such data is often saved as its bits.
        let holds_bits = matches!(self.scalar, Scalar::Element(ElementType::U16 | ElementType::I16));
        if holds_bits && shape.element() == Some(ElementType::Bf16) {
            self.scalar = Scalar::Element(ElementType::Bf16);
        }
        Ok(self)
    }

    /// The shape of a buffer that holds it. NumPy's default, float64, becomes `float`, since kernels seldom mean it.
    pub fn shape(&self, float: Scalar) -> Result<Shape> {
        Shape::new(if self.scalar == Scalar::Double { float } else { self.scalar }, self.dimensions.clone())
    }

    /// Stores it in `bytes` as numbers of the type `target`.
    pub fn convert(&self, target: Scalar, bytes: &mut [u8]) -> Result<()> {
        if self.scalar == target {
            bytes.copy_from_slice(&self.bytes);
            return Ok(());
        }
        let mut pairs = self.scalar.read_all(&self.bytes).zip(bytes.chunks_exact_mut(target.bytes())).enumerate();
        pairs.try_for_each(|(index, (number, to))| target.write(number, to).with_context(|| format!("element {index}")))
    }
}
