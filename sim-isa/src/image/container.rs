//! The file format of images.
//!
//! A header holds the magic, the version, and the length and XXH3 checksum of the rest. Then come the length of a JSON
//! index, the index, and one ELF file for each compiled program. Numbers are little-endian.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::program::Origin;
use super::{Frame, Image, ImageError, Kernel, Program, Target};
use crate::CoreKind;

const MAGIC: &[u8; 8] = b"\x89AICSIM\n";
const VERSION: u32 = 1;
const HEADER_BYTES: u64 = 28;
/// The `e_machine` of the vendor's kernel binaries.
const VENDOR_MACHINE: u16 = 0x1029;

#[derive(Serialize, Deserialize)]
struct Index {
    target: Option<Target>,
    kernels: Vec<Kernel>,
    programs: Vec<(CoreKind, Stored)>,
}

#[derive(Serialize, Deserialize)]
enum Stored {
    Elf { bytes: usize },
    Assembled { code: Vec<u32>, data: Vec<u8>, lines: Vec<(u32, Frame)> },
}

impl Image {
    /// Whether a file that starts with `bytes` is a binary for [`Image::from_bytes`] to load or to refuse.
    pub fn is_image(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..4]) || bytes.starts_with(&object::elf::ELFMAG)
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut executables = Vec::new();
        let mut store = |program: &Program| match &program.origin {
            Origin::Compiled(debug) => {
                executables.extend_from_slice(debug.elf());
                Stored::Elf { bytes: debug.elf().len() }
            }
            Origin::Assembled(lines) => {
                Stored::Assembled { code: program.code.clone(), data: program.data.clone(), lines: lines.clone() }
            }
        };
        let programs = self.programs.iter().map(|program| (program.kind, store(program))).collect();
        let index = Index { target: self.target.clone(), kernels: self.kernels.clone(), programs };
        let index = serde_json::to_vec(&index).expect("the index has only string keys");
        let body = [&(index.len() as u64).to_le_bytes()[..], &index, &executables].concat();
        let (length, checksum) = (body.len() as u64, xxh3_64(&body));
        [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), &body].concat()
    }

    /// Reads what [`Image::to_bytes`] wrote. Bytes after the image are ignored.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImageError> {
        let mut rest = checked_body(bytes)?;
        let cut_short = || ImageError::Damaged("a part is cut short".to_owned());
        let index_bytes = u64::from_le_bytes(take(&mut rest).ok_or_else(cut_short)?);
        let index = rest.split_off(..index_bytes as usize).ok_or_else(cut_short)?;
        let index: Index = serde_json::from_slice(index).map_err(|error| ImageError::Damaged(error.to_string()))?;
        let mut programs = Vec::new();
        for (kind, stored) in index.programs {
            programs.push(match stored {
                Stored::Elf { bytes } => {
                    Program::from_elf(kind, rest.split_off(..bytes).ok_or_else(cut_short)?.into())?
                }
                Stored::Assembled { code, data, lines } => Program::assembled(kind, code, data, lines),
            });
        }
        Ok(Self { programs, kernels: index.kernels, target: index.target })
    }
}

fn checked_body(bytes: &[u8]) -> Result<&[u8], ImageError> {
    if bytes.starts_with(&object::elf::ELFMAG) {
        let vendors = bytes.get(18..20) == Some(&VENDOR_MACHINE.to_le_bytes());
        return Err(if vendors { ImageError::VendorBinary } else { ImageError::ForeignElf });
    }
    if bytes.is_empty() || bytes.iter().zip(MAGIC).any(|(byte, expected)| byte != expected) {
        return Err(ImageError::NotAnImage);
    }
    let truncated = |expected| ImageError::Truncated { found: bytes.len() as u64, expected };
    let mut rest = bytes.get(MAGIC.len()..).unwrap_or_default();
    let (Some(version), Some(length), Some(checksum)) = (take(&mut rest), take(&mut rest), take(&mut rest)) else {
        return Err(truncated(HEADER_BYTES));
    };
    let (version, length) = (u32::from_le_bytes(version), u64::from_le_bytes(length));
    if version != VERSION {
        return Err(ImageError::Version { found: version, supported: VERSION });
    }
    let body = rest.get(..length as usize).ok_or_else(|| truncated(length.saturating_add(HEADER_BYTES)))?;
    if xxh3_64(body) != u64::from_le_bytes(checksum) {
        return Err(ImageError::Damaged("its checksum is wrong".to_owned()));
    }
    Ok(body)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::TaskType;

    fn sample() -> Vec<u8> {
        let frame = Frame { file: "t.ron".into(), line: 3, column: 1, function: "main".into(), in_library: false };
        let program = Program::assembled(CoreKind::Vector, vec![1, 2], vec![3], vec![(4, frame)]);
        let kernel = Kernel::new("main".into(), TaskType::Single(CoreKind::Vector), vec![], vec![]);
        Image::new(vec![program], vec![kernel]).to_bytes()
    }

    #[test]
    fn an_image_survives_its_file() {
        let image = Image::from_bytes(&sample()).unwrap();
        let program = image.program(CoreKind::Vector).unwrap();
        assert_eq!((&*program.code, &*program.data), (&[1, 2][..], &[3][..]));
        assert_eq!((program.frames(0).len(), program.frames(8)[0].line), (0, 3));
        assert_eq!(image.kernel(None).unwrap().name, "main");
    }

    #[test]
    fn every_prefix_is_truncated_and_every_changed_byte_is_noticed() {
        let whole = sample();
        for at in 1..whole.len() {
            assert!(matches!(Image::from_bytes(&whole[..at]), Err(ImageError::Truncated { .. })), "{at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            assert!(Image::from_bytes(&changed).is_err(), "{at}");
        }
    }

    #[test]
    fn other_files_are_told_apart() {
        let elf = |machine: u16| [&b"\x7fELF"[..], &[0; 14], &machine.to_le_bytes()].concat();
        let mut future = sample();
        future[8] = 9;
        let refusal = |bytes: &[u8]| Image::from_bytes(bytes).unwrap_err();
        assert_eq!(refusal(&elf(VENDOR_MACHINE)), ImageError::VendorBinary);
        assert_eq!(refusal(&elf(object::elf::EM_X86_64)), ImageError::ForeignElf);
        assert_eq!(refusal(b"int main();"), ImageError::NotAnImage);
        assert_eq!(refusal(&future), ImageError::Version { found: 9, supported: VERSION });
    }
}
