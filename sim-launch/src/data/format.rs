//! Data files, whose names tell their format.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sim_isa::ElementType;

use super::container::{Container, Entry};
use super::{Array, Shape, npy, write_whole};

/// Formats that must not be taken for raw bytes: their extensions, and the Python that converts from and to `.npy`.
const FOREIGN: [(&str, &str); 5] = [
    (
        "pt pth ckpt",
        "numpy.save('x.npy', torch.load(FILE).numpy()), or torch.save(torch.from_numpy(numpy.load('x.npy')), FILE)",
    ),
    (
        "csv",
        "numpy.save('x.npy', numpy.loadtxt(FILE, delimiter=',')), or numpy.savetxt(FILE, numpy.load('x.npy'), delimiter=',')",
    ),
    ("txt tsv", "numpy.save('x.npy', numpy.loadtxt(FILE)), or numpy.savetxt(FILE, numpy.load('x.npy'))"),
    ("pkl pickle json h5 hdf5 mat onnx pb xls xlsx parquet", "numpy.save('x.npy', ARRAY), or numpy.load('x.npy')"),
    ("gz bz2 xz zst zip tar", "shutil.unpack_archive(FILE), or the tool that packed it"),
];

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Raw,
    Npy,
    Container(Container),
}

/// A file that holds an array, or one tensor in a container.
#[derive(Clone, Copy)]
pub struct DataFile<'a> {
    /// The file itself.
    pub path: &'a Path,
    format: Format,
    /// What follows the colon in `x.npz:NAME`.
    tensor: Option<&'a str>,
}

impl<'a> DataFile<'a> {
    /// The file that the user wrote as `FILE` or `FILE:NAME`. A format that aicsim does not handle is refused.
    pub fn at(written: &'a Path) -> Result<Self> {
        let extension = |path: &Path| path.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
        let text = written.to_str().unwrap_or_default();
        let parts = text.match_indices(':').map(|(at, _)| (Path::new(&text[..at]), Some(&text[at + 1..])));
        for (path, tensor) in parts.chain([(written, None)]) {
            if let Some(container) = Container::named(&extension(path)) {
                return Ok(Self { path, format: Format::Container(container), tensor });
            }
        }
        let extension = extension(written);
        if let Some((_, recipe)) = FOREIGN.iter().find(|(known, _)| known.split(' ').any(|it| it == extension)) {
            bail!(
                "{} is a .{extension} file, which aicsim neither reads nor writes; use .npy, .npz, .safetensors or \
                 raw .bin, and convert in Python with {recipe}",
                written.display()
            );
        }
        Ok(Self { path: written, format: if extension == "npy" { Format::Npy } else { Format::Raw }, tensor: None })
    }

    /// Its array, which must have as many elements as `shape`. With no shape, a raw file is bytes.
    pub fn read(&self, shape: Option<&Shape>) -> Result<Array> {
        let fitted = |array: Array| if let Some(shape) = shape { array.fitted_to(shape) } else { Ok(array) };
        self.load(shape, true).and_then(fitted).with_context(|| self.path.display().to_string())
    }

    /// The same without its bytes, for a file that states its own type and shape.
    pub fn describe(&self) -> Result<Array> {
        let describe = || {
            // Looking into a pipe would use it up.
            ensure!(self.path.metadata()?.is_file(), "it is not a regular file, so its type and shape must be given");
            self.load(None, false)
        };
        describe().with_context(|| self.path.display().to_string())
    }

    fn load(&self, shape: Option<&Shape>, with_data: bool) -> Result<Array> {
        let mut file = File::open(self.path)?;
        if let Format::Container(container) = self.format {
            return container.read(&file, self.tensor, with_data);
        }
        let (metadata, mut bytes) = (file.metadata()?, Vec::new());
        file.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut bytes)?;
        if bytes == npy::MAGIC {
            return npy::read(&mut file, with_data);
        }
        ensure!(self.format == Format::Raw, "it does not start as a .npy file does");
        ensure!(with_data, "it is a raw file, so give its type and shape, as in f16[8,64]:@FILE");
        ensure!(shape.is_some() || metadata.is_file(), "it is not a regular file, so its type and size must be given");
        let shape = shape.cloned().map_or_else(|| Shape::new(ElementType::U8, vec![metadata.len()]), Ok)?;
        let (needed, found) = (shape.bytes(), metadata.len());
        ensure!(!metadata.is_file() || found == needed, "it has {found} bytes, but {shape} needs {needed}");
        file.take(needed + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == needed, "it does not have the {needed} bytes that {shape} needs");
        Ok(Array { scalar: shape.scalar(), dimensions: shape.dimensions().to_vec(), bytes })
    }
}

/// A buffer on its way to a file.
pub struct Saved<'a> {
    /// Where it goes.
    pub file: DataFile<'a>,
    /// Its name in a container, unless `file` gives another.
    pub name: &'a str,
    /// Its type and dimensions.
    pub shape: &'a Shape,
    /// Its elements.
    pub bytes: &'a [u8],
}

impl Saved<'_> {
    /// Writes them. Those for one container go in together, and `FILE:NAME` keeps the other tensors that it holds.
    pub fn write_all(buffers: Vec<Self>) -> Result<()> {
        let mut containers = BTreeMap::new();
        for Self { file, name, shape, bytes } in buffers {
            match file.format {
                Format::Raw => write_whole(file.path, &[bytes])?,
                Format::Npy => write_whole(file.path, &[&npy::header(shape), bytes])?,
                Format::Container(container) => {
                    let place = std::path::absolute(file.path)?;
                    let (_, keeps, entries) = containers.entry(place).or_insert((container, false, BTreeMap::new()));
                    *keeps |= file.tensor.is_some() && file.path.is_file();
                    entries.insert(file.tensor.unwrap_or(name), Entry { shape, bytes });
                }
            }
        }
        containers.into_iter().try_for_each(|(path, (container, keeps, entries))| {
            let contents = || container.write(keeps.then(|| File::open(&path)).transpose()?.as_ref(), &entries);
            write_whole(&path, &[&contents().with_context(|| format!("cannot write {}", path.display()))?])
        })
    }
}
