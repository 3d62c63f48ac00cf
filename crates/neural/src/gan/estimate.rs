//! The time and memory that a training will take.

use super::recipe::Recipe;
use super::settings::TrainingSettings;
use super::train::Training;
use std::time::{Duration, Instant};

/// What the program takes before it trains.
const BASE_MB: usize = 50;
/// A parameter has a gradient and two moments, and there are copies of it and its moments while it is saved.
const FLOATS_PER_PARAMETER: usize = 7;
/// A face and its control in colour, and a grey mask.
const BYTES_PER_FACE_PIXEL: usize = 7;
const BYTES_PER_SCENE_PIXEL: usize = 3;

/// A first step is slow, as it takes fresh memory. For a training this long, it is worth leaving out of the timing.
const WARM_UP_FROM_STEPS: usize = 100;
const MAX_TIMING: Duration = Duration::from_secs(2);
/// At most one step is timed for each this many of the training.
const STEPS_PER_TIMED_STEP: usize = 20;

impl Training<'_> {
    /// Megabytes at the peak, from the sizes of the networks and pictures.
    pub fn memory_mb(&self) -> usize {
        let pixels = self.pictures.size_px().pow(2) as usize;
        let floats = FLOATS_PER_PARAMETER * parameters(self.settings) + activations(self.settings, pixels);
        let face_bytes = BYTES_PER_FACE_PIXEL * pixels * self.pictures.faces.len();
        let scene_bytes = BYTES_PER_SCENE_PIXEL * pixels * self.pictures.scenes.len();
        BASE_MB + (size_of::<f32>() * floats + face_bytes + scene_bytes) / 1_000_000
    }

    /// Measured on throwaway networks, for up to two seconds or one step.
    pub fn seconds_per_step(&self) -> f64 {
        let mut take_step = self.rehearsal();
        if self.steps >= WARM_UP_FROM_STEPS {
            take_step();
        }

        let most_steps = self.steps / STEPS_PER_TIMED_STEP;
        let started = Instant::now();
        take_step();
        let mut steps_taken = 1;
        while steps_taken < most_steps && started.elapsed() < MAX_TIMING {
            take_step();
            steps_taken += 1;
        }
        started.elapsed().as_secs_f64() / steps_taken as f64
    }

    /// Each call takes one more step with throwaway networks.
    pub fn rehearsal(&self) -> impl FnMut() {
        let mut trainer = self.new_trainer();
        let mut number = 0;
        move || {
            trainer.step(&self.step(number));
            number += 1;
        }
    }
}

/// Roughly, in all four networks. A layer's parameters grow as the square of the width.
fn parameters(&TrainingSettings { recipe, width, blocks, .. }: &TrainingSettings) -> usize {
    let (per_block, outside_blocks) = match recipe {
        Recipe::Compact => (60, 400),
        Recipe::Thesis => (576, 1700),
    };
    (per_block * blocks + outside_blocks) * width * width
}

/// Roughly, the numbers that a step keeps for its backward pass, on pictures of this many pixels.
fn activations(&TrainingSettings { recipe, width, blocks, .. }: &TrainingSettings, pixels: usize) -> usize {
    match recipe {
        // It learns on crops of a fixed size.
        Recipe::Compact => 25_000 * width * (blocks + 8),
        Recipe::Thesis => pixels * (width * (6 * blocks + 66) + 300),
    }
}
