//! Statistics on trial tables: signal detection, rank tests, cohort models and short tests.
//!
//! [`summary`] scores a table and compares its conditions and groups. [`cohort`] learns to tell groups apart. The other
//! modules hold the statistics that those two rest on.

mod average;
pub mod calibration;
pub mod cohort;
pub mod comparable;
mod correlation;
pub mod detection;
pub mod estimate;
pub mod predictions;
pub mod psychometric;
pub mod rank_tests;
mod ranks;
pub mod summary;
pub mod trend_tests;
