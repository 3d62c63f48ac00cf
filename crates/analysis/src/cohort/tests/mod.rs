//! Tests of the whole module, on cohorts whose truth is known.

mod any_cohort;
mod cohorts;
mod methods;
mod models;
