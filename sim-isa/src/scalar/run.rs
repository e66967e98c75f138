//! The interpreter's loop, and the meaning of every instruction that is not floating-point arithmetic.

use super::code::{Code, MicroOp, address_of, index_of};
use super::decode::field;
use super::float::{self, Precision};
use super::hart::{Bus, EXIT_ADDRESS, Hart, RA, SP, Stop};
use super::opcode::Opcode;
use super::private::STACK_END;
use super::probe::{self, Probe, ProbeKind};
use crate::address::{CODE_BASE, DATA_BASE, unmarked};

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

/// Whether `address` lies in the window that private memory shares with the code, and so in no other memory.
#[inline(always)]
pub(super) fn may_be_private(address: u64) -> bool {
    (CODE_BASE..2 * DATA_BASE).contains(&unmarked(address))
}

impl Hart {
    /// Runs until something needs the core, or until a taken branch or jump finds the clock at `until_cycle` or later.
    pub fn run(&mut self, code: &Code, bus: &mut impl Bus, until_cycle: u64) -> Stop {
        let stop = match self.shadows {
            None => self.interpret::<false>(code, bus, until_cycle),
            Some(_) => self.run_with_shadows(code, bus, until_cycle, false),
        };
        stop.unwrap_or(Stop::Limit)
    }

    /// Does one instruction's part of [`run`](Self::run), and gives `None` where that would go on.
    pub fn step(&mut self, code: &Code, bus: &mut impl Bus, until_cycle: u64) -> Option<Stop> {
        match self.shadows {
            None => self.interpret::<true>(code, bus, until_cycle),
            Some(_) => self.run_with_shadows(code, bus, until_cycle, true),
        }
    }

