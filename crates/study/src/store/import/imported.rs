//! The result of an import.

use serde::Serialize;
use std::collections::BTreeSet;

/// What an import added.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Imported {
    pub participants: usize,
    pub sessions: usize,
    pub trials: usize,
    pub marks: usize,
    /// Sessions that the study already held.
    pub sessions_known: usize,
    /// New sessions of people who were already in the study.
    pub sessions_of_known_people: usize,
    /// People with a known session for which the table gives another group or date. The study's own was kept.
    pub contradicted: BTreeSet<String>,
}
