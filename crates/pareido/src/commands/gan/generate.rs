use crate::commands::calibration::CalibrationOption;
use crate::commands::compute::{DeviceOption, PrecisionOption};
use crate::commands::form::output::{OutputOptions, describe};
use crate::commands::options::{FacesOption, SeedOption};
use crate::terminal::{Terminal, columns};
use anyhow::Result;
use pareido_jobs::forms::MakeForm;
use pareido_neural::gan::GanForm;
use pareido_stimuli::dial::Dial;
use pareido_stimuli::form::Inputs;
use pareido_stimuli::gan::confounds::ConditionSummary;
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
        long = "power",
        value_name = "LIST",
        value_delimiter = ',',
        allow_negative_numbers = true,
        conflicts_with = "calibration"
    )]
    powers: Vec<f32>,
    #[command(flatten)]
    calibration: CalibrationOption,
    #[command(flatten)]
    faces: FacesOption,
    /// Photographs to lay the faces on; may be repeated [default: the run's, or invented landscapes]
    #[arg(long, value_name = "FOLDER")]
    scenes: Vec<PathBuf>,
    /// How many faces
    #[arg(long, value_name = "N", default_value_t = GanForm::default().count)]
    count: usize,
    /// The side of each picture, divisible by 4 [default: the size trained on]
    #[arg(long = "size", value_name = "PX")]
    size_px: Option<u32>,
    /// Leave out the real faces and scenes
    #[arg(long)]
    no_anchors: bool,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    precision: PrecisionOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: OutputOptions,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let design = GanForm {
            dial: (!self.powers.is_empty()).then(|| Dial::nominal(self.powers)),
            count: self.count,
            size_px: self.size_px,
            anchors: !self.no_anchors,
            device: self.device.device,
            precision: self.precision.precision,
        };
        let job = MakeForm {
            design,
            inputs: Inputs {
                faces: self.faces.faces,
                pictures: self.scenes,
                run: self.run,
                credits: self.output.credit,
                ..Inputs::default()
            },
            calibration: self.calibration.into_request(),
            seed: self.seed.seed(),
            output: self.output.output,
            force: self.output.force.force,
        };
        let written = terminal.watch(&job)?;
        let conditions = written.statistics.as_ref().map_or(&[][..], |statistics| &statistics.conditions);
        terminal.print(&json!(written), || format!("{}\n{}", table(conditions), describe(&written)))
    }
}

fn table(conditions: &[ConditionSummary]) -> String {
    let head = ["Condition (mean ± SD)", "Pictures", "Luminance", "Contrast", "Spectral slope", "Feature contrast"];
    columns(&head, conditions.iter().map(row))
}

fn row(condition: &ConditionSummary) -> Vec<String> {
    let levels: Vec<String> = condition.conditions.iter().map(|(name, level)| format!("{name} {level}")).collect();
    let mut cells = vec![levels.join(", "), condition.pictures.to_string()];
    for mean_and_sd in condition.mean.values().zip(condition.sd.values()) {
        cells.push(match mean_and_sd {
            (Some(mean), Some(sd)) => format!("{mean:.3} ± {sd:.3}"),
            (Some(mean), None) => format!("{mean:.3}"),
            (None, _) => String::new(),
        });
    }
    cells
}
