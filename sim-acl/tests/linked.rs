//! Builds the example as its CMake recipe does, and runs it against the shared library.

use std::env::{self, consts};
use std::path::Path;
use std::process::Command;

use sim_compile::host::HostProgram;
use sim_core::product::Product;

#[test]
fn a_program_runs_with_the_shared_library() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let kernels = HostProgram {
        files: &[root.join("example/count.asc")],
        product: &Product::named("a2").unwrap(),
        defines: &["STEP=10".to_owned()],
        includes: &[],
        options: Default::default(),
        on_message: &|_| {},
    };
    let library = env::current_exe().unwrap().with_file_name(format!("libaicsim_acl{}", consts::DLL_SUFFIX));
    let program = folder.path().join("count");
    let mut link = Command::new("c++");
    link.arg(root.join("example/main.cpp")).arg("-I").arg(root.join("../sim-compile/include-host"));
    assert!(link.args([kernels.build_object().unwrap(), library]).arg("-o").arg(&program).status().unwrap().success());

    let run = |flags| {
        let output = Command::new(&program).env("AICSIM_FLAGS", flags).output().unwrap();
        (output.status.code(), [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()))
    };
    let (status, [out, err]) = run("--product Ascend910B2 --seed 3");
    assert_eq!((status, out.as_str()), (Some(0), "Ascend910B2: 10 20\n"), "{err}");
    assert!(err.contains("count on") && err.contains("2 blocks"), "{err}");
    let (status, [_, err]) = run("--product none");
    assert!(status == Some(2) && err.contains("AICSIM_FLAGS"), "{err}");
}
