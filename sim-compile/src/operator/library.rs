//! The layout of the vendor's operator libraries, in which operators are grouped and share host code.

use std::fs;
use std::path::{Path, PathBuf};

use super::project::{identity, plain_name};

/// Where a library keeps the headers that its operators share, below its root.
const SHARED_HEADERS: [&str; 4] = ["common/inc", "common/inc/op_host", "common/include", "utils/inc"];

pub(super) struct Library {
    root: PathBuf,
    /// The folder that holds the operator and its relatives.
    group: Option<PathBuf>,
}

impl Library {
    /// The library that `kernel` is in, if any.
    pub fn around(kernel: &Path) -> Option<Self> {
        let kernel = identity(kernel);
        let root = kernel.ancestors().find(|root| SHARED_HEADERS.iter().any(|name| root.join(name).is_dir()))?;
        let kernels = kernel.ancestors().find(|folder| folder.ends_with("op_kernel"));
        Some(Self { root: root.to_owned(), group: kernels.and_then(|it| it.ancestors().nth(2)).map(Path::to_owned) })
    }

    pub fn include_folders(&self) -> impl Iterator<Item = PathBuf> {
        let shared = SHARED_HEADERS.iter().map(|name| self.root.join(name)).filter(|path| path.is_dir());
        shared.chain([self.root.clone()]).chain(self.group.clone()).chain(self.host_folders(is_shared))
    }

    /// The files of other operators that register the functions which the operator's `own` files do not.
    pub fn lenders(&self, own: &[PathBuf], sources_in: &dyn Fn(&Path) -> Vec<PathBuf>) -> Vec<PathBuf> {
        let read = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let text: String = own.iter().map(read).collect();
        let Some(name) = text.split("OP_ADD(").nth(1).and_then(|rest| rest.split([')', ',']).next()) else {
            return Vec::new();
        };
        let lacking =
            [("IMPL_OP_OPTILING", "Tiling("), ("IMPL_OP_INFERSHAPE", "InferShape(")].map(|(registrar, call)| {
                (!text.contains(registrar) && !text.contains(call)).then(|| format!("{registrar}({name})"))
            });
        // Many operators infer no shapes, so that alone is not worth reading the whole group.
        let folders = match &lacking {
            [None, None] => Vec::new(),
            [None, _] => self.host_folders(is_shared),
            _ => self.host_folders(|_| true),
        };
        let lends = |text: String| lacking.iter().flatten().any(|registration| text.contains(registration));
        folders.iter().flat_map(|folder| sources_in(folder)).filter(|file| lends(read(file))).collect()
    }

    fn host_folders(&self, is_wanted: fn(&PathBuf) -> bool) -> Vec<PathBuf> {
        let members = self.group.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let mut folders: Vec<_> = members.filter(is_wanted).map(|member| member.join("op_host")).collect();
        folders.sort();
        folders
    }
}

fn is_shared(member: &impl AsRef<Path>) -> bool {
    ["utils", "common"].iter().any(|end| plain_name(member).ends_with(end))
}

#[cfg(test)]
mod tests {
    use sim_core::product::Product;

    use crate::operator::Project;

    #[test]
    fn an_operator_borrows_the_tiling_that_a_relative_registers_for_it() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let files = [
            ("norm/rms_v2/op_host/def.cpp", "OP_ADD(RmsV2);"),
            ("norm/norm_utils/op_host/shapes.cpp", "IMPL_OP_INFERSHAPE(RmsV2)"),
            ("norm/rms/op_host/tiling.cpp", "IMPL_OP_OPTILING(RmsV2)"),
            ("norm/rms/op_host/shapes.cpp", "IMPL_OP_INFERSHAPE(Rms)"),
            ("norm/rms_v2/op_kernel/rms_v2.cpp", "__global__"),
            ("common/inc/shared.h", ""),
        ];
        files.iter().for_each(|(path, text)| crate::cache::store(&root.join(path), text.as_bytes()).unwrap());
        let project = Project::find(&root.join("norm/rms_v2"), &[], None, &Product::named("a2").unwrap()).unwrap();
        assert_eq!(project.host, Vec::from_iter(files[..3].iter().map(|(path, _)| root.join(path))));
        assert!(
            ["common/inc", "norm", "norm/norm_utils/op_host"]
                .iter()
                .all(|it| project.includes.contains(&root.join(it)))
        );
    }
}
