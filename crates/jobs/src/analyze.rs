//! Scores a study or a table of trials.

use crate::data::DataSource;
use crate::error::{Error, Result};
use crate::job::{Job, Watcher};
use pareido_analysis::summary::{self, CURVE_COLUMNS, Summary, SummarySettings};
use pareido_workflow::analysis::{self, figures_folder, write_report};
use pareido_workflow::data::Data;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize, Serializer};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Analyze {
    pub data: DataSource,
    #[serde(default)]
    pub settings: SummarySettings,
    /// Where to write a report, with a folder of its figures beside it.
    pub report: Option<PathBuf>,
    /// Where to write each person's scores.
    pub scores: Option<PathBuf>,
    /// Where to write the psychometric curves, for [`crate::calibration::Calibrate`].
    pub calibration: Option<PathBuf>,
    #[serde(default)]
    pub force: bool,
}

self_cell::self_cell!(
    /// A summary borrows its ids and levels from the trials, so the two are kept together.
    struct SummarisedData {
        owner: Data,
        #[covariant]
        dependent: Summary,
    }
);

/// As JSON, it is its summary.
pub struct Analysis {
    summarised: SummarisedData,
    pub written: Vec<PathBuf>,
}

impl Analysis {
    pub fn summary(&self) -> &Summary<'_> {
        self.summarised.borrow_dependent()
    }
}

impl Serialize for Analysis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.summary().serialize(serializer)
    }
}

impl Job for Analyze {
    type Output = Analysis;

    fn run(&self, watcher: &dyn Watcher) -> Result<Analysis> {
        let outputs = self.outputs();
        for path in &outputs {
            self.data.check_output(path, sparing_answers(self.force))?;
        }
        let data = self.data.load(&["truth"], &self.conditions_needed(), watcher)?;
        let summarised = SummarisedData::try_new(data, |data| self.summarise(data))?;
        watcher.stop_if_cancelled()?;
        self.write(summarised.borrow_owner(), summarised.borrow_dependent(), watcher)?;
        Ok(Analysis { summarised, written: outputs })
    }
}

impl Analyze {
    fn outputs(&self) -> Vec<PathBuf> {
        let figures = self.report.as_deref().map(figures_folder);
        [&self.calibration, &self.scores, &self.report, &figures].into_iter().flatten().cloned().collect()
    }

    fn conditions_needed(&self) -> Vec<&str> {
        let mut names = Vec::new();
        if let Some(compare) = &self.settings.compare {
            names.push(compare.column.as_str());
            if let Some(within) = &compare.within {
                names.push(within);
            }
        }
        names.extend_from_slice(&CURVE_COLUMNS);
        names
    }

    fn summarise<'a>(&self, data: &'a Data) -> Result<Summary<'a>> {
        let settings = SummarySettings { calibrates: self.calibration.is_some(), ..self.settings.clone() };
        Summary::of(&data.table, &settings).map_err(|error| {
            let mut message = format!("{}: {error}", self.data.name());
            if matches!(error, summary::Error::NoColumn(_)) {
                let conditions = data.table.conditions.keys().chain(&data.unread).map(String::as_str);
                let known: Vec<&str> = conditions.chain(["form", "session"]).collect();
                message += &format!("; choose from {}", known.join(", "));
            }
            Error::Refused(message)
        })
    }

    fn write(&self, data: &Data, summary: &Summary, watcher: &dyn Watcher) -> Result<()> {
        let existing = sparing_answers(self.force);
        if let Some(path) = &self.calibration {
            pareido_files::write_json(path, existing, &analysis::calibration(summary)?)?;
        }
        if let Some(path) = &self.scores {
            data.write_if_still_current(|| Ok(analysis::score_sheet(summary).write_csv(path, existing)?))?;
        }
        if let Some(path) = &self.report {
            let notes = watcher.reword_all(&data.notes);
            let materials = analysis::materials(&data.table, summary, data.study.as_ref(), &notes)?;
            let report = pareido_report::analysis::render(summary, &self.data.name(), &materials);
            data.write_if_still_current(|| write_report(report, path, existing))?;
        }
        Ok(())
    }
}
