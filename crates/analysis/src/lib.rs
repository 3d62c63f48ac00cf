//! Statistics on trial tables: signal detection, rank tests, cohort models and short tests.
