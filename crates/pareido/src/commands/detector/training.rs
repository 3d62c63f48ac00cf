//! What the trainings share: whose faces they use, where the weights go, and the closing summary.

use crate::commands::options::ForceOption;
use pareido_jobs::detector::{MeanLoss, TrainedWeights, WeightsOutput};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct PortraitOptions {
    /// Portraits to generate pictures from, beside the built-in face model
    #[arg(long, value_name = "FOLDER")]
    pub faces: Option<PathBuf>,
    /// Leave out every Nth portrait, to test on later
    #[arg(long, value_name = "N", requires = "faces", value_parser = clap::value_parser!(u16).range(2..))]
    pub hold_out: Option<u16>,
}

#[derive(clap::Args)]
pub struct WeightsOptions {
    /// The safetensors file to write. Until training ends, FILE.partial holds the latest weights
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Store 16-bit numbers, which halves the file
    #[arg(long)]
    half: bool,
    #[command(flatten)]
    force: ForceOption,
}

impl WeightsOptions {
    pub fn into_request(self) -> WeightsOutput {
        WeightsOutput { file: self.output, half: self.half, force: self.force.force }
    }
}

pub fn describe(trained: &TrainedWeights) -> String {
    let mut text = "    step     loss\n".to_owned();
    for MeanLoss { step, loss } in &trained.losses {
        text += &format!("{step:>8} {loss:>8.4}\n");
    }
    text + &format!("Wrote {}", trained.weights.display())
}
