//! The exact messages that misuse gets.

#[test]
fn tracegate_words_its_own_errors() {
    trybuild::TestCases::new().compile_fail("cases/own/*.rs");
}

/// These snapshots hold rustc's wording too, so they bind only the compiler that made them.
#[rustversion::attr(not(stable(1.95)), ignore = "needs Rust 1.95")]
#[test]
fn rustc_relays_the_rest() {
    trybuild::TestCases::new().compile_fail("cases/rustc/*.rs");
}