    /// Runs as `run` does, or if it `STEPS` as `step` does.
    pub(super) fn interpret<const STEPS: bool>(
        &mut self,
        code: &Code,
        bus: &mut impl Bus,
        until_cycle: u64,
    ) -> Option<Stop> {
        use Opcode::*;
        let ops = &code.ops[..];
        let mut index = self.index;
        // Both counters are kept relative to the position in the code, so only jumps and stalls change them.
        let mut cycle_base = self.cycle.wrapping_sub(code.cycles_before(index));
        let mut retired_base = self.retired.wrapping_sub(index as u64);

        let (mut has_begun, mut has_stepped) = (false, false);
        let stop = 'run: loop {
            if STEPS && std::mem::replace(&mut has_begun, true) {
                has_stepped = true;
                break Stop::Limit;
            }
            let Some(op) = ops.get(index) else { break Stop::Illegal(None) };

            // These are macros so that each arm reads only what it needs, and can leave the loop.
            macro_rules! a {
                () => {
                    self.registers[op.first as usize]
                };
            }
            macro_rules! b {
                () => {
                    self.registers[op.second as usize]
                };
            }
            macro_rules! immediate {
                () => {
                    op.immediate as u64
                };
            }
            macro_rules! now {
                () => {
                    cycle_base.wrapping_add(op.cycles_before.into())
                };
            }
            macro_rules! access {
                ($method:ident, $bytes:literal $(, $value:expr)?) => {
                    match self.$method::<$bytes>(bus, a!().wrapping_add(immediate!()), $($value,)? index, now!()) {
                        Ok((value, stall)) => {
                            cycle_base = cycle_base.wrapping_add(stall.into());
                            value
                        }
                        Err(stop) => break 'run stop,
                    }
                };
            }
            macro_rules! go_to {
                ($target:expr, $on_the_way:expr) => {{
                    let target = $target as usize;
                    let Some(next) = ops.get(target) else { break 'run Stop::Illegal(None) };
                    $on_the_way;
                    let cycle = cycle_base.wrapping_add(code.cycles_before(index + 1) + code.taken_branch_cycles);
                    cycle_base = cycle.wrapping_sub(next.cycles_before.into());
                    retired_base = retired_base.wrapping_add((index as u64 + 1).wrapping_sub(target as u64));
                    index = target;
                    if cycle >= until_cycle {
                        break 'run Stop::Limit;
                    }
                    continue 'run;
                }};
            }
            macro_rules! branch_if {
                ($taken:expr) => {{
                    let is_taken = $taken;
                    bus.branched(index, is_taken);
                    if is_taken {
                        go_to!(op.immediate as u32, {})
                    }
                    index += 1;
                    continue 'run;
                }};
            }
            macro_rules! jump {
                ($target:expr) => {
                    go_to!($target, {
                        if !self.link(op, index) {
                            break 'run Stop::StackOverflow;
                        }
                    })
                };
            }

            macro_rules! probed {
                ($work:expr) => {{
                    $work;
                    retired_base = retired_base.wrapping_sub(1);
                    index += 1;
                    continue 'run;
                }};
            }

            let result = match op.opcode {
                Lui => immediate!(),
                Auipc => u64::from(address_of(index)).wrapping_add(immediate!()),

                Add => a!().wrapping_add(b!()),
                Addi => a!().wrapping_add(immediate!()),
                Addw => word(a!().wrapping_add(b!()) as u32),
                Addiw => word(a!().wrapping_add(immediate!()) as u32),
                AddUw => low(a!()).wrapping_add(b!()),
                Sub => a!().wrapping_sub(b!()),
                Subw => word(a!().wrapping_sub(b!()) as u32),
                Sh1add => (a!() << 1).wrapping_add(b!()),
                Sh2add => (a!() << 2).wrapping_add(b!()),
                Sh3add => (a!() << 3).wrapping_add(b!()),
                Sh1addUw => (low(a!()) << 1).wrapping_add(b!()),
                Sh2addUw => (low(a!()) << 2).wrapping_add(b!()),
                Sh3addUw => (low(a!()) << 3).wrapping_add(b!()),

                Slt => u64::from((a!() as i64) < b!() as i64),
                Slti => u64::from((a!() as i64) < immediate!() as i64),
                Sltu => u64::from(a!() < b!()),
                Sltiu => u64::from(a!() < immediate!()),
                Min => (a!() as i64).min(b!() as i64) as u64,
                Minu => a!().min(b!()),
                Max => (a!() as i64).max(b!() as i64) as u64,
                Maxu => a!().max(b!()),

                And => a!() & b!(),
                Andi => a!() & immediate!(),
                Andn => a!() & !b!(),
                Or => a!() | b!(),
                Ori => a!() | immediate!(),
                Orn => a!() | !b!(),
                Xor => a!() ^ b!(),
                Xori => a!() ^ immediate!(),
                Xnor => !(a!() ^ b!()),

                Sll => a!().wrapping_shl(b!() as u32),
                Slli => a!().wrapping_shl(immediate!() as u32),
                Sllw => word((a!() as u32).wrapping_shl(b!() as u32)),
                Slliw => word((a!() as u32).wrapping_shl(immediate!() as u32)),
                SlliUw => low(a!()).wrapping_shl(immediate!() as u32),
                Srl => a!().wrapping_shr(b!() as u32),
                Srli => a!().wrapping_shr(immediate!() as u32),
                Srlw => word((a!() as u32).wrapping_shr(b!() as u32)),
                Srliw => word((a!() as u32).wrapping_shr(immediate!() as u32)),
                Sra => (a!() as i64).wrapping_shr(b!() as u32) as u64,
                Srai => (a!() as i64).wrapping_shr(immediate!() as u32) as u64,
                Sraw => (a!() as i32).wrapping_shr(b!() as u32) as u64,
                Sraiw => (a!() as i32).wrapping_shr(immediate!() as u32) as u64,
                Rol => a!().rotate_left(b!() as u32),
                Rolw => word((a!() as u32).rotate_left(b!() as u32)),
                Ror => a!().rotate_right(b!() as u32),
                Rori => a!().rotate_right(immediate!() as u32),
                Rorw => word((a!() as u32).rotate_right(b!() as u32)),
                Roriw => word((a!() as u32).rotate_right(immediate!() as u32)),

                Clz => a!().leading_zeros().into(),
                Clzw => (a!() as u32).leading_zeros().into(),
                Ctz => a!().trailing_zeros().into(),
                Ctzw => (a!() as u32).trailing_zeros().into(),
                Cpop => a!().count_ones().into(),
                Cpopw => (a!() as u32).count_ones().into(),
                SextB => a!() as i8 as u64,
                SextH => a!() as i16 as u64,
                ZextH => a!() as u16 as u64,
                OrcB => u64::from_le_bytes(a!().to_le_bytes().map(|byte| if byte == 0 { 0 } else { u8::MAX })),
                Rev8 => a!().swap_bytes(),

                Mul => a!().wrapping_mul(b!()),
                Mulw => word(a!().wrapping_mul(b!()) as u32),
                Mulh => ((i128::from(a!() as i64) * i128::from(b!() as i64)) >> 64) as u64,
                Mulhsu => ((i128::from(a!() as i64) * i128::from(b!())) >> 64) as u64,
                Mulhu => ((u128::from(a!()) * u128::from(b!())) >> 64) as u64,
                Div if b!() == 0 => u64::MAX,
                Div => (a!() as i64).wrapping_div(b!() as i64) as u64,
                Divw if b!() as u32 == 0 => u64::MAX,
                Divw => (a!() as i32).wrapping_div(b!() as i32) as u64,
                Divu => a!().checked_div(b!()).unwrap_or(u64::MAX),
                Divuw => word((a!() as u32).checked_div(b!() as u32).unwrap_or(u32::MAX)),
                Rem if b!() == 0 => a!(),
                Rem => (a!() as i64).wrapping_rem(b!() as i64) as u64,
                Remw if b!() as u32 == 0 => word(a!() as u32),
                Remw => (a!() as i32).wrapping_rem(b!() as i32) as u64,
                Remu => a!().checked_rem(b!()).unwrap_or(a!()),
                Remuw => word((a!() as u32).checked_rem(b!() as u32).unwrap_or(a!() as u32)),

                Lb => access!(load, 1) as i8 as u64,
                Lbu => access!(load, 1),
                Lh => access!(load, 2) as i16 as u64,
                Lhu => access!(load, 2),
                Lw => word(access!(load, 4) as u32),
                Lwu => access!(load, 4),
                Ld | Fld => access!(load, 8),
                Flh => Precision::Half.boxed(access!(load, 2)),
                Flw => Precision::Single.boxed(access!(load, 4)),
                Sb => access!(store, 1, b!()),
                Sh | Fsh => access!(store, 2, b!()),
                Sw | Fsw => access!(store, 4, b!()),
                Sd | Fsd => access!(store, 8, b!()),
                Fence => 0,

                Beq => branch_if!(a!() == b!()),
                Bne => branch_if!(a!() != b!()),
                Blt => branch_if!((a!() as i64) < b!() as i64),
                Bge => branch_if!(a!() as i64 >= b!() as i64),
                Bltu => branch_if!(a!() < b!()),
                Bgeu => branch_if!(a!() >= b!()),
                Jal => jump!(op.immediate as u32),
                Jalr => match a!().wrapping_add(immediate!()) & !1 {
                    EXIT_ADDRESS => {
                        let cycles = code.cycles_before(index + 1) - code.cycles_before(index);
                        cycle_base = cycle_base.wrapping_add(cycles + code.taken_branch_cycles);
                        retired_base = retired_base.wrapping_add(1);
                        break Stop::Returned;
                    }
                    target => jump!(index_of(target)),
                },

                Fadd | Fsub | Fmul | Fdiv | Fsqrt | Fmadd | Fmsub | Fnmsub | Fnmadd | Fsgnj | Fsgnjn | Fsgnjx
                | Fmin | Fmax | Fle | Flt | Feq | Fclass | FcvtFloat | FcvtToInteger | FcvtFromInteger
                | FmvToInteger | FmvFromInteger => match float::execute(op, &self.registers, self.float_control) {
                    Some(result) => {
                        if float::overflows(op, &self.registers, result) {
                            bus.overflowed(self.site_of(index));
                        }
                        result
                    }
                    None => break Stop::Illegal(Some(op.word)),
                },
                Csrrw | Csrrs | Csrrc | Csrrwi | Csrrsi | Csrrci => {
                    match self.exchange_csr(op, now!(), retired_base.wrapping_add(index as u64)) {
                        Some(old) => old,
                        None => break Stop::Illegal(Some(op.word)),
                    }
                }
                RuleProbe if a!() == 0 => probed!({}),
                OperandProbe => probed!(self.probe_tensor(bus, ProbeKind::Operand, op, index)),
                LoadProbe => probed!(self.probe_tensor(bus, ProbeKind::Load, op, index)),
                StoreProbe => probed!(self.probe_tensor(bus, ProbeKind::Store, op, index)),
                RuleProbe | Probe => probed!(self.probe(bus, op, index)),
                Custom => break Stop::Custom(op.word >> 7),
                Ecall | Ebreak | Illegal => break Stop::Illegal(Some(op.word)),
            };
            self.registers[op.destination as usize] = result;
            index += 1;
        };
        self.index = index;
        self.cycle = cycle_base.wrapping_add(code.cycles_before(index));
        self.retired = retired_base.wrapping_add(index as u64);
        (!has_stepped).then_some(stop)
    }

