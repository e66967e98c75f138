//! Pinned host memory, which notices when the program touches bytes that a queued copy has yet to fill.
//!
//! The program's own loads and stores never pass through the runtime. So a watched page is saved and handed back to the
//! operating system, which can later say whether anything has brought it in again.

use std::io;
use std::ops::Range;

use memmap2::{MmapMut, UncheckedAdvice};

pub(super) struct Pinned {
    map: MmapMut,
    watches: Vec<Watch>,
}

struct Watch {
    /// Starts at a page boundary, and ends at one or at the end of the allocation.
    offsets: Range<usize>,
    saved: Vec<u8>,
    stream: u32,
}

/// The size of the host's pages.
pub(crate) fn page_bytes() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Pinned {
    pub fn new(bytes: u64) -> io::Result<Self> {
        let map = MmapMut::map_anon(bytes as usize)?;
        // A huge page would bring in the watched neighbours of any page. Hosts that refuse this have none.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::NoHugePage).ok();
        Ok(Self { map, watches: Vec::new() })
    }

    pub fn address(&self) -> u64 {
        self.map.as_ptr() as u64
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.map
    }

    /// Watches the pages that hold nothing but `offsets`, which a copy on `stream` will fill.
    pub fn watch(&mut self, offsets: Range<u64>, stream: u32) {
        let (page, end) = (page_bytes(), offsets.end as usize);
        let end = if end >= self.map.len() { self.map.len() } else { end / page * page };
        let offsets = (offsets.start as usize).next_multiple_of(page)..end;
        if offsets.is_empty() || self.watches.iter().any(|watch| overlap(&watch.offsets, &offsets)) {
            return;
        }
        let saved = self.map[offsets.clone()].to_vec();
        // SAFETY: nothing borrows these pages, and their bytes are put back before the runtime next uses them.
        unsafe { self.map.unchecked_advise_range(UncheckedAdvice::DontNeed, offsets.start, offsets.len()) }.ok();
        if self.resident_pages(&offsets).contains(&true) {
            // This host keeps the pages, or calls every page resident.
            self.map[offsets].copy_from_slice(&saved);
        } else {
            self.watches.push(Watch { offsets, saved, stream });
        }
    }

    /// Stops watching `offsets`. For each watch that the program broke, gives its stream and the first page touched.
    pub fn end_watches(&mut self, offsets: &Range<u64>) -> Vec<(u32, Range<u64>)> {
        let (page, offsets) = (page_bytes(), offsets.start as usize..offsets.end as usize);
        let ended: Vec<Watch> = self.watches.extract_if(.., |watch| overlap(&watch.offsets, &offsets)).collect();
        let mut broken = Vec::new();
        for watch in ended {
            let touched = self.resident_pages(&watch.offsets);
            let pages = self.map[watch.offsets.clone()].chunks_mut(page).zip(watch.saved.chunks(page));
            for ((bytes, saved), _) in pages.zip(&touched).filter(|(_, touched)| !**touched) {
                bytes.copy_from_slice(saved);
            }
            if let Some(first) = touched.iter().position(|&touched| touched) {
                let start = watch.offsets.start + first * page;
                broken.push((watch.stream, start as u64..(start + page).min(watch.offsets.end) as u64));
            }
        }
        broken
    }

    fn resident_pages(&self, offsets: &Range<usize>) -> Vec<bool> {
        let mut flags = vec![1_u8; offsets.len().div_ceil(page_bytes())];
        let start = (self.address() as usize + offsets.start) as *mut libc::c_void;
        // SAFETY: the range is mapped and starts at a page boundary, and `flags` has a byte for each of its pages.
        unsafe { libc::mincore(start, offsets.len(), flags.as_mut_ptr().cast()) };
        flags.into_iter().map(|flag| flag & 1 != 0).collect()
    }
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}
