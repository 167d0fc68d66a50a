//! The files that a history plays with, and the lines that each may hold.

use crate::support::{MAIN, USES_BOTH};

pub struct World {
    pub files: &'static [(&'static str, Form)],
    pub configurations: &'static [&'static str],
    /// The caches that must be hit, as the log names them.
    pub caches: &'static [&'static str],
    /// The rules that must be seen, so that the history is known to reach them.
    pub rules: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum Form {
    /// `#pragma once`, and then any of these lines.
    Loose(&'static [&'static str]),
    /// For each line, its alternatives. None may be longer than one line.
    Fixed(&'static [&'static [&'static str]]),
}

pub const SHADERS: World = World {
    files: &[
        ("a.hlsl", Form::Loose(&LINES)),
        ("b.hlsl", Form::Loose(&LINES)),
        ("sub/c.hlsl", Form::Loose(&LINES)),
        ("part.hlsl", Form::Loose(&LINES)),
        ("x.hlsli", Form::Loose(&LINES)),
        ("sub/x.hlsli", Form::Loose(&LINES)),
        ("inc/y.hlsli", Form::Loose(&LINES)),
    ],
    configurations: &CONFIGURATIONS,
    caches: &["data flow"],
    rules: &["register-syntax", "source-include"],
};

pub const PROGRAM: World = World {
    files: &[
        ("lit.hlsl", LIT),
        ("frame.hlsli", FRAME),
        ("app.cpp", APP),
        ("app.h", APP_HEADER),
        ("other.cpp", OTHER),
        ("app.vcxproj", PROJECT),
    ],
    configurations: &[
        "",
        "args = ['-DEXTRA']",
        "exclude = ['app.h', 'other.cpp']\nrules.rootsig-unbound = 'hint'",
        "[[build]]\nfiles = ['lit.hlsl']\nargs = ['-T', 'ps_6_0', '-E', 'shade', '-DSLOT=t{0,3}']",
    ],
    caches: &["data flow", "host code", "host data", "build"],
    rules: &["rootsig-unbound", "layout-offset", "register-overlap"],
};

/// Shaders that always compile, so that what is kept of functions and headers gets used.
pub const LIBRARY: World = World {
    files: &[
        ("one.hlsl", CALLER),
        ("two.hlsl", CALLER),
        ("light.hlsli", LIGHT),
        ("base.hlsli", BASE),
    ],
    configurations: &[
        "",
        "args = ['-DFOG=1']",
        "[[shader]]\nfiles = ['one.hlsl']\nargs = ['-spirv']",
    ],
    caches: &["data flow", "function", "caller", "digests", "header", "build"],
    rules: &["register-overlap", "register-shared", "index-nonuniform"],
};

const CALLER: Form = Form::Fixed(&[
    &["#define SCALE 1\n", "#define SCALE 0\n", "#define  SCALE  1\n"],
    &["#include \"light.hlsli\"\n"],
    &["float4 main(float4 at : SV_Position) : SV_Target {\n"],
    &["    Light light = { 1, true };\n", "    Light light = { at.x, false };\n"],
    &["    return shade(light);\n", "    return shade(light) + pick(at.y);\n", "    return 0;\n"],
    &["}\n"],
]);

const LIGHT: Form = Form::Fixed(&[
    &["#include \"base.hlsli\"\n"],
    &["struct Light { float power; bool casts; };\n", "struct Light { uint power, casts; };\n"],
    &["float4 shade(Light light) {\n"],
    &["    float4 sum = albedo.Load(0) * light.power;\n", "    float4 sum = light.power;\n"],
    &["    if (light.casts) sum += shadow();\n", "    sum += shadow() * SCALE;\n"],
    &["    return sum;\n"],
    &["}\n"],
]);

const BASE: Form = Form::Fixed(&[
    &["Texture2D albedo : register(t0);\n"],
    &["Texture2D depth : register(t0);\n", "Texture2D depth : register(t1);\n"],
    &["Texture2D pages[] : register(t8);\n"],
    // A header is kept only if it is long enough.
    &["static const float WEIGHTS[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, \
       1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0 };\n"],
    &[
        "float weight() { return WEIGHTS[1]; }\n",
        "float weight() { return WEIGHTS[0]; }\n",
        "float weight() { return WEIGHTS[2 - 1]; }\n",
    ],
    &[
        "float spare() { return 1; }\n",
        "float spare() { return 1 + 1; } // not called\n",
        "float spare() { precise float one = 1; return one; }\n",
    ],
    &["#if FOG\n", "#if SCALE\n", "#if 1\n"],
    &["float4 shadow() { return depth.Load(0) * weight(); }\n"],
    &["#else\n"],
    &["float4 shadow() { return 1; }\n", "float4 shadow() { return depth.Load(1); }\n"],
    &["#endif\n"],
    &[
        "uint page(uint at) { return at; }\n",
        "uint page(uint at) { return WaveReadLaneFirst(at); }\n",
    ],
    &["float4 pick(uint at) { return pages[page(at)].Load(0); }\n"],
]);

const LINES: [&str; 18] = [
    "#include \"x.hlsli\"\n",
    "#include \"Y.hlsli\"\n",
    "#include \"part.hlsl\"\n",
    "#define SLOT t0\n",
    "#undef SLOT\n",
    "Texture2D a : register(t0);\n",
    "Texture2D a;\n",
    "Texture2D b : register(t0); // 😀\n",
    "Texture2D b : register(SLOT);\n",
    "Texture2D c[2] : register(x0);\n",
    "// hlsl-bindings: allow(register-syntax)\n",
    "[RootSignature(\"DescriptorTable(SRV(t0))\")]\n",
    "float4 vertex() : SV_Position { return a.Load(0); }\n",
    "struct {\n",
    "Texture2D own : register(OWN_SLOT);\n",
    "#include HEADER\n",
    USES_BOTH,
    MAIN,
];

const CONFIGURATIONS: [&str; 6] = [
    "",
    "args = ['-Iinc', '-DSLOT=t1']",
    "exclude = ['sub']\nrules.register-syntax = 'warning'",
    "[[variant]]\nname = 'd3d'\n[[variant]]\nname = 'vulkan'\nargs = ['-spirv', '-DSLOT=t0']",
    "[[variant]]\nname = 'one'\nargs = ['-DOWN_SLOT=t9', '-DHEADER=\"x.hlsli\"']
     [[variant]]\nname = 'vulkan'\nargs = ['-spirv', '-DOWN_SLOT=t8', '-DHEADER=\"part.hlsl\"']
     [[variant]]\nname = 'three'\nargs = ['-DOWN_SLOT=x9', '-DHEADER=\"Y.hlsli\"']",
    "[[shader]]\nfiles = ['?.hlsl']\nroot-signature = 'DescriptorTable(SRV(t0))'",
];

const LIT: Form = Form::Fixed(&[
    &["#include \"frame.hlsli\"\n"],
    &["Texture2D a : register(t0);\n", "Texture2D a : register(t1);\n", "Texture2D a;\n"],
    &[
        "Texture2D b : register(t1);\n",
        "Texture2D b : register(t2);\n",
        "Texture2D b : register(SLOT);\n",
    ],
    &["float4 shade() : SV_Target {\n"],
    &["    float4 sum = tint * size.x;\n", "    float4 sum = size.x;\n"],
    &["    return sum + a.Load(0) + b.Load(0);\n", "    return sum + b.Load(0);\n"],
    &["}\n"],
]);

const FRAME: Form = Form::Fixed(&[
    &["cbuffer Frame : register(b0) {\n", "cbuffer Frame : register(b1) {\n"],
    &["    float2 size;\n", "    float4 size;\n"],
    &["    float4 tint;\n", "    /* moved */ float4 tint;\n", "  float4 tint; // moved\n"],
    &["};\n"],
]);

const APP_HEADER: Form = Form::Fixed(&[
    &["#pragma once\n"],
    &["const int TEXTURES = 2;\n", "const int TEXTURES = 1;\n", "const int TEXTURES = 4;\n"],
    &["struct Frame {\n", "struct Frame { // hlsl-bindings: mirrors(none)\n", "\tstruct Frame {\n"],
    &["    XMFLOAT2 size;\n", "    XMFLOAT4 size;\n"],
    &["    XMFLOAT4 tint;\n"],
    &["};\n"],
]);

const APP: Form = Form::Fixed(&[
    &["#include \"app.h\"\n"],
    &["void start(ID3D12Device* device) {\n"],
    &["    CD3DX12_DESCRIPTOR_RANGE textures(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, TEXTURES, 0);\n"],
    &["    CD3DX12_ROOT_PARAMETER all[2];\n"],
    &["    all[0].InitAsDescriptorTable(1, &textures);\n"],
    &[
        "    all[1].InitAsConstantBufferView(0); upload(sizeof(Frame));\n",
        "    all[1].InitAsConstantBufferView(1); upload(sizeof(Frame));\n",
        "    all[1].InitAsConstantBufferView(unknown());\n",
    ],
    &["    CD3DX12_ROOT_SIGNATURE_DESC description(2, all);\n"],
    &["    ID3DBlob *blob, *pixel; ID3D12RootSignature* signature; ID3D12PipelineState* state;\n"],
    &[
        "    D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr);\n",
    ],
    &[
        "    device->CreateRootSignature(0, blob->GetBufferPointer(), 0, IID_PPV_ARGS(&signature));\n",
    ],
    &[
        "    D3DCompileFromFile(L\"lit.hlsl\", nullptr, nullptr, \"shade\", \"ps_5_1\", 0, 0, &pixel, nullptr);\n",
        "    D3DReadFileToBlob(L\"lit.cso\", &pixel);\n",
    ],
    &["    D3D12_GRAPHICS_PIPELINE_STATE_DESC pipeline = {};\n"],
    &["    pipeline.pRootSignature = signature; pipeline.PS = CD3DX12_SHADER_BYTECODE(pixel);\n"],
    &["    device->CreateGraphicsPipelineState(&pipeline, IID_PPV_ARGS(&state));\n"],
    &["}\n"],
]);

const OTHER: Form = Form::Fixed(&[&[
    "void idle() {}\n",
    "void blur() { ID3DBlob* code; D3DCompileFromFile(L\"lit.hlsl\", nullptr, nullptr, \"shade\", \"ps_5_0\", 0, 0, &code, nullptr); }\n",
]]);

const PROJECT: Form = Form::Fixed(&[
    &["<Project><ItemGroup>\n"],
    &["<FxCompile Include=\"lit.hlsl\" ShaderType=\"Pixel\" EntryPointName=\"shade\"\n"],
    &["  ShaderModel=\"6.0\"\n", "  ShaderModel=\"5.1\"\n"],
    &["  PreprocessorDefinitions=\"SLOT=t0\" />\n", "  PreprocessorDefinitions=\"SLOT=t3\" />\n"],
    &["</ItemGroup></Project>\n"],
]);
