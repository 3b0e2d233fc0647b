//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests try the same cases on every run.
pub fn seeded() -> Config {
    Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Stands in for a fault in a parser, which no known text causes.
pub fn panic_if_asked(text: &str, stage: &str) {
    assert!(!text.contains(&format!("Panic while {stage}.")), "as the test asked");
}
