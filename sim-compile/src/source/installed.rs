//! Finds headers that a kernel names by where an operator library installs them.
//!
//! The library's build copies each operator's `op_kernel` to a folder with the operator's name, side by side, and
//! `common/inc/op_kernel` to `inc`. So kernels write `../other_operator/part.h`.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

const KERNELS: &str = "op_kernel";

/// The file that `name` means to a source in `folder`, if it leads out of that operator and into another.
pub(super) fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let rest = name.trim_start_matches("../");
    let (other, rest) = rest.split_once('/').filter(|_| rest != name)?;
    let folder = Path::new(".").join(folder).canonicalize().ok()?;
    let project = folder.ancestors().find(|folder| folder.ends_with(KERNELS))?.parent()?;
    let header_of = |operator: PathBuf| Some(operator.join(KERNELS).join(rest)).filter(|path| path.is_file());
    if other == "inc" {
        return project.ancestors().find_map(|root| header_of(root.join("common/inc")));
    }
    let group = project.parent()?;
    header_of(group.join(other)).or_else(|| {
        let groups = fs::read_dir(group.parent()?).ok()?.flatten().map(|entry| entry.path());
        groups.sorted().find_map(|group| header_of(group.join(other)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_operators_and_the_shared_folder_are_found() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let headers = ["norm/rms/op_kernel/base.h", "quant/round/op_kernel/a/b.h", "common/inc/op_kernel/sizes.h"];
        for path in headers.iter().chain(&["norm/add/op_kernel/arch22/add.h"]) {
            crate::cache::store(&root.join(path), b"").unwrap();
        }
        let from = |folder, name| find(&root.join("norm/add/op_kernel").join(folder), name);
        assert_eq!(from("arch22", "../../rms/base.h"), Some(root.join(headers[0])));
        assert_eq!(from("", "../round/a/b.h"), Some(root.join(headers[1])));
        assert_eq!(from("", "../inc/sizes.h"), Some(root.join(headers[2])));
        assert_eq!([from("", "rms/base.h"), from("", "../rms/absent.h")], [None, None]);
    }
}
