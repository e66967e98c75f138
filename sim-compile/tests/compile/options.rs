//! The compile options that an operator's project states.

use sim_compile::operator::CompileOptions;

use crate::Project;

const CONFIG: &str = "scripts/kernel/binary_config/ascendc_config.json";

fn options(file: &str, text: &str, soc: &str) -> CompileOptions {
    let project = Project::new(&[("norm/rms_v2/op_kernel/rms_v2.cpp", b""), (file, text.as_bytes())]);
    CompileOptions::read(&project.path("norm/rms_v2/op_kernel/rms_v2.cpp"), "RmsV2", soc).unwrap()
}

#[test]
fn a_librarys_config_holds_for_its_operator_and_chips_only() {
    let config = r#"[
        {"name": "Rms", "compute_units": ["ascend310p", "ascend910"], "auto_sync": false},
        {"name": "RmsV2", "compute_units": ["ascend910b", "ascend910_93", "ascend310p"], "impl_mode": "high_precision",
         "auto_sync": {"ascend910b": false, "ascend910_93": true},
         "compile_options": {"ascend910_93": ["-DRESTART", "-mllvm -cce-aicore-dcci-before-kernel-end=false"]}}]"#;
    let read = |soc| {
        let CompileOptions { no_auto_sync, no_exit_flush, defines, .. } = options(CONFIG, config, soc);
        (no_auto_sync, no_exit_flush, defines.join(" "))
    };
    assert_eq!(read("Ascend910B4"), (true, false, "HIGH_PRECISION=1".into()));
    assert_eq!(read("Ascend910_9391"), (false, true, "HIGH_PRECISION=1 RESTART".into()));
    assert_eq!(read("Ascend310P3"), (false, false, "HIGH_PRECISION=1".into()));
    assert_eq!(read("Ascend910B"), (false, false, String::new()));
}

#[test]
fn cmake_commands_count_where_their_conditions_hold() {
    let read = |text: &str| options("norm/rms_v2/op_host/CMakeLists.txt", text, "Ascend910B1");
    let off = "add_ops_compile_options(\n OP_NAME RmsV2 # why (not)\n OPTIONS --cce-auto-sync=off -Werror)\n";
    for (text, is_off) in [
        (off.to_owned(), true),
        (off.replace("RmsV2", "Rms"), false),
        (format!("#[[\n{off}]]"), false),
        (format!("if (BUILD_OPEN_PROJECT)\n{off}endif()"), true),
        (format!("IF(\"${{ASCEND_COMPUTE_UNIT}}\" STREQUAL \"ascend950\")\n{off}ENDIF()"), false),
        (format!("if(\"${{ASCEND_COMPUTE_UNIT}}\" STREQUAL \"ascend950\")\nelse()\n{off}endif()"), true),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)".to_owned(), false),
        ("add_kernel_sources(COMPUTE_UNITS ascend950 ascend910b AUTO_SYNC FALSE)".to_owned(), true),
        ("npu_op_kernel_options(kernels ALL OPTIONS \"--cce-auto-sync=off\")".to_owned(), true),
    ] {
        assert_eq!(read(&text), CompileOptions { no_auto_sync: is_off, ..CompileOptions::default() }, "{text}");
    }
    assert_eq!(read("add_ops_compile_options(ALL OPTIONS -g -DN=4)").defines, ["N=4"]);
    for text in [format!("if(FAST)\n{off}endif()"), "add_ops_compile_options(ALL OPTIONS ${MORE})".to_owned()] {
        let doubtful = read(&text);
        assert!(!doubtful.no_auto_sync && doubtful.notes[0].contains("cannot follow"), "{text}");
    }
}
