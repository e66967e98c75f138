//! The results of `align`, as text and JSON.

use serde_json::{Value, json};
use sim_core::product::Product;
use sim_launch::Findings;
use sim_launch::study::Placed;
use sim_study::align::{Cell, Grid, Shift};

use super::finding::Context;
use super::json::SCHEMA;
use super::story::elements;
use super::style::{ERROR, GOOD, STRONG, counted, grouped, paint, runs};
use crate::notes;
use crate::terms::Terms;

/// The most groups of shared lines that text lists.
const SHOWN_LINES: usize = 16;

/// The verdicts over a grid of strides and offsets.
pub struct Map<'a> {
    /// The product that they hold for.
    pub product: &'a Product,
    /// The grid.
    pub grid: Grid,
    /// Stride by stride.
    pub cells: Vec<Cell>,
}

fn mark(safe: bool) -> String {
    if safe { paint(GOOD, "·") } else { paint(ERROR, "X") }
}

impl Map<'_> {
    fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks(self.grid.offsets.len())
    }

    fn line(&self) -> u32 {
        *self.product.dcache.line_bytes
    }

    /// The smallest stride that is safe at each offset that `counts`; `None` if no offset counts.
    fn smallest_safe(&self, counts: impl Fn(u32) -> bool) -> Option<u32> {
        let is_safe = |row: &&[Cell]| {
            row.iter().filter(|cell| counts(cell.offset)).map(Cell::is_safe).reduce(|a, b| a && b) == Some(true)
        };
        self.rows().filter(is_safe).map(|row| row[0].stride).min()
    }

    /// The three ways to meet the rule or half of it, each with how many cells are safe and how many were tried.
    fn rule(&self) -> [(&'static str, usize, usize); 3] {
        let (line, bytes) = (self.line(), self.grid.bytes);
        let tally = |whole_lines: bool, aligned: bool| {
            let meets = |it: &&Cell| {
                it.stride >= bytes
                    && (it.stride.is_multiple_of(line), it.offset.is_multiple_of(line)) == (whole_lines, aligned)
            };
            (
                self.cells.iter().filter(meets).filter(|cell| cell.is_safe()).count(),
                self.cells.iter().filter(meets).count(),
            )
        };
        [("both", tally(true, true)), ("stride_only", tally(true, false)), ("offset_only", tally(false, true))]
            .map(|(name, (safe, tried))| (name, safe, tried))
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let cell = |cell: &Cell| {
            let findings: Value = cell.findings.iter().map(|kind| kind.name()).collect();
            json!({"stride": cell.stride, "offset": cell.offset, "safe": cell.is_safe(), "findings": findings, "lost_bytes": cell.lost_bytes})
        };
        json!({
            "schema": SCHEMA, "product": self.product.name, "line_bytes": self.line(),
            "policy": self.product.dcache.policy, "blocks": self.grid.blocks, "bytes": self.grid.bytes,
            "smallest_safe_stride": self.smallest_safe(|offset| offset % self.line() == 0),
            "smallest_safe_stride_at_any_offset": self.smallest_safe(|_| true),
            "rule": self.rule().iter().map(|&(name, safe, tried)| (name, json!({"safe": safe, "tried": tried}))).collect::<Value>(),
            "cells": self.cells.iter().map(cell).collect::<Value>(),
        })
    }

    /// The picture of the safe region, and what it shows.
    pub fn text(&self) -> String {
        let (grid, line) = (&self.grid, self.line());
        let (blocks, bytes) = (counted(grid.blocks.into(), "block"), counted(grid.bytes.into(), "byte"));
        let mut text = format!(
            "{blocks} on {}, each storing {bytes} at offset + block * stride; lines of {line} bytes\n\n",
            self.product.name
        );
        let width = grid.offsets.iter().map(|offset| offset.to_string().len()).max().unwrap_or(1) + 1;
        let offsets: String = grid.offsets.iter().map(|offset| format!("{offset:>width$}")).collect();
        text += &format!("{}\n", paint(STRONG, format!("stride \\ offset{offsets}")));
        for row in self.rows() {
            let marks: String = row.iter().map(|cell| " ".repeat(width - 1) + &mark(cell.is_safe())).collect();
            text += &format!("{:>6}{:9}{marks}\n", row[0].stride, "");
        }
        text += &format!("\n{} safe under any timing    {} can lose data\n\n", mark(true), mark(false));
        let meanings = [
            "whole lines apart, from an aligned address",
            "whole lines apart, from an unaligned address",
            "any other stride, from an aligned address",
        ];
        for ((_, safe, tried), meaning) in self.rule().into_iter().zip(meanings).filter(|row| row.0.2 > 0) {
            text += &format!("{meaning:<46}{} of {} safe\n", grouped(safe as u64), grouped(tried as u64));
        }
        let stride =
            |stride: Option<u32>| stride.map_or("none that was tried".to_owned(), |it| counted(it.into(), "byte"));
        let (aligned, any) =
            (stride(self.smallest_safe(|offset| offset % line == 0)), stride(self.smallest_safe(|_| true)));
        text + &format!(
            "\n{}smallest safe stride: {} from an aligned address, {any} from every offset tried\n",
            notes::text(notes::of_policy(self.product).as_slice()),
            paint(STRONG, aligned)
        )
    }
}

