//! Binds arguments to a kernel's parameters by name and type, and allocates their buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sim_cache::GlobalMemory;
use sim_core::Device;
use sim_core::input::unknown;
use sim_isa::ElementType;
use sim_isa::image::{Image, Kernel, Layout, Member};
use sim_runtime::toolkit::tensor_table;

use crate::argument::{Argument, quote};
use crate::data::{Base, Contents, DataFile, Fill, Number, Scalar, Shape, Value, View, copy_bytes};
use crate::error::Refusal;

/// The largest argument block.
const MAX_ARGUMENT_BYTES: usize = 1 << 20;

/// A buffer in a device's global memory.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The argument that made it, with the path to a struct's field if it is in one.
    pub name: String,
    /// Its type and dimensions.
    pub shape: Shape,
    /// Its first address.
    pub address: u64,
}

impl Buffer {
    /// Allocates it, and lets `fill` write its zeroed bytes.
    fn allocate(
        memory: &mut GlobalMemory,
        name: &str,
        shape: Shape,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let address = memory.allocate(name, shape.bytes())?;
        fill(memory.bytes_mut(address, shape.bytes()).expect("it was just allocated"))?;
        Ok(Self { name: name.to_owned(), shape, address })
    }

    /// Its bytes in `memory`, which is the one that it was allocated in or a clone of that.
    pub fn bytes<'a>(&self, memory: &'a GlobalMemory) -> &'a [u8] {
        memory.bytes(self.address, self.shape.bytes()).expect("an argument's buffer is never freed")
    }

    /// Its elements in `memory`.
    pub fn numbers(&self, memory: &GlobalMemory) -> impl ExactSizeIterator<Item = Number> {
        self.shape.scalar().read_all(self.bytes(memory))
    }
}

/// The one of `buffers` that is called `name`.
pub(crate) fn find<'a>(buffers: &'a [Buffer], name: &str) -> Result<&'a Buffer> {
    let found = buffers.iter().find(|buffer| buffer.name == name);
    found.ok_or_else(|| anyhow!(unknown("buffer", name, buffers.iter().map(|buffer| &buffer.name))))
}

/// What one launch passes to its kernel.
pub(crate) struct Bound {
    pub argument_block: Vec<u8>,
    /// The start of the workspace, system part first; 0 if there is none.
    pub workspace: u64,
}

/// Binds one launch's arguments.
pub(crate) struct Binder<'a> {
    pub image: &'a Image,
    pub device: &'a mut Device,
    /// Those of earlier launches too.
    pub buffers: &'a mut Vec<Buffer>,
    /// The allocation of each base that a view has been bound in.
    pub bases: &'a mut Vec<(Base, Buffer)>,
    pub shared: &'a BTreeMap<String, Argument>,
    pub system_workspace_bytes: u64,
    /// Gets what the user should know about how an argument was taken.
    pub notes: &'a mut Vec<String>,
}

