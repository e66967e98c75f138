//! Reads a command line of the vendor's compiler. An option that could change a result is followed or refused.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sim_compile::host::KernelOptions;
use sim_core::product::Product;
use sim_isa::CoreKind::{Cube, Vector};
use sim_isa::image::TaskType;

/// Options whose value is the next word.
const SEPARATE: &str =
    "-o -x -I -D -U -L -l -isystem -iquote -idirafter -include -imacros -MF -MT -MQ -mllvm -Xlinker -z -u -T";
/// Those whose value may also follow at once.
const JOINED: &str = "-isystem -iquote -idirafter -MF -MT -MQ -o -x -I -D -U";
/// The starts of the system compiler's options that change no result of a kernel, or of the host code beside it.
const HARMLESS: &str = "-W -O -g -l -L -fPI -fpi -fstack-protector -fvisibility -fdiagnostics -fcolor-diagnostics -fuse-ld \
    -ffunction-sections -fdata-sections -fno-omit-frame-pointer -fomit-frame-pointer -fno-common -fno-strict-aliasing \
    -fexceptions -frtti -fsigned-char -static-lib -pedantic";
const HARMLESS_WHOLE: &str = "-w -s -v -z -u -T -pipe -pie -pthread -rdynamic -shared --shared -Xlinker -MP \
    -std=c++11 -std=c++14 -std=c++17 -std=gnu++11 -std=gnu++14 -std=gnu++17";
/// The vendor's options for tuning, debugging and later chips, whatever their value. The last come after `-mllvm`.
const PASSED_OVER: &str = "--cce-fatobj-link --cce-enable-print --cce-res-usage --sanitizer --cce-enable-sanitizer \
    --cce-disable-vf-stack-reserved-ubuf --cce-simd-vf-fusion --cce-mask-opt --cce-long-call --cce-ignore-always-inline \
    --cce-disable-kernel-global-attr-check --gcc-toolchain -cce-aicore-stack-size -cce-aicore-function-stack-size \
    -cce-aicore-record-overflow -cce-aicore-addr-transform -cce-aicore-jump-expand -cce-aicore-long-call";
