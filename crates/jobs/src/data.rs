//! The trials that a job works on.

use crate::error::{Error, Result};
use crate::job::Watcher;
use pareido_files::Existing;
use pareido_study::tables::Reading;
use pareido_workflow::data::{self, Data};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataSource {
    /// A study's folder, or one or more trial tables.
    pub paths: Vec<PathBuf>,
    #[serde(default)]
    pub reading: Reading,
}

impl DataSource {
    /// A table must have the columns in `needs` besides `participant` and `response`. Of its conditions, only those in
    /// `conditions` are read.
    pub(crate) fn load(&self, needs: &[&'static str], conditions: &[&str], watcher: &dyn Watcher) -> Result<Data> {
        if self.paths.is_empty() {
            return Err(Error::Refused("[[paths]] must name a study, or at least one table".into()));
        }
        watcher.stop_if_cancelled()?;
        let conditions = Some(conditions.iter().map(|name| name.to_string()).collect());
        let reading = Reading { needs: needs.to_vec(), conditions, ..self.reading.clone() };
        let data = data::load(&self.paths, &reading)?;
        watcher.notes(&data.notes);
        watcher.stop_if_cancelled()?;
        Ok(data)
    }

    /// Refuses an output that may not be written, before any work.
    pub(crate) fn check_output(&self, path: &Path, existing: Existing) -> Result<()> {
        data::check_is_no_input(path, &self.paths)?;
        Ok(existing.check(path)?)
    }

    /// What to call the data in a report or a message. It holds no folder's path.
    pub(crate) fn name(&self) -> String {
        let Some((first, others)) = self.paths.split_first() else { return String::new() };
        let first = std::path::absolute(first).unwrap_or_default();
        let first = first.file_name().unwrap_or_default().to_string_lossy();
        if others.is_empty() { first.into() } else { format!("{first} and {} more", others.len()) }
    }
}
