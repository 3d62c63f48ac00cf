use super::training::Output;
use crate::commands::options::SeedOption;
use crate::terminal::Terminal;
use anyhow::Result;
use pareido_neural::compute::Compute;
use pareido_neural::detector::{Detector, Example, Trainer, WiderFace};
use pareido_neural::schedule::Schedule;
use pareido_stimuli::Error;
use pareido_stimuli::faces::{FaceFolder, is_held_out};
use pareido_stimuli::two_tone::TwoTone;
use std::path::{Path, PathBuf};

/// Train or fine-tune the detector, on generated two-tone pictures or on WIDER FACE annotations
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  pareido detector train --steps 2000 -o two-tone.safetensors\n  \
    pareido detector train --annotations wider_face_train_bbx_gt.txt --images WIDER_train/images -o wider.safetensors")]
pub struct Args {
    /// Start from these weights (.pth or safetensors) [default: from scratch]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Learn from photographs labelled in WIDER FACE's format, and not from generated pictures
    #[arg(long, value_name = "FILE", conflicts_with = "faces")]
    annotations: Option<PathBuf>,
    /// Where the annotations' paths start [default: the annotations' folder]
    #[arg(long, value_name = "FOLDER", requires = "annotations")]
    images: Option<PathBuf>,
    /// Portraits to generate pictures from, beside the built-in face model
    #[arg(long, value_name = "FOLDER")]
    faces: Option<PathBuf>,
    /// Leave out every Nth portrait, to test on later
    #[arg(long, value_name = "N", requires = "faces", value_parser = clap::value_parser!(u16).range(2..))]
    hold_out: Option<u16>,
    #[arg(long, default_value_t = 7000)]
    steps: usize,
    /// Pictures in a step
    #[arg(long, default_value_t = 16)]
    batch: usize,
    /// The highest learning rate [default: 0.004 from scratch, 0.001 from weights]
    #[arg(long)]
    rate: Option<f32>,
    #[command(flatten)]
    seed: SeedOption,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let (seed, compute) = (self.seed.seed(), Compute::default());
        let (start, rate) = match &self.weights {
            Some(file) => (Detector::open(Some(file), &compute)?, 0.001),
            None => (Detector::untrained(seed.named("weights"), &compute), 0.004),
        };
        let schedule = Schedule { steps: self.steps, batch: self.batch, rate: self.rate.unwrap_or(rate) }.checked()?;
        let draw: Box<dyn Fn(_) -> Result<Example, Error> + Sync> = if let Some(annotations) = &self.annotations {
            let images = self.images.as_deref().or(annotations.parent()).unwrap_or(Path::new(""));
            let photographs = WiderFace::open(annotations, images)?;
            Box::new(move |seed| photographs.example(seed))
        } else {
            let kept = |index| self.hold_out.is_none_or(|every| !is_held_out(index, every.into()));
            let folder = self.faces.as_deref().map(FaceFolder::open).transpose()?.map(|folder| folder.keeping(kept));
            let generated = TwoTone::new(folder.as_ref(), seed.named("pictures"))?;
            Box::new(move |seed| {
                let (picture, faces) = generated.draw(seed);
                Ok(Example::new(picture, &faces))
            })
        };
        let trainer = Trainer::new(&start, schedule, seed);
        self.output.train(terminal, self.steps, trainer, |run| Ok(run.step(&draw)?), |run| run.detector().weights())
    }
}
