//! Removes the two pieces of Ascend C syntax that no macro can: `[aicore]` and `<<<…>>>`.

use std::ops::Range;

use super::lexer::TokenKind::{Identifier, Newline, Punctuation};
use super::lexer::{Token, code_tokens, tokens};

/// `callee<<<configuration>>>(arguments)`.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The kernel with any template arguments, on one line and without comments.
    pub callee: &'a [u8],
    /// Likewise.
    pub configuration: &'a [u8],
    /// As they were written. They may span lines, so a replacement must use them only once.
    pub arguments: &'a [u8],
}

impl Launch<'_> {
    /// A plain call of the kernel, in which an argument that is a `void*` converts to any pointer.
    pub fn call(&self) -> Vec<u8> {
        let (text, code) = (self.arguments, code_tokens(self.arguments));
        let (mut call, mut copied, mut depth) = ([self.callee, b"("].concat(), 0, 0);
        // With template arguments or a directive among them, commas no longer show where the arguments end.
        let is_plain = !code.iter().any(|token| matches!(token.kind, Punctuation(b'#')))
            && code.iter().filter(|token| token.kind == Punctuation(b'<')).all(|token| has_no_comma(text, token));
        let is_separator = |token: &Token| {
            depth += match token.kind {
                Punctuation(b'(' | b'[' | b'{') => 1,
                Punctuation(b')' | b']' | b'}') => -1,
                _ => 0,
            };
            depth == 0 && token.kind == Punctuation(b',')
        };
        for argument in code.split(is_separator).filter(|argument| is_plain && may_be_untyped(text, argument)) {
            let span = argument[0].span.start..argument[argument.len() - 1].span.end;
            call.extend([&text[copied..span.start], b"::aicsim::LaunchArgument(", &text[span.clone()], b")"].concat());
            copied = span.end;
        }
        [&call, &text[copied..], b")"].concat()
    }
}

/// Whether the angle brackets that `open` starts hold a single argument.
fn has_no_comma(text: &[u8], open: &Token) -> bool {
    text[open.span.end..].iter().find(|byte| b",<>".contains(byte)) == Some(&b'>')
}

/// False for what would change its meaning inside a call: a literal, a list, a pack, or what may be a macro.
fn may_be_untyped(text: &[u8], argument: &[Token]) -> bool {
    let (Some(first), Some(last)) = (argument.first(), argument.last()) else { return false };
    let word = &text[first.span.clone()];
    let is_name = first.kind == Identifier && word[0].is_ascii_alphabetic() && word.iter().any(u8::is_ascii_lowercase);
    (is_name || first.kind == Punctuation(b'(')) && last.kind != Punctuation(b'.')
}

/// `text` with the short name `marker` for each `[aicore]`, and with each launch replaced. Every line keeps its number.
pub fn rewrite(text: &[u8], marker: &str, replace: &dyn Fn(&Launch) -> Vec<u8>) -> Vec<u8> {
    let mut text = text.to_vec();
    for span in markers(&text, &tokens(&text)) {
        text[span.clone()].copy_from_slice(format!("{marker:^0$}", span.len()).as_bytes());
    }
    let code = code_tokens(&text);
    let scanner = Scanner { text: &text, code: &code };
    let (mut rewritten, mut copied) = (Vec::new(), 0);
    for [callee, configuration, arguments] in (0..code.len()).filter_map(|at| scanner.launch(at)) {
        let whole = code[callee.start].span.start..code[arguments.end].span.end;
        if whole.start < copied {
            continue;
        }
        let replacement = replace(&Launch {
            callee: &scanner.one_line(callee),
            configuration: &scanner.one_line(configuration),
            arguments: &text[code[arguments.start - 1].span.end..code[arguments.end].span.start],
        });
        let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
        // Continued lines keep a launch inside a macro whole, and do no harm elsewhere.
        let padding = b"\\\n".repeat(lines(&text[whole.clone()]).saturating_sub(lines(&replacement)));
        rewritten.extend([&text[copied..whole.start], &replacement, &padding].concat());
        copied = whole.end;
    }
    rewritten.extend(&text[copied..]);
    rewritten
}

