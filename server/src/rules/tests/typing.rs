//! While something is typed, one character at a time, no error comes and goes on other lines.

use super::findings;
use crate::fixture::Fixture;
use crate::rules::{Finding, Severity};

/// What follows the cursor in an editor that closes these of the quotes and brackets.
fn closers(typed: &str, closed: &str) -> String {
    let mut open = Vec::new();
    for character in typed.chars() {
        let closer = [('(', ')'), ('[', ']'), ('{', '}'), ('"', '"')]
            .into_iter()
            .find(|pair| pair.0 == character);
        if open.last() == Some(&character) {
            open.pop();
        } else if closed.contains(character) {
            open.extend(closer.map(|pair| pair.1));
        }
    }
    open.into_iter().rev().collect()
}

/// Types at `$0`, and expects each error on the typed lines unless it `is_due` in that state.
#[track_caller]
fn check_typing(shader: &str, typed: &str, is_due: impl Fn(&str, &Finding) -> bool) {
    let (before, after) = shader.split_once("$0").unwrap();
    let states = (0..=typed.len()).flat_map(|end| {
        ["", "\"", "([{\""].map(|closed| typed[..end].to_owned() + &closers(&typed[..end], closed))
    });
    let mut flickers = Vec::new();
    for state in std::collections::BTreeSet::from_iter(states) {
        let own = before.len()..=before.len() + state.len();
        for finding in findings(&Fixture::parse(&format!("{before}{state}{after}"))) {
            let is_elsewhere = !own.contains(&finding.location.range.start().into());
            if finding.severity == Severity::Error && is_elsewhere && !is_due(&state, &finding) {
                flickers.push(format!(
                    "{state:?}: [{}] {}",
                    finding.location.text(),
                    finding.message
                ));
            }
        }
    }
    assert!(flickers.is_empty(), "{}", flickers.join("\n"));
}

#[test]
fn no_prefix_of_a_new_declaration_brings_an_error_on_another_line() {
    let rest = "\nTexture2D a;\n[RootSignature(\"DescriptorTable(SRV(t0))\")]\nfloat4 main() : SV_Target { return a.Load(0); }\n";
    for typed in [
        "RWTexture2D<float4> result[2] : register(u10, space1);",
        "cbuffer C : register(b1) { float4 x : packoffset(c0); };",
    ] {
        for end in 0..typed.len() {
            let all = findings(&Fixture::parse(&format!("{}{rest}", &typed[..end])));
            let errors: Vec<_> =
                all.iter().filter(|finding| finding.severity == Severity::Error).collect();
            assert!(errors.is_empty(), "{}: {errors:#?}", &typed[..end]);
        }
    }
}

const RESOURCES: &str = "cbuffer Frame : register(b0) { float4 tint; }
Texture2D albedo : register(t0);
SamplerState wrap : register(s0);
";
const ENTRY: &str = "float4 main() : SV_Target { return tint * albedo.Sample(wrap, 0); }\n";

const PARAMETERS: [&str; 5] = [
    "CBV(b7, space = 1, flags = DATA_STATIC)",
    "RootConstants(num32BitConstants = 4, b7)",
    "DescriptorTable(UAV(u7, numDescriptors = 2), visibility = SHADER_VISIBILITY_VERTEX)",
    "DescriptorTable(Sampler(s7))",
    "RootFlags(DENY_HULL_SHADER_ROOT_ACCESS)",
];

#[test]
fn a_new_parameter_in_a_macro() {
    let shader = format!(
        r#"{RESOURCES}#define RS "CBV(b0), " \
$0
    "DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_PIXEL), " \
    "StaticSampler(s0, filter = FILTER_ANISOTROPIC)"
[RootSignature(RS)] {ENTRY}"#
    );
    for parameter in PARAMETERS {
        check_typing(&shader, &format!(r#" "{parameter}, " \"#), |_, _| false);
        // The line may also be continued first.
        check_typing(&shader.replace("$0", "$0 \\"), &format!(r#""{parameter}, ""#), |_, _| false);
    }
}

#[test]
fn a_new_parameter_in_an_attribute() {
    let shader = format!(
        r#"{RESOURCES}[RootSignature("DescriptorTable(SRV(t0)), "
$0
    "CBV(b0, visibility = SHADER_VISIBILITY_PIXEL), "
    "DescriptorTable(Sampler(s0))")]
{ENTRY}"#
    );
    for parameter in PARAMETERS {
        check_typing(&shader, &format!(r#""{parameter}, ""#), |_, _| false);
    }
}

#[test]
fn a_new_range_in_a_table() {
    let shader = format!(
        r#"{RESOURCES}[RootSignature("DescriptorTable(CBV(b0), "
$0
    "SRV(t0), visibility = SHADER_VISIBILITY_PIXEL), "
    "StaticSampler(s0)")]
{ENTRY}"#
    );
    check_typing(&shader, r#""UAV(u7, numDescriptors = 2), ""#, |_, _| false);
}

/// A signature that is whole but still lacks a resource is an error of that resource, as in DXC.
#[test]
fn a_new_signature() {
    let is_due = |state: &str, finding: &Finding| {
        let is_whole = state.matches('(').count() == state.matches(')').count();
        is_whole
            && finding.rule.name == "rootsig-unbound"
            && !state.contains(finding.location.text())
    };
    let attribute = r#"[RootSignature("CBV(b0), DescriptorTable(SRV(t0)), StaticSampler(s0)")]"#;
    check_typing(&format!("{RESOURCES}$0\n{ENTRY}"), attribute, is_due);
    let definition = r#"#define RS "CBV(b0), " \
    "DescriptorTable(SRV(t0)), StaticSampler(s0)""#;
    check_typing(&format!("$0\n{RESOURCES}[RootSignature(RS)] {ENTRY}"), definition, is_due);
    check_typing(&format!("$0\n{RESOURCES}{ENTRY}"), definition, |_, _| false);
}
