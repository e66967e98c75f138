//! The macros that the vendor's build would put before a kernel's source.

use std::collections::{BTreeMap, BTreeSet};

use crate::Request;
use crate::data_type::{DataType, PLAIN_FORMAT};
use crate::tiling::define_once;

const TYPE_LISTS: &str = include_str!("../include-host/aicsim/operator/type_lists.h");

/// The macros that a source gets if it needs them and has none of its own: those for the types of its buffers, and
/// `DT_FLOAT`, `FORMAT_ND` and the rest, which kernels test in `#if`.
pub(crate) fn offers(request: &Request) -> BTreeMap<String, String> {
    let tensors =
        request.tensor_types.iter().flat_map(|(name, element)| DataType::of(*element).macros(name, PLAIN_FORMAT));
    let rows =
        TYPE_LISTS.split(" X(").skip(1).filter_map(|row| Some(row.split_once(')')?.0.split(", ").collect::<Vec<_>>()));
    let prefix = |row: &[&str]| if row.len() == 3 { "DT" } else { "FORMAT" };
    tensors.chain(rows.map(|row| (format!("{}_{}", prefix(&row), row[0]), row[1].to_owned()))).collect()
}

/// The tiling key, and the [`offers`] that the source has `asked` for.
pub(crate) fn macros(request: &Request, asked: &BTreeSet<String>) -> String {
    let key = request.tiling_key.map_or("(AICSIM_LAUNCH_KEY() + 0UL)".to_owned(), |key| format!("{key}ULL"));
    let wanted = offers(request).into_iter().filter(|(name, _)| asked.contains(name));
    let keys = [("AICSIM_LAUNCH_KEY".to_owned(), "aicsim_tiling_key".to_owned()), ("TILING_KEY_VAR".to_owned(), key)];
    wanted.chain(keys).map(|(name, value)| define_once(&name, &value)).collect()
}

/// What the user should know about the macros that the source tests as `undefined` and the vendor's build defines.
pub(crate) fn advice(request: &Request, undefined: &BTreeSet<String>) -> Vec<String> {
    const MODES: [&str; 2] = ["HIGH_PRECISION", "HIGH_PERFORMANCE"];
    let is_chosen = request.defines.iter().any(|define| MODES.iter().any(|mode| define.starts_with(mode)));
    let mode = (request.is_operator && !is_chosen && MODES.iter().any(|mode| undefined.contains(*mode)))
        .then(|| "the kernel tests its implementation mode; define HIGH_PRECISION or HIGH_PERFORMANCE".into());
    let offers = offers(request);
    let types = undefined.iter().filter(|name| !request.is_operator && !offers.contains_key(*name));
    let types = types.filter(|name| name.starts_with("ORIG_DTYPE_")).map(|name| {
        format!("the kernel tests `{name}`, which an operator's build defines; give its host code, or define {name}=DT_FLOAT16")
    });
    mode.into_iter().chain(types).collect()
}
