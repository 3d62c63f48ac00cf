//! Adds other tools' trials to a study. Either all are added or none, and importing twice adds nothing.

use crate::error::{Error, Result};
use crate::job::{Job, Watcher};
use pareido_analysis::comparable::some_of;
use pareido_study::store::Imported;
use pareido_study::tables::Reading;
use pareido_workflow::{Study, data};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub study: PathBuf,
    /// Tables, or folders of them. Their marks are read too.
    pub paths: Vec<PathBuf>,
    #[serde(default)]
    pub reading: Reading,
}

impl Job for Import {
    type Output = Imported;

    fn run(&self, watcher: &dyn Watcher) -> Result<Imported> {
        let study = Study::open(&self.study)?;
        let loaded = data::load_tables(&self.paths, &Reading { marks: true, ..self.reading.clone() })?;
        watcher.notes(&loaded.notes);
        watcher.stop_if_cancelled()?;
        let added = study.import(loaded.table, self.reading.distinct_ids).map_err(Error::NotImported)?;

        if added.sessions_of_known_people > 0 {
            let count = added.sessions_of_known_people;
            watcher.note(&format!("Sessions added to people who were already in the study: {count}."));
        }
        if !added.contradicted.is_empty() {
            let people = some_of(added.contradicted.iter().map(String::as_str));
            watcher.note(&format!(
                "The table gives another group or date than the study for {people}. The study's were kept; correct \
                 them in the pages."
            ));
        }
        Ok(added)
    }
}
