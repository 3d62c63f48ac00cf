//! Predicts how face-like pictures are.

mod against;
mod gallery;
mod pictures;
mod result;
mod sheet;

use crate::data::DataSource;
use crate::detector::usual_threshold;
use crate::error::{Error, Result};
use crate::job::{Job, Stage, Watcher};
use gallery::Scoring;
use pareido_core::fields::check_range;
use pareido_core::ticker;
use pareido_neural::compute::Compute;
use pareido_neural::faceness::Faceness;
use pareido_workflow::guard::sparing_answers;
use pictures::{Pictures, has_extension};
use rayon::prelude::*;
pub use result::{Against, FormScores, OfItem, ScoredFace, ScoredPicture, Scores, Unreadable};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Score {
    /// Pictures and folders of them, or one form.
    pub pictures: Vec<PathBuf>,
    /// With none, the built-in weights.
    pub weights: Option<PathBuf>,
    /// A picture's strongest face is always given, and others if they score above this. A form's picture with no
    /// planted face is flagged if it does.
    #[serde(default = "usual_threshold")]
    pub threshold: f32,
    /// People's answers to the same pictures.
    pub against: Option<DataSource>,
    /// Where to write a table, with a row for each picture.
    pub table: Option<PathBuf>,
    /// Where to write a ranked gallery.
    pub report: Option<PathBuf>,
    #[serde(default)]
    pub force: bool,
}

impl Job for Score {
    type Output = Scores;

    fn run(&self, watcher: &dyn Watcher) -> Result<Scores> {
        check_range("threshold", self.threshold, 0.0..=1.0)?;
        let network = Faceness::open(self.weights.as_deref(), &Compute::default().mixed())?;
        let pictures = Pictures::open(&self.pictures)?;
        self.check_outputs()?;
        let answers = self.against.as_ref().map(|data| against::Answers::read(data, &pictures, watcher)).transpose()?;

        let mut scores = self.score_all(&network, &pictures, watcher)?;
        scores.form = pictures.form().map(|form| FormScores::of(form, &scores.images, self.threshold));
        scores.against = answers.map(|answers| answers.compare_with(&mut scores.images, watcher));

        let existing = sparing_answers(self.force);
        if let Some(path) = &self.table {
            sheet::of(&scores.images).write_csv(path, existing)?;
        }
        if let Some(path) = &self.report {
            let scoring = Scoring { network: &network, weights: self.weights.as_deref(), threshold: self.threshold };
            let page = gallery::render(scoring, &scores, &pictures, watcher)?;
            pareido_files::write(path, existing, page.as_bytes())?;
        }
        scores.written = self.table.iter().chain(&self.report).cloned().collect();
        Ok(scores)
    }
}

impl Score {
    fn check_outputs(&self) -> Result<()> {
        // An output's name is easily forgotten, so that a picture or a table of answers takes its place.
        if let Some(path) = &self.table {
            check_extension("[[table]]", path, "csv")?;
            if path.exists() && !sheet::is_at(path) {
                let path = path.display();
                return Err(Error::Refused(format!(
                    "{path} is no table of scores, so it is not replaced; choose another name, or to compare with \
                     its answers give [[against]]"
                )));
            }
        }
        if let Some(path) = &self.report {
            check_extension("[[report]]", path, "html")?;
        }
        for path in self.table.iter().chain(&self.report) {
            match &self.against {
                Some(data) => data.check_output(path, sparing_answers(self.force))?,
                None => sparing_answers(self.force).check(path)?,
            }
        }
        Ok(())
    }

    /// A picture that cannot be read is named, and keeps no other from being scored.
    fn score_all(&self, network: &Faceness, pictures: &Pictures, watcher: &dyn Watcher) -> Result<Scores> {
        let progress = watcher.progress(Stage::Scoring);
        let tick = ticker(&progress, pictures.count());
        let outcomes = (0..pictures.count()).into_par_iter().map(|index| {
            let sight = pictures.read(index).map(|picture| network.look(&picture));
            tick()?;
            Ok(sight.map(|sight| ScoredPicture::new(pictures, index, &sight, self.threshold)))
        });
        let outcomes: Vec<_> = outcomes.collect::<Result<_>>()?;

        let mut scores = Scores::default();
        for (index, outcome) in outcomes.into_iter().enumerate() {
            match outcome {
                Ok(scored) => scores.images.push(scored),
                Err(error) if pictures.count() == 1 => return Err(error.into()),
                Err(error) => {
                    watcher.note(&format!("Not scored: {error}"));
                    let problem = watcher.reword(&error.to_string());
                    scores.unreadable.push(Unreadable { file: pictures.path(index), problem });
                }
            }
        }
        if scores.images.is_empty() {
            return Err(Error::Refused("none of the pictures could be read".into()));
        }
        Ok(scores)
    }
}

fn check_extension(field: &str, path: &Path, extension: &str) -> Result<()> {
    if has_extension(path, &[extension]) {
        return Ok(());
    }
    Err(Error::Refused(format!("{field} needs a name that ends in .{extension}, and not {}", path.display())))
}
