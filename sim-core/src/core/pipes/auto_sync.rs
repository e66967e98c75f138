//! The waits that the vendor's compiler inserts: between vector instructions, and between the scalar unit and the
//! vector, MTE2 and MTE3 pipes. It sees only accesses through tensors, in the order of their issue.

use sim_cache::Region;
use sim_cache::order::Clock;
use sim_isa::address::GLOBAL_BASE;
use sim_isa::plan::Plan;
use sim_isa::{Memory, Pipe, Site};

use crate::core::job::region_of;
use crate::core::local::Gap;
use crate::core::scalar_access::ScalarAccess;

const PIPES: [Pipe; 3] = [Pipe::Vector, Pipe::Mte2, Pipe::Mte3];
/// Past this many accesses of a pipe, the older half is folded into its hulls. Those jobs completed long ago.
const MOST_ACCESSES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Issued {
    region: Region,
    pub serial: u32,
    pub writes: bool,
    /// `None` for a hull.
    pub site: Option<Site>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct AutoSync {
    /// For each of [`PIPES`], by serial number.
    issued: [Vec<Issued>; PIPES.len()],
    /// The last vector job that later ones already wait for.
    pub vector_drained: u32,
}

fn last_conflict(issued: &[Issued], known: u32, region: &Region, writes: bool) -> Option<u32> {
    let mut unknown = issued.iter().rev().take_while(|earlier| earlier.serial > known);
    unknown.find(|earlier| (writes || earlier.writes) && earlier.region.overlap(region).is_some()).map(|it| it.serial)
}

impl AutoSync {
    pub fn covers(pipe: Pipe) -> bool {
        PIPES.contains(&pipe)
    }

    /// Notes job `serial`, and returns the job of its own pipe that it must wait for, or 0.
    #[inline]
    pub fn note_job(&mut self, pipe: Pipe, serial: u32, plan: &Plan, site: Site) -> u32 {
        let Some(index) = PIPES.iter().position(|&covered| covered == pipe) else { return 0 };
        let issued = &mut self.issued[index];
        let (before, mut after) = (issued.len(), 0);
        for access in plan.accesses.iter().filter(|access| access.operand.from_tensor) {
            let (region, writes) = (region_of(access), access.usage.writes());
            if pipe == Pipe::Vector && access.operand.memory != Memory::Results {
                after =
                    last_conflict(&issued[..before], self.vector_drained.max(after), &region, writes).unwrap_or(after);
            }
            issued.push(Issued { region, serial, writes, site: Some(site) });
        }
        if issued.len() > MOST_ACCESSES {
            fold_older(issued);
        }
        self.vector_drained = self.vector_drained.max(after);
        after
    }

    /// A job that a scalar access must wait for. If there is none, `gap` shrinks to the addresses for which that holds.
    pub fn awaited_by_scalar(&self, clock: &Clock, access: &ScalarAccess, gap: &mut Gap) -> Option<(Pipe, Issued)> {
        for (pipe, issued) in PIPES.into_iter().zip(&self.issued) {
            let unknown = issued.iter().rev().take_while(|earlier| earlier.serial > clock.0[pipe as usize]);
            for earlier in unknown.filter(|earlier| access.writes || earlier.writes) {
                if earlier.region.overlap(&access.region()).is_some() {
                    return Some((pipe, *earlier));
                }
                gap.exclude(&earlier.region);
            }
        }
        None
    }
}

fn fold_older(issued: &mut Vec<Issued>) {
    let older = issued.len() - MOST_ACCESSES / 2;
    let serial = issued[older - 1].serial;
    let mut hulls: [Option<Issued>; 4] = [None; 4];
    for earlier in &issued[..older] {
        let hull = &mut hulls[usize::from(earlier.writes) + 2 * usize::from(earlier.region.start() >= GLOBAL_BASE)];
        let (old, new) = (hull.map_or(earlier.region, |hull| hull.region), earlier.region);
        let region = (old.start().min(new.start())..old.end().max(new.end())).into();
        *hull = Some(Issued { region, serial, site: None, ..*earlier });
    }
    issued.splice(..older, hulls.into_iter().flatten());
}
