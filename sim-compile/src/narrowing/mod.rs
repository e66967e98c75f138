//! Adds the probes by which the checker finds counts, lengths and strides that wrap.
//!
//! The API's parameters and fields must keep their narrow types, so C++ cannot see what they were given. This pass can: it
//! works on clang's unoptimised LLVM IR, as text, since the compiler takes no plug-ins.

mod constants;
mod flows;
mod ir;

use std::collections::{BTreeMap, BTreeSet};

use flows::{Flow, Sink, Source};
use sim_isa::scalar::ProbeKind;

/// How a probe's assembly starts, here and in `aicsim/rule.h`.
const PROBE: &str = "call void asm sideeffect \"1: .insn r4 0x2b";
/// These keep the optimiser from changing the kernel's code for a probe's sake. It would take one to touch all memory, and
/// would count it and the few instructions that feed it against inlining.
const HARMLESS: &str = r#"nounwind willreturn memory(inaccessiblemem: readwrite) "call-inline-cost"="-20""#;

/// A probe of two values, with `text` as its text.
fn probe(kind: ProbeKind, text: &str, values: [&str; 2]) -> String {
    let (kind, [first, second]) = (kind as u8, values);
    let assembly = format!(
        r#", 0, 0, x{kind}, ${{0:z}}, ${{1:z}}, x0
        .pushsection .aicsim.texts, "MS", @progbits, 1
        2: .asciz "{text}"
        .popsection
        .pushsection .aicsim.probes, "", @progbits
        .long 1b, 2b
        .popsection"#
    );
    let quoted = assembly.replace('"', "\\22").replace('\n', "\\0A");
    format!("  {PROBE}{quoted}\", \"rJ,rJ\"(i64 {first}, i64 {second}) {HARMLESS}")
}

/// A function that tells of a narrowing, unless the optimiser knows that its value fits.
fn narrowed(flow: usize, bits: u32, is_brief: bool) -> String {
    format!(
        "define internal void @aicsim.narrowed.{flow}.{bits}.{is_brief}(i64 %given) alwaysinline {{
  %kept = and i64 %given, {mask}
  %fits = icmp eq i64 %kept, %given
  %known = call i1 @llvm.is.constant.i1(i1 %fits)
  %needless = and i1 %known, %fits
  br i1 %needless, label %done, label %tell
tell:
{probe}
  br label %done
done:
  ret void
}}
",
        mask = (1u64 << bits) - 1,
        probe = probe(ProbeKind::Narrowed, &format!("{flow}~{bits}~{is_brief}"), ["%given", "%kept"])
    )
}

/// Code that makes `name` the `value` of `bits` bits, in 64.
fn widened(name: &str, value: &str, bits: u32, is_unsigned: bool) -> String {
    let opcode = if bits == 64 {
        "bitcast"
    } else if is_unsigned {
        "zext"
    } else {
        "sext"
    };
    format!("  {name} = {opcode} i{bits} {value} to i64\n")
}

/// The module `ir`, which clang has made with its sanitizer for truncation, with probes instead of that.
///
/// Only a debugger needs the places of the library's variables, and they are most of what the optimiser has to carry.
pub(crate) fn instrument(ir: &str, keeps_library_variables: bool) -> String {
    let unfolded = constants::unfold(ir);
    let lines = Vec::from_iter(unfolded.lines());
    let place = |line: usize| ir::word_after(lines[line], "!dbg ").map_or(String::new(), |it| format!(", !dbg {it}"));
    let (mut before, mut helpers) = (BTreeMap::<usize, String>::new(), BTreeSet::new());
    let (functions, mut is_dropped) = (ir::functions(&lines), vec![false; lines.len()]);
    for (_, function) in functions.iter().filter(|it| it.1.author != ir::Author::User && !keeps_library_variables) {
        function.body.clone().for_each(|line| is_dropped[line] = lines[line].trim_start().starts_with("#dbg_"));
    }
    for (flow, Flow { sources, sinks }) in flows::find(&lines, &functions).into_iter().enumerate() {
        for Source { line, given, bits, is_brief } in sources {
            let (name, code) = (format!("%aicsim.given.{line}"), before.entry(line).or_default());
            *code += &widened(&name, ir::value_of(given), ir::bits_of(given).unwrap_or(64), false);
            *code += &format!("  call void @aicsim.narrowed.{flow}.{bits}.{is_brief}(i64 {name}){}\n", place(line));
            helpers.insert((flow, bits, is_brief));
        }
        for (index, Sink { line, place: at, value, bits, is_reference, is_unsigned, name }) in
            sinks.into_iter().enumerate()
        {
            let (wide, code) = (format!("%aicsim.taken.{flow}.{index}"), before.entry(line).or_default());
            let value = if is_reference {
                *code += &format!("  {wide}.in = load i{bits}, ptr {value}\n");
                &format!("{wide}.in")
            } else {
                value
            };
            *code += &widened(&wide, value, bits, is_unsigned);
            *code +=
                &format!("{}{}\n", probe(ProbeKind::Delivered, &format!("{flow}~{name}"), [&wide, "0"]), place(at));
        }
    }
    let mut text = String::with_capacity(unfolded.len());
    for (number, line) in lines.iter().enumerate() {
        text += before.get(&number).map_or("", String::as_str);
        match line.rsplit_once(") #").filter(|_| line.trim_start().starts_with(PROBE)) {
            Some((call, rest)) => {
                text.extend([call, ") ", HARMLESS, rest.trim_start_matches(|it: char| it.is_ascii_digit())])
            }
            None if is_dropped[number] => continue,
            None => text += line,
        }
        text.push('\n');
    }
    text.extend(helpers.into_iter().map(|(flow, bits, is_brief)| narrowed(flow, bits, is_brief)));
    text
}
