use super::output::{OutputOptions, describe};
use crate::commands::calibration::CalibrationOption;
use crate::commands::options::{FacesOption, SeedOption, one_of};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::forms::MakeForm;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::form::Inputs;
use pareido_stimuli::noise::{Noise, NoiseKind};
use pareido_stimuli::noise_form::NoiseForm;

fn usual() -> NoiseForm {
    NoiseForm::default()
}

/// A noise pareidolia test: two-tone noise, with a face in some pictures
///
/// No published cut-off applies to generated pictures.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  pareido form noise -o form\n  pareido form noise -o graded --items 60 --signal 30 --power 0.3,0.45,0.6 --lures 6"
)]
pub struct Args {
    #[command(flatten)]
    output: OutputOptions,
    /// Scored pictures
    #[arg(long, value_name = "N", default_value_t = usual().items)]
    items: usize,
    /// How many of them hold a face [default: a fifth, so 8 of 40]
    #[arg(long, value_name = "N")]
    signal: Option<usize>,
    /// Practice pictures, which come first
    #[arg(long, value_name = "N", default_value_t = usual().practice)]
    practice: usize,
    #[command(flatten)]
    faces: FacesOption,
    /// How strongly faces are mixed in, from 0 to 1; the faces take a list in turn
    #[arg(long = "power", value_name = "P", value_delimiter = ',', default_value = "1", allow_negative_numbers = true)]
    #[arg(conflicts_with = "calibration")]
    powers: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    /// How many of the other pictures hold a face too faint to count; they are scored as noise
    #[arg(long, value_name = "N", default_value_t = usual().lures)]
    lures: usize,
    /// The power of a lure
    #[arg(long, value_name = "P", default_value_t = usual().lure_power)]
    lure_power: f32,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten, next_help_heading = "The pictures")]
    look: Look,
}

#[derive(clap::Args)]
struct Look {
    /// 1/f noise as in the clinical test, or Perlin noise
    #[arg(long, value_name = "KIND", value_parser = one_of::<NoiseKind>(&["spectral", "perlin"]), default_value = "spectral")]
    noise: NoiseKind,
    #[arg(long, value_name = "PX", default_value_t = usual().width)]
    width: usize,
    /// [default: three quarters of the width]
    #[arg(long, value_name = "PX")]
    height: Option<usize>,
    /// Forehead to chin, as a share of the shorter side
    #[arg(long, value_name = "SHARE", default_value_t = usual().face_size)]
    face_size: f32,
    /// The noise's corner frequency, in cycles per picture height; more gives smaller blobs
    #[arg(long, value_name = "N", default_value_t = usual().noise.cycles)]
    cycles: f32,
    /// Above the corner, amplitude falls as 1/f to this power; less gives rougher edges
    #[arg(long, value_name = "N", default_value_t = usual().noise.exponent)]
    exponent: f32,
    /// Noise is white above this many standard deviations
    #[arg(long = "threshold", value_name = "SD", default_value_t = usual().threshold_sd, allow_negative_numbers = true)]
    threshold_sd: f32,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let look = self.look;
        let design = NoiseForm {
            items: self.items,
            signal: self.signal,
            practice: self.practice,
            dial: Dial::nominal(self.powers),
            lures: self.lures,
            lure_power: self.lure_power,
            width: look.width,
            height: look.height,
            face_size: look.face_size,
            noise: Noise { kind: look.noise, cycles: look.cycles, exponent: look.exponent },
            threshold_sd: look.threshold_sd,
        };
        let job = MakeForm {
            design,
            inputs: Inputs { faces: self.faces.faces, credits: self.output.credit, ..Inputs::default() },
            calibration: self.calibration.into_request(),
            seed: self.seed.seed(),
            output: self.output.output,
            force: self.output.force.force,
        };
        terminal.run(&job, describe)
    }
}
