//! The C++ that the vendor's build would put before a kernel's source.

use std::collections::{BTreeSet, HashSet};

use super::data_type::{DataType, PLAIN_FORMAT};
use crate::Request;
use crate::source::Sources;

const TYPE_LISTS: &str = include_str!("../../include-host/aicsim/operator/type_lists.h");
/// A source that has none of these needs nothing supplied, which spares a cached compile the search.
const SIGNS: [&str; 4] = ["TILING_DATA", "DTYPE_", "DT_", "FORMAT_"];
const CPU_TEST_MACROS: [&str; 2] = ["__CCE_KT_TEST__", "__CCE_UT_TEST__"];

/// The tiling structs that an operator's host code declares, or that the user's values imply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TilingStructs {
    /// Names and C++ definitions. One that the kernel's source defines itself is left out.
    pub definitions: Vec<(String, String)>,
    /// The struct of `GET_TILING_DATA`.
    pub default: Option<String>,
}

impl TilingStructs {
    /// A struct with these C++ declarations as its fields, for a kernel that knows no other.
    pub fn guessed(fields: &[String]) -> Self {
        let fields: String = fields.iter().map(|field| format!(" {field};")).collect();
        Self { definitions: vec![(GUESSED.to_owned(), format!("struct {GUESSED} {{{fields} }};\n"))], default: None }
    }
}

const GUESSED: &str = "TheFieldsGivenForTiling";

pub(crate) fn text(request: &Request, sources: &Sources) -> String {
    let key = request.tiling_key.map_or("(aicsim_tiling_key() + 0UL)".to_owned(), |key| format!("{key}ULL"));
    let mut text = define_once("TILING_KEY_VAR", &key);
    if request.tiling_structs.default.is_some() || SIGNS.iter().any(|sign| sources.contains(sign)) {
        let words = without_cpu_tests(&sources.words(), request);
        text += &type_macros(request, &words);
        text += &tiling_structs(&request.tiling_structs, &words);
    }
    text
}

/// What the user should know about a macro that the vendor's build may define and ours does not.
pub(crate) fn advice(request: &Request, sources: &Sources) -> Option<&'static str> {
    const MODES: [&str; 2] = ["HIGH_PRECISION", "HIGH_PERFORMANCE"];
    let is_chosen = request.defines.iter().any(|define| MODES.iter().any(|mode| define.starts_with(mode)));
    let is_tested = || MODES.iter().any(|mode| sources.contains(&format!("defined({mode})")));
    (request.is_operator && !is_chosen && is_tested())
        .then_some("the kernel tests its implementation mode; choose one with -DHIGH_PRECISION or -DHIGH_PERFORMANCE")
}

