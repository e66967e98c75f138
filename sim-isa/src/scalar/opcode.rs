//! The table of scalar instructions, from which decoding, encoding and disassembly derive.

use std::sync::LazyLock;

/// Which fields of an instruction word are operands, and which register file they name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Registers,
    Immediate,
    Shift,
    ShiftWord,
    Unary,
    Upper,
    Load,
    Store,
    Branch,
    Jump,
    JumpRegister,
    Csr,
    CsrImmediate,
    Fence,
    Bare,
    FloatLoad,
    FloatStore,
    Fused,
    FloatRounded,
    FloatExact,
    FloatCompare,
    FloatRoot,
    FloatToFloat,
    FloatToInteger,
    IntegerToFloat,
    FloatInspect,
    FloatFromBits,
}

impl Format {
    /// The bits that tell instructions of this format apart. A float's precision counts as an operand.
    const fn mask(self) -> u32 {
        use Format::*;
        match self {
            Upper | Jump | Fused => 0x7f,
            Immediate | Load | Store | Branch | JumpRegister | Csr | CsrImmediate | Fence => 0x707f,
            FloatLoad | FloatStore => 0x707f,
            Registers | ShiftWord => 0xfe00_707f,
            Shift => 0xfc00_707f,
            Unary => 0xfff0_707f,
            Bare => u32::MAX,
            FloatRounded => 0xf800_007f,
            FloatExact | FloatCompare => 0xf800_707f,
            FloatRoot => 0xf9f0_007f,
            FloatToFloat | FloatToInteger | IntegerToFloat => 0xf9c0_007f,
            FloatInspect | FloatFromBits => 0xf9f0_707f,
        }
    }

    /// Whether the word holds a rounding mode.
    pub(crate) const fn rounds(self) -> bool {
        use Format::*;
        matches!(self, Fused | FloatRounded | FloatRoot | FloatToFloat | FloatToInteger | IntegerToFloat)
    }

    /// Whether the word holds a floating-point precision.
    pub(crate) const fn has_precision(self) -> bool {
        self.rounds()
            || matches!(self, Self::FloatExact | Self::FloatCompare | Self::FloatInspect | Self::FloatFromBits)
    }
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub opcode: Opcode,
    pub format: Format,
    /// `{p}` stands for the precision and `{q}` for the other side of a conversion.
    pub mnemonic: &'static str,
    /// The word with every operand zero.
    pub bits: u32,
}

macro_rules! opcodes {
    ($($format:ident { $($opcode:ident $mnemonic:literal $bits:literal),* $(,)? })*) => {
        /// What an instruction does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode {
            $($($opcode,)*)*
            Custom,
            /// The commonest probes are told apart when they are decoded.
            RuleProbe,
            OperandProbe,
            LoadProbe,
            StoreProbe,
            Probe,
            Illegal,
            /// No instruction: it returns to the interpreter's loop.
            Yield,
        }

        impl Opcode {
            /// In the order of their numbers.
            pub const ALL: &[Self] = {
                use Opcode::*;
                &[$($($opcode,)*)* Custom, RuleProbe, OperandProbe, LoadProbe, StoreProbe, Probe, Illegal, Yield]
            };
        }

        pub(crate) const ROWS: &[Row] = &[
            $($(Row { opcode: Opcode::$opcode, format: Format::$format, mnemonic: $mnemonic, bits: $bits },)*)*
        ];
    };
}

