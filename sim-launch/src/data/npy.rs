//! NumPy's `.npy` format, for arrays of plain numbers.
//!
//! Only the three keys of the header are read, so a damaged one cannot make a parser recurse or allocate.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use sim_isa::ElementType::*;

use super::array::checked_bytes;
use super::{Array, Scalar, Shape};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: usize = 1 << 16;

/// `V2` is how the `ml_dtypes` package saves bfloat16.
const TYPES: [(&str, Scalar); 13] = [
    ("f2", Scalar::Element(F16)),
    ("V2", Scalar::Element(Bf16)),
    ("f4", Scalar::Element(F32)),
    ("f8", Scalar::Double),
    ("i1", Scalar::Element(I8)),
    ("u1", Scalar::Element(U8)),
    ("i2", Scalar::Element(I16)),
    ("u2", Scalar::Element(U16)),
    ("i4", Scalar::Element(I32)),
    ("u4", Scalar::Element(U32)),
    ("i8", Scalar::Element(I64)),
    ("u8", Scalar::Element(U64)),
    ("b1", Scalar::Element(Bool)),
];

/// Reads what follows the magic string. Without `with_data` the array has no bytes.
pub fn read(reader: &mut dyn Read, with_data: bool) -> Result<Array> {
    let Header { mut array, is_big_endian, is_column_major } = read_description(reader)?;
    if !with_data {
        return Ok(array);
    }
    let (size, bytes) = (array.scalar.bytes(), &mut array.bytes);
    let needed = checked_bytes(size, &array.dimensions)?;
    reader.take(needed).read_to_end(bytes)?;
    ensure!(bytes.len() as u64 == needed, "it ends after {} of its {needed} bytes of data", bytes.len());
    if is_big_endian {
        bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    if is_column_major {
        *bytes = to_row_major(bytes, size, &array.dimensions);
    }
    Ok(array)
}

/// What a file says before its data.
struct Header {
    /// It has no bytes yet.
    array: Array,
    is_big_endian: bool,
    is_column_major: bool,
}

/// Reads from the magic string up to the data.
fn read_description(reader: &mut dyn Read) -> Result<Header> {
    let header = read_header(reader).context("its .npy header is damaged")?;
    let after = |key: &str| {
        let rest = header.split_once(&format!("'{key}':")).map(|(_, rest)| rest);
        rest.with_context(|| format!("its .npy header lacks `{key}`"))
    };
    let descr = after("descr")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let descr = descr.context("it holds records, not numbers")?;
    let known = TYPES.iter().find(|(code, _)| *code == descr.trim_start_matches(['<', '>', '|', '=']));
    let &(_, scalar) = known.with_context(|| format!("its type `{descr}` is not an integer, float or bool type"))?;
    let sizes = after("shape")?.trim_start_matches('(').split(')').next().unwrap_or_default().split_terminator(',');
    let dimensions: Result<Vec<u64>, _> = sizes.map(|size| size.trim_end_matches('L').parse()).collect();
    let dimensions = dimensions.context("its shape is damaged")?;
    let (is_big_endian, is_column_major) = (descr.starts_with('>'), after("fortran_order")?.starts_with("True"));
    Ok(Header { array: Array { scalar, dimensions, bytes: Vec::new() }, is_big_endian, is_column_major })
}

/// The header's text, without blanks and with one kind of quotation mark.
fn read_header(reader: &mut dyn Read) -> Result<String> {
    let (mut version, mut length) = ([0; 2], [0; 4]);
    reader.read_exact(&mut version)?;
    reader.read_exact(&mut length[..if version[0] == 1 { 2 } else { 4 }])?;
    let length = u32::from_le_bytes(length) as usize;
    ensure!(length <= MAX_HEADER_BYTES, "it claims to be {length} bytes long");
    let mut text = vec![0; length];
    reader.read_exact(&mut text)?;
    Ok(String::from_utf8_lossy(&text).replace(char::is_whitespace, "").replace('"', "'"))
}

fn to_row_major(column_major: &[u8], size: usize, dimensions: &[u64]) -> Vec<u8> {
    let mut row_major = vec![0; column_major.len()];
    for (index, element) in column_major.chunks_exact(size).enumerate() {
        let (_, place) = dimensions
            .iter()
            .fold((index as u64, 0), |(rest, place), &extent| (rest / extent, place * extent + rest % extent));
        row_major[place as usize * size..][..size].copy_from_slice(element);
    }
    row_major
}

/// All that comes before the data of an array of this shape.
pub fn header(shape: &Shape) -> Vec<u8> {
    let known = TYPES.iter().find(|(_, scalar)| *scalar == shape.scalar());
    let code = known.map_or("u1", |(code, _)| code);
    let order = if shape.scalar().bytes() == 1 { '|' } else { '<' };
    let sizes: String = shape.dimensions().iter().map(|size| format!("{size},")).collect();
    let text = format!("{{'descr': '{order}{code}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = MAGIC.len() + 4;
    let length = (before + text.len() + 1).next_multiple_of(64) - before;
    let padded = format!("{text:<0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Result<Array> {
        let text = format!("{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
        read(&mut [&[2, 0][..], &(text.len() as u32).to_le_bytes(), text.as_bytes(), data].concat().as_slice(), true)
    }

    #[test]
    fn what_is_written_reads_back() {
        for (_, scalar) in TYPES {
            let bytes: Vec<u8> = (0..6 * scalar.bytes() as u8).collect();
            let header = header(&Shape::new(scalar, vec![2, 3]).unwrap());
            assert_eq!(header.len() % 64, 0);
            let array = read(&mut [&header[MAGIC.len()..], &bytes].concat().as_slice(), true).unwrap();
            assert_eq!(array, Array { scalar, dimensions: vec![2, 3], bytes });
        }
    }

    #[test]
    fn other_orders_are_undone() {
        assert_eq!(file("'>u2'", "False", "()", &[1, 2]).unwrap().bytes, [2, 1]);
        let by_column = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11];
        assert_eq!(file("'|u1'", "True", "(2, 3, 2)", &by_column).unwrap().bytes, Vec::from_iter(0..12));
    }

    #[test]
    fn damage_is_named() {
        for (descr, shape, expected) in [
            ("'<f4'", "(4,)", "ends after 2 of its 16 bytes"),
            ("'<c8'", "(1,)", "`<c8`"),
            ("[('a', '<f4')]", "(1,)", "records"),
            ("'<f4'", "(-1,)", "shape is damaged"),
            ("'<f4'", "(99999999999, 99999999999)", "limit"),
        ] {
            let message = file(descr, "False", shape, &[0, 0]).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
