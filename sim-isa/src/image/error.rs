//! Why an image cannot be loaded or used.

/// Why an image cannot be loaded or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ImageError {
    #[error("this is not an aicsim image; make one with `aicsim cc`")]
    NotAnImage,
    #[error(
        "this binary was built by the vendor's compiler, whose instruction encoding is not public; \
         compile the kernel's source with `aicsim cc` instead"
    )]
    VendorBinary,
    #[error("this is an ELF file for another processor, not an aicsim image; make one with `aicsim cc`")]
    ForeignElf,
    #[error("the image has format version {found} and this aicsim reads version {supported}; compile it again")]
    Version { found: u32, supported: u32 },
    #[error("the image is truncated: it has {found} of {expected} bytes")]
    Truncated { found: u64, expected: u64 },
    #[error("the image is damaged ({0}); compile it again")]
    Damaged(String),
    #[error("the kernel has {bytes} bytes of {part}, and the limit is {limit}")]
    TooLarge { part: &'static str, bytes: u64, limit: u64 },
    #[error("the image was compiled for {built_for} and cannot run on {wanted}: {difference}")]
    OtherProduct { built_for: String, wanted: String, difference: String },
    #[error("kernel `{0}` is not defined for every kind of core that its task type needs")]
    MissingEntry(String),
    #[error("there is no kernel: no function is marked __global__, or it is a template that nothing instantiates")]
    NoKernel,
    #[error("there is no kernel `{name}`; the kernels are {}", known.join(", "))]
    UnknownKernel { name: String, known: Vec<String> },
    #[error("there are several kernels; choose one of {}", .0.join(", "))]
    SeveralKernels(Vec<String>),
    #[error("kernel `{kernel}` takes {needed} bytes of arguments and was given {given}")]
    ShortArguments { kernel: String, given: usize, needed: usize },
}

impl From<object::Error> for ImageError {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
