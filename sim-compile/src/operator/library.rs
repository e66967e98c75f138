//! The layout of the vendor's operator libraries, in which operators are grouped and share host code.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::paths::{canonical, plain_name};

/// Where a library keeps the headers that its operators share, below its root.
const SHARED_HEADERS: [&str; 5] =
    ["common/inc", "common/inc/op_host", "common/include", "common/include/kernel", "utils/inc"];

pub(super) struct Library {
    root: PathBuf,
    /// The folder that holds the operator and its relatives.
    group: Option<PathBuf>,
}

impl Library {
    /// The library that `kernel` is in, if any.
    pub fn around(kernel: &Path) -> Option<Self> {
        let kernel = canonical(kernel);
        let root = kernel.ancestors().find(|root| SHARED_HEADERS.iter().any(|name| root.join(name).is_dir()))?;
        let kernels = kernel.ancestors().find(|folder| folder.ends_with("op_kernel"));
        Some(Self { root: root.to_owned(), group: kernels.and_then(|it| it.ancestors().nth(2)).map(Path::to_owned) })
    }

    pub fn include_folders(&self) -> impl Iterator<Item = PathBuf> {
        let shared = SHARED_HEADERS.iter().map(|name| self.root.join(name)).filter(|path| path.is_dir());
        shared.chain([self.root.clone()]).chain(self.group.clone()).chain(self.host_folders(true))
    }

    /// The `op_host` folders of the group: all, or only those that its members share.
    pub fn host_folders(&self, only_shared: bool) -> Vec<PathBuf> {
        let members = self.group.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let wanted = members.filter(|member| !only_shared || is_shared(member));
        wanted.map(|member| member.join("op_host")).filter(|folder| folder.is_dir()).sorted().collect()
    }
}

fn is_shared(member: &impl AsRef<Path>) -> bool {
    ["utils", "common"].iter().any(|end| plain_name(member).ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_named_like_a_shared_folder_is_none() {
        let folder = tempfile::tempdir().unwrap();
        let root = canonical(folder.path());
        for name in ["utils/inc/a.h", "utils.h", "norm_common/op_host/b.h", "add/op_kernel/add.cpp"] {
            crate::cache::store(&root.join(name), b"").unwrap();
        }
        let library = Library::around(&root.join("add/op_kernel/add.cpp")).unwrap();
        assert_eq!(library.host_folders(true), [root.join("norm_common/op_host")]);
    }
}
