//! Files as people save them give the findings of a clean one, at the same places.

use crate::support::Tree;

const FILES: [(&str, &str); 3] = [
    ("hlsl-bindings.toml", "# café\nargs = ['-DFIRST=t3']\n"),
    (
        "my shaders/décor.hlsli",
        "#pragma once\n// café\n#define SLOT \\\n  FIRST\nTexture2D a : register(SLOT);\n",
    ),
    (
        "my shaders/sky.hlsl",
        "#include <decor.h>
// hlsl-bindings: allow(register-syntax)
Texture2D c : register(x0);
/* café */ Texture2D b : register(t3); // naïve
float4 main() : SV_Target { return a.Load(0) + b.Load(0); }
",
    ),
];

type Save = fn(&str) -> Vec<u8>;

fn utf_16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let findings = |save: Save| {
        let tree = Tree::new(&[]);
        tree.write("my shaders/decor.h", "#include \"décor.hlsli\"");
        FILES.iter().for_each(|(name, text)| tree.write(name, save(text)));
        (tree.check("."), tree.findings("."))
    };
    let clean = findings(|text| text.into());
    assert_eq!(clean.0, ["my shaders/sky.hlsl:4 register-overlap"]);

    let ways: [(&str, Save); 9] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("byte order mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16 LE", |text| utf_16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16 BE", |text| utf_16(text, u16::to_be_bytes)),
        ("Windows-1252", |text| encoding_rs::WINDOWS_1252.encode(text).0.into()),
        ("no-break spaces", |text| {
            if text.contains("args") { text.into() } else { text.replace(' ', "\u{a0}").into() }
        }),
        ("no final newline", |text| text.trim_end().into()),
        ("a final NUL", |text| format!("{text}\0").into()),
    ];
    for (way, save) in ways {
        assert_eq!(findings(save), clean, "{way}");
    }
}

#[test]
fn no_break_spaces_in_host_code_change_nothing() {
    let host = include_str!("../../examples/renderer/renderer.cpp");
    let shader = include_str!("../../examples/renderer/lighting.hlsl");
    let findings =
        |host: &str| Tree::new(&[("renderer.cpp", host), ("lighting.hlsl", shader)]).findings(".");
    let clean = findings(host);
    assert!(!clean.is_empty());
    assert_eq!(findings(&host.replace(' ', "\u{a0}")), clean);
}
