//! The AscendCL runtime that programs link under `aicsim env`. `build.rs` makes it a shared library.

extern "C" fn start() {
    sim_console::library::start_in_environment();
}

/// The system's loader calls this before any code of the program, its static initialisers included.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
static START: extern "C" fn() = start;

/// Naming the C functions keeps them in the library.
fn main() {
    println!("{} functions for `aicsim env`", sim_runtime::abi::function_table().len());
}
