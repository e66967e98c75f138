//! Random instruction streams. A program grows by the instructions that it survives, so that it gets past the decoder.

use std::sync::Arc;

use fastrand::Rng;
use sim_core::product::Product;
use sim_core::report::Report;
use sim_core::{Device, Launch, LaunchError, Options};
use sim_isa::address::{CODE_BASE, DATA_BASE, L2_BYPASS_MARK, TENSOR_MARK};
use sim_isa::image::{Image, Kernel, Layout, Member, Program, TaskType};
use sim_isa::table::{self, Entry, Kind, OPERAND_REGISTERS, Packer};
use sim_isa::{CoreKind, ElementType, Memory};

use super::{fuzz, run};
use crate::common::Folder;

const BUFFER_BYTES: u64 = 1 << 16;
const ATTEMPTS: usize = 24;
/// The register that points at the operands' values.
const TABLE: u32 = 5;
const RETURN: u32 = 0x8067;
/// The major opcodes of RISC-V's loads, stores, integer and float arithmetic, branches and system instructions.
const SCALAR_OPCODES: [u32; 12] = [0x03, 0x07, 0x13, 0x1b, 0x23, 0x27, 0x33, 0x3b, 0x43, 0x53, 0x63, 0x73];

/// An instruction word with the values of the operand registers.
type Step = (u32, [u64; OPERAND_REGISTERS.len()]);

fn pointer(rng: &mut Rng, memory: Memory, buffer: u64) -> u64 {
    let (base, bytes) =
        if memory == Memory::Gm { (buffer, BUFFER_BYTES) } else { (memory.base(), 1 << rng.u32(10..20)) };
    let offset = match rng.u8(..32) {
        0 => rng.u64(..),
        1 => rng.u64(..bytes),
        2..5 => bytes - 32 * rng.u64(..32),
        _ => 1024 * rng.u64(..8),
    };
    base.wrapping_add(offset)
        | [0, TENSOR_MARK, TENSOR_MARK, L2_BYPASS_MARK * u64::from(memory == Memory::Gm)][rng.usize(..4)]
}

fn number(rng: &mut Rng, width: u32) -> u64 {
    let any = match rng.u8(..24) {
        0 => rng.u64(..),
        1 => u64::MAX,
        2..5 => 1 << rng.u32(..width),
        5..8 => rng.u64(..300),
        8..12 => 8 << rng.u32(..3),
        _ => rng.u64(..3),
    };
    any & u64::MAX >> (64 - width)
}

fn custom(rng: &mut Rng, entry: &Entry, buffer: u64) -> Step {
    let (mut registers, mut packer) = ([0; OPERAND_REGISTERS.len()], Packer::default());
    let element = |rng: &mut Rng| rng.u64(..ElementType::ALL.len() as u64);
    let usual = element(rng);
    for field in entry.fields {
        let values = match field.kind {
            Kind::Typed(memory, _) => {
                [pointer(rng, memory, buffer), if rng.u8(..3) == 0 { element(rng) } else { usual }]
            }
            Kind::Untyped(memory) => [pointer(rng, memory, buffer), 0],
            Kind::Value(_) => [rng.u64(..), 0],
            Kind::Bits(width, _) => [number(rng, width), 0],
        };
        for (width, value) in field.kind.widths().zip(values) {
            let slot = packer.place(width);
            registers[slot.register] |= value << slot.shift;
        }
    }
    (table::encode(entry.number), registers)
}

/// Any scalar word whose first source is `a0`, which holds an address.
fn scalar(rng: &mut Rng, buffer: u64) -> Step {
    let memory = if rng.bool() { Memory::Gm } else { Memory::Ub };
    let fields = rng.u32(..) & if rng.bool() { 0xfff0_7f80 } else { 0x01f0_7f80 };
    (
        fields | 10 << 15 | SCALAR_OPCODES[rng.usize(..SCALAR_OPCODES.len())],
        std::array::from_fn(|_| pointer(rng, memory, buffer)),
    )
}

fn assemble(steps: &[Step], kind: CoreKind) -> Image {
    let (mut code, mut data) = (Vec::new(), Vec::new());
    for (word, values) in steps {
        // `lui`, and then an `ld` for each register. The values of each step have a page of their own.
        code.push((DATA_BASE as u32 + data.len() as u32) | TABLE << 7 | 0x37);
        let load = |(index, register): (u32, u8)| (8 * index) << 20 | TABLE << 15 | u32::from(register) << 7 | 0x3003;
        code.extend((0..).zip(OPERAND_REGISTERS).map(load).chain([*word]));
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        data.resize(data.len().next_multiple_of(4096), 0);
    }
    code.push(RETURN);
    let parameter = Member { name: "x".into(), offset: 0, layout: Layout::Pointer(None) };
    let kernel = Kernel::new("random".into(), TaskType::Single(kind), vec![(kind, CODE_BASE as u32)], vec![parameter]);
    Image::new(vec![Program::assembled(kind, code, data, Vec::new())], vec![kernel])
}

fn simulate(device: &Device, image: Image, checks: bool) -> Result<Report, LaunchError> {
    let mut device = device.clone();
    device.options_mut().checks = checks;
    device.run(&Launch::new(Arc::new(image), 0, 2, vec![0; 8]))
}

#[test]
fn instruction_streams() {
    let cores = [
        ("a2", CoreKind::Vector),
        ("a2", CoreKind::Cube),
        ("inference", CoreKind::Coupled),
        ("200i-500", CoreKind::Coupled),
    ];
    let devices = cores.map(|(name, kind)| {
        let mut device = Device::new(Arc::new(Product::named(name).unwrap()), Options::default());
        device.options_mut().max_cycles = 30_000;
        let buffer = device.memory_mut().allocate("x", BUFFER_BYTES).unwrap();
        Rng::with_seed(1).fill(device.memory_mut().bytes_mut(buffer, BUFFER_BYTES).unwrap());
        (name, kind, device, buffer)
    });
    let (entries, folder): (Vec<_>, _) = (table::entries().collect(), Folder::new());
    fuzz(60, |rng| {
        let (product, kind, device, buffer) = &devices[rng.usize(..devices.len())];
        let (mut steps, mut entry, mut cycles) = (Vec::new(), entries[0], None);
        for attempt in 0..=ATTEMPTS {
            if rng.u8(..3) == 0 {
                entry = entries[rng.usize(..entries.len())];
            }
            steps.push(if rng.u8(..6) == 0 { scalar(rng, *buffer) } else { custom(rng, entry, *buffer) });
            cycles = simulate(device, assemble(&steps, *kind), true).ok().filter(|it| it.completed).map(|it| it.cycles);
            if cycles.is_none() && attempt < ATTEMPTS {
                steps.pop();
            }
        }
        if let Some(cycles) = cycles {
            assert_eq!(
                simulate(device, assemble(&steps, *kind), false).unwrap().cycles,
                cycles,
                "checks change no time"
            );
        }
        let image = folder.write("random.img", assemble(&steps, *kind).to_bytes());
        let mode = if rng.u8(..4) == 0 { "--timing-only" } else { "--seed=1" };
        run(&[&image, "--product", product, "--blocks=2", &format!("--arg=x=u8[{BUFFER_BYTES}]:random"), mode]);
        cycles.is_some()
    });
}
