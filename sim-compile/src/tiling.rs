//! Chooses the struct that `GET_TILING_DATA` reads, and defines those that the source lacks.

use std::collections::BTreeSet;

use crate::syntax::preprocessed::Preprocessed;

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
            let mut heads = texts.split(|word| matches!(*word, b"struct" | b"class")).skip(1);
            heads.any(|head| {
                let end = head.iter().position(|word| matches!(*word, b"{" | b":" | b";"));
                end.is_some_and(|end| head[end] != b";" && head[..end].ends_with(&[name.as_bytes()]))
            })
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

/// Whether the struct that `source` registers is spelt with the call that stands for an open tiling key.
pub(crate) fn depends_on_key(source: &Preprocessed) -> bool {
    TilingStructs::default().text(source).contains("_key()")
}

pub(crate) fn define_once(name: &str, value: &str) -> String {
    format!("#ifndef {name}\n#define {name} {value}\n#endif\n")
}
