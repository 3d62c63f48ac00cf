use super::one_of;
use crate::commands::options::{FacesOption, ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_stimuli::form::CONTACT_SHEET;
use pareido_stimuli::gan::{Preparation, Preprocess, prepare};
use serde_json::json;
use std::path::PathBuf;

/// Make a training set: faces reduced to their eyes and mouth, and natural scenes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido gan prepare --scenes landscapes -o set
  pareido gan prepare --faces CelebAMask-HQ --scenes landscapes --preprocess blur,noise --train 100 -o thesis-set")]
pub struct Args {
    #[command(flatten)]
    faces: FacesOption,
    /// Photographs of natural scenes; may be repeated
    #[arg(long, value_name = "FOLDER", required = true, num_args = 1..)]
    scenes: Vec<PathBuf>,
    /// How the head is taken away: shade lays the features on a blurred scene; blur and noise are the thesis's
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "shade", value_parser = one_of::<Preprocess>(&["shade", "blur", "noise"]))]
    preprocess: Vec<Preprocess>,
    /// The folder to make
    #[arg(short, long, value_name = "SET")]
    output: PathBuf,
    /// The side of each picture, divisible by 4
    #[arg(long, value_name = "PX", default_value_t = 256)]
    size: u32,
    /// The most faces, and the most scenes, to train on [default: 500, or fewer above 512 px]
    #[arg(long, value_name = "N")]
    train: Option<usize>,
    /// How many of each to hold out, though never more than half
    #[arg(long, value_name = "N", default_value_t = 15)]
    test: usize,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let plan = Preparation {
            faces: self.faces.faces,
            scenes: self.scenes,
            preprocess: self.preprocess.into_iter().collect(),
            size_px: self.size,
            train: self.train,
            test: self.test,
        };
        let set =
            prepare(&plan, &self.output, self.force.existing(), self.seed.seed(), &terminal.progress("Preparing"))?
                .manifest;
        let (folder, sheet) =
            (self.output.display().to_string(), self.output.join(CONTACT_SHEET).display().to_string());
        let [train_faces, train_scenes, test_faces, test_scenes] =
            [&set.train_faces, &set.train_scenes, &set.test_faces, &set.test_scenes].map(Vec::len);
        let result = json!({
            "set": folder, "preprocess": set.preprocess, "size_px": set.size_px, "contact_sheet": sheet, "skipped": set.skipped,
            "train_faces": train_faces, "train_scenes": train_scenes, "test_faces": test_faces, "test_scenes": test_scenes,
        });
        terminal.finish(&result, || {
            let skipped: String = set.skipped.iter().map(|reason| format!("Skipped: {reason}\n")).collect();
            format!(
                "{skipped}Wrote {folder}: {train_faces} faces and {train_scenes} scenes to train on; {test_faces} faces and {test_scenes} scenes held out.\n\
                 See the held-out ones in {sheet}"
            )
        })
    }
}
