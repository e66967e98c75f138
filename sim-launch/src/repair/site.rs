//! A place in the user's code, and how that code spells things.

use std::ops::Range;
use std::path::PathBuf;

use itertools::Itertools;
use sim_compile::edit::{SourceText, Splice, Statement, StatementKind};
use sim_core::report::Party;
use sim_isa::image::Frame;

use super::patch::Patch;

const INTEGERS: [&str; 10] =
    ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "int", "unsigned"];
/// What marks a function as device code.
const DEVICE_WORDS: [&str; 6] = ["__aicore__", "__global__", "__vector__", "__cube__", "__mix__", "aicore"];

pub(super) struct Site {
    pub path: PathBuf,
    pub text: SourceText,
    pub token: usize,
    line: u32,
    /// From the outermost inward; never empty.
    pub statements: Vec<Statement>,
    /// Whether it is in the kernel's entry itself.
    pub is_in_entry: bool,
    /// What stands before the names of the API.
    pub api: &'static str,
}

/// A scalar load or store of GM, as it is written.
pub(super) struct Access {
    /// All of the call, or of the assignment.
    pub tokens: Range<usize>,
    /// The tensor and the index, if it goes through one.
    pub element: Option<(String, String)>,
    /// A pointer to its bytes.
    pub address: String,
    /// The type of the tensor's elements, as its declaration spells it.
    pub element_type: Option<String>,
    /// What a store stores.
    pub value: Option<String>,
    /// If that is the element itself plus something, what is added.
    pub addend: Option<String>,
    /// Whether naming the element again would change anything.
    pub has_effects: bool,
}

impl Access {
    /// The type, if the calls that go past the DCache take it as it is.
    pub fn integer_type(&self) -> Option<&str> {
        self.element_type.as_deref().filter(|name| INTEGERS.contains(name))
    }
}

fn users_frames(party: &Party) -> impl Iterator<Item = &Frame> {
    party.frames.iter().filter(|frame| !frame.in_library && frame.line > 0)
}

impl Site {
    pub fn of(party: &Party, patch: &Patch) -> Option<Self> {
        let frame = party.location()?;
        let (path, text) = patch.read(&frame.file)?;
        let token = text.token_at(frame.line, frame.column)?;
        let statements = Some(text.statements_at(token)).filter(|it| !it.is_empty())?;
        let is_open = text.find(&["namespace", "AscendC"]).any(|at| at < token);
        let api = if !is_open && text.find(&["AscendC", ":"]).next().is_some() { "AscendC::" } else { "" };
        let is_in_entry = users_frames(party).count() == 1;
        Some(Self { path, text, token, line: frame.line, statements, is_in_entry, api })
    }

    pub fn statement(&self) -> &Statement {
        &self.statements[self.statements.len() - 1]
    }

    /// The outermost loop around it that does not hold `other` too.
    pub fn loop_without(&self, other: Option<&Party>, patch: &Patch) -> Option<&Statement> {
        let here = |frame: &&Frame| patch.read(&frame.file).is_some_and(|(path, _)| path == self.path);
        let frames = other.into_iter().flat_map(users_frames).filter(here);
        let tokens = Vec::from_iter(frames.filter_map(|frame| self.text.token_at(frame.line, frame.column)));
        let is_wanted =
            |it: &&Statement| it.kind == StatementKind::Loop && tokens.iter().all(|at| !it.tokens.contains(at));
        self.statements.iter().find(is_wanted)
    }

    pub fn has(&self, word: &str) -> bool {
        self.text.find(&[word]).next().is_some()
    }

    /// `name`, with a number if the file has it already.
    pub fn unused(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        [name.to_owned()].into_iter().chain(numbered).find(|it| !self.has(it)).unwrap_or_default()
    }

    /// Defines the function `name` ahead of the file's device code, unless that has been done. In `template`, `@` stands
    /// before each name of the API.
    pub fn define(&self, name: &str, template: &str, patch: &Patch) -> Option<Splice> {
        let is_device_code = |&token: &usize| DEVICE_WORDS.contains(&self.text.word(token));
        let start = self.text.top_declaration((0..self.token).find(is_device_code).unwrap_or(self.token));
        let is_open = self.text.find(&["using", "namespace", "AscendC"]).any(|at| at < start);
        let lines = template.replace('@', if is_open { "" } else { "AscendC::" }) + "\n";
        let is_new = !self.has(name) && !patch.has(name);
        is_new.then(|| self.text.insert_before(start, &lines.split('\n').map(str::to_owned).collect_vec()))
    }

    /// The store that is made here, if it is written in a way that can be rewritten.
    pub fn store(&self) -> Option<Access> {
        self.call("SetValue").or_else(|| self.assignment())
    }

    pub fn load(&self) -> Option<Access> {
        self.call("GetValue")
    }

