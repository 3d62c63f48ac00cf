use crate::commands::compute::DeviceOption;
use crate::commands::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_jobs::gan::Translate;
use std::path::PathBuf;

/// Put pictures through a generator: one of ours, or one from pytorch-CycleGAN-and-pix2pix
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  pareido gan translate set/blur/testA/*.png --weights latest_net_G_A.pth -o translated"
)]
pub struct Args {
    /// Pictures, or folders of them
    #[arg(value_name = "PICTURE", required = true)]
    pictures: Vec<PathBuf>,
    /// A generator, as .pth or safetensors
    #[arg(long, value_name = "FILE")]
    weights: PathBuf,
    /// Each picture is written here as a PNG of the same stem and size
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let job = Translate {
            pictures: self.pictures,
            weights: self.weights,
            device: self.device.device,
            seed: self.seed.seed(),
            output: self.output,
            force: self.force.force,
        };
        terminal.run(&job, |done| format!("Pictures written to {}: {}", job.output.display(), done.files.len()))
    }
}
