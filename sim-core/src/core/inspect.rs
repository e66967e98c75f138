//! Shows a core's insides to a debugger.

use sim_isa::Memory;
use sim_isa::address::{CODE_BASE, DATA_BASE};
use sim_isa::scalar::STACK_LIMIT;

use super::{Core, Stall};
use crate::debug::{Entry, Position};
use crate::log::FindingLog;
use crate::port::Request;
use crate::report::{CoreName, PipeFlag};
use crate::sites::Sites;

/// Copies the part of `bytes`, which start at `from`, that lies within `into`, which starts at `address`.
fn lay(from: u64, bytes: &[u8], address: u64, into: &mut [u8]) {
    let (bytes, into) =
        (bytes.get(address.saturating_sub(from) as usize..), into.get_mut(from.saturating_sub(address) as usize..));
    into.into_iter().flatten().zip(bytes.into_iter().flatten()).for_each(|(to, from)| *to = *from);
}

impl Core {
    pub fn name(&self) -> CoreName {
        self.cx.timeline.core
    }

    pub fn position(&self) -> Position {
        (self.hart.retired, self.hart.site().pc)
    }

    pub fn stall(&self) -> Option<Stall> {
        self.cx.stall
    }

    pub fn log(&self) -> &FindingLog {
        &self.cx.log
    }

    pub fn flags(&self) -> Vec<(PipeFlag, bool)> {
        self.pipes.flags.all().collect()
    }

    pub fn entries(&self) -> Vec<Entry> {
        let mut sites = Sites::new(self.cx.setup.launch.image.clone());
        sites.learn_all(self.stacks());
        self.pipes.entries(|site| sites.users_frame(self.cx.setup.kind, site))
    }

    /// Reads its code, its private memory or a local one. Returns how many of the bytes exist.
    pub fn read_own(&self, address: u64, into: &mut [u8]) -> usize {
        let setup = &self.cx.setup;
        let program = setup.launch.image.program(setup.kind).expect("a core runs a program");
        into.fill(0);
        let end = match Memory::of_local(address) {
            Some((memory, _)) => {
                lay(memory.base(), self.cx.local.memories.get(memory), address, into);
                memory.base() + setup.limits.capacities[memory as usize]
            }
            None if address < CODE_BASE => 0,
            None if address < DATA_BASE - STACK_LIMIT => {
                lay(CODE_BASE, bytemuck::cast_slice(&program.code), address, into);
                CODE_BASE + 4 * program.code.len() as u64
            }
            None => {
                // The stack has grown only as far as it was used.
                let held = (address..).take(into.len()).find_map(|at| Some((at, self.hart.private_bytes(at)?)));
                held.into_iter().for_each(|(from, bytes)| lay(from, bytes, address, into));
                DATA_BASE + program.data.len() as u64
            }
        };
        into.len().min(end.saturating_sub(address) as usize)
    }

    /// Lays over GM's bytes at `address` the writes that it has sent, if it `shows_sent`, and then its DCache's lines.
    pub fn overlay(&self, address: u64, into: &mut [u8], shows_sent: bool) {
        let policy = self.cx.setup.product.dcache_policy();
        for (_, request) in self.requests().iter().filter(|_| shows_sent) {
            match request {
                Request::Commit(_, store) if store.atomic.is_none() => {
                    store.contents().for_each(|(from, bytes)| lay(from, bytes, address, into))
                }
                Request::Store(write, value, None) => {
                    let region = write.access.region;
                    lay(region.start(), &value.to_le_bytes()[..region.span() as usize], address, into)
                }
                Request::WriteBack(_, line, _) => {
                    for run in policy.carried(line) {
                        lay(line.address + run.start as u64, &line.bytes[run], address, into)
                    }
                }
                _ => {}
            }
        }
        let dcache = self.dcache();
        for start in (dcache.line_of(address)..address + into.len() as u64).step_by(dcache.line_bytes() as usize) {
            dcache.line(start).into_iter().for_each(|line| lay(start, &line.bytes, address, into));
        }
    }
}
