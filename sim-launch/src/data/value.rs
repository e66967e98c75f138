//! The syntax of argument values.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sim_core::input::{MAX_NESTING, parse_integer, unknown};

use super::{Contents, DataSource, Fill, Number, Scalar, Shape};

/// What an argument is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `4096`, `0.5`, `true`, or `null`, which is 0.
    Number(Number),
    /// `f16[8,2048]`, perhaps with contents after a colon.
    Buffer(Shape, Contents),
    /// `@x.npy` or `@x.npz:NAME`, or a raw file as bytes.
    File(PathBuf),
    /// `x` or `x+64`: another argument's buffer, from that many bytes in.
    Reference(String, u64),
    /// `[1, 2, 3]`.
    List(Vec<Value>),
    /// `(total: 4096, tiles: 8)`.
    Struct {
        /// The fields that are given.
        fields: Vec<(String, Value)>,
        /// Whether `..` leaves the others at zero.
        open: bool,
    },
    /// Text with expressions in braces, which is parsed once they have values. Its paths start at this folder.
    Template(PathBuf),
}

impl Value {
    /// Parses `text`. Relative paths in it start at `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        Parser { rest: text, folder, depth: 0, enclosed: false }.whole()
    }
}

struct Parser<'a> {
    rest: &'a str,
    folder: &'a Path,
    depth: usize,
    /// Inside brackets, a comma or closing bracket ends a path.
    enclosed: bool,
}

impl<'a> Parser<'a> {
    fn whole(mut self) -> Result<Value> {
        let value = self.value()?;
        self.skip_blanks();
        if self.rest.is_empty() { Ok(value) } else { Err(self.expected("the end")) }
    }

    fn value(&mut self) -> Result<Value> {
        ensure!(self.depth < MAX_NESTING, "brackets are nested more than {MAX_NESTING} deep");
        if self.eat("\"") {
            let (quoted, rest) = self.rest.split_once('"').context("a quotation mark is not closed")?;
            self.rest = rest;
            Parser { rest: quoted, depth: self.depth + 1, enclosed: false, ..*self }.whole()
        } else if self.eat("@") {
            self.path().map(Value::File)
        } else if self.eat("[") {
            self.items("]", Self::value).map(Value::List)
        } else if self.eat("(") {
            self.structure()
        } else {
            self.starting_with_word()
        }
    }

    fn starting_with_word(&mut self) -> Result<Value> {
        let word = self.word("a value, such as 4096, f16[64] or (total: 4096)")?;
        if self.eat("[") {
            return self.buffer(word);
        }
        if let Some(number) = Number::parse(if matches!(word, "null" | "nullptr") { "0" } else { word }) {
            return Ok(Value::Number(number));
        }
        ensure!(word.starts_with(|first: char| first.is_alphabetic() || first == '_'), "`{word}` is not a number");
        let (name, offset) = word.split_once('+').unwrap_or((word, "0"));
        Ok(Value::Reference(name.to_owned(), size(offset)?))
    }

    fn buffer(&mut self, type_name: &str) -> Result<Value> {
        let element = Scalar::all().find(|scalar| scalar.name().eq_ignore_ascii_case(type_name));
        let element = element.ok_or_else(|| anyhow!(unknown("type", type_name, Scalar::all().map(Scalar::name))))?;
        let shape = Shape::new(element, self.items("]", |parser| size(parser.word("a size")?))?)?;
        let contents = if !self.eat(":") {
            Contents::Generated(Fill::Zeros)
        } else if self.eat("@") {
            Contents::Stored(DataSource::File(self.path()?))
        } else {
            Contents::Generated(self.fill()?)
        };
        Ok(Value::Buffer(shape, contents))
    }

    fn fill(&mut self) -> Result<Fill> {
        if self.eat("[") {
            return self.items("]", Self::number).map(Fill::Listed);
        }
        Ok(match self.word("iota, random, undefined, a number, a list or @FILE")? {
            "iota" => Fill::Iota,
            "undefined" => Fill::Undefined,
            "random" if self.eat("(") => match self.items(")", Self::number)?[..] {
                [low, high] => Fill::Random(Some((low, high))),
                _ => bail!("`random` takes two bounds, as in random(0, 100)"),
            },
            "random" => Fill::Random(None),
            word => Fill::Constant(Number::parse(word).ok_or_else(|| {
                anyhow!("a buffer is filled with iota, random, undefined, a number, a list or @FILE, not with `{word}`")
            })?),
        })
    }