/// Each `[aicore]` and `[host, aicore]`.
fn markers(text: &[u8], tokens: &[Token]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for at in (0..tokens.len()).filter(|&at| tokens[at].kind == Punctuation(b'[')) {
        let words: Vec<_> = tokens[at + 1..].iter().take(4).map(|token| &text[token.span.clone()]).collect();
        let length = match words[..] {
            [b"aicore", b"]", ..] => 3,
            [b"host", b",", b"aicore", b"]"] | [b"aicore", b",", b"host", b"]"] => 5,
            _ => continue,
        };
        // An index or a bound that happens to be called `aicore` is followed by an operator or an initialiser.
        let mut line = tokens[..at].iter().rev().take_while(|token| token.kind != Newline);
        let (before, first) = (line.clone().next().map(|it| it.kind), line.by_ref().last().map(|it| it.kind));
        let mut rest = tokens[at + length..].iter().map(|token| token.kind);
        let is_marker = match rest.find(|&kind| kind != Newline || first == Some(Punctuation(b'#'))) {
            None | Some(Identifier | Newline | Punctuation(b'~')) => true,
            Some(Punctuation(b':')) => before == Some(Punctuation(b')')) || rest.next() == Some(Punctuation(b':')),
            Some(Punctuation(b'{')) => before == Some(Punctuation(b')')),
            _ => false,
        };
        let span = tokens[at].span.start..tokens[at + length - 1].span.end;
        spans.extend((is_marker && !text[span.clone()].contains(&b'\n')).then_some(span));
    }
    spans
}

/// Finds launches. Positions count tokens.
struct Scanner<'a> {
    text: &'a [u8],
    code: &'a [Token],
}

