//! Which page has each session open, and what it shows. None of it is data, so it is kept in memory only.

use crate::failure::Failure;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A page reports twice a second.
const SILENCE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Presence {
    /// The id that the page drew for itself.
    pub page: String,
    /// The name of its screen.
    pub screen: String,
    pub last_shown: Option<u32>,
    pub heard: Instant,
    /// Why its answers could not be saved.
    pub failure: Option<Failure>,
}

impl Presence {
    pub fn is_connected(&self) -> bool {
        self.heard.elapsed() < SILENCE
    }
}

#[derive(Default)]
pub struct Presences(Mutex<HashMap<i64, Presence>>);

impl Presences {
    pub fn of(&self, session: i64) -> Option<Presence> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&session).cloned()
    }

    /// Takes a page's report, unless another has the session and this one does not claim it. Returns the holder's.
    pub fn report(&self, session: i64, report: Presence, claim: bool) -> Presence {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let holder = all.entry(session).or_insert_with(|| report.clone());
        if claim || holder.page == report.page {
            *holder = Presence { last_shown: report.last_shown.or(holder.last_shown), ..report };
        }
        holder.clone()
    }
}
