//! Finds which narrowed integers can be copied, through variables, fields and calls, into an operand of the kernel API.
//!
//! The analysis ignores order and tells no two objects of a type apart. That only adds probes: the checker goes by values.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::ir::{Author, Function, Instruction, bits_of, pieces, signature, value_of, word_after};

/// Parts of the names of parameters that are sizes. Indices are left out, since kernels wrap those on purpose.
const SIZES: [&str; 15] = [
    "count", "len", "size", "stride", "gap", "repeat", "num", "burst", "lanes", "block", "height", "width", "rows",
    "columns", "padding",
];
/// Parts of the names of those that are data.
const DATA: [&str; 5] = ["padvalue", "paddingvalue", "initvalue", "scalar", "const"];

/// A value, or for a pointer what it points to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// With the first line of its function, or 0 for a global. A function's result has no name.
    Value(usize, &'a str),
    /// With its struct.
    Field(&'a str, &'a str),
}

/// A `trunc`.
pub(super) struct Source<'a> {
    pub line: usize,
    /// With its type.
    pub given: &'a str,
    pub bits: u32,
    /// Whether it lies in the library, whose values serve one call only.
    pub is_brief: bool,
}

/// A place where a value becomes an operand.
pub(super) struct Sink<'a> {
    /// The line that its probe goes before.
    pub line: usize,
    /// The line whose place in the source it has.
    pub place: usize,
    pub value: &'a str,
    pub bits: u32,
    pub is_reference: bool,
    pub is_unsigned: bool,
    pub name: &'a str,
}

/// Some sources, and the sinks that they can reach.
#[derive(Default)]
pub(super) struct Flow<'a> {
    pub sources: Vec<Source<'a>>,
    pub sinks: Vec<Sink<'a>>,
}

#[derive(Default)]
struct Graph<'a> {
    copies: Vec<(Node<'a>, Node<'a>)>,
    sources: Vec<(Node<'a>, Source<'a>)>,
    sinks: Vec<(Node<'a>, Sink<'a>)>,
    field_names: HashMap<Node<'a>, &'a str>,
}

/// `blockLen` for `%blockLen12`, which is how clang tells values of one name apart.
fn plain(name: &str) -> &str {
    name.trim_start_matches('%').trim_end_matches(".addr").trim_end_matches(|letter: char| letter.is_ascii_digit())
}

fn has_any(name: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| name.to_lowercase().contains(part))
}

fn is_size(name: &str) -> bool {
    (has_any(name, &SIZES) || ["m", "n", "k", "mask"].contains(&name)) && !has_any(name, &DATA)
}

