//! What an image holds.

use sim_isa::address::CODE_BASE;
use sim_isa::image::{Image, Layout, Program, TaskType};
use sim_isa::scalar::disassemble;

use super::style::{FAINT, STRONG, core_kind, paint};

/// Each kernel with its parameters and the cores that it runs on.
pub fn kernels(image: &Image) -> String {
    let lines = image.kernels.iter().map(|kernel| {
        let parameters = kernel.parameters.iter().map(|it| format!("{}: {}", it.name, type_name(&it.layout)));
        let cores = match kernel.task {
            TaskType::Single(kind) => format!("one {} core", core_kind(kind)),
            TaskType::Mixed { cubes, vectors } => format!("{cubes} cube + {vectors} vector cores"),
        };
        format!("{}({}) on {cores} a block\n", paint(STRONG, &kernel.name), parameters.collect::<Vec<_>>().join(", "))
    });
    lines.collect()
}

fn type_name(layout: &Layout) -> String {
    match layout {
        Layout::Number(element) => element.name().to_owned(),
        Layout::Double => "f64".to_owned(),
        Layout::Pointer(pointee) => format!("{}*", pointee.as_deref().map_or("void".to_owned(), type_name)),
        Layout::Array(element, length) => format!("{}[{length}]", type_name(element)),
        Layout::Struct { name, .. } => name.clone(),
    }
}

/// Every instruction, under the line of the user's code that it came from.
pub fn disassembly(image: &Image) -> String {
    image.programs.iter().map(|program| listing(image, program)).collect::<Vec<_>>().join("\n")
}

fn listing(image: &Image, program: &Program) -> String {
    let mut text = format!("{}\n", paint(STRONG, format!("{} core", core_kind(program.kind))));
    let mut shown = None;
    for (&word, pc) in program.code.iter().zip((CODE_BASE as u32..).step_by(4)) {
        for kernel in image.kernels.iter().filter(|kernel| kernel.entries.contains(&(program.kind, pc))) {
            text += &format!("\n{}:\n", paint(STRONG, &kernel.name));
        }
        let frames = program.frames(pc);
        let frame = frames.iter().find(|frame| !frame.in_library).or(frames.last()).filter(|frame| frame.line > 0);
        if let Some(position) = frame.map(|frame| format!("; {}:{} in {}", frame.file, frame.line, frame.function))
            && shown.as_ref() != Some(&position)
        {
            text += &format!("{}\n", paint(FAINT, &position));
            shown = Some(position);
        }
        text += &format!("  {pc:08x}  {word:08x}  {}\n", disassemble(word, pc));
    }
    text
}
