//! The headers that are read in place of the vendor's many, and of PyTorch's.

/// The header that declares the whole kernel API.
const UMBRELLA: &str = "kernel_operator.h";

/// The header that is read in place of those in `FRAMEWORK_FOLDERS`, where they are not found.
pub(crate) const FRAMEWORK: &str = "aicsim/framework.h";
const FRAMEWORK_FOLDERS: [&str; 5] = ["ATen/", "c10/", "pybind11/", "torch/", "torch_npu/"];

/// Names and folders of the basic API.
const BASIC: &str = "kernel_operator basic_api/ impl/dav_ impl/basic_api/ utils/debug/asc_ utils/std/ \
    kernel_basic_intf.h kernel_vec_intf.h kernel_cube_intf.h kernel_common.h kernel_event.h kernel_log.h \
    kernel_macros.h kernel_reg.h kernel_tensor.h kernel_tpipe.h kernel_type.h kernel_utils.h kernel_struct_";
/// The folders of the high-level API, and the groups in them that need no header of their own.
const HIGH_LEVEL: [&str; 3] = ["lib/", "adv_api/", "highlevel_api/lib/"];
const GROUPS: &str = "activation/ filter/ index/ kernel_api.h math/ normalization/ pad/ quantization/ reduce/ select/ \
    sigmoid/ silu/ softmax/ sort/ swish/ transpose/";

pub(crate) fn is_framework_header(name: &str) -> bool {
    FRAMEWORK_FOLDERS.iter().any(|folder| name.starts_with(folder))
}

/// The header to read for an `#include` of `name`, if that is one of the vendor's that has no file of its own.
pub(crate) fn stand_in(name: &str) -> Option<&'static str> {
    let high_level = HIGH_LEVEL.iter().chain(&["tiling/"]).find_map(|folder| name.strip_prefix(folder));
    match high_level.filter(|rest| rest.contains("matmul")).and_then(|rest| rest.rsplit('/').next()) {
        Some("tiling.h" | "matmul_config.h") => Some("aicsim/matmul/config.h"),
        Some("matmul_tiling.h" | "matmul_tiling_base.h" | "matmul_tilingdata.h" | "bmm_tiling.h") => {
            Some("tiling/tiling_api.h")
        }
        Some(_) => Some("lib/matmul_intf.h"),
        None if high_level.is_some() && name.ends_with("_tiling.h") => Some("tiling/tiling_api.h"),
        None => covers(name).then_some(UMBRELLA),
    }
}

/// Whether the umbrella holds all that `name` does. Tiling headers are for the host, so it never holds those.
fn covers(name: &str) -> bool {
    let group = HIGH_LEVEL.iter().find_map(|folder| name.strip_prefix(folder));
    let known = BASIC.split(' ').any(|start| name.starts_with(start))
        || group.is_some_and(|group| GROUPS.split(' ').any(|start| group.starts_with(start)));
    known && name.ends_with(".h") && !name.contains("tiling")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matmul_headers_have_three_stand_ins() {
        assert_eq!(stand_in("adv_api/matmul/matmul.h"), Some("lib/matmul_intf.h"));
        assert_eq!(stand_in("lib/matrix/matmul/tiling.h"), Some("aicsim/matmul/config.h"));
        assert_eq!(stand_in("lib/matmul/bmm_tiling.h"), Some("tiling/tiling_api.h"));
        assert_eq!(stand_in("tiling/math/log_tiling.h"), Some("tiling/tiling_api.h"));
        assert_eq!(stand_in("my/matmul.h"), None);
    }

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
