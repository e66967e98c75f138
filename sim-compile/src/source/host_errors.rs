//! Leaves out host code that clang has rejected, such as a PyTorch extension's, so that the kernels beside it compile.
//!
//! Nothing here can change what a kernel means without stopping the build:
//! - A function loses only its body where it can. The new body calls a function that no kernel may reach.
//! - A whole declaration leaves an empty namespace of its name. That clashes with any overload or primary template,
//!   and with any use. An overload in another namespace would not clash, so that is looked for.
//! - Device code, assertions, specialisations of members and `constexpr` functions always stay.
//!
//! Declarations are found in the preprocessor's output, where macros and conditions are settled. Its input has a tag
//! before most tokens, which leads back from there to the file.

use std::ops::Range;

use super::Sources;
use super::left_out::{LeftOut, Part};
use crate::diagnostic::{CompilerError, Position};
use crate::syntax::declaration::{Code, DEVICE, Declaration, KERNEL};
use crate::syntax::lexer::TokenKind::{Newline, Punctuation};
use crate::syntax::lexer::{Token, tokens};
use crate::syntax::preprocessed::{Preprocessed, Word};

const TAG: &str = "__aicsim_at_";

/// The index of a file, and an offset in its text.
type Place = (usize, usize);

struct Cut {
    file: usize,
    span: Range<usize>,
    name: String,
    /// What takes the place of a whole declaration; `None` for a body.
    tombstone: Option<String>,
}

/// `text` with its tags. Parentheses may hold a macro's arguments, where only braces and semicolons are never pasted.
pub(crate) fn tagged(file: usize, text: &[u8]) -> Vec<u8> {
    let (mut tagged, mut copied, mut depth) = (Vec::new(), 0, 0_usize);
    for Token { kind, span } in outside_directives(text) {
        match kind {
            Punctuation(b'(') => depth += 1,
            Punctuation(b')') => depth = depth.saturating_sub(1),
            _ if depth == 0 || matches!(kind, Punctuation(b'{' | b'}' | b';')) => {
                tagged.extend([&text[copied..span.start], format!(" {TAG}{file}_{} ", span.start).as_bytes()].concat());
                copied = span.start;
            }
            _ => {}
        }
    }
    [&tagged, &text[copied..]].concat()
}

fn outside_directives(text: &[u8]) -> Vec<Token> {
    let is_code = |line: &&[Token]| line.first().is_some_and(|token| token.kind != Punctuation(b'#'));
    tokens(text).split(|token| token.kind == Newline).filter(is_code).flatten().cloned().collect()
}

/// Cuts from `sources` the host code that `errors` point at, and adds it to `left_out`. Says whether there was any.
///
/// `output` is the preprocessor's for the [`tagged`] sources. `lacks_framework` tells that PyTorch's headers are absent.
pub(crate) fn leave_out(
    sources: &mut Sources,
    output: &Preprocessed,
    errors: &[CompilerError],
    lacks_framework: bool,
    left_out: &mut LeftOut,
) -> bool {
    let (mut words, mut places, mut tag) = (Vec::<Word>::new(), Vec::new(), None);
    for word in output.user_words() {
        match str::from_utf8(word.text).ok().and_then(|text| text.strip_prefix(TAG)?.split_once('_')) {
            Some((file, offset)) => tag = file.parse().ok().zip(offset.parse().ok()),
            None => {
                words.push(word);
                places.push(tag.take());
            }
        }
    }
    let outline = Outline { code: Code(&words), places: &places, sources, lacks_framework };
    let declarations = outline.code.declarations(0..words.len());
    let mut cuts: Vec<(Cut, &CompilerError)> = Vec::new();
    let overlap = |one: &Cut, other: &Cut| {
        one.file == other.file && one.span.start < other.span.end && other.span.start < one.span.end
    };
    for error in errors {
        let cut = outline.cut_for(&declarations, error);
        let cut = cut.filter(|cut| !cuts.iter().any(|(other, _)| overlap(cut, other)));
        cuts.extend(cut.map(|cut| (cut, error)));
    }
    cuts.sort_by_key(|(cut, _)| std::cmp::Reverse(cut.span.start));
    let is_any = !cuts.is_empty();
    for (Cut { file, span, name, tombstone }, error) in cuts {
        let text = &mut sources.files[file].text;
        for token in outside_directives(text).into_iter().filter(|token| span.contains(&token.span.start)) {
            text[token.span].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let body = format!("{{ ::aicsim::LeftOut<{}>(); }}", left_out.0.len());
        left_out.0.push(Part { name, is_whole: tombstone.is_some(), cause: error.clone() });
        text.splice(span.start..span.start, tombstone.unwrap_or(body).into_bytes());
    }
    is_any
}

struct Outline<'a> {
    code: Code<'a>,
    /// For each word, where it stands, or where the macro stands whose first word it is.
    places: &'a [Option<Place>],
    sources: &'a Sources,
    lacks_framework: bool,
}

