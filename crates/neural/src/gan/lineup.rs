//! The generators that a form draws on, and the faces and scenes that go through them.

use super::run::{GENERATOR, Status};
use super::{Design, Error, Generator, Run};
use crate::compute::Compute;
use pareido_core::seed::Seed;
use pareido_stimuli::gan::{Material, Preprocess, Scene, Sources, landscape};
use rayon::prelude::*;

const BUILT_IN_CREDIT: &str = "Generator: Pareido's own, trained on the Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0) and on the photographs credited in Pareido's docs/generator-credits.md";

/// A generator, with the conditions that tell it from the others.
pub struct Maker {
    pub generator: Generator,
    pub preprocess: Preprocess,
    /// The share of its contrast that the face has at power 1.
    pub strength: f32,
    pub conditions: Vec<(&'static str, String)>,
}

pub fn makers(run: Option<&Run>, jobs: &[Status], compute: &Compute) -> Result<Vec<Maker>, Error> {
    let Some(run) = run else {
        return Ok(vec![Maker {
            generator: Generator::built_in(compute)?,
            preprocess: Preprocess::Shade,
            strength: 1.0,
            conditions: Vec::new(),
        }]);
    };
    let maker = |Status { job, .. }: &Status| {
        let mut conditions = Vec::new();
        if !run.settings.dial || jobs.iter().any(|other| other.job.lambda != job.lambda) {
            conditions.push(("lambda", job.lambda.to_string()));
        }
        if jobs.iter().any(|other| other.job.seed != job.seed) {
            conditions.push(("training_seed", job.seed.to_string()));
        }
        let generator = Generator::read(&run.folder_of(job).join(GENERATOR), compute)?;
        Ok(Maker { generator, preprocess: job.preprocess, strength: run.settings.strength(job.lambda), conditions })
    };
    jobs.iter().map(maker).collect()
}

/// The user's folders, or else the run's held-out pictures, or else built-in faces and invented landscapes.
/// Also returns what the user should know about them.
pub fn material(
    design: &Design,
    run: Option<&Run>,
    size_px: u32,
    seed: Seed,
) -> Result<(Material, Vec<String>), Error> {
    let mut material = run.map(|run| run.held_out(size_px)).transpose()?.unwrap_or_default();
    let Material { portraits, scenes, credits, trained_on } = &mut material;
    let mut sources = Sources { size_px, seed, last_resort: trained_on, skipped: Vec::new(), credits: Vec::new() };
    let mut seen = 0;
    if design.faces.is_some() || run.is_none() {
        *portraits = sources.portraits(design.faces.as_deref(), design.count)?;
        seen += portraits.iter().filter(|portrait| trained_on.contains(&portrait.source)).count();
    }
    if !design.scenes.is_empty() {
        *scenes = sources.scenes(&design.scenes, design.count)?;
        seen += scenes.iter().filter(|scene| trained_on.contains(&scene.source)).count();
    } else if run.is_none() {
        let invent = |index| Scene { source: format!("landscape-{index}"), picture: landscape(size_px, index, seed) };
        *scenes = (0..portraits.len()).into_par_iter().map(invent).collect();
    }
    portraits.truncate(design.count);
    scenes.truncate(design.count);
    credits.extend(run.is_none().then(|| BUILT_IN_CREDIT.into()));
    credits.extend(sources.credits.into_iter().chain(design.credits.iter().cloned()));
    let mut notes: Vec<String> = sources.skipped.iter().map(|reason| format!("Skipped: {reason}")).collect();
    if portraits.len() < design.count {
        notes.push(format!(
            "There are only {} faces to use, not {}; give more with --faces.",
            portraits.len(),
            design.count
        ));
    }
    if seen > 0 {
        notes.push(format!("{seen} of the faces and scenes have the names of ones that were trained on."));
    }
    Ok((material, notes))
}

/// Warnings about jobs whose pictures should not be trusted.
pub fn doubts(jobs: &[Status]) -> Vec<String> {
    let doubt = |Status { job, step, steps, inverted, .. }: &Status| match (inverted, step < steps) {
        (true, _) => Some(format!("{} swaps light and dark; train it with another --seed.", job.name())),
        (_, true) => {
            Some(format!("{} is unfinished, at step {step} of {steps}; repeat `gan train` to resume.", job.name()))
        }
        _ => None,
    };
    jobs.iter().filter_map(doubt).collect()
}
