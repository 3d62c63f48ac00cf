//! The options that set a dial from people's answers, for every command that takes a power or a λ.

use crate::terminal::Terminal;
use anyhow::{Context, Result};
use pareido_analysis::calibration::{Calibrated, Calibration, Dial, FORMAT};
use pareido_report::page::percent;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CalibrationOption {
    /// Set the strength from people's answers, with a file from `analyze --calibration`
    #[arg(long, value_name = "FILE", requires = "seen")]
    calibration: Option<PathBuf>,
    /// The share of people who should see the face, such as 0.5, or a list of shares
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = share, requires = "calibration")]
    seen: Vec<f64>,
    /// The curve to use, where the calibration has several
    #[arg(long, value_name = "NAME", requires = "calibration")]
    curve: Option<String>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share < 1.0).ok_or("give a share between 0 and 1, such as 0.5")
}

impl CalibrationOption {
    /// The levels that give the wanted shares on pictures of `kind`; `None` if no calibration was given.
    pub fn levels(&self, dial: Dial, kind: &str, terminal: &Terminal) -> Result<Option<Calibrated>> {
        let Some(path) = &self.calibration else { return Ok(None) };
        let calibration: Calibration = pareido_files::read_json(path, "calibration", FORMAT)?;
        let found = calibration.levels(dial, kind, self.curve.as_deref(), &self.seen);
        let found = found.with_context(|| format!("cannot use {}", path.display()))?;
        let people = if found.simulated { "simulated people, so the dial stays nominal" } else { "people" };
        for ((seen, level), interval) in found.seen.iter().zip(&found.levels).zip(&found.intervals) {
            let interval = interval.map(|[low, high]| format!(" (95% interval {low:.3} to {high:.3})"));
            let (seen, dial, interval) = (percent(*seen), dial.name(), interval.unwrap_or_default());
            terminal.note(&format!("Seen by {seen}: {dial} {level}{interval}, from {} {people}.", found.people));
        }
        Ok(Some(found))
    }
}
