//! What DXC works out, or might.

use super::check_body;

/// Returns an expression of `y`, which is loaded from `resource`, and of the unknown `a` and `b`.
#[track_caller]
fn check_term(resource: &str, ty: &str, expression: &str) {
    check_body(
        &format!(
            "cbuffer C {{ {ty} a, b; }} {ty} add({ty} u, {ty} v) {{ return u + v; }} {ty} sub({ty} u, {ty} v) {{ return u - v; }}"
        ),
        &format!("{ty} y = {resource}[0]; return {expression};"),
    );
}

#[test]
fn a_factor_of_zero_drops_a_value_unless_floats_are_strict() {
    check_body("", "return no1[0] * 0 + lerp(yes[0], no2[0], 0) + mad(no3[0], 0, x);");
    check_body("// flags: -Gis", "return maybe[0] * 0;");
}

#[test]
fn what_an_optimiser_might_fold_is_only_possible() {
    check_body("", "if (i > 5) { if (i < 3) return maybe[0]; } return 0;");
    check_body("", "if ((i & 1) == 2 || (uint)i < 0) return maybe[0]; return 0;");
    check_body("", "for (int k = 0; k < 4; k++) { if (k == 7) x += maybe[0]; } return x;");
    check_body("", "for (int k = 0; k < 3; k++) { if (0x10 & (1 << k)) x += maybe[0]; } return x;");
    check_body(
        "static const bool ON[2] = { true, false };",
        "for (int k = 0; k < 2; k++) { if (ON[k] && k > 0) x += maybe[0]; } return x;",
    );
    check_body(
        "",
        "float a[2] = { yes[0], maybe[0] }; for (int k = 0; k < 2; k++) { if (i) return a[k]; } return 0;",
    );
    check_body("", "float a = maybe[0]; return a - a;");
    check_body("", "uint packed = (uint)yes[0] << 16 | ((uint)x & 0xffff); return packed;");
    check_body(
        "",
        "uint packed = (uint)maybe[0] << 16 | ((uint)x & 0xffff); return packed & 0xffff;",
    );
    check_body(
        "cbuffer C { float c; } float one() { return sin(c); } float two() { return sin(c); }",
        "return no[0] > 0 ? one() : two();",
    );
    check_body("", "float a[4] = { yes1[0], yes2[0], maybe[0], 0 }; return a[i & 1];");
}

#[test]
fn what_is_narrowed_on_the_way_is_not_certain() {
    check_body(
        "struct M { uint a : 4; uint b : 4; };",
        "M m = (M)1u; if (m.b) return maybe[0]; return 0;",
    );
    check_body(
        "",
        "float a[4]; for (int k = 0; k < 4; k++) a[k] = k == 3 ? maybe[0] : x; return a[0];",
    );
    check_body("", "for (int k = 0; k < 4; k += 2) { if (k & 1) x += maybe[0]; } return x;");
    check_body("", "return lit(maybe1[0], x, x).x + determinant(float2x2(1, maybe2[0], 0, 1));");
    check_body("RWByteAddressBuffer raw;", "raw.Store2(0, uint3(1, yes[0], no[0])); return 0;");
    check_body(
        "Texture2D t; SamplerState s;",
        "return t.SampleGrad(s, float3(x, yes1[0], no[0]), float3(yes2[0], x, no[1]), x);",
    );
    check_body(
        "",
        "bool b = x > 0; if (b && !b || (uint)i > 0xffffffff) return maybe1[0]; return (min16uint)(uint(maybe2[0]) << 16);",
    );
}

#[test]
fn a_term_that_cancels_is_only_possible() {
    for expression in [
        "(a + y) - y",
        "a - (a - y) - y",
        "(a - y) + y",
        "a * y / y",
        "a / y * y",
        "a + y + b + -y",
        "(a + y) - (b + y)",
        "(a + y) * b - y * b",
        "a * y + a * (1 - y)",
        "(a + y) * 0.5 + (a - y) * 0.5",
        "mad(a, 1, y) - y",
        "(x > 0 ? a + y : b + y) - y",
        "sub(add(a, y), y)",
        "add(a, y) - y",
        "sub(y, y)",
    ] {
        check_term("maybe", "float", expression);
    }
    for expression in [
        "a ^ y ^ b ^ y",
        "a & (a | y)",
        "(a & y) | (a & ~y)",
        "y | ~y",
        "a + y > y",
        "a + y == b + y",
        "(a ^ y) == (b ^ y)",
        "a * y / y",
        "(y << 1) - y - y",
        "(uint)(a | y) >= (uint)a",
        "a > 0 && y > 0 || a > 0 && !(y > 0)",
    ] {
        check_term("maybe", "int", expression);
    }
}

