//! Puts pictures through a generator: one of ours, or one from pytorch-CycleGAN-and-pix2pix.

use crate::error::{Error, Result};
use crate::fields::{paths_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_core::seed::Seed;
use pareido_files::{Existing, Staged};
use pareido_neural::compute::{Compute, Device, Precision, on_pool};
use pareido_neural::gan::Generator;
use pareido_stimuli::picture;
use pareido_workflow::guard::sparing_answers;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Translate {
    /// Pictures, or folders of them.
    pub pictures: Vec<PathBuf>,
    /// The generator.
    pub weights: PathBuf,
    #[serde(default)]
    pub device: Device,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    /// The folder in which each picture is written, as a PNG of the same stem and size.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize)]
pub struct Translated {
    #[serde(serialize_with = "paths_as_text")]
    pub files: Vec<PathBuf>,
}

impl Job for Translate {
    type Output = Translated;

    fn run(&self, watcher: &dyn Watcher) -> Result<Translated> {
        let existing = sparing_answers(self.force);
        let sources = picture::picture_files(&self.pictures)?;
        let targets = self.targets(&sources, existing)?;
        let generator = Generator::read(&self.weights, &Compute::new(self.device, Precision::F32)?)?;

        let progress = watcher.progress(Stage::Translating);
        let mut staged = Vec::new();
        for (source, target) in sources.iter().zip(&targets) {
            let translated = on_pool(|| generator.translate_file(source, self.seed))?;
            let file = Staged::new(target, existing)?;
            pareido_files::write(file.path(), Existing::Refuse, &picture::png(&translated.into()))?;
            staged.push(file);
            progress(staged.len(), sources.len())?;
        }
        // Only now, so that a bad picture leaves no half of the output behind.
        for file in staged {
            file.commit()?;
        }
        Ok(Translated { files: targets })
    }
}

impl Translate {
    /// Where each picture goes. It is an error if any would replace another, or its own source.
    fn targets(&self, sources: &[PathBuf], existing: Existing) -> Result<Vec<PathBuf>> {
        let mut targets = Vec::new();
        let mut taken = HashMap::new();
        for source in sources {
            let stem = picture::stem(source);
            let target = self.output.join(format!("{stem}.png"));
            existing.check(&target)?;
            // Some disks do not tell letter cases apart.
            if let Some(other) = taken.insert(stem.to_lowercase(), source) {
                let [other, source, target] = [other, source, &target].map(|path| path.display());
                return Err(Error::Refused(format!("{other} and {source} would both become {target}; rename one")));
            }
            if target.exists() && source.canonicalize().ok() == target.canonicalize().ok() {
                let target = target.display();
                return Err(Error::Refused(format!("{target} would replace its own source; choose another folder")));
            }
            targets.push(target);
        }
        Ok(targets)
    }
}
