//! Loads parts of the matrix whose rows are the patches of a feature map, which turns a convolution into a product.
//!
//! The map is NC1HWC0. Row `m` of the matrix is the patch for output pixel `m`. Along K come the groups of channels,
//! then the filter's rows and columns, then the channels of a group. A last group of 4, 8, 16 or 32 channels that does
//! not fill a block is stored without padding, in the map and in the matrix.

use std::ops::Range;

use super::control::CubeControl;
use super::ends::Endpoint;
use super::footprint::{Coalescer, at_most, plausible_size, run, touch_grid};
use super::fractal::{BLOCK, FRACTAL, Fractal, SIDE, block_elements, transpose_square};
use super::job::Job;
use super::table::{LoadPatchStrip, LoadPatches};
use crate::encoding::Address;
use crate::plan::{Plan, Usage};
use crate::{Fault, Memories, Memory};

/// How the filter slides along one side of the map.
#[derive(Clone, Copy)]
struct FilterAxis {
    size: usize,
    padding_before: usize,
    stride: usize,
    filter: usize,
    dilation: usize,
    outputs: usize,
}

impl FilterAxis {
    /// `side` is 0 for the width and 1 for the height.
    fn new(feature_map: u64, side: usize, stride: u8, filter: usize, dilation: u8) -> Self {
        let size = usize::from((feature_map >> (16 * side)) as u16);
        let [before, after] = ((feature_map >> (32 + 16 * side)) as u16).to_le_bytes().map(usize::from);
        let (stride, dilation) = (usize::from(stride.max(1)), usize::from(dilation));
        let reach = filter.saturating_sub(1) * dilation + 1;
        let outputs = (size + before + after).saturating_sub(reach) / stride + 1;
        Self { size, padding_before: before, stride, filter, dilation, outputs }
    }

    /// Which of `outputs` meet the map and not its padding at filter position `tap`, and the pixel of the first.
    fn inside(&self, outputs: Range<usize>, tap: usize) -> Option<(Range<usize>, usize)> {
        let shift = tap * self.dilation;
        let first_at = |padded: usize| padded.saturating_sub(shift).div_ceil(self.stride);
        let start = outputs.start.max(first_at(self.padding_before));
        let end = outputs.end.min(first_at(self.padding_before + self.size));
        (start < end).then(|| (start..end, start * self.stride + shift - self.padding_before))
    }
}

/// Pixels of the map that lie one below the other in the matrix.
struct Pixels {
    rows: Range<usize>,
    /// Where they start within the block.
    within: usize,
    bytes: usize,
    skip: usize,
    stride: usize,
}

/// The matrix of patches.
struct Patches {
    src: Endpoint,
    width: FilterAxis,
    height: FilterAxis,
    full_groups: usize,
    /// The size of one pixel of the last, short group.
    short_bytes: usize,
    /// The offset in L1 at which reads go back to its start; 0 for none.
    boundary: usize,
}

impl Patches {
    fn is_empty(&self) -> bool {
        [self.width, self.height].iter().any(|slide| slide.size == 0 || slide.filter == 0)
    }

    fn wraps(&self) -> bool {
        self.src.offset() < self.boundary
    }

    /// What the offsets of pixels count from.
    fn origin(&self) -> Address {
        if self.wraps() { Address { offset: 0, from_tensor: false, ..self.src.address } } else { self.src.address }
    }

    /// Visits the pixels that block `column` of `rows` takes from the map. The rest of it is padding.
    fn visit(&self, rows: Range<usize>, column: usize, visit: &mut dyn FnMut(Pixels)) {
        if !self.wraps() {
            return self.visit_unbounded(rows, column, visit);
        }
        self.visit_unbounded(rows, column, &mut |pixels| {
            for (index, row) in pixels.rows.clone().enumerate() {
                let skip = (self.src.offset() + pixels.skip + index * pixels.stride) % self.boundary;
                visit(Pixels { rows: row..row + 1, skip, stride: pixels.bytes, ..pixels });
            }
        });
    }

