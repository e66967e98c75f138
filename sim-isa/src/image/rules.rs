//! The texts of a program's probes, as `aicsim/rule.h` leaves them in two sections that are not loaded.

use std::collections::HashMap;
use std::sync::Arc;

use object::{Object, ObjectSection};

/// The fields of a probe's text.
pub type RuleText = Vec<Arc<str>>;

/// By the address of the probe.
pub(super) fn read(elf: &[u8]) -> Option<HashMap<u32, RuleText>> {
    let file = object::File::parse(elf).ok()?;
    let [places, texts] = [".aicsim.probes", ".aicsim.texts"].map(|name| file.section_by_name(name)?.data().ok());
    let (places, texts) = (places?.as_chunks::<4>().0.as_chunks().0, texts?);
    let entry = |&[pc, offset]: &[[u8; 4]; 2]| {
        let text = std::ffi::CStr::from_bytes_until_nul(texts.get(u32::from_le_bytes(offset) as usize..)?).ok()?;
        Some((u32::from_le_bytes(pc), text.to_string_lossy().split('~').map(Arc::from).collect()))
    };
    Some(places.iter().filter_map(entry).collect())
}
