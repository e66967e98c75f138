//! Chrome trace JSON, in the conventions of the vendor simulator's trace of all cores.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use serde_json::json;
use sim_core::product::Product;
use sim_core::report::CoreName;
use sim_isa::{CoreKind, Pipe};
use sim_study::profile::{Doing, Instruction, Lane};

use crate::profile;
use sim_launch::Launched;

/// The vendor's name for a pipe, and its place in the order of lanes.
fn lane(pipe: Pipe) -> (&'static str, u32) {
    match pipe {
        Pipe::Scalar => ("SCALAR", 0),
        Pipe::Mte1 => ("MTE1", 2),
        Pipe::Cube => ("CUBE", 3),
        Pipe::Fixpipe => ("FIXP", 4),
        Pipe::Mte2 => ("MTE2", 5),
        Pipe::Vector => ("VECTOR", 6),
        Pipe::Mte3 => ("MTE3", 7),
    }
}

/// The vendor's name for a core, and its place in the order of processes.
fn process(product: &Product, core: CoreName) -> (String, u32) {
    let siblings = super::msprof::vectors_per_cube(product);
    let (group, sibling) = (core.index / siblings, core.index % siblings);
    match core.kind {
        CoreKind::Cube => (format!("core{}.cubecore0", core.index), 3 * core.index + 1),
        CoreKind::Vector => (format!("core{group}.veccore{sibling}"), 3 * group + 2 + sibling),
        CoreKind::Coupled => (format!("core{}", core.index), 3 * core.index + 1),
    }
}

/// An instruction's name and arguments as JSON, without the braces around the arguments.
struct Label {
    name: String,
    arguments: String,
}

