//! Statistics on trial tables: signal detection, rank tests, cohort models and short tests.

pub mod detection;
pub mod estimate;
pub mod ranks;
