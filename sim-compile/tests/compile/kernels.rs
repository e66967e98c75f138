//! Kernels are found, with their task types and debug information.

use sim_core::product::Product;
use sim_isa::CoreKind::{Coupled, Cube, Vector};
use sim_isa::address::{CODE_BASE, DATA_BASE};
use sim_isa::image::{Image, ImageError, TaskType};
use sim_isa::scalar::{Bus, Code, Hart, Stop};
use sim_isa::table::{self, Role};
use sim_isa::{Pipe, Site};

use crate::{compile, compile_with, stored_by};

fn task(image: &Image, name: &str) -> TaskType {
    let kernel = image.kernel(Some(name)).unwrap();
    assert_eq!(Vec::from_iter(kernel.entries.iter().map(|entry| entry.0)), kernel.task.core_kinds());
    kernel.task
}

fn mixed(cubes: u8, vectors: u8) -> TaskType {
    TaskType::Mixed { cubes, vectors }
}

const DECLARED: &str = r#"
    extern "C" __global__ __aicore__ void plain() {}
    __global__ __vector__ void vector() {}
    __global__ __cube__ void cube() {}
    #define RATIO 1
    __global__ __mix__(1, RATIO) void pair() {}
    namespace op { extern "C" __global__ void synced() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); } }
    static __global__ void keyed(int* out) {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
        KERNEL_TASK_TYPE(7, KERNEL_TYPE_MIX_AIC_1_2);
    }
    template <KernelMetaType type> __global__ void chosen() { KERNEL_TASK_TYPE_DEFAULT(type); }
    void Launch() { chosen<KERNEL_TYPE_MIX_AIC_1_0><<<1, nullptr, 0>>>(); }
"#;

#[test]
fn declarations_give_task_types_on_split_cores_only() {
    let image = compile(DECLARED);
    let tasks = ["plain", "vector", "cube", "pair", "synced", "keyed", "chosen"].map(|name| task(&image, name));
    let (vector, cube) = (TaskType::Single(Vector), TaskType::Single(Cube));
    assert_eq!(tasks, [vector, vector, cube, mixed(1, 1), mixed(0, 1), cube, mixed(1, 0)]);
    assert!(matches!(image.kernel(None), Err(ImageError::SeveralKernels(names)) if names.len() == 7));
    assert!(matches!(image.kernel(Some("launch")), Err(ImageError::UnknownKernel { .. })));
    let keyed = compile_with(DECLARED, "a2", |request| request.tiling_key = Some(7)).unwrap();
    assert_eq!(task(&keyed, "keyed"), mixed(1, 2));
    for (product, kind) in [("inference", Coupled), ("vector-core", Vector)] {
        let image = compile_with(DECLARED, product, |_| {}).unwrap();
        assert_eq!((task(&image, "pair"), image.programs.len()), (TaskType::Single(kind), 1));
    }
    let error = compile_with("__global__ __mix__(2, 1) void k() {}", "a2", |_| {}).unwrap_err();
    assert!(error.to_string().contains("__mix__(2,1)"), "{error}");
}

#[test]
fn an_undeclared_kernel_goes_where_its_work_is() {
    let work = |pipe| {
        let entry = table::entries().find(|entry| entry.role == Role::Work(pipe)).unwrap();
        format!("asm volatile(\".insn 4, {}\");", table::encode(entry.number))
    };
    let image = compile(&format!(
        "#include \"kernel_operator.h\"
        [[gnu::noinline]] void Mmad() {{ if (AICSIM_CORE_CUBE) {} }}
        void Add() {{ if (AICSIM_CORE_VECTOR) {} }}
        __global__ void product() {{ Mmad(); }}
        __global__ void sum() {{ Add(); }}
        __global__ void both() {{ Mmad(); Add(); }}",
        work(Pipe::Cube),
        work(Pipe::Vector)
    ));
    let tasks = ["product", "sum", "both"].map(|name| task(&image, name));
    assert_eq!(tasks, [TaskType::Single(Cube), TaskType::Single(Vector), mixed(1, 2)]);
}

#[test]
fn words_in_the_source_do_not_decide_where_a_kernel_runs() {
    let image = compile(
        "#include \"kernel_operator.h\"
        #define CALL(a, b) AscendC::a##b
        using Tile = AscendC::LocalTensor<half>;
        __global__ void pasted(AscendC::LocalTensor<float> c, Tile a) { CALL(Mm, ad)(c, a, a, {}); }
        __global__ void Matmul(Tile to, Tile from) { AscendC::DataCopy(to, from, 16); }",
    );
    assert_eq!([task(&image, "pasted"), task(&image, "Matmul")], [TaskType::Single(Cube), TaskType::Single(Vector)]);
    let half_written = "#ifdef __DAV_C220_CUBE__\n#error unfinished\n#endif\n__global__ TYPE void k() {}";
    assert_eq!(task(&compile(&half_written.replace("TYPE", "__vector__")), "k"), TaskType::Single(Vector));
    let error = compile_with(&half_written.replace("TYPE", ""), "a2", |_| {}).unwrap_err().to_string();
    assert!(error.contains("unfinished") && error.contains("__vector__"), "{error}");
}