/// Options that only ask the compiler something.
const INQUIRIES: &str = "-E -S -M -MM -fsyntax-only --version -help --help -dumpversion -dumpmachine";
/// The older names of architectures.
const CORES: [(&str, u32, Option<TaskType>); 6] = [
    ("dav-c220", 2201, Some(TaskType::Mixed { cubes: 1, vectors: 2 })),
    ("dav-c220-vec", 2201, Some(TaskType::Single(Vector))),
    ("dav-c220-cube", 2201, Some(TaskType::Single(Cube))),
    ("dav-m300", 3002, None),
    ("dav-m200", 2002, None),
    ("dav-c100", 1001, None),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Link,
    Archive,
    Compile,
    Inquire,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Word {
    /// For the system's compiler.
    Option(String),
    /// An object file or a library.
    Linked(PathBuf),
    /// A source for the system's compiler, with its language.
    Plain(String, String),
    Ascend(PathBuf),
}

#[derive(Debug, Default)]
pub struct Invocation {
    pub stage: Stage,
    pub words: Vec<Word>,
    pub output: Option<PathBuf>,
    pub defines: Vec<String>,
    pub includes: Vec<PathBuf>,
    pub options: KernelOptions,
    /// The option that chose it, and its `__NPU_ARCH__`.
    pub architecture: Option<(String, u32)>,
    /// Whether it writes an image for a program to load, and no host code.
    pub is_device_only: bool,
    pub writes_rule: bool,
    pub rule_file: Option<PathBuf>,
    pub rule_target: Option<String>,
    /// Where to write the `aclrtlaunch_` headers.
    pub launch_headers: Option<PathBuf>,
    /// That of the files that follow.
    language: Option<String>,
    auto_sync: Option<bool>,
    /// Whether the options that follow are for the host or the device alone.
    is_one_sided: bool,
    /// An option that only the system's compiler can follow.
    foreign: Option<String>,
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

impl Invocation {
    pub fn parse(words: &[String]) -> Result<Self> {
        let (mut invocation, words) = (Self::default(), expanded(words)?);
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let joined = JOINED.split(' ').find_map(|name| Some((name, word.strip_prefix(name)?)));
            if is_among(SEPARATE, word) {
                invocation.take_pair(word, words.next().with_context(|| format!("{word} needs a value"))?)?;
            } else if let Some((name, value)) = joined {
                invocation.take_pair(name, value)?;
            } else if word.starts_with('-') && word != "-" {
                invocation.take_option(word)?;
            } else {
                invocation.take_file(word)?;
            }
        }
        invocation.checked()
    }

    pub fn has_ascend_source(&self) -> bool {
        self.words.iter().any(|word| matches!(word, Word::Ascend(_)))
    }

    /// Refuses an architecture that is not that of `product`.
    pub fn check_product(&self, product: &Product) -> Result<()> {
        let (name, own) = (&product.name, *product.npu_arch);
        let Some((option, arch)) = self.architecture.as_ref().filter(|(_, arch)| *arch != own) else { return Ok(()) };
        let remedy = match Product::built_in().into_iter().find(|product| *product.npu_arch == *arch) {
            Some(product) => format!("use `--product {}`", product.name),
            None => format!("aicsim has no product of dav-{arch}"),
        };
        bail!("{option} is not for {name}, which is dav-{own}; {remedy}")
    }

    fn checked(mut self) -> Result<Self> {
        if let Some(option) = self.foreign.as_ref().filter(|_| self.has_ascend_source()) {
            bail!("aicsim cannot follow {option} when it compiles Ascend C");
        }
        let sources = self.words.iter().filter(|word| matches!(word, Word::Plain(..) | Word::Ascend(_))).count();
        ensure!(
            self.stage != Stage::Compile || self.output.is_none() || sources <= 1,
            "-o names one object file, but there are {sources} sources"
        );
        ensure!(
            !self.is_device_only || self.stage == Stage::Compile && !self.options.is_relocatable,
            "aicsim follows --cce-aicore-only only with -c"
        );
        self.options.no_auto_sync = self.auto_sync.map_or(self.options.no_auto_sync, |is_on| !is_on);
        Ok(self)
    }

    fn take_file(&mut self, file: &str) -> Result<()> {
        let extension = Path::new(file).extension().and_then(|it| it.to_str()).unwrap_or_default();
        self.words.push(match self.language.as_deref().unwrap_or(extension) {
            // Object files keep their meaning, since build systems put their compile flags before those too.
            _ if ["o", "a", "so"].contains(&extension) => Word::Linked(file.into()),
            "asc" => Word::Ascend(file.into()),
            "cce" => {
                // This older mode inserts no waits unless it is asked to.
                self.options.no_auto_sync = true;
                Word::Ascend(file.into())
            }
            "aicpu" => bail!("{file} is for the AI CPU, and aicsim compiles no such source"),
            "c" => Word::Plain(file.to_owned(), "c".to_owned()),
            language if self.language.is_some() => Word::Plain(file.to_owned(), language.to_owned()),
            "cpp" | "cc" | "cxx" | "c++" | "C" => Word::Plain(file.to_owned(), "c++".to_owned()),
            _ => Word::Linked(file.into()),
        });
        Ok(())
    }

    fn take_pair(&mut self, name: &str, value: &str) -> Result<()> {
        ensure!(!self.is_one_sided || name == "-mllvm", "aicsim cannot give {name} to the host or the device alone");
        match name {
            "-mllvm" => return self.take_vendors(value),
            "-o" => self.output = Some(value.into()),
            "-x" => self.language = (value != "none").then(|| value.to_owned()),
            "-D" => self.defines.push(value.to_owned()),
            "-U" => self.defines.retain(|define| define.split(['=', '(']).next() != Some(value)),
            "-I" | "-isystem" | "-iquote" | "-idirafter" => self.includes.push(value.into()),
            "-MF" => self.rule_file = Some(value.into()),
            "-MT" | "-MQ" => self.rule_target = Some(value.to_owned()),
            _ => self.note_if_foreign(name),
        }
        if !["-o", "-x"].contains(&name) {
            self.words.extend([name, value].map(|word| Word::Option(word.to_owned())));
        }
        Ok(())
    }

    fn take_option(&mut self, option: &str) -> Result<()> {
        let for_system = match option {
            "-c" | "-dc" => {
                self.options.is_relocatable |= option == "-dc";
                self.stage = self.stage.max(Stage::Compile);
                "-c"
            }
            "-MD" | "-MMD" => {
                self.writes_rule = true;
                option
            }
            "-lib" => return self.take_vendors("--cce-build-static-lib"),
            _ if is_among(INQUIRIES, option) || option.starts_with("-print-") => {
                (self.stage, self.foreign) = (Stage::Inquire, Some(option.to_owned()));
                if option == "-help" { "--help" } else { option }
            }
            "--shared" => "-shared",
            _ if option.starts_with("--") || option.starts_with("-Xhost-") || option.starts_with("-Xaicore-") => {
                return self.take_vendors(option);
            }
            _ => {
                self.note_if_foreign(option);
                option
            }
        };
        self.words.push(Word::Option(for_system.to_owned()));
        Ok(())
    }

    fn note_if_foreign(&mut self, option: &str) {
        let is_harmless =
            is_among(HARMLESS_WHOLE, option) || HARMLESS.split(' ').any(|start| option.starts_with(start));
        // This one is no warning: it carries options for the preprocessor.
        if !is_harmless || option.starts_with("-Wp,") {
            self.foreign = Some(option.to_owned());
        }
    }

    fn take_vendors(&mut self, option: &str) -> Result<()> {
        match option.split_once('=').unwrap_or((option, "")) {
            ("--npu-arch" | "--cce-aicore-arch", name) => {
                let numbered = name.strip_prefix("dav-").and_then(|number| Some((number.parse().ok()?, None)));
                let named = CORES.iter().find(|it| it.0 == name).map(|it| (it.1, it.2));
                let (arch, task) =
                    numbered.or(named).with_context(|| format!("{option} names no architecture that aicsim has"))?;
                (self.architecture, self.options.task) = (Some((option.to_owned(), arch)), task);
            }
            // The architecture wins over the chip.
            ("--npu-soc", _) if self.architecture.is_some() => {}
            ("--npu-soc", chip) => {
                let product = Product::named(chip).with_context(|| format!("in {option}"))?;
                self.architecture = Some((option.to_owned(), *product.npu_arch));
            }
            ("--cce-auto-sync", value @ ("" | "on" | "off")) => self.auto_sync = Some(value != "off"),
            ("--cce-no-dcache-flush", "") => self.options.no_exit_flush = true,
            ("-cce-aicore-dcci-before-kernel-end", value @ ("true" | "false")) => {
                self.options.no_exit_flush = value == "false"
            }
            ("--cce-build-static-lib", "") => self.stage = self.stage.max(Stage::Archive),
            ("--cce-aicore-only", "") => self.is_device_only = true,
            // It only makes the keywords of tiles known, which they always are. PTO's automatic mode is refused.
            ("--cce-pto-enable", "") => {}
            ("--cce-aicore-lang", "") => self.language = Some("cce".to_owned()),
            ("--run-mode", "cpu") => self.take_pair("-D", "ASCENDC_CPU_DEBUG=1")?,
            ("--run-mode", "npu" | "sim") | ("-cce-aicore-dcci-insert-for-scalar", "false") => {}
            ("--aicsim-launch-headers", folder) => self.launch_headers = Some(folder.into()),
            ("-Xhost-start" | "-Xaicore-start", "") => self.is_one_sided = true,
            ("-Xhost-end" | "-Xaicore-end", "") => self.is_one_sided = false,
            (name, _) => ensure!(is_among(PASSED_OVER, name), "aicsim cannot follow {option}"),
        }
        Ok(())
    }
}

/// `words` with those of each `@FILE` in its place.
fn expanded(words: &[String]) -> Result<Vec<String>> {
    let expand = |word: &String| match word.strip_prefix('@') {
        Some(file) => {
            let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {file}"))?;
            shlex::split(&text.replace('\r', "")).with_context(|| format!("a quote in {file} has no partner"))
        }
        None => Ok(vec![word.clone()]),
    };
    Ok(words.iter().map(expand).collect::<Result<Vec<_>>>()?.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Invocation> {
        Invocation::parse(&Vec::from_iter(line.split(' ').map(str::to_owned)))
    }

    #[test]
    fn a_language_holds_for_the_files_after_it() {
        let words = parse("a.cpp -xasc b.cpp c.o -x none d.asc").unwrap().words;
        let plain = Word::Plain("a.cpp".into(), "c++".into());
        assert_eq!(
            words,
            [plain, Word::Ascend("b.cpp".into()), Word::Linked("c.o".into()), Word::Ascend("d.asc".into())]
        );
    }

    #[test]
    fn options_reach_the_kernel() {
        let syncs = |line| !parse(line).unwrap().options.no_auto_sync;
        let lines = ["a.asc", "a.asc --cce-auto-sync=off", "-xcce a.cpp", "--cce-auto-sync -xcce a.cpp"];
        assert_eq!(lines.map(syncs), [true, false, false, true]);
        let found =
            parse("a.asc -DA=1 -D B -UA --npu-soc=Ascend310P3 --cce-aicore-arch=dav-c220-vec --cce-no-dcache-flush")
                .unwrap();
        assert_eq!((found.defines, found.architecture.unwrap().1), (vec!["B".to_owned()], 2201));
        assert!(found.options.no_exit_flush && found.options.task == Some(TaskType::Single(Vector)));
    }

    #[test]
    fn what_would_change_a_result_is_refused() {
        for option in
            ["-ffast-math", "-Wp,-DA", "-std=c++20", "-E", "--enable-simt", "--cce-auto-sync=maybe", "-include"]
        {
            let error = parse(&format!("a.asc {option}")).unwrap_err().to_string();
            assert!(error.contains(option), "{error}");
        }
        assert!(parse("a.asc -mllvm -cce-aicore-dcci-insert-for-scalar=true").is_err());
        assert!(parse("a.asc --cce-pto-enable").is_ok());
        assert!(parse("a.asc --cce-pto-enable --cce-pto-auto-enable").is_err());
        assert!(parse("a.asc -Xhost-start -DA -Xhost-end").is_err());
        assert!(parse("a.cpp -ffast-math -std=c++20 -include a.h").is_ok());
    }
}