#[test]
fn a_term_that_only_repeats_is_certain() {
    for expression in [
        "y + (a - y) * b",
        "y / (1 + y)",
        "y * y * (3 - 2 * y)",
        "y - floor(y)",
        "add(a, y) + y",
        "sub(y, a) - sub(b, y)",
        "(x > 0 ? a + y : b) - y",
    ] {
        check_term("proved", "float", expression);
    }
    for expression in
        ["y - y / 4 * 4", "y ^ (y >> 3)", "(y & a) | (~y & b)", "(y & a) == a", "(y & 1) | (y & 4)"]
    {
        check_term("proved", "int", expression);
    }
}

#[test]
fn terms_cancel_in_components_and_over_statements() {
    check_body("Buffer<float4> maybe;", "float4 y = maybe[0], sum = y + x; return sum.z - y.z;");
    check_body("Buffer<float4> proved;", "float4 y = proved[0], sum = y + x; return sum.z - y.w;");
    check_body("", "float y = maybe[0]; for (int k = 0; k < i; k++) { x += y; x -= y; } return x;");
    check_body("float f(float u) { return (u + 1) - u + yes[0]; }", "return f(x);");
    check_body("float less(float u) { return u - maybe[0]; }", "return less(x + maybe[0]);");
}

#[test]
fn a_jump_in_code_that_may_be_dropped_keeps_no_condition_for_certain() {
    check_body("", "if ((i | 2) == 1) { if (maybe[0] > 0) return 0; } return x;");
    check_body("", "if (i == 1) { if (yes[0] > 0) return 0; } return x;");
    check_body(
        "",
        "while (x < 9) { if ((i | 2) == 1) { if (maybe[0] > x) break; } x *= x; } return x;",
    );
    check_body(
        "",
        "switch (i | 2) { case 1: if (maybe[0] > 0) return 0; default: x *= x; } return x;",
    );
}

#[test]
fn what_a_branch_says_of_a_number_holds_for_what_is_made_of_it() {
    check_body("", "if (i == 0) { if (i % 3 == 1) return maybe[0]; } return x;");
    check_body("", "if (i > 0) { if (i % 3 == 1) return proved[0]; } return x;");
    check_body("", "if (i == 2) return proved[i + 1] * (i + 1.5); return x;");
    check_body("", "if ((i > 3 ? i : 0) == 1) return maybe[0]; return x;");
    check_body("", "switch (i > 3 ? i : 0) { case 0: break; case 1: return maybe[0]; } return x;");
    check_body("", "if ((i > 3 ? i : 0) == 0) return yes[0]; return x;");
}

#[test]
fn a_square_is_never_negative() {
    check_body("", "if (x * x < 0) return maybe[0]; return x;");
    check_body("", "if (x * x < 1) return yes[0]; return x;");
}

#[test]
fn a_constant_choice_has_the_type_of_both_arms() {
    check_body("", "return (true ? 1 : 2.0) / 2 == 0 ? no[0] : yes[0];");
    check_body(
        "float real() { return no2[0]; }",
        "return (false ? real() : 1) / 2 == 0 ? no1[0] : yes[0];",
    );
    check_body("", "return (true ? -1 : 2u) > 0 ? yes[0] : no[0];");
    check_body("", "return (true ? 1 : UNKNOWN) / 2 == 0 ? maybe1[0] : maybe2[0];");
}