#[test]
fn a_key_header_may_be_repeated_and_may_hold_a_stray_name() {
    let keys = "ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_UINT_DECL(n, 2, ASCENDC_TPL_UI_LIST, 5, 6, 7));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(n, ASCENDC_TPL_UI_LIST, 5, STRAY, 6)));\n";
    let source = format!(
        "#include \"ascendc/host_api/tiling/template_argument.h\"\n{keys}{keys}// __global__ void other(
        template <int n> __global__ void k(int* out) {{ *out = n; }}
        void Launch(int* out) {{ k<5><<<1, 0, 0>>>(out); }}"
    );
    let keyed = |key| compile_with(&source, "a2", |it| (it.tiling_key, it.is_operator) = (Some(key), true));
    assert_eq!([0, 1].map(|key| stored_by(&keyed(key).unwrap())), [5, 6]);
    assert!(keyed(2).unwrap_err().to_string().contains("does not select"));
}

#[test]
fn a_registered_tiling_struct_may_depend_on_the_key() {
    let source = "template <int n> struct Data { int values[n]; };
        __global__ void k(int* out) {
            REGISTER_TILING_DEFAULT(Data<TILING_KEY_VAR>);
            *out = sizeof(AICSIM_TILING_STRUCT);
        }";
    assert_eq!(stored_by(&compile_with(source, "a2", |request| request.tiling_key = Some(3)).unwrap()), 12);
}

#[test]
fn a_template_is_instantiated_by_its_name() {
    let source = "template <class T, int n> __global__ void fill(T value) {}\n__global__ void other() {}";
    let named = |name: &str| compile_with(source, "a2", |request| request.kernel = Some(name.into()));
    let image = named("fill<int16_t, 2 + 2>").unwrap();
    let kernel = image.kernel(Some("fill<int16_t,2+2>")).unwrap();
    assert_eq!((image.kernels.len(), kernel.argument_bytes(), kernel.symbol.as_str()), (1, 2, "_Z4fillIsLi4EEvT_"));
    let error = named("fill<flaot, 1>").unwrap_err().to_string();
    assert!(error.contains("<kernel name>") && error.contains("flaot"), "{error}");
    assert_eq!(compile("template <int> __global__ void k() {}").kernel(None).unwrap_err(), ImageError::NoKernel);
}

#[test]
fn host_code_and_its_constructors_are_left_out() {
    let image = compile(
        "int Elsewhere();
        int counter = Elsewhere(), table[1 << 28];
        __global__ void k() {}
        int main() { try { k<<<1, 0, 0>>>(); } catch (...) { throw; } return table[counter]; }",
    );
    assert_eq!((image.programs[0].code.len(), image.programs[0].data.len()), (1, 0));
}

#[test]
fn an_image_is_refused_only_where_it_would_have_compiled_differently() {
    let image = Image::from_bytes(&compile("__global__ void k() {}").to_bytes()).unwrap();
    let check = |name| image.check_target(&Product::named(name).unwrap().target());
    assert_eq!(check("Ascend910B4"), Ok(()));
    assert!(check("training").unwrap_err().to_string().contains("__NPU_ARCH__ is 2201 in the image"));
}

#[test]
fn equal_stores_in_two_branches_keep_their_own_lines() {
    let image = compile(
        "#include <utility>
        inline void Put(volatile int* out, int value) { std::exchange(*out, value); }
        __global__ void k(int* out, int a, int b) {
            if (a > b) {
                Put(out, a * 3);
            } else {
                Put(out, b * 5);
            }
        }",
    );
    let program = &image.programs[0];
    let is_store = |index: &usize| program.code[*index] & 0x7f == 0x23;
    let mut calls = Vec::new();
    for index in (0..program.code.len()).filter(is_store) {
        let frames = program.frames(CODE_BASE as u32 + 4 * index as u32);
        let functions: Vec<_> = frames.iter().map(|frame| (frame.function.as_str(), frame.in_library)).collect();
        assert_eq!(functions, [("exchange", true), ("Put", false), ("k", false)]);
        assert!(frames[2].file.starts_with('/') && frames[2].file.ends_with("/kernel.cpp"), "{}", frames[2].file);
        calls.push((frames[1].line, frames[2].line));
    }
    calls.sort();
    calls.dedup();
    assert_eq!(calls, [(2, 5), (2, 7)]);
}

#[test]
fn queues_are_named_by_their_address() {
    struct Stored(Vec<u64>);
    impl Bus for Stored {
        fn load(&mut self, _: u64, _: u8, _: Site, _: u64) -> Option<(u64, u32)> {
            None
        }
        fn store(&mut self, _: u64, _: u8, value: u64, _: Site, _: u64) -> Option<u32> {
            self.0.push(value);
            Some(0)
        }
    }
    let image = compile(
        "template <int> struct TQue { long head, tail; };
        struct Op { char padding[5000]; TQue<1> input, outputs[2]; };
        TQue<2> shared;
        __global__ void k(void* volatile* out) {
            Op op;
            TQue<3> local;
            *out = &op.input; *out = &op.outputs[1].tail; *out = &local; *out = &shared; *out = op.padding;
        }",
    );
    let (program, kernel, mut stored) = (&image.programs[0], &image.kernels[0], Stored(Vec::new()));
    let entry = kernel.entries[0].1;
    let mut hart = Hart::new(&program.data, entry, &kernel.call(&[0; 8]).unwrap());
    assert_eq!(hart.run(&Code::new(&program.code, &vec![1; program.code.len()], 1), &mut stored, 1000), Stop::Returned);
    let names = stored.0.iter().map(|&address| program.object_name(entry, DATA_BASE, address).unwrap_or_default());
    assert_eq!(Vec::from_iter(names), ["input", "outputs[1]", "local", "shared", ""]);
}
