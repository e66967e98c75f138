//! One request's translation unit for one kind of core.
//!
//! The preprocessor runs first, and tells which files and macros the source needs. Then the source is compiled as it is.
//! Only what clang rejects is mended, in the ways that `source` describes, and compiled again.

mod scan;

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sim_isa::image::{ImageError, LIBRARY_FOLDER, Program};

use crate::clang::Clang;
use crate::diagnostic::CompilerError;
use crate::inputs::dependencies;
use crate::object_file::{self, CHOICE_SECTION, CompiledKernel};
use crate::paths::read;
use crate::scratch::Scratch;
use crate::source::{
    LeftOut, Sources, host_errors, loosen_value_packs, mend_vendor_forms, needs_device_overloads, needs_typed_gm,
};
use crate::syntax::preprocessed::Preprocessed;
use crate::{Diagnostic, Diagnostics, Edits, Error, Request, cache, narrowing, refusal, supplied};

/// The setting that makes `__gm__` part of a type.
const TYPED_GM: &str = "AICSIM_TYPED_GM";
/// The setting that lets a device function and a host function share a signature.
const DEVICE_OVERLOADS: &str = "AICSIM_DEVICE_OVERLOADS";

pub(crate) struct Unit<'a> {
    request: Request<'a>,
    pub clang: Clang<'a>,
    folder: Scratch,
    pub sources: Sources,
    /// The source after preprocessing, with its device code marked. The tiling key may be left open in it.
    pub preprocessed: Preprocessed,
    /// The names that the source uses and does not define.
    pub asked: BTreeSet<String>,
    /// Further C++ to go before the source.
    pub prefix: String,
    /// The units whose device code it may use.
    pub linked: Vec<Self>,
    /// The macros that configure our headers.
    settings: HashSet<String>,
    /// Whether the kernel API and the leading standard headers can be read before the source, and so be precompiled.
    starts_with_api: bool,
    left_out: LeftOut,
    /// The globals that a kernel uses and only a constructor would set.
    uninitialised: Vec<String>,
}

impl<'a> Unit<'a> {
    /// Finds what the source needs.
    pub fn new(request: &Request<'a>, edits: &Edits, clang: Clang<'a>) -> Result<Self, Error> {
        if request.tiling_key.is_some()
            && let Some(mut unit) = Self::for_any_key(request, edits, clang)?
        {
            unit.request.tiling_key = request.tiling_key;
            return Ok(unit);
        }
        let mut unit = Self::unscanned(request, edits, clang)?;
        unit.find_inputs()?;
        Ok(unit)
    }

    fn unscanned(request: &Request<'a>, edits: &Edits, clang: Clang<'a>) -> Result<Self, Error> {
        Ok(Self {
            folder: Scratch::new()?,
            sources: Sources::open(&request.source, &request.includes, edits)?,
            settings: clang.headers.tested_macros(),
            request: request.clone(),
            clang,
            preprocessed: Preprocessed::new(b""),
            asked: BTreeSet::new(),
            prefix: String::new(),
            linked: Vec::new(),
            starts_with_api: false,
            left_out: LeftOut::default(),
            uninitialised: Vec::new(),
        })
    }

    /// What every unit with the same options starts with. Only the macros that configure our headers come before
    /// them, so that `-DN=4` cannot break a parameter N.
    fn shared_start(&self) -> Result<String, Error> {
        let settings = self.request.macros()?.into_iter().filter(|(name, _)| self.settings.contains(*name));
        let api = if self.starts_with_api { "#include <kernel_operator.h>\n" } else { "" };
        Ok(settings.map(|(_, line)| line).collect::<String>()
            + "#include <aicsim/entry.h>\n#include <aicsim/tiling.h>\n"
            + api)
    }

    /// Parsing `<iostream>` for the host code takes longer than compiling most kernels.
    fn standard_start(&self) -> String {
        let names = self.preprocessed.leading_headers.iter().filter(|name| !name.contains('.') && *name != "cassert");
        names.filter(|_| self.starts_with_api).map(|name| format!("#include <{name}>\n")).collect()
    }

    fn own_start(&self) -> Result<String, Error> {
        let others = self.request.macros()?.into_iter().filter(|(name, _)| !self.settings.contains(*name));
        let (defines, supplied) = (others.map(|(_, line)| line), supplied::macros(&self.request, &self.asked));
        Ok(format!("#line 1 \"<command line>\"\n{}#line 1 \"<generated>\"\n{supplied}", defines.collect::<String>()))
    }