opcodes! {
    Registers {
        Add "add" 0x0000_0033, Sub "sub" 0x4000_0033, Sll "sll" 0x0000_1033, Slt "slt" 0x0000_2033,
        Sltu "sltu" 0x0000_3033, Xor "xor" 0x0000_4033, Srl "srl" 0x0000_5033, Sra "sra" 0x4000_5033,
        Or "or" 0x0000_6033, And "and" 0x0000_7033,
        Addw "addw" 0x0000_003b, Subw "subw" 0x4000_003b, Sllw "sllw" 0x0000_103b, Srlw "srlw" 0x0000_503b,
        Sraw "sraw" 0x4000_503b,
        Mul "mul" 0x0200_0033, Mulh "mulh" 0x0200_1033, Mulhsu "mulhsu" 0x0200_2033, Mulhu "mulhu" 0x0200_3033,
        Div "div" 0x0200_4033, Divu "divu" 0x0200_5033, Rem "rem" 0x0200_6033, Remu "remu" 0x0200_7033,
        Mulw "mulw" 0x0200_003b, Divw "divw" 0x0200_403b, Divuw "divuw" 0x0200_503b, Remw "remw" 0x0200_603b,
        Remuw "remuw" 0x0200_703b,
        AddUw "add.uw" 0x0800_003b, Sh1add "sh1add" 0x2000_2033, Sh2add "sh2add" 0x2000_4033,
        Sh3add "sh3add" 0x2000_6033, Sh1addUw "sh1add.uw" 0x2000_203b, Sh2addUw "sh2add.uw" 0x2000_403b,
        Sh3addUw "sh3add.uw" 0x2000_603b,
        Andn "andn" 0x4000_7033, Orn "orn" 0x4000_6033, Xnor "xnor" 0x4000_4033, Min "min" 0x0a00_4033,
        Minu "minu" 0x0a00_5033, Max "max" 0x0a00_6033, Maxu "maxu" 0x0a00_7033, Rol "rol" 0x6000_1033,
        Ror "ror" 0x6000_5033, Rolw "rolw" 0x6000_103b, Rorw "rorw" 0x6000_503b,
    }
    Immediate {
        Addi "addi" 0x0013, Slti "slti" 0x2013, Sltiu "sltiu" 0x3013, Xori "xori" 0x4013, Ori "ori" 0x6013,
        Andi "andi" 0x7013, Addiw "addiw" 0x001b,
    }
    Shift {
        Slli "slli" 0x0000_1013, Srli "srli" 0x0000_5013, Srai "srai" 0x4000_5013, Rori "rori" 0x6000_5013,
        SlliUw "slli.uw" 0x0800_101b,
    }
    ShiftWord {
        Slliw "slliw" 0x0000_101b, Srliw "srliw" 0x0000_501b, Sraiw "sraiw" 0x4000_501b, Roriw "roriw" 0x6000_501b,
    }
    Unary {
        Clz "clz" 0x6000_1013, Ctz "ctz" 0x6010_1013, Cpop "cpop" 0x6020_1013, Clzw "clzw" 0x6000_101b,
        Ctzw "ctzw" 0x6010_101b, Cpopw "cpopw" 0x6020_101b, SextB "sext.b" 0x6040_1013, SextH "sext.h" 0x6050_1013,
        ZextH "zext.h" 0x0800_403b, OrcB "orc.b" 0x2870_5013, Rev8 "rev8" 0x6b80_5013,
    }
    Upper { Lui "lui" 0x37, Auipc "auipc" 0x17 }
    Load {
        Lb "lb" 0x0003, Lh "lh" 0x1003, Lw "lw" 0x2003, Ld "ld" 0x3003, Lbu "lbu" 0x4003, Lhu "lhu" 0x5003,
        Lwu "lwu" 0x6003,
    }
    Store { Sb "sb" 0x0023, Sh "sh" 0x1023, Sw "sw" 0x2023, Sd "sd" 0x3023 }
    Branch {
        Beq "beq" 0x0063, Bne "bne" 0x1063, Blt "blt" 0x4063, Bge "bge" 0x5063, Bltu "bltu" 0x6063, Bgeu "bgeu" 0x7063,
    }
    Jump { Jal "jal" 0x6f }
    JumpRegister { Jalr "jalr" 0x67 }
    Csr { Csrrw "csrrw" 0x1073, Csrrs "csrrs" 0x2073, Csrrc "csrrc" 0x3073 }
    CsrImmediate { Csrrwi "csrrwi" 0x5073, Csrrsi "csrrsi" 0x6073, Csrrci "csrrci" 0x7073 }
    Fence { Fence "fence" 0x0f }
    Bare { Ecall "ecall" 0x0000_0073, Ebreak "ebreak" 0x0010_0073 }
    FloatLoad { Flh "flh" 0x1007, Flw "flw" 0x2007, Fld "fld" 0x3007 }
    FloatStore { Fsh "fsh" 0x1027, Fsw "fsw" 0x2027, Fsd "fsd" 0x3027 }
    Fused { Fmadd "fmadd.{p}" 0x43, Fmsub "fmsub.{p}" 0x47, Fnmsub "fnmsub.{p}" 0x4b, Fnmadd "fnmadd.{p}" 0x4f }
    FloatRounded {
        Fadd "fadd.{p}" 0x0000_0053, Fsub "fsub.{p}" 0x0800_0053, Fmul "fmul.{p}" 0x1000_0053,
        Fdiv "fdiv.{p}" 0x1800_0053,
    }
    FloatExact {
        Fsgnj "fsgnj.{p}" 0x2000_0053, Fsgnjn "fsgnjn.{p}" 0x2000_1053, Fsgnjx "fsgnjx.{p}" 0x2000_2053,
        Fmin "fmin.{p}" 0x2800_0053, Fmax "fmax.{p}" 0x2800_1053,
    }
    FloatCompare { Fle "fle.{p}" 0xa000_0053, Flt "flt.{p}" 0xa000_1053, Feq "feq.{p}" 0xa000_2053 }
    FloatRoot { Fsqrt "fsqrt.{p}" 0x5800_0053 }
    FloatToFloat { FcvtFloat "fcvt.{p}.{q}" 0x4000_0053 }
    FloatToInteger { FcvtToInteger "fcvt.{q}.{p}" 0xc000_0053 }
    IntegerToFloat { FcvtFromInteger "fcvt.{p}.{q}" 0xd000_0053 }
    FloatInspect { FmvToInteger "fmv.x.{p}" 0xe000_0053, Fclass "fclass.{p}" 0xe000_1053 }
    FloatFromBits { FmvFromInteger "fmv.{p}.x" 0xf000_0053 }
}

/// The row that `word` matches.
pub(crate) fn row_of(word: u32) -> Option<&'static Row> {
    static BY_MAJOR_OPCODE: LazyLock<[Vec<&Row>; 128]> = LazyLock::new(|| {
        std::array::from_fn(|major| ROWS.iter().filter(|row| row.bits as usize & 0x7f == major).collect())
    });
    BY_MAJOR_OPCODE[word as usize & 0x7f].iter().copied().find(|row| word & row.format.mask() == row.bits)
}
