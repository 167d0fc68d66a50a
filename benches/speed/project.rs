//! Writes an engine-like project, in its usual size and with each dimension ten times larger.

use std::fs;
use std::path::Path;

use anyhow::Result;

#[derive(Clone, Copy)]
pub struct Size {
    resources: usize,
    functions: usize,
    includes: usize,
    shaders: usize,
}

const USUAL: Size = Size { resources: 200, functions: 500, includes: 20, shaders: 50 };

pub const SIZES: [(&str, Size); 5] = [
    ("usual size", USUAL),
    ("10 times the resources", Size { resources: 10 * USUAL.resources, ..USUAL }),
    ("10 times the functions", Size { functions: 10 * USUAL.functions, ..USUAL }),
    ("10 times the includes", Size { includes: 10 * USUAL.includes, ..USUAL }),
    ("10 times the shaders", Size { shaders: 10 * USUAL.shaders, ..USUAL }),
];

pub const FIRST_SHADER: &str = "shader0.hlsl";
/// Its functions call no others.
pub const DEEPEST_HEADER: &str = "part0.hlsli";

/// Each shader reaches every function and uses every resource.
pub fn write(folder: &Path, Size { resources, functions, includes, shaders }: Size) -> Result<()> {
    let mut common = format!(
        "#pragma once\n#define TEXTURE(name, slot) Texture2D name : register(t##slot)\n\
         #define SIGNATURE \"CBV(b0), StaticSampler(s0), DescriptorTable(SRV(t0, numDescriptors = {resources}))\"\n\
         cbuffer Frame : register(b0) {{ float4 tint; uint mode; }};\nSamplerState wrap : register(s0);\n"
    );
    common.extend((0..resources).map(|index| format!("TEXTURE(texture{index}, {index});\n")));
    fs::write(folder.join("common.hlsli"), common)?;

    // The functions call each other as a binary tree, with callees in earlier headers.
    let function = |index: usize| {
        let callees =
            [2 * index + 1, 2 * index + 2].into_iter().filter(|callee| *callee < functions);
        let calls: String =
            callees.map(|callee| format!("    color += layer{callee}(uv * 2);\n")).collect();
        let samples: String = (index % resources..resources)
            .step_by(functions)
            .map(|texture| format!(" + texture{texture}.Sample(wrap, uv)"))
            .collect();
        format!(
            "float4 layer{index}(float2 uv)\n{{\n    float4 color = tint{samples};\n    if (mode == {index})\n        color.rgb = saturate(color.bgr * 0.5);\n{calls}    return color;\n}}\n"
        )
    };
    for header in 0..includes {
        let own = (0..functions)
            .rev()
            .filter(|index| (functions - 1 - index) * includes / functions == header);
        fs::write(
            folder.join(format!("part{header}.hlsli")),
            format!("#include \"common.hlsli\"\n{}", own.map(function).collect::<String>()),
        )?;
    }
    let all: String =
        (0..includes).map(|header| format!("#include \"part{header}.hlsli\"\n")).collect();
    for shader in 0..shaders {
        let main = format!(
            "[RootSignature(SIGNATURE)]\nfloat4 main(float2 uv : UV) : SV_Target\n{{\n    return layer0(uv) * {shader}.5;\n}}\n"
        );
        fs::write(folder.join(format!("shader{shader}.hlsl")), all.clone() + &main)?;
    }
    Ok(())
}