    /// The compiler's arguments, for the source with `prelude` before it.
    fn words(
        &self,
        flags: &[OsString],
        prelude: &str,
        text_of: &dyn Fn(usize) -> Vec<u8>,
    ) -> Result<Vec<OsString>, Error> {
        let (folder, source) = (self.folder.path(), &self.request.source);
        cache::store(&folder.join("prelude.h"), prelude.as_bytes())?;
        let mut words = [flags, &self.sources.flags(folder, text_of)?].concat();
        words.push(format!("-ffile-prefix-map={}={LIBRARY_FOLDER}", folder.display()).into());
        words.extend((!source.starts_with(".")).then(|| "-ffile-prefix-map=./=".into()));
        words.extend(["-include".into(), folder.join("prelude.h").into(), "-MD".into(), "-MT".into(), "unit".into()]);
        // A name that starts with a dash or an at sign would be taken for an option.
        let is_plain = !source.as_os_str().as_encoded_bytes().first().is_some_and(|first| b"-@".contains(first));
        let source = if is_plain { source.clone() } else { Path::new(".").join(source) };
        words.extend(["-MF".into(), self.output("d").into(), "-xc++".into(), source.into()]);
        Ok(words)
    }

    /// The user's files that the last run of the compiler read.
    fn dependencies(&self) -> Vec<PathBuf> {
        dependencies(&self.output("d"), &[&self.clang.libraries()[..], &[self.folder.path()]].concat())
    }

    /// Compiles it once, and gives the errors.
    fn attempt(&self, refuses_at_once: bool) -> Result<Vec<CompilerError>, Error> {
        let errors = self.translate(&["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"], refuses_at_once)?;
        if !errors.is_empty() {
            return Ok(errors);
        }
        let ir = self.output("out");
        let text = narrowing::instrument(&String::from_utf8_lossy(&read(&ir)?), self.is_unoptimised());
        cache::store(&ir, text.as_bytes())?;
        let Err(failure) = self.clang.lower(&ir, &self.output("o")) else { return Ok(errors) };
        // An error in inline assembly has its place in the source only if one run does all the work.
        Some(self.translate(&["-c"], refuses_at_once)?).filter(|errors| !errors.is_empty()).ok_or(failure)
    }

    /// Runs the compiler on the source, as far as `stage` says.
    fn translate(&self, stage: &[&str], refuses_at_once: bool) -> Result<Vec<CompilerError>, Error> {
        let mut flags =
            Vec::from_iter(stage.iter().map(OsString::from).chain(["-o".into(), self.output("out").into()]));
        let (shared, standard, mut prelude) = (self.shared_start()?, self.standard_start(), String::new());
        if self.starts_with_api && !refuses_at_once {
            let base = self.clang.precompile(&shared, None)?;
            let start = if standard.is_empty() { base } else { self.clang.precompile(&standard, Some(&base))? };
            flags.extend(["-include-pch".into(), start.into()]);
        } else {
            flags.extend(refuses_at_once.then(|| "-DAICSIM_REFUSE_AT_ONCE".into()));
            prelude = shared + &standard;
        }
        prelude += &(self.own_start()? + &self.request.tiling_structs.text(&self.preprocessed) + &self.prefix);
        let choice = self.request.instantiation().map(|kernel| {
            let kept = format!("[[gnu::used, gnu::section(\"{CHOICE_SECTION}\")]]");
            format!("\n\n{kept} static const auto aicsimChoice = &\n#line 1 \"<kernel name>\"\n{kernel};\n")
        });
        let ending = |index| choice.as_deref().filter(|_| index == 0).unwrap_or_default().as_bytes();
        let text_of = |index: usize| [&self.sources.files[index].text, ending(index)].concat();
        Ok(self.clang.attempt(&self.words(&flags, &prelude, &text_of)?)?.1)
    }

    /// Compiles it, and gives the object file. `mend` may change it in answer to errors, and says whether it did.
    pub fn object(&mut self, mend: &dyn Fn(&mut Self, &[CompilerError]) -> bool) -> Result<Vec<u8>, Error> {
        let offers = supplied::offers(&self.request);
        loop {
            let errors = self.attempt(false)?;
            if errors.is_empty() {
                break;
            }
            let undeclared = errors.iter().filter_map(CompilerError::undeclared).map(str::to_owned);
            let missing = Vec::from_iter(undeclared.filter(|name| !self.asked.contains(name)));
            self.asked.extend(missing.iter().cloned());
            if missing.iter().any(|name| offers.contains_key(name)) {
                self.find_inputs()?;
            } else if !mend(self, &errors)
                && !mend_vendor_forms(&mut self.sources, &errors)
                && !self.give_gm_a_type(&errors)
                && !self.set(DEVICE_OVERLOADS, needs_device_overloads(&errors))
                && !loosen_value_packs(&mut self.sources, &errors)
                && !self.leave_out(&errors)?
            {
                return Err(self.failure(errors));
            }
        }
        self.sources.inputs.is_partial |= !self.dependencies().iter().all(|path| self.sources.inputs.has_read(path));
        read(&self.output("o"))
    }

    /// Makes `__gm__` part of a type if `errors` call for that, and says whether it did.
    fn give_gm_a_type(&mut self, errors: &[CompilerError]) -> bool {
        let is_needed = needs_typed_gm(&mut self.sources, errors);
        self.set(TYPED_GM, is_needed)
    }

