//! The types that operands can have, and how they are packed into registers.

use std::marker::PhantomData;

use crate::address::{L2_BYPASS_MARK, LOCAL_WINDOW_BITS, TENSOR_MARK, unmarked};
use crate::{ElementType, Fault, Memory};

/// The integer registers that carry operands: a0 to a7, then t3 to t6. A result comes back in the first.
pub const OPERAND_REGISTERS: [u8; 12] = [10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31];
/// The width of a packed [`ElementType`].
const TYPE_BITS: u32 = 4;

/// How an operand looks from C++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `void*` into a memory.
    Untyped(Memory),
    /// A pointer into a memory, to the template parameter with this name. Its element type travels with it.
    Typed(Memory, char),
    /// The bits of a value whose type is the template parameter with this name.
    Value(char),
    /// An integer or enumerator of this width and C++ type.
    Bits(u32, &'static str),
}

impl Kind {
    /// The widths of the slots that such an operand takes, in order.
    pub fn widths(self) -> impl Iterator<Item = u32> {
        let (first, second) = match self {
            Self::Typed(..) => (64, Some(TYPE_BITS)),
            Self::Untyped(_) | Self::Value(_) => (64, None),
            Self::Bits(width, _) => (width, None),
        };
        std::iter::once(first).chain(second)
    }
}

/// A named operand.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name, in Rust and in the C++ stub.
    pub name: &'static str,
    /// Its type.
    pub kind: Kind,
}

/// Where some bits of an operand travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// An index into [`OPERAND_REGISTERS`].
    pub register: usize,
    /// The position of the lowest bit.
    pub shift: u32,
}

/// Hands out slots in declaration order. The decoder, the stubs and the trace assembler share it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packer {
    registers_used: usize,
    open: Option<Slot>,
}

impl Packer {
    /// The slot for the next `width` bits.
    #[inline(always)]
    pub fn place(&mut self, width: u32) -> Slot {
        let slot = self.open.filter(|open| open.shift + width <= 64).unwrap_or_else(|| {
            self.registers_used += 1;
            Slot { register: self.registers_used - 1, shift: 0 }
        });
        if width < 64 {
            self.open = Some(Slot { shift: slot.shift + width, ..slot });
        }
        slot
    }
}

/// Takes operands out of a hart's integer registers.
pub struct Reader<'a> {
    registers: &'a [u64; 32],
    packer: Packer,
}

impl<'a> Reader<'a> {
    /// Starts at the first operand.
    #[inline(always)]
    pub fn new(registers: &'a [u64; 32]) -> Self {
        Self { registers, packer: Packer::default() }
    }

    /// The next `width` bits.
    #[inline(always)]
    pub fn take(&mut self, width: u32) -> u64 {
        let slot = self.packer.place(width);
        self.registers[OPERAND_REGISTERS[slot.register] as usize] >> slot.shift & u64::MAX >> (64 - width)
    }
}

/// A type that an instruction's operand can have.
pub trait Operand: Sized {
    /// How it looks from C++.
    const KIND: Kind;

    /// Decodes it.
    fn read(reader: &mut Reader) -> Result<Self, Fault>;
}

macro_rules! integer_operands {
    ($($rust:ty => $cxx:literal),*) => {$(
        impl Operand for $rust {
            const KIND: Kind = Kind::Bits(<$rust>::BITS, $cxx);

            #[inline(always)]
            fn read(reader: &mut Reader) -> Result<Self, Fault> {
                Ok(reader.take(<$rust>::BITS) as $rust)
            }
        }
    )*};
}
integer_operands!(u8 => "uint8_t", u16 => "uint16_t", u32 => "uint32_t", u64 => "uint64_t");
integer_operands!(i8 => "int8_t", i16 => "int16_t", i32 => "int32_t", i64 => "int64_t");

impl Operand for bool {
    const KIND: Kind = Kind::Bits(1, "bool");

    #[inline(always)]
    fn read(reader: &mut Reader) -> Result<Self, Fault> {
        Ok(reader.take(1) != 0)
    }
}

/// The bits of a scalar whose C++ type is the template parameter `T`, which some pointer operand must fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value<const T: char>(pub u64);

impl<const T: char> Operand for Value<T> {
    const KIND: Kind = Kind::Value(T);

    #[inline(always)]
    fn read(reader: &mut Reader) -> Result<Self, Fault> {
        Ok(Self(reader.take(64)))
    }
}

/// A decoded address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The memory that it is in.
    pub memory: Memory,
    /// The offset in a local memory; for GM, the unmarked address.
    pub offset: u64,
    /// Whether it came from a tensor and not from a raw pointer.
    pub from_tensor: bool,
    /// Whether transfers through it should stay out of L2.
    pub bypasses_l2: bool,
}

impl Address {
    /// Decodes `raw` as an operand in `memory`. A bare offset is taken to be in that memory, as on the chip.
    #[inline(always)]
    pub fn decode(memory: Memory, raw: u64) -> Result<Self, Fault> {
        let address = unmarked(raw);
        let from_tensor = raw & TENSOR_MARK != 0;
        let offset = match address >> LOCAL_WINDOW_BITS {
            _ if memory == Memory::Gm => address,
            window if window == memory as u64 => address - memory.base(),
            0 if !from_tensor => address,
            _ => return Err(Fault::WrongMemory { expected: memory, address }),
        };
        Ok(Self { memory, offset, from_tensor, bypasses_l2: raw & L2_BYPASS_MARK != 0 })
    }
}

/// Marker types that name a [`Pointer`]'s memory.
pub mod space {
    use crate::Memory;

    /// A type that stands for a memory.
    pub trait Space {
        /// That memory.
        const MEMORY: Memory;
    }

    macro_rules! spaces {
        ($($name:ident),*) => {$(
            #[doc = concat!("Stands for [`Memory::", stringify!($name), "`].")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $name;

            impl Space for $name {
                const MEMORY: Memory = Memory::$name;
            }
        )*};
    }
    spaces!(Ub, L1, L0a, L0b, L0c, Bias, Fixpipe, Gm);
}

/// A pointer into memory `S`. In C++ it points to the template parameter `T`, or to `void` if that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer<S, const T: char = '_'> {
    /// Where it points.
    pub address: Address,
    /// What it points to; bytes for a `void` pointer.
    pub element: ElementType,
    space: PhantomData<S>,
}

impl<S, const T: char> Pointer<S, T> {
    /// The offset in its memory; for GM, the unmarked address.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.address.offset as usize
    }
}

impl<S, const T: char> From<Pointer<S, T>> for Address {
    #[inline(always)]
    fn from(pointer: Pointer<S, T>) -> Self {
        pointer.address
    }
}

impl<S: space::Space, const T: char> Operand for Pointer<S, T> {
    const KIND: Kind = if T == '_' { Kind::Untyped(S::MEMORY) } else { Kind::Typed(S::MEMORY, T) };

    #[inline(always)]
    fn read(reader: &mut Reader) -> Result<Self, Fault> {
        let address = Address::decode(S::MEMORY, reader.take(64))?;
        let value = if T == '_' { ElementType::U8 as u64 } else { reader.take(TYPE_BITS) };
        let unknown = Fault::BadOperand { operand: "element type", value, allowed: "a type that the chip has" };
        Ok(Self { address, element: *ElementType::ALL.get(value as usize).ok_or(unknown)?, space: PhantomData })
    }
}