    /// Keeps the return address and the shadow stack for the jump at `index`. False if calls are nested too deeply.
    #[inline(always)]
    fn link(&mut self, op: &MicroOp, index: usize) -> bool {
        if op.destination == RA {
            if !self.calls.enter(address_of(index)) {
                return false;
            }
        } else if op.first == RA {
            self.calls.leave();
        }
        self.registers[op.destination as usize] = address_of(index + 1).into();
        true
    }

    #[inline(never)]
    fn probe(&mut self, bus: &mut impl Bus, op: &MicroOp, index: usize) {
        let values = [op.first, op.second, op.immediate as u8].map(|register| self.registers[register as usize]);
        match probe::kind_of(op.word) {
            Some(ProbeKind::Serves) if values[0] == 0 => self.calls.leave(),
            Some(ProbeKind::Serves) => _ = self.calls.enter(values[0] as u32 | Self::FOREIGN),
            Some(kind) => bus.probe(Probe { kind, values, word: op.word }, self.site_of(index)),
            None => {}
        }
    }

    #[inline(always)]
    fn probe_tensor(&mut self, bus: &mut impl Bus, kind: ProbeKind, op: &MicroOp, index: usize) {
        let record = self.registers[op.immediate as u8 as usize];
        let extent =
            self.memory.held(record.wrapping_add(Probe::EXTENT_IN_RECORD)).map_or(0, |it| u64::from_le_bytes(*it));
        let values = [self.registers[op.first as usize], self.registers[op.second as usize], extent];
        bus.probe(Probe { kind, values, word: op.word }, self.site_of(index));
    }

