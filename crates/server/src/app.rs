//! What every request shares.

use crate::presence::Presences;
use crate::uploads::Uploads;
use pareido_workflow::{Study, new_secret};

/// How the path of every examiner's page begins.
pub const EXAMINER_PREFIX: &str = "/e/";

pub struct App {
    pub study: Study,
    /// `/e/SECRET/`, with a new secret at each start.
    pub examiner_path: String,
    pub port: u16,
    /// Whether other devices on the network may reach the participants' pages.
    pub lan: bool,
    pub presences: Presences,
    pub uploads: Uploads,
}

impl App {
    pub fn new(study: Study, port: u16, lan: bool) -> App {
        let examiner_path = format!("{EXAMINER_PREFIX}{}/", new_secret());
        App { study, examiner_path, port, lan, presences: Presences::default(), uploads: Uploads::default() }
    }
}