impl Binder<'_> {
    /// A launch's `own` buffers get `suffix` after their names if an earlier launch or a shared argument has those.
    pub fn bind(&mut self, kernel: &Kernel, own: &BTreeMap<String, Argument>, suffix: &str) -> Result<Bound> {
        let given = |parameter: &Member| own.get(&parameter.name).or(self.shared.get(&parameter.name));
        let is_workspace =
            |parameter: &Member| kernel.workspace_parameter().is_some_and(|it| it.name == parameter.name);
        let missing = kernel.parameters.iter().filter(|&it| given(it).is_none() && !is_workspace(it));
        let missing: Vec<_> = missing.map(|it| (it.name.clone(), example(&it.layout))).collect();
        ensure!(missing.is_empty(), Refusal::MissingArguments { kernel: kernel.name.clone(), missing });
        let bytes = kernel.argument_bytes();
        ensure!(
            bytes <= MAX_ARGUMENT_BYTES,
            "the kernel takes {bytes} bytes of arguments; the limit is {MAX_ARGUMENT_BYTES}"
        );

        let mut bound = Bound { argument_block: vec![0; bytes], workspace: 0 };
        let no_user_workspace = Argument { text: "0".to_owned(), value: Value::Number(Number::Integer(0)) };
        for parameter in &kernel.parameters {
            let name = &parameter.name;
            let argument = own.get(name).or(self.shared.get(name)).unwrap_or(&no_user_workspace);
            let taken = own.contains_key(name) && (self.shared.contains_key(name) || find(self.buffers, name).is_ok());
            let buffer_name = format!("{name}{}", if taken { suffix } else { "" });
            let slot = &mut bound.argument_block[parameter.offset..][..parameter.layout.bytes()];
            // As a workspace, `0` is a size and `null` is none.
            let written = if is_workspace(parameter) && !argument.text.trim().starts_with("null") {
                self.workspace(&buffer_name, &argument.value).map(|address| {
                    bound.workspace = address;
                    let has_user_part = matches!(argument.value, Value::Number(Number::Integer(1..)));
                    let skipped = if has_user_part { self.system_workspace_bytes } else { 0 };
                    slot.copy_from_slice(&(address + skipped).to_le_bytes());
                })
            } else {
                self.write(&buffer_name, &parameter.layout, &argument.value, slot)
            };
            written.with_context(|| quote(name, &argument.text))?;
        }
        if bound.workspace == 0 && kernel.reads_workspace {
            bound.workspace = self.device.memory_mut().allocate("system workspace", self.system_workspace_bytes)?;
        }
        Ok(bound)
    }

    /// A number stands for the user's part of a workspace, which follows the system's and which the kernel is given.
    fn workspace(&mut self, name: &str, value: &Value) -> Result<u64> {
        let Value::Number(number) = value else { return self.address(name, None, value) };
        let user_bytes = number.whole().and_then(|bytes| u64::try_from(bytes).ok()).context("it is not a size")?;
        let shape = Shape::new(ElementType::U8, vec![user_bytes.saturating_add(self.system_workspace_bytes)])?;
        let is_new = find(self.buffers, name).is_err();
        let address = self.address(name, None, &Value::Buffer(shape, Contents::Generated(Fill::Zeros)))?;
        if is_new {
            self.device.undefine(address + self.system_workspace_bytes, user_bytes);
        }
        Ok(address)
    }

    fn write(&mut self, name: &str, layout: &Layout, value: &Value, slot: &mut [u8]) -> Result<()> {
        match (layout, value) {
            (Layout::Number(element), Value::Number(number)) => Scalar::Element(*element).write(*number, slot)?,
            (Layout::Double, Value::Number(number)) => Scalar::Double.write(*number, slot)?,
            (Layout::Pointer(pointee), _) => {
                slot.copy_from_slice(&self.address(name, pointee.as_deref(), value)?.to_le_bytes());
            }
            // Kernels often take an address as a plain 64-bit number.
            (Layout::Number(ElementType::U64 | ElementType::I64), Value::Buffer(..)) => {
                slot.copy_from_slice(&self.address(name, None, value)?.to_le_bytes());
            }
            (Layout::Array(element, length), Value::List(items)) => {
                ensure!(items.len() <= *length, "the list has {} values, but the array holds {length}", items.len());
                for (index, item) in items.iter().enumerate() {
                    let slot = &mut slot[index * element.bytes()..][..element.bytes()];
                    self.write(&format!("{name}.{index}"), element, item, slot)
                        .with_context(|| format!("item {index}"))?;
                }
            }
            (Layout::Struct { name: type_name, fields: members, .. }, Value::Struct { fields, open }) => {
                check_fields(type_name, members, fields, *open)?;
                for member in members {
                    let Some((field, value)) = fields.iter().find(|(field, _)| *field == member.name) else { continue };
                    let slot = slot.get_mut(member.offset..).and_then(|rest| rest.get_mut(..member.layout.bytes()));
                    let written = slot.context("it lies outside its struct");
                    written
                        .and_then(|slot| self.write(&format!("{name}.{field}"), &member.layout, value, slot))
                        .with_context(|| format!("field `{field}`"))?;
                }
            }
            (Layout::Struct { .. } | Layout::Array(..), Value::File(path)) => {
                let shape = Shape::new(ElementType::U8, vec![slot.len() as u64])?;
                DataFile::at(path)?.read(Some(&shape))?.convert(shape.scalar(), slot)?;
            }
            _ => bail!("it must be written like {}", example(layout)),
        }
        Ok(())
    }

    fn address(&mut self, name: &str, pointee: Option<&Layout>, value: &Value) -> Result<u64> {
        let (buffer, offset) = match value {
            Value::Number(Number::Integer(0)) => return Ok(0),
            Value::Reference(other, offset) => (self.referenced(other)?, *offset),
            _ => (self.buffer(name, pointee, value)?, 0),
        };
        ensure!(offset <= buffer.shape.bytes(), "`{}` has only {} bytes", buffer.name, buffer.shape.bytes());
        if let Some(wanted) = pointee.and_then(scalar_of) {
            let given = buffer.shape.scalar();
            let is_raw = matches!(wanted, Scalar::Element(ElementType::U8 | ElementType::I8));
            let same_bits = wanted.bytes() == given.bytes() && (!wanted.is_float() || wanted == Scalar::Double);
            let agrees = wanted == given || is_raw || given == ElementType::U8.into() || same_bits;
            ensure!(agrees, "the parameter points to {}, but the buffer holds {}", wanted.name(), given.name());
        }
        Ok(buffer.address + offset)
    }

    fn referenced(&mut self, name: &str) -> Result<Buffer> {
        let mut shared = self.shared.iter().filter(|(_, it)| matches!(it.value, Value::Buffer(..) | Value::File(_)));
        let known = shared.clone().map(|(name, _)| name);
        match shared.find(|(known, _)| *known == name) {
            Some((_, Argument { value, text })) => self.buffer(name, None, value).with_context(|| quote(name, text)),
            None => find(self.buffers, name).cloned().map_err(|_| {
                let known: BTreeSet<_> = known.chain(self.buffers.iter().map(|buffer| &buffer.name)).collect();
                anyhow!(unknown("buffer", name, known))
            }),
        }
    }

    /// The buffer called `name`, which is made from `value` on first use.
    fn buffer(&mut self, name: &str, pointee: Option<&Layout>, value: &Value) -> Result<Buffer> {
        if let Ok(buffer) = find(self.buffers, name) {
            return Ok(buffer.clone());
        }
        let buffer = match value {
            Value::Buffer(shape, Contents::Shared(view)) => self.view(name, shape, view)?,
            Value::Buffer(shape, Contents::Generated(Fill::Constant(number))) => {
                let mut element = vec![0; shape.scalar().bytes()];
                shape.scalar().write(*number, &mut element)?;
                let address = self.device.memory_mut().allocate_repeated(name, shape.bytes(), &element)?;
                Buffer { name: name.to_owned(), shape: shape.clone(), address }
            }
            Value::Buffer(shape, contents) => {
                Buffer::allocate(self.device.memory_mut(), name, shape.clone(), |bytes| {
                    contents.fill(name, shape, bytes)
                })?
            }
            Value::File(path) => self.load(name, path, pointee)?,
            Value::Struct { fields, .. } => {
                let layout = self.struct_behind(pointee, fields)?;
                ensure!(layout.bytes() <= MAX_ARGUMENT_BYTES, "the struct is larger than {MAX_ARGUMENT_BYTES} bytes");
                // The vendor's tiling buffers are padded to 8 bytes.
                let mut contents = vec![0; layout.bytes().next_multiple_of(8)];
                self.write(name, &layout, value, &mut contents[..layout.bytes()])?;
                let shape = Shape::new(ElementType::U8, vec![contents.len() as u64])?;
                Buffer::allocate(self.device.memory_mut(), name, shape, |bytes| {
                    bytes.copy_from_slice(&contents);
                    Ok(())
                })?
            }
            Value::List(items) => self.tensor_list(name, items)?,
            _ => bail!("a pointer takes a buffer such as f16[1024] or @x.npy, a struct, or null"),
        };
        if matches!(
            value,
            Value::Buffer(_, Contents::Generated(Fill::Undefined) | Contents::Shared(View { is_undefined: true, .. }))
        ) {
            self.device.undefine(buffer.address, buffer.shape.bytes());
        }
        self.buffers.push(buffer.clone());
        Ok(buffer)
    }

    /// Findings count from the start of an allocation, so one that is more than this view is called `NAME.base`.
    fn view(&mut self, name: &str, shape: &Shape, View { base, offset, .. }: &View) -> Result<Buffer> {
        let start = match self.bases.iter().find(|known| known.0 == *base) {
            Some((_, whole)) => whole.address,
            None => {
                let (contents, scalar) = (base.bytes(), shape.scalar());
                let bytes = contents.len() as u64;
                let name = format!("{name}{}", if bytes == shape.bytes() { "" } else { ".base" });
                let address = self.device.memory_mut().allocate_with(&name, bytes, |to| copy_bytes(to, contents))?;
                let shape = Shape::new(scalar, vec![bytes / scalar.bytes() as u64])?;
                self.bases.push((base.clone(), Buffer { name, shape, address }));
                address
            }
        };
        Ok(Buffer { name: name.to_owned(), shape: shape.clone(), address: start + offset })
    }

    /// The table that `ListTensorDesc` reads.
    fn tensor_list(&mut self, name: &str, items: &[Value]) -> Result<Buffer> {
        let mut members = Vec::new();
        for (index, item) in items.iter().enumerate() {
            ensure!(
                matches!(item, Value::Buffer(..) | Value::File(_)),
                "a list of tensors is written like [f16[8], @x.npy]"
            );
            members.push(self.buffer(&format!("{name}.{index}"), None, item)?);
        }
        let table = tensor_table(&Vec::from_iter(members.iter().map(|it| (it.shape.dimensions(), it.address))));
        let shape = Shape::new(ElementType::U64, vec![(table.len() / size_of::<u64>()) as u64])?;
        Buffer::allocate(self.device.memory_mut(), name, shape, |bytes| {
            bytes.copy_from_slice(&table);
            Ok(())
        })
    }

    fn load(&mut self, name: &str, path: &Path, pointee: Option<&Layout>) -> Result<Buffer> {
        let array = DataFile::at(path)?.read(None)?;
        let float = pointee.and_then(scalar_of).filter(|it| it.is_float()).unwrap_or(ElementType::F32.into());
        let shape = array.shape(float)?;
        let scalar = shape.scalar();
        if scalar != array.scalar {
            let kept = Shape::new(array.scalar, array.dimensions.clone())?;
            self.notes.push(format!("`{name}` was rounded from float64 to {}; {kept}:@FILE keeps it", scalar.name()));
        }
        Buffer::allocate(self.device.memory_mut(), name, shape, |bytes| array.convert(scalar, bytes))
    }

    fn struct_behind(&self, pointee: Option<&Layout>, fields: &[(String, Value)]) -> Result<Layout> {
        if let Some(layout @ Layout::Struct { .. }) = pointee {
            return Ok(layout.clone());
        }
        let names: Vec<&str> = fields.iter().map(|(name, _)| name.as_str()).collect();
        let found = self.image.struct_like(&names);
        found.context("the kernel uses no struct with such fields; give the words themselves, as in u32[2]:[4096, 8]")
    }
}

