//! The meaning of every instruction that is not floating-point arithmetic.

use super::dispatch::Handler;
use super::hart::{Bus, Stop};
use super::opcode::Opcode::{self, *};
use super::probe::ProbeKind;
use super::step::handler;

/// Sign-extends the result of a 32-bit operation.
#[inline(always)]
pub(super) const fn word(value: u32) -> u64 {
    value as i32 as u64
}

/// Zero-extends the low half of a register.
#[inline(always)]
pub(super) const fn low(value: u64) -> u64 {
    value as u32 as u64
}

/// What the load `opcode` puts in its register, if memory has the zero-extended `value`.
#[inline(always)]
pub(super) fn loaded(opcode: Opcode, value: u64) -> u64 {
    match opcode {
        Lb => value as i8 as u64,
        Lh => value as i16 as u64,
        Lw => word(value as u32),
        Flh => super::float::Precision::Half.boxed(value),
        Flw => super::float::Precision::Single.boxed(value),
        _ => value,
    }
}

/// `NEXT` is the number of the opcode that follows, or [`ANY`](super::dispatch::ANY).
pub(super) const fn handler_of<B: Bus, const NEXT: usize>(opcode: Opcode) -> Handler<B> {
    match opcode {
        Lui => handler!(with_immediate(|_, value| value)),
        Auipc => handler!(add_to_pc()),

        Add => handler!(with_register(u64::wrapping_add)),
        Addi => handler!(with_immediate(u64::wrapping_add)),
        Addw => handler!(with_register(|a, b| word(a.wrapping_add(b) as u32))),
        Addiw => handler!(with_immediate(|a, b| word(a.wrapping_add(b) as u32))),
        AddUw => handler!(with_register(|a, b| low(a).wrapping_add(b))),
        Sub => handler!(with_register(u64::wrapping_sub)),
        Subw => handler!(with_register(|a, b| word(a.wrapping_sub(b) as u32))),
        Sh1add => handler!(with_register(|a, b| (a << 1).wrapping_add(b))),
        Sh2add => handler!(with_register(|a, b| (a << 2).wrapping_add(b))),
        Sh3add => handler!(with_register(|a, b| (a << 3).wrapping_add(b))),
        Sh1addUw => handler!(with_register(|a, b| (low(a) << 1).wrapping_add(b))),
        Sh2addUw => handler!(with_register(|a, b| (low(a) << 2).wrapping_add(b))),
        Sh3addUw => handler!(with_register(|a, b| (low(a) << 3).wrapping_add(b))),

        Slt => handler!(with_register(|a, b| u64::from((a as i64) < b as i64))),
        Slti => handler!(with_immediate(|a, b| u64::from((a as i64) < b as i64))),
        Sltu => handler!(with_register(|a, b| u64::from(a < b))),
        Sltiu => handler!(with_immediate(|a, b| u64::from(a < b))),
        Min => handler!(with_register(|a, b| (a as i64).min(b as i64) as u64)),
        Minu => handler!(with_register(u64::min)),
        Max => handler!(with_register(|a, b| (a as i64).max(b as i64) as u64)),
        Maxu => handler!(with_register(u64::max)),

        And => handler!(with_register(|a, b| a & b)),
        Andi => handler!(with_immediate(|a, b| a & b)),
        Andn => handler!(with_register(|a, b| a & !b)),
        Or => handler!(with_register(|a, b| a | b)),
        Ori => handler!(with_immediate(|a, b| a | b)),
        Orn => handler!(with_register(|a, b| a | !b)),
        Xor => handler!(with_register(|a, b| a ^ b)),
        Xori => handler!(with_immediate(|a, b| a ^ b)),
        Xnor => handler!(with_register(|a, b| !(a ^ b))),

        Sll => handler!(with_register(|a, b| a.wrapping_shl(b as u32))),
        Slli => handler!(with_immediate(|a, b| a.wrapping_shl(b as u32))),
        Sllw => handler!(with_register(|a, b| word((a as u32).wrapping_shl(b as u32)))),
        Slliw => handler!(with_immediate(|a, b| word((a as u32).wrapping_shl(b as u32)))),
        SlliUw => handler!(with_immediate(|a, b| low(a).wrapping_shl(b as u32))),
        Srl => handler!(with_register(|a, b| a.wrapping_shr(b as u32))),
        Srli => handler!(with_immediate(|a, b| a.wrapping_shr(b as u32))),
        Srlw => handler!(with_register(|a, b| word((a as u32).wrapping_shr(b as u32)))),
        Srliw => handler!(with_immediate(|a, b| word((a as u32).wrapping_shr(b as u32)))),
        Sra => handler!(with_register(|a, b| (a as i64).wrapping_shr(b as u32) as u64)),
        Srai => handler!(with_immediate(|a, b| (a as i64).wrapping_shr(b as u32) as u64)),
        Sraw => handler!(with_register(|a, b| (a as i32).wrapping_shr(b as u32) as u64)),
        Sraiw => handler!(with_immediate(|a, b| (a as i32).wrapping_shr(b as u32) as u64)),
        Rol => handler!(with_register(|a, b| a.rotate_left(b as u32))),
        Rolw => handler!(with_register(|a, b| word((a as u32).rotate_left(b as u32)))),
        Ror => handler!(with_register(|a, b| a.rotate_right(b as u32))),
        Rori => handler!(with_immediate(|a, b| a.rotate_right(b as u32))),
        Rorw => handler!(with_register(|a, b| word((a as u32).rotate_right(b as u32)))),
        Roriw => handler!(with_immediate(|a, b| word((a as u32).rotate_right(b as u32)))),

        Clz => handler!(unary(|a| a.leading_zeros().into())),
        Clzw => handler!(unary(|a| (a as u32).leading_zeros().into())),
        Ctz => handler!(unary(|a| a.trailing_zeros().into())),
        Ctzw => handler!(unary(|a| (a as u32).trailing_zeros().into())),
        Cpop => handler!(unary(|a| a.count_ones().into())),
        Cpopw => handler!(unary(|a| (a as u32).count_ones().into())),
        SextB => handler!(unary(|a| a as i8 as u64)),
        SextH => handler!(unary(|a| a as i16 as u64)),
        ZextH => handler!(unary(|a| a as u16 as u64)),
        OrcB => {
            handler!(unary(|a| u64::from_le_bytes(a.to_le_bytes().map(|byte| if byte == 0 { 0 } else { u8::MAX }))))
        }
        Rev8 => handler!(unary(u64::swap_bytes)),

        Mul => handler!(with_register(u64::wrapping_mul)),
        Mulw => handler!(with_register(|a, b| word(a.wrapping_mul(b) as u32))),
        Mulh => handler!(with_register(|a, b| ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64)),
        Mulhsu => handler!(with_register(|a, b| ((i128::from(a as i64) * i128::from(b)) >> 64) as u64)),
        Mulhu => handler!(with_register(|a, b| ((u128::from(a) * u128::from(b)) >> 64) as u64)),
        Div => handler!(with_register(|a, b| quotient(a as i64, b as i64))),
        Divw => handler!(with_register(|a, b| word(quotient((a as i32).into(), (b as i32).into()) as u32))),
        Divu => handler!(with_register(|a, b| a.checked_div(b).unwrap_or(u64::MAX))),
        Divuw => handler!(with_register(|a, b| word((a as u32).checked_div(b as u32).unwrap_or(u32::MAX)))),
        Rem => handler!(with_register(|a, b| remainder(a as i64, b as i64))),
        Remw => handler!(with_register(|a, b| remainder((a as i32).into(), (b as i32).into()))),
        Remu => handler!(with_register(|a, b| a.checked_rem(b).unwrap_or(a))),
        Remuw => handler!(with_register(|a, b| word((a as u32).checked_rem(b as u32).unwrap_or(a as u32)))),

        Lb => handler!(load::<1>(Lb)),
        Lbu => handler!(load::<1>(Lbu)),
        Lh => handler!(load::<2>(Lh)),
        Lhu => handler!(load::<2>(Lhu)),
        Flh => handler!(load::<2>(Flh)),
        Lw => handler!(load::<4>(Lw)),
        Lwu => handler!(load::<4>(Lwu)),
        Flw => handler!(load::<4>(Flw)),
        Ld | Fld => handler!(load::<8>(Ld)),
        Sb => handler!(store::<1>()),
        Sh | Fsh => handler!(store::<2>()),
        Sw | Fsw => handler!(store::<4>()),
        Sd | Fsd => handler!(store::<8>()),
        Fence => handler!(finish(0)),

        Beq => handler!(branch_if(|a, b| a == b)),
        Bne => handler!(branch_if(|a, b| a != b)),
        Blt => handler!(branch_if(|a, b| (a as i64) < b as i64)),
        Bge => handler!(branch_if(|a, b| a as i64 >= b as i64)),
        Bltu => handler!(branch_if(|a, b| a < b)),
        Bgeu => handler!(branch_if(|a, b| a >= b)),
        Jal => handler!(jump()),
        Jalr => handler!(jump_to_register()),

        Fadd | Fsub | Fmul | Fdiv | Fsqrt | Fmadd | Fmsub | Fnmsub | Fnmadd | Fsgnj | Fsgnjn | Fsgnjx | Fmin | Fmax
        | Fle | Flt | Feq | Fclass | FcvtFloat | FcvtToInteger | FcvtFromInteger | FmvToInteger | FmvFromInteger => {
            handler!(float())
        }
        Csrrw | Csrrs | Csrrc | Csrrwi | Csrrsi | Csrrci => handler!(exchange_csr()),
        RuleProbe => handler!(probe_rule()),
        OperandProbe => handler!(probe_tensor(ProbeKind::Operand)),
        LoadProbe => handler!(probe_tensor(ProbeKind::Load)),
        StoreProbe => handler!(probe_tensor(ProbeKind::Store)),
        Probe => handler!(probe()),
        Yield => |_, _, at| at.op().index(),
        Custom => handler!(custom()),
        Ecall | Ebreak | Illegal => handler!(stop_with(|word| Stop::Illegal(Some(word)))),
    }
}

#[inline(always)]
fn quotient(a: i64, b: i64) -> u64 {
    if b == 0 { u64::MAX } else { a.wrapping_div(b) as u64 }
}

#[inline(always)]
fn remainder(a: i64, b: i64) -> u64 {
    (if b == 0 { a } else { a.wrapping_rem(b) }) as u64
}