impl Scanner<'_> {
    /// The callee, configuration and arguments of a launch whose `<<<` is at `at`.
    fn launch(&self, at: usize) -> Option<[Range<usize>; 3]> {
        if !self.spells(at, b"<<<") || self.word(at.checked_sub(1)?) == b"operator" {
            return None;
        }
        let mut close = at + 3;
        while !(self.spells(close, b">>>") && self.spells(close + 3, b"(")) {
            match self.code.get(close)?.kind {
                Punctuation(b'(') => close = self.partner(close..self.code.len(), b'(', b')')? + 1,
                Punctuation(b';' | b')') => return None,
                _ => close += 1,
            }
        }
        let end = self.partner(close + 3..self.code.len(), b'(', b')')?;
        Some([self.callee_start(at)?..at, at + 3..close, close + 4..end])
    }

    fn callee_start(&self, end: usize) -> Option<usize> {
        let mut start = end.checked_sub(1)?;
        loop {
            match self.code[start].kind {
                Punctuation(b'>') => start = self.partner((0..=start).rev(), b'>', b'<')?.checked_sub(1)?,
                Punctuation(b')') => {
                    start = self.partner((0..=start).rev(), b')', b'(')?;
                    // A macro may make the name.
                    if !self.ends_name(start) {
                        return Some(start);
                    }
                    start -= 1;
                }
                _ => {}
            }
            match start.checked_sub(2).filter(|&joint| self.spells(joint, b"::") || self.spells(joint, b"##")) {
                Some(joint) if self.ends_name(joint) => start = joint - 1,
                joint => return Some(joint.unwrap_or(start)),
            }
        }
    }

    /// Whether the token before `at` is a name that goes on at `at`. Only token pasting may have blanks around it.
    fn ends_name(&self, at: usize) -> bool {
        at > 0
            && self.code[at - 1].kind == Identifier
            && (self.code[at - 1].span.end == self.code[at].span.start || self.spells(at, b"##"))
    }

    /// Where the bracket that `positions` starts on is matched. Other brackets inside parentheses do not count.
    fn partner(&self, mut positions: impl Iterator<Item = usize>, open: u8, close: u8) -> Option<usize> {
        let (mut depth, mut parentheses) = (0, 0);
        positions.find(|&at| {
            match self.code[at].kind {
                Punctuation(byte) if byte == open && parentheses == 0 => depth += 1,
                Punctuation(byte) if byte == close && parentheses == 0 => depth -= 1,
                Punctuation(b'(') => parentheses += 1,
                Punctuation(b')') => parentheses -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    fn spells(&self, at: usize, punctuation: &[u8]) -> bool {
        self.code.get(at).is_some_and(|token| self.text[token.span.start..].starts_with(punctuation))
    }

    fn word(&self, at: usize) -> &[u8] {
        &self.text[self.code[at].span.clone()]
    }

    fn one_line(&self, positions: Range<usize>) -> Vec<u8> {
        let mut line = Vec::new();
        for at in positions {
            if !line.is_empty() && self.code[at - 1].span.end < self.code[at].span.start {
                line.push(b' ');
            }
            line.extend(self.word(at));
        }
        line
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rewritten(text: &str) -> String {
        let replace =
            |launch: &Launch| [b"L{", launch.callee, b"|", launch.configuration, b"|", launch.arguments, b"}"].concat();
        String::from_utf8(rewrite(text.as_bytes(), "D", &replace)).unwrap()
    }

    #[test]
    fn launches_are_taken_apart() {
        for (text, expected) in [
            ("add<<<8, nullptr, s>>>(x, f(y));", "L{add|8, nullptr, s|x, f(y)};"),
            (
                "if (a > b) ns::k<A<1>, (2 > 1)><<<n >> 1, 0, s>>>();",
                "if (a > b) L{ns::k<A<1>, (2 > 1)>|n >> 1, 0, s|};",
            ),
            ("else ::k <<<v<w<1>>>>> (x);", "else L{::k|v<w<1>>|x};"),
            ("if (a) (*k)<<<1'000>>>(')');", "if (a) L{(*k)|1'000|')'};"),
            ("#define GO(T) k_ ## T<<<1, /* > */ \\\n s>>>(x)", "#define GO(T) L{k_ ## T|1, s|x}\\\n"),
            ("NAME(k)<<<1>>>(x,\n y);", "L{NAME(k)|1|x,\n y};"),
        ] {
            assert_eq!(rewritten(text), expected);
        }
    }

    #[test]
    fn only_whole_arguments_may_be_untyped() {
        let call = |arguments: &str| {
            let launch = Launch { callee: b"k", configuration: b"1", arguments: arguments.as_bytes() };
            String::from_utf8(launch.call()).unwrap().replace("::aicsim::LaunchArgument", "L")
        };
        assert_eq!(
            call("x /* y */,\n f(a, b), static_cast<T>(c)"),
            "k(L(x) /* y */,\n L(f(a, b)), L(static_cast<T>(c)))"
        );
        for unchanged in ["", "0, NULL, __null, {a, b}, rest..., ARGUMENTS", "x, f<a, b, c>()"] {
            assert_eq!(call(unchanged), format!("k({unchanged})"));
        }
    }

    #[test]
    fn markers_are_replaced_in_place() {
        assert_eq!(rewritten("inline[aicore]\nvoid f();"), "inline   D    \nvoid f();");
        assert_eq!(rewritten("#define BOTH [host, aicore]\n;"), "#define BOTH       D       \n;");
    }

    #[test]
    fn everything_else_stays() {
        for text in [
            "// k<<<1>>>(x) \\\n [aicore] k<<<1>>>(x)",
            "/* k<<<1>>>(x) */ \"\\\" k<<<1>>>(x) [aicore] a\" R\"x( )\" k<<<1>>>(x) )x\"",
            "friend S& operator<<<A<B<T>>>(S&, T);",
            "count[aicore] = 1; count[aicore]\n = 2; int t[aicore]{}; a ? t[aicore] : 0;",
        ] {
            assert_eq!(rewritten(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

        #[test]
        fn any_text_keeps_its_lines(text in r#"(k|<<<|>>>\(|[()<>;,"'\\\n ]|::|##|/\*|\*/|//|R"|1e|\[aicore\]|核){0,48}"#) {
            prop_assert_eq!(rewritten(&text).matches('\n').count(), text.matches('\n').count());
        }
    }
}
