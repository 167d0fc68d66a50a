//! Writes an export as a module for Rust 1.77 and later, which `include!` can take too.

use super::model::{Entry, Module};
use super::structs::{Element, Field, Struct};
use crate::data::NumberKind;

pub(super) fn render(module: &Module) -> String {
    let Module { source, name, structs, entries } = module;
    let items =
        Vec::from_iter(structs.iter().map(structure).chain(entries.iter().map(entry))).join("\n");
    format!(
        "// Written by `hlsl-bindings export` from {source}. Do not edit.\n\n\
         #[rustfmt::skip]\n#[allow(dead_code, nonstandard_style, clippy::all)]\n\
         pub mod {name} {{\n{items}}}\n"
    )
}

fn field(Field { name, ty, remark, .. }: &Field) -> String {
    let element = match &ty.element {
        Element::Struct(name) => name.clone(),
        Element::Number(number) => match (number.kind, 8 * number.bytes) {
            (NumberKind::Float, bits @ 32..) => format!("f{bits}"),
            (NumberKind::Signed, bits) => format!("i{bits}"),
            (_, bits) => format!("u{bits}"),
        },
    };
    let ty = ty.lengths.iter().rev().fold(element, |inner, length| format!("[{inner}; {length}]"));
    let remark = remark.as_ref().map(|it| format!(" // {it}")).unwrap_or_default();
    format!("        pub {name}: {ty},{remark}\n")
}

fn structure(Struct { name, fields, size, packing, .. }: &Struct) -> String {
    let packing = packing.map(|it| format!(", packed({it})")).unwrap_or_default();
    let body = String::from_iter(fields.iter().map(field));
    let mut text = format!(
        "    #[repr(C{packing})]\n    #[derive(Clone, Copy, Debug)]\n    pub struct {name} {{\n{body}    }}\n"
    );
    for Field { name: field, offset, .. } in fields {
        text += &format!(
            "    const _: () = assert!(::core::mem::offset_of!({name}, {field}) == {offset});\n"
        );
    }
    text + &format!("    const _: () = assert!(::core::mem::size_of::<{name}>() == {size});\n")
}

fn entry(Entry { name, bindings }: &Entry) -> String {
    let lines = bindings.iter().map(|binding| {
        let numbers = binding
            .numbers
            .iter()
            .map(|(name, value)| format!("pub const {}: u32 = {value}; ", name.to_uppercase()));
        format!("        pub mod {} {{ {}}}\n", binding.name, String::from_iter(numbers))
    });
    format!("    pub mod {name} {{\n{}    }}\n", String::from_iter(lines))
}
