//! Names the flags that mend a library's error.

use sim_compile::operator::OperatorError;
use sim_compile::{Error, MissingInput};
use sim_isa::image::ImageError;
use sim_launch::Refusal;

/// What to add to the command line, if `error` calls for something.
pub fn flags_for(error: &anyhow::Error) -> Option<String> {
    error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(Error::Source(errors)) => errors.0.iter().find_map(|error| error.missing_input()).map(for_source),
        Some(Error::Operator(error)) => for_operator(error),
        Some(Error::Image(error)) => for_image(error),
        _ => (cause.downcast_ref().and_then(for_launch))
            .or_else(|| for_operator(cause.downcast_ref()?))
            .or_else(|| for_image(cause.downcast_ref()?)),
    })
}

fn for_launch(refusal: &Refusal) -> Option<String> {
    match refusal {
        Refusal::MissingArguments { missing, .. } => {
            Some(missing.iter().fold("add".to_owned(), |text, (name, form)| format!("{text} --arg '{name}={form}'")))
        }
        Refusal::SeveralValues(name) => {
            Some(format!("add --let {name}=VALUE, or use `aicsim check` or `aicsim sweep`"))
        }
        Refusal::NoHostCode => Some("name it with --op-host, or leave out --attr".to_owned()),
        _ => None,
    }
}

fn for_source(missing: MissingInput) -> String {
    let otherwise = match missing {
        MissingInput::TilingKey => return "add --tiling-key".into(),
        MissingInput::TilingStruct => "give every field, as in --arg 'tiling=(length: 1024)'".into(),
        MissingInput::TypeMacro(name) => format!("add -D{name}=half"),
    };
    format!("name the host code with --op-host, or {otherwise}")
}

fn for_operator(error: &OperatorError) -> Option<String> {
    use OperatorError::*;
    let tensor = |name: &String| format!(" --arg '{name}=<type>[<shape>]'");
    Some(match error {
        SeveralKernelFiles { .. } => "name one as FILE with --op-host, or with --kernel".into(),
        NoOperator => "give --op-host its whole folder, or give the tiling data with --arg tiling=...".into(),
        Undefined(_) | NoTiling(_) | HostCode { is_undefined: true, .. } => "add its file with --op-host".into(),
        MissingInputs { names, .. } => format!("add{}", names.iter().map(tensor).collect::<String>()),
        MissingOutput { name, .. } => format!("add{}", tensor(name)),
        Inference { cause, name } => match &**cause {
            Error::Operator(HostCode { is_undefined: true, .. }) => {
                format!("add its file with --op-host, or{}", tensor(name))
            }
            _ => format!("add{}", tensor(name)),
        },
        MissingAttribute { name, example, .. } => format!("add --attr '{name}={example}'"),
        _ => return None,
    })
}

fn for_image(error: &ImageError) -> Option<String> {
    match error {
        ImageError::NoKernel => Some("name a template with its arguments, as in --kernel 'add<half>'".into()),
        ImageError::SeveralKernels(_) => Some("name it with --kernel".into()),
        _ => None,
    }
}
