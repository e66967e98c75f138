//! What the AscendCL reference allows on only some architectures.

use sim_core::product::Product;

pub(super) struct Support {
    /// Allocations in pages of 1 GiB.
    pub gigabyte_pages: bool,
    /// Allocations for copies between devices.
    pub peer_memory: bool,
    /// Streams and events that only the device uses.
    pub device_use_only: bool,
    /// How many events can hold one of the device's own at a time.
    pub events: usize,
}

impl Support {
    /// An architecture that the reference does not restrict gets everything.
    pub fn of(product: &Product) -> Self {
        let (gigabyte_pages, peer_memory, device_use_only, events) = match *product.npu_arch {
            1001 => (false, true, false, 65_535),
            2002 => (false, true, true, 1023),
            3002 => (false, false, false, 65_536),
            _ => (true, true, true, 65_536),
        };
        Self { gigabyte_pages, peer_memory, device_use_only, events }
    }
}
