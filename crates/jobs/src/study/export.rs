//! Writes a study's answers for other tools.

use crate::error::{Error, Result};
use crate::job::{Job, Watcher};
use pareido_workflow::Study;
use pareido_workflow::export::{ExportSettings, Exported, Format, Include, Redcap};
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Export {
    pub study: PathBuf,
    /// With none, a workbook if the output ends in `.xlsx`, and otherwise CSV.
    pub format: Option<Format>,
    #[serde(default)]
    pub include: Include,
    /// Only for that format.
    pub redcap: Option<Redcap>,
    /// A file, or for BIDS a folder.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

impl Job for Export {
    type Output = Exported;

    fn run(&self, watcher: &dyn Watcher) -> Result<Exported> {
        let is_workbook = self.output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("xlsx"));
        let format = self.format.unwrap_or(if is_workbook { Format::XLSX } else { Format::CSV });
        if self.redcap.is_some() && format != Format::REDCAP {
            return Err(Error::Refused("[[record_id]], [[events]] and [[nacc]] need [[format: redcap]]".into()));
        }
        let redcap = self.redcap.clone().unwrap_or_default();
        let settings = ExportSettings { format, include: self.include.clone(), redcap };

        let study = Study::open(&self.study)?;
        watcher.stop_if_cancelled()?;
        Ok(study.export(&settings, &self.output, sparing_answers(self.force))?)
    }
}
