//! Sets a dial from people's answers, for every job that takes a power or a λ.

use crate::error::{Error, Result};
use crate::job::Watcher;
use pareido_analysis::calibration::{Calibrated, Calibration, DialKind, FORMAT};
use pareido_core::manifest::FormKind;
use pareido_report::page::percent;
use pareido_stimuli::dial::{Dial, Standing};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Asks for the strengths at which given shares of people see the face.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibrate {
    /// The calibration that [`crate::analyze::Analyze`] wrote.
    pub file: PathBuf,
    /// Each between 0 and 1.
    pub seen: Vec<f64>,
    /// The curve to use, where the calibration has several.
    pub curve: Option<String>,
}

impl Calibrate {
    pub(crate) fn dial(&self, kind: &FormKind, watcher: &dyn Watcher) -> Result<Dial> {
        let found = self.levels(DialKind::Power, kind, watcher)?;
        Ok(Dial {
            powers: found.levels.iter().map(|&level| level as f32).collect(),
            standing: if found.simulated { Standing::Nominal } else { Standing::Calibrated },
            calibration: Some(serde_json::json!(found)),
        })
    }

    pub(crate) fn lambdas(&self, watcher: &dyn Watcher) -> Result<Vec<f32>> {
        let found = self.levels(DialKind::Lambda, &FormKind::Gan, watcher)?;
        Ok(found.levels.iter().map(|&level| level as f32).collect())
    }

    /// Tells the watcher of each level, with its interval.
    fn levels(&self, dial: DialKind, kind: &FormKind, watcher: &dyn Watcher) -> Result<Calibrated> {
        if self.seen.is_empty() || !self.seen.iter().all(|&share| share > 0.0 && share < 1.0) {
            return Err(Error::Refused("[[seen]] must be one or more shares between 0 and 1, such as 0.5".into()));
        }
        let calibration: Calibration = pareido_files::read_json(&self.file, "calibration", FORMAT)?;
        let found = calibration.levels(dial, kind.name(), self.curve.as_deref(), &self.seen);
        let found = found.map_err(|cause| Error::Calibration { path: self.file.clone(), cause })?;

        let people = if found.simulated { "simulated people, so the dial stays nominal" } else { "people" };
        for (index, level) in found.levels.iter().enumerate() {
            let seen = percent(found.seen[index]);
            let interval = match found.intervals[index] {
                Some([low, high]) => format!(" (95% interval {low:.3} to {high:.3})"),
                None => String::new(),
            };
            watcher.note(&format!(
                "Seen by {seen}: {} {level}{interval}, from {} {people}.",
                dial.name(),
                found.people
            ));
        }
        Ok(found)
    }
}
