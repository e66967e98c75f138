//! Buffers read from files, saved to them and checked against them.

use std::fs;
use std::io::Write;

use crate::common::{Folder, Run, aicsim_with};

fn double(more: &[&str]) -> Run {
    let line = "run tests/kernels/arguments.cpp --kernel scale --arg x=f32[2,3]:iota --arg out=f32[2,3]";
    aicsim_with(&format!("{line} --arg count=6 --arg factor=2"), more)
}

fn npy(descr: &str, fortran: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': (2, 3), }}");
    b"\x93NUMPY\x01\x00\x76\x00".iter().copied().chain(format!("{header:<117}\n").bytes()).chain(data).collect()
}

fn raw(values: [f32; 6]) -> Vec<u8> {
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

/// A tensor of 1 to 6 under each of `names`.
fn npz(method: zip::CompressionMethod, names: &[&str]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in names {
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        writer.start_file(format!("{name}.npy"), options).unwrap();
        writer.write_all(&npy("<f4", "False", raw([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]))).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The same values in bfloat16.
fn safetensors() -> Vec<u8> {
    let header =
        r#"{"__metadata__": {"format": "pt"}, "w": {"dtype": "BF16", "shape": [2, 3], "data_offsets": [0, 12]}}"#;
    let data = (1..=6u8).flat_map(|value| ((f32::from(value).to_bits() >> 16) as u16).to_le_bytes());
    (header.len() as u64).to_le_bytes().into_iter().chain(header.bytes()).chain(data).collect()
}

#[test]
fn a_container_holds_several_buffers_by_name() {
    let folder = Folder::new();
    for path in ["a:b.npz", "both.safetensors"].map(|name| folder.path(name)) {
        let check = |pair: &str| double(&["--expect", &pair.replace("FILE", &path)]);
        assert_eq!(double(&["--save", &format!("x={path}"), "--save", &format!("out={path}")]).status, 0);
        assert_eq!(["x=FILE:x", "out=FILE:out", "out=FILE:x"].map(|pair| check(pair).status), [0, 0, 1]);
        check("out=FILE").refused(&["2 tensors (out, x)", "FILE:out"]);
        check("out=FILE:oot").refused(&["`oot`", "`out`"]);
        // With a name the others stay, and without one the file is replaced.
        assert_eq!(double(&["--save", &format!("out={path}:layer/0")]).status, 0);
        assert_eq!(["x=FILE:x", "out=FILE:layer/0"].map(|pair| check(pair).status), [0, 0]);
        assert_eq!(double(&["--save", &format!("out={path}")]).status, 0);
        assert_eq!(check("out=FILE").status, 0);
    }
}

#[test]
fn other_formats_are_never_taken_for_raw_bytes() {
    let folder = Folder::new();
    for (name, recipe) in [("x.pt", "torch.load"), ("x.CSV", "loadtxt"), ("x.txt", "loadtxt"), ("x.h5", "numpy.save")] {
        let path = folder.write(name, "1.5,2.5,3.5,4.5,5.5,6.5\n");
        for (flag, value) in [("--arg", "x=@"), ("--arg", "x=f32[6]:@"), ("--expect", "out="), ("--save", "out=")] {
            double(&[flag, &format!("{value}{path}")]).refused(&[name, recipe]);
        }
        assert!(fs::read(path).unwrap().starts_with(b"1.5,"));
    }
}

#[test]
fn float64_is_rounded_with_a_note_unless_it_is_asked_for() {
    let folder = Folder::new();
    let file = folder.write("x.npy", npy("<f8", "False", [0.1f64; 6].into_iter().flat_map(f64::to_le_bytes)));
    let run = |value: String| {
        let source = folder.write("k.cpp", "__global__ void k(void* x, double* wide) { wide[1] += *(float*)x > 0; }");
        let words = [&source, "--arg", &format!("x={value}"), "--arg", &format!("wide=@{file}")];
        aicsim_with("run --json --print x --print wide", &words).clean()
    };
    let (rounded, kept) = (run(format!("@{file}")), run(format!("f64[6]:@{file}")));
    assert_eq!((rounded.buffer("x")[0] as f32, rounded.buffer("wide")[1]), (0.1, 1.1));
    assert!(rounded.json()["notes"].to_string().contains("`x` was rounded from float64 to f32"));
    assert_eq!(kept.buffer("x"), [0.1; 6]);
    assert!(!kept.json()["notes"].to_string().contains("float64"));
    assert_eq!(run("f64[3]:iota".into()).buffer("x"), [0.0, 1.0, 2.0]);
}

#[test]
fn every_kind_of_input_file_gives_the_same_result() {
    let (folder, values) = (Folder::new(), [1f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
    for (prefix, name, contents) in [
        ("f32[6]:", "输入 (1), raw.bin", raw(values)),
        ("", "untyped.bin", raw(values)),
        ("", "little.npy", npy("<f4", "False", raw(values))),
        ("", "big.NPY", npy(">f4", "False", values.into_iter().flat_map(f32::to_be_bytes))),
        ("", "fortran.npy", npy("<f4", "True", raw([1.0, 4.0, 2.0, 5.0, 3.0, 6.0]))),
        ("", "stored.npz", npz(zip::CompressionMethod::Stored, &["arr_0"])),
        ("f32[6]:", "deflated.NPZ", npz(zip::CompressionMethod::Deflated, &["x"])),
        ("f32[6]:", "halves.safetensors", safetensors()),
        ("f32[6]:", "double.npy", npy("<f8", "False", values.into_iter().flat_map(|it| f64::from(it).to_le_bytes()))),
    ] {
        let argument = format!("x={prefix}@{}", folder.write(name, contents));
        let run = double(&["--arg", &argument, "--print", "out", "--json"]).clean();
        assert_eq!(run.buffer("out"), [2.0, 4.0, 6.0, 8.0, 10.0, 12.0], "{name}");
    }
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let folder = Folder::new();
    let with =
        |prefix: &str, name, contents| double(&["--arg", &format!("x={prefix}@{}", folder.write(name, contents))]);
    with("f32[6]:", "short.bin", vec![0; 10]).refused(&["short.bin", "10 bytes", "needs 24"]);
    with("f32[7]:", "six.npy", npy("<f4", "False", [0; 24])).refused(&["six.npy", "6 elements"]);
    with("", "cut.npy", npy("<f4", "False", [0; 20])).refused(&["cut.npy", "20 of its 24 bytes"]);
    with("", "text.npz", b"1, 2, 3, 4".to_vec()).refused(&["text.npz", "not a whole .npz"]);
    with("", "cut.safetensors", safetensors()[..100].to_vec()).refused(&["cut.safetensors", "not a whole"]);
    let mut damaged = npz(zip::CompressionMethod::Stored, &["x"]);
    damaged[170] ^= 1;
    with("", "damaged.npz", damaged).refused(&["damaged.npz", "checksum"]);
    with("", "text.npy", b"1, 2, 3, 4".to_vec()).refused(&["text.npy", "does not start as a .npy"]);
}

#[test]
fn a_saved_buffer_is_what_a_later_run_expects() {
    let folder = Folder::new();
    for name in ["out.npy", "out.bin"] {
        let assignment = format!("out={}", folder.path(name));
        assert_eq!(double(&["--save", &assignment]).status, 0);
        assert!(fs::read(folder.path(name)).unwrap().ends_with(&raw([0.0, 2.0, 4.0, 6.0, 8.0, 10.0])));
        assert_eq!(double(&["--expect", &assignment, "--json"]).clean().json()["expect"][0]["passed"], true);
    }
}

#[test]
fn a_mismatch_fails_the_run_unless_it_is_within_the_tolerance() {
    let folder = Folder::new();
    let expect = format!("out={}", folder.write("golden.bin", raw([0.0, 2.0, 4.0, 6.0, 8.5, 10.0])));
    let strict = double(&["--expect", &expect]);
    assert_eq!(strict.status, 1);
    assert!(
        strict.out.contains("in 1 of 6 elements") && strict.out.contains("out[1, 1] is 8, expected 8.5"),
        "{}",
        strict.out
    );
    for (flag, value, status) in
        [("--atol", "0.5", 0), ("--atol", "0.4", 1), ("--rtol", "0.06", 0), ("--rtol", "0.05", 1)]
    {
        assert_eq!(double(&["--expect", &expect, flag, value]).status, status, "{flag} {value}");
    }
}

#[test]
fn a_run_that_is_refused_or_does_not_finish_keeps_an_earlier_file() {
    let folder = Folder::new();
    let kept = folder.write("kept.bin", "earlier");
    let save = format!("out={kept}");
    double(&["--save", &save, "--print", "oot"]).refused(&["`oot`"]);
    double(&["--save", &save, "--timing-only"]).refused(&["timing-only"]);
    double(&["--save", &save, "--save", &format!("x={}", folder.path("no/x.bin"))]).refused(&["folder does not exist"]);
    assert_eq!(double(&["--save", &save, "--max-cycles", "10"]).status, 1);
    assert_eq!(fs::read_to_string(kept).unwrap(), "earlier");
}