    fn visit_unbounded(&self, rows: Range<usize>, column: usize, visit: &mut dyn FnMut(Pixels)) {
        let (taps, area) = (self.width.filter * self.height.filter, self.width.size * self.height.size);
        let (group, bytes, taps_here) = match column.checked_sub(self.full_groups * taps) {
            None => (column / taps, BLOCK, column % taps..column % taps + 1),
            Some(_) if self.short_bytes == 0 => return,
            Some(short) => {
                let per_block = BLOCK / self.short_bytes;
                (self.full_groups, self.short_bytes, short * per_block..taps.min((short + 1) * per_block))
            }
        };
        let outputs = self.width.outputs;
        for (place, tap) in taps_here.enumerate() {
            for line in rows.start / outputs..rows.end.div_ceil(outputs) {
                let first = line * outputs;
                let across = rows.start.saturating_sub(first)..outputs.min(rows.end - first);
                if let Some((_, y)) = self.height.inside(line..line + 1, tap / self.width.filter)
                    && let Some((inside, x)) = self.width.inside(across, tap % self.width.filter)
                {
                    visit(Pixels {
                        rows: first + inside.start..first + inside.end,
                        within: place * bytes,
                        bytes,
                        skip: group * area * BLOCK + (y * self.width.size + x) * bytes,
                        stride: self.width.stride * bytes,
                    });
                }
            }
        }
    }

    /// Plans the reads of each window, given as its rows and its block.
    fn plan_reads(&self, windows: &mut dyn Iterator<Item = (Range<usize>, usize)>, plan: &mut Plan) {
        let (mut joiner, origin) = (Coalescer::new(plan), self.origin());
        for (rows, column) in windows {
            self.visit(rows, column, &mut |Pixels { rows, bytes, skip, stride, .. }| {
                joiner.add(match stride == bytes {
                    true => run(origin, Usage::ReadPadded, skip, rows.len() * bytes),
                    false => run(origin, Usage::ReadPadded, skip, bytes).repeated(rows.len() as u64, stride as u64),
                });
            });
        }
        joiner.close();
    }

    /// The fractal that starts with `rows` of block `column`.
    fn fractal(&self, l1: &[u8], rows: Range<usize>, column: usize, padding: u32) -> Fractal {
        let mut fractal: Fractal = bytemuck::cast([padding.to_le(); FRACTAL / 4]);
        let (top, origin) = (rows.start, self.origin().offset as usize);
        self.visit(rows, column, &mut |Pixels { rows, within, bytes, skip, stride }| {
            let (from, to) = (&l1[origin + skip..], &mut fractal[(rows.start - top) * BLOCK + within..]);
            if stride == BLOCK && bytes == BLOCK {
                to[..rows.len() * BLOCK].copy_from_slice(&from[..rows.len() * BLOCK]);
            } else {
                for row in 0..rows.len() {
                    to[row * BLOCK..][..bytes].copy_from_slice(&from[row * stride..][..bytes]);
                }
            }
        });
        fractal
    }

    /// Refuses the types that a load, transposed or not, cannot take.
    fn check_type(&self, transposes: bool) -> Result<(), Fault> {
        match self.src.element.bits() {
            16 | 32 => Ok(()),
            4 | 8 if !transposes => Ok(()),
            _ => Err(Fault::BadElementType(self.src.element)),
        }
    }
}

/// The window that one [`LoadPatches`] takes, with its repeats side by side or one below the other.
struct Window {
    first_row: usize,
    first_column: usize,
    rows: usize,
    columns: usize,
    /// The count and the stride, in fractals, of the repeats along M and along K.
    repeats: [(usize, usize); 2],
}

impl Window {
    /// Its height in fractals.
    fn bands(&self) -> usize {
        self.rows.div_ceil(SIDE) * self.repeats[0].0
    }

    /// Its width in fractals.
    fn strips(&self) -> usize {
        self.columns * self.repeats[1].0
    }

    fn rows_of_repeat(&self, repeat: usize) -> Range<usize> {
        let first = self.first_row + repeat * self.repeats[0].1 * SIDE;
        first..first + self.rows
    }

