//! From the tensors and attributes of a call to what its kernel is compiled and launched with.

use std::collections::BTreeMap;

use serde::Deserialize;
use sim_core::product::Product;
use sim_isa::ElementType;

use super::definition::{Definition, Registration, Registry};
use super::planner::{Planner, Slot, put_text};
use super::program::Program;
use super::project::plain_name;
use super::{OperatorError, Port, Project, TilingStructs};
use crate::Error;

/// Kernels read a whole default struct even where the host wrote a shorter one, so the buffer has room to spare.
const TILING_BUFFER_UNIT: usize = 4096;

/// An operator whose host code has been built.
pub struct Operator {
    program: Program,
    /// `None` if the host code only declares tiling structs.
    definition: Option<Definition>,
    structs: Vec<Registration>,
    kernel_name: String,
}

/// A tensor as the host code sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    /// The type of its elements.
    pub element: ElementType,
    /// Its dimensions.
    pub shape: Vec<u64>,
    /// Its bytes if its port [needs them](Port::needs_values); otherwise empty.
    pub values: Vec<u8>,
}

/// What an operator is called with.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// By the names of their ports. Outputs and optional inputs may be left out.
    pub tensors: BTreeMap<String, Vec<Tensor>>,
    /// Values as they are typed, such as `2.5` or `[0, 1]`.
    pub attributes: BTreeMap<String, String>,
}

/// A call with its outputs and types settled.
pub struct Plan {
    /// The outputs that the call left out.
    pub inferred: BTreeMap<String, Tensor>,
    /// The names and values of the `DTYPE_`, `ORIG_DTYPE_` and `FORMAT_` macros.
    pub macros: Vec<(String, String)>,
    request: Vec<u8>,
}

/// What a tiling function decided.
#[derive(Clone, Debug, Deserialize)]
pub struct Tiling {
    /// The contents of the tiling buffer.
    pub data: Vec<u8>,
    /// The block count.
    pub blocks: u32,
    /// The tiling key.
    pub key: u64,
    /// The size of the workspace, its system part included.
    pub workspace_bytes: u64,
}

impl Operator {
    /// Builds the host code, and runs it to learn what it declares. `on_message` gets what it prints.
    pub fn load(
        project: &Project,
        product: &Product,
        defines: &[String],
        on_message: &dyn Fn(&str),
    ) -> Result<Self, Error> {
        let program = Program::build(project, product, defines)?;
        let mut chip = Vec::new();
        put_text(&mut chip, product.soc.as_bytes());
        let Registry { mut operators, structs } = program.ask("describe", &chip, on_message)?;
        let kernel_name = plain_name(&project.kernel);
        if operators.len() > 1 {
            let names = operators.iter().map(|operator| operator.name.clone()).collect();
            operators.retain(|operator| kernel_name.starts_with(&plain_name(&operator.name)));
            operators.sort_by_key(|operator| operator.name.len());
            if operators.is_empty() {
                let kernel = project.kernel.display().to_string();
                return Err(OperatorError::SeveralOperators { kernel, operators: names }.into());
            }
        }
        Ok(Self { program, definition: operators.pop(), structs, kernel_name })
    }

    /// Its inputs and its outputs, in the order of the kernel's parameters; `None` if the host code defines no operator.
    pub fn ports(&self) -> Option<(&[Port], &[Port])> {
        self.definition.as_ref().map(|definition| (&*definition.inputs, &*definition.outputs))
    }

    /// Checks `call` against the definition, and infers the outputs that it leaves out.
    pub fn plan(&self, call: &Call, on_message: &dyn Fn(&str)) -> Result<Plan, Error> {
        let definition = self.definition()?;
        let mut planner = Planner::new(definition, call)?;
        let open = planner.open_outputs()?;
        let mut inferred = BTreeMap::new();
        if !open.is_empty() {
            let answers = self.program.ask("infer", &planner.request()?, on_message);
            let answers: Vec<Slot> =
                answers.map_err(|cause| OperatorError::Inference { cause: cause.into(), name: open[0].to_owned() })?;
            for (port, answer) in planner.output_ports().into_iter().zip(answers) {
                if open.contains(&&*port.name) {
                    inferred.insert(port.name.clone(), planner.settle(port, answer)?);
                }
            }
        }
        Ok(Plan { inferred, macros: planner.macros(), request: planner.request()? })
    }

    /// The [macros](Plan::macros) of the first combination of types that it declares.
    pub fn first_macros(&self) -> Vec<(String, String)> {
        let ports = self.definition.iter().flat_map(Definition::ports);
        ports.flat_map(|port| port.macros(0, None)).collect()
    }

    /// Runs the tiling function.
    pub fn tile(&self, plan: &Plan, on_message: &dyn Fn(&str)) -> Result<Tiling, Error> {
        let definition = self.definition()?;
        if !definition.has_tiling {
            return Err(OperatorError::NoTiling(definition.name.clone()).into());
        }
        let mut tiling: Tiling = self.program.ask("tile", &plan.request, on_message)?;
        if tiling.blocks == 0 {
            return Err(OperatorError::NoBlocks.into());
        }
        let longest = self.structs.iter().map(|registered| registered.record.bytes).fold(tiling.data.len(), usize::max);
        tiling.data.resize(longest.max(1).next_multiple_of(TILING_BUFFER_UNIT), 0);
        Ok(tiling)
    }

    /// The tiling structs that its kernel needs for tiling key `key`.
    pub fn tiling_structs(&self, key: u64) -> TilingStructs {
        let mut definitions = Vec::new();
        self.structs.iter().for_each(|registered| registered.record.define(&mut definitions));
        let name = self.definition.as_ref().map_or(self.kernel_name.clone(), |definition| plain_name(&definition.name));
        let owned_by = |owner: &str| self.structs.iter().find(|registered| plain_name(&registered.owner) == owner);
        let only = self.structs.first().filter(|_| self.structs.len() == 1);
        let default = owned_by(&format!("{name}{key}")).or(owned_by(&name)).or(only);
        TilingStructs { definitions, default: default.map(|registered| registered.record.name.clone()) }
    }

    fn definition(&self) -> Result<&Definition, OperatorError> {
        self.definition.as_ref().ok_or(OperatorError::NoOperator)
    }
}
