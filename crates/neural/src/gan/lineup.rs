//! The generators that a form draws on, and the faces and scenes that go through them.

use super::error::Error;
use super::generator::Generator;
use super::run::{GENERATOR, Run, TrainingStatus};
use crate::compute::Compute;
use pareido_core::NO_PROGRESS;
use pareido_core::seed::Seed;
use pareido_stimuli::gan::{Material, Preprocess, Scene, Sources, landscape};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const BUILT_IN_CREDIT: &str = "Generator: Pareido's own, trained on the Face Research Lab London Set (DeBruine and \
    Jones 2017, CC BY 4.0) and on the photographs credited in Pareido's docs/generator-credits.md";

/// A generator, with the conditions that tell it from the others.
pub struct LabelledGenerator {
    pub network: Generator,
    pub preprocess: Preprocess,
    /// The share of its contrast that the face has at power 1.
    pub strength: f32,
    /// The name and level of each condition, besides the preprocessing, that its items are labelled with.
    pub conditions: Vec<(&'static str, String)>,
}

/// The run's `trained` generators or, with no run, the built-in one.
pub fn generators(
    run: Option<&Run>,
    trained: &[TrainingStatus],
    compute: &Compute,
) -> Result<Vec<LabelledGenerator>, Error> {
    let Some(run) = run else {
        let network = Generator::built_in(compute)?;
        return Ok(vec![LabelledGenerator {
            network,
            preprocess: Preprocess::Shade,
            strength: 1.0,
            conditions: Vec::new(),
        }]);
    };

    let mut generators = Vec::new();
    for TrainingStatus { point, .. } in trained {
        let lambda_varies = trained.iter().any(|other| other.point.lambda != point.lambda);
        let seed_varies = trained.iter().any(|other| other.point.seed != point.seed);
        let mut conditions = Vec::new();
        // With a dial, it is the power and not λ that sets the face's strength.
        if lambda_varies || !run.settings.dial {
            conditions.push(("lambda", point.lambda.to_string()));
        }
        if seed_varies {
            conditions.push(("training_seed", point.seed.to_string()));
        }

        let network = Generator::read(&run.folder_of(point).join(GENERATOR), compute)?;
        let strength = run.settings.strength(point.lambda);
        generators.push(LabelledGenerator { network, preprocess: point.preprocess, strength, conditions });
    }
    Ok(generators)
}

/// The faces and scenes that a form asks for.
pub struct MaterialChoice<'a> {
    /// A folder of portraits or a face model. With none, the run's held-out faces, or else the built-in model.
    pub faces: Option<&'a Path>,
    /// With none, the run's held-out scenes, or else invented landscapes.
    pub scenes: &'a [PathBuf],
    /// The most faces, and the most scenes.
    pub count: usize,
    /// The user's own credits, which follow those of the pictures' sources.
    pub credits: &'a [String],
    pub size_px: u32,
    pub seed: Seed,
}

impl MaterialChoice<'_> {
    /// The pictures, and notes on what the user should know about them.
    pub fn gather(&self, run: Option<&Run>) -> Result<(Material, Vec<String>), Error> {
        let mut material = match run {
            Some(run) => run.held_out(self.size_px)?,
            None => Material { credits: vec![BUILT_IN_CREDIT.into()], ..Material::default() },
        };
        let Material { portraits, scenes, credits, trained_on } = &mut material;
        let mut sources = Sources::new(self.size_px, self.seed, trained_on);
        let mut seen_in_training = 0;

        if self.faces.is_some() || run.is_none() {
            *portraits = sources.portraits(self.faces, self.count, NO_PROGRESS)?;
            seen_in_training += portraits.iter().filter(|portrait| trained_on.contains(&portrait.source)).count();
        }
        if !self.scenes.is_empty() {
            *scenes = sources.scenes(self.scenes, self.count, NO_PROGRESS)?;
            seen_in_training += scenes.iter().filter(|scene| trained_on.contains(&scene.source)).count();
        } else if run.is_none() {
            *scenes = (0..portraits.len()).into_par_iter().map(|index| self.invented_scene(index)).collect();
        }
        portraits.truncate(self.count);
        scenes.truncate(self.count);

        credits.extend(sources.credits);
        credits.extend_from_slice(self.credits);
        let notes = self.notes(&sources.skipped, portraits.len(), seen_in_training);
        Ok((material, notes))
    }

    fn invented_scene(&self, index: usize) -> Scene {
        Scene { source: format!("landscape-{index}"), picture: landscape(self.size_px, index, self.seed) }
    }

    fn notes(&self, skipped: &[String], faces: usize, seen_in_training: usize) -> Vec<String> {
        let mut notes: Vec<String> = skipped.iter().map(|reason| format!("Skipped: {reason}")).collect();
        if faces < self.count {
            notes.push(format!("There are only {faces} faces to use, not {}; give more with [[faces]].", self.count));
        }
        if seen_in_training > 0 {
            notes.push(format!(
                "{seen_in_training} of the faces and scenes have the names of ones that were trained on."
            ));
        }
        notes
    }
}

/// Warnings about generators whose pictures should not be trusted.
pub fn doubts(trained: &[TrainingStatus]) -> Vec<String> {
    let mut warnings = Vec::new();
    for &TrainingStatus { point, step, steps, inverted, .. } in trained {
        let name = point.name();
        if inverted {
            warnings.push(format!("{name} swaps light and dark; train it with another [[seed]]."));
        } else if step < steps {
            warnings
                .push(format!("{name} is unfinished, at step {step} of {steps}; repeat [[job: gan train]] to resume."));
        }
    }
    warnings
}
