use super::OutputOptions;
use crate::commands::calibration::CalibrationOption;
use crate::commands::options::{FacesOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use pareido_core::manifest::form_kind;
use pareido_stimuli::blend::BlendForm;
use pareido_stimuli::picture;
use std::path::PathBuf;

/// Work a face into each of your photographs, at each power
///
/// Power 0 is the untouched photograph, and at 1 the face is plain. The dial is nominal until people's answers
/// calibrate it.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pareido form blend rocks.jpg clouds.jpg -o blends --power 0,0.25,0.5,0.75,1 --controls"
)]
pub struct Args {
    /// Photographs, or folders of them
    #[arg(required = true, value_name = "PHOTO")]
    photos: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    /// How strongly the face is worked in, from 0 to 1
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "0,0.25,0.5,0.75,1")]
    #[arg(allow_negative_numbers = true, conflicts_with = "calibration")]
    power: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    /// Add versions with the features scrambled, and with the face upside down
    #[arg(long)]
    controls: bool,
    #[command(flatten)]
    faces: FacesOption,
    /// The region's height as a share of the shorter side [default: whichever of 0.54, 0.63 and 0.73 suits]
    #[arg(long, value_name = "SHARE")]
    face_size: Option<f32>,
    /// Shrink larger photographs to this longest side
    #[arg(long, value_name = "PX", default_value_t = 2048)]
    max_size: u32,
    #[command(flatten)]
    seed: SeedOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let OutputOptions { output, credit, force } = self.output;
        let listed =
            self.photos.into_iter().map(|path| if path.is_dir() { picture::list(&path) } else { Ok(vec![path]) });
        let photos = listed.collect::<Result<Vec<_>, _>>()?.concat();
        if let Ok(replaced) = output.canonicalize() {
            let is_inside = |photo: &PathBuf| photo.canonicalize().is_ok_and(|photo| photo.starts_with(&replaced));
            ensure!(!photos.iter().any(is_inside), "{} holds the photographs; choose another output", output.display());
        }
        let settings = BlendForm {
            dial: super::dial(self.power, &self.calibration, form_kind::BLEND, terminal)?,
            controls: self.controls,
            face_size: self.face_size,
            max_side_px: self.max_size,
            credits: credit,
        };
        let (faces, seed) = (self.faces.open()?, self.seed.seed());
        let form = settings.write(&photos, &faces, seed, &output, force.existing(), &terminal.progress("Blending"))?;
        super::finish(&form, terminal)
    }
}
