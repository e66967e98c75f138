//! Writes the C++ intrinsics, one function per row of the table.

use crate::address::{L2_BYPASS_MARK, LOCAL_WINDOW_BITS, TENSOR_MARK};
use crate::encoding::{Entry, Field, Kind, OPERAND_REGISTERS, Packer, Role, encode};
use crate::scalar::ProbeKind;
use crate::{ElementType, Memory};

pub(super) fn header(entries: impl Iterator<Item = &'static Entry>) -> String {
    let stubs: String = entries.map(stub).collect();
    format!("// Generated from the instruction table.\n#pragma once\n#include <stdint.h>\n\n{}{stubs}", constants())
}

fn constants() -> String {
    let elements: Vec<_> = ElementType::ALL.iter().map(|element| format!("{element:?}")).collect();
    let memories: Vec<_> = Memory::LOCAL.iter().chain([&Memory::Gm]).map(|memory| format!("{memory:?}")).collect();
    let probes: Vec<_> = ProbeKind::ALL.iter().map(|kind| format!("{kind:?}")).collect();
    format!(
        "namespace aicsim {{\n\
         enum class ElementType : uint8_t {{ {} }};\n\
         enum class Memory : uint8_t {{ {} }};\n\
         enum class Probe : uint8_t {{ {} }};\n\
         constexpr uint64_t TENSOR_MARK = {TENSOR_MARK:#x};\n\
         constexpr uint64_t L2_BYPASS_MARK = {L2_BYPASS_MARK:#x};\n\
         constexpr uint32_t LOCAL_WINDOW_BITS = {LOCAL_WINDOW_BITS};\n\
         }}\n\n\
         #include \"aicsim/operands.h\"\n",
        elements.join(", "),
        memories.join(", "),
        probes.join(", ")
    )
}

fn stub(entry: &Entry) -> String {
    let returns = matches!(entry.role, Role::Fetch | Role::Query);
    let parameters: Vec<_> = entry.fields.iter().map(parameter).collect();
    let mut text = format!(
        "\n{}AICSIM_INTRINSIC {} {}({})\n{{\n",
        template_line(entry.fields),
        if returns { "int64_t" } else { "void" },
        entry.name,
        parameters.join(", ")
    );
    let mut inputs = Vec::new();
    for (contents, register) in register_contents(entry.fields).iter().zip(OPERAND_REGISTERS) {
        text += &format!("    register uint64_t in{register} asm(\"x{register}\") = {};\n", contents.join(" | "));
        inputs.push(format!("\"r\"(in{register})"));
    }
    if returns {
        text += &format!("    register int64_t result asm(\"x{}\");\n", OPERAND_REGISTERS[0]);
    }
    text += &format!(
        "    asm {}(\".insn 4, {:#x}\" : {} : {} : {});\n",
        if entry.role == Role::Query { "" } else { "volatile" },
        encode(entry.number),
        if returns { "\"=r\"(result)" } else { "" },
        inputs.join(", "),
        if matches!(entry.role, Role::Sync | Role::Fetch) { "\"memory\"" } else { "" }
    );
    text + if returns { "    return result;\n}\n" } else { "}\n" }
}

fn template_line(fields: &[Field]) -> String {
    let mut names = Vec::new();
    for field in fields {
        if let Kind::Typed(_, name) = field.kind
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    let declared: Vec<_> = names.iter().map(|name| format!("typename {name}")).collect();
    if declared.is_empty() { String::new() } else { format!("template <{}>\n", declared.join(", ")) }
}

fn parameter(Field { name, kind }: &Field) -> String {
    match kind {
        Kind::Untyped(_) => format!("const volatile void* {name}"),
        Kind::Typed(_, element) => format!("const volatile {element}* {name}"),
        Kind::Value(element) => format!("aicsim::Exactly<{element}> {name}"),
        Kind::Bits(_, cxx) => format!("{cxx} {name}"),
    }
}

/// For each register, the C++ terms that are or-ed into it.
fn register_contents(fields: &[Field]) -> Vec<Vec<String>> {
    let mut registers: Vec<Vec<String>> = Vec::new();
    let mut packer = Packer::default();
    for Field { name, kind } in fields {
        let terms = match kind {
            Kind::Untyped(_) | Kind::Bits(64, _) => vec![format!("uint64_t({name})")],
            Kind::Typed(_, element) => {
                vec![format!("uint64_t({name})"), format!("uint64_t(aicsim::ELEMENT_TYPE_OF<{element}>)")]
            }
            Kind::Value(_) => vec![format!("aicsim::BitsOf({name})")],
            Kind::Bits(width, _) => vec![format!("(uint64_t({name}) & {:#x})", (1u64 << width) - 1)],
        };
        for (term, width) in terms.into_iter().zip(kind.widths()) {
            let slot = packer.place(width);
            registers.resize(registers.len().max(slot.register + 1), Vec::new());
            registers[slot.register].push(if slot.shift == 0 { term } else { format!("{term} << {}", slot.shift) });
        }
    }
    registers
}
