//! The `bisheng` command of `aicsim env`. It compiles Ascend C itself, and hands all else to the system's compiler.

mod invocation;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use invocation::{Invocation, Stage, Word};
use sim_compile::host::{Home, HostProgram, link_device_code};
use sim_console::{library, terminal};
use sim_core::product::Product;
use sim_launch::data::write_whole;

use super::ending::shell_status;

/// The vendor's compiler command, as the scripts of `env` call it
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Bisheng {
    home: PathBuf,
    #[arg(last = true)]
    words: Vec<String>,
}

struct Build<'a> {
    invocation: &'a Invocation,
    home: &'a Home,
    product: &'a Product,
}

impl Bisheng {
    pub fn execute(self) -> Result<ExitCode> {
        let (invocation, home) = (&Invocation::parse(&self.words)?, &Home(self.home));
        let product = &library::flags().and_then(|flags| flags.setup()).context(library::FLAGS)?.product;
        if let Some((option, arch)) = &invocation.architecture {
            let (name, own) = (&product.name, *product.npu_arch);
            ensure!(*arch == own, "{option} is not for {name}, which is dav-{own}; {}", other_product(*arch));
        }
        ensure!(
            home.is_for(product),
            "this build was configured for another product than {}; give `aicsim env` the same flags, or build in a new folder",
            product.name
        );
        Build { invocation, home, product }.run()
    }
}

fn other_product(arch: u32) -> String {
    match Product::built_in().into_iter().find(|product| *product.npu_arch == arch) {
        Some(product) => format!("use `aicsim env --product {}`", product.name),
        None => format!("aicsim has no product of dav-{arch}"),
    }
}

impl Build<'_> {
    fn run(&self) -> Result<ExitCode> {
        let Invocation { stage, words, output, .. } = self.invocation;
        let (mut plain, mut linked) = (Vec::<OsString>::new(), Vec::new());
        for word in words {
            match word {
                Word::Option(option) => plain.push(option.into()),
                Word::Linked(file) => linked.push(file.clone()),
                Word::Plain(file, language) => plain.extend(["-x", language, file, "-x", "none"].map(OsString::from)),
                Word::Ascend(file) if *stage == Stage::Compile => self.emit(file)?,
                Word::Ascend(file) => linked.push(self.compile(file)?),
            }
            // The order of objects and libraries matters to the linker.
            plain.extend(
                linked.last().filter(|_| matches!(word, Word::Linked(_) | Word::Ascend(_))).map(OsString::from),
            );
        }
        let has_plain_source = words.iter().any(|word| matches!(word, Word::Plain(..)));
        let mut command = Command::new("c++");
        command.args(plain).arg("-isystem").arg(self.home.include());
        command.args(output.iter().flat_map(|file| ["-o".as_ref(), file.as_os_str()]));
        match stage {
            Stage::Compile if !has_plain_source && self.invocation.has_ascend_source() => return Ok(ExitCode::SUCCESS),
            Stage::Compile | Stage::Inquire => {}
            Stage::Archive => {
                ensure!(
                    !has_plain_source,
                    "-lib takes only Ascend C and object files; compile the others with -c first"
                );
                let archive = output.as_ref().context("-lib needs -o")?;
                _ = fs::remove_file(archive);
                command = Command::new("ar");
                command.arg("qcs").arg(archive).args(linked);
            }
            Stage::Link if linked.is_empty() && !has_plain_source => {}
            Stage::Link => {
                command.args(link_device_code(&linked, self.product, &terminal::message)?);
                let libraries = self.home.libraries();
                command.arg("-L").arg(&libraries).args(["-lascendcl", "-pthread", "-Xlinker", "-rpath", "-Xlinker"]);
                command.arg(libraries);
            }
        }
        let exit = command.status().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(ExitCode::from(shell_status(exit).0))
    }

    /// The object file of `source`, in the cache.
    fn compile(&self, source: &Path) -> Result<PathBuf> {
        let Invocation { defines, includes, options, launch_headers, .. } = self.invocation;
        // The home's headers are for plain C++, and would hide those for kernels.
        let includes = &Vec::from_iter(includes.iter().filter(|folder| !self.home.holds(folder)).cloned());
        let (files, product, options) = (&[source.to_owned()], self.product, *options);
        let program = HostProgram { files, product, defines, includes, options, on_message: &terminal::message };
        let (object, headers) = program.build_with_headers()?;
        if let Some(folder) = launch_headers {
            fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
            headers.iter().try_for_each(|(name, text)| update(&folder.join(name), text.as_bytes()))?;
        }
        Ok(object)
    }

    /// Writes the object file of `source`, and its rule for Make.
    fn emit(&self, source: &Path) -> Result<()> {
        let Invocation { output, writes_rule, rule_file, rule_target, .. } = self.invocation;
        let named_after = || Path::new(source.file_name().unwrap_or_default()).with_extension("o");
        let object = output.clone().unwrap_or_else(named_after);
        update(&object, &fs::read(self.compile(source)?)?)?;
        if *writes_rule {
            // Only the cache knows all that three compilations read. So the rule names a file that is never there.
            let target = rule_target.clone().unwrap_or_else(|| object.display().to_string().replace(' ', "\\ "));
            let rule = format!("{target}: aicsim-always\naicsim-always:\n");
            write_whole(&rule_file.clone().unwrap_or(object.with_extension("d")), &[rule.as_bytes()])?;
        }
        Ok(())
    }
}

/// Leaves a file that is right already, so that nothing after it is built again.
pub(super) fn update(path: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == contents) { Ok(()) } else { write_whole(path, &[contents]) }
}
