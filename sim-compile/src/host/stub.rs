//! Gives a kernel a host body that hands its arguments to the runtime.

use std::ops::Range;

use crate::syntax::declaration::{Code, Declaration};
use crate::syntax::preprocessed::Editor;

/// What `keywords.h` turns `__kfc_workspace__` into.
pub(super) const WORKSPACE: &[u8] = b"__aicsim_workspace";
/// Words that can end a type, and so are not a parameter's name.
const TYPE_WORDS: [&[u8]; 9] = [b"void", b"bool", b"char", b"short", b"int", b"long", b"unsigned", b"float", b"double"];
const QUALIFIERS: [&[u8]; 8] =
    [b"const", b"volatile", b"__restrict", b"__restrict__", b"struct", b"enum", b"typename", WORKSPACE];

/// Replaces the body of `kernel`, and says whether it had one.
pub(super) fn replace_body(code: Code, kernel: &Declaration, image: &str, editor: &mut Editor) -> bool {
    let (Some(list), Some(body)) = (kernel.parameters.clone(), kernel.body.clone()) else { return false };
    let (mut values, mut workspace) = (String::new(), "nullptr".to_owned());
    for (index, parameter) in code.split_commas(list).into_iter().enumerate() {
        if parameter.len() == 1 && code.word(parameter.start) == b"void" {
            continue;
        }
        let name = name_parameter(code, parameter.clone(), index, editor);
        let is_pack = parameter.clone().any(|at| [0, 1, 2].map(|ahead| code.word(at + ahead)) == [b"."; 3]);
        values += &format!(", {name}{}", if is_pack { "..." } else { "" });
        if parameter.into_iter().any(|at| code.word(at) == WORKSPACE) {
            workspace = name;
        }
    }
    editor.erase(&code.0[body.clone()]);
    // The mangled name of a local type spells out the function around it, template arguments included.
    let launch = format!("::aicsim::host::Launch({image}, typeid(Tag).name(), {workspace}{values})");
    editor.insert(code.0[body.start - 1].span.end, format!(" struct Tag {{}}; {launch}; "));
    true
}

/// The name of a parameter, which gets one if it has none.
fn name_parameter(code: Code, parameter: Range<usize>, index: usize, editor: &mut Editor) -> String {
    let (mut names, mut at, mut end) = (Vec::new(), parameter.start, parameter.start);
    while at < parameter.end && code.word(at) != b"=" {
        let next = code.after_with_angles(at);
        match code.word(at) {
            b"__attribute__" => {
                at = code.after(next);
                continue;
            }
            b"[" => {}
            word => {
                names.extend(Some(at).filter(|_| code.is_name(at) && !QUALIFIERS.contains(&word)));
                end = next.min(parameter.end);
            }
        }
        at = next;
    }
    match names[..] {
        [_, .., last] if last + 1 == end && !code.is_qualified(last) && !TYPE_WORDS.contains(&code.word(last)) => {
            String::from_utf8_lossy(code.word(last)).into_owned()
        }
        _ => {
            let name = format!("aicsimParameter{index}");
            editor.insert(code.0[end.max(parameter.start + 1) - 1].span.end, format!(" {name}"));
            name
        }
    }
}
