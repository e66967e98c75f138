//! A cache that cannot be written, and builds that are interrupted.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::common::{Folder, aicsim};

/// The second kernel is only in the build for cube cores.
const KERNELS: &str = "__global__ __vector__ void on_vector() {}
    #ifdef __DAV_CUBE__\n__global__ __cube__ void on_cube() {}\n#endif";

/// The compiler that the other tests use.
pub fn zig() -> PathBuf {
    std::env::var_os("AICSIM_ZIG").map(PathBuf::from).unwrap_or_else(|| {
        assert_eq!(aicsim("cc kernels/slots.cpp").status, 0);
        sim_compile::cache_folder().unwrap().join(format!("zig-{}/ziglang/zig", sim_compile::ZIG_VERSION))
    })
}

/// Runs `aicsim` in `home`, with its cache and its temporary folder there, and its `bin` first on the path.
fn run(home: &Folder, zig: impl Into<OsString>, line: &str) -> Output {
    fs::create_dir_all(home.path("tmp")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_aicsim"));
    command.args(line.split(' ')).current_dir(home.path("")).env("AICSIM_ZIG", zig.into());
    command.env("PATH", format!("{}:{}", home.path("bin"), std::env::var("PATH").unwrap()));
    command.env("AICSIM_CACHE", home.path("cache")).env("TMPDIR", home.path("tmp")).output().unwrap()
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn script(home: &Folder, name: &str, text: &str) -> String {
    let path = home.write(name, format!("#!/bin/sh\n{text}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn scratch_folders(folder: &str) -> usize {
    fs::read_dir(folder).unwrap().flatten().filter(|it| it.file_name().to_string_lossy().starts_with("aicsim")).count()
}

#[test]
fn a_cache_that_cannot_be_written_is_read_and_stood_in_for() {
    let (home, zig) = (Folder::new(), zig());
    home.write("old.cpp", KERNELS);
    home.write("new.cpp", format!("{KERNELS}\nint main() {{ return 0; }}"));
    printed(run(&home, &zig, "cc old.cpp"));
    // A file in a folder's place stops root too.
    fs::remove_dir_all(home.path("cache/headers")).unwrap();
    home.write("cache/headers", "");
    assert!(printed(run(&home, "no-compiler", "cc old.cpp")).contains("on_cube"));

    fs::remove_dir_all(home.path("cache")).unwrap();
    home.write("cache", "");
    printed(run(&home, &zig, "run new.cpp --kernel on_vector"));
    printed(run(&home, &zig, "exec new.cpp"));
    symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels/operators/scale"), home.path("scale")).unwrap();
    printed(run(&home, &zig, "cc scale"));

    let stand_in = fs::read_dir(home.path("tmp")).unwrap().next().unwrap().unwrap().path();
    fs::set_permissions(stand_in, fs::Permissions::from_mode(0o777)).unwrap();
    assert!(String::from_utf8_lossy(&run(&home, &zig, "cc new.cpp").stderr).contains("open to other users"));
}

#[test]
fn an_interrupted_compile_leaves_no_partial_image_and_no_pile_of_folders() {
    let (home, zig) = (Folder::new(), zig());
    home.write("k.cpp", KERNELS);
    symlink(zig.with_file_name("lib"), home.path("lib")).unwrap();
    // The compiler alone ends where aicsim is part of a process that handles the signal.
    for victims in ["$$", "$PPID $$"] {
        let text = format!("case \"$*\" in *__DAV_CUBE__*unit.o*) kill {victims};; esac\nexec {zig:?} \"$@\"");
        assert!(!run(&home, script(&home, "zig", &text), "cc k.cpp").status.success());
    }
    assert!(scratch_folders(&home.path("tmp")) > 0);
    // The build for vector cores may outlive aicsim, and write to its folder while that is removed.
    assert!(printed(run(&home, &zig, "cc k.cpp")).contains("on_cube"));
    printed(run(&home, &zig, "cc k.cpp -DAGAIN"));
    assert_eq!(scratch_folders(&home.path("tmp")), 0);
}

#[test]
fn an_interrupted_install_is_not_trusted_and_is_cleared_away() {
    let home = Folder::new();
    home.write("k.cpp", KERNELS);
    let pip = |then: &str| {
        let start = "[ $3 = install ] || exit 0; for target; do :; done; mkdir $target $TMPDIR/aicsim-pip$$";
        script(&home, "bin/python3", &format!("{start}\n{then}"));
        run(&home, "", "cc k.cpp")
    };
    assert!(!pip("mkdir $target/ziglang; touch $target/ziglang/zig; kill $PPID").status.success());
    printed(pip(&format!("ln -s {:?} $target/ziglang", zig().parent().unwrap())));
    assert_eq!(["cache", "tmp"].map(|name| scratch_folders(&home.path(name))), [0, 0]);
}

#[test]
fn a_second_tiling_key_needs_no_preprocessor_unless_that_tests_the_key() {
    let (home, zig) = (Folder::new(), zig());
    symlink(zig.with_file_name("lib"), home.path("lib")).unwrap();
    let logged = script(&home, "zig", &format!("echo \"$*\" >> {:?}\nexec {zig:?} \"$@\"", home.path("log")));
    home.write(
        "plain.cpp",
        "#include \"part.h\"\n__global__ __vector__ void k(int* out) { *out = PART + TILING_KEY_VAR; }",
    );
    home.write("part.h", "#define PART 10\n");
    home.write("other.h", "#define PART 50\n");
    let choice = "#if TILING_KEY_IS(2)\n#include \"other.h\"\n#else\n#include \"part.h\"\n#endif\n";
    home.write("chosen.cpp", format!("{choice}__global__ __vector__ void k(int* out) {{ *out = PART; }}"));
    let stored = |file: &str, key: u32| {
        home.write("log", "");
        let text =
            printed(run(&home, &logged, &format!("run {file} --tiling-key {key} --arg out=i32[1] --print out --json")));
        let out = serde_json::from_str::<serde_json::Value>(&text).unwrap()["buffers"]["out"][0].as_i64().unwrap();
        (out, fs::read_to_string(home.path("log")).unwrap().contains(" -E "))
    };
    assert_eq!([1, 2].map(|key| stored("plain.cpp", key)), [(11, true), (12, false)]);
    assert_eq!([1, 2].map(|key| stored("chosen.cpp", key)), [(10, true), (50, true)]);
    home.write("part.h", "#include \"other.h\"\n");
    assert_eq!(stored("plain.cpp", 3), (53, true));
    fs::read_dir(home.path("cache/scans")).unwrap().for_each(|entry| {
        let path = entry.unwrap().path();
        fs::write(&path, &fs::read(&path).unwrap()[..2000]).unwrap();
    });
    assert_eq!(stored("plain.cpp", 4), (54, true));
}