impl<'a> Graph<'a> {
    fn add(&mut self, function: &Function<'a>, lines: &[&'a str], all: &HashMap<&str, &Function<'a>>) {
        // Pointers into an object stand for its field, and a loaded value is called after its variable.
        let (mut aliases, mut names) = (HashMap::new(), HashMap::new());
        for line in function.body.clone().filter(|&line| !lines[line].contains("!nosanitize")) {
            let Instruction { result, opcode, rest } = Instruction::of(lines[line]);
            let node = |name: &'a str| {
                let own = Node::Value(if name.starts_with('@') { 0 } else { function.body.start }, name);
                aliases.get(name).copied().unwrap_or(own)
            };
            match (opcode, &pieces(rest)[..]) {
                ("getelementptr", [whole, _, "i32 0", index, ..]) if whole.contains('%') && !whole.contains('[') => {
                    let field = Node::Field(&whole[whole.find('%').unwrap_or(0)..], index);
                    self.field_names.extend(Some(plain(result)).filter(|it| !it.is_empty()).map(|name| (field, name)));
                    aliases.insert(result, field);
                }
                ("getelementptr", [_, base, ..]) => _ = aliases.insert(result, node(value_of(base))),
                ("store", [value, pointer, ..]) => {
                    let (value, target) = (value_of(value), node(value_of(pointer)));
                    // A member of an anonymous union has only the name of the constructor's parameter.
                    if let (Node::Field(..), Author::Carrier, Some(&name)) = (target, function.author, names.get(value))
                    {
                        self.field_names.entry(target).or_insert(name);
                    }
                    self.copies.push((node(value), target));
                }
                ("load", [loaded, pointer, ..]) => {
                    let from = node(value_of(pointer));
                    names.insert(result, plain(value_of(pointer)));
                    match (from, bits_of(loaded)) {
                        (Node::Field(whole, _), Some(bits))
                            if function.author == Author::Library && whole.contains("Params") =>
                        {
                            let is_unsigned = bits < 32 && Instruction::of(lines[line + 1]).opcode != "sext";
                            let sink = Sink {
                                line: line + 1,
                                place: line,
                                value: result,
                                bits,
                                is_reference: false,
                                is_unsigned,
                                name: "",
                            };
                            self.sinks.push((from, sink));
                        }
                        _ => self.copies.push((from, node(result))),
                    }
                }
                ("trunc" | "zext" | "sext", [conversion, ..]) => {
                    let Some((given, kept)) = conversion.split_once(" to ") else { continue };
                    self.copies.push((node(value_of(given)), node(result)));
                    // The library keeps local addresses and sizes in words, and lets those wrap.
                    let bits = bits_of(kept).filter(|&bits| bits < 32 || function.author == Author::User);
                    if let Some(bits) = bits.filter(|_| opcode == "trunc" && bits_of(given).is_some()) {
                        self.sources.push((
                            node(result),
                            Source { line, given, bits, is_brief: function.author != Author::User },
                        ));
                    }
                }
                ("select", [_, choices @ ..]) => {
                    self.copies.extend(choices.iter().map(|it| (node(value_of(it)), node(result))))
                }
                ("phi", choices) => {
                    let values = choices.iter().filter_map(|choice| word_after(choice, "[ "));
                    self.copies.extend(values.map(|value| (node(value), node(result))));
                }
                ("ret", [value, ..]) => self.copies.push((node(value_of(value)), node(""))),
                ("call", _) => {
                    let Some((callee, arguments)) = signature(rest).and_then(|(name, it)| Some((all.get(name)?, it)))
                    else {
                        continue;
                    };
                    let is_api = matches!(
                        (function.author, callee.author),
                        (Author::User, Author::Library) | (_, Author::Intrinsic)
                    );
                    for (argument, parameter) in arguments.into_iter().zip(&callee.parameters) {
                        let (value, name) = (value_of(argument), parameter.trim_start_matches('%'));
                        let referred =
                            word_after(argument, " dereferenceable(").and_then(|bytes| bytes.parse::<u32>().ok());
                        match bits_of(argument)
                            .or(referred.filter(|bytes| [1, 2, 4, 8].contains(bytes)).map(|bytes| 8 * bytes))
                        {
                            Some(bits) if is_api && is_size(name) => {
                                let (is_reference, is_unsigned) = (referred.is_some(), argument.contains(" zeroext "));
                                self.sinks.push((
                                    node(value),
                                    Sink { line, place: line, value, bits, is_reference, is_unsigned, name },
                                ));
                            }
                            Some(_) if is_api => {}
                            _ => self.copies.push((node(value), Node::Value(callee.body.start, parameter))),
                        }
                    }
                    self.copies
                        .extend((!result.is_empty()).then(|| (Node::Value(callee.body.start, ""), node(result))));
                }
                _ => {}
            }
        }
    }
}

/// All that `edges` lead to from `starts`.
fn reach<'a>(edges: &HashMap<Node<'a>, Vec<Node<'a>>>, starts: impl Iterator<Item = Node<'a>>) -> HashSet<Node<'a>> {
    let (mut seen, mut open) = (HashSet::new(), Vec::from_iter(starts));
    while let Some(node) = open.pop() {
        if seen.insert(node) {
            open.extend(edges.get(&node).into_iter().flatten());
        }
    }
    seen
}

/// The flows of a module, in the order of their first sources.
pub(super) fn find<'a>(lines: &[&'a str], functions: &[(&'a str, Function<'a>)]) -> Vec<Flow<'a>> {
    let mut graph = Graph::default();
    let by_name = functions.iter().map(|(name, function)| (*name, function)).collect();
    functions.iter().for_each(|(_, function)| graph.add(function, lines, &by_name));
    let Graph { mut copies, sources, mut sinks, field_names } = graph;
    for (field, sink) in sinks.iter_mut().filter(|(_, sink)| sink.name.is_empty()) {
        sink.name = field_names.get(field).copied().unwrap_or_default();
    }
    sinks.retain(|(_, sink)| !sink.name.is_empty() && !has_any(sink.name, &DATA));

    let reversed = |copies: &[(Node<'a>, Node<'a>)]| Vec::from_iter(copies.iter().map(|&(from, to)| (to, from)));
    let tainted = reach(&copies.iter().copied().into_group_map(), sources.iter().map(|it| it.0));
    let needed = reach(&reversed(&copies).into_iter().into_group_map(), sinks.iter().map(|it| it.0));
    copies.retain(|(from, to)| tainted.contains(from) && needed.contains(to));
    let neighbours = reversed(&copies).into_iter().chain(copies).into_group_map();
    let (mut flows, mut numbers) = (Vec::new(), HashMap::new());
    for (node, source) in sources.into_iter().filter(|(node, _)| needed.contains(node)) {
        if !numbers.contains_key(&node) {
            numbers.extend(reach(&neighbours, [node].into_iter()).into_iter().map(|node| (node, flows.len())));
            flows.push(Flow::default());
        }
        flows[numbers[&node]].sources.push(source);
    }
    for (number, sink) in sinks.into_iter().filter_map(|(node, sink)| Some((*numbers.get(&node)?, sink))) {
        flows[number].sinks.push(sink);
    }
    flows
}
