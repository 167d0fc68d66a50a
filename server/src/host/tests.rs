//! The layouts of C++ structs. Every number here is one that Clang gave for Windows x64.

use std::path::Path;

use super::{Program, StructSketch, Tree, is_uploaded};
use crate::source::{Cancel, SourceFile};

/// The offset of the member `z` in the last struct that has one.
fn offset(text: &str) -> Option<u64> {
    let (file, tree, cancel) =
        (SourceFile::new("/a.cpp", text), Tree::default(), Cancel::default());
    let structs =
        Program::new(&tree, &|_| None, &cancel).structs(&file, Path::new("/a.cpp")).unwrap();
    let mut members = structs.all.iter().flat_map(|it| it.layout.members());
    members.rfind(|it| it.name == "z").map(|it| it.offset)
}

#[test]
fn members_are_placed_by_microsofts_rules() {
    for (text, expected) in [
        ("struct S { bool a; double z; };", 8),
        ("struct S { float a; DirectX::XMVECTOR z; };", 16),
        ("struct S { XMFLOAT3 a; XMFLOAT3X3 m; float z; };", 48),
        ("struct S { float a; alignas(4 * 4) float z; };", 16),
        ("__declspec(align(16)) struct T { float a; }; struct S { T t; float z; };", 16),
        ("struct alignas(16) T { float a; }; struct S : T { float z; };", 4),
        ("struct T { double a; float c; }; struct S : T { float z; };", 16),
        ("struct T {}; struct S : T { float z; };", 0),
        ("struct S { unsigned int : 3; int z; };", 4),
        ("#pragma pack(push, 2)\nstruct S { char a; double z; };\n#pragma pack(pop)", 2),
        ("#pragma pack(push, 1)\n#pragma pack(pop)\nstruct S { char a; double z; };", 8),
        ("__pragma(pack(1)) struct S { char a; XMVECTOR z; };", 16),
        ("struct S { union { float a[3]; struct { char c; double d; }; }; char z; };", 16),
        ("struct S { uint32_t a : 20, : 4, c : 20; uint8_t d : 1; char z; };", 9),
        ("struct S { static int a; void f() {} typedef int T; enum E : short { A, B, N } e[N]; char z; };", 4),
        ("template <class T, int N> struct V { T v[N]; }; template <class T> struct V<T, 3> { T v[4]; };
          using A = V<float, 2>; typedef V<short, 3> B; struct S { A a; B b; char z; };", 16),
        ("void f() { struct T { float a[2]; }; struct S { T t; std::array<T, 2> u; float z; } s; }", 24),
    ] {
        assert_eq!(offset(text), Some(expected), "{text}");
    }
}

#[test]
fn the_vectors_of_libraries_have_their_documented_sizes() {
    assert_eq!(offset("struct S { glm::vec3 a; glm::mat3 m; float z; };"), Some(48));
    let aligned = "#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\nstruct S { glm::vec3 a; glm::mat3 m; float z; };";
    assert_eq!(offset(aligned), Some(64));
    assert_eq!(
        offset("using namespace DirectX::SimpleMath; struct S { Vector3 a; Matrix m; float z; };"),
        Some(76)
    );
}

#[test]
fn nothing_is_placed_after_what_is_not_understood() {
    for members in [
        "Vector3 a;",
        "vec3 a;",
        "std::string a;",
        "float a[COUNT];",
        "REFLECTED(S)",
        "REFLECTED;",
        "void (*call)(int);",
        "virtual ~S() = default;",
        "alignas(WIDE) float a;",
        "S itself;",
    ] {
        assert_eq!(offset(&format!("struct S {{ {members} float z; }};")), None, "{members}");
    }
    assert_eq!(offset("#pragma pack(PACKING)\nstruct S { char a; float z; };"), None);
    assert_eq!(offset("struct S : Elsewhere { float z; };"), None);
}

#[test]
fn a_struct_counts_as_uploaded_only_where_its_bytes_are_handed_on() {
    for (code, expected) in [
        ("int n = sizeof(S);", true),
        ("void f() { S s; write(0, &s); }", true),
        ("Upload<S> buffer;", true),
        ("auto* s = static_cast<S*>(memory);", true),
        ("std::vector<S> all; void f(S* s, const S& t) { use(s->a); }", false),
    ] {
        let file = SourceFile::new("/a.cpp", format!("struct S {{ float a; }}; {code}"));
        assert_eq!(is_uploaded(&StructSketch::all_in(&file)[0], &[file]), expected, "{code}");
    }
}
