//! Operator projects as libraries lay them out.

use crate::common::{Folder, Run, aicsim_with};

const DEFINITION: &str = r#"#include "register/op_def_registry.h"
namespace ops {
struct Fill : OpDef {
    explicit Fill(const char* name) : OpDef(name)
    {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_INT32});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_INT32});
        Attr("parts").AttrType(OPTIONAL).Int(0);
    }
};
OP_ADD(Fill);
}"#;

/// With no `parts`, an output for each input. Otherwise that many, or with -1 equal parts of the first input.
const SHAPES: &str = r#"#include "register/op_impl_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context)
{
    const int64_t parts = *context->GetAttrs()->GetInt(0), given = context->GetComputeNodeOutputNum();
    for (int64_t index = 0; index < (parts > 0 ? parts : given); ++index) {
        const gert::Shape* input = context->GetDynamicInputShape(0, parts == 0 ? index : 0);
        if (input == nullptr || context->GetOutputShape(index) == nullptr) {
            return ge::GRAPH_FAILED;
        }
        *context->GetOutputShape(index) = {input->GetDim(0) / (parts < 0 ? given : 1)};
    }
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Fill).InferShape(Infer);"#;

const TILING: &str = r#"#include "register/op_impl_registry.h"
int Helper();
static ge::graphStatus Tile(gert::TilingContext* context)
{
    *context->GetTilingData<int32_t>() = VALUE;
    return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(Fill).Tiling(Tile);"#;

/// It stores the tiling's value to the last output. Only automatic sync orders its two vector calls.
const KERNEL: &str = r#"#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void fill(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{
    LocalTensor<int32_t> local(TPosition::VECCALC, 0, 8);
    Duplicate(local, *(__gm__ int32_t*)tiling, 8);
    Adds(local, local, 0, 8);
    PipeBarrier<PIPE_ALL>();
    ListTensorDesc outputs(y);
    GlobalTensor<int32_t> last;
    last.SetGlobalBuffer(outputs.GetDataPtr<int32_t>(outputs.GetSize() - 1));
    DataCopy(last, local, 8);
}"#;

struct Library(Folder);

impl Library {
    /// One whose tiling function gives the C++ `value`.
    fn new(value: &str) -> Self {
        let library = Self(Folder::new());
        library.0.write("common/inc/shared.h", "");
        library.write("op_kernel/fill.cpp", KERNEL);
        library.write("op_host/fill_def.cpp", DEFINITION);
        library.write("op_host/fill_shapes.cpp", SHAPES);
        library.write("op_host/fill_tiling.cpp", &TILING.replace("VALUE", value));
        library
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(&format!("index/fill/{name}"), text);
    }

    fn run(&self, flags: &str) -> Run {
        aicsim_with(&format!("run --json --arg x=i32[8] --print y.0 {flags}"), &[&self.0.path("index/fill")])
    }

    fn value(&self) -> f64 {
        self.run("").clean().buffer("y.0")[0]
    }
}

#[test]
fn a_file_for_another_chip_lends_the_function_that_is_called_and_nothing_else() {
    let library = Library::new("Helper()");
    library.run("").refused(&["calls Helper()", "--op-host"]);
    let theirs = TILING.replace("VALUE", "-1");
    library.write("op_host/arch35/fill_tiling.cpp", &format!("{theirs}\nint Helper() {{ return absent; }}"));
    library.run("").refused(&["arch35/fill_tiling.cpp may define it", "absent"]);
    library.write("op_host/arch35/fill_tiling.cpp", &format!("{theirs}\nint Helper() {{ return 35; }}"));
    library.write("op_host/arch35/broken.cpp", "#error for another chip");
    assert_eq!(library.value(), 35.0);
}

#[test]
fn a_file_that_does_not_compile_is_left_out_only_if_nothing_can_need_it() {
    let library = Library::new("AscendC::ONE_BLK_SIZE + string(\"ab\").size()");
    library.write(
        "op_host/later.cpp",
        "#include \"atvoss/util/dag.h\"\nDag dag;\nREGISTER_TILING_TEMPLATE(Fill, Dag, 0);",
    );
    library.write("op_host/fallback.cpp", "#include \"aclnn/absent.h\"");
    assert_eq!(library.value(), 34.0);
    let notes = library.run("").json()["notes"].to_string();
    assert!(notes.contains("later.cpp does not compile") && notes.contains("aclnn/absent.h"), "{notes}");

    library.write(
        "op_host/fill_tiling.cpp",
        &format!("#include \"atvoss/unused.h\"\n{}", TILING.replace("VALUE", "Helper()")),
    );
    library.write("op_host/helper.cpp", "int Helper() { return 1 }");
    library.run("").refused(&["helper.cpp:1", "expected"]);
    library.write("op_host/helper.cpp", "int Helper() { return 1; }");
    assert_eq!(library.value(), 1.0);
    library
        .write("op_host/faster.cpp", "#include <nlohmann/json_absent.hpp>\nREGISTER_TILING_TEMPLATE(Fill, Faster, 0);");
    library.run("").refused(&["faster.cpp:1", "nlohmann-json3-dev"]);
}

