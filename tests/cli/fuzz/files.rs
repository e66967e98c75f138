//! The parsers: argument values, data files, images, traces, launch and product files, and schedule tokens.

use std::fs;

use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use super::{fuzz, mutate, run};
use crate::common::{Folder, aicsim};

const TILING: &str = "(total: 0x1000, scale: 0.5, window: (start: 7, steps: [-1, 2, 3]))";

fn pick<'a>(rng: &mut Rng, texts: &'a [impl AsRef<str>]) -> &'a str {
    texts[rng.usize(..texts.len())].as_ref()
}

pub fn mutated(rng: &mut Rng, texts: &[impl AsRef<str>]) -> String {
    let (text, donor) = (pick(rng, texts), pick(rng, texts));
    mutate::text(rng, text, donor)
}

pub fn compiled(folder: &Folder, source: &str) -> String {
    let image = folder.path("kernel.img");
    assert_eq!(aicsim(&format!("cc {source} -o {image}")).status, 0);
    image
}

fn uncommented(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// Gigabytes are legal, but filling them would take all the time.
fn is_small(text: &str) -> bool {
    !["2147483648", "4294967295"].iter().any(|size| text.contains(size)) && text.matches("65536").count() == 0
}

#[test]
fn argument_values() {
    let folder = Folder::new();
    let (image, saved) = (compiled(&folder, "tests/kernels/arguments.cpp"), folder.path("x.npy"));
    aicsim(&format!(
        "run {image} --kernel scale --arg x=f32[2,3]:iota --arg out=x --arg count=0 --arg factor=1 --save x={saved}"
    ));
    let array = fs::read(&saved).unwrap();
    let values = [
        TILING,
        "(scale: 2, ..)",
        "f16[8,4]:random(0, 8)",
        "u8[64]:iota",
        "i32[3]:[1, 2, 3]",
        "bf16[4]:1.5",
        "out+4",
        "bool[2]:true",
        "i64[2]:random(-5, 5)",
        "u64[2]:random",
        "null",
        "-128",
        "0.25",
    ];
    let parameters = [("by_value", "tiling"), ("by_pointer", "tiling"), ("greet", "number")];
    fuzz(150, |rng| {
        let mut value = mutated(rng, &values);
        if rng.u8(..4) == 0 {
            let mut damaged = array.clone();
            mutate::bytes(rng, &mut damaged);
            if rng.bool() {
                let header = std::str::from_utf8(&array[10..128]).unwrap();
                let header = mutate::text(rng, header.trim_end(), "'<f8' '>i2' '|u1' '|V2' True False (0,) ()");
                damaged = [&array[..10], format!("{header:117}\n").as_bytes(), &array[128..]].concat();
            }
            value = format!("{}@{}", pick(rng, &["", "f16[6]:", "i8[6]:"]), folder.write("damaged.npy", damaged));
        }
        let (kernel, name) = parameters[rng.usize(..parameters.len())];
        let argument = format!("{name}={value}");
        let out = if kernel == "greet" { "--seed=0" } else { "--arg=out=f32[5]" };
        (!value.contains('[') || is_small(&value)) && run(&[&image, "--kernel", kernel, "--arg", &argument, out])
    });
}

#[test]
fn images() {
    const HEADER: usize = 28;
    let folder = Folder::new();
    let whole = fs::read(compiled(&folder, "tests/kernels/arguments.cpp")).unwrap();
    let (index, programs) =
        whole[HEADER + 8..].split_at(u64::from_le_bytes(whole[HEADER..][..8].try_into().unwrap()) as usize);
    let (index, tiling) = (std::str::from_utf8(index).unwrap(), format!("tiling={TILING}"));
    fuzz(100, |rng| {
        let (mut index, mut programs) = (index.to_owned(), programs.to_vec());
        match rng.u8(..4) {
            0 => index = mutate::text(rng, &index, &index),
            // The tables of an ELF file are at its two ends.
            1 => mutate::bytes(rng, programs.rchunks_mut(1500).next().unwrap()),
            _ => (0..8).for_each(|_| mutate::bytes(rng, &mut programs)),
        }
        // The checksum is made right, since it would stop all damage at the door.
        let body = [&(index.len() as u64).to_le_bytes(), index.as_bytes(), &programs].concat();
        let sealed = [&whole[..12], &(body.len() as u64).to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat();
        let (image, kernel) = (folder.write("damaged.img", sealed), pick(rng, &["by_value", "by_pointer"]));
        run(&[&image, "--kernel", kernel, "--blocks", "2", "--arg", "out=f32[5]", "--arg", &tiling])
    });
}

#[test]
fn traces() {
    let listed = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = listed(concat!(env!("CARGO_MANIFEST_DIR"), "/traces").into()).flat_map(listed).collect();
    paths.sort();
    let texts: Vec<_> = paths.iter().map(|path| uncommented(&fs::read_to_string(path).unwrap())).collect();
    let folder = Folder::new();
    fuzz(200, |rng| run(&[&folder.write("trace.ron", mutated(rng, &texts))]));
}

#[test]
fn launch_and_product_files() {
    let folder = Folder::new();
    let image = compiled(&folder, "kernels/add.cpp");
    let launch = r#"(format: 1, source: "kernel.img", product: "a2", set: {"clock_mhz": 900}, blocks: 2, seed: 3, l2: warm,
        args: {"x": "f16[64]:iota", "y": "x", "z": "f16[64]", "length": 64}, print: ["z"], allow: ["pipe-race"],
        launches: [(kernel: "add", args: {"length": 32}), (blocks: 1, tiling_key: 2)])"#;
    let product = aicsim("products a2").out;
    fuzz(60, |rng| {
        if rng.bool() {
            let text = mutate::text(rng, launch, launch);
            return is_small(&text) && run(&[&folder.write("launch.ron", text)]);
        }
        let product = folder.write("product.ron", mutate::text(rng, &product, &product));
        let arguments = ["x=f16[16384]", "y=x", "z=f16[16384]", "length=16384"].map(|it| format!("--arg={it}"));
        run(&[&[&image, "--product", &product, "--blocks=2"][..], &arguments.each_ref().map(String::as_str)].concat())
    });
}

#[test]
fn schedule_tokens() {
    const LETTERS: &[u8] = b"AAAQgBCDEIw_-8f";
    let trace = concat!(env!("CARGO_MANIFEST_DIR"), "/traces/cache/several-survivors.ron");
    let tokens =
        ["", "--evict-anytime", "--runs 3"].map(|flags| aicsim(&format!("explore {trace} --json {flags}")).json());
    let tokens = tokens.iter().flat_map(|result| result["outcomes"].as_array().unwrap());
    let tokens: Vec<_> = tokens.map(|outcome| outcome["schedule"].as_str().unwrap()).collect();
    fuzz(200, |rng| {
        let mut token = pick(rng, &tokens).as_bytes().to_vec();
        for _ in 0..rng.usize(0..=3) {
            let (at, letter) = (rng.usize(..token.len()), LETTERS[rng.usize(..LETTERS.len())]);
            match rng.u8(..8) {
                0 => token.truncate(at + 1),
                1 => drop(token.splice(at..at, [letter; 4].repeat(rng.usize(1..4)))),
                _ => token[at] = letter,
            }
        }
        run(&[trace, &format!("--schedule={}", String::from_utf8_lossy(&token))])
    });
}
