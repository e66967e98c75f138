//! Removes device code from a file, so that the host's compiler never needs the device headers.
//!
//! Kernels become stubs and `__aicore__` functions go. Types, constants and inline functions may serve either side, so
//! they stay only if some host code names them, directly or through others. This is a garbage collector's marking, by
//! spelling and not by scope: it can keep too much, and a use that spells no name is missed and fails the host's build.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::stub::{self, WORKSPACE};
use crate::syntax::declaration::{Code, DEVICE, Declaration, KERNEL};
use crate::syntax::lexer::tokens;
use crate::syntax::preprocessed::{Editor, Preprocessed};
use crate::syntax::rewrite::{Launch, rewrite};

/// What `keywords.h` turns `__host__` into.
const HOST: &[u8] = b"__aicsim_host";
/// Functions that the language or the standard library calls without the program naming them.
const CALLED_UNNAMED: [&[u8]; 5] = [b"operator", b"begin", b"end", b"swap", b"get"];
const API_NAMESPACES: [&[u8]; 3] = [b"AscendC", b"tik2", b"matmul"];

/// One source file, ready for the host's compiler.
pub(super) struct HostUnit {
    pub text: Vec<u8>,
    /// Whether it defines a kernel, and so must be compiled for the device too.
    pub has_kernels: bool,
    /// The names in its host code that could be the kernel API's.
    pub api_names: BTreeSet<Vec<u8>>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Retention<'a> {
    Keep,
    Remove,
    /// It stays if host code uses one of these names.
    IfNamed(Vec<&'a [u8]>),
}

pub(super) struct Item<'a> {
    pub whole: Range<usize>,
    pub retention: Retention<'a>,
    /// The parts of it whose names are not its own needs: a kernel's body, or members with retentions of their own.
    pub holes: Vec<Range<usize>>,
    /// The class that it is a member of, as an index.
    pub class: Option<usize>,
}

impl Item<'_> {
    /// The positions of the names that it needs.
    fn names(&self, code: Code) -> impl Iterator<Item = usize> {
        self.whole.clone().filter(move |at| code.is_name(*at) && !self.holes.iter().any(|hole| hole.contains(at)))
    }
}

/// Turns the preprocessor's `output` into host code. Stubs launch from the `aicsimImage` called `image`.
pub(super) fn host_unit(output: &[u8], image: &str) -> HostUnit {
    let preprocessed = Preprocessed::new(output);
    let words = preprocessed.user_words();
    let code = Code(&words);
    let mut editor = Editor::new(&preprocessed.text);
    let (mut has_kernels, mut api_names) = (false, BTreeSet::new());
    if (0..words.len()).any(|at| code.word(at) == KERNEL || marks_device(code, at)) {
        let mut items = Vec::new();
        for declaration in code.declarations(0..words.len()) {
            if code.has(&declaration, KERNEL) {
                has_kernels |= stub::replace_body(code, &declaration, image, &mut editor);
                let holes = declaration.body.into_iter().collect();
                items.push(Item { whole: declaration.whole, retention: Retention::Keep, holes, class: None });
            } else {
                let retention = retention(code, &declaration, &preprocessed.text);
                add_item(code, declaration, retention, None, &mut items);
            }
        }
        for (item, kept) in items.iter().zip(kept(code, &items, HashSet::new())) {
            if kept {
                api_names.extend(item.names(code).filter(|&at| may_be_api(code, at)).map(|at| code.word(at).to_vec()));
            } else {
                editor.erase(&words[item.whole.clone()]);
            }
        }
    }
    for at in (0..words.len()).filter(|&at| [KERNEL, DEVICE, HOST, WORKSPACE].contains(&code.word(at))) {
        editor.erase(&words[at..=at]);
    }
    let configure =
        |launch: &Launch| [b"(::aicsim::host::Configure(", launch.configuration, b"), ", &launch.call(), b")"].concat();
    HostUnit { text: rewrite(&editor.finish(), "", &configure), has_kernels, api_names }
}

fn may_be_api(code: Code, at: usize) -> bool {
    let name = code.word(at);
    let in_reach = !code.is_qualified(at) || API_NAMESPACES.contains(&code.word_before(at, 3));
    in_reach && code.word_before(at, 1) != b"." && (name[0].is_ascii_uppercase() || name.ends_with(b"_t"))
}

/// Whether the word at `at` is `__aicore__`, in either of its spellings.
fn marks_device(code: Code, at: usize) -> bool {
    code.word(at) == DEVICE || [0, 1, 2].map(|ahead| code.word(at + ahead)) == [&b"["[..], b"aicore", b"]"]
}

fn is_device_only(code: Code, declaration: &Declaration) -> bool {
    let head = declaration.whole.start..declaration.head.last().copied().unwrap_or(0);
    head.into_iter().any(|at| marks_device(code, at)) && !code.has(declaration, HOST)
}

