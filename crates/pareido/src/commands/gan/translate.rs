use super::DeviceOption;
use crate::commands::options::{ForceOption, SeedOption};
use crate::terminal::Terminal;
use anyhow::{Result, bail};
use pareido_files::{Existing, Staged};
use pareido_neural::compute::{Precision, on_pool};
use pareido_neural::gan::Generator;
use pareido_stimuli::picture;
use serde_json::json;
use std::collections::HashMap;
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
        let listed =
            self.pictures.iter().map(|path| if path.is_dir() { picture::list(path) } else { Ok(vec![path.clone()]) });
        let sources = listed.collect::<Result<Vec<_>, _>>()?.concat();
        let targets: Vec<PathBuf> = sources.iter().map(|path| self.output.join(picture::stem(path) + ".png")).collect();
        let mut taken = HashMap::new();
        for (source, target) in sources.iter().zip(&targets) {
            self.force.existing().check(target)?;
            // Some disks do not tell letter cases apart.
            if let Some(other) = taken.insert(picture::stem(source).to_lowercase(), source) {
                bail!(
                    "{} and {} would both become {}; rename one",
                    other.display(),
                    source.display(),
                    target.display()
                );
            }
            if target.exists() && source.canonicalize().ok() == target.canonicalize().ok() {
                bail!("{} would replace its own source; choose another folder", target.display());
            }
        }
        let generator = Generator::read(&self.weights, &self.device.compute(Precision::F32)?)?;
        let (progress, mut staged) = (terminal.progress("Translating"), Vec::new());
        for (source, target) in sources.iter().zip(&targets) {
            let translated = on_pool(|| generator.translate_file(source, self.seed.seed()))?;
            let file = Staged::new(target, self.force.existing())?;
            pareido_files::write(file.path(), Existing::Refuse, &picture::png(&translated.into()))?;
            staged.push(file);
            progress(staged.len(), sources.len())?;
        }
        // Only now, so that a bad picture leaves no half of the output behind.
        staged.into_iter().try_for_each(Staged::commit)?;
        drop(progress);
        let files: Vec<String> = targets.iter().map(|path| path.display().to_string()).collect();
        terminal.finish(&json!({ "files": files }), || {
            format!("Pictures written to {}: {}", self.output.display(), files.len())
        })
    }
}
