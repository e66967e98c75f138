//! Shapes, and arrays read from files.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sim_isa::ElementType;

use super::{Scalar, npy, write_whole};

/// The largest buffer.
pub const MAX_BUFFER_BYTES: u64 = 16 << 30;

/// The type and dimensions of a buffer. Its size is within [`MAX_BUFFER_BYTES`].
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    element: ElementType,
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
    pub fn new(element: ElementType, dimensions: Vec<u64>) -> Result<Self> {
        checked_bytes(element.bytes(), &dimensions)?;
        Ok(Self { element, dimensions })
    }

    /// That of a `.npy` file, whose data is not read.
    pub fn of_npy(path: &Path) -> Result<Self> {
        // Looking into a pipe would use it up.
        ensure!(path.metadata()?.is_file(), "it is not a regular file, so its type and shape must be given");
        let (mut file, mut magic) = (File::open(path)?, Vec::new());
        file.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut magic)?;
        ensure!(magic == npy::MAGIC, "it is not a .npy file, so give its type and shape, as in f16[8,64]:@FILE");
        npy::read_description(&mut file)?.array.shape()
    }

    /// The type of its elements.
    pub fn element(&self) -> ElementType {
        self.element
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
        self.length() * self.element.bytes() as u64
    }

    /// Writes a buffer of this shape to `path`: as `.npy` if the name ends so, and otherwise raw.
    pub fn save(&self, bytes: &[u8], path: &Path) -> Result<()> {
        let header = if has_npy_name(path) { npy::header(self) } else { Vec::new() };
        write_whole(path, &[&header, bytes])
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let dimensions: Vec<String> = self.dimensions.iter().map(u64::to_string).collect();
        write!(formatter, "{}[{}]", self.element.name(), dimensions.join(","))
    }
}

fn has_npy_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// The contents of a data file, little-endian and in row-major order.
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
    /// Reads a `.npy` or raw file that must have as many elements as `shape`. With no shape, a raw file is bytes.
    pub fn read(path: &Path, shape: Option<&Shape>) -> Result<Self> {
        Self::read_unnamed(path, shape).with_context(|| path.display().to_string())
    }

    fn read_unnamed(path: &Path, shape: Option<&Shape>) -> Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let mut bytes = Vec::new();
        file.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == npy::MAGIC {
            return npy::read(&mut file)?.fitted_to(shape);
        }
        ensure!(!has_npy_name(path), "it does not start as a .npy file does");
        let Some(shape) = shape else {
            ensure!(metadata.is_file(), "it is not a regular file, so its type and size must be given");
            return Self::read_unnamed(path, Some(&Shape::new(ElementType::U8, vec![metadata.len()])?));
        };
        let needed = shape.bytes();
        ensure!(
            !metadata.is_file() || metadata.len() == needed,
            "it has {} bytes, but {shape} needs {needed}",
            metadata.len()
        );
        file.take(needed + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == needed, "it does not have the {needed} bytes that {shape} needs");
        Ok(Self { scalar: Scalar::Element(shape.element), dimensions: shape.dimensions.clone(), bytes })
    }

    fn fitted_to(mut self, shape: Option<&Shape>) -> Result<Self> {
        let Some(shape) = shape else { return Ok(self) };
        let length = (self.bytes.len() / self.scalar.bytes()) as u64;
        let dimensions = &self.dimensions;
        ensure!(
            length == shape.length(),
            "it has {length} elements {dimensions:?}, but {shape} has {}",
            shape.length()
        );
        // NumPy has no bfloat16, so such data is often saved as its bits.
        let holds_bits = matches!(self.scalar, Scalar::Element(ElementType::U16 | ElementType::I16));
        if holds_bits && shape.element == ElementType::Bf16 {
            self.scalar = Scalar::Element(ElementType::Bf16);
        }
        Ok(self)
    }

    /// The shape of a buffer that holds it unchanged.
    pub fn shape(&self) -> Result<Shape> {
        match self.scalar {
            Scalar::Element(element) => Shape::new(element, self.dimensions.clone()),
            Scalar::Double => {
                let narrowed = Shape::new(ElementType::F32, self.dimensions.clone())?;
                bail!("it holds float64, which no kernel reads; name a type to convert it to, as in {narrowed}:@FILE")
            }
        }
    }

    /// Stores it in `bytes` as elements of type `element`.
    pub fn convert(&self, element: ElementType, bytes: &mut [u8]) -> Result<()> {
        let target = Scalar::Element(element);
        if self.scalar == target {
            bytes.copy_from_slice(&self.bytes);
            return Ok(());
        }
        let mut pairs = self.scalar.read_all(&self.bytes).zip(bytes.chunks_exact_mut(element.bytes())).enumerate();
        pairs.try_for_each(|(index, (number, to))| target.write(number, to).with_context(|| format!("element {index}")))
    }
}
