//! What the macros accept, and what they say of the rest. Each case is a crate of its own.

#[test]
fn each_mistake_gets_its_message() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/compile/fail/*.rs");
}
