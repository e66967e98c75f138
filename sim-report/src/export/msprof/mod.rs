//! The CSV files of `msprof op`. A column that the model does not have holds `NA`.

use sim_core::product::Product;
use sim_core::report::{CoreReport, Report};
use sim_isa::{CoreKind, ElementType, Memory, Pipe};
use sim_study::profile::{CoreWork, share};

use crate::csv;
use sim_launch::Launched;

/// One line for each file: its name, a blank, and its columns.
const SPLIT_COLUMNS: &str = include_str!("split.txt");
const COUPLED_COLUMNS: &str = include_str!("coupled.txt");

/// The vendor's gigabytes and kilobytes are powers of two.
const GIGABYTE: f64 = (1u64 << 30) as f64;
const KILOBYTE: f64 = 1024.0;

/// How many vector cores go with each cube core.
pub(super) fn vectors_per_cube(product: &Product) -> u32 {
    let count = |kind| product.cores.get(&kind).map(|cores| *cores.count);
    count(CoreKind::Vector).zip(count(CoreKind::Cube)).map_or(1, |(vectors, cubes)| (vectors / cubes).max(1))
}

/// The name and text of each file.
pub(super) fn files(product: &Product, Launched { report, profile }: &Launched) -> Vec<(String, Vec<u8>)> {
    let nothing = CoreWork::default();
    let row = |core| Row { product, report, core, work: profile.cores.get(&core.name).unwrap_or(&nothing) };
    let mut rows: Vec<Row> = report.cores.iter().map(row).collect();
    rows.sort_by_key(Row::block);
    let layout = if product.is_split() { SPLIT_COLUMNS } else { COUPLED_COLUMNS };
    let files = layout.lines().filter_map(|line| line.split_once(' ')).map(|(name, columns)| {
        let rows = if name == "OpBasicInfo.csv" { &rows[..rows.len().min(1)] } else { &rows };
        // The vendor's lines end with a comma.
        let line = |cell: &dyn Fn(&str) -> String| columns.split(',').map(cell).chain([String::new()]).collect();
        let lines = rows.iter().map(|row| line(&|column| row.cell(column).unwrap_or("NA".into())));
        (name.to_owned(), csv::table([line(&str::to_owned)].into_iter().chain(lines)))
    });
    files.collect()
}

struct Row<'a> {
    product: &'a Product,
    report: &'a Report,
    core: &'a CoreReport,
    work: &'a CoreWork,
}

fn decimal(value: f64) -> Option<String> {
    value.is_finite().then(|| format!("{value:.6}"))
}

fn whole(value: u64) -> Option<String> {
    Some(value.to_string())
}