    /// A call of a tensor's `method`: at this token, or else the only one on the line.
    fn call(&self, method: &str) -> Option<Access> {
        let text = &self.text;
        let is_call = |&token: &usize| text.reads(token, &[method, "("]) && token > 1;
        let name =
            Some(self.token).filter(is_call).or_else(|| text.line(self.line).filter(is_call).exactly_one().ok())?;
        let (close, is_arrow) = (text.partner(name + 1)?, text.reads(name - 2, &["-", ">"]));
        let end = Some(name - 1 - usize::from(is_arrow)).filter(|_| is_arrow || text.word(name - 1) == ".")?;
        let start = self.start_of_operand(end)?;
        let comma = text.outermost(name + 2..close).find(|&token| text.word(token) == ",");
        let (object, index) = (text.text(start..name), text.text(name + 2..comma.unwrap_or(close)));
        let tensor = if is_arrow { format!("(*{})", text.text(start..end)) } else { text.text(start..end) };
        let value = comma.map(|comma| comma + 1..close);
        Some(Access {
            tokens: start..close + 1,
            address: format!("{object}GetPhyAddr({index})"),
            element_type: self.element_type(start..end),
            addend: value.clone().and_then(|value| self.addend(value, &format!("{object}GetValue({index})"))),
            value: value.map(|value| text.text(value)),
            has_effects: self.has_effects(start..name) || self.has_effects(name + 2..comma.unwrap_or(close)),
            element: Some((tensor, index)),
        })
    }

    /// A statement such as `p[i] = x;`, `*p += x;` or `tensor(i) = x;`.
    fn assignment(&self) -> Option<Access> {
        let (text, Statement { tokens, kind, .. }) = (&self.text, self.statement());
        let (start, end) = (tokens.start, tokens.end - 1);
        let equals = text.outermost(start..end).filter(|&token| text.word(token) == "=").exactly_one().ok()?;
        let operator = Some(text.word(equals - 1)).filter(|it| ["+", "-", "*", "/", "|", "&", "^"].contains(it));
        let target = Some(start..equals - usize::from(operator.is_some())).filter(|it| !it.is_empty())?;
        let (place, given, has_effects) =
            (text.text(target.clone()), text.text(equals + 1..end), self.has_effects(target.clone()));
        if *kind != StatementKind::Simple || has_effects && operator.is_some() {
            return None;
        }
        let index = text
            .partner(target.end - 1)
            .filter(|&open| text.word(open) == "(" && self.start_of_operand(open) == Some(start));
        let element = index.map(|open| (text.text(start..open), text.text(open + 1..target.end - 1)));
        Some(Access {
            tokens: start..end,
            address: element
                .as_ref()
                .map_or(format!("&{place}"), |(tensor, index)| format!("{tensor}.GetPhyAddr({index})")),
            element_type: index.and_then(|open| self.element_type(start..open)),
            addend: if operator == Some("+") {
                Some(given.clone())
            } else {
                self.addend(equals + 1..end, &place).filter(|_| operator.is_none())
            },
            value: Some(operator.map_or(given.clone(), |operator| format!("{place} {operator} ({given})"))),
            has_effects,
            element,
        })
    }

    /// The first token of the name, member or subscript that ends before `end`.
    fn start_of_operand(&self, mut end: usize) -> Option<usize> {
        let text = &self.text;
        loop {
            let last = end.checked_sub(1)?;
            if let Some(open) = text.partner(last).filter(|&open| open < last && open > 0) {
                let is_applied = text.is_name(open - 1) && text.word(open - 1) != "else" || text.word(open - 1) == "]";
                if !is_applied {
                    return Some(open);
                }
                end = open;
                continue;
            }
            let joiner = [&["."][..], &["-", ">"], &[":", ":"]]
                .into_iter()
                .find(|it| last >= it.len() && text.reads(last - it.len(), it));
            match joiner {
                _ if !text.is_name(last) => return None,
                Some(joiner) => end = last - joiner.len(),
                None => return Some(last),
            }
        }
    }

    fn has_effects(&self, tokens: Range<usize>) -> bool {
        let text = self.text.text(tokens);
        ["++", "--"].iter().any(|it| text.contains(it))
            || ["==", "<=", ">=", "!="].iter().fold(text, |rest, it| rest.replace(it, "")).contains('=')
    }

    /// What `value` adds to `old`, if it is a sum that starts or ends with that.
    fn addend(&self, value: Range<usize>, old: &str) -> Option<String> {
        let text = &self.text;
        let is_loose = |token: usize| {
            ["?", "<", "|", "&", "^", "="].contains(&text.word(token))
                || text.word(token) == ">" && text.word(token - 1) != "-"
        };
        let is_old = |tokens: Range<usize>| text.text(tokens).replace(' ', "") == old.replace(' ', "");
        let rest = |plus: usize| {
            let (left, right) = (value.start..plus, plus + 1..value.end);
            [(left.clone(), right.clone()), (right, left)]
                .into_iter()
                .find(|it| is_old(it.0.clone()))
                .map(|it| text.text(it.1))
        };
        let pluses = text.outermost(value.clone()).filter(|&token| text.word(token) == "+");
        pluses.filter(|_| !text.outermost(value.clone()).any(is_loose)).find_map(rest)
    }

    /// The `T` of the `GlobalTensor<T>` that `operand` names, if all such declarations in the file agree.
    fn element_type(&self, operand: Range<usize>) -> Option<String> {
        let text = &self.text;
        let name = text.word(text.outermost(operand).filter(|&token| text.is_name(token)).last()?);
        let declared = |start: usize| {
            let close = (start + 2..text.tokens()).find(|&token| text.word(token) == ">")?;
            let names = text
                .outermost(close + 1..text.tokens())
                .take_while(|&it| ![";", ")", "{", "<"].contains(&text.word(it)));
            let is_declared = |&it: &usize| text.word(it) == name && [">", "&", "*", ","].contains(&text.word(it - 1));
            names.into_iter().find(is_declared).map(|_| text.text(start + 2..close))
        };
        text.find(&["GlobalTensor", "<"]).filter_map(declared).all_equal_value().ok().filter(|it| !it.contains('<'))
    }
}
