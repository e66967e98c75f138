//! Lets gdb step through one launch. Its threads are the blocks on one kind of core.
//!
//! Runs are deterministic, so the launch first runs alone. The debugger then stops at just the findings that the report
//! will have, with the report's words.

mod findings;
mod link;
mod monitor;
mod registers;
mod script;
mod session;
mod target;

use std::net::{Ipv4Addr, TcpListener};

use anyhow::{Context, Result, bail, ensure};
use sim_isa::CoreKind;
use sim_launch::{Prepared, Run};
use sim_report::Terms;

use crate::findings::Expected;
use crate::script::Files;
use crate::session::Session;
use crate::target::Chip;

/// What to debug, and where gdb connects.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// On the loopback address; 0 takes any that is free.
    pub port: u16,
    /// Counted from 1.
    pub launch: usize,
    /// Whether the threads of a mixed kernel are its cube cores.
    pub cube: bool,
}

/// Waits for gdb, and runs `prepared` under it. `on_message` hears how to connect.
pub fn debug(prepared: Prepared, choice: Choice, terms: Terms, on_message: &dyn Fn(&str)) -> Result<Run> {
    let has_values = !prepared.description.options.timing_only;
    ensure!(has_values && prepared.description.schedule.is_none(), "gdb needs a timed run with values");
    let (count, number) = (prepared.launches.len(), choice.launch);
    let launch = number.checked_sub(1).and_then(|index| prepared.launches.get(index));
    let launch = launch.with_context(|| format!("there is no launch {number}: they are numbered 1 to {count}"))?;
    let entries = &launch.image.kernels[launch.kernel].entries;
    let entry = entries.iter().min_by_key(|it| (it.0 == CoreKind::Cube) != choice.cube);
    let &(kind, entry) = entry.context("the kernel runs on no core")?;
    ensure!(!choice.cube || kind == CoreKind::Cube, "the kernel does not run on separate cube cores");
    let elf = launch.image.program(kind).and_then(|it| it.elf()).context("gdb needs a compiled kernel, not a trace")?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, choice.port));
    let listener = listener.with_context(|| format!("cannot wait for gdb on port {}", choice.port))?;
    let address = listener.local_addr()?;
    let files = Files::write(&prepared, elf, entry, address)?;

    let mut rehearsal = prepared.clone();
    (rehearsal.description.outputs, rehearsal.description.uncertainty) = Default::default();
    let rehearsal = rehearsal.run(())?;
    let Some(launched) = rehearsal.launches.get(number - 1) else {
        bail!("launch {number} never starts, because launch {} does not finish", rehearsal.launches.len())
    };
    let expected = Expected::of(&launched.report, &prepared, terms);
    let chip = Chip::new(kind, files.executable(), rehearsal.prepared);

    on_message(&format!("waiting for gdb on {address}; start it with: {}", files.command()?));
    let stream = listener.accept().context("gdb could not connect")?.0;
    drop(listener);
    let mut session = Session::new(stream, chip, expected, number - 1, on_message)?;
    let run = prepared.run(&mut session);
    session.finish(run.as_ref().map_or(2, |run| run.failed().into()))?;
    Ok(run?)
}