#[test]
fn a_sibling_lends_the_tiling_function_that_it_registers() {
    let library = Library::new("1");
    library.write("op_host/fill_tiling.cpp", "// IMPL_OP_OPTILING(Fill) is in the sibling.");
    library.0.write("index/fill_v2/op_host/tiling.cpp", TILING.replace("VALUE", "2"));
    assert_eq!(library.value(), 2.0);
}

#[test]
fn an_input_that_is_read_without_value_depend_is_named() {
    let library = Library::new("*context->GetDynamicInputTensor(0, 0)->GetData<int32_t>()");
    library.run("").refused(&["the tiling function crashed", "`x`", "ValueDepend"]);
    library.write("op_host/fill_def.cpp", &DEFINITION.replace("Input(\"x\")", "Input(\"x\").ValueDepend(REQUIRED)"));
    assert_eq!(library.run("--arg x=i32[8]:6").clean().buffer("y.0")[0], 6.0);
}

#[test]
fn a_list_output_is_as_long_as_infer_shape_makes_it() {
    let library = Library::new("4");
    let by_inputs = library.run("--arg x=[i32[3],i32[5],i32[8]] --print y.1 --print y.2");
    assert_eq!((by_inputs.status, by_inputs.kinds()), (1, vec!["unwritten-output".to_owned()]));
    assert_eq!(["y.0", "y.1", "y.2"].map(|name| by_inputs.buffer(name)), [vec![0.0; 3], vec![0.0; 5], vec![4.0; 8]]);
    assert_eq!(library.run("--attr parts=5 --print y.4 --allow unwritten-output").clean().buffer("y.4"), [4.0; 8]);
    library.run("--attr parts=-1").refused(&["`y`", "several lengths"]);
}

#[test]
fn the_projects_own_options_are_followed_and_stay_with_its_image() {
    let library = Library::new("1");
    assert_eq!(library.value(), 1.0);
    let config = "scripts/kernel/binary_config/ascendc_config.json";
    library.0.write(config, r#"[{"name": "Fill", "compute_units": ["ascend910b"], "auto_sync": false}]"#);
    let unsynced = library.run("");
    assert_eq!(unsynced.kinds(), ["pipe-race"]);
    assert!(unsynced.json()["notes"].to_string().contains("turns automatic sync off"));
    library.run("--auto-sync").clean();
    library.run("--product a3").clean();

    let image = library.0.path("fill.aic");
    assert_eq!(aicsim_with("cc", &[&library.0.path("index/fill"), "-o", &image]).status, 0);
    let line = "run --json --arg x=null --arg y=[i32[8]] --arg tiling=i32[1]";
    assert_eq!(aicsim_with(line, &[&image]).kinds(), ["pipe-race"]);

    library.0.write(config, "[{");
    library.run("").refused(&["ascendc_config.json", "line 1"]);
}

#[test]
fn an_attribute_of_each_kind_has_its_default() {
    let declared = r#"Attr("parts").AttrType(OPTIONAL).Int(0);
        Attr("ints").AttrType(OPTIONAL).ListInt({7, 8, 1});
        Attr("floats").AttrType(OPTIONAL).ListFloat({9, 2});
        Attr("flags").AttrType(OPTIONAL).ListBool({false, true, true});
        Attr("rows").AttrType(OPTIONAL).ListListInt({{9}, {9, 4}});
        Attr("word").AttrType(OPTIONAL).String("a5");
        Attr("factor").AttrType(OPTIONAL).Float(6);
        Attr("flag").AttrType(OPTIONAL).Bool(true);"#;
    let digits = r#"[attrs = context->GetAttrs()] {
        const auto last = [](auto* list) { return list->GetData()[list->GetSize() - 1]; };
        const auto* row = static_cast<const gert::TypedContinuousVector<int64_t>*>(attrs->GetListListInt(4)->Get(1));
        const double digits[] = {double(last(attrs->GetListInt(1))), last(attrs->GetListFloat(2)),
            3.0 * last(attrs->GetAttrPointer<gert::TypedContinuousVector<bool>>(3)), double(last(row)),
            atof(attrs->GetStr(5) + 1), *attrs->GetFloat(6), 7.0 * *attrs->GetBool(7)};
        return std::accumulate(digits, digits + 7, 0, [](int sum, int digit) { return 10 * sum + digit; });
    }()"#;
    let library = Library::new(digits);
    library.write("op_host/fill_def.cpp", &DEFINITION.replace(r#"Attr("parts").AttrType(OPTIONAL).Int(0);"#, declared));
    assert_eq!(library.value(), 1_234_567.0);
}
