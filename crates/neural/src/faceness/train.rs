//! Trains the face-likeness network on pictures that are drawn afresh for every step.

use super::loss::Loss;
use super::model::Faceness;
use super::network;
use crate::adam::Adam;
use crate::compute::Compute;
use crate::layers::{Layers, Mode};
use crate::schedule::Schedule;
use pareido_core::seed::Seed;
use pareido_stimuli::diet::{Diet, Lesson};
use rayon::prelude::*;

const ADAM_BETA1: f64 = 0.9;
const ADAM_BETA2: f64 = 0.99;
const WEIGHT_DECAY: f32 = 0.05;

/// The steps take these sides in turn. The small ones teach it faces that fill their picture.
const SIDES_PX: [usize; 6] = [89, 57, 89, 41, 89, 57];
/// A batch has the schedule's number of pictures at this side, and more of smaller ones.
const USUAL_SIDE_PX: usize = 89;

/// A training run, advanced one step at a time so that the caller can show progress and keep checkpoints.
pub struct FacenessTrainer {
    layers: Layers,
    compute: Compute,
    adam: Adam,
    diet: Diet,
    schedule: Schedule,
    seed: Seed,
    steps_taken: usize,
}

impl FacenessTrainer {
    pub fn new(start: &Faceness, diet: Diet, schedule: Schedule, seed: Seed) -> FacenessTrainer {
        FacenessTrainer {
            layers: start.layers.in_mode(Mode::Train),
            compute: start.compute.clone(),
            adam: Adam::new(ADAM_BETA1, ADAM_BETA2).with_weight_decay(WEIGHT_DECAY),
            diet,
            schedule,
            seed,
            steps_taken: 0,
        }
    }

    /// Learns from one batch, and returns its mean loss.
    pub fn step(&mut self) -> f32 {
        let lessons = self.draw_batch();
        let pictures: Vec<_> = lessons.iter().map(|lesson| &lesson.picture).collect();
        let output = network::forward(&self.layers, network::input(&pictures, &self.compute));

        let share = 1.0 / lessons.len() as f32;
        let mut mean_loss = 0.0;
        let mut gradient = Vec::new();
        for (grid, lesson) in network::grids(output.clone()).iter().zip(&lessons) {
            let loss = Loss::of(grid, &lesson.labels);
            mean_loss += share * loss.value;
            gradient.extend(loss.gradient.as_flattened().iter().map(|slope| share * slope));
        }
        // The gradient of `Σ gradient × output` is `gradient`, so this carries it back through the network.
        let gradients = (self.compute.tensor(gradient, output.dims()) * output).sum().backward();

        self.adam.step(&mut self.layers, &mut [gradients], self.schedule.rate_at(self.steps_taken));
        self.steps_taken += 1;
        mean_loss
    }

    fn draw_batch(&self) -> Vec<Lesson> {
        let side_px = SIDES_PX[self.steps_taken % SIDES_PX.len()];
        let count = (self.schedule.batch * USUAL_SIDE_PX).div_ceil(side_px);
        let seed = self.seed.at(self.steps_taken);
        let diet = &self.diet;
        (0..count).into_par_iter().map(|index| diet.draw(side_px, seed.at(index))).collect()
    }

    /// The network as it stands.
    pub fn faceness(&self) -> Faceness {
        Faceness::from_layers(&self.layers, &self.compute)
    }
}
