//! The files of an analysis.

use crate::{Error, Result};
use pareido_analysis::calibration::{Calibration, FORMAT};
use pareido_analysis::summary::Summary;
use pareido_files::{Existing, Staged};
use pareido_report::analysis::AnalysisReport;
use std::path::{Path, PathBuf};

const METHODS_FILE: &str = "methods.txt";

/// Where a report's SVG files and methods paragraph go: `report.html` has `report-figures/`.
pub fn figures_folder(report: &Path) -> PathBuf {
    beside(report, "-figures")
}

/// A path with the same stem and another ending.
pub(crate) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(ending);
    path.with_file_name(name)
}

/// Writes a report and its figures, for their owner alone.
pub fn write_report(report: AnalysisReport, path: &Path, existing: Existing) -> Result<()> {
    existing.check(path)?;
    let folder = Staged::folder(&figures_folder(path), existing, METHODS_FILE)?.private();
    for (number, figure) in (1..).zip(&report.figures) {
        let file = folder.path().join(format!("{number:02}_{}.svg", figure.name));
        pareido_files::write(&file, existing, figure.svg.0.as_bytes())?;
    }
    pareido_files::write(&folder.path().join(METHODS_FILE), existing, (report.methods + "\n").as_bytes())?;
    pareido_files::write_private(path, existing, report.html.as_bytes())?;
    Ok(folder.commit()?)
}

/// Everyone's psychometric curves, from which a form's dial can be set.
pub fn calibration(summary: &Summary) -> Result<Calibration> {
    let curves: Vec<_> = summary.psychometric.iter().filter_map(|kind| kind.pooled.clone().ok()).collect();
    if curves.is_empty() {
        let reason = summary.psychometric.iter().find_map(|kind| kind.pooled.as_ref().err().copied());
        let reason = reason.unwrap_or("no column `power` or `lambda` varies");
        return Err(Error::Refused(format!(
            "there is nothing to calibrate: {reason}; give a form with three or more powers, from unseen to plain"
        )));
    }
    Ok(Calibration { format: FORMAT, simulated: summary.simulated || summary.emulated, curves })
}
