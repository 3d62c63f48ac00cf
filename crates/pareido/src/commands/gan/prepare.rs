use crate::commands::options::{FacesOption, ForceOption, SeedOption, one_of};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::gan::{PrepareSet, PreparedSet};
use pareido_stimuli::gan::{Preparation, Preprocess};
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
    #[arg(long = "size", value_name = "PX", default_value_t = Preparation::default().size_px)]
    size_px: u32,
    /// The most faces, and the most scenes, to train on [default: 500, or fewer above 512 px]
    #[arg(long, value_name = "N")]
    train: Option<usize>,
    /// How many of each to hold out, though never more than half
    #[arg(long, value_name = "N", default_value_t = Preparation::default().test)]
    test: usize,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let preparation = Preparation {
            faces: self.faces.faces,
            scenes: self.scenes,
            preprocess: self.preprocess.into_iter().collect(),
            size_px: self.size_px,
            train: self.train,
            test: self.test,
        };
        let job = PrepareSet { preparation, seed: self.seed.seed(), output: self.output, force: self.force.force };
        terminal.run(&job, describe)
    }
}

fn describe(prepared: &PreparedSet) -> String {
    let PreparedSet { train_faces, train_scenes, test_faces, test_scenes, .. } = prepared;
    let skipped: String = prepared.skipped.iter().map(|reason| format!("Skipped: {reason}\n")).collect();
    format!(
        "{skipped}Wrote {}: {train_faces} faces and {train_scenes} scenes to train on; \
         {test_faces} faces and {test_scenes} scenes held out.\nSee the held-out ones in {}",
        prepared.set.display(),
        prepared.contact_sheet.display()
    )
}
