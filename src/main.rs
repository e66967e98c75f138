//! The `aicsim` command.

fn main() -> std::process::ExitCode {
    aicsim::commands::main()
}
