//! The vendor's many headers whose contents are all in our one `kernel_operator.h`.

/// The header that declares the whole kernel API.
pub(super) const UMBRELLA: &str = "kernel_operator.h";

/// Names and folders of the basic API.
const BASIC: &str = "kernel_operator basic_api/ impl/dav_ impl/basic_api/ utils/debug/asc_ utils/std/ \
    kernel_basic_intf.h kernel_vec_intf.h kernel_cube_intf.h kernel_common.h kernel_event.h kernel_log.h \
    kernel_macros.h kernel_reg.h kernel_tensor.h kernel_tpipe.h kernel_type.h kernel_utils.h kernel_struct_";
/// The folders of the high-level API, and the groups in them that need no header of their own.
const HIGH_LEVEL: [&str; 3] = ["lib/", "adv_api/", "highlevel_api/lib/"];
const GROUPS: [&str; 12] = [
    "activation/",
    "filter/",
    "index/",
    "kernel_api.h",
    "math/",
    "normalization/",
    "pad/",
    "quantization/",
    "reduce/",
    "select/",
    "sort/",
    "transpose/",
];

/// Whether an `#include` of `name` should read the umbrella instead. Tiling headers are for the host, and never do.
pub(super) fn covers(name: &str) -> bool {
    let group = HIGH_LEVEL.iter().find_map(|folder| name.strip_prefix(folder));
    let known = BASIC.split(' ').any(|start| name.starts_with(start))
        || group.is_some_and(|group| GROUPS.iter().any(|start| group.starts_with(start)));
    known && name.ends_with(".h") && !name.contains("tiling")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_vendors_device_headers_are_covered() {
        for name in [UMBRELLA, "kernel_operator_intf.h", "basic_api/kernel_tpipe.h", "adv_api/math/asin.h"] {
            assert!(covers(name), "{name}");
        }
        for name in ["kernel_add.h", "lib/matmul_intf.h", "lib/math/sin_tiling.h", "lib/mine.h", "math/util.h"] {
            assert!(!covers(name), "{name}");
        }
    }
}
