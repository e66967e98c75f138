//! Traces as runs, and what they expect of them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use sim_core::input::unknown;
use sim_core::product::Product;
use sim_isa::image::Image;
use sim_isa::trace::{Observed, Trace};

use crate::argument::Argument;
use crate::data::{Contents, Fill, Scalar, Shape, Value};
use crate::description::{Description, LaunchSpec, place_product};
use crate::findings::Findings;
use crate::variables::Blocks;
use sim_core::report::Kind;

const POLICY: &str = "dcache.policy";

/// The run that the trace `text`, read from `path`, asks for.
pub(crate) fn describe(path: &Path, text: &str) -> Result<Description> {
    let trace = Trace::parse(&path.display().to_string(), text)?;
    let kinds = Vec::from_iter(Kind::all().map(Kind::name));
    for (kind, line) in trace.findings.iter().flatten() {
        ensure!(kinds.contains(&&**kind), "{}:{line}: {}", path.display(), unknown("kind of finding", kind, &kinds));
    }
    let mut description = Description::new(path);
    description.product = trace.product.clone().map(|name| place_product(name, path.parent().unwrap_or(path)));
    description.overrides.extend(trace.policy.clone().map(|name| (POLICY.to_owned(), name)));
    description.options.exit_flush = trace.exit_flush.unwrap_or(description.options.exit_flush);
    description.options.auto_sync = trace.auto_sync.unwrap_or(description.options.auto_sync);
    description.launches = specs(&trace).collect();
    for (index, buffer) in trace.buffers().iter().enumerate() {
        let shape = Shape::new(buffer.element, vec![buffer.length() as u64])?;
        let numbers = Scalar::Element(buffer.element).read_all(&buffer.bytes).collect();
        let (text, value) = (shape.to_string(), Value::Buffer(shape, Contents::Generated(Fill::Listed(numbers))));
        description.arguments.insert(buffer.name.clone(), Argument { text, value });
        if trace.observed.is_empty() || trace.observed.iter().any(|observed| observed.buffer == index) {
            description.outputs.print.push(buffer.name.clone());
        }
    }
    description.trace = Some(Arc::new(trace));
    Ok(description)
}

fn specs(trace: &Trace) -> impl Iterator<Item = LaunchSpec> {
    let spec = |(launch, blocks)| LaunchSpec {
        kernel: Some(Trace::kernel_name(launch)),
        blocks: Some(Blocks::Count(blocks)),
        ..LaunchSpec::default()
    };
    trace.blocks().into_iter().enumerate().map(spec)
}

/// The image of `trace`, unless the user has changed what only the trace can say.
pub(crate) fn image(trace: &Trace, description: &Description, product: &Product) -> Result<Image> {
    let name = description.build.source.display();
    ensure!(description.build.defines.is_empty(), "{name} is a trace, so it cannot be given macros");
    for (given, own) in description.launches.iter().zip(specs(trace)) {
        ensure!(given.kernel == own.kernel, "{name} is a trace, so it has no kernel to choose");
        ensure!(given.blocks == own.blocks, "{name} is a trace, so its lists of operations give the block count");
    }
    for buffer in trace.buffers() {
        let alike =
            |shape: &Shape| (shape.element(), shape.bytes()) == (Some(buffer.element), buffer.bytes.len() as u64);
        let Argument { text, value } = &description.arguments[&buffer.name];
        let (declared, length) = (buffer.element.name(), buffer.length());
        ensure!(
            matches!(value, Value::Buffer(shape, _) if alike(shape)),
            "{name} declares `{}` as {declared}[{length}], so it cannot be `{text}`",
            buffer.name
        );
    }
    Ok(trace.assemble(product.vector_kind())?)
}

impl Description {
    /// If this is a trace, the ways in which its results differ from those that it lists.
    ///
    /// Each of `states` holds the final bytes of the printed buffers. If they are `exhaustive`, none may be missing.
    pub(crate) fn discrepancies<'a>(
        &self,
        findings: &Findings,
        states: impl IntoIterator<Item = Vec<&'a [u8]>>,
        exhaustive: bool,
    ) -> Vec<String> {
        let Some(trace) = &self.trace else { return Vec::new() };
        // Its lists say nothing of another design of DCache.
        let chosen = self.overrides.iter().rfind(|(path, _)| path.eq_ignore_ascii_case(POLICY));
        if chosen.is_some_and(|(_, name)| !name.trim().eq_ignore_ascii_case(trace.policy.as_deref().unwrap_or("line")))
        {
            return Vec::new();
        }
        let mut discrepancies = Vec::new();
        if let Some(listed) = trace.findings.as_ref().filter(|_| self.options.checks) {
            let listed: BTreeSet<&str> = listed.iter().map(|(kind, _)| kind.as_str()).collect();
            let found: BTreeSet<&str> =
                findings.iter().chain(findings.allowed()).map(|finding| finding.kind.name()).collect();
            discrepancies.extend(found.difference(&listed).map(|kind| format!("does not list the finding `{kind}`")));
            discrepancies.extend(listed.difference(&found).map(|kind| format!("lists `{kind}`, which was not found")));
        }
        if !trace.outcomes.is_empty() && !self.options.timing_only {
            let printed = &self.outputs.print;
            let place =
                |buffer: usize| printed.iter().take_while(|name| **name != trace.buffers()[buffer].name).count();
            let reached: BTreeSet<_> = states.into_iter().map(|state| trace.outcome(|it| state[place(it)])).collect();
            let listed: BTreeSet<_> = trace.outcomes.iter().cloned().collect();
            let unlisted =
                reached.difference(&listed).map(|it| format!("does not list the outcome {}", show(trace, it)));
            let unreached = listed.difference(&reached).filter(|_| exhaustive);
            discrepancies
                .extend(unlisted.chain(unreached.map(|it| format!("lists {}, which cannot happen", show(trace, it)))));
        }
        let name = self.build.source.display();
        discrepancies.into_iter().map(|discrepancy| format!("{name} {discrepancy}")).collect()
    }
}

fn show(trace: &Trace, outcome: &[u64]) -> String {
    let number = |(&Observed { buffer, .. }, bits): (&Observed, &u64)| {
        let element = trace.buffers()[buffer].element;
        Scalar::Element(element).read(&bits.to_le_bytes()[..element.bytes()]).to_string()
    };
    format!("[{}]", trace.observed.iter().zip(outcome).map(number).collect::<Vec<_>>().join(", "))
}
