//! What to compile.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sim_core::product::Product;
use sim_isa::ElementType;
use sim_isa::image::TaskType;

use crate::Error;
use crate::tiling::TilingStructs;

/// Other contents for some files, by their canonical paths. They include the same headers as before.
pub type Edits = BTreeMap<PathBuf, Vec<u8>>;

/// What to compile, and for which product.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The file, which may hold host code too.
    pub source: PathBuf,
    /// The product that it will run on.
    pub product: &'a Product,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for headers.
    pub includes: Vec<PathBuf>,
    /// The kernel that will run. With template arguments it is instantiated, and is the image's only kernel.
    pub kernel: Option<String>,
    /// Makes the tiling key a constant, as the vendor's build does. Otherwise the launch supplies it.
    pub tiling_key: Option<u64>,
    /// Overrides the task type that the source declares, on a product with split cores.
    pub task: Option<TaskType>,
    /// The buffers that it will be given, for the `DTYPE_` macros that the source uses and `defines` lacks.
    pub tensor_types: Vec<(String, ElementType)>,
    /// The structs that `GET_TILING_DATA` needs.
    pub tiling_structs: TilingStructs,
    /// Whether it is part of an operator project, and so is launched by the vendor's framework and not by its own file.
    pub is_operator: bool,
    /// Gives a purely scalar kernel that declares no task type an entry on cube cores too, for a loader to choose.
    pub every_core: bool,
}

impl<'a> Request<'a> {
    /// A request with no options.
    pub fn new(source: impl Into<PathBuf>, product: &'a Product) -> Self {
        Self {
            source: source.into(),
            product,
            defines: Vec::new(),
            includes: Vec::new(),
            kernel: None,
            tiling_key: None,
            task: None,
            tensor_types: Vec::new(),
            tiling_structs: TilingStructs::default(),
            is_operator: false,
            every_core: false,
        }
    }

    /// The kernel, if it was named with template arguments.
    pub(crate) fn instantiation(&self) -> Option<&str> {
        self.kernel.as_deref().filter(|name| name.contains('<'))
    }

    /// The name and the `#define` line of each macro.
    pub(crate) fn macros(&self) -> Result<Vec<(&str, String)>, Error> {
        let mut macros = Vec::new();
        for define in &self.defines {
            let (head, value) = define.split_once('=').unwrap_or((define, "1"));
            let name = head.split('(').next().unwrap_or(head);
            let is_identifier = name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            if !is_identifier || define.contains(['\n', '\r']) {
                return Err(Error::BadDefine(define.clone()));
            }
            macros.push((name, format!("#define {head} {value}\n")));
        }
        Ok(macros)
    }
}