    /// The value loaded, and the cycles of any stall.
    #[inline(always)]
    fn load<const N: usize>(
        &mut self,
        bus: &mut impl Bus,
        address: u64,
        index: usize,
        cycle: u64,
    ) -> Result<(u64, u32), Stop> {
        if let Some(bytes) = self.private::<N>(address)? {
            let mut value = [0; 8];
            value[..N].copy_from_slice(bytes);
            return Ok((u64::from_le_bytes(value), 0));
        }
        bus.load(address, N as u8, self.site_of(index), cycle).ok_or(Stop::Blocked)
    }

    /// The value stored, and the cycles of any stall.
    #[inline(always)]
    fn store<const N: usize>(
        &mut self,
        bus: &mut impl Bus,
        address: u64,
        register: u64,
        index: usize,
        cycle: u64,
    ) -> Result<(u64, u32), Stop> {
        let value = register & u64::MAX >> (64 - 8 * N);
        if let Some(bytes) = self.private::<N>(address)? {
            bytes.copy_from_slice(&value.to_le_bytes()[..N]);
            return Ok((value, 0));
        }
        let stall = bus.store(address, N as u8, value, self.site_of(index), cycle).ok_or(Stop::Blocked)?;
        Ok((value, stall))
    }

    /// The `N` bytes at `address`, or `None` if the bus must serve them.
    #[inline(always)]
    fn private<const N: usize>(&mut self, address: u64) -> Result<Option<&mut [u8; N]>, Stop> {
        if !may_be_private(address) {
            return Ok(None);
        }
        let address = unmarked(address);
        if self.memory.held::<N>(address).is_none() {
            if address < STACK_END && self.registers[SP as usize] < STACK_END {
                return Err(Stop::StackOverflow);
            }
            self.memory.reach(address);
        }
        Ok(self.memory.held(address))
    }

    /// Executes a Zicsr instruction and gives the register's old value, or `None` if that is not allowed.
    #[cold]
    fn exchange_csr(&mut self, op: &MicroOp, cycle: u64, retired: u64) -> Option<u64> {
        use Opcode::*;
        const FFLAGS: i32 = 0x001;
        const FRM: i32 = 0x002;
        const FCSR: i32 = 0x003;
        const CYCLE: i32 = 0xc00;
        const TIME: i32 = 0xc01;
        const INSTRET: i32 = 0xc02;

        let source = field(op.word, 15, 5);
        let only_reads = source == 0 && !matches!(op.opcode, Csrrw | Csrrwi);
        let (shift, mask) = match op.immediate {
            FFLAGS => (0, 0x1f),
            FRM => (float::ROUNDING_SHIFT, 0x07),
            FCSR => (0, 0xff),
            CYCLE | TIME => return only_reads.then_some(cycle),
            INSTRET => return only_reads.then_some(retired),
            _ => return None,
        };
        let operand = match op.opcode {
            Csrrw | Csrrs | Csrrc => self.registers[op.first as usize] as u8,
            _ => source as u8,
        };
        let old = self.float_control >> shift & mask;
        let new = match op.opcode {
            Csrrs | Csrrsi => old | operand,
            Csrrc | Csrrci => old & !operand,
            _ => operand,
        };
        self.float_control = self.float_control & !(mask << shift) | (new & mask) << shift;
        Some(old.into())
    }
}
