//! Trains the SSD, from scratch or from weights, on any supply of labelled pictures.

use super::boxes::Bounds;
use super::network::{self, Heads};
use super::{Detector, multibox};
use crate::adam::Adam;
use crate::layers::{Layers, Mode};
use crate::schedule::Schedule;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;

const WEIGHT_DECAY: f32 = 0.05;

/// A picture of any size, and all that should be found in it.
pub struct Example {
    pub picture: Picture,
    pub faces: Vec<Bounds>,
}

impl Example {
    pub fn new(picture: impl Into<Picture>, faces: &[Ellipse]) -> Example {
        let picture = picture.into();
        let bounds = |face| Bounds::around(face, picture.width() as usize, picture.height() as usize);
        Example { faces: faces.iter().map(bounds).collect(), picture }
    }
}

/// A training run, advanced one step at a time so that the caller can show progress and keep checkpoints.
pub struct Trainer {
    layers: Layers,
    start: Detector,
    adam: Adam,
    schedule: Schedule,
    seed: Seed,
    done: usize,
}

impl Trainer {
    pub fn new(start: &Detector, schedule: Schedule, seed: Seed) -> Trainer {
        let adam = Adam::new(0.9, 0.99).with_weight_decay(WEIGHT_DECAY);
        Trainer { layers: start.layers.in_mode(Mode::Train), start: start.clone(), adam, schedule, seed, done: 0 }
    }

    /// Learns from one batch, each example of which is drawn from a seed of its own, and returns its loss.
    pub fn step<E: Send>(&mut self, draw: impl Fn(Seed) -> Result<Example, E> + Sync) -> Result<f32, E> {
        let seed = self.seed.at(self.done);
        let batch: Vec<Example> =
            (0..self.schedule.batch).into_par_iter().map(|index| draw(seed.at(index))).collect::<Result<_, E>>()?;
        let (pictures, faces): (Vec<_>, Vec<_>) = batch.iter().map(|one| (&one.picture, &*one.faces)).unzip();
        let compute = &self.start.compute;
        let heads = Heads::of(&self.layers, network::input(&pictures, compute));
        let (loss, gradients) = multibox::loss(&heads.predictions(), &faces);
        let gradients = heads.weighted_by(&gradients, compute).backward();
        self.adam.step(&mut self.layers, &mut [gradients], self.schedule.rate_at(self.done));
        self.done += 1;
        Ok(loss)
    }

    /// The detector as it stands.
    pub fn detector(&self) -> Detector {
        Detector::from_layers(&self.layers, &self.start.compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Compute;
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
        let mut trainer = Trainer::new(&Detector::untrained(Seed(1), &Compute::default()), schedule, Seed(2));
        for _ in 0..schedule.steps {
            trainer.step(|seed| Ok::<_, Infallible>(disc(seed))).unwrap();
        }
        let found = |unseen: &Example| {
            let faces = trainer.detector().faces(&unseen.picture, 0.3);
            faces.first().is_some_and(|best| best.bounds.iou(&unseen.faces[0]) > 0.3)
        };
        assert!((0..10).map(|seed| disc(Seed(seed))).filter(found).count() >= 8);
    }
}
