//! Loading images. AI CPU operators need a C++ compiler, and are tested with `aicsim exec`.

use sim_isa::CoreKind;
use sim_runtime::ErrorCode::{BadValue, InvalidHandle};
use sim_runtime::{Arguments, CoreType, KernelLaunch, LoadOptions, Placeholder};

use crate::common::{IMAGE, a2, kernel, launch, pointer, refused, reports, streams, watched, word};

#[test]
fn a_lazy_binary_takes_memory_only_when_a_function_is_needed() {
    let runtime = a2();
    let eager = runtime.load_image_bytes(&IMAGE, LoadOptions::default()).unwrap();
    let size = runtime.used_bytes();
    assert!(size > 0);
    let lazy = runtime.load_image_bytes(&IMAGE, LoadOptions { lazy: true, core_type: None }).unwrap();
    refused(runtime.function(lazy, "missing"), BadValue);
    assert_eq!(runtime.used_bytes(), size);
    let function = runtime.function(lazy, "bump").unwrap();
    assert_eq!((runtime.function(lazy, "bump"), runtime.used_bytes()), (Ok(function), 2 * size));

    refused(runtime.create_context().unload(lazy), BadValue);
    [eager, lazy].into_iter().for_each(|binary| runtime.unload(binary).unwrap());
    assert_eq!(runtime.used_bytes(), 0);
    refused(runtime.pack(function, &[]), InvalidHandle);
}

#[test]
fn the_core_type_chooses_the_cores_or_refuses_the_kernel() {
    let (runtime, notices) = watched("a2");
    let ([stream], buffer) = (streams(&runtime), runtime.allocate(64).unwrap());
    for (core_type, cores, runnable) in [
        (CoreType::Vector, CoreKind::Vector, [true, false]),
        (CoreType::Cube, CoreKind::Cube, [false, true]),
        (CoreType::AiCore, CoreKind::Vector, [true, true]),
    ] {
        let binary = runtime.load_image_bytes(&IMAGE, LoadOptions { lazy: false, core_type: Some(core_type) }).unwrap();
        assert_eq!(["vector_only", "cube_only"].map(|name| runtime.function(binary, name).is_ok()), runnable);
        launch(
            &runtime,
            runtime.function(binary, "bump").unwrap(),
            1,
            &[&pointer(buffer), &1_i32.to_le_bytes()],
            stream,
        );
        runtime.synchronize_stream(stream).unwrap();
        assert_eq!(reports(&notices)[0].cores[0].name.kind, cores);
    }
    assert_eq!(word(&runtime, buffer), 3);
}

#[test]
fn a_listing_beside_an_image_gives_its_core_type() {
    let (runtime, folder) = (a2(), tempfile::tempdir().unwrap());
    let path = folder.path().join("kernels.o");
    std::fs::write(&path, &*IMAGE).unwrap();
    std::fs::write(path.with_extension("json"), r#"{"magic": "RT_DEV_BINARY_MAGIC_ELF_AICUBE"}"#).unwrap();
    refused(runtime.function(runtime.load_image_file(&path, false).unwrap(), "vector_only"), BadValue);
    std::fs::write(path.with_extension("json"), r#"{"magic": "other"}"#).unwrap();
    refused(runtime.load_image_file(&path, false), BadValue);
    refused(runtime.load_image_file(folder.path(), false), BadValue);
}

#[test]
fn foreign_and_damaged_binaries_are_explained() {
    let mut vendors = [0; 64];
    vendors[..6].copy_from_slice(b"\x7fELF\x02\x01");
    vendors[18..20].copy_from_slice(&0x1029_u16.to_le_bytes());
    for (product, bytes, cause) in [
        ("a2", &vendors[..], "vendor's compiler"),
        ("a2", &IMAGE[..100], "truncated"),
        ("inference", &IMAGE[..], "compiled for a2"),
    ] {
        let error = watched(product).0.load_image_bytes(bytes, LoadOptions::default()).unwrap_err();
        assert!(error.code == BadValue && error.message.contains(cause), "{error}");
    }
}

#[test]
fn arguments_in_device_memory_are_read_when_the_launch_starts() {
    let runtime = a2();
    let ([stream], bump) = (streams(&runtime), kernel(&runtime, "bump"));
    let (counter, block) = (runtime.allocate(64).unwrap(), runtime.allocate(12).unwrap());
    runtime.write(block, &pointer(counter)).unwrap();
    runtime.fill_async(block.offset(8), 4, 1, stream).unwrap();
    let launch = KernelLaunch { arguments: Arguments::Device(block, 12), ..KernelLaunch::new(bump, 1, Vec::new()) };
    runtime.launch(launch, stream).unwrap();
    runtime.synchronize_stream(stream).unwrap();
    assert_eq!(word(&runtime, counter), 4);
}

#[test]
fn placeholders_must_lie_in_their_block_and_leave_nothing_behind() {
    let runtime = a2();
    let ([stream], bump) = (streams(&runtime), kernel(&runtime, "bump"));
    let with = |address_offset, data_offset| KernelLaunch {
        arguments: Arguments::Host(vec![0; 16], vec![Placeholder { address_offset, data_offset }]),
        ..KernelLaunch::new(bump, 1, Vec::new())
    };
    refused(runtime.launch(with(9, 12), stream), BadValue);
    refused(runtime.launch(with(0, 16), stream), BadValue);
    let before = runtime.used_bytes();
    runtime.launch(with(0, 12), stream).unwrap();
    runtime.synchronize_stream(stream).unwrap();
    assert_eq!(runtime.used_bytes(), before);
}