    fn structure(&mut self) -> Result<Value> {
        let entries = self.items(")", |parser| {
            if parser.eat("..") {
                return Ok(None);
            }
            let name = parser.word("a field's name")?;
            ensure!(parser.eat(":"), parser.expected(&format!("`:` after `{name}`")));
            Ok(Some((name.to_owned(), parser.value()?)))
        })?;
        Ok(Value::Struct { open: entries.contains(&None), fields: entries.into_iter().flatten().collect() })
    }

    /// Items with commas between, up to and including `close`.
    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut inner = Parser { depth: self.depth + 1, enclosed: true, ..*self };
        let mut items = Vec::new();
        while !inner.eat(close) {
            items.push(item(&mut inner)?);
            ensure!(inner.eat(",") || inner.rest.starts_with(close), inner.expected(&format!("`,` or `{close}`")));
        }
        self.rest = inner.rest;
        Ok(items)
    }

    fn number(&mut self) -> Result<Number> {
        let word = self.word("a number")?;
        Number::parse(word).with_context(|| format!("`{word}` is not a number"))
    }

    fn path(&mut self) -> Result<PathBuf> {
        let end = self.rest.find([',', ')', ']']).filter(|_| self.enclosed);
        let (path, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        ensure!(!path.trim().is_empty(), "a file name must follow `@`");
        self.rest = rest;
        Ok(self.folder.join(path.trim()))
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        self.skip_blanks();
        let end = self.rest.find(|letter: char| !letter.is_alphanumeric() && !"_.+-".contains(letter));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        ensure!(!word.is_empty(), self.expected(what));
        self.rest = rest;
        Ok(word)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Comments count as blanks, because a struct in a launch file may hold them.
    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn expected(&self, what: &str) -> anyhow::Error {
        match self.rest.chars().take(24).collect::<String>() {
            found if found.is_empty() => anyhow!("expected {what}, but the value ends"),
            found => anyhow!("expected {what}, but found `{found}`"),
        }
    }
}

fn size(word: &str) -> Result<u64> {
    parse_integer(word).and_then(|size| size.try_into().ok()).with_context(|| format!("`{word}` is not a size"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use sim_isa::ElementType;

    use super::*;

    fn parse(text: &str) -> Result<Value> {
        Value::parse(text, Path::new("data"))
    }

    #[test]
    fn a_path_runs_to_the_end_unless_it_is_in_brackets() {
        let shape = Shape::new(ElementType::F16, vec![8, 16]).unwrap();
        let buffer = Value::Buffer(shape, Contents::Stored(DataSource::File("data/a (1), b.bin".into())));
        assert_eq!(parse("F16[8, 0x10]:@a (1), b.bin").unwrap(), buffer);
        assert_eq!(
            parse("[@a, \"@b,c\",]").unwrap(),
            Value::List(["data/a", "data/b,c"].map(|path| Value::File(path.into())).into())
        );
    }

    #[test]
    fn structs_nest_and_may_hold_comments() {
        let inner = Value::Struct { fields: vec![("b".into(), Value::Reference("x".into(), 64))], open: true };
        let expected = Value::Struct { fields: vec![("a".into(), inner)], open: false };
        assert_eq!(parse("( // why\n a: (b: x+64, /* rest */ ..), )").unwrap(), expected);
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("", "expected a value"),
            ("fp16[4]", "did you mean `f16`?"),
            ("f16[4", "expected `,` or `]`"),
            ("f16[-4]", "`-4` is not a size"),
            ("f16[4]:ramdom", "not with `ramdom`"),
            ("1,024", "expected the end, but found `,024`"),
            ("4k", "`4k` is not a number"),
            ("(a = 1)", "`:` after `a`"),
            ("u8[4294967296,4294967296]", "limit"),
            (&"[".repeat(100_000), "nested"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 4096, ..Default::default() })]
        #[test]
        fn blanks_around_any_text_change_nothing(text in r#"(f16|u8|random|iota|0x|[0-9]{1,21}|\.\.|[-+.,:@"()\[\]/* é]){0,12}"#) {
            prop_assert_eq!(parse(&text).ok(), parse(&format!(" {text} ")).ok());
        }
    }
}
