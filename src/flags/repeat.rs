//! Writes flags out again, for another command or process.

use std::borrow::Cow;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use super::LaunchFlags;

/// `aicsim run` with the launch flags among `matches`, and with `variables`, each `NAME=VALUE`, in place of any there.
pub fn as_run(matches: &ArgMatches, variables: Vec<String>) -> String {
    let variables = variables.into_iter().flat_map(|variable| ["--let".to_owned(), variable]);
    format!("aicsim run {}", joined(typed::<LaunchFlags>(matches).into_iter().chain(variables)))
}

/// The words of those `Flags` that are among `matches`, apart from `--let`.
pub fn typed<Flags: Args>(matches: &ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    for flag in Flags::augment_args(Command::new("flags")).get_arguments().filter(|it| it.get_long() != Some("let")) {
        let id = flag.get_id().as_str();
        let typed = matches.get_raw(id).filter(|_| matches.value_source(id) == Some(ValueSource::CommandLine));
        for value in typed.into_iter().flatten().map(|value| value.to_string_lossy().into_owned()) {
            match (flag.get_long(), flag.get_short()) {
                (Some(long), _) if !flag.get_action().takes_values() => words.push(format!("--{long}")),
                (Some(long), _) if value.starts_with('-') => words.push(format!("--{long}={value}")),
                (Some(long), _) => words.extend([format!("--{long}"), value]),
                (_, Some(short)) => words.push(format!("-{short}{value}")),
                _ => words.push(if value.starts_with('-') { format!("./{value}") } else { value }),
            }
        }
    }
    words
}

/// A line for a POSIX shell.
pub fn joined(words: impl Iterator<Item = String>) -> String {
    Vec::from_iter(words.map(|word| quoted(&word).into_owned())).join(" ")
}

/// A word for a POSIX shell. `shlex` would quote one for an equals sign alone.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |part: &str| shlex::try_quote(part).is_ok_and(|quoted| quoted == part);
    if word.split('=').all(is_plain) { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
}
