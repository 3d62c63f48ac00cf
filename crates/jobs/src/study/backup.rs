//! Copies a study consistently, also while it is being served.

use crate::error::Result;
use crate::fields::path_as_text;
use crate::job::{Job, Watcher};
use pareido_workflow::Study;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackUp {
    pub study: PathBuf,
    /// The copy, which is a study itself.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

/// The counts are read back from the copy.
#[derive(Serialize)]
pub struct BackedUp {
    #[serde(serialize_with = "path_as_text")]
    pub backup: PathBuf,
    pub participants: u32,
    pub sessions: u32,
    pub forms: usize,
}

impl Job for BackUp {
    type Output = BackedUp;

    fn run(&self, watcher: &dyn Watcher) -> Result<BackedUp> {
        let study = Study::open_as_it_is(&self.study)?;
        watcher.stop_if_cancelled()?;
        study.back_up(&self.output, sparing_answers(self.force))?;

        let copy = Study::open(&self.output)?;
        let (participants, sessions) = copy.store.read(|db| db.counts()).map_err(pareido_workflow::Error::from)?;
        Ok(BackedUp { backup: self.output.clone(), participants, sessions, forms: copy.form_names()?.len() })
    }
}
