use super::*;
use FaultKind::{Invalid, Overlap, Runtime, Syntax};
use RootSignatureVersion::{V1_0, V1_1, V1_2};

/// `«` and `»` mark the range of each fault, and `expected` gives its kind and part of its message.
#[track_caller]
fn check_as(
    version: RootSignatureVersion,
    scope: Scope,
    marked: &str,
    expected: &[(FaultKind, &str)],
) {
    let text = marked.replace(['«', '»'], "");
    let faults = RootSignature::parse(&text, version, scope).faults;
    let mut actual = text.clone();
    for fault in faults.iter().rev() {
        actual.insert(fault.range.end().into(), '»');
        actual.insert(fault.range.start().into(), '«');
    }
    assert_eq!((actual.as_str(), faults.len()), (marked, expected.len()), "{faults:#?}");
    for (fault, (kind, message)) in faults.iter().zip(expected) {
        assert!(fault.kind == *kind && fault.message.contains(message), "{fault:#?}");
    }
}

#[track_caller]
fn check(marked: &str, expected: &[(FaultKind, &str)]) {
    check_as(V1_1, Scope::Global, marked, expected);
}

#[test]
fn oddities_that_dxc_accepts() {
    for text in [
        "",
        "CBV(b0),",
        "CBV(b0)\0 anything",
        "cbv(SPACE = +010, b0abc, Flags = data_static | DATA_STATIC)",
        "RootFlags(00), RootConstants(num32BitConstants = 0, b4294967295)",
        "DescriptorTable(visibility = SHADER_VISIBILITY_MESH, SRV(t4294967294, numDescriptors = 2))",
        "DescriptorTable(SRV(t0, numDescriptors = unbounded), UAV(u0, offset = 0), CBV(b0))",
        "StaticSampler(s0, mipLODBias = 15.99, minLOD = -1.e2F, maxLOD = 3.402823466e+38f)",
        "StaticSampler(s0, mipLODBias = .5f, minLOD = 1f, maxLOD = -2147483648)",
    ] {
        check(text, &[]);
        assert!(parse(text).is_complete());
    }
}

#[test]
fn malformed_numbers_and_registers() {
    check("CBV(b0, space = «0x1»), CBV(b0, space = «-1»)", &[(Syntax, "decimal"); 2]);
    check("CBV(«b4294967296»)", &[(Syntax, "too large")]);
    check("CBV(«B1»), CBV(«t1»)", &[(Syntax, "write `b1`"); 2]);
    check("StaticSampler(s0, maxLOD = «3.4028235e38»)", &[(Syntax, "largest float")]);
    check(
        "StaticSampler(s0, minLOD = «inf», maxLOD = «4294967296»)",
        &[(Syntax, "not a number"), (Syntax, "`.0`")],
    );
    check(
        "DescriptorTable(SRV(t0, numDescriptors = «COUNT»))",
        &[(Syntax, "macros are not expanded")],
    );
}

#[test]
fn typos_get_the_near_keyword() {
    check("«DescriptorTabel»(SRV(t0)), SRV(t0)", &[(Syntax, "did you mean `DescriptorTable`?")]);
    check("RootConstants(b0, «num32BitConstant» = 1)", &[(Syntax, "`num32BitConstants`?")]);
    check("CBV(b0, visibility = «PIXEL»), CBV(b0)", &[(Syntax, "`SHADER_VISIBILITY_PIXEL`?")]);
    check(
        "StaticSampler(s0, filter = «D3D12_FILTER_ANISOTROPIC»)",
        &[(Syntax, "`FILTER_ANISOTROPIC`?")],
    );
    check(
        "RootFlags(«ALLOW_STREAM_OUTPT» | «0»)",
        &[(Syntax, "OUTPUT`?"), (Syntax, "not a value")],
    );
}

#[test]
fn punctuation_faults_lose_nothing() {
    let marked = "CBV(b0«,»«)» CBV(b1),«,»«\t»CBV(«b1») «/* shadows */»";
    let syntax =
        ["before `)`", "add a `,`", "nothing comes before", "white space"].map(|it| (Syntax, it));
    check(marked, &[&syntax[..], &[(Overlap, "`b1`"), (Syntax, "comment")]].concat());
    assert!(parse(&marked.replace(['«', '»'], "")).is_complete());
}

#[test]
fn one_wrong_bracket_is_one_fault() {
    let unclosed = &[(Syntax, "never closed")];
    check("«CBV»(b0, SRV(t0)", unclosed);
    check("DescriptorTable(«SRV»(t0", unclosed);
    check("«DescriptorTable»(Sampler(s0), CBV(b0, visibility = SHADER_VISIBILITY_PIXEL)", unclosed);
    check("«DescriptorTable»(SRV(t0), DescriptorTable(SRV(t0, space = 1))", unclosed);
    check("«CBV»(b0SRV(t0)", unclosed);
    check("CBV(«(»b0), SRV(t0)", &[(Syntax, "opens nothing")]);
    check("«CBVb0», space = 1, 2), SRV(t0)", &[(Syntax, "does not belong")]);
    check("«CBV» b0, space = 1), CBV(b0)", &[(Syntax, "needs `(`")]);
    check(
        "DescriptorTable(SRV(t0)), visibility = SHADER_VISIBILITY_PIXEL«)», \
         SRV(t0, visibility = SHADER_VISIBILITY_VERTEX)",
        &[(Syntax, "closes nothing")],
    );
}

