//! Finds which files and macros a source needs, by running the preprocessor.
//!
//! Most sources test their tiling key only in C++. Then one scan holds for all keys, and is kept in the cache.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Output;

use serde::{Deserialize, Serialize};

use super::Unit;
use crate::cache::{self, Section};
use crate::clang::{self, Clang};
use crate::inputs::Inputs;
use crate::source::host_errors;
use crate::syntax::preprocessed::Preprocessed;
use crate::{Edits, Error, Request, supplied, tiling};

/// Each holds the preprocessor's output, which is megabytes long.
const SCANS: Section = Section("scans", 64);

/// Parts of what clang prints before the path of a file in UTF-16, and after an undefined name in `#if`.
const UNREAD: &str = "byte order mark detected in '";
const UNDEFINED: &str = "' is not defined, evaluates to 0";

/// The first line of an entry in the cache. The preprocessor's output follows.
#[derive(Serialize, Deserialize)]
struct Scan {
    /// Whether the preprocessor did without a key.
    suits_any_key: bool,
    files: Vec<PathBuf>,
    asked: BTreeSet<String>,
    starts_with_api: bool,
    output_checksum: String,
}

impl Scan {
    fn read(entry: PathBuf) -> Option<(Self, Preprocessed)> {
        let bytes = fs::read(entry).ok()?;
        let (line, output) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')? + 1);
        let scan: Self = serde_json::from_slice(line).ok()?;
        (scan.output_checksum == cache::key(output)).then(|| (scan, Preprocessed::new(output)))
    }
}

impl<'a> Unit<'a> {
    /// The unit of `request` with its tiling key left open. `None` if the preprocessor needs the key.
    pub(super) fn for_any_key(request: &Request<'a>, edits: &Edits, clang: Clang<'a>) -> Result<Option<Self>, Error> {
        let Request { source, defines, includes, tensor_types, .. } = request;
        let tools = (&clang.toolchain.library, clang::FLAGS, clang.headers.generated(clang.kind));
        let job = cache::key((SCANS.0, tools, source, defines, includes, tensor_types, edits));
        let mut unit = Self::unscanned(&Request { tiling_key: None, ..request.clone() }, edits, clang)?;
        let mut entries = Inputs::recall(&job).flat_map(|(inputs, ())| SCANS.find(cache::key((&job, inputs))));
        if let Some((scan, preprocessed)) = entries.find_map(Scan::read) {
            scan.files.iter().try_for_each(|path| unit.sources.add(path).map(drop))?;
            (unit.preprocessed, unit.asked, unit.starts_with_api) = (preprocessed, scan.asked, scan.starts_with_api);
            return Ok(scan.suits_any_key.then_some(unit));
        }
        // An open key is a call, which is an error in a condition.
        let (output, sources) = (unit.find_inputs()?, &unit.sources);
        let scan = Scan {
            suits_any_key: output.status.success() && !tiling::depends_on_key(&unit.preprocessed),
            files: sources.files.iter().map(|file| &file.path).chain(sources.inputs.files()).cloned().collect(),
            asked: unit.asked.clone(),
            starts_with_api: unit.starts_with_api,
            output_checksum: cache::key(&output.stdout[..]),
        };
        if let Ok(line) = serde_json::to_vec(&scan)
            && sources.inputs.remember(&job, ())?
        {
            let entry = [&line[..], b"\n", &output.stdout].concat();
            cache::store(&SCANS.place(cache::key((&job, &sources.inputs)))?, &entry)?;
        }
        Ok(scan.suits_any_key.then_some(unit))
    }

    /// Preprocesses until that shows no new header that has to be changed, and no new macro that has to be supplied.
    /// Gives the last run's output.
    pub(super) fn find_inputs(&mut self) -> Result<Output, Error> {
        let offers = supplied::offers(&self.request);
        self.starts_with_api = false;
        loop {
            let output = self.preprocess(false)?;
            let warnings = String::from_utf8_lossy(&output.stderr);
            let mut is_changed = false;
            // A header in UTF-16 is not among the dependencies, because clang gives up on it.
            let unread = warnings.lines().filter_map(|line| line.split_once(UNREAD)?.1.rsplit_once("', "));
            for path in self.dependencies().into_iter().chain(unread.map(|(path, _)| path.into())) {
                is_changed |= self.sources.add(&path)?;
            }
            self.preprocessed = Preprocessed::new(&output.stdout);
            if is_changed {
                continue;
            }
            let defined: HashSet<_> = self.preprocessed.macros.iter().map(|it| it.name.as_str()).collect();
            let evaluated = warnings.lines().filter_map(|line| line.split_once(UNDEFINED)?.0.rsplit('\'').next());
            for name in self.sources.tested.iter().map(String::as_str).chain(evaluated) {
                is_changed |=
                    !defined.contains(name) && self.asked.insert(name.to_owned()) && offers.contains_key(name);
            }
            if !is_changed {
                return self.try_api_first().map(|()| output);
            }
        }
    }

    /// Moves those headers to the front if the source includes the API, and cannot tell the difference.
    fn try_api_first(&mut self) -> Result<(), Error> {
        let macros = &self.preprocessed.macros;
        let place = |name| macros.iter().position(|it| it.name == name);
        let (Some(first), Some(api)) = (place("AICSIM_SOURCE_START"), place("AICSIM_API_START")) else { return Ok(()) };
        let from_source = macros.get(first..api).unwrap_or_default();
        self.starts_with_api = !from_source.iter().any(|it| it.is_users && self.settings.contains(&it.name));
        if self.starts_with_api
            && macros[first..].iter().any(|it| !it.is_users && self.sources.tested.contains(&it.name))
        {
            let moved = Preprocessed::new(&self.preprocess(false)?.stdout);
            let texts =
                |output: &Preprocessed| Vec::from_iter(output.user_words().iter().map(|word| word.text.to_vec()));
            self.starts_with_api = texts(&moved) == texts(&self.preprocessed);
        }
        Ok(())
    }

    /// Errors are left for the compile to find.
    pub(super) fn preprocess(&self, with_tags: bool) -> Result<Output, Error> {
        let text = |index: usize| &self.sources.files[index].text;
        let text_of = |index| if with_tags { host_errors::tagged(index, text(index)) } else { text(index).clone() };
        let flags = ["-E", "-dD", "-Xclang", "-MG", "-Wundef", "-ferror-limit=0", "-DAICSIM_MARK_DEVICE_CODE"];
        let prelude = self.shared_start()? + &self.standard_start() + &self.own_start()?;
        self.clang.preprocess(&self.words(&flags.map(OsString::from), &prelude, &text_of)?)
    }
}
