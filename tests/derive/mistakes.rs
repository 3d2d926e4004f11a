//! Each mistake is one error, on the right token. After changing a message, run this test with
//! `TRYBUILD=overwrite` and read the diff.

#[test]
fn each_mistake_is_one_error_that_names_the_way_out() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