fn scalar_of(layout: &Layout) -> Option<Scalar> {
    match layout {
        Layout::Number(element) => Some(Scalar::Element(*element)),
        Layout::Double => Some(Scalar::Double),
        _ => None,
    }
}

fn check_fields(type_name: &str, members: &[Member], fields: &[(String, Value)], open: bool) -> Result<()> {
    let mut seen = BTreeSet::new();
    let names = members.iter().map(|member| member.name.as_str());
    for (field, _) in fields {
        ensure!(names.clone().any(|name| name == field), "in `{type_name}`: {}", unknown("field", field, names));
        ensure!(seen.insert(field.as_str()), "field `{field}` is given twice");
    }
    let missing: Vec<&str> = names.filter(|name| !seen.contains(name)).collect();
    let listed = missing.join("`, `");
    ensure!(open || missing.is_empty(), "`{type_name}` also has `{listed}`; give them, or end with `..` for zeros");
    Ok(())
}

/// The form that a value of this type takes.
fn example(layout: &Layout) -> String {
    match layout {
        Layout::Number(element) => format!("<{}>", element.name()),
        Layout::Double => "<f64>".to_owned(),
        Layout::Pointer(pointee) => match pointee.as_deref() {
            Some(Layout::Number(element)) if *element != ElementType::U8 => format!("{}[<length>]", element.name()),
            Some(pointee @ Layout::Struct { .. }) => example(pointee),
            _ => "<type>[<length>]".to_owned(),
        },
        Layout::Array(element, _) => format!("[{}, ...]", example(element)),
        Layout::Struct { fields, .. } => {
            let fields: Vec<String> = fields.iter().map(|it| format!("{}: {}", it.name, example(&it.layout))).collect();
            format!("({})", fields.join(", "))
        }
    }
}