#[test]
fn misplaced_repeated_and_missing_parts() {
    check("CBV(b0)«;» CBV(b1)", &[(Syntax, "remove it")]);
    check("«Sampler»(s0)", &[(Syntax, "put it in a `DescriptorTable`")]);
    check("DescriptorTable(«StaticSampler»(s0))", &[(Syntax, "move it out")]);
    check(
        "DescriptorTable(SRV(t0, «visibility» = SHADER_VISIBILITY_ALL))",
        &[(Syntax, "move it out")],
    );
    check("CBV(b0, «b1», space = 1, «space» = 2)", &[(Syntax, "twice"); 2]);
    check("RootFlags(0), «RootFlags»(0)", &[(Syntax, "twice")]);
    check("«CBV()», «RootConstants(b0)»", &[(Syntax, "a register"), (Syntax, "num32BitConstants")]);
    check("CBV(b0, space «=»), CBV(b0)", &[(Syntax, "add a value")]);
}

#[test]
fn a_fault_that_may_lose_a_clause_makes_the_signature_incomplete() {
    for text in
        ["CBV(b0", "CVB(b0)", "CBV(b0, space = x)", "DescriptorTable(SRV(t0, numDescriptors = 0))"]
    {
        assert!(!parse(text).is_complete(), "{text}");
    }
}

#[test]
fn overlap_needs_a_stage_that_sees_both() {
    check(
        "CBV(b0, visibility = SHADER_VISIBILITY_PIXEL), CBV(b0, visibility = SHADER_VISIBILITY_MESH)",
        &[],
    );
    check("SRV(t0), CBV(b0), CBV(b0, space = 1), CBV(«b0»)", &[(Overlap, "`b0` of parameter 1")]);
    check(
        "DescriptorTable(Sampler(s2, numDescriptors = unbounded)), StaticSampler(«s9», filter = «x»)",
        &[(Overlap, "`s9` overlaps `s2..`"), (Syntax, "`filter`")],
    );
}

#[test]
fn invalid_tables() {
    check("«DescriptorTable()»", &[(Invalid, "empty")]);
    check("DescriptorTable(SRV(t0, «numDescriptors = 0»))", &[(Invalid, "at least 1")]);
    check("DescriptorTable(SRV(t0), «Sampler(s0)», Sampler(s1))", &[(Invalid, "share a table")]);
    check(
        "DescriptorTable(SRV(t0, numDescriptors = 4294967295), «UAV(u0)», UAV(u1))",
        &[(Invalid, "appended")],
    );
    check("DescriptorTable(SRV(t4294967294, numDescriptors = «3»))", &[(Invalid, "last register")]);
    check(
        "DescriptorTable(SRV(t0, offset = 4294967294, numDescriptors = «3»))",
        &[(Invalid, "last offset")],
    );
}

#[test]
fn invalid_values_and_flags() {
    check("CBV(b0, space = «4294967280»)", &[(Invalid, "reserved")]);
    check(
        "StaticSampler(s0, mipLODBias = «16», maxAnisotropy = «17»)",
        &[(Invalid, "15.99"), (Invalid, "0 to 16")],
    );
    check("CBV(b0, flags = DATA_STATIC | «DATA_VOLATILE»)", &[(Invalid, "combined")]);
    check(
        "DescriptorTable(SRV(t0, flags = DATA_STATIC | «DESCRIPTORS_VOLATILE»))",
        &[(Invalid, "combined")],
    );
    check("DescriptorTable(Sampler(s0, flags = «DATA_STATIC»))", &[(Invalid, "samplers")]);
}

#[test]
fn flags_depend_on_the_version() {
    check_as(V1_0, Scope::Global, "RootFlags(0), CBV(b0, «flags = 0»)", &[(Invalid, "1.1")]);
    check("StaticSampler(s0, «flags = 0»)", &[(Invalid, "1.2")]);
    let check = |marked, expected| check_as(V1_2, Scope::Global, marked, expected);
    check(
        "StaticSampler(s0, borderColor = «STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT»)",
        &[(Runtime, "`flags = ")],
    );
    check("«StaticSampler»(s0, flags = UINT_BORDER_COLOR)", &[(Runtime, "OPAQUE_WHITE_UINT")]);
    check(
        "StaticSampler(s0, flags = NON_NORMALIZED_COORDINATES, filter = FILTER_MIN_MAG_MIP_POINT, \
         addressU = TEXTURE_ADDRESS_CLAMP, addressV = «TEXTURE_ADDRESS_WRAP», maxLOD = «1»)",
        &[(Runtime, "`addressV`"), (Runtime, "`maxLOD`")],
    );
}

#[test]
fn local_signatures() {
    check("RootFlags(«LOCAL_ROOT_SIGNATURE»)", &[(Invalid, "global")]);
    check_as(V1_1, Scope::Either, "RootFlags(ALLOW_STREAM_OUTPUT)", &[]);
    check_as(
        V1_1,
        Scope::Either,
        "RootFlags(LOCAL_ROOT_SIGNATURE | «ALLOW_STREAM_OUTPUT»)",
        &[(Runtime, "local")],
    );
    check_as(
        V1_1,
        Scope::Local,
        "CBV(b0, visibility = «SHADER_VISIBILITY_PIXEL»)",
        &[(Runtime, "all stages")],
    );
}

#[test]
fn deep_brackets_are_one_fault() {
    assert_eq!(parse(&("(".repeat(200_000) + &")".repeat(200_000))).faults.len(), 1);
    assert_eq!(parse(&"(".repeat(200_000)).faults.len(), 1);
}
