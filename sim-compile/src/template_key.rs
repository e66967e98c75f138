//! Instantiates a template kernel for a tiling key, as `template_argument.h` declares its parameters.

use std::collections::BTreeSet;

use itertools::Itertools;
use sim_isa::image::ImageError;

use crate::data_type::DataType;
use crate::diagnostic::CompilerError;
use crate::error::OperatorError;
use crate::paths::plain_name;
use crate::syntax::declaration::{Code, KERNEL};
use crate::tiling::DEFAULT_STRUCT;
use crate::unit::Unit;
use crate::{Error, Request, object_file, task};

const MAX_PARAMETERS: usize = 64;
const NONE: u64 = u64::MAX;
/// The key that stands for the first selection.
const ANY: u64 = u64::MAX - 1;

/// An `aicsim::keys::Choice`.
struct Selection {
    is_selected: bool,
    key: u64,
    task: u64,
    arguments: Vec<String>,
    tiling_struct: String,
}

/// Whether the source uses `ASCENDC_TPL_ARGS_DECL`, so that a first compile has to find out what a tiling key means.
pub(crate) fn is_declared(unit: &Unit) -> bool {
    unit.preprocessed.user_words().iter().any(|word| word.text == b"aicsimKeyParameters")
}

/// The request for that compile.
pub(crate) fn probe<'a>(request: &Request<'a>) -> Request<'a> {
    let mut probe = Request { tiling_key: request.tiling_key.or(Some(0)), ..request.clone() };
    // With the same macros for every key, the probes share one scan.
    let key = request.tiling_key.map_or(format!("{ANY}ULL"), |_| "TILING_KEY_VAR".to_owned());
    probe.defines.push(format!("AICSIM_DECODE_KEY={key}"));
    probe
}

/// Gives `request` the kernel, task type and tiling struct that its key stands for.
///
/// Without a key, a template kernel gets its first selection, and `on_message` hears of that.
pub(crate) fn specialise(request: &mut Request, probe: &mut Unit, on_message: &dyn Fn(&str)) -> Result<(), Error> {
    let (key, object) = (request.tiling_key.unwrap_or(ANY), probe.object(&declare_unknown_names)?);
    let section = object_file::section(&object, ".aicsim.key").map_err(ImageError::from)?;
    let Some(choice) = section.and_then(Selection::read) else { return Ok(()) };
    let arguments = choice.arguments.join(", ");
    if key == NONE {
        return Err(OperatorError::UndeclaredArguments.into());
    }
    // Outside an operator project, the file's own launches choose the arguments.
    let is_launched = !request.is_operator && !object_file::kernels(&object).map_err(ImageError::from)?.is_empty();
    let template = template_kernel(request, probe).filter(|_| !is_launched);
    if key == ANY && template.is_none() {
        return Ok(());
    }
    if let Some(name) = template {
        if !choice.is_selected {
            return Err(OperatorError::UnselectedKey { key, arguments }.into());
        }
        if key == ANY {
            on_message(&format!("without a tiling key the first selection is compiled, which has key {}", choice.key));
            request.tiling_key = Some(choice.key);
        }
        request.kernel = Some(format!("{name}<{arguments}>"));
    }
    request.task = request.task.or(task::of_meta_type(choice.task).ok());
    if !choice.tiling_struct.is_empty() {
        request.defines.push(format!("{DEFAULT_STRUCT}={}", choice.tiling_struct));
    }
    Ok(())
}

/// The vendor's build reads a selection as text, and passes over a name that is declared nowhere. Here it is a value
/// that no key has.
fn declare_unknown_names(probe: &mut Unit, errors: &[CompilerError]) -> bool {
    let words = probe.preprocessed.user_words();
    let selections = words.split(|word| word.text == b";").filter(|it| it.iter().any(|word| word.text == b"Decode"));
    let named = BTreeSet::from_iter(selections.flatten().map(|word| word.text));
    let unknown = errors.iter().filter_map(CompilerError::undeclared).filter(|name| named.contains(name.as_bytes()));
    let lines = unknown.unique().map(|name| format!("constexpr uint64_t {name} = {NONE}ULL;\n"));
    let added: String = lines.filter(|line| !probe.prefix.contains(line)).collect();
    probe.prefix += &added;
    !added.is_empty()
}

/// The name of the kernel, if it is a template: the chosen one, the one that is named like its file, or the only one.
fn template_kernel(request: &Request, unit: &Unit) -> Option<String> {
    let words = unit.preprocessed.user_words();
    let code = Code(&words);
    let declarations = code.declarations(0..words.len());
    let templates = declarations.iter().filter(|it| code.has(it, KERNEL) && code.has(it, b"template"));
    let names: BTreeSet<_> =
        templates.filter_map(|it| str::from_utf8(code.word(code.declared_name(it)?)).ok()).collect();
    let Some(chosen) = &request.kernel else {
        let named = names.iter().find(|name| plain_name(name) == plain_name(&request.source));
        return named.or(names.first().filter(|_| names.len() == 1)).map(|&name| name.to_owned());
    };
    names.contains(chosen.rsplit("::").next()?).then(|| chosen.clone())
}

impl Selection {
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
