//! Arguments reach a kernel as clang expects them.

use sim_isa::address::GLOBAL_BASE;
use sim_isa::image::{Image, ImageError, Layout};
use sim_isa::scalar::{Bus, Code, Hart, Stop};
use sim_isa::{ElementType, Site};

use crate::compile;

/// Keeps what is stored to the start of global memory.
struct Output(Vec<u8>);

impl Bus for Output {
    fn load(&mut self, address: u64, _: u8, _: Site, _: u64) -> Option<(u64, u32)> {
        panic!("a load from {address:#x}")
    }

    fn store(&mut self, address: u64, bytes: u8, value: u64, _: Site, _: u64) -> Option<u32> {
        let bytes = &value.to_le_bytes()[..bytes.into()];
        self.0[(address - GLOBAL_BASE) as usize..][..bytes.len()].copy_from_slice(bytes);
        Some(0)
    }
}

/// Runs a kernel whose first parameter is its output.
pub fn run(image: &Image, name: &str, block: &mut [u8]) -> Vec<u8> {
    block[..8].copy_from_slice(&GLOBAL_BASE.to_le_bytes());
    let (kernel, program) = (image.kernel(Some(name)).unwrap(), &image.programs[0]);
    let mut hart = Hart::new(&program.data, kernel.entries[0].1, &kernel.call(block).unwrap());
    let mut output = Output(vec![0; 4096]);
    let code = Code::new(&program.code, &vec![1; program.code.len()], 1);
    assert_eq!(hart.run(&code, &mut output, 1_000_000), Stop::Returned, "{name}");
    output.0
}

/// The offsets of the bytes that are not padding.
fn occupied(layout: &Layout, at: usize) -> Vec<usize> {
    match layout {
        Layout::Struct { fields, .. } => {
            fields.iter().flat_map(|field| occupied(&field.layout, at + field.offset)).collect()
        }
        _ => (at..at + layout.bytes()).collect(),
    }
}

#[test]
fn every_kind_of_type_arrives_in_registers_and_on_the_stack() {
    let types = [
        "int8_t",
        "uint16_t",
        "uint32_t",
        "int64_t",
        "float",
        "double",
        "__fp16",
        "__bf16",
        "__int128",
        "Colour",
        "Empty",
        "One<float>",
        "One<uint8_t[3]>",
        "One<float[2]>",
        "One<float[3]>",
        "One<One<double>>",
        "One<uint64_t[5]>",
        "Two<float, int8_t>",
        "Two<int64_t, double>",
        "Two<__fp16, __bf16>",
        "Two<float, char*>",
        "Two<int, int64_t>",
        "Two<Empty, float>",
        "Either",
        "Packed",
        "Aligned",
        "Copied",
        "Derived",
    ];
    let mut source = "#include <new>
        enum class Colour : int16_t {};
        struct Empty {};
        template <class A> struct One { A a; };
        template <class A, class B> struct Two { A a; B b; };
        union Either { float a; int b; };
        struct __attribute__((packed)) Packed { char a; double b; };
        struct alignas(32) Aligned { float a; };
        struct Copied { float a; Copied(const Copied& other) : a(other.a) {} };
        struct Derived : One<float> { uint16_t b; };
        #define ECHO(x) at = (at + alignof(decltype(x)) - 1) & -alignof(decltype(x)); \\
            __builtin_memcpy(out + at, &x, sizeof x); at += sizeof x;\n"
        .to_owned();
    for (index, name) in types.iter().enumerate() {
        let parameters: String = (0..18).map(|n| format!(", {} p{n}", if n == 1 { "char" } else { name })).collect();
        let body: String = (0..18).map(|n| format!("ECHO(p{n})")).collect();
        source += &format!("__global__ void k{index}(char* out{parameters}) {{ size_t at = 8; {body} }}\n");
    }
    let image = compile(&source);
    for (index, name) in types.iter().enumerate() {
        let kernel = image.kernel(Some(&format!("k{index}"))).unwrap();
        let mut block: Vec<u8> = (0..kernel.argument_bytes()).map(|at| (at * 37 % 241) as u8 & !0x40).collect();
        let echoed = run(&image, &kernel.name, &mut block);
        assert_eq!(kernel.parameters.len(), 19);
        for parameter in &kernel.parameters[1..] {
            for at in occupied(&parameter.layout, parameter.offset) {
                assert_eq!(echoed[at], block[at], "{name} {}", parameter.name);
            }
        }
    }
}

