//! One request's translation unit, written out and ready to be compiled for any kind of core.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use sim_isa::CoreKind;
use sim_isa::image::{ImageError, Program};
use tempfile::TempDir;

use crate::clang::Clang;
use crate::object_file::{self, CHOICE_SECTION, Found};
use crate::operator::supplied;
use crate::source::{Launch, Sources, host_code, loosen_value_packs, rewrite};
use crate::toolchain::Toolchain;
use crate::{Error, Headers, Request, cache};

pub(crate) struct Unit<'a> {
    request: &'a Request<'a>,
    headers: &'a Headers,
    toolchain: &'a Toolchain,
    folder: TempDir,
    /// What every unit with the same options starts with, if it is worth precompiling.
    shared_start: Option<String>,
    /// Where to look for the headers that the scan could not foresee.
    includes: Vec<PathBuf>,
}

impl<'a> Unit<'a> {
    pub fn write(
        request: &'a Request,
        sources: &Sources,
        headers: &'a Headers,
        toolchain: &'a Toolchain,
    ) -> Result<Self, Error> {
        let folder =
            tempfile::Builder::new().prefix("aicsim").tempdir().map_err(Error::io("use", &std::env::temp_dir()))?;
        // A launch stays a call, so that it instantiates its kernel.
        let as_call = |launch: &Launch| launch.call();
        // The vendor's operator build skips launching functions, so theirs are often broken.
        let is_wrapped_kernel = |words: Vec<&str>| !words.contains(&"main") && !host_code::has_template_kernel(&words);
        let drops_launches = sources.contains("<<<") && (request.is_operator || is_wrapped_kernel(sources.words()));
        let lacks_framework = sources.lacks_framework();
        let unwanted = |words: &[&str]| {
            (drops_launches && host_code::launches(words)) || (lacks_framework && host_code::uses_framework(words))
        };
        let main = sources.write_copy(folder.path(), &|text| {
            let stripped = (drops_launches || lacks_framework).then(|| host_code::strip(text, &unwanted));
            loosen_value_packs(rewrite(stripped.as_deref().unwrap_or(text), &as_call))
        })?;

        // Only the macros that configure our headers come before them, so that -DN=4 cannot break a parameter N.
        let tested = headers.tested_macros();
        let (mut start, mut text) = (String::new(), "#line 1 \"<command line>\"\n".to_owned());
        for (name, line) in request.macros()? {
            *(if tested.contains(name.as_bytes()) { &mut start } else { &mut text }) += &line;
        }
        start += "#include \"aicsim/entry.h\"\n#include \"aicsim/tiling.h\"\n";
        let shared_start = if sources.opens_unconfigured(&tested) {
            Some(start + "#include \"kernel_operator.h\"\n")
        } else {
            text.insert_str(0, &start);
            None
        };

        text += &format!("#line 1 \"<generated>\"\n{}", supplied::text(request, sources));
        text += &format!("#include {:?}\n", main.file_name().unwrap_or_default());
        if let Some(kernel) = request.instantiation() {
            text += &format!("[[gnu::used, gnu::section(\"{CHOICE_SECTION}\")]] static const auto aicsimChoice = &\n");
            text += &format!("#line 1 \"--kernel\"\n{kernel};\n");
        }
        cache::store(&folder.path().join("unit.cpp"), text.as_bytes())?;
        Ok(Self { request, headers, toolchain, folder, shared_start, includes: sources.folders() })
    }

    /// Compiles it with further `flags`, and returns the object file.
    pub fn object(&self, kind: CoreKind, flags: &[String]) -> Result<Vec<u8>, Error> {
        let (clang, path) = (self.clang(kind), self.output(kind, "o"));
        let mut words: Vec<OsString> = flags.iter().map(OsString::from).collect();
        if let Some(text) = &self.shared_start {
            words.extend(["-include-pch".into(), clang.precompile(text)?.into()]);
        }
        words.extend(self.includes.iter().flat_map(|folder| ["-idirafter".into(), folder.into()]));
        clang.compile(&self.folder.path().join("unit.cpp"), &words, &path)?;
        fs::read(&path).map_err(Error::io("read", &path))
    }

    /// Compiles it, and returns the kernels that it has on cores of `kind`.
    pub fn compile(&self, kind: CoreKind) -> Result<Vec<Found>, Error> {
        let (mut object, path) = (self.object(kind, &[])?, self.output(kind, "o"));
        object_file::drop_constructors(&mut object).map_err(ImageError::from)?;
        cache::store(&path, &object)?;
        Ok(object_file::kernels(&object).map_err(ImageError::from)?)
    }

    /// Links what [`Unit::compile`] made.
    pub fn link(&self, kind: CoreKind) -> Result<Program, Error> {
        let path = self.output(kind, "elf");
        self.clang(kind).link(&self.output(kind, "o"), &path)?;
        Ok(Program::from_elf(kind, fs::read(&path).map_err(Error::io("read", &path))?)?)
    }

    fn clang(&self, kind: CoreKind) -> Clang<'_> {
        Clang { toolchain: self.toolchain, headers: self.headers, product: self.request.product, kind }
    }

    fn output(&self, kind: CoreKind, extension: &str) -> PathBuf {
        self.folder.path().join(format!("{kind:?}.{extension}"))
    }
}
