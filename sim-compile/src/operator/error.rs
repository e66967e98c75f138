//! Why an operator's host code gives no launch.

use std::path::PathBuf;

/// Why an operator's host code gives no launch.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum OperatorError {
    #[error("{} is a folder, but no operator project: it has no {missing}", folder.display())]
    NoProject { folder: PathBuf, missing: &'static str },
    #[error("{} holds several kernel files; name one as FILE with --op-host, or with --kernel: {}", folder.display(), files.join(", "))]
    SeveralKernelFiles { folder: PathBuf, files: Vec<String> },
    #[error(
        "the host code declares no operator with OP_ADD; give --op-host its whole folder, \
         or give the tiling data with --arg tiling=..."
    )]
    NoOperator,
    #[error("the host code uses {}, which none of its files defines; add the file with --op-host", .0.join(", "))]
    Undefined(Vec<String>),
    /// The error of a host file that the operator cannot do without.
    #[error("{0}")]
    NeededFile(String),
    #[error("{} is not a list of operators' options: {cause}", file.display())]
    BadConfig { file: PathBuf, cause: String },
    #[error("the host code declares {}, and none is named like the kernel `{kernel}`", operators.join(", "))]
    SeveralOperators { kernel: String, operators: Vec<String> },
    #[error("the host code registers no tiling function for {0}; give --op-host the file that does")]
    NoTiling(String),
    #[error("{operator} lacks inputs; add {}", names.iter().map(|name| format!("--arg '{name}=<type>[<shape>]'")).collect::<Vec<_>>().join(" "))]
    MissingInputs { operator: String, names: Vec<String> },
    #[error("{operator} cannot infer its output `{name}`: {why}; add --arg '{name}=<type>[<shape>]'")]
    MissingOutput { operator: String, name: String, why: String },
    #[error("{cause}\nan output that is given needs no inference: --arg '{name}=<type>[<shape>]'")]
    Inference { cause: Box<crate::Error>, name: String },
    #[error("`{0}` is one tensor, not a list")]
    NotAList(String),
    #[error("{operator} does not take {given}; it takes {}", accepted.join(" or "))]
    Types { operator: String, given: String, accepted: Vec<String> },
    #[error("{0}")]
    UnknownName(String),
    #[error("{operator} needs the attribute `{name}`; add --attr '{name}={example}'")]
    MissingAttribute { operator: String, name: String, example: &'static str },
    #[error("attribute `{name}={text}` must be written like {example}")]
    BadAttribute { name: String, text: String, example: &'static str },
    /// `output` is what the host code printed, with a line break before it.
    #[error("{step} {outcome}{output}")]
    HostCode { step: String, outcome: String, output: String },
    #[error("the tiling function set no block count; it must call SetBlockDim")]
    NoBlocks,
    #[error("the tiling function gave GET_TPL_TILING_KEY arguments that ASCENDC_TPL_ARGS_DECL does not declare")]
    UndeclaredArguments,
    #[error("tiling key {key} stands for the template arguments <{arguments}>, which ASCENDC_TPL_SEL does not select")]
    UnselectedKey { key: u64, arguments: String },
}