    fn rows_of_band(&self, band: usize) -> Range<usize> {
        let per_repeat = self.rows.div_ceil(SIDE);
        let rows = self.rows_of_repeat(band / per_repeat);
        let first = rows.start + band % per_repeat * SIDE;
        first..rows.end.min(first + SIDE)
    }

    fn column_of_strip(&self, strip: usize) -> usize {
        self.first_column + strip / self.columns * self.repeats[1].1 + strip % self.columns
    }
}

impl LoadPatches {
    fn patches(&self, control: &CubeControl) -> Patches {
        let map = control.feature_maps[usize::from(self.second_map)];
        let filter = |size, extended| usize::from(size) + 256 * usize::from(extended);
        let (channels, group) = (usize::from(self.channels), block_elements(self.src.element));
        let rest = channels % group;
        let is_short = rest >= 4 && rest.is_power_of_two();
        Patches {
            src: self.src,
            width: FilterAxis::new(map, 0, self.stride_w, filter(self.filter_w, self.wider), self.dilation_w),
            height: FilterAxis::new(map, 1, self.stride_h, filter(self.filter_h, self.taller), self.dilation_h),
            full_groups: if is_short { channels / group } else { channels.div_ceil(group) },
            short_bytes: if is_short { rest * self.src.element.bits() / 8 } else { 0 },
            boundary: control.boundary as usize,
        }
    }

    /// `None` if there is nothing to load.
    fn window(&self, patches: &Patches, control: &CubeControl) -> Option<Window> {
        let group = block_elements(self.src.element);
        let mut repeats = [(1, 0); 2];
        repeats[usize::from(control.repeats_along_k)] = (control.repeats.into(), control.repeat_stride.into());
        let window = Window {
            first_row: self.m_start.into(),
            first_column: usize::from(self.k_start) / group,
            rows: self.m_extent.into(),
            columns: usize::from(self.k_extent).div_ceil(group),
            repeats,
        };
        (!patches.is_empty() && self.channels > 0 && window.bands() * window.strips() > 0).then_some(window)
    }

    /// Loads into L0B always transpose.
    fn is_transposed(&self) -> bool {
        self.transposes || self.dst.memory() == Memory::L0b
    }

    /// How many fractals the window fills. Transposing 32-bit elements works on squares of two fractals.
    fn fractals(&self, window: &Window) -> usize {
        if !self.is_transposed() || self.src.element.bits() != 32 {
            return window.bands() * window.strips();
        }
        let spare_half = self.dst.memory() == Memory::L0b && window.rows_of_band(window.bands() - 1).len() <= SIDE / 2;
        (2 * window.bands() - usize::from(spare_half)) * window.strips().div_ceil(2)
    }
}