#[test]
fn narrow_integers_are_extended_and_the_linked_routines_are_right() {
    let image = compile(
        "struct Shape { virtual ~Shape() {} virtual long Sides() = 0; };
        struct Square : Shape { long Sides() override { return 4; } };
        __global__ void k(int64_t* out, int8_t a, uint16_t b, uint32_t c, float tie, double nearTie) {
            out[0] = a; out[1] = b; out[2] = c == 0xfffffffe;
            out[3] = __builtin_bit_cast(uint16_t, __bf16(tie));
            out[4] = __builtin_bit_cast(uint16_t, __bf16(nearTie));
            out[5] = (__int128(a) << 70) / (__int128(b) << 40);
            out[6] = (__int128(a) << 70) % b;
            char text[40] = \"abcdefghijklmnopqrstuvwxyz\";
            __builtin_memmove(text + 1, text, b % 100);
            __builtin_memset(text, 'A', -a);
            __builtin_memcpy(out + 7, text, 8);
            out[8] = __builtin_sqrtf(c) + __builtin_floorf(tie);
            static Square square;
            Shape* volatile shape = &square;
            out[9] = shape->Sides();
        }",
    );
    let (tie, near_tie) = (1.0 + 2f32.powi(-8), 1.0 + 2f64.powi(-8) + 2f64.powi(-40));
    let numbers = [&[0; 8][..], &[0xfd, 0], &65520u16.to_le_bytes(), &0xffff_fffe_u32.to_le_bytes()];
    let mut block = [&numbers.concat()[..], &tie.to_le_bytes(), &[0; 4], &near_tie.to_le_bytes()].concat();
    let output: Vec<_> =
        run(&image, "k", &mut block).as_chunks().0.iter().map(|word| i64::from_le_bytes(*word)).collect();
    let (quotient, remainder) = (((-3i128 << 30) / 65520) as i64, ((-3i128 << 70) % 65520) as i64);
    let text = i64::from_le_bytes(*b"AAAcdefg");
    assert_eq!(output[..10], [-3, 65520, 1, 0x3f80, 0x3f81, quotient, remainder, text, 65537, 4]);
    assert!(matches!(image.kernels[0].call(&block[1..]), Err(ImageError::ShortArguments { needed: 32, .. })));
}

#[test]
fn parameters_and_tiling_structs_are_described_by_name() {
    let image = compile(
        "struct Base { uint8_t flag; };
        namespace op { struct Plan : Base { __fp16 scale; int32_t dims[2]; }; struct Other { int dims, a, b, c; }; }
        __global__ void k(const op::Plan* typed, void* tiling, bool) { *(int*)tiling = ((op::Other*)tiling)->a; }",
    );
    let parameters = &image.kernels[0].parameters;
    let names: Vec<_> = parameters.iter().map(|parameter| (parameter.name.as_str(), parameter.offset)).collect();
    assert_eq!(names, [("typed", 0), ("tiling", 8), ("arg2", 16)]);
    let plan = image.struct_like(&["dims", "scael"]).unwrap();
    assert_eq!(parameters[0].layout, Layout::Pointer(Some(Box::new(plan.clone()))));
    let Layout::Struct { bytes: 12, fields, .. } = plan else { panic!("{plan:?}") };
    let described: Vec<_> =
        fields.iter().map(|field| (field.name.as_str(), field.offset, field.layout.clone())).collect();
    let dims = Layout::Array(Box::new(Layout::Number(ElementType::I32)), 2);
    let (flag, scale) = (Layout::Number(ElementType::U8), Layout::Number(ElementType::F16));
    assert_eq!(described, [("flag", 0, flag), ("scale", 2, scale), ("dims", 4, dims)]);
    assert!(matches!(image.struct_like(&["c"]), Some(Layout::Struct { name, .. }) if name == "Other"));
    assert_eq!(image.struct_like(&["nothing"]), None);
}
