//! The C++ that the vendor's build would put before a kernel's source.

use std::collections::{BTreeMap, BTreeSet};

use super::data_type::{DataType, PLAIN_FORMAT};
use crate::Request;
use crate::source::preprocessed::Preprocessed;

const TYPE_LISTS: &str = include_str!("../../include-host/aicsim/operator/type_lists.h");
const GUESSED: &str = "TheFieldsGivenForTiling";
/// What `REGISTER_TILING_DEFAULT` declares.
const REGISTERED: &str = "AicsimTilingData";
/// What `GET_TILING_DATA` takes its struct from.
pub(crate) const DEFAULT_STRUCT: &str = "AICSIM_TILING_STRUCT";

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

    /// Those that the preprocessed `source` lacks, and the choice of the default one. A wrong choice cannot compile.
    pub(crate) fn text(&self, source: &Preprocessed) -> String {
        let words = source.user_words();
        let texts: Vec<_> = words.iter().map(|word| word.text).collect();
        let is_defined = |name: &str| {
            let heads = texts.split(|word| matches!(*word, b"struct" | b"class")).skip(1);
            heads.filter_map(|head| head.split(|word| matches!(*word, b"{" | b":" | b";")).next().zip(Some(head))).any(
                |(before, head)| {
                    before.last() == Some(&name.as_bytes()) && matches!(head.get(before.len()), Some(&(b"{" | b":")))
                },
            )
        };
        let needed = self.definitions.iter().filter(|(name, _)| name != GUESSED && !is_defined(name));
        let mut text: String = needed.map(|(_, definition)| definition.as_str()).collect();
        // A field may be one of the API's own structs.
        if text.contains("::") {
            text.insert_str(0, "#include <aicsim/kernel_tiling.h>\n");
        }
        let registrations = texts.split(|word| *word == REGISTERED.as_bytes()).skip(1);
        let spell = |rest: &[&[u8]]| rest.split(|word| *word == b";").next().map(<[_]>::concat);
        let registered: BTreeSet<_> =
            registrations.filter_map(|rest| spell(rest.strip_prefix(&[&b"="[..]])?)).collect();
        let guess = self.definitions.iter().find(|(name, _)| name == GUESSED);
        // A registration hides an outer one. One that stands alone holds outside its scope too.
        let default = match (&self.default, registered.first(), guess) {
            (Some(name), None, _) => name.into(),
            (Some(name), ..) if !is_defined(name) => {
                text += &format!("using {REGISTERED} = {name};\n");
                REGISTERED.into()
            }
            (_, Some(only), _) if registered.len() == 1 => String::from_utf8_lossy(only),
            (_, Some(_), _) => REGISTERED.into(),
            (None, None, Some((name, definition))) if texts.contains(&DEFAULT_STRUCT.as_bytes()) => {
                text += definition;
                name.into()
            }
            _ => "aicsim::UnknownTiling".into(),
        };
        text + &define_once(DEFAULT_STRUCT, &default)
    }
}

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
    let mode = (request.is_operator && !is_chosen && MODES.iter().any(|mode| undefined.contains(*mode))).then(|| {
        "the kernel tests its implementation mode; choose one with -DHIGH_PRECISION or -DHIGH_PERFORMANCE".into()
    });
    let offers = offers(request);
    let types = undefined.iter().filter(|name| !request.is_operator && !offers.contains_key(*name));
    let types = types.filter(|name| name.starts_with("ORIG_DTYPE_")).map(|name| {
        format!("the kernel tests `{name}`, which an operator's build defines; name the host code with --op-host, or add -D{name}=DT_FLOAT16")
    });
    mode.into_iter().chain(types).collect()
}

fn define_once(name: &str, value: &str) -> String {
    format!("#ifndef {name}\n#define {name} {value}\n#endif\n")
}