pub(super) fn retention<'a>(code: Code<'a>, declaration: &Declaration, unit: &[u8]) -> Retention<'a> {
    let Declaration { whole, head, parameters, body } = declaration;
    let has = |word: &[u8]| code.has(declaration, word);
    let mut names = head.iter().rev().filter(|&&at| code.is_name(at));
    let Some(&last) = names.next() else { return Retention::Keep };
    let names_in = |range: Range<usize>| range.filter(|&at| code.is_name(at)).map(|at| code.word(at));

    if is_device_only(code, declaration) && !has(b"constexpr") {
        Retention::Remove
    } else if parameters.is_some() && head.len() == 1 && !has(b"operator") {
        // An assertion, which the device build checks, or a macro that only the device headers define.
        Retention::Remove
    } else if has(b"using") && has(b"namespace") {
        if declares_namespace(unit, code.word(last)) { Retention::Keep } else { Retention::Remove }
    } else if let Some(name) = code.type_name(declaration) {
        let after_body = body.as_ref().map_or(whole.end, |body| body.end);
        let declares_object = names_in(after_body..whole.end).next().is_some() || (body.is_none() && name != last);
        let is_foreign = code.word(name + 1) == b":" && code.word(name + 2) == b":" || code.word(name) == b"hash";
        if (declares_object && !has(b"typedef")) || is_foreign {
            return Retention::Keep;
        }
        let spills_names = has(b"enum") && !has(b"class") && !has(b"struct");
        let enumerators = body.clone().filter(|_| spills_names).map_or(Vec::new(), |body| code.split_commas(body));
        // With a body, the head ends with a base or an underlying type, which it does not declare.
        let declared = enumerators.iter().map(|part| part.start).chain([name]).chain(body.is_none().then_some(last));
        Retention::IfNamed(names_in(after_body..whole.end).chain(declared.map(|at| code.word(at))).collect())
    } else if has(b"extern") {
        Retention::Keep
    } else if parameters.is_some() {
        // An explicit instantiation or specialisation is there for other files.
        let [first, second, third] = [0, 1, 2].map(|ahead| code.word(whole.start + ahead));
        let is_explicit = first == b"template" && (second != b"<" || third == b">");
        let may_be_unused =
            [&b"inline"[..], b"constexpr", HOST].into_iter().any(has) || has(b"template") && !is_explicit;
        match names.next().filter(|_| code.is_qualified(last) || code.word_before(last, 1) == b"~") {
            _ if !may_be_unused => Retention::Keep,
            Some(&class) => Retention::IfNamed(vec![code.word(class), code.word(last)]),
            None if CALLED_UNNAMED.contains(&code.word(last)) && !is_device_only(code, declaration) => Retention::Keep,
            None => Retention::IfNamed(vec![code.word(last)]),
        }
    } else if [&b"constexpr"[..], b"const", b"using", b"typedef", b"namespace", b"template"].into_iter().any(has) {
        let further = code.split_commas(whole.clone()).into_iter().skip(1).map(|part| code.word(part.start));
        Retention::IfNamed(further.chain([code.word(last)]).collect())
    } else {
        Retention::Keep
    }
}

/// Whether `unit` opens or aliases a namespace called `name`.
fn declares_namespace(unit: &[u8], name: &[u8]) -> bool {
    unit.split(|&byte| byte == b'\n').filter(|line| line.windows(name.len()).any(|window| window == name)).any(|line| {
        let words: Vec<_> = tokens(line).into_iter().map(|token| &line[token.span]).collect();
        words.split(|word| *word == b";" || *word == b"{").any(|statement| {
            let declared = statement.split(|word| *word == b"=").next().unwrap_or_default();
            declared.contains(&&b"namespace"[..]) && declared.contains(&name) && !declared.contains(&&b"using"[..])
        })
    })
}

/// Adds a declaration. In a class with device code, members that are no part of an object get retentions of their own.
fn add_item<'a>(
    code: Code<'a>,
    declaration: Declaration,
    own: Retention<'a>,
    class: Option<usize>,
    items: &mut Vec<Item<'a>>,
) {
    let index = items.len();
    items.push(Item { whole: declaration.whole.clone(), retention: own, holes: Vec::new(), class });
    let body = declaration.body.clone().filter(|_| code.type_name(&declaration).is_some());
    let Some(body) = body.filter(|body| body.clone().any(|at| marks_device(code, at))) else { return };
    for member in code.declarations(body) {
        let is_function = member.parameters.is_some() && !code.has(&member, b"static_assert");
        let is_shared = [&b"static"[..], b"using", b"typedef", b"static_assert"].iter().any(|it| code.has(&member, it));
        let may_go = is_device_only(code, &member) || (is_shared && !is_function);
        let retention = if may_go { retention(code, &member, b"") } else { Retention::Keep };
        items[index].holes.push(member.whole.clone());
        add_item(code, member, retention, Some(index), items);
    }
}

/// For each item, whether it is needed by those that always stay, or for the names in `used`.
pub(super) fn kept<'a>(code: Code<'a>, items: &[Item<'a>], mut used: HashSet<&'a [u8]>) -> Vec<bool> {
    let mut kept = vec![false; items.len()];
    loop {
        let mut changed = false;
        for (index, item) in items.iter().enumerate() {
            let wanted = match &item.retention {
                Retention::Keep => true,
                Retention::Remove => false,
                Retention::IfNamed(names) => names.iter().any(|name| used.contains(name)),
            };
            if wanted && !kept[index] && item.class.is_none_or(|class| kept[class]) {
                (kept[index], changed) = (true, true);
                used.extend(item.names(code).map(|at| code.word(at)));
            }
        }
        if !changed {
            return kept;
        }
    }
}
