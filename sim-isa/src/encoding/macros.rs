//! The macros in which the instruction families write their part of the table.

/// Declares lists of operands, in the order of the vendor intrinsic's parameters.
macro_rules! operands {
    ($($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            pub(crate) const FIELDS: &[$crate::encoding::Field] = &[$(
                $crate::encoding::Field { name: stringify!($field), kind: <$type as $crate::encoding::Operand>::KIND },
            )*];

            #[inline]
            pub(crate) fn read(registers: &[u64; 32]) -> Result<Self, $crate::Fault> {
                let reader = &mut $crate::encoding::Reader::new(registers);
                Ok(Self { $($field: $crate::encoding::Operand::read(reader)?,)* })
            }
        }
    )*};
}

/// Declares an enumeration that travels in a few bits. The headers define the C++ type that it names.
macro_rules! operand_enum {
    ($($(#[$doc:meta])* pub enum $name:ident: $bits:literal bits as $cxx:literal {
        $($(#[$variant_doc:meta])* $variant:ident = $value:literal),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[$variant_doc])* $variant = $value,)*
        }

        impl $crate::encoding::Operand for $name {
            const KIND: $crate::encoding::Kind = $crate::encoding::Kind::Bits($bits, $cxx);

            #[inline(always)]
            fn read(reader: &mut $crate::encoding::Reader) -> Result<Self, $crate::Fault> {
                match reader.take($bits) {
                    $($value => Ok(Self::$variant),)*
                    value => Err($crate::Fault::BadOperand { operand: $cxx, value, allowed: "one of its enumerators" }),
                }
            }
        }
    )*};
}

/// Declares instructions. A row reads `number intrinsic: role => Variant(Operands)`.
macro_rules! instructions {
    ($(#[$doc:meta])* pub enum $name:ident {
        $($(#[$row_doc:meta])* $number:literal $mnemonic:ident: $role:ident$(($pipe:ident))?
            => $variant:ident$(($operands:ty))?),* $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(
                #[doc = concat!("`", stringify!($mnemonic), "`.")]
                $(#[$row_doc])*
                $variant$(($operands))?,
            )*
        }

        impl $name {
            pub(crate) const TABLE: &[$crate::encoding::Entry] = &[$($crate::encoding::Entry {
                number: $number,
                name: stringify!($mnemonic),
                role: $crate::encoding::Role::$role$(($crate::Pipe::$pipe))?,
                fields: [$(<$operands>::FIELDS,)? &[]][0],
            },)*];

            /// `None` if `number` belongs to another table.
            #[inline]
            #[allow(unused_variables, unreachable_code)]
            pub(crate) fn decode(number: u32, registers: &[u64; 32]) -> Result<Option<Self>, $crate::Fault> {
                Ok(Some(match number {
                    $($number => Self::$variant$((<$operands>::read(registers)?))?,)*
                    _ => return Ok(None),
                }))
            }
        }
    };
}

pub(crate) use {instructions, operand_enum, operands};