/// Leaves out the branches for the vendor's CPU tests, which often have their own copy of the tiling struct.
fn without_cpu_tests<'a>(words: &[&'a str], request: &Request) -> Vec<&'a str> {
    let is_off =
        |name: &str| CPU_TEST_MACROS.contains(&name) && !request.defines.iter().any(|define| define.starts_with(name));
    let mut depth = 0;
    let is_kept = |at: &usize| {
        match (depth, &words[*at..]) {
            (0, ["#", "ifdef", name, ..]) if is_off(name) => depth = 1,
            (0, _) => {}
            (_, ["#", "if" | "ifdef" | "ifndef", ..]) => depth += 1,
            (_, ["#", "endif", ..]) | (1, ["#", "else" | "elif", ..]) => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    (0..words.len()).filter(is_kept).map(|at| words[at]).collect()
}

fn define_once(name: &str, value: &str) -> String {
    format!("#ifndef {name}\n#define {name} {value}\n#endif\n")
}

fn type_macros(request: &Request, words: &[&str]) -> String {
    let mentioned: HashSet<_> = words.iter().copied().collect();
    let declared: HashSet<_> = words.windows(4).filter_map(declared_name).collect();
    let has_default = |name: &str| words.windows(2).any(|pair| pair == ["define", name]);
    let tensors =
        request.tensor_types.iter().flat_map(|(name, element)| DataType::of(*element).macros(name, PLAIN_FORMAT));
    // Host code in the same file writes ge::DT_FLOAT or DataType::DT_FLOAT, which a macro would break.
    let is_scoped = |three: &[&str]| three[..2] == [":", ":"] && three[2].starts_with("DT_");
    let has_host_types = mentioned.contains("ge") || words.windows(3).any(is_scoped);
    let needs_constants = !has_host_types || mentioned.iter().any(|word| word.starts_with("ORIG_DTYPE_"));
    let offered = tensors.filter(|(name, _)| !has_default(name)).chain(constants().filter(|_| needs_constants));
    let wanted = offered.filter(|(name, _)| mentioned.contains(name.as_str()) && !declared.contains(name.as_str()));
    wanted.map(|(name, value)| define_once(&name, &value)).collect()
}

/// The second of four words, if they declare it. Outside an operator project any name is free for the user's own use.
fn declared_name<'a>(words: &[&'a str]) -> Option<&'a str> {
    match *words {
        [_, _, "=", "="] | ["return", ..] => None,
        ["typename" | "class", name, ..] | [_, name, "=", _] => Some(name),
        [aliased, name, ";", _] if aliased.starts_with(char::is_alphabetic) => Some(name),
        _ => None,
    }
}

/// `DT_FLOAT`, `FORMAT_ND` and the rest, which kernels need as macros because they test them in `#if`.
fn constants() -> impl Iterator<Item = (String, String)> {
    let rows =
        TYPE_LISTS.split(" X(").skip(1).filter_map(|row| Some(row.split_once(')')?.0.split(", ").collect::<Vec<_>>()));
    rows.map(|row| (format!("{}_{}", if row.len() == 3 { "DT" } else { "FORMAT" }, row[0]), row[1].to_owned()))
}

fn tiling_structs(structs: &TilingStructs, words: &[&str]) -> String {
    let is_defined = |name: &str| {
        let mut heads = words.split(|word| ["struct", "class"].contains(word)).skip(1);
        heads.any(|head| match head {
            ["alignas", "(", _, ")", defined, "{" | ":", ..] | [defined, "{" | ":", ..] => *defined == name,
            _ => false,
        })
    };
    let needed = structs.definitions.iter().filter(|(name, _)| name != GUESSED && !is_defined(name));
    let mut text: String = needed.map(|(_, definition)| definition.as_str()).collect();
    // A field may be one of the API's own structs.
    if text.contains("::") {
        text.insert_str(0, "#include \"kernel_tiling/kernel_tiling.h\"\n");
    }
    let registered = registered_defaults(words);
    let guess = structs.definitions.iter().find(|(name, _)| name == GUESSED);
    // A registration hides an outer AicsimTilingData. One that stands alone holds outside its scope too.
    let default = match (&structs.default, registered.first(), guess) {
        (Some(name), ..) if is_defined(name) => name,
        (Some(name), ..) => {
            text += &format!("using AicsimTilingData = {name};\n");
            "AicsimTilingData"
        }
        (None, Some(only), _) if registered.len() == 1 => only,
        (None, None, Some((name, definition))) if words.contains(&"GET_TILING_DATA") => {
            text += definition;
            name
        }
        _ if words.contains(&"REGISTER_TILING_DEFAULT") => "AicsimTilingData",
        _ => "aicsim::UnknownTiling",
    };
    text + &define_once("AICSIM_TILING_STRUCT", default)
}

/// The types that `REGISTER_TILING_DEFAULT` is given.
fn registered_defaults(words: &[&str]) -> BTreeSet<String> {
    let uses = words.split(|word| *word == "REGISTER_TILING_DEFAULT").skip(1);
    uses.map(|rest| rest.iter().skip(1).copied().take_while(|word| *word != ")").collect()).collect()
}
