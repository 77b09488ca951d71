//! What the macros accept, and what they say of the rest. Each case is a crate of its own.

#[test]
fn each_mistake_gets_its_message() {
    soa_testing::not_in!(Unoptimised, "its cases are built apart, with no features");
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/compile/fail/*.rs");
}
