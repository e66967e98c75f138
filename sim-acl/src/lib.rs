//! `libaicsim_acl`: the C functions of `sim-runtime`, with the command line's reports behind them.

use clap::Parser;
use sim_console::flags::DeviceFlags;

/// The flags in `AICSIM_FLAGS`
#[derive(Parser)]
#[command(name = "AICSIM_FLAGS", no_binary_name = true)]
struct Environment {
    #[command(flatten)]
    device: DeviceFlags,
}

/// Starts the runtime, or ends the process with status 2.
extern "C" fn start() {
    let flags = std::env::var("AICSIM_FLAGS").unwrap_or_default();
    if let Err(error) = sim_console::install(&Environment::parse_from(flags.split_whitespace()).device, None, true) {
        sim_console::terminal::error(&error.context("AICSIM_FLAGS"));
        std::process::exit(2);
    }
}

/// The system's loader calls this before any code of the program, its static initialisers included.
#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static START: extern "C" fn() = start;
