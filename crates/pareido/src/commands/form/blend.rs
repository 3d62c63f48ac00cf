use super::output::{OutputOptions, describe};
use crate::commands::calibration::CalibrationOption;
use crate::commands::options::{FacesOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::forms::MakeForm;
use pareido_stimuli::blend::BlendForm;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::form::Inputs;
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
    #[arg(long = "power", value_name = "LIST", value_delimiter = ',', default_value = "0,0.25,0.5,0.75,1")]
    #[arg(allow_negative_numbers = true, conflicts_with = "calibration")]
    powers: Vec<f32>,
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
    #[arg(long = "max-size", value_name = "PX", default_value_t = BlendForm::default().max_side_px)]
    max_side_px: u32,
    #[command(flatten)]
    seed: SeedOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let design = BlendForm {
            dial: Dial::nominal(self.powers),
            controls: self.controls,
            face_size: self.face_size,
            max_side_px: self.max_side_px,
        };
        let job = MakeForm {
            design,
            inputs: Inputs {
                faces: self.faces.faces,
                pictures: self.photos,
                credits: self.output.credit,
                ..Inputs::default()
            },
            calibration: self.calibration.into_request(),
            seed: self.seed.seed(),
            output: self.output.output,
            force: self.output.force.force,
        };
        terminal.run(&job, describe)
    }
}