/// The report of how a kernel fared as its buffers moved.
pub struct Shifts<'a> {
    pub placed: &'a Placed,
    pub terms: Terms,
}

impl Shifts<'_> {
    fn first_unsafe(&self) -> Option<&Shift> {
        self.placed.placement.shifts.iter().find(|shift| !shift.findings.is_empty())
    }

    fn verdict(&self) -> &'static str {
        match (
            self.placed.placement.shifts.iter().any(|shift| shift.bytes == 0 && !shift.findings.is_empty()),
            self.first_unsafe(),
        ) {
            (true, _) => "unsafe",
            (false, Some(_)) => "safe-by-placement",
            (false, None) => "safe",
        }
    }

    fn name(&self, address: u64) -> &str {
        self.placed.prepared.device.memory().allocation(address).map_or("", |buffer| buffer.name())
    }

    /// The whole result.
    pub fn json(&self) -> Value {
        let (placement, context) = (&self.placed.placement, Context::of(&self.placed.prepared, self.terms));
        let shift = |shift: &Shift| {
            let kinds: Value = shift.findings.iter().map(|finding| finding.kind.name()).collect();
            json!({"buffer": self.name(shift.buffer), "offset": shift.bytes, "safe": shift.findings.is_empty(), "findings": kinds})
        };
        let shared = placement.shared_lines.iter();
        let shared = shared.map(
            |it| json!({"elements": elements(&self.placed.prepared.buffers, &it.bytes), "blocks": it.blocks, "cached": it.cached}),
        );
        json!({
            "schema": SCHEMA, "product": self.placed.prepared.product.name, "line_bytes": *self.placed.prepared.product.dcache.line_bytes,
            "policy": self.placed.prepared.product.dcache.policy, "verdict": self.verdict(),
            "shifts": placement.shifts.iter().map(shift).collect::<Value>(),
            "shared_lines": shared.collect::<Value>(),
            "findings": self.placed.findings.iter().map(|finding| context.json(finding)).collect::<Value>(),
        })
    }

    /// The findings, the shared lines, the shifts and the verdict.
    pub fn text(&self) -> String {
        let (placement, context) = (&self.placed.placement, Context::of(&self.placed.prepared, self.terms));
        let mut text: String =
            self.placed.findings.iter().map(|finding| context.text(finding).trim_end().to_owned() + "\n\n").collect();
        let lucky = self.first_unsafe().filter(|_| self.verdict() == "safe-by-placement");
        if let Some(shift) = lucky {
            let (name, finding) =
                (self.name(shift.buffer), context.text(&Findings::in_kernel(None, &shift.findings[0])));
            text += &format!(
                "With `{name}` {} past a line boundary:\n{}\n\n",
                counted(shift.bytes.into(), "byte"),
                finding.trim_end()
            );
        }
        text += &self.shared_lines();
        for shifts in placement.shifts.chunk_by(|a, b| a.buffer == b.buffer) {
            let marks: String = shifts.iter().map(|shift| mark(shift.findings.is_empty())).collect();
            let (safe, last) =
                (shifts.iter().filter(|it| it.findings.is_empty()).count(), shifts[shifts.len() - 1].bytes);
            text += &format!(
                "`{}` moved by 0 to {last} bytes: {marks}  {safe} of {} safe\n",
                self.name(shifts[0].buffer),
                shifts.len()
            );
        }
        let verdict = match self.verdict() {
            "unsafe" => paint(ERROR, "unsafe even with every buffer on a line boundary"),
            "safe" => paint(GOOD, "no cache line hazard, wherever the buffers start"),
            _ => paint(STRONG, "safe only by luck of placement: a view into a larger tensor can lose data"),
        };
        text + &notes::text(notes::of_policy(&self.placed.prepared.product).as_slice()) + &verdict + "\n"
    }

    fn shared_lines(&self) -> String {
        let lines = &self.placed.placement.shared_lines;
        if lines.is_empty() {
            return "no line is written by more than one core\n\n".to_owned();
        }
        let mut text = paint(STRONG, "lines that several cores write") + "\n";
        for shared in lines.iter().take(SHOWN_LINES) {
            let way =
                if shared.cached { "through the DCache" } else { "past the DCache, so only their own bytes move" };
            text += &format!(
                "  {}: blocks {}, {way}\n",
                elements(&self.placed.prepared.buffers, &shared.bytes),
                runs(&shared.blocks)
            );
        }
        if lines.len() > SHOWN_LINES {
            text += &format!("  ... and {} more; JSON lists them all\n", grouped((lines.len() - SHOWN_LINES) as u64));
        }
        text + "\n"
    }
}
