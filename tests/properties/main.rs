//! Properties over generated schemas, values and replies. The seed is fixed; `PROPTEST_CASES`
//! sets how many cases each property tries.

mod form;
mod keywords;
mod messy;
mod notations;
mod prose;
mod reading;
mod streaming;

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

#[track_caller]
fn holds<S: Strategy>(cases: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    if let Err(failure) = TestRunner::new(config).run(&cases, property) {
        panic!("{failure}");
    }
}
