//! Words the verdicts as Markdown.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::ir::{Rule, Verdict};
use super::survey::{PRODUCTS, Sample, TYPES};

/// Rules that at least this many rows have stand once, under a number.
const SHARED_BY: usize = 3;
const WARNED: &str = "†";

struct Row<'a> {
    samples: Vec<&'a Sample>,
    types: String,
    rules: BTreeSet<String>,
}

/// The items with equal keys together, in the order in which the keys first appear.
fn grouped<K: PartialEq, V>(items: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in items {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

fn is_accepted(verdict: &Verdict) -> bool {
    !verdict.is_refused && verdict.broken.iter().all(|(_, is_warning)| *is_warning)
}

/// The names of `types`, each with whether it brings a warning; or what they leave out, if that is much shorter.
fn type_list(types: &[(&str, bool)]) -> String {
    let short = |name: &str| name.trim_end_matches("_t").replace("4b", "4");
    let marked = |&(name, is_warned): &(&str, bool)| short(name) + if is_warned { WARNED } else { "" };
    let absent = TYPES.into_iter().filter(|name| types.iter().all(|it| it.0 != *name)).map(short).collect_vec();
    if absent.len() > 3 {
        return types.iter().map(marked).join(", ");
    }
    let any = if absent.is_empty() { "any".to_owned() } else { format!("any but {}", absent.join(", ")) };
    match types.iter().filter(|it| it.1).map(marked).collect_vec() {
        warned if warned.is_empty() => any,
        warned if warned.len() == types.len() => any + WARNED,
        warned => format!("{any} ({})", warned.join(", ")),
    }
}

/// What one product accepts, if anything.
fn accepted(sample: &Sample, verdicts: &[Verdict]) -> Option<String> {
    let choices = sample.choices.iter().zip(verdicts).filter(|(_, verdict)| is_accepted(verdict));
    let choices = choices.map(|(types, verdict)| (types, !verdict.broken.is_empty())).collect_vec();
    let list = |choices: &[(&Vec<&str>, bool)]| {
        type_list(&choices.iter().map(|it| (it.0[it.0.len() - 1], it.1)).collect_vec())
    };
    Some(match choices.first()? {
        (types, is_warned) if types.is_empty() => format!("yes{}", if *is_warned { WARNED } else { "" }),
        (types, _) if types.len() == 1 => list(&choices),
        _ => {
            let targets = grouped(choices.iter().map(|it| (it.0[0], *it))).into_iter();
            let sources = grouped(targets.map(|(source, choices)| (list(&choices), (source, false))));
            sources.iter().map(|(targets, sources)| format!("{} → {targets}", type_list(sources))).join("; ")
        }
    })
}

/// Splits `text` around the word in which related rules differ: a second operand, or the product that a halt names.
fn split(text: &str) -> [&str; 3] {
    let ticks = text.match_indices('`').map(|(at, _)| at).collect_vec();
    let named = PRODUCTS.iter().filter_map(|name| text.find(name).map(|at| (at, at + name.len())));
    let product = named.reduce(|first, last| (first.0, last.1));
    let (start, end) = match ticks[..] {
        [_, _, start, end] if text.contains("overlap") || text.contains("end before") => (start, end + 1),
        [] if text.contains(": ") => product.unwrap_or_default(),
        _ => (0, 0),
    };
    [&text[..start], &text[start..end], &text[end..]]
}

/// One text for each family of related rules.
fn worded(rules: BTreeSet<&Rule>) -> BTreeSet<String> {
    let gravest = rules.iter().filter(|(text, is_warning)| !is_warning || !rules.contains(&(text.clone(), false)));
    let parts = gravest.map(|(text, is_warning)| (split(text), *is_warning));
    let families = grouped(parts.map(|([before, word, after], is_warning)| ((before, after, is_warning), word)));
    let join = |((before, after, is_warning), words): ((&str, &str, bool), Vec<&str>)| {
        format!("{before}{}{after}{}", words.join("/"), if is_warning { " (warning)" } else { "" }).replace('*', "×")
    };
    families.into_iter().map(join).collect()
}

fn rows<'a>(samples: &'a [Sample], verdicts: &[Vec<Vec<Verdict>>]) -> Vec<Row<'a>> {
    let cells = samples.iter().enumerate().map(|(number, sample)| {
        let each = verdicts.iter().zip(PRODUCTS).filter_map(|(it, name)| Some((accepted(sample, &it[number])?, name)));
        let line = |(types, products): (String, Vec<&str>)| {
            let products = if products == PRODUCTS { "All".to_owned() } else { products.join(", ") };
            types.strip_prefix("yes").map_or(format!("**{products}**: {types}"), |mark| format!("**{products}**{mark}"))
        };
        let types = grouped(each).into_iter().map(line).join("<br>");
        assert!(!types.is_empty(), "no product accepts the sample of {} {}", sample.name, sample.form);
        let all = verdicts.iter().flat_map(|it| &it[number]).filter(|verdict| is_accepted(verdict));
        ((sample.section, sample.form, types, worded(all.flat_map(|it| &it.checked).collect())), sample)
    });
    grouped(cells).into_iter().map(|((_, _, types, rules), samples)| Row { samples, types, rules }).collect()
}

/// A table for each section of the samples, and one of the rules that they share.
pub fn tables(samples: &[Sample], verdicts: &[Vec<Vec<Verdict>>]) -> String {
    let rows = rows(samples, verdicts);
    let mut users = BTreeMap::<&String, Vec<usize>>::new();
    for (number, row) in rows.iter().enumerate() {
        row.rules.iter().for_each(|rule| users.entry(rule).or_default().push(number));
    }
    let common = users.iter().filter(|(_, rows)| rows.len() >= SHARED_BY).map(|(rule, rows)| (rows, *rule));
    let shared = grouped(common.sorted());
    let mut text = String::new();
    for (section, rows) in &rows.iter().enumerate().chunk_by(|(_, row)| row.samples[0].section) {
        text += &format!("### {section}\n\n| Call | Products and types | Restrictions |\n|---|---|---|\n");
        for (number, row) in rows {
            let names = row.samples.iter().map(|sample| format!("`{}`", sample.name)).join(", ");
            let form = Some(row.samples[0].form).filter(|it| !it.is_empty()).map(|it| format!(" ({it})"));
            let numbers =
                shared.iter().positions(|it| it.0.contains(&number)).map(|at| format!("R{}", at + 1)).join(", ");
            let own = row.rules.iter().filter(|rule| users[rule].len() < SHARED_BY);
            let rules = [&numbers].into_iter().filter(|it| !it.is_empty()).chain(own).join("<br>");
            text += &format!("| {names}{} | {} | {rules} |\n", form.unwrap_or_default(), row.types);
        }
        text += "\n";
    }
    text += "### Shared restrictions\n\n| Number | Restrictions |\n|---|---|\n";
    for (at, (_, rules)) in shared.iter().enumerate() {
        text += &format!("| R{} | {} |\n", at + 1, rules.iter().join("<br>"));
    }
    text
}