impl Job for LoadPatches {
    fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        let patches = self.patches(control);
        patches.check_type(self.is_transposed())?;
        if usize::from(self.k_start) % block_elements(self.src.element) != 0 {
            let allowed = "a whole number of 32-byte blocks";
            return Err(Fault::BadOperand { operand: "kStartPt", value: self.k_start.into(), allowed });
        }
        let Some(window) = self.window(&patches, control) else { return Ok(()) };
        let fractals = self.fractals(&window);
        plausible_size(fractals * FRACTAL)?;
        let mut reads = (0..window.repeats[0].0).flat_map(|repeat| {
            let window = &window;
            (0..window.strips()).map(move |strip| (window.rows_of_repeat(repeat), window.column_of_strip(strip)))
        });
        patches.plan_reads(&mut reads, plan);
        plan.touch(run(self.dst, Usage::Write, 0, fractals * FRACTAL));
        plan.work = self.src.transfer(self.dst, fractals * FRACTAL, fractals, false);
        Ok(())
    }

    fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let patches = self.patches(control);
        let Some(window) = self.window(&patches, control) else { return Ok(()) };
        let [l1, target] = memories.local.several([Memory::L1, self.dst.memory()]);
        let target = target[self.dst.offset()..][..self.fractals(&window) * FRACTAL].as_chunks_mut().0;
        let (bands, strips, to_l0b) = (window.bands(), window.strips(), self.dst.memory() == Memory::L0b);
        for band in 0..bands {
            let rows = window.rows_of_band(band);
            let fetch = |strip| patches.fractal(l1, rows.clone(), window.column_of_strip(strip), control.padding);
            if !self.is_transposed() {
                (0..strips).for_each(|strip| target[band * strips + strip] = fetch(strip));
            } else if self.src.element.bits() == 16 {
                for strip in 0..strips {
                    let place = if to_l0b { band * strips + strip } else { strip * bands + band };
                    transpose_square(self.src.element, &fetch(strip), &mut target[place..]);
                }
            } else {
                let pairs = strips.div_ceil(2);
                for pair in 0..pairs {
                    let source = [2 * pair, 2 * pair + 1].map(|at| if at < strips { fetch(at) } else { [0; FRACTAL] });
                    let mut halves = [[0; FRACTAL]; 2];
                    transpose_square(self.src.element, source.as_flattened(), &mut halves);
                    for (half, fractal) in (2 * band..).zip(halves) {
                        let place = if to_l0b { half * pairs + pair } else { pair * 2 * bands + half };
                        if let Some(target) = target.get_mut(place) {
                            *target = fractal;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

impl LoadPatchStrip {
    fn patches(&self, control: &CubeControl) -> Patches {
        let map = control.feature_maps[0];
        Patches {
            src: self.src,
            width: FilterAxis::new(map, 0, self.stride_w, self.filter_w.into(), self.dilation_w),
            height: FilterAxis::new(map, 1, self.stride_h, self.filter_h.into(), self.dilation_h),
            full_groups: if self.small_channels { 0 } else { usize::from(u16::MAX) },
            short_bytes: if self.small_channels { BLOCK / 4 } else { 0 },
            boundary: control.boundary as usize * BLOCK,
        }
    }

    /// The rows and the block of each fractal.
    fn windows(&self, patches: &Patches) -> impl Iterator<Item = (Range<usize>, usize)> + use<> {
        let output =
            |corner: i16, slide: FilterAxis| slide.padding_before.saturating_add_signed(corner.into()) / slide.stride;
        let row = output(self.top, patches.height) * patches.width.outputs + output(self.left, patches.width);
        let tap = usize::from(self.fetch_h) * patches.width.filter + usize::from(self.fetch_w);
        let column = match patches.short_bytes {
            0 => usize::from(self.channel_group) * patches.width.filter * patches.height.filter + tap,
            short => tap * short / BLOCK,
        };
        let (down, across) = if self.along_m { (SIDE, 0) } else { (0, 1) };
        let repeats = if patches.is_empty() { 0 } else { usize::from(self.repeats) };
        (0..repeats).map(move |index| (row + index * down..row + index * down + SIDE, column + index * across))
    }
}

impl Job for LoadPatchStrip {
    fn plan(&self, control: &CubeControl, plan: &mut Plan) -> Result<(), Fault> {
        let patches = self.patches(control);
        patches.check_type(self.dst.memory() == Memory::L0b)?;
        if self.src.element.bits() > 16 {
            return Err(Fault::BadElementType(self.src.element));
        }
        at_most("jumpStride", self.jump.into(), 127, "1 to 127")?;
        let count = self.windows(&patches).count();
        patches.plan_reads(&mut self.windows(&patches), plan);
        touch_grid(plan, run(self.dst, Usage::Write, 0, FRACTAL), [(count, usize::from(self.jump) * FRACTAL)]);
        plan.work = self.src.transfer(self.dst, count * FRACTAL, count, false);
        Ok(())
    }

    fn execute(&self, control: &CubeControl, memories: &mut Memories) -> Result<(), Fault> {
        let patches = self.patches(control);
        let [l1, target] = memories.local.several([Memory::L1, self.dst.memory()]);
        for (index, (rows, column)) in self.windows(&patches).enumerate() {
            let fractal = patches.fractal(l1, rows, column, control.padding);
            let target = &mut target[self.dst.offset() + index * usize::from(self.jump) * FRACTAL..][..FRACTAL];
            if self.dst.memory() == Memory::L0b {
                transpose_square(self.src.element, &fractal, target.as_chunks_mut().0);
            } else {
                target.copy_from_slice(&fractal);
            }
        }
        Ok(())
    }
}
