//! Turns a trace into an image. Each launch is a kernel that picks a list of operations by its core's index.

use std::collections::BTreeSet;

use super::emit::{Argument, Emitter, TEMPORARY, Value, number};
use super::lower::{Action, Flag};
use super::places::{BufferId, Place};
use super::syntax::{Block, Position};
use super::{Launch, Statement, Trace, TraceError, little_endian};
use crate::address::{CODE_BASE, TENSOR_MARK};
use crate::image::{Frame, Image, Kernel, Layout, Member, Program, TaskType};
use crate::scalar::{A0, Opcode, RA, SP};
use crate::system::PipeOperand;
use crate::{CoreKind, ElementType};

/// Holds the value of the last load, or the address in a loop of stores.
const LOADED: u8 = 9;
/// Holds the address of a cached access.
const ADDRESS: u8 = 6;
/// Holds the index of the core's list while it is being chosen, and then counts such a loop.
const LIST: u8 = 7;
/// The size of a pointer.
const POINTER_BYTES: usize = 8;
/// How many parameters arrive in registers.
const REGISTER_PARAMETERS: u8 = 8;
/// How many words a jump can span.
const WORD_LIMIT: usize = 1 << 18;

impl Trace {
    /// An image with one kernel for each launch, for a product whose vector unit is in cores of `kind`.
    pub fn assemble(&self, kind: CoreKind) -> Result<Image, TraceError> {
        let error = |Position { line, column }, cause: &str| TraceError {
            file: self.file.clone(),
            line,
            column,
            cause: cause.to_owned(),
        };
        if let (Some((_, position)), CoreKind::Coupled) = (self.block, kind) {
            return Err(error(position, "`block` needs a product with separate cube and vector cores"));
        }
        let parameters = self.buffers().iter().enumerate().map(|(index, buffer)| Member {
            name: buffer.name.clone(),
            offset: index * POINTER_BYTES,
            layout: Layout::Pointer(Some(Box::new(Layout::Number(buffer.element)))),
        });
        let mut assembler = Assembler { trace: self, code: Emitter::default(), lines: Vec::new() };
        let (mut kernels, mut kinds) = (Vec::new(), BTreeSet::new());
        for (index, launch) in self.launches.iter().enumerate() {
            let task = task_type(self, launch, kind);
            let entries = assembler.launch(launch, &task.core_kinds());
            if assembler.code.words.len() > WORD_LIMIT {
                return Err(error(launch.position, &format!("the trace needs more than {WORD_LIMIT} instructions")));
            }
            kinds.extend(task.core_kinds());
            kernels.push(Kernel::new(Self::kernel_name(index), task, entries, parameters.clone().collect()));
        }
        let program =
            |kind| Program::assembled(kind, assembler.code.words.clone(), Vec::new(), assembler.lines.clone());
        Ok(Image::new(kinds.into_iter().map(program).collect(), kernels))
    }
}

fn task_type(trace: &Trace, launch: &Launch, kind: CoreKind) -> TaskType {
    let mut actions = launch.cores.iter().flatten().flat_map(|statement| &statement.actions);
    let joins_cores = actions.any(|action| matches!(action, Action::CrossCoreSet { .. } | Action::CrossCoreWait(_)));
    match trace.block {
        Some((Block { cubes, vectors }, _)) => TaskType::Mixed { cubes, vectors },
        None if joins_cores && kind == CoreKind::Vector => TaskType::Mixed { cubes: 0, vectors: 1 },
        None => TaskType::Single(kind),
    }
}

struct Assembler<'a> {
    trace: &'a Trace,
    code: Emitter,
    lines: Vec<(u32, Frame)>,
}

