//! Which page has each session open, and what it shows. None of it is data, so it is kept in memory only.

use crate::failure::Failure;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A page reports twice a second, so one that is silent for this long has lost its connection.
const MAX_SILENCE: Duration = Duration::from_secs(4);

/// The last that was heard from a participant's page.
#[derive(Clone)]
pub struct Presence {
    /// The id that the page drew for itself.
    pub page: String,
    /// The name of its screen.
    pub screen: String,
    /// The position of the last picture that any page of the session showed.
    pub last_shown: Option<u32>,
    pub heard: Instant,
    /// Why its answers could not be saved.
    pub failure: Option<Failure>,
}

impl Presence {
    pub fn is_connected(&self) -> bool {
        self.heard.elapsed() < MAX_SILENCE
    }
}

/// By the key of the session. Each is that of the page that holds it.
#[derive(Default)]
pub struct Presences(Mutex<HashMap<i64, Presence>>);

impl Presences {
    pub fn of(&self, session: i64) -> Option<Presence> {
        self.lock().get(&session).cloned()
    }

    /// Takes a page's report, unless another has the session and this one does not claim it. Returns the holder's.
    pub fn report(&self, session: i64, report: Presence, claim: bool) -> Presence {
        let mut all = self.lock();
        let holder = all.entry(session).or_insert_with(|| report.clone());
        if claim || holder.page == report.page {
            *holder = Presence { last_shown: report.last_shown.or(holder.last_shown), ..report };
        }
        holder.clone()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<i64, Presence>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