    /// Defines `setting` if it `is_needed` and not yet defined, and says whether it did.
    fn set(&mut self, setting: &str, is_needed: bool) -> bool {
        let is_new = is_needed && !self.request.defines.iter().any(|it| it == setting);
        self.request.defines.extend(is_new.then(|| setting.to_owned()));
        is_new
    }

    fn lacks_framework(&self) -> bool {
        self.preprocessed.macros.iter().any(|it| it.name == "AICSIM_LACKS_FRAMEWORK")
    }

    fn leave_out(&mut self, errors: &[CompilerError]) -> Result<bool, Error> {
        let (tagged, lacks_framework) = (Preprocessed::new(&self.preprocess(true)?.stdout), self.lacks_framework());
        Ok(host_errors::leave_out(&mut self.sources, &tagged, errors, lacks_framework, &mut self.left_out))
    }

    /// The errors to show for a compile that ended with `errors`: their causes, where those lie elsewhere.
    fn failure(&self, errors: Vec<CompilerError>) -> Error {
        if errors.iter().any(|error| self.left_out.cause_of(error).is_some()) {
            return self.left_out.failure(&errors);
        }
        let at_once = errors.iter().any(CompilerError::is_in_library).then(|| self.attempt(true).ok()).flatten();
        Error::Source(Diagnostics::of(&at_once.filter(|it| it.iter().any(CompilerError::is_refusal)).unwrap_or(errors)))
    }

    /// Compiles it, and returns its kernels.
    pub fn compile(&mut self) -> Result<Vec<CompiledKernel>, Error> {
        let mut object = self.object(&|_, _| false)?;
        if !self.linked.is_empty() {
            self.linked.iter_mut().try_for_each(|other| other.object(&|_, _| false).map(drop))?;
            let objects = Vec::from_iter([&*self].into_iter().chain(&self.linked).map(|unit| unit.output("o")));
            self.clang.join(&objects, &self.output("joined"))?;
            object = read(&self.output("joined"))?;
        }
        let kernels = object_file::kernels(&object).map_err(ImageError::from)?;
        let constructors = object_file::constructors(&object).map_err(ImageError::from)?;
        let mut needed = BTreeSet::from_iter(kernels.iter().flat_map(|kernel| kernel.uses.left_out.clone()));
        // A constructor may have given a kernel's constant its value.
        needed.extend(&constructors.left_out);
        let is_used = |name: &&String| kernels.iter().any(|kernel| kernel.uses.variables.contains(*name));
        self.uninitialised =
            constructors.variables.iter().filter(is_used).map(|it| object_file::readable(it)).collect();
        // With no kernel to protect, an error is most likely what the user has come to hear of.
        if kernels.is_empty() && !self.lacks_framework() {
            needed.extend(0..self.left_out.0.len());
        }
        if !needed.is_empty() {
            let causes = needed.iter().filter_map(|&number| Some(&self.left_out.0.get(number)?.cause));
            return Err(self.left_out.failure(causes));
        }
        object_file::drop_constructors(&mut object).map_err(ImageError::from)?;
        cache::store(&self.output("o"), &object)?;
        Ok(kernels)
    }

    fn is_unoptimised(&self) -> bool {
        self.request.defines.iter().any(|it| it == crate::UNOPTIMISED)
    }

    /// What the user should know about its compile.
    pub fn notes(&self) -> Vec<String> {
        let why = "is not initialised, because its constructor does not run in a kernel";
        let globals = self.uninitialised.iter().map(|name| format!("the global `{name}` {why}"));
        let slow = self
            .is_unoptimised()
            .then(|| "the kernel was compiled without optimisation, so its cycles mean little".into());
        self.left_out.notes().chain(globals).chain(slow).chain(supplied::advice(&self.request, &self.asked)).collect()
    }

    /// Links what [`Unit::compile`] made.
    pub fn link(&self) -> Result<Program, Error> {
        Ok(Program::from_elf(self.clang.kind, self.executable(&[])?)?)
    }

    /// What each of the refusals with these `labels` says, and where.
    pub fn refusals(&self, labels: &BTreeSet<String>) -> Result<Vec<Diagnostic>, Error> {
        let elf = self.executable(&["--emit-relocs", "--unresolved-symbols=ignore-all"])?;
        let program = Program::from_elf(self.clang.kind, elf.clone())?;
        Ok(labels.iter().map(|label| refusal::explain(label, &self.request.product.name, &program, &elf)).collect())
    }

    fn executable(&self, flags: &[&str]) -> Result<Vec<u8>, Error> {
        let path = self.output("elf");
        self.clang.link(&self.output("o"), flags, &path)?;
        read(&path)
    }

    fn output(&self, extension: &str) -> PathBuf {
        self.folder.path().join("unit").with_extension(extension)
    }
}
