//! The command that repeats one launch of a study.

use std::borrow::Cow;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};

use super::LaunchFlags;

/// `aicsim run` with the launch flags among `matches`, and with `variables`, each `NAME=VALUE`, in place of any there.
pub fn as_run(matches: &ArgMatches, variables: Vec<String>) -> String {
    let mut words = vec!["aicsim".to_owned(), "run".to_owned()];
    for flag in LaunchFlags::augment_args(Command::new("run")).get_arguments().filter(|it| it.get_long() != Some("let"))
    {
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
    words.extend(variables.into_iter().flat_map(|variable| ["--let".to_owned(), variable]));
    Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
}

/// A word for a POSIX shell. `shlex` would quote one for an equals sign alone.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |part: &str| shlex::try_quote(part).is_ok_and(|quoted| quoted == part);
    if word.split('=').all(is_plain) { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
}
