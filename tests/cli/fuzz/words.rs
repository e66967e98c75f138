//! The parsers of a command's words: expressions, the values of variables, and the options of `bisheng`.

use sim_console::invocation::Invocation;
use sim_launch::Description;

use super::files::{compiled, mutated};
use super::{fuzz, run};
use crate::common::Folder;

#[test]
fn expressions() {
    let folder = Folder::new();
    let image = compiled(&folder, "kernels/slots.cpp");
    let texts = [
        "{n}",
        "{(n + 3) * 2 - 1}",
        "{min(n, 4) << 2 >> 1}",
        "{max(-n, 0x10) % 7 / 1}",
        "{ceil_div(n, 3) + align_up(n, 16)}",
        "1{n}",
        "{{n}}",
    ];
    fuzz(300, |rng| run(&[&image, "--let=n=5", "--arg=out=i32[1]", &format!("--arg=stride={}", mutated(rng, &texts))]));
}

#[test]
fn ranges() {
    let texts = ["17", "1..49", "-3..=0x30", "8,16,40", "1..4, 9, 100..=102"];
    fuzz(2000, |rng| Description::new("kernels/slots.cpp").set_variable("n", &mutated(rng, &texts)).is_ok());
}

#[test]
fn compiler_options() {
    let texts = [
        "a.asc -o a --npu-arch=dav-2201 -DA=1 -D B -UA -I include -O2 -Wall",
        "-xcce a.cpp -c --cce-aicore-arch=dav-c220-vec --cce-auto-sync=off --cce-pto-enable -MD -MF a.d",
        "-x asc a.cpp -x none b.o -shared -dc --npu-soc=Ascend910B4 -L lib -lm -Wl,-z,now",
        "a.cce --cce-aicore-only -c -mllvm -cce-aicore-dcci-before-kernel-end=false --run-mode=cpu -Xhost-start -g -Xhost-end",
    ];
    fuzz(2000, |rng| Invocation::parse(&Vec::from_iter(mutated(rng, &texts).split(' ').map(str::to_owned))).is_ok());
}
