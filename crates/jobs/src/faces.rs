//! Learns a face model, or draws the faces that a model or a folder gives.

use crate::error::Result;
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_core::fields::check_range;
use pareido_core::seed::Seed;
use pareido_stimuli::faces::{self, FaceFolder, Faces};
use pareido_stimuli::picture;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const USUAL_SHEET_FACES: usize = 24;

/// Learns a model that draws new identities.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LearnFaces {
    /// A folder of frontal portraits with WebMorph landmarks.
    pub portraits: PathBuf,
    /// Leaves out every nth portrait in order of name, to test on.
    pub hold_out: Option<usize>,
    /// Who made the portraits, and their licence. It goes into every form that is made from the model.
    #[serde(default)]
    pub credits: Vec<String>,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct LearnedFaces {
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    pub sitters: usize,
    /// Of shape, and as many of appearance.
    pub components: usize,
    pub bytes: usize,
}

impl Job for LearnFaces {
    type Output = LearnedFaces;

    fn run(&self, watcher: &dyn Watcher) -> Result<LearnedFaces> {
        let existing = sparing_answers(self.force);
        existing.check(&self.output)?;
        let folder = portraits_to_learn_from(&self.portraits, self.hold_out)?;
        let mut credits = self.credits.clone();
        if credits.is_empty() {
            credits.push(format!("Faces: a model learned from the folder \"{}\"", folder.name()));
        }
        let model = faces::learn(&folder, credits, &watcher.progress(Stage::ReadingPortraits))?;
        let bytes = model.to_bytes();
        pareido_files::write(&self.output, existing, &bytes)?;
        Ok(LearnedFaces {
            file: self.output.clone(),
            sitters: model.sitters(),
            components: model.components(),
            bytes: bytes.len(),
        })
    }
}

/// A folder's portraits, less every `hold_out`th.
pub(crate) fn portraits_to_learn_from(folder: &Path, hold_out: Option<usize>) -> Result<FaceFolder> {
    if let Some(every) = hold_out {
        check_range("hold_out", every, 2..=u16::MAX.into())?;
    }
    Ok(FaceFolder::open(folder)?.keeping(|index| hold_out.is_none_or(|every| !faces::is_held_out(index, every))))
}

/// Draws a sheet of faces, in the poses and light that forms use.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DrawFaces {
    /// A folder of portraits, or a face model. With none, the built-in model.
    pub faces: Option<PathBuf>,
    #[serde(default = "usual_count")]
    pub count: usize,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

fn usual_count() -> usize {
    USUAL_SHEET_FACES
}

#[derive(Serialize)]
pub struct DrawnFaces {
    #[serde(serialize_with = "path_as_text")]
    pub file: PathBuf,
    pub faces: usize,
}

impl Job for DrawFaces {
    type Output = DrawnFaces;

    fn run(&self, watcher: &dyn Watcher) -> Result<DrawnFaces> {
        let existing = sparing_answers(self.force);
        check_range("count", self.count, 1..=1000)?;
        existing.check(&self.output)?;
        let sheet = Faces::open(self.faces.as_deref())?.sheet(self.count, self.seed)?;
        watcher.stop_if_cancelled()?;
        pareido_files::write(&self.output, existing, &picture::png(&sheet.into()))?;
        Ok(DrawnFaces { file: self.output.clone(), faces: self.count })
    }
}
