//! Pictures and forms: noise, faces, blending and simulated observers.

pub mod blend;
mod canvas;
mod colour;
pub mod dial;
pub mod diet;
mod error;
pub mod faces;
pub mod field;
pub mod form;
pub mod gan;
pub mod heat_map;
pub mod import;
mod names;
pub mod noise;
pub mod noise_form;
pub mod observer;
pub mod pattern;
pub mod picture;
pub mod sheet;
pub mod simulated;
pub mod two_tone;
pub mod vector;

pub use error::Error;

/// Property tests that run the same cases every time.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
