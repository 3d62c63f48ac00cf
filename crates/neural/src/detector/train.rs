//! Trains the SSD, from scratch or from weights, on any supply of labelled pictures.

use super::boxes::Bounds;
use super::model::Detector;
use super::{multibox, network};
use crate::adam::Adam;
use crate::compute::Compute;
use crate::layers::{Layers, Mode};
use crate::schedule::Schedule;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;

const ADAM_BETA1: f64 = 0.9;
const ADAM_BETA2: f64 = 0.99;
const WEIGHT_DECAY: f32 = 0.05;

/// A picture of any size, and all that should be found in it.
pub struct Example {
    pub picture: Picture,
    pub faces: Vec<Bounds>,
}

impl Example {
    /// `faces` are in pixels.
    pub fn new(picture: impl Into<Picture>, faces: &[Ellipse]) -> Example {
        let picture = picture.into();
        let bounds = |face| Bounds::around(face, picture.width() as usize, picture.height() as usize);
        Example { faces: faces.iter().map(bounds).collect(), picture }
    }
}

/// A training run, advanced one step at a time so that the caller can show progress and keep checkpoints.
pub struct DetectorTrainer {
    layers: Layers,
    compute: Compute,
    adam: Adam,
    schedule: Schedule,
    seed: Seed,
    steps_taken: usize,
}

impl DetectorTrainer {
    pub fn new(start: &Detector, schedule: Schedule, seed: Seed) -> DetectorTrainer {
        DetectorTrainer {
            layers: start.layers.in_mode(Mode::Train),
            compute: start.compute.clone(),
            adam: Adam::new(ADAM_BETA1, ADAM_BETA2).with_weight_decay(WEIGHT_DECAY),
            schedule,
            seed,
            steps_taken: 0,
        }
    }

    /// Learns from one batch, each example of which is drawn from a seed of its own, and returns its loss.
    pub fn step<E: Send>(&mut self, draw: impl Fn(Seed) -> Result<Example, E> + Sync) -> Result<f32, E> {
        let seed = self.seed.at(self.steps_taken);
        let examples = (0..self.schedule.batch).into_par_iter().map(|index| draw(seed.at(index)));
        let examples: Vec<Example> = examples.collect::<Result<_, E>>()?;
        let pictures: Vec<&Picture> = examples.iter().map(|example| &example.picture).collect();
        let faces: Vec<&[Bounds]> = examples.iter().map(|example| example.faces.as_slice()).collect();

        let outputs = network::forward(&self.layers, network::input(&pictures, &self.compute));
        let (loss, output_gradients) = multibox::loss(&outputs.predictions(), &faces);
        let gradients = outputs.surrogate_loss(&output_gradients, &self.compute).backward();

        self.adam.step(&mut self.layers, &mut [gradients], self.schedule.rate_at(self.steps_taken));
        self.steps_taken += 1;
        Ok(loss)
    }

    /// The detector as it stands.
    pub fn detector(&self) -> Detector {
        Detector::from_layers(&self.layers, &self.compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::geometry::Point;
    use pareido_stimuli::field::Field;
    use rand::RngExt;
    use std::convert::Infallible;

    fn disc(seed: Seed) -> Example {
        let mut rng = seed.rng();
        let disc = Ellipse::upright(rng.random_range(60.0..260.0), rng.random_range(60.0..180.0), 30.0, 30.0);
        let picture = Field::from_fn(320, 240, |x, y| f32::from(disc.contains(Point { x: x as f64, y: y as f64 })));
        Example::new(picture.to_grey(), &[disc])
    }

    #[test]
    fn from_scratch_it_learns_to_find_a_disc() {
        let schedule = Schedule { steps: 120, batch: 2, rate: 5e-3 };
        let mut trainer = DetectorTrainer::new(&Detector::untrained(Seed(1), &Compute::default()), schedule, Seed(2));
        for _ in 0..schedule.steps {
            trainer.step(|seed| Ok::<_, Infallible>(disc(seed))).unwrap();
        }

        let detector = trainer.detector();
        let mut discs_found = 0;
        for seed in 0..10 {
            let unseen = disc(Seed(seed));
            let faces = detector.faces(&unseen.picture, 0.3);
            if faces.first().is_some_and(|best| best.bounds.iou(&unseen.faces[0]) > 0.3) {
                discs_found += 1;
            }
        }
        assert!(discs_found >= 8);
    }
}
