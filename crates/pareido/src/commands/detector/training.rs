//! The loop that both trainings share: progress, checkpoints and the closing summary.

use crate::commands::options::ForceOption;
use crate::terminal::Terminal;
use anyhow::{Result, ensure};
use pareido_files::Existing;
use pareido_neural::compute::on_pool;
use pareido_neural::weights::{Storage, Weights};
use serde_json::json;
use std::path::PathBuf;

const CHECKPOINT_STEPS: usize = 500;

#[derive(clap::Args)]
pub struct Output {
    /// The safetensors file to write. Until training ends, FILE.partial holds the latest weights
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Store 16-bit numbers, which halves the file
    #[arg(long)]
    half: bool,
    #[command(flatten)]
    force: ForceOption,
}

impl Output {
    /// Calls `step` for each step's loss, and writes what `weights` gives.
    pub fn train<T: Send>(
        &self,
        terminal: &Terminal,
        steps: usize,
        mut trainer: T,
        step: impl Fn(&mut T) -> Result<f32> + Sync,
        weights: impl Fn(&T) -> Weights,
    ) -> Result<()> {
        self.force.existing().check(&self.output)?;
        let (partial, progress) = (self.output.with_added_extension("partial"), terminal.progress("Training"));
        self.force.existing().check(&partial)?;
        let mut losses = Vec::new();
        for start in (0..steps).step_by(CHECKPOINT_STEPS) {
            let stretch = start..steps.min(start + CHECKPOINT_STEPS);
            let one = |done| {
                progress(done, steps)?;
                let loss = step(&mut trainer)?;
                ensure!(loss.is_finite(), "training diverged at step {}; lower --rate", done + 1);
                Ok(loss)
            };
            let loss = on_pool(|| stretch.clone().map(one).sum::<Result<f32>>())? / stretch.len() as f32;
            losses.push(json!({ "step": stretch.end, "loss": loss }));
            weights(&trainer).write(&partial, Existing::Replace, Storage::F32)?;
        }
        drop(progress);
        let storage = if self.half { Storage::F16 } else { Storage::F32 };
        weights(&trainer).write(&self.output, self.force.existing(), storage)?;
        std::fs::remove_file(partial)?;
        terminal.finish(&json!({ "weights": self.output.to_string_lossy(), "steps": steps, "losses": losses }), || {
            let row = |row: &serde_json::Value| {
                format!("{:>8} {:>8.4}\n", row["step"].to_string(), row["loss"].as_f64().unwrap_or_default())
            };
            format!("    step     loss\n{}Wrote {}", losses.iter().map(row).collect::<String>(), self.output.display())
        })
    }
}
