//! Instantiates a template kernel for a tiling key, as `template_argument.h` declares its parameters.

use sim_isa::image::ImageError;

use super::OperatorError;
use super::data_type::DataType;
use super::project::plain_name;
use crate::source::Sources;
use crate::unit::Unit;
use crate::{Error, Request, object_file, task};

const MAX_PARAMETERS: usize = 64;
const NONE: u64 = u64::MAX;
/// The key that stands for the first selection.
const ANY: u64 = u64::MAX - 1;

/// An `aicsim::keys::Choice`.
struct Choice {
    is_selected: bool,
    key: u64,
    task: u64,
    arguments: Vec<String>,
    tiling_struct: String,
}

/// Whether a first compile has to find out what the request's tiling key means.
pub(crate) fn is_needed(request: &Request, sources: &Sources) -> bool {
    let may_choose = || request.tiling_key.is_some() || request.is_operator || !sources.contains("<<<");
    request.instantiation().is_none() && sources.contains("ASCENDC_TPL_ARGS_DECL") && may_choose()
}

/// `request` with the kernel, task type and tiling struct that its key stands for. `unit` holds its source, with any key.
///
/// Without a key, a template kernel gets its first selection, and `on_message` hears of that.
pub(crate) fn specialise<'a>(
    request: &Request<'a>,
    sources: &Sources,
    unit: &Unit,
    on_message: &dyn Fn(&str),
) -> Result<Request<'a>, Error> {
    let (mut request, key) = (request.clone(), request.tiling_key.unwrap_or(ANY));
    let Some(&kind) = request.product.cores.keys().next_back() else { return Ok(request) };
    let object = unit.object(kind, &[format!("-DAICSIM_DECODE_KEY={key}ULL")])?;
    let section = object_file::section(&object, ".aicsim.key").map_err(ImageError::from)?;
    let Some(choice) = section.and_then(Choice::read) else { return Ok(request) };
    let arguments = choice.arguments.join(", ");
    if key == NONE {
        return Err(OperatorError::UndeclaredArguments.into());
    }
    let is_template = object_file::kernels(&object).map_err(ImageError::from)?.is_empty();
    if key == ANY && !is_template {
        return Ok(request);
    }
    if let Some(name) = request.kernel.clone().or_else(|| kernel_name(&request, sources)).filter(|_| is_template) {
        if !choice.is_selected {
            return Err(OperatorError::UnselectedKey { key, arguments }.into());
        }
        if key == ANY {
            on_message(&format!("without --tiling-key the first selection is compiled, which has key {}", choice.key));
            request.tiling_key = Some(choice.key);
        }
        request.kernel = Some(format!("{name}<{arguments}>"));
    }
    request.task = request.task.or(task::of_meta_type(choice.task).ok());
    if !choice.tiling_struct.is_empty() {
        request.defines.push(format!("AICSIM_TILING_STRUCT={}", choice.tiling_struct));
    }
    Ok(request)
}

/// The `__global__` function that is named like its file, or else the first.
fn kernel_name(request: &Request, sources: &Sources) -> Option<String> {
    let words = sources.words();
    let declarations = words.split(|word| *word == "__global__").skip(1);
    let names: Vec<_> =
        declarations.filter_map(|rest| rest.iter().skip_while(|word| **word != "void").nth(1)).collect();
    let named = names.iter().find(|name| plain_name(name) == plain_name(&request.source));
    Some((**named.or(names.first())?).to_owned())
}

impl Choice {
    fn read(bytes: &[u8]) -> Option<Self> {
        let (numbers, name) = bytes.split_at_checked(8 * (4 + 2 * MAX_PARAMETERS))?;
        let numbers: Vec<_> = numbers.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        let ([is_selected, key, task, count], lists) = numbers.split_first_chunk()?;
        let (is_type, values) = lists.split_at(MAX_PARAMETERS);
        let spell = |(&is_type, &value)| match (is_type, value) {
            (_, NONE) => "?".to_owned(),
            (0, _) => value.to_string(),
            _ => DataType(value).cxx_name().to_owned(),
        };
        Some(Self {
            is_selected: *is_selected != 0,
            key: *key,
            task: *task,
            arguments: is_type.iter().zip(values).take(*count as usize).map(spell).collect(),
            tiling_struct: String::from_utf8_lossy(name.split(|&byte| byte == 0).next()?).into_owned(),
        })
    }
}
