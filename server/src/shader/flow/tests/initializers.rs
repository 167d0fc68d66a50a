//! What the initialisers of static variables do before the entry point starts.

use super::check_body;

#[test]
fn an_initializer_may_write_other_statics() {
    check_body(
        "static bool on = true; bool turnOff() { on = false; return true; }
         static bool unread = turnOff();",
        "return on ? no[0] : yes[0];",
    );
    check_body(
        "static bool on = true; bool turnOff() { on = false; return true; }
         namespace N { static const bool unread = turnOff(); }",
        "return on ? no[0] : yes[0];",
    );
    check_body(
        "static bool on = true; namespace N { bool turnOff() { on = false; return true; } }
         using namespace N; static bool unread = turnOff();",
        "return on ? no[0] : yes[0];",
    );
    check_body(
        "static int count = 1; static int unread = count--;",
        "return count ? no[0] : yes[0];",
    );
}

#[test]
fn initializers_run_in_order() {
    check_body(
        "static bool on = true; bool turnOff() { on = false; return true; }
         static bool before = on; static bool unread = turnOff(); static bool after = on;",
        "return (before ? yes1[0] : no1[0]) + (after ? no2[0] : yes2[0]);",
    );
}