fn label(instruction: &Instruction) -> Label {
    let of_flag = |flag: sim_core::report::PipeFlag| {
        format!("PIPE:{},TRIGGERPIPE:{},FLAGID:{},", lane(flag.from).0, lane(flag.to).0, flag.id)
    };
    let words = profile::doing(instruction.doing);
    let (name, detail) = match instruction.doing {
        Doing::Work(_) => (words.to_uppercase(), String::new()),
        Doing::Scalar => ("SCALAR".to_owned(), String::new()),
        Doing::MemoryStall | Doing::Line(_) => ("WAIT_GM".to_owned(), words),
        Doing::Set(flag) => ("SET_FLAG".to_owned(), of_flag(flag)),
        Doing::Wait(flag) => ("WAIT_FLAG".to_owned(), of_flag(flag)),
        Doing::Barrier => ("BAR".to_owned(), format!("PIPE:{},", lane(instruction.pipe).0)),
        Doing::QueueFull(_) => ("WAIT_QUEUE".to_owned(), words),
        Doing::CrossCoreSet(id) => ("SET_CROSS_CORE".to_owned(), format!("FLAGID:{id},")),
        Doing::CrossCoreWait(id) => ("WAIT_FLAG_DEV".to_owned(), format!("FLAGID:{id},")),
    };
    let code = instruction.stack.iter().map(profile::at).collect::<Vec<_>>().join("\n");
    let arguments = format!(r#""pc_addr":"{:#x}","code":{},"detail":{}"#, instruction.pc, json!(code), json!(detail));
    Label { name: json!(name).to_string(), arguments }
}

/// Viewers count in whole nanoseconds, and lose a `B` and `E` pair that lies within one. So lanes are laid out in them.
#[derive(Clone, Copy)]
struct Nanoseconds(u64);

impl std::fmt::Display for Nanoseconds {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

struct Writer<'a> {
    product: &'a Product,
    first_cycle: u64,
    out: BufWriter<&'a mut dyn Write>,
    separator: &'static str,
    flows: u64,
}

/// Writes each event as it is laid out, since the text is many times the size of the recording.
pub(super) fn write(product: &Product, launches: &[&Launched], out: &mut dyn Write) -> io::Result<()> {
    let first_cycle = launches.iter().map(|launch| launch.report.start_cycle).min().unwrap_or(0);
    let mut writer =
        Writer { product, first_cycle, out: BufWriter::with_capacity(1 << 16, out), separator: "", flows: 0 };
    writer.out.write_all(br#"{"displayTimeUnit":"ns","profilingType":"op","schemaVersion":2,"traceEvents":["#)?;
    let mut lanes = BTreeSet::new();
    for launch in launches {
        lanes.extend(writer.launch(launch)?);
    }
    let mut described = None;
    for (core, pipe) in lanes {
        let (place, order) = (writer.place(core, pipe), lane(pipe).1);
        if described.replace(core) != Some(core) {
            let order = process(product, core).1;
            writer.event(format_args!(
                r#""name":"process_sort_index","ph":"M",{place},"args":{{"sort_index":{order}}}"#
            ))?;
        }
        writer.event(format_args!(r#""name":"thread_sort_index","ph":"M",{place},"args":{{"sort_index":{order}}}"#))?;
    }
    writer.out.write_all(b"\n]}\n")?;
    writer.out.flush()
}

impl Writer<'_> {
    fn event(&mut self, fields: std::fmt::Arguments) -> io::Result<()> {
        write!(self.out, "{}\n{{{fields}}}", std::mem::replace(&mut self.separator, ","))
    }

    fn nanoseconds(&self, cycle: u64) -> u64 {
        (cycle.saturating_sub(self.first_cycle) as f64 * 1000.0 / *self.product.clock_mhz) as u64
    }

    fn place(&self, core: CoreName, pipe: Pipe) -> String {
        format!(r#""pid":"{}","tid":"{}""#, process(self.product, core).0, lane(pipe).0)
    }

    /// Writes a launch's events, and returns the lanes that they are in.
    fn launch(&mut self, Launched { profile, .. }: &Launched) -> io::Result<Vec<(CoreName, Pipe)>> {
        let (recording, instructions) = (&profile.recording, &profile.instructions);
        let labels: Vec<Label> = instructions.iter().map(label).collect();
        let pipe_of = |event: u32| instructions[recording.events[event as usize].instruction as usize].pipe;
        let lanes = recording.lanes_in(instructions, |cycle| self.nanoseconds(cycle));
        // The shortest slices push each other on, so a set can be drawn later than its wait. An arrow must not go back.
        let mut drawn = vec![0..0; recording.events.len()];
        lanes.values().flat_map(|lane| &lane.sync).for_each(|(time, event)| drawn[*event as usize] = time.clone());
        let is_forward = |&&(set, wait): &&(u32, u32)| drawn[set as usize].start < drawn[wait as usize].end;
        let arrows = recording.arrows.iter().filter(is_forward).zip(self.flows..);
        let mut arrows = Vec::from_iter(arrows.map(|(&(set, wait), id)| (set, wait, id)));
        arrows.sort_unstable();
        self.flows += recording.arrows.len() as u64;
        let arrow_end = |writer: &mut Self, phase: char, place: &str, at: u64, (set, wait, id): (u32, u32, u64)| {
            let (from, to, at) = (lane(pipe_of(set)).0, lane(pipe_of(wait)).0, Nanoseconds(at));
            writer
                .event(format_args!(r#""ph":"{phase}","name":"flow",{place},"ts":{at},"id":{id},"cat":"{from}To{to}""#))
        };
        for (&(core, pipe), lane) in &lanes {
            let place = self.place(core, pipe);
            for (time, index) in in_order(lane) {
                let event = &recording.events[index as usize];
                let (Label { name, arguments }, block) = (&labels[event.instruction as usize], event.block);
                let doing = instructions[event.instruction as usize].doing;
                let start = Nanoseconds(if doing == Doing::Barrier { time.end - 1 } else { time.start });
                let end = Nanoseconds(time.end);
                let bytes =
                    if event.bytes > 0 { format!(r#","process_bytes":{}"#, event.bytes) } else { String::new() };
                let common =
                    format!(r#""name":{name},{place},"ts":{start},"args":{{{arguments},"block":{block}{bytes}}}"#);
                if !matches!(doing, Doing::Set(_) | Doing::Wait(_) | Doing::CrossCoreSet(_) | Doing::CrossCoreWait(_)) {
                    self.event(format_args!(r#""ph":"X",{common},"dur":{}"#, Nanoseconds(end.0 - start.0)))?;
                    continue;
                }
                self.event(format_args!(r#""ph":"B",{common}"#))?;
                for &arrow in arrows[arrows.partition_point(|it| it.0 < index)..].iter().take_while(|it| it.0 == index)
                {
                    arrow_end(self, 's', &place, start.0, arrow)?;
                }
                self.event(format_args!(r#""ph":"E","name":{name},{place},"ts":{end}"#))?;
            }
        }
        // Perfetto drops an arrow whose head comes before its tail in the file, when their times are equal.
        for arrow @ (_, wait, _) in arrows {
            let place = self.place(recording.events[wait as usize].core, pipe_of(wait));
            arrow_end(self, 't', &place, drawn[wait as usize].end - 1, arrow)?;
        }
        Ok(lanes.into_keys().collect())
    }
}

/// All of a lane's slices by their starts, each before those that it holds.
fn in_order(lane: &Lane) -> Vec<(Range<u64>, u32)> {
    let mut slices = [&lane.work[..], &lane.sync[..]].concat();
    slices.sort_by_key(|(time, _)| time.start);
    slices
}
