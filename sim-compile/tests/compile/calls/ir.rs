//! Finds the refusals and rules that a function reaches in clang's unoptimised IR.
//!
//! A refusal is a label in inline assembly (`refuse.h`), and a rule is the text of a probe (`rule.h`). The front end
//! has dropped what constants rule out within a function. It does not follow values into other functions.

use std::collections::{BTreeSet, HashMap, HashSet};

/// The probe of `UseReservedUb` has no text of its own.
const RESERVED: &str = "the last 8 KiB of UB must be free where the chip's call uses them";

/// A rule's text, and whether breaking it is only a warning.
pub type Rule = (String, bool);

/// What one use of a call comes to.
#[derive(Clone, Default)]
pub struct Verdict {
    pub is_refused: bool,
    /// The rules that every run breaks.
    pub broken: BTreeSet<Rule>,
    /// The rules that depend on the arguments.
    pub checked: BTreeSet<Rule>,
}

#[derive(Default)]
struct Block<'a> {
    callees: Vec<&'a str>,
    successors: Vec<&'a str>,
    returns: bool,
    refuses: bool,
    /// With whether the block is certain to break it.
    rules: Vec<(Rule, bool)>,
}

pub struct Module<'a> {
    bodies: HashMap<&'a str, &'a str>,
    /// The definitions of string constants, by name.
    strings: HashMap<&'a str, &'a str>,
    verdicts: HashMap<&'a str, Verdict>,
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// Learns from `line` whether a value is certain to be true or false. Rules join their conditions with `|` and `&`,
/// which the front end does not fold.
fn fold<'a>(line: &'a str, truths: &mut HashMap<&'a str, bool>) -> Option<()> {
    let words = Vec::from_iter(line.split([' ', ',']).filter(|word| !word.is_empty()));
    let truth = |word| truth_of(word, truths);
    let (name, value) = match words[..] {
        [name, "=", "or", _, x, y] => (name, truth(x).filter(|x| *x).or(truth(y).filter(|y| *y || truth(x).is_some()))),
        [name, "=", "and", _, x, y] => {
            (name, truth(x).filter(|x| !x).or(truth(y).filter(|y| !y || truth(x).is_some())))
        }
        [name, "=", "mul", _, "0", _] => (name, Some(false)),
        [name, "=", "icmp", "uge", _, _, y] => (name, truth(y).filter(|y| !y).map(|_| true)),
        [name, "=", "xor", "i1", x, "true"] => (name, truth(x).map(|x| !x)),
        [name, "=", "icmp", "ne", _, x, "0"] | [name, "=", "load", "i8", "ptr", x, ..] => (name, truth(x)),
        [name, "=", "zext" | "trunc", .., x, "to", _] => (name, truth(x)),
        ["store", "i8", x, "ptr", name, ..] if name.starts_with("%aicsim") => (name, truth(x)),
        _ => return None,
    };
    truths.insert(name, value?).map(drop)
}

fn truth_of(word: &str, truths: &HashMap<&str, bool>) -> Option<bool> {
    match word {
        "0" | "false" => Some(false),
        "1" | "true" => Some(true),
        _ => truths.get(word).copied(),
    }
}

/// Whether `blocks` can be run from the first to a return without the one named `avoided`.
fn can_avoid(blocks: &HashMap<&str, Block>, avoided: &str) -> bool {
    let (mut seen, mut pending) = (HashSet::from([avoided]), vec!["entry"]);
    while let Some(name) = pending.pop() {
        if seen.insert(name) {
            if blocks[name].returns {
                return true;
            }
            pending.extend(&blocks[name].successors);
        }
    }
    false
}

impl<'a> Module<'a> {
    pub fn new(ir: &'a str) -> Self {
        let body = |text: &'a str| Some((between(text, " @", "(")?, between(text, "{\n", "\n}")?));
        let globals = ir.lines().take_while(|line| !line.starts_with("define "));
        let strings = globals.filter_map(|line| line.split_once(" = ")).collect();
        Self { bodies: ir.split("\ndefine ").skip(1).filter_map(body).collect(), strings, verdicts: HashMap::new() }
    }

    fn blocks(&self, body: &'a str) -> HashMap<&'a str, Block<'a>> {
        let (mut blocks, mut truths, has_rules) = (HashMap::new(), HashMap::new(), body.contains(".aicsim.texts"));
        for text in body.split_terminator("\n\n") {
            let mut block = Block::default();
            for line in text.lines().skip(1).map(str::trim_start) {
                if line.contains(" asm ") {
                    block.refuses |= line.contains("\\22aicsim: ");
                    if let Some(text) = between(line, ".asciz \\22", "\\22") {
                        let parts = Vec::from_iter(text.split('~'));
                        let is_broken = between(line, "\"(i64 ", ",").and_then(|word| truth_of(word, &truths));
                        let rule = (parts[2].to_owned(), parts[1] == "warning");
                        block.rules.extend((is_broken != Some(false)).then_some((rule, is_broken.is_some())));
                    }
                } else if let Some(callee) = line.split_once("call ").and_then(|(_, rest)| between(rest, " @", "(")) {
                    block.callees.push(callee);
                    if callee.starts_with("_ZN6aicsim13UseReservedUb") && !line.contains(" false)") {
                        block.rules.push(((RESERVED.to_owned(), false), false));
                    }
                    // AICSIM_CHECK_ARGUMENT.
                    if callee.starts_with("_ZN6aicsim4Halt") && line.contains(" 2)") {
                        let message = between(line, "ptr noundef ", ",").and_then(|name| self.strings.get(name));
                        let rule = message.and_then(|it| between(it, "c\"", "\\00")).map(|it| (it.to_owned(), false));
                        block.rules.extend(rule.map(|rule| (rule, true)));
                    }
                } else {
                    block.returns |= line.starts_with("ret ");
                    block.successors.extend(line.split("label %").skip(1).filter_map(|it| it.split([',', ' ']).next()));
                    has_rules.then(|| fold(line, &mut truths));
                }
            }
            blocks.insert(text.split(':').next().unwrap(), block);
        }
        blocks
    }

    /// What calling `function` comes to.
    pub fn verdict(&mut self, function: &'a str) -> &Verdict {
        if !self.verdicts.contains_key(function) {
            self.verdicts.insert(function, Verdict::default());
            let body = self.bodies.get(function).copied().unwrap_or_default();
            let (blocks, mut verdict) = (self.blocks(body), Verdict::default());
            // The rules of the public calls that these use as steps are none of the user's concern.
            let is_composed = lies_in(function, "6aicsim") || body.contains("7library7Scratch");
            for (name, block) in &blocks {
                verdict.is_refused |= block.refuses;
                let mut rules = block.rules.clone();
                for callee in &block.callees {
                    let inner = self.verdict(callee);
                    verdict.is_refused |= inner.is_refused;
                    if !(is_composed && lies_in(callee, "7AscendC")) {
                        rules.extend(inner.broken.iter().map(|rule| (rule.clone(), true)));
                        rules.extend(inner.checked.iter().map(|rule| (rule.clone(), false)));
                    }
                }
                let is_certain = rules.iter().any(|rule| rule.1) && !can_avoid(&blocks, name);
                for (rule, is_broken) in rules {
                    if is_broken && is_certain { &mut verdict.broken } else { &mut verdict.checked }.insert(rule);
                }
            }
            self.verdicts.insert(function, verdict);
        }
        &self.verdicts[function]
    }
}

/// Whether the mangled `name` lies in the mangled namespace `space`.
fn lies_in(name: &str, space: &str) -> bool {
    name.trim_start_matches(['_', 'Z', 'N', 'K']).starts_with(space)
}