impl Row<'_> {
    fn cores(&self, kind: CoreKind) -> usize {
        self.report.cores.iter().filter(|core| core.name.kind == kind).count()
    }

    fn is_mixed(&self) -> bool {
        self.cores(CoreKind::Cube) > 0 && self.cores(CoreKind::Vector) > 0
    }

    /// The core's block and its number within that.
    fn block(&self) -> (u32, u32) {
        let siblings =
            if self.is_mixed() && self.core.name.kind == CoreKind::Vector { vectors_per_cube(self.product) } else { 1 };
        (self.core.name.index / siblings, self.core.name.index % siblings)
    }

    fn microseconds(&self, cycles: u64) -> f64 {
        cycles as f64 / *self.product.clock_mhz
    }

    fn bandwidth(&self, bytes: u64, cycles: u64) -> Option<String> {
        decimal(bytes as f64 / GIGABYTE / (self.microseconds(cycles) * 1e-6))
    }

    fn ratio(&self, cycles: u64) -> Option<String> {
        decimal(share(cycles, self.core.cycles))
    }

    fn cell(&self, column: &str) -> Option<String> {
        let is_vector = self.core.name.kind == CoreKind::Vector;
        let own_prefix = if is_vector && self.product.is_split() { "aiv_" } else { "aic_" };
        match column {
            "block_id" => whole(self.block().0.into()),
            "sub_block_id" => Some(format!("{}{}", if is_vector { "vector" } else { "cube" }, self.block().1)),
            _ if let Some(column) = column.strip_prefix(own_prefix) => {
                self.counter(column).or_else(|| self.of_pipe(column))
            }
            _ => self.of_launch(column).or_else(|| self.traffic(column)),
        }
    }

    fn of_launch(&self, column: &str) -> Option<String> {
        let (report, vectors) = (self.report, self.cores(CoreKind::Vector));
        match column {
            "Op Name" => Some(report.kernel.clone()),
            "Op Type" if self.is_mixed() => Some("mix".to_owned()),
            "Op Type" => Some(
                if vectors > 0 {
                    "vector"
                } else if self.product.is_split() {
                    "cube"
                } else {
                    "aicore"
                }
                .to_owned(),
            ),
            "Task Duration(us)" => decimal(report.time_us),
            "Block Dim" => whole(report.blocks.into()),
            "Mix Block Dim" if self.is_mixed() => {
                whole(u64::from(report.blocks) * (vectors / self.cores(CoreKind::Cube)) as u64)
            }
            "Current Freq" | "Rated Freq" => Some(self.product.clock_mhz.to_string()),
            _ => None,
        }
    }

    /// The columns `GM_to_UB_datas(KB)` and `GM_to_UB_bw_usage_rate(%)`, for any path that this core has.
    fn traffic(&self, column: &str) -> Option<String> {
        let Some((from, rest)) = column.split_once("_to_") else {
            return match column {
                "read_main_memory_datas(KB)" => decimal(self.core.counters.gm_read_bytes as f64 / KILOBYTE),
                "write_main_memory_datas(KB)" => decimal(self.core.counters.gm_written_bytes as f64 / KILOBYTE),
                _ => None,
            };
        };
        let (to, figure) = rest.split_once('_')?;
        let own = &self.product.cores.get(&self.core.name.kind)?.memories;
        let memory =
            |name: &str| own.keys().copied().chain([Memory::Gm]).find(|it| it.name().eq_ignore_ascii_case(name));
        let path = self.product.path(memory(from)?, memory(to)?)?;
        let bytes = self.work.moved(path.from, path.to);
        match figure.trim_end_matches("(estimate)") {
            "datas(KB)" => decimal(bytes as f64 / KILOBYTE),
            "bw_usage_rate(%)" => decimal(100.0 * share(bytes, self.core.cycles) / *path.bytes_per_cycle),
            "bw(GB/s)" => self.bandwidth(bytes, self.core.cycles),
            _ => None,
        }
    }

    fn counter(&self, column: &str) -> Option<String> {
        let (counters, cycles) = (&self.core.counters, self.core.cycles);
        let into = |to| Memory::LOCAL.into_iter().chain([Memory::Gm]).map(|from| self.work.moved(from, to)).sum();
        let out_of = |from| {
            Memory::LOCAL
                .into_iter()
                .chain([Memory::Gm])
                .filter(|&to| to != from)
                .map(|to| self.work.moved(from, to))
                .sum()
        };
        let hit_rate = |hits: u64, all: u64| decimal(100.0 * hits as f64 / all as f64);
        match column {
            "time(us)" => decimal(self.microseconds(cycles)),
            "total_cycles" => whole(cycles),
            "scalar_wait_time(us)" => {
                decimal(self.microseconds(counters.waiting[Pipe::Scalar] + counters.cross_core_waiting))
            }
            "main_mem_read_bw(GB/s)" => self.bandwidth(counters.gm_read_bytes, cycles),
            "main_mem_write_bw(GB/s)" => self.bandwidth(counters.gm_written_bytes, cycles),
            "l1_read_bw(GB/s)" => self.bandwidth(out_of(Memory::L1), cycles),
            "l1_write_bw(GB/s)" => self.bandwidth(into(Memory::L1), cycles),
            "l0a_write_bw(GB/s)" => self.bandwidth(into(Memory::L0a), cycles),
            "l0b_write_bw(GB/s)" => self.bandwidth(into(Memory::L0b), cycles),
            "mte2_active_bw(GB/s)" => self.bandwidth(out_of(Memory::Gm), counters.busy[Pipe::Mte2]),
            "mte3_active_bw(GB/s)" => {
                let bytes = self.work.moved(Memory::Ub, Memory::Gm) + self.work.moved(Memory::L1, Memory::Gm);
                self.bandwidth(bytes, counters.busy[Pipe::Mte3])
            }
            "fixpipe_active_bw(GB/s)" => self.bandwidth(out_of(Memory::L0c), counters.busy[Pipe::Fixpipe]),
            "read_hit_rate(%)" => hit_rate(counters.l2_read_hit_bytes, counters.gm_read_bytes),
            "write_hit_rate(%)" => hit_rate(counters.l2_write_hit_bytes, counters.gm_written_bytes),
            "total_hit_rate(%)" | "l2_cache_hit_rate(%)" => hit_rate(
                counters.l2_read_hit_bytes + counters.l2_write_hit_bytes,
                counters.gm_read_bytes + counters.gm_written_bytes,
            ),
            _ if let Some(pipe) = column.strip_prefix("scalar_").and_then(|it| it.strip_suffix("_stall_time(us)")) => {
                decimal(self.microseconds(counters.queue_full[pipe_named(pipe)?]))
            }
            _ => self.traffic(column),
        }
    }

    /// The columns that start with a pipe's name.
    fn of_pipe(&self, column: &str) -> Option<String> {
        use ElementType::*;
        let (name, figure) = column.split_once('_')?;
        let (pipe, counters) = (pipe_named(name)?, &self.core.counters);
        let on = |chosen: &dyn Fn(ElementType) -> bool| self.work.arithmetic(pipe, chosen);
        match figure {
            "time(us)" => decimal(self.microseconds(counters.busy[pipe])),
            "ratio" => self.ratio(counters.busy[pipe]),
            "wait_ratio" => self.ratio(counters.waiting[pipe]),
            "instructions" => whole(counters.instructions[pipe]),
            "fp16_ratio" => self.ratio(on(&|it| it == F16).busy),
            "fp32_ratio" => self.ratio(on(&|it| it == F32).busy),
            "int8_ratio" => self.ratio(on(&|it| matches!(it, I8 | U8)).busy),
            "int16_ratio" => self.ratio(on(&|it| matches!(it, I16 | U16)).busy),
            "int32_ratio" => self.ratio(on(&|it| matches!(it, I32 | U32)).busy),
            "fops" => whole(on(&ElementType::is_float).operations),
            "total_instr_number" => whole(on(&|_| true).instructions),
            "fp_instr_number" => whole(on(&ElementType::is_float).instructions),
            "int_instr_number" => whole(on(&|it| !it.is_float()).instructions),
            _ => None,
        }
    }
}

fn pipe_named(name: &str) -> Option<Pipe> {
    Pipe::ALL.into_iter().find(|pipe| pipe.name() == name || (*pipe, name) == (Pipe::Vector, "vec"))
}
