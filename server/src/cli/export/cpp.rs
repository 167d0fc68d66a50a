//! Writes an export as a header for C++11 and later.

use super::model::{Entry, Module};
use super::structs::{Element, Field, Struct};
use crate::data::NumberKind;

pub(super) fn render(module: &Module) -> String {
    let Module { source, name, structs, entries } = module;
    let items = String::from_iter(
        structs.iter().map(|it| structure(it, name)).chain(entries.iter().map(entry)),
    );
    format!(
        "// Written by `hlsl-bindings export` from {source}. Do not edit.\n\
         #pragma once\n\n#include <cstddef>\n#include <cstdint>\n\n\
         namespace {name} {{\n{items}\n}} // namespace {name}\n"
    )
}

/// A struct's name is qualified, since a member may have that name too.
fn field(Field { name, ty, remark, .. }: &Field, namespace: &str) -> String {
    let element = match &ty.element {
        Element::Struct(name) => format!("::{namespace}::{name}"),
        Element::Number(number) => match (number.kind, number.bytes) {
            (NumberKind::Float, 4) => "float".to_owned(),
            (NumberKind::Float, 8) => "double".to_owned(),
            (NumberKind::Signed, bytes) => format!("std::int{}_t", 8 * bytes),
            (_, bytes) => format!("std::uint{}_t", 8 * bytes),
        },
    };
    let lengths = String::from_iter(ty.lengths.iter().map(|length| format!("[{length}]")));
    let remark = remark.as_ref().map(|it| format!(" // {it}")).unwrap_or_default();
    format!("    {element} {name}{lengths};{remark}\n")
}

fn structure(Struct { name, fields, size, packing, .. }: &Struct, namespace: &str) -> String {
    let mut text = format!(
        "struct {name} {{\n{}}};\n",
        String::from_iter(fields.iter().map(|it| field(it, namespace)))
    );
    if let Some(packing) = packing {
        text = format!("#pragma pack(push, {packing})\n{text}#pragma pack(pop)\n");
    }
    for Field { name: field, offset, .. } in fields {
        text += &format!(
            "static_assert(offsetof({name}, {field}) == {offset}, \"offset of {field}\");\n"
        );
    }
    format!("\n{text}static_assert(sizeof({name}) == {size}, \"size of {name}\");\n")
}

fn entry(Entry { name, bindings }: &Entry) -> String {
    let lines = bindings.iter().map(|binding| {
        let numbers = Vec::from_iter(
            binding.numbers.iter().map(|(name, value)| format!("{name} = {value}u")),
        );
        format!(
            "namespace {} {{ constexpr std::uint32_t {}; }}\n",
            binding.name,
            numbers.join(", ")
        )
    });
    format!("\nnamespace {name} {{\n{}}} // namespace {name}\n", String::from_iter(lines))
}
