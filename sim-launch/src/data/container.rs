//! Files that hold several tensors by name: NumPy's `.npz`, and `.safetensors`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use memmap2::Mmap;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use sim_core::input::unknown;
use sim_isa::ElementType::*;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

use super::array::checked_bytes;
use super::{Array, Scalar, Shape, npy};

const TYPES: [(Dtype, Scalar); 13] = [
    (Dtype::F16, Scalar::Element(F16)),
    (Dtype::BF16, Scalar::Element(Bf16)),
    (Dtype::F32, Scalar::Element(F32)),
    (Dtype::F64, Scalar::Double),
    (Dtype::I8, Scalar::Element(I8)),
    (Dtype::U8, Scalar::Element(U8)),
    (Dtype::I16, Scalar::Element(I16)),
    (Dtype::U16, Scalar::Element(U16)),
    (Dtype::I32, Scalar::Element(I32)),
    (Dtype::U32, Scalar::Element(U32)),
    (Dtype::I64, Scalar::Element(I64)),
    (Dtype::U64, Scalar::Element(U64)),
    (Dtype::BOOL, Scalar::Element(Bool)),
];
const NOT_NPZ: &str = "it is not a whole .npz file";
const NOT_SAFETENSORS: &str = "it is not a whole .safetensors file";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Npz,
    Safetensors,
}

/// A tensor to be written.
pub(super) struct Entry<'a> {
    pub shape: &'a Shape,
    pub bytes: &'a [u8],
}

impl Container {
    pub fn named(extension: &str) -> Option<Self> {
        match extension {
            "npz" => Some(Self::Npz),
            "safetensors" => Some(Self::Safetensors),
            _ => None,
        }
    }

    /// The tensor called `name`, or the only one. Without `with_data` it has no bytes.
    pub fn read(self, file: &File, name: Option<&str>, with_data: bool) -> Result<Array> {
        match self {
            Self::Npz => read_npz(file, name, with_data),
            Self::Safetensors => read_safetensors(&map(file)?, name, with_data),
        }
    }

    /// The contents of a file with `entries`, and with the other tensors of `earlier`.
    pub fn write(self, earlier: Option<&File>, entries: &BTreeMap<&str, Entry>) -> Result<Vec<u8>> {
        match self {
            Self::Npz => write_npz(earlier, entries),
            Self::Safetensors => write_safetensors(earlier.map(map).transpose()?.as_deref(), entries),
        }
    }
}

/// A model's weights can be far larger than the one tensor that is wanted.
fn map(file: &File) -> Result<Mmap> {
    // SAFETY: the map is only read, and briefly. aicsim replaces files by renaming, which leaves a map of the old one whole.
    Ok(unsafe { Mmap::map(file) }?)
}

fn choose(mut names: Vec<String>, wanted: Option<&str>) -> Result<String> {
    names.sort();
    match (wanted, &names[..]) {
        (Some(wanted), _) if names.iter().any(|name| name == wanted) => Ok(wanted.to_owned()),
        (Some(wanted), _) => bail!(unknown("tensor", wanted, names)),
        (None, [only]) => Ok(only.clone()),
        (None, []) => bail!("it holds no tensor"),
        (None, [first, ..]) => {
            let listed = names[..names.len().min(8)].join(", ") + if names.len() > 8 { ", ..." } else { "" };
            bail!("it holds {} tensors ({listed}); name one after a colon, as in FILE:{first}", names.len())
        }
    }
}

fn read_npz(file: &File, name: Option<&str>, with_data: bool) -> Result<Array> {
    let mut archive = ZipArchive::new(file).context(NOT_NPZ)?;
    let members = archive.file_names().collect::<Result<Vec<_>, _>>().context(NOT_NPZ)?;
    let name = choose(members.iter().filter_map(|it| Some(it.strip_suffix(".npy")?.to_owned())).collect(), name)?;
    let mut read = || {
        let (mut member, mut magic) = (archive.by_name(&format!("{name}.npy"))?, [0; npy::MAGIC.len()]);
        member.read_exact(&mut magic)?;
        ensure!(magic == npy::MAGIC, "it does not start as a .npy file does");
        let array = npy::read(&mut member, with_data)?;
        // The checksum is compared when the end is read.
        ensure!(!with_data || member.read(&mut [0])? == 0, "it goes on after its data");
        Ok(array)
    };
    read().with_context(|| format!("tensor `{name}`"))
}

fn write_npz(earlier: Option<&File>, entries: &BTreeMap<&str, Entry>) -> Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    if let Some(mut archive) = earlier.map(ZipArchive::new).transpose().context(NOT_NPZ)? {
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index)?;
            if !member.name()?.strip_suffix(".npy").is_some_and(|name| entries.contains_key(name)) {
                writer.raw_copy_file(member)?;
            }
        }
    }
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, Entry { shape, bytes }) in entries {
        writer.start_file(format!("{name}.npy"), options.large_file(true).last_modified_time(DateTime::default()))?;
        [&npy::header(shape), *bytes].iter().try_for_each(|part| writer.write_all(part))?;
    }
    Ok(writer.finish()?.into_inner())
}

fn read_safetensors(contents: &[u8], name: Option<&str>, with_data: bool) -> Result<Array> {
    let tensors = SafeTensors::deserialize(contents).context(NOT_SAFETENSORS)?;
    let name = choose(tensors.names().into_iter().map(str::to_owned).collect(), name)?;
    let tensor = tensors.tensor(&name)?;
    let known = TYPES.iter().find(|(dtype, _)| *dtype == tensor.dtype());
    let &(_, scalar) = known.ok_or_else(|| anyhow!("tensor `{name}` holds {}, which no buffer can", tensor.dtype()))?;
    let dimensions: Vec<_> = tensor.shape().iter().map(|&size| size as u64).collect();
    checked_bytes(scalar.bytes(), &dimensions)?;
    Ok(Array { scalar, dimensions, bytes: if with_data { tensor.data().to_vec() } else { Vec::new() } })
}

fn write_safetensors(earlier: Option<&[u8]>, entries: &BTreeMap<&str, Entry>) -> Result<Vec<u8>> {
    let (mut tensors, mut metadata) = (BTreeMap::new(), None);
    if let Some(contents) = earlier {
        tensors.extend(SafeTensors::deserialize(contents).context(NOT_SAFETENSORS)?.tensors());
        metadata.clone_from(SafeTensors::read_metadata(contents)?.1.metadata());
    }
    for (name, Entry { shape, bytes }) in entries {
        let known = TYPES.iter().find(|(_, scalar)| *scalar == shape.scalar());
        let &(dtype, _) = known.with_context(|| format!("the format has no type {}", shape.scalar().name()))?;
        let dimensions = shape.dimensions().iter().map(|&size| size as usize).collect();
        tensors.insert((*name).to_owned(), TensorView::new(dtype, dimensions, bytes)?);
    }
    Ok(safetensors::serialize(tensors, metadata)?)
}
