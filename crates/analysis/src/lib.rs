//! Statistics on trial tables: signal detection, rank tests, cohort models and short tests.

pub mod alike;
pub mod calibration;
pub mod cohort;
mod correlation;
pub mod detection;
pub mod estimate;
pub mod psychometric;
pub mod rank_tests;
mod ranks;
pub mod summary;
pub mod trend_tests;
