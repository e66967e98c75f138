//! The C++ that the vendor's build would generate for a file of kernels: its image, and its `aclrtlaunch_` functions.

use itertools::Itertools;
use sim_isa::ElementType::{Bf16, F16, I4};
use sim_isa::image::{Image, Kernel, Layout};

use crate::data_type::DataType;

/// The declaration by which stubs name the image called `symbol`.
pub(super) fn image_declaration(symbol: &str) -> String {
    format!("extern \"C\" {{ extern const struct aicsimImage {symbol}; }}\n")
}

/// Source that defines `image` as `symbol`, with a launch function for each of its plain kernels. It needs `launch.h`.
pub(super) fn image_source(image: &Image, symbol: &str) -> String {
    let bytes = image.to_bytes();
    let mut source = format!("{}const aicsimImage {symbol} = {{\n", image_declaration(symbol));
    for line in bytes.chunks(64) {
        source += &format!("\"\\{:o}\"\n", line.iter().format("\\"));
    }
    source += &format!(", {}}};\n", bytes.len());
    for kernel in plain_kernels(image) {
        let value = |(index, layout): (usize, &Layout)| match scalar_type(layout) {
            Some(_) => format!(", p{index}"),
            None => format!(", *static_cast<const char (*)[{}]>(p{index})", layout.bytes()),
        };
        let values: String = kernel.parameters.iter().map(|it| &it.layout).enumerate().map(value).collect();
        // Kernels of different files may share a name, if they are static or in a namespace.
        source += &format!(
            "extern \"C\" __attribute__((weak)) {}\n{{\n    aicsimConfigureLaunch(blocks, stream);\n    \
             return aicsim::host::Launch({symbol}, {:?}, nullptr{values});\n}}\n",
            signature(kernel),
            kernel.symbol,
        );
    }
    source
}

/// The name and text of `aclrtlaunch_KERNEL.h` for each plain kernel of `image`.
pub(super) fn launch_headers(image: &Image) -> impl Iterator<Item = (String, String)> {
    plain_kernels(image).map(|kernel| {
        let text = format!(
            "#pragma once\n#include \"acl/acl_base.h\"\n\n#ifndef ACLRT_LAUNCH_KERNEL\n\
             #define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel\n#endif\n\nextern \"C\" {};\n",
            signature(kernel)
        );
        (format!("aclrtlaunch_{}.h", kernel.name), text)
    })
}

/// The kernels that are neither templates nor overloads.
fn plain_kernels(image: &Image) -> impl Iterator<Item = &Kernel> {
    image.kernels.iter().filter(|kernel| {
        kernel.name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && image.kernels.iter().filter(|other| other.name == kernel.name).count() == 1
    })
}

/// A struct that the kernel takes by value is passed by its host address.
fn signature(kernel: &Kernel) -> String {
    let parameter = |(index, layout)| format!(", {} p{index}", scalar_type(layout).unwrap_or("const void*"));
    let parameters: String = kernel.parameters.iter().map(|it| &it.layout).enumerate().map(parameter).collect();
    format!("uint32_t aclrtlaunch_{}(uint32_t blocks, void* stream{parameters})", kernel.name)
}

fn scalar_type(layout: &Layout) -> Option<&'static str> {
    Some(match layout {
        Layout::Pointer(_) => "const void*",
        Layout::Double => "double",
        Layout::Number(I4) => "int8_t",
        Layout::Number(F16 | Bf16) => "uint16_t",
        Layout::Number(element) => DataType::of(*element).cxx_name(),
        Layout::Array(..) | Layout::Struct { .. } => return None,
    })
}
