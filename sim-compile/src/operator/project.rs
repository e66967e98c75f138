//! Finds the files of an operator project.

use std::fs;
use std::path::{Path, PathBuf};

use sim_core::product::Product;

use super::OperatorError;
use crate::Error;

/// Where operator libraries keep the headers that their operators share, below the library's root.
const SHARED_HEADERS: [&str; 4] = ["common/inc", "common/inc/op_host", "common/include", "utils/inc"];
/// How far below `op_host` and `op_kernel` sources are looked for.
const MAX_DEPTH: usize = 4;

/// The files of one operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    /// The kernel's source.
    pub kernel: PathBuf,
    /// The sources of its definition, shape inference and tiling.
    pub host: Vec<PathBuf>,
    /// Folders to search for headers.
    pub includes: Vec<PathBuf>,
}

impl Project {
    /// `source` is a kernel's file or a project's folder, and each of `host` is a file or a folder.
    ///
    /// `kernel` chooses among the kernel files of a folder.
    pub fn find(source: &Path, host: &[PathBuf], kernel: Option<&str>, product: &Product) -> Result<Self, Error> {
        let lacks = |folder: &Path, missing| OperatorError::NoProject { folder: folder.to_owned(), missing };
        let arch = *product.npu_arch;
        let (mut file, mut others) = (source.to_owned(), Vec::new());
        if source.is_dir() {
            let is_kernel =
                |path: &PathBuf| fs::read(path).is_ok_and(|text| text.windows(10).any(|it| it == b"__global__"));
            others = sources_in(&source.join("op_kernel"), arch, 0).into_iter().filter(is_kernel).collect();
            if others.is_empty() {
                return Err(lacks(source, "kernel in a folder op_kernel").into());
            }
            file = others.remove(choose_kernel(source, &others, kernel)?);
        }
        let own_host = [source.join("op_host")];
        let mut files = Vec::new();
        for path in if host.is_empty() { &own_host } else { host } {
            if path.is_dir() || host.is_empty() {
                let inner = path.join("op_host");
                let found = sources_in(if inner.is_dir() { &inner } else { path }, arch, 0);
                if found.is_empty() {
                    return Err(
                        lacks(if host.is_empty() { source } else { path }, "host code in a folder op_host").into()
                    );
                }
                files.extend(found);
            } else {
                files.push(path.clone());
            }
        }
        // In a project of several operators, those of the others need not compile.
        let is_own = |path: &PathBuf| plain_name(path).starts_with(&plain_name(&file));
        let is_others = |path: &PathBuf| others.iter().any(|other| plain_name(path).starts_with(&plain_name(other)));
        let own_files_exist = files.iter().any(is_own);
        files.retain(|path| !own_files_exist || is_own(path) || !is_others(path));
        Ok(Self { includes: include_folders(&file, &files), kernel: file, host: files })
    }
}

/// A name without case or underscores, so that `AddCustom` and `add_custom.cpp` agree.
pub(super) fn plain_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_stem().unwrap_or_default().to_string_lossy().replace('_', "").to_lowercase()
}

fn choose_kernel(folder: &Path, files: &[PathBuf], kernel: Option<&str>) -> Result<usize, OperatorError> {
    let wanted = match kernel {
        Some(kernel) => plain_name(kernel.split('<').next().unwrap_or(kernel)),
        None => plain_name(folder.canonicalize().unwrap_or_default()),
    };
    let named = |name: &str| files.iter().position(|file| plain_name(file) == name);
    named(&wanted).or(named(&format!("{wanted}kernel"))).or((files.len() == 1).then_some(0)).ok_or_else(|| {
        let files = files.iter().map(|file| file.strip_prefix(folder).unwrap_or(file).display().to_string()).collect();
        OperatorError::SeveralKernelFiles { folder: folder.to_owned(), files }
    })
}

fn sources_in(folder: &Path, arch: u32, depth: usize) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    let mut sources = Vec::new();
    for path in entries.into_iter().filter(|path| is_wanted(&plain_name(path), arch)) {
        if path.is_dir() && depth < MAX_DEPTH {
            sources.extend(sources_in(&path, arch, depth + 1));
        } else if path.extension().is_some_and(|extension| ["cpp", "cc", "asc"].iter().any(|known| extension == *known))
        {
            sources.push(path);
        }
    }
    sources
}

/// Leaves out the calling interface, and what is meant for other chips.
fn is_wanted(name: &str, arch: u32) -> bool {
    let generation = name.rsplit_once("arch").and_then(|(_, digits)| digits.parse::<u32>().ok());
    // Operator libraries call the generation of 2201 both arch22 and arch32.
    let is_own = |generation| generation == arch / 100 || (generation, arch) == (32, 2201);
    generation.is_none_or(is_own) && name != "opapi" && !name.starts_with("aclnn") && !name.ends_with("apt")
}

fn include_folders(kernel: &Path, host: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for file in [kernel].into_iter().chain(host.iter().map(PathBuf::as_path)) {
        let named = |folder: &&Path| folder.ends_with("op_host") || folder.ends_with("op_kernel");
        if let Some(folder) = file.ancestors().find(named) {
            folders.extend([folder.to_owned(), folder.with_file_name("op_kernel"), folder.with_file_name(".")]);
        }
    }
    for root in kernel.canonicalize().unwrap_or_default().ancestors() {
        let shared: Vec<_> = SHARED_HEADERS.iter().map(|name| root.join(name)).filter(|path| path.is_dir()).collect();
        if !shared.is_empty() {
            folders.extend(shared.into_iter().chain([root.to_owned()]));
            break;
        }
    }
    let mut seen = std::collections::HashSet::new();
    folders.retain(|folder| seen.insert(folder.clone()));
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_operators_files_for_this_chip_are_taken() {
        let root = tempfile::tempdir().unwrap();
        let kernels =
            ["add_custom", "add_custom_apt", "arch35/add_custom", "mul"].map(|name| format!("op_kernel/{name}"));
        let hosts =
            ["add_custom_def", "arch22/tiling", "arch35/tiling", "op_api/add", "aclnn_add", "mul_def", "shared"];
        for name in kernels.into_iter().chain(hosts.map(|name| format!("op_host/{name}"))) {
            crate::cache::store(&root.path().join(name + ".cpp"), b"__global__").unwrap();
        }
        let find = |kernel| Project::find(root.path(), &[], kernel, &Product::named("a2").unwrap());
        let project = find(Some("AddCustom<half>")).unwrap();
        assert_eq!(project.kernel, root.path().join("op_kernel/add_custom.cpp"));
        let wanted = ["add_custom_def", "arch22/tiling", "shared"];
        assert_eq!(project.host, wanted.map(|name| root.path().join(format!("op_host/{name}.cpp"))));
        assert!(find(None).unwrap_err().to_string().ends_with("op_kernel/add_custom.cpp, op_kernel/mul.cpp"));
    }
}