impl Outline<'_> {
    /// An error in a template is cut where host code asked for the template, unless device code lies on the way.
    fn cut_for(&self, declarations: &[Declaration], error: &CompilerError) -> Option<Cut> {
        let cut_at = |position: &Position| self.cut(declarations, self.sources.place_of(position)?, error);
        let in_device_code = |position: &&Position| {
            let place = self.sources.place_of(position);
            let mut around = declarations.iter().filter(|it| place.is_some_and(|place| self.holds(&it.whole, place)));
            around.next().is_none_or(|it| self.has_device_code(it)) && cut_at(position).is_none()
        };
        let chain = error.instantiation_chain();
        let outermost = chain.last().filter(|_| !chain.iter().any(in_device_code)).and_then(|it| cut_at(it));
        outermost.or_else(|| cut_at(error.clashes_with()?))
    }

    fn cut(&self, declarations: &[Declaration], place: Place, error: &CompilerError) -> Option<Cut> {
        let declaration = declarations.iter().find(|it| self.holds(&it.whole, place))?;
        self.body_cut(declaration, place)
            .or_else(|| self.whole_cut(declaration, error).filter(|cut| !self.has_other_overload(declarations, cut)))
    }

    fn body_cut(&self, declaration: &Declaration, place: Place) -> Option<Cut> {
        let (code, body) = (self.code, declaration.body.clone()?);
        if code.type_name(declaration).is_some() {
            return code.declarations(body).iter().find_map(|member| self.body_cut(member, place));
        }
        // A deduced type or a constant would change with the body.
        let head = declaration.whole.start..body.start;
        let stays = [KERNEL, DEVICE, b"constexpr"].iter().any(|word| self.has(head.clone(), word))
            || declaration.head.iter().any(|&at| [&b"auto"[..], b"decltype"].contains(&code.word(at)))
            || self.has(head, b"decltype")
            || self.has(body.clone(), b"LeftOut");
        let braces = body.start - 1..body.end + 1;
        let (file, span) = self.span(&braces).filter(|_| declaration.parameters.is_some() && !stays)?;
        let is_own_brace = self.sources.files[file].text[span.start] == b'{';
        let cut = Cut { file, span, name: self.name(declaration), tombstone: None };
        (is_own_brace && self.holds(&braces, place)).then_some(cut)
    }

    fn whole_cut(&self, declaration: &Declaration, error: &CompilerError) -> Option<Cut> {
        let (code, Declaration { whole, head, parameters, body }) = (self.code, declaration);
        let (has, name) = (|word: &[u8]| code.has(declaration, word), self.name(declaration));
        let is_qualified = code
            .declared_name(declaration)
            .is_some_and(|at| code.is_qualified(at) || code.word(at + 1) == b":" && code.word(at + 2) == b":");
        let is_macro = parameters.is_some() && head.len() == 1;
        let opens_namespace = has(b"using") && has(b"namespace");
        // One name must be all that it declares.
        let declares_more = parameters.is_none()
            && (has(b"enum") && !has(b"class")
                || code.type_name(declaration).is_some() && body.as_ref().is_some_and(|body| body.end + 2 < whole.end)
                || body.is_none() && code.split_commas(whole.clone()).len() > 1);
        let stays = self.has_device_code(declaration)
            || declares_more
            || name == "static_assert"
            || name.starts_with("aicsim")
            || parameters.is_some() && has(b"constexpr")
            || is_qualified && !has(b"using") && (parameters.is_none() || has(b"template"));
        // Without a missing header to blame, these are more likely a slip in what the device needs.
        let is_doubtful = is_macro || opens_namespace || has(b"operator") || error.is_syntax_error();
        if stays || is_doubtful && !self.lacks_framework {
            return None;
        }
        let declares_nothing = opens_namespace || has(b"operator") || is_qualified && !has(b"using");
        let tombstone = if declares_nothing { String::new() } else { format!("namespace {name} {{}}") };
        let (file, span) = self.span(whole)?;
        Some(Cut { file, span, name, tombstone: Some(tombstone) })
    }

    /// Whether device code names the function that `cut` removes, and could get one from another namespace instead.
    fn has_other_overload(&self, declarations: &[Declaration], cut: &Cut) -> bool {
        let is_function = |it: &&Declaration| it.parameters.is_some() && !self.code.has(it, KERNEL);
        let namesakes = declarations.iter().filter(is_function).filter(|it| self.name(it) == cut.name);
        let bodies = declarations.iter().filter(|it| self.has_device_code(it)).filter_map(|it| it.body.clone());
        namesakes.count() > 1 && bodies.into_iter().any(|body| self.has(body, cut.name.as_bytes()))
    }

    fn name(&self, declaration: &Declaration) -> String {
        let word = self.code.declared_name(declaration).map(|at| self.code.word(at));
        String::from_utf8_lossy(word.unwrap_or_default()).into_owned()
    }

    fn has(&self, words: Range<usize>, wanted: &[u8]) -> bool {
        words.into_iter().any(|at| self.code.word(at) == wanted)
    }

    fn has_device_code(&self, declaration: &Declaration) -> bool {
        [KERNEL, DEVICE].iter().any(|mark| self.has(declaration.whole.clone(), mark))
    }

    fn holds(&self, words: &Range<usize>, (file, offset): Place) -> bool {
        self.span(words).is_some_and(|(own, span)| own == file && span.contains(&offset))
    }

    /// The stretch of one file that gives exactly `words`. There is none if a macro gives the last of them.
    fn span(&self, words: &Range<usize>) -> Option<(usize, Range<usize>)> {
        let places = self.places.get(words.clone())?;
        let ((file, start), (_, last)) = ((*places.first()?)?, (*places.last()?)?);
        let is_exact = places.iter().flatten().all(|place| place.0 == file)
            && start < last
            && b";}".contains(self.sources.files.get(file)?.text.get(last)?);
        is_exact.then_some((file, start..last + 1))
    }
}