#[test]
fn a_constant_shifted_by_its_width_or_more_decides_nothing_for_certain() {
    let both = "Buffer<uint> maybe1; Buffer<uint> maybe2; static const uint COUNT = 33, SHIFTED = 16u >> COUNT;";
    for condition in ["(16u >> 32u) >= 3u", "(16u << COUNT) == 32u", "(16 >> -1) == 0", "SHIFTED"] {
        check_body(both, &format!("if ({condition}) return maybe1[0]; return maybe2[0];"));
    }
    check_body("", "if ((16u >> 31u) == 0) return yes[0]; return no[0];");
}

#[test]
fn constants_are_rounded_to_16_bits() {
    check_body("// flags: -enable-16bit-types", "half h = 1.0001; return h != 1 ? no[0] : yes[0];");
    check_body(
        "// flags: -enable-16bit-types",
        "half h = 2050; return h + 1 == 2052 ? yes[0] : no[0];",
    );
    check_body("", "half h = 1.0001; return h != 1 ? yes[0] : no[0];");
    check_body("", "min16float h = 1.0001; return h != 1 ? no[0] : yes[0];");
}

#[test]
fn logical_operators_skip_nothing_before_2021() {
    let check = |flags: &str, expression: &str, on: &str, off: &str| {
        check_body(
            &format!(
                "// flags: {flags}\nstatic bool on = true; bool turnOff() {{ on = false; return true; }}"
            ),
            &format!("bool unread = {expression}; return on ? {on}[0] : {off}[0];"),
        );
    };
    for expression in ["false && turnOff()", "true || turnOff()"] {
        check("-HV 2021", expression, "yes", "no");
        check("-HV 2018", expression, "no", "yes");
        check("-HV 2018 -spirv", expression, "maybe1", "maybe2");
    }
    check("-HV 2018", "x > 0 && turnOff()", "no", "yes");
    check("-HV 2018", "true ? true : turnOff()", "yes", "no");
    check("-HV 2018 -spirv", "true ? true : turnOff()", "maybe1", "maybe2");
    check_body("// flags: -HV 2018", "return i > 5 && i < 3 ? maybe[0] : false && no[0] > 0;");
}

#[test]
fn a_status_is_known_by_its_position() {
    // Each call ends with its last input.
    for (ty, call) in [
        ("Texture2D", "Sample(s, x, 0, u"),
        ("Texture2D", "SampleLevel(s, x, 0, u"),
        ("Texture2D", "SampleBias(s, x, 0, 0, u"),
        ("Texture2D", "SampleGrad(s, x, x, x, 0, u"),
        ("Texture2D", "SampleCmpLevel(c, x, x, 0, u"),
        ("Texture2D", "SampleCmpLevelZero(c, x, x, u"),
        ("Texture2D", "GatherCmp(c, x, x, u"),
        ("Texture2D", "GatherRed(s, x, 0, 0, 0, u"),
        ("Texture2D", "Load(i, u"),
        ("TextureCube", "Gather(s, u"),
        ("TextureCube", "SampleCmpLevel(c, x, x, u"),
        ("Texture2DMS", "Load(i, 0, u"),
        ("RWTexture2D", "Load(u"),
        ("Buffer", "Load(u"),
    ] {
        // An experiment does not tell gathers apart by their offsets, and one of four may be dropped.
        let input = match &call[..9.min(call.len())] {
            "GatherCmp" => "refuted",
            "GatherRed" => "maybe",
            _ => "yes",
        };
        let declarations = format!(
            "// flags: -T ps_6_7
            SamplerState s; SamplerComparisonState c; {ty}<float> proved; Buffer<uint> {input}; static uint status;"
        );
        check_body(&declarations, &format!("uint u = {input}[0]; return proved.{call});"));
        check_body(
            &declarations,
            &format!("uint u = {input}[0]; status = no[0]; proved.{call}, status); return status;"),
        );
    }
    check_body(
        "// flags: -T ps_6_7\nRWTexture2DMS<float> maybe1;",
        "uint status = maybe2[0]; maybe1.Load(i, 0, status); return status;",
    );
}

#[test]
fn an_assignment_may_start_a_list_in_parentheses() {
    check_body("", "float y; return x + (y = yes[0], no[0], y);");
    check_body("", "return max(x += (i = (i *= 2, yes1[i]), i), yes2[0]);");
    check_body("", "for (int a = 0, b = 2; a < b; a++) x += yes[a]; return x;");
}