impl Assembler<'_> {
    /// Writes each core's list, then an entry for each of `kinds`.
    fn launch(&mut self, launch: &Launch, kinds: &[CoreKind]) -> Vec<(CoreKind, u32)> {
        let mut starts = Vec::new();
        for (index, statements) in launch.cores.iter().enumerate() {
            let function = format!("core {index}");
            starts.push(self.code.words.len());
            self.locate(launch.position, &function);
            self.initialise_locals(statements);
            for statement in statements {
                self.locate(statement.position, &function);
                let start = self.code.words.len();
                statement.actions.iter().for_each(|&action| self.action(action, start));
            }
            self.code.scalar(Opcode::Jalr, 0, [RA, 0], 0);
        }
        self.locate(launch.position, "launch");
        kinds.iter().map(|&kind| (kind, self.entry(kind, &starts))).collect()
    }

    fn address(&self) -> u32 {
        CODE_BASE as u32 + 4 * self.code.words.len() as u32
    }

    fn locate(&mut self, Position { line, column }: Position, function: &str) {
        let file = self.trace.file.clone();
        self.lines
            .push((self.address(), Frame { file, line, column, function: function.to_owned(), in_library: false }));
    }

    /// Writes an entry that goes to one of the lists at `starts`, and gives its address.
    fn entry(&mut self, kind: CoreKind, starts: &[usize]) -> u32 {
        let (address, code) = (self.address(), &mut self.code);
        // Below those that came on the stack, so that all parameters form one array.
        code.scalar(Opcode::Addi, SP, [SP, 0], -slot(REGISTER_PARAMETERS.into()));
        for index in 0..REGISTER_PARAMETERS {
            code.scalar(Opcode::Sd, 0, [SP, A0 + index], slot(index.into()));
        }
        code.custom("get_block_idx", &[]);
        code.set(LIST, Value::Constant(self.trace.cores_per_block() as u64));
        code.scalar(Opcode::Mul, LIST, [LIST, A0], 0);
        if let (Some((block, _)), CoreKind::Vector) = (self.trace.block, kind) {
            code.custom("get_subblockid", &[]);
            code.scalar(Opcode::Add, LIST, [LIST, A0], 0);
            code.scalar(Opcode::Addi, LIST, [LIST, 0], block.cubes.into());
        }
        self.choose(starts, 0);
        address
    }

    /// Goes to the list that [`LIST`] names, by halving, so that all cores take about equally long to start.
    fn choose(&mut self, starts: &[usize], first: usize) {
        if let &[start] = starts {
            return self.code.jump(start);
        }
        let (lower, upper) = starts.split_at(starts.len() / 2);
        self.code.set(TEMPORARY, Value::Constant((first + lower.len()) as u64));
        self.code.scalar(Opcode::Bltu, 0, [LIST, TEMPORARY], 8);
        let to_upper = self.code.reserve();
        self.choose(lower, first);
        self.code.jump_here_from(to_upper);
        self.choose(upper, first + lower.len());
    }

    /// Writes the first contents of the local buffers that `statements` read, ordered before all of them.
    fn initialise_locals(&mut self, statements: &[Statement]) {
        let sources = statements.iter().flat_map(|statement| &statement.actions).filter_map(Action::source);
        let locals = &self.trace.places.locals;
        let needed: BTreeSet<usize> = sources
            .filter_map(|place| if let BufferId::Local(index) = place.buffer_id { Some(index) } else { None })
            .filter(|&index| locals[index].initialised)
            .collect();
        for local in needed.iter().map(|&index| &locals[index]) {
            for (address, bytes) in (local.address as u64..).step_by(8).zip(local.buffer.bytes.chunks(8)) {
                self.store(Opcode::Sd, Value::Constant(address), little_endian(bytes));
            }
        }
        if !needed.is_empty() {
            self.code.custom("pipe_barrier", &[number(PipeOperand::All as u8)]);
        }
    }

    /// Writes `action`, which belongs to the statement that begins at word `start`.
    fn action(&mut self, action: Action, start: usize) {
        use Opcode::*;
        let flag = |(from, to, id): Flag| [PipeOperand::of(from) as u8, PipeOperand::of(to) as u8, id].map(number);
        let width = |place: Place| place.element.bytes().ilog2() as usize;
        match action {
            Action::Store(place, value) => self.store([Sb, Sh, Sw, Sd][width(place)], self.pointer(place).0, value),
            Action::Load(place) => {
                self.code.set(ADDRESS, self.pointer(place).0);
                self.code.scalar([Lbu, Lhu, Lwu, Ld][width(place)], LOADED, [ADDRESS, 0], 0);
            }
            Action::BypassStore(place, value) if place.count > 1 => self.bypass_store_each(place, value),
            Action::BypassStore(place, value) => self.code.custom("st_dev", &[number(value), self.bypassing(place)]),
            Action::BypassLoad(place) => {
                self.code.custom("ld_dev", &[self.bypassing(place)]);
                self.code.set(LOADED, Value::Register(A0));
            }
            Action::Keep(place) => {
                self.code.custom("st_dev", &[(Value::Register(LOADED), place.element), self.bypassing(place)]);
            }
            Action::RetryUnless(value) => {
                self.code.set(TEMPORARY, Value::Constant(value));
                self.code.scalar(Beq, 0, [LOADED, TEMPORARY], 8);
                self.code.jump(start);
            }
            Action::Flush(Some(place)) => self.code.custom("dcci", &[self.pointer(place)]),
            Action::Flush(None) => self.code.custom("dcci", &[number(0u8), number(true)]),
            Action::Dsb => self.code.custom("dsb", &[]),
            Action::Preload(place) => self.code.custom("dc_preload", &[self.pointer(place)]),
            Action::CopyIn { from, to } => self.copy("copy_gm_to_ubuf_align_b8", from, to),
            Action::CopyOut { from, to } => self.copy("copy_ubuf_to_gm_align_b8", from, to),
            Action::AtomicAdd(None) => self.code.custom("set_atomic_none", &[]),
            Action::AtomicAdd(Some(element)) => {
                self.code.custom(&format!("set_atomic_{}", element.name().replace('i', "s")), &[]);
                self.code.custom("set_atomic_add", &[]);
            }
            Action::VectorAdd(place, value) => {
                let mask = u128::MAX >> (128 - place.count);
                self.code.custom("set_vector_mask", &[number((mask >> 64) as u64), number(mask as u64)]);
                let (operand, one) = (self.pointer(place), number(1u8));
                self.code.custom("vadds", &[operand, operand, number(value), one, one, one]);
            }
            Action::Barrier(pipe) => self.code.custom("pipe_barrier", &[number(pipe as u8)]),
            Action::Set(set) => self.code.custom("set_flag", &flag(set)),
            Action::Wait(awaited) => self.code.custom("wait_flag", &flag(awaited)),
            Action::CrossCoreSet { mode, pipe, id } => {
                let config = 1 | u64::from(mode) << 4 | u64::from(id & 0xf) << 8;
                self.code.custom("ffts_cross_core_sync", &[number(PipeOperand::of(pipe) as u8), number(config)]);
            }
            Action::CrossCoreWait(id) => self.code.custom("wait_flag_dev", &[number(id)]),
        }
    }

    fn store(&mut self, opcode: Opcode, address: Value, value: u64) {
        self.code.set(ADDRESS, address);
        self.code.set(TEMPORARY, Value::Constant(value));
        self.code.scalar(opcode, 0, [ADDRESS, TEMPORARY], 0);
    }

    fn bypass_store_each(&mut self, place: Place, value: u64) {
        let (first, element) = self.bypassing(place);
        self.code.set(LOADED, first);
        self.code.set(LIST, Value::Constant(place.count as u64));
        let again = self.code.words.len();
        self.code.custom("st_dev", &[number(value), (Value::Register(LOADED), element)]);
        self.code.scalar(Opcode::Addi, LOADED, [LOADED, 0], element.bytes() as i32);
        self.code.scalar(Opcode::Addi, LIST, [LIST, 0], -1);
        self.code.scalar(Opcode::Beq, 0, [LIST, 0], 8);
        self.code.jump(again);
    }

    fn copy(&mut self, intrinsic: &str, from: Place, to: Place) {
        let (stream, bursts, bytes) = (number(0u8), number(1u8), number(from.bytes() as u64));
        self.code.custom(intrinsic, &[self.pointer(to), self.pointer(from), stream, bursts, bytes]);
    }

    fn pointer(&self, place: Place) -> Argument {
        let offset = place.offset() as u64 + if place.raw { 0 } else { TENSOR_MARK };
        let value = match place.buffer_id {
            BufferId::Global(index) => Value::Parameter(slot(index), offset),
            BufferId::Local(index) => Value::Constant(self.trace.places.locals[index].address as u64 + offset),
        };
        (value, place.element)
    }

    /// A bypass access takes a raw pointer to an integer.
    fn bypassing(&self, place: Place) -> Argument {
        use ElementType::{U8, U16, U32, U64};
        self.pointer(Place { raw: true, element: [U8, U16, U32, U64][place.element.bytes().ilog2() as usize], ..place })
    }
}

/// Where parameter `index` is, from the stack pointer.
fn slot(index: usize) -> i32 {
    (index * POINTER_BYTES) as i32
}
