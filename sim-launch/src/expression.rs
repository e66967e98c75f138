//! Integer arithmetic on variables, and text with such expressions in braces.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sim_core::input::{MAX_NESTING, parse_integer, unknown};

const FUNCTIONS: [&str; 4] = ["min", "max", "ceil_div", "align_up"];
/// From the loosest to the tightest, as in C.
const OPERATORS: [&[&str]; 3] = [&["<<", ">>"], &["+", "-"], &["*", "/", "%"]];

/// The value of each variable.
pub(crate) type Bindings<'a> = BTreeMap<&'a str, i64>;

/// `text` with each `{EXPRESSION}` replaced by its value. Doubled braces stand for single ones.
pub(crate) fn expand(text: &str, bindings: &Bindings) -> Result<String> {
    let mut expanded = String::new();
    for piece in pieces(text) {
        match piece? {
            Piece::Text(text) => expanded += text,
            Piece::Expression(expression) => {
                expanded +=
                    &evaluate(expression, bindings).with_context(|| format!("in `{{{expression}}}`"))?.to_string()
            }
        }
    }
    Ok(expanded)
}

/// Whether an expression in `text` names `variable`.
pub(crate) fn mentions(text: &str, variable: &str) -> bool {
    let names = |expression: &str| expression.split(|letter| !is_in_word(letter)).any(|word| word == variable);
    pieces(text).map_while(Result::ok).any(|piece| matches!(piece, Piece::Expression(it) if names(it)))
}

pub(crate) fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

enum Piece<'a> {
    Text(&'a str),
    Expression(&'a str),
}

fn pieces(mut rest: &str) -> impl Iterator<Item = Result<Piece<'_>>> {
    std::iter::from_fn(move || {
        let (piece, length) = match (rest.find(['{', '}']), rest.find('}')) {
            _ if rest.is_empty() => return None,
            _ if rest.starts_with("{{") || rest.starts_with("}}") => (Ok(Piece::Text(&rest[..1])), 2),
            (Some(0), Some(end @ 1..)) => (Ok(Piece::Expression(&rest[1..end])), end + 1),
            (Some(0), _) => (Err(anyhow!("a brace has no partner; write it twice if it is meant as text")), rest.len()),
            (brace, _) => (Ok(Piece::Text(&rest[..brace.unwrap_or(rest.len())])), brace.unwrap_or(rest.len())),
        };
        rest = &rest[length..];
        Some(piece)
    })
}

fn evaluate(expression: &str, bindings: &Bindings) -> Result<i64> {
    let mut parser = Parser { rest: expression, bindings, depth: 0 };
    let value = parser.operation(0)?;
    ensure!(parser.rest.trim().is_empty(), "expected an operator, but found `{}`", parser.rest.trim());
    Ok(value)
}

struct Parser<'a> {
    rest: &'a str,
    bindings: &'a Bindings<'a>,
    depth: usize,
}

impl Parser<'_> {
    /// Operands joined by the operators of `level`, or by tighter ones.
    fn operation(&mut self, level: usize) -> Result<i64> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut value = self.operation(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            value = apply(operator, value, self.operation(level + 1)?)?;
        }
        Ok(value)
    }

    fn operand(&mut self) -> Result<i64> {
        self.depth += 1;
        ensure!(self.depth <= MAX_NESTING, "it is nested more than {MAX_NESTING} deep");
        let value = if self.eat("-") {
            apply("-", 0, self.operand()?)?
        } else if self.eat("(") {
            self.ended_by(")")?
        } else {
            self.starting_with_word()?
        };
        self.depth -= 1;
        Ok(value)
    }

    fn starting_with_word(&mut self) -> Result<i64> {
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(|it| !is_in_word(it)).unwrap_or(self.rest.len()));
        if word.is_empty() {
            bail!("expected a number or a variable, but found {}", self.next_words())
        } else if word.starts_with(|first: char| first.is_ascii_digit()) {
            let number = parse_integer(word).and_then(|number| number.try_into().ok());
            number.with_context(|| format!("`{word}` is not a whole number of 64 bits"))
        } else if self.eat("(") {
            ensure!(FUNCTIONS.contains(&word), unknown("function", word, FUNCTIONS));
            apply(word, self.ended_by(",")?, self.ended_by(")")?)
        } else {
            self.bindings.get(word).copied().ok_or_else(|| anyhow!(unknown("variable", word, self.bindings.keys())))
        }
    }

    fn ended_by(&mut self, end: &str) -> Result<i64> {
        let value = self.operation(0)?;
        ensure!(self.eat(end), "expected `{end}`, but found {}", self.next_words());
        Ok(value)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn next_words(&self) -> String {
        if self.rest.is_empty() { "the end".to_owned() } else { format!("`{:.24}`", self.rest) }
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64> {
    ensure!(right != 0 || !["/", "%", "ceil_div", "align_up"].contains(&operator), "{left} is divided by zero");
    let (a, b) = (i128::from(left), i128::from(right));
    let ceiling = || a / b + i128::from(a % b != 0 && (a < 0) == (b < 0));
    let value = match operator {
        "<<" | ">>" if !(0..64).contains(&b) => bail!("{left} is shifted by {right} bits"),
        "<<" => a << b,
        ">>" => a >> b,
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "min" => a.min(b),
        "max" => a.max(b),
        "ceil_div" => ceiling(),
        _ => ceiling() * b,
    };
    value.try_into().ok().with_context(|| format!("{value} does not fit in 64 bits"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn expanded(text: &str) -> String {
        expand(text, &[("n", 100), ("rows", 3)].into()).unwrap_or_else(|error| format!("{error:#}"))
    }

    #[test]
    fn arithmetic_is_that_of_c() {
        for (text, expected) in [
            ("f16[{rows},{2 * n}]", "f16[3,200]"),
            ("{1 + 2 * 3 - 8 / 3 % 3}{ (1 + 2) * -rows }", "5-9"),
            ("{100 - 10 - 1} {-7 / 2} {1 << 2 + 1} {0x10 >> 1}", "89 -3 8 8"),
            ("{ceil_div(n, 48)} {align_up(n, 16)} {min(n, max(rows, 8))} {ceil_div(-7, 2)}", "3 112 8 -3"),
            ("INIT={{{n}, 2}}", "INIT={100, 2}"),
        ] {
            assert_eq!(expanded(text), expected);
        }
        assert!(mentions("{2*n}", "n") && !mentions("n{{n}}{min(1, 2)}", "n"));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("{row}", "did you mean `rows`?"),
            ("{n / (rows - 3)}", "100 is divided by zero"),
            ("{n", "a brace has no partner"),
            ("{}", "found the end"),
            ("{n n}", "expected an operator"),
            ("{1.5}", "found `.5`"),
            ("{ceil(n, 2)}", "function"),
            ("{min(n)}", "expected `,`"),
            ("{1 << 63}", "does not fit"),
            ("{1 << 64}", "shifted by 64"),
            (&format!("{{{}}}", "(".repeat(100_000)), "nested"),
        ] {
            assert!(expanded(text).contains(expected), "{}", expanded(text));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn brackets_around_any_expression_change_nothing(text in r"(n|min\(|align_up\(|<<|0x|[0-9]{1,20}|[-+*/%(), é]){1,12}") {
            let value = |text: &str| evaluate(text, &[("n", i64::MIN)].into()).ok();
            let (bare, enclosed) = (value(&text), value(&format!("( {text} )")));
            prop_assert!(bare.is_none() || bare == enclosed);
        }
    }
}
