//! Where an element came from, and the pattern of a buffer's mismatches.

use std::ops::Range;

use itertools::Itertools;
use serde_json::{Value, json};
use sim_core::lineage::{Origin, Step, Traced};
use sim_core::report::Action;
use sim_isa::{ElementType, Memory};
use sim_launch::data::{Number, Scalar};
use sim_launch::{Blame, Expectation, Explained};

use crate::finding::{party, source};
use crate::json::number;
use crate::style::{FAINT, STRONG, counted, grouped, joined, paint, runs};
use crate::values::position;

/// A step, with the element that it wrote.
struct Entry<'a> {
    result: &'a Traced,
    step: &'a Step,
}

/// Each step before those that it depends on.
fn flatten<'a>(result: &'a Traced, entries: &mut Vec<Entry<'a>>) {
    if let Origin::Step(step) = &result.origin {
        entries.push(Entry { result, step });
        step.operands.iter().chain(&step.erased).for_each(|operand| flatten(operand, entries));
    }
}

fn entries(explained: &Explained) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    flatten(&explained.traced, &mut entries);
    entries
}

/// The number of the step that wrote `traced`, from 1.
fn step_number(traced: &Traced, entries: &[Entry]) -> Option<usize> {
    entries.iter().position(|entry| std::ptr::eq(entry.result, traced)).map(|index| index + 1)
}

fn read(element: ElementType, bits: u64) -> Number {
    Scalar::Element(element).read(&bits.to_le_bytes()[..element.bytes().max(1)])
}

fn value(traced: &Traced) -> Number {
    read(traced.element, traced.bits)
}

/// `x[700]`, `` queue[188] in UB ``, or an address.
fn name(Traced { place, .. }: &Traced) -> String {
    let mut place = place.clone();
    place.buffer.iter_mut().for_each(source::name_buffer);
    let offset = party::offset(&place).filter(|offset| offset % i128::from(place.bytes) == 0);
    match (place.buffer.and_then(|buffer| buffer.name).zip(offset), place.memory) {
        (Some((name, offset)), Memory::Gm) => format!("{name}[{}]", offset / i128::from(place.bytes)),
        (Some((name, offset)), memory) => format!("{name}[{}] in {}", offset / i128::from(place.bytes), memory.name()),
        (None, memory) => format!("byte {} of {}", place.address, memory.name()),
    }
}

fn origin(traced: &Traced, entries: &[Entry]) -> String {
    match traced.origin {
        Origin::Step(_) => format!("from step {}", step_number(traced, entries).unwrap_or_default()),
        Origin::Nothing if traced.place.memory == Memory::Gm => "as it was at the start".to_owned(),
        Origin::Nothing => "which this block had not written".to_owned(),
        Origin::EarlierPass => "from an earlier pass".to_owned(),
        Origin::NotFollowed => "which was not followed further".to_owned(),
    }
}

fn sentence(Entry { result, step }: &Entry) -> String {
    let (who, pipe, name, value) = (party::who(&step.party), party::pipe(step.party.pipe), name(result), value(result));
    match step.party.action {
        Action::Flush if step.erased.is_some() => {
            format!("{who} writes back its DCache's line, whose old {name} is {value}")
        }
        Action::Flush => format!("{who} writes back its DCache's line, with {name} = {value}"),
        Action::Store if result.place.memory == Memory::Gm => {
            format!("{who} stores {name} = {value} through its DCache")
        }
        Action::Store => format!("{who} stores {name} = {value}"),
        Action::BypassStore => format!("{who} stores {name} = {value} past its DCache"),
        Action::Atomic => format!("{who}: {pipe} updates {name} atomically to {value}"),
        _ => format!("{who}: {pipe} writes {name} = {value}"),
    }
}

fn title(Explained { buffer, index, .. }: &Explained) -> String {
    format!("{}[{}]", buffer.name, position(&buffer.shape, *index).iter().join(","))
}

fn final_value(Explained { buffer, traced, .. }: &Explained) -> Number {
    buffer.shape.scalar().read(&traced.bits.to_le_bytes()[..traced.element.bytes()])
}

/// The steps from the last write back, each with its operands.
pub fn text(explained: &Explained) -> String {
    let entries = entries(explained);
    let unwritten = if entries.is_empty() { ", as it was at the start: no write reached it" } else { "" };
    let mut text = format!("{} is {}{unwritten}\n", paint(STRONG, title(explained)), final_value(explained));
    for (entry @ Entry { step, .. }, number) in entries.iter().zip(1..) {
        let line = step.party.location().map(|frame| format!("{}:{}", frame.file, frame.line));
        let place = [party::call(&step.party).map(str::to_owned), line].into_iter().flatten().join(" at ");
        let pass = step.pass.map(|pass| format!(", pass {}", grouped(pass))).unwrap_or_default();
        text += &format!("{number:>4}. {}  {}\n", sentence(entry), paint(FAINT, format!("({place}{pass})")));
        for (verb, operand) in
            step.operands.iter().map(|it| ("reads", it)).chain(step.erased.iter().map(|it| ("erases", it)))
        {
            let others = if operand.reach > 0 {
                format!(", and others up to {} on", counted(operand.reach, "element"))
            } else {
                String::new()
            };
            text += &format!(
                "        {verb} {} = {}, {}{others}\n",
                name(operand),
                value(operand),
                origin(operand, &entries)
            );
        }
        text.extend(step.has_more.then_some("        and earlier loads, which are not listed\n"));
        text.extend(step.scalar.map(|(element, bits)| format!("        with the scalar {}\n", read(element, bits))));
    }
    text
}

