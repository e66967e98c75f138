//! Takes checking off the port: the records are lent to another thread, which gets the accesses in batches.
//!
//! They come in the port's order, and the records come back before anything else needs them. So the findings are those
//! of one thread. A short write brings its values along. A long one cannot, and is checked at the port.

use std::ops::Range;

use sim_cache::hazard::{Fill, Hazard, NewAccess};
use sim_cache::order::{Stamp, View};
use sim_isa::plan::Atomic;

use super::records::Records;
use crate::pipeline::{Pipeline, Stage};
use crate::port::{GmAccess, Hits};

/// About as many as another thread checks in one turn of the port.
pub(super) const BATCH_ACCESSES: usize = 384;

pub(super) type Backlog = Pipeline<Box<Records>, Batch>;

#[derive(Clone, Debug)]
enum Item {
    Hits(Hits),
    Access {
        buffer: u64,
        access: GmAccess,
        fill: Option<Fill>,
        effect: u64,
    },
    /// Its `values` are the bytes that it finds, and then those that it brings.
    Change {
        stamp: Stamp,
        view: View,
        address: u64,
        values: Range<usize>,
        atomic: Option<Atomic>,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    items: Vec<Item>,
    values: Vec<u8>,
    accesses: usize,
    /// Those of each access that has any.
    pub hazards: Vec<Vec<Hazard>>,
}

impl Batch {
    pub fn is_full(&self) -> bool {
        self.accesses >= BATCH_ACCESSES
    }

    pub fn add_hits(&mut self, hits: Hits) {
        // These are quick to check, and the thread for them is mostly asleep.
        self.accesses += hits.stores.len().div_ceil(4);
        self.items.push(Item::Hits(hits));
    }

    #[inline]
    pub fn add_access(&mut self, buffer: u64, access: &GmAccess, fill: Option<&Fill>, effect: u64) {
        self.accesses += 1;
        self.items.push(Item::Access { buffer, access: access.clone(), fill: fill.cloned(), effect });
    }

    #[inline]
    pub fn add_change(&mut self, stamp: Stamp, view: &View, address: u64, values: [&[u8]; 2], atomic: Option<Atomic>) {
        let start = self.values.len();
        values.into_iter().for_each(|bytes| self.values.extend_from_slice(bytes));
        self.items.push(Item::Change { stamp, view: view.clone(), address, values: start..self.values.len(), atomic });
    }

    /// Whether its last item has the values of the write `stamp`.
    pub fn has_values_of(&self, stamp: Stamp) -> bool {
        matches!(self.items.last(), Some(Item::Change { stamp: last, .. }) if *last == stamp)
    }
}

impl Stage for Box<Records> {
    type Batch = Batch;

    fn work(&mut self, Batch { items, values, accesses, hazards }: &mut Batch) {
        let (mut found, mut latest) = (Vec::new(), (0, &[][..], &[][..]));
        let mut add = |records: &mut Records, buffer, new: NewAccess| {
            records.add(buffer, new, &mut found);
            hazards.extend((!found.is_empty()).then(|| std::mem::take(&mut found)));
        };
        for item in &*items {
            match item {
                Item::Hits(hits) => hits.accesses().for_each(|(buffer, new)| add(self, buffer, new)),
                &Item::Access { buffer, access: GmAccess { access, ref view }, ref fill, effect } => {
                    let (address, current, incoming) = latest;
                    let keeps = &|bytes: Range<u64>| {
                        let offset = |end: u64| (end.saturating_sub(address) as usize).min(current.len());
                        let part = offset(bytes.start)..offset(bytes.end);
                        current[part.clone()] == incoming[part]
                    };
                    add(self, buffer, NewAccess { access, view, fill: fill.as_ref(), effect, is_indifferent: keeps });
                }
                &Item::Change { stamp, ref view, address, values: ref place, atomic } => {
                    let (current, incoming) = values[place.clone()].split_at(place.len() / 2);
                    self.journal.add(stamp, view, address, [current, incoming], atomic);
                    latest = (address, current, incoming);
                }
            }
        }
        items.clear();
        values.clear();
        *accesses = 0;
    }
}
