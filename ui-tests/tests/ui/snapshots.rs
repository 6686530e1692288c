//! The exact messages of the errors that tracegate words itself.

#[test]
fn tracegate_words_its_own_errors() {
    trybuild::TestCases::new().compile_fail("cases/own/*.rs");
}
