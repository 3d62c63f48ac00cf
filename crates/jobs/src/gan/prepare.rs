//! Makes a training set: faces reduced to their eyes and mouth, and natural scenes.

use crate::error::Result;
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_core::seed::Seed;
use pareido_stimuli::form::CONTACT_SHEET;
use pareido_stimuli::gan::{Preparation, Preprocess, prepare};
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrepareSet {
    pub preparation: Preparation,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct PreparedSet {
    #[serde(serialize_with = "path_as_text")]
    pub set: PathBuf,
    pub preprocess: Vec<Preprocess>,
    pub size_px: u32,
    #[serde(serialize_with = "path_as_text")]
    pub contact_sheet: PathBuf,
    /// A sentence for each file that was left out, with the reason.
    pub skipped: Vec<String>,
    pub train_faces: usize,
    pub train_scenes: usize,
    pub test_faces: usize,
    pub test_scenes: usize,
}

impl Job for PrepareSet {
    type Output = PreparedSet;

    fn run(&self, watcher: &dyn Watcher) -> Result<PreparedSet> {
        let progress = watcher.progress(Stage::PreparingSet);
        let set = prepare(&self.preparation, &self.output, sparing_answers(self.force), self.seed, &progress)?.manifest;
        Ok(PreparedSet {
            set: self.output.clone(),
            preprocess: set.preprocess,
            size_px: set.size_px,
            contact_sheet: self.output.join(CONTACT_SHEET),
            skipped: set.skipped,
            train_faces: set.train_faces.len(),
            train_scenes: set.train_scenes.len(),
            test_faces: set.test_faces.len(),
            test_scenes: set.test_scenes.len(),
        })
    }
}
