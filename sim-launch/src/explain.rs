//! Says where elements came from: those that the user names, and the first of each buffer that is not as expected.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use sim_core::Device;
use sim_core::input::parse_integer;
use sim_core::lineage::{self, Lineage, Traced};
use sim_isa::ElementType;

use crate::bind::Buffer;
use crate::expect::Expectation;
use crate::prepare::Prepared;

/// One element of a buffer, traced back.
pub struct Explained {
    /// Its buffer.
    pub buffer: Buffer,
    /// Its place in the flattened buffer.
    pub index: u64,
    /// Where it came from.
    pub traced: Traced,
    /// If it is its buffer's first mismatch, who wrote all of them.
    pub blame: Option<Blame>,
}

/// Who last wrote the elements that are not as expected.
pub struct Blame {
    /// The blocks that wrote some.
    pub blocks: BTreeSet<u32>,
    /// How many blocks wrote any of the buffer.
    pub writing_blocks: usize,
    /// How many of those elements nothing wrote.
    pub unwritten: u64,
}

impl Prepared {
    /// The buffer and the flat index of the element that `text` names, such as `z[17]`.
    #[doc(hidden)]
    pub fn element(&self, text: &str) -> Result<(Buffer, u64)> {
        let parts = text.trim().strip_suffix(']').and_then(|it| it.split_once('['));
        let (name, indices) = parts.context("an element is written like z[17] or z[2,5]")?;
        let buffer = self.buffer(name.trim())?;
        let index = |text: &str| parse_integer(text.trim()).and_then(|it| u64::try_from(it).ok());
        let indices = indices.replace("][", ",").split(',').map(index).collect::<Option<Vec<_>>>();
        let (indices, flat) = (indices.context("an index is a whole number from 0")?, [buffer.shape.length()]);
        let extents = if indices.len() == 1 { &flat } else { buffer.shape.dimensions() };
        let is_inside =
            indices.len() == extents.len() && indices.iter().zip(extents).all(|(index, extent)| index < extent);
        ensure!(is_inside, "`{}` is {}", buffer.name, buffer.shape);
        Ok((buffer.clone(), indices.iter().zip(extents).fold(0, |flat, (index, extent)| flat * extent + index)))
    }

    /// The buffer and the index of each element that the description asks about.
    pub(crate) fn asked_about(&self) -> Result<Vec<(Buffer, u64)>> {
        let find = |text: &String| {
            ensure!(!self.description.options.timing_only, "a timing-only run computes no values");
            ensure!(self.description.schedule.is_none(), "a schedule has its own story");
            self.element(text)
        };
        let texts = self.description.outputs.explain.iter();
        texts.map(|text| find(text).with_context(|| format!("cannot explain `{text}`"))).collect()
    }

    /// Its launches have run, on what was `start`.
    pub(crate) fn explain(
        &self,
        start: &Device,
        asked: Vec<(Buffer, u64)>,
        expectations: &[Expectation],
    ) -> Result<Vec<Explained>> {
        let wrong = expectations
            .iter()
            .filter_map(|it| Some((it.buffer.clone(), it.comparison.first.first()?.index, Some(it))));
        let explain = |(buffer, index, expectation): (Buffer, u64, Option<&Expectation>)| {
            let element = buffer.shape.element().unwrap_or(ElementType::U64);
            let addresses =
                |run: &Range<u64>| [run.start, run.end].map(|index| buffer.address + index * element.bytes() as u64);
            let ([start_of_buffer, end], [address, _]) =
                (addresses(&(0..buffer.shape.length())), addresses(&(index..index)));
            let Lineage { traced, writers } =
                lineage::trace(start, &self.launches, (address, element), start_of_buffer..end)?;
            let ended = self.device.memory().bytes(address, element.bytes() as u64);
            ensure!(
                ended == Some(&traced.bits.to_le_bytes()[..element.bytes()]),
                "a replay gave `{}` other values",
                buffer.name
            );
            let blame = expectation.and_then(|it| it.comparison.runs.as_ref()).map(|runs| {
                let runs = Vec::from_iter(runs.iter().map(addresses).map(|[start, end]| start..end));
                let gaps = runs.iter().flat_map(|run| writers.gaps(run));
                Blame {
                    blocks: runs.iter().flat_map(|run| writers.overlapping(run)).map(|(_, &block)| block).collect(),
                    writing_blocks: BTreeSet::from_iter(writers.iter().map(|(_, block)| block)).len(),
                    unwritten: gaps.map(|gap| (gap.end - gap.start) / element.bytes() as u64).sum(),
                }
            });
            Ok(Explained { buffer, index, traced, blame })
        };
        asked.into_iter().map(|(buffer, index)| (buffer, index, None)).chain(wrong).map(explain).collect()
    }
}
