//! `libaicsim_acl`: the C functions of `sim-runtime`, with the command line's reports behind them.

extern "C" fn start() {
    sim_console::library::start();
}

/// The system's loader calls this before any code of the program, its static initialisers included.
#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static START: extern "C" fn() = start;
