use super::DeviceOption;
use crate::commands::calibration::CalibrationOption;
use crate::commands::form::{OutputOptions, describe, dial};
use crate::commands::options::{FacesOption, SeedOption};
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_core::manifest::form_kind;

use pareido_neural::gan::{Design, Generated};
use pareido_stimuli::gan::confounds::Condition;
use serde_json::json;
use std::path::PathBuf;

/// Make a form of scene-like stimuli and their controls
///
/// Each face goes through each generator with its eyes and mouth kept, and removed. Until people's answers have
/// calibrated it, power is nominal.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido gan generate -o my-study/forms/scenes
  pareido gan generate run -o my-study/forms/lambdas
  pareido gan generate -o half-seen --calibration calibration.json --seen 0.5")]
pub struct Args {
    /// A folder from `gan train`, whose held-out faces and scenes are used [default: the built-in generator]
    run: Option<PathBuf>,
    /// The face's strength, from 0 to 1 [default: 0.4,0.7,1 for a dial, and otherwise 1]
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_negative_numbers = true,
        conflicts_with = "calibration"
    )]
    power: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    #[command(flatten)]
    faces: FacesOption,
    /// Photographs to lay the faces on; may be repeated [default: the run's, or invented landscapes]
    #[arg(long, value_name = "FOLDER")]
    scenes: Vec<PathBuf>,
    /// How many faces
    #[arg(long, value_name = "N", default_value_t = 15)]
    count: usize,
    /// The side of each picture, divisible by 4 [default: the size trained on]
    #[arg(long, value_name = "PX")]
    size: Option<u32>,
    /// Leave out the real faces and scenes
    #[arg(long)]
    no_anchors: bool,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    precision: super::PrecisionOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: OutputOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let OutputOptions { output, credit, force } = self.output;
        let dial = dial(self.power, &self.calibration, form_kind::GAN, terminal)?;
        let design = Design {
            run: self.run,
            dial: Some(dial).filter(|dial| !dial.powers.is_empty()),
            faces: self.faces.faces,
            scenes: self.scenes,
            count: self.count,
            size_px: self.size,
            anchors: !self.no_anchors,
            credits: credit,
        };
        let compute = self.device.compute(self.precision.precision)?;
        let Generated { form, conditions, notes } =
            design.write(&output, force.existing(), self.seed.seed(), &compute, &terminal.progress("Generating"))?;
        notes.iter().for_each(|note| terminal.note(note));
        let (mut result, summary) = describe(&form);
        (result["conditions"], result["notes"]) = (json!(conditions), json!(notes));
        terminal.finish(&result, || format!("{}\n{summary}", table(&conditions)))
    }
}

fn table(conditions: &[Condition]) -> String {
    let row = |condition: &Condition| {
        let name: Vec<String> = condition.conditions.iter().map(|(name, level)| format!("{name} {level}")).collect();
        let cells = condition.mean.values().zip(condition.sd.values()).map(|both| match both {
            (Some(mean), Some(sd)) => format!("{mean:.3} ± {sd:.3}"),
            (Some(mean), None) => format!("{mean:.3}"),
            (None, _) => String::new(),
        });
        [name.join(", "), condition.pictures.to_string()].into_iter().chain(cells).collect()
    };
    let head = ["Condition (mean ± SD)", "Pictures", "Luminance", "Contrast", "Spectral slope", "Feature contrast"];
    columns(&head, conditions.iter().map(row))
}
