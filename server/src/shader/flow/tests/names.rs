//! Which declaration a name means.

use super::check_body;

#[test]
fn overloads_methods_and_templates_are_resolved() {
    check_body(
        "float f(float a) { return no[0]; } float f(int2 a) { return yes[0]; }",
        "return f(int2(i, i));",
    );
    check_body(
        "struct Base { float a; void set(float v) { a = v; } };
         struct S : Base { float b; float get() { return a; } float other() { return no2[0]; } };",
        "S s; s.set(yes[0]); s.b = no1[0]; return s.get();",
    );
    check_body(
        "template<bool B, typename T> T pick(T a, T b) { return B ? a : b; }",
        "return pick<true>(yes[0], no[0]);",
    );
    check_body(
        "template<typename T> struct Table { float operator[](int k) { return no[k]; } };
         template<> struct Table<int> { float operator[](int k) { return yes[k]; } };",
        "Table<int> table; return table[i];",
    );
}

#[test]
fn a_qualified_name_is_a_field_only_of_its_own_struct() {
    check_body(
        "namespace Config { static const bool on = false; }
         struct S { bool on; float f() { return Config::on ? no[0] : yes[0]; } };",
        "S s; s.on = true; return s.f();",
    );
    check_body(
        "struct Base { float a; }; struct S : Base { float a; float f() { return Base::a; } };",
        "S s = { yes[0], no[0] }; return s.f();",
    );
}

#[test]
fn a_default_argument_is_read_where_it_is_written() {
    check_body(
        "static const bool ON = false; float f(bool on = ON) { return on ? no[0] : yes[0]; }",
        "bool ON = true; return f();",
    );
    check_body("static const bool ON = true;
         namespace N { static const bool ON = false; float f(bool on = ON) { return on ? no[0] : yes[0]; } }", "return N::f();");
}

#[test]
fn a_specialization_replaces_only_its_own_instance() {
    check_body(
        "template<bool B = false> float f() { return yes[0]; } template<> float f<true>() { return no[0]; }",
        "return f();",
    );
    check_body(
        "template<bool B = true> float f(int a = 0) { return no[0]; }
         template<> float f<true>(int a) { return a ? no[0] : yes[0]; }",
        "return f();",
    );
    check_body(
        "template<typename T> float f(T a) { return yes[0]; } template<> float f(int a) { return no[0]; }",
        "return f<float>(i);",
    );
    check_body(
        "template<int N> float f(); template<> float f<0>() { return no[0]; } template<> float f<1>() { return yes[0]; }",
        "return f<1>();",
    );
    check_body(
        "template<int N> float f() { return maybe1[0]; } template<> float f<1>() { return maybe2[0]; }",
        "return f<UNKNOWN>();",
    );
}

#[test]
fn later_declarations_are_out_of_sight() {
    check_body(
        "float f(float a) { return yes[0]; } float g() { return f(1); } float f(int a) { return no[0]; }",
        "return g();",
    );
    check_body(
        "float g(float a) { return sin(a) + yes[0]; } float sin(float a) { return no[0]; }",
        "return g(x);",
    );
    check_body(
        "static const bool ON = false;
         namespace N { float f() { return ON ? no[0] : yes[0]; } static const bool ON = true; }",
        "return N::f();",
    );
    check_body(
        "namespace N { float f(int a) { return no[0]; } } float f(float a) { return yes[0]; }
         float g() { return f(1); } using namespace N;",
        "return g();",
    );
    check_body(
        "struct S { float f(); float g() { return h(); } float h() { return yes1[0]; } };
         static const bool ON = true; float S::f() { return ON ? yes2[0] : no[0]; }",
        "S s; return s.f() + s.g();",
    );
}

#[test]
fn overloads_come_from_every_namespace_in_sight() {
    check_body(
        "namespace A { float f(float a) { return yes[0]; } } using namespace A; float f(int a) { return no[0]; }",
        "return f(x);",
    );
    check_body(
        "namespace A { float f(float a) { return yes[0]; } } float f(int a) { return no[0]; }",
        "using namespace A; return f(x);",
    );
    check_body(
        "namespace A { float f(int a) { return no[0]; } } float f(float a) { return yes[0]; } using A::f;",
        "return f(x);",
    );
    check_body("namespace A { float f(int a) { return no[0]; } }
         namespace B { using namespace A; float f(float a) { return yes[0]; } float g() { return f(1); } }", "return B::g();");
    check_body(
        "namespace A { struct S { int v; }; float f(S s, int a) { return yes[0]; } }
         float f(A::S s, float a) { return no[0]; }",
        "A::S s; return f(s, i);",
    );
}

#[test]
fn template_arguments_see_local_constants() {
    check_body(
        "static const int N = 1; template<int K> float f() { return K ? no[0] : yes[0]; }",
        "const int N = 0; return f<N>() + f<N * 2>();",
    );
    check_body(
        "static const int N = 1; template<int K> struct S { static float f() { return K ? no[0] : yes[0]; } };",
        "const int N = 0; return S<N>::f();",
    );
    check_body(
        "static const int N = 3;",
        "const int N = 2; vector<float, N> v = float3(yes[0], x, no[0]); return dot(v, v);",
    );
}

#[test]
fn local_types_hide_other_names() {
    check_body(
        "static const int ON = 1;",
        "{ enum { ON = 0 }; if (ON) x += maybe[0]; } return ON ? x + yes[0] : no[0];",
    );
    check_body("", "int on = 1; { enum { on }; if (on) x += maybe[0]; } return x;");
    check_body(
        "struct S { float a, b; };",
        "struct S { float a; }; return sizeof(S) == 8 ? maybe1[0] : maybe2[0];",
    );
    check_body(
        "static const bool ON = true; namespace N { static const bool ON = false; }",
        "using N::ON; return ON ? no[0] : yes[0];",
    );
}
