//! The scalar unit's registers, as gdb is told of them. gdbstub's own RISC-V has none for floats.

use std::sync::LazyLock;

use gdbstub::arch::{Arch, Registers};

/// The integer registers, the program counter, and the float registers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegisterFile(Vec<u64>);

const PC: usize = 32;

impl RegisterFile {
    pub fn new(registers: &[u64], pc: u32) -> Self {
        Self([&registers[..PC], &[pc.into()], &registers[PC..]].concat())
    }
}

impl Registers for RegisterFile {
    type ProgramCounter = u64;

    fn pc(&self) -> u64 {
        self.0.get(PC).copied().unwrap_or_default()
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.iter().flat_map(|register| register.to_le_bytes()).map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.0 = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        Ok(())
    }
}

pub enum ScalarUnit {}

impl Arch for ScalarUnit {
    type Usize = u64;
    type Registers = RegisterFile;
    type BreakpointKind = usize;
    type RegId = ();

    fn target_description_xml() -> Option<&'static str> {
        static XML: LazyLock<String> = LazyLock::new(|| {
            let register = |name: &str, kind| format!(r#"<reg name="{name}" bitsize="64" type="{kind}"/>"#);
            let file = |letter, kind| String::from_iter((0..32).map(|it| register(&format!("{letter}{it}"), kind)));
            let (cpu, fpu) = (file('x', "int") + &register("pc", "code_ptr"), file('f', "ieee_double"));
            // For Linux, gdb would step by breakpoints of its own, which any block can hit.
            format!(
                r#"<target version="1.0"><architecture>riscv:rv64</architecture><osabi>none</osabi>
                <feature name="org.gnu.gdb.riscv.cpu">{cpu}</feature>
                <feature name="org.gnu.gdb.riscv.fpu">{fpu}</feature></target>"#
            )
        });
        Some(&XML)
    }
}