pub fn json(explained: &Explained) -> Value {
    let entries = entries(explained);
    let element = |it: &Traced| json!({"place": name(it), "memory": it.place.memory, "type": it.element.name(), "value": number(value(it))});
    let operand = |it: &Traced| {
        let origin = json!({"reach": it.reach, "step": step_number(it, &entries), "origin": origin(it, &entries)});
        joined([element(it), origin])
    };
    let step = |entry @ Entry { result, step }: &Entry| {
        let (party, frame) = (&step.party, step.party.location());
        let own = json!({
            "pipe": party.pipe.name(), "block": party.block, "core": party.core.to_string(), "call": party::call(party),
            "file": frame.map(|it| &it.file), "line": frame.map(|it| it.line), "pass": step.pass, "text": sentence(entry),
            "scalar": step.scalar.map(|(element, bits)| number(read(element, bits))),
            "operands": step.operands.iter().map(operand).collect::<Value>(), "erased": step.erased.as_ref().map(operand),
            "has_more_operands": step.has_more,
        });
        joined([own, element(result)])
    };
    json!({
        "element": title(explained), "buffer": explained.buffer.name, "index": explained.index,
        "value": number(final_value(explained)), "steps": entries.iter().map(step).collect::<Value>(),
    })
}

/// What the mismatches of a buffer have in common, one remark each.
pub fn pattern(Expectation { buffer, comparison, .. }: &Expectation, explained: &[Explained]) -> Vec<String> {
    let places = comparison.runs.as_deref().and_then(|runs| places(runs, buffer.shape.length()));
    let blame = explained.iter().filter(|it| it.buffer.name == buffer.name).find_map(|it| it.blame.as_ref());
    let (unwritten, blocks) = blame.map_or((None, None), |Blame { blocks, writing_blocks, unwritten }| {
        let (list, plural) = (runs(&Vec::from_iter(blocks.iter().copied())), if blocks.len() > 1 { "s" } else { "" });
        let writers = format!("block{plural} {list} wrote wrong ones, of the {writing_blocks} that wrote the buffer");
        let never = format!(
            "nothing wrote {} of the wrong elements",
            if *unwritten == comparison.mismatches { "any".to_owned() } else { grouped(*unwritten) }
        );
        (Some(never).filter(|_| *unwritten > 0), Some(writers).filter(|_| !blocks.is_empty() && *writing_blocks > 1))
    });
    [places, unwritten, blocks].into_iter().flatten().collect()
}

/// The rule by which `runs` lie among `length` elements, if there is one.
fn places(runs: &[Range<u64>], length: u64) -> Option<String> {
    let (first, last) = (runs.first()?, runs.last()?);
    let width = first.end - first.start;
    let Some(period) = runs.get(1).map(|second| second.start - first.start) else {
        return Some(match (first.start, first.end == length) {
            (0, true) => "every element is wrong".to_owned(),
            (_, true) => format!(
                "only the last {} wrong",
                if width == 1 { "element is".to_owned() } else { format!("{} elements are", grouped(width)) }
            ),
            _ => format!("the wrong elements are {}..{}", first.start, first.end),
        });
    };
    let is_next = |(run, index): (&Range<u64>, u64)| {
        let start = first.start + index * period;
        *run == (start..(start + width).min(length))
    };
    // Two runs are always a period apart.
    if runs.len() < 3 || !runs.iter().zip(0..).all(is_next) {
        return None;
    }
    let within = match first.start % period {
        start if start + width == period => format!("the last {} of", grouped(width)),
        0 => format!("the first {} of", grouped(width)),
        _ => format!("{} in", grouped(width)),
    };
    Some(format!(
        "{within} every {} elements {} wrong, in {}..{}",
        grouped(period),
        if width == 1 { "is" } else { "are" },
        first.start,
        last.end
    ))
}

#[cfg(test)]
mod tests {
    use super::places;

    #[test]
    fn a_pattern_is_named_only_if_every_run_follows_it() {
        let named = |runs: &[(u64, u64)]| places(&Vec::from_iter(runs.iter().map(|&(start, end)| start..end)), 96);
        assert_eq!(named(&[(0, 96)]).unwrap(), "every element is wrong");
        assert_eq!(named(&[(90, 96)]).unwrap(), "only the last 6 elements are wrong");
        assert_eq!(
            named(&[(24, 32), (56, 64), (88, 96)]).unwrap(),
            "the last 8 of every 32 elements are wrong, in 24..96"
        );
        assert_eq!(named(&[(3, 4), (11, 12), (19, 20)]).unwrap(), "1 in every 8 elements is wrong, in 3..20");
        assert_eq!((named(&[(3, 4), (11, 12), (20, 21)]), named(&[(3, 4), (11, 12)]), named(&[])), (None, None, None));
    }
}
