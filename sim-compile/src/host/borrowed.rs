//! Takes from the kernel API the declarations that a file's host code names.

use std::collections::BTreeSet;
use std::ops::Range;

use super::device_code::{Item, Retention, kept, retention};
use crate::syntax::declaration::{Code, Declaration};
use crate::syntax::preprocessed::Preprocessed;

/// The names for which `device_names.h` has declarations of its own.
const STOOD_IN: [&[u8]; 9] =
    [b"half", b"bfloat16_t", b"GlobalTensor", b"LocalTensor", b"TQue", b"TQueBind", b"TBuf", b"TPipe", b"Halt"];
/// The body of a function that runs only on the device. Host code may name one, and fails to link if it calls it.
const DEVICE_BODY: &[u8] = b" ::aicsim::OnlyOnTheDevice(); ";

/// What `names` need from the preprocessed kernel API, on one line.
pub(super) fn declarations(api: &[u8], names: &BTreeSet<Vec<u8>>) -> Vec<u8> {
    let preprocessed = Preprocessed::new(api);
    let words = preprocessed.user_words();
    let code = Code(&words);
    let items = Vec::from_iter(code.declarations(0..words.len()).into_iter().map(|it| item(code, it)));
    let (mut wanted, mut starts_hole) = (vec![true; words.len()], vec![false; words.len()]);
    for (item, kept) in items.iter().zip(kept(code, &items, names.iter().map(Vec::as_slice).collect())) {
        wanted[item.whole.clone()].fill(kept);
        for hole in &item.holes {
            wanted[hole.clone()].fill(false);
            starts_hole[hole.start] = kept;
        }
    }
    let mut line = Vec::new();
    for at in 0..words.len() {
        if starts_hole[at] {
            line.extend(DEVICE_BODY);
        } else if wanted[at] {
            line.extend((at > 0 && words[at - 1].span.end < words[at].span.start).then_some(b' '));
            line.extend(words[at].text);
        }
    }
    line
}

fn item(code: Code, declaration: Declaration) -> Item {
    let name = declaration.head.iter().rfind(|&&at| code.is_name(at)).map(|&at| code.word(at));
    let retention = match retention(code, &declaration, b"") {
        Retention::IfNamed(names) if !names.iter().any(|it| STOOD_IN.contains(it)) => Retention::IfNamed(names),
        // The standard library never calls the API's own `get` or `swap`.
        Retention::Keep if declaration.parameters.is_some() && !code.has(&declaration, b"operator") => {
            Retention::IfNamed(Vec::from_iter(name))
        }
        _ => Retention::Remove,
    };
    let mut holes = Vec::new();
    add_device_bodies(code, &declaration, &mut holes);
    Item { whole: declaration.whole, retention, holes, class: None }
}

/// Adds the bodies in `declaration` that give no constant and no type.
fn add_device_bodies(code: Code, declaration: &Declaration, bodies: &mut Vec<Range<usize>>) {
    let Some(body) = declaration.body.clone().filter(|body| !body.is_empty()) else { return };
    if declaration.parameters.is_none() && code.type_name(declaration).is_some() {
        code.declarations(body).iter().for_each(|member| add_device_bodies(code, member, bodies));
    } else if declaration.parameters.is_some()
        && ![&b"constexpr"[..], b"auto", b"decltype"].iter().any(|it| code.has(declaration, it))
    {
        bodies.push(body);
    }
}
