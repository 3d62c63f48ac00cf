//! Trains the backbone on fresh noise with InfoNCE (van den Oord et al. 2018).
//!
//! Each true pair is set against all the false pairs of its batch, not only its own row's, because one threshold has to
//! serve all of a person's patterns.

use super::backbone::{self, Backbone, HEIGHT_PX, INPUTS, STRIDE_PX, WINDOW_PX};
use super::prototype::{SCALES, TURNS};
use crate::adam::Adam;
use crate::compute::{Compute, values};
use crate::layers::{Init, Layers, Mode};
use crate::schedule::Schedule;
use burn::tensor::{Tensor, activation::softplus};
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::{Kind, Noise};
use pareido_stimuli::pattern::{Augmentation, MAX_SCALE, RADII, Source, View};
use rand::RngExt;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

const TEMPERATURE: f32 = 0.04;
/// Pairs drawn from each picture of a batch.
const PAIRS: usize = 32;
/// Pictures of a batch that are new at each step. Making one costs more than cutting from it.
const NEW_PICTURES: usize = 2;

/// A training run, advanced one step at a time. The schedule's batch counts pictures.
pub struct BackboneTrainer {
    layers: Layers,
    adam: Adam,
    schedule: Schedule,
    seed: Seed,
    done: usize,
    /// Each picture to cut from, with a background to paste into.
    pictures: VecDeque<(Source, Field)>,
    /// 1 for the pairs that are surely false. Two cuts from one picture may be the same piece of noise.
    false_pairs: Tensor<2>,
}

impl BackboneTrainer {
    pub fn new(schedule: Schedule, seed: Seed) -> BackboneTrainer {
        let (compute, count) = (Compute::default(), schedule.batch * PAIRS);
        let apart = (0..count * count).map(|at| f32::from(at / count / PAIRS != at % count / PAIRS));
        BackboneTrainer {
            layers: Layers::random(backbone::specs(), Init::He, seed.named("weights"), &compute),
            adam: Adam::new(0.9, 0.99).with_weight_decay(0.05),
            schedule,
            seed,
            done: 0,
            pictures: VecDeque::new(),
            false_pairs: compute.tensor(apart.collect(), [count, count]),
        }
    }

    /// Learns from one batch and returns its loss.
    pub fn step(&mut self) -> f32 {
        let seed = self.seed.at(self.done);
        self.pictures.drain(..NEW_PICTURES.min(self.pictures.len()));
        let missing = (self.pictures.len()..self.schedule.batch).into_par_iter();
        self.pictures.par_extend(missing.map(|index| fresh_picture(&mut seed.named("pictures").at(index).rng())));
        let draw = |(index, (source, background)): (usize, &(Source, Field))| {
            pairs(source, background, &mut seed.at(index).rng())
        };
        let (alone, pasted): (Vec<_>, Vec<_>) = self.pictures.par_iter().enumerate().map(draw).unzip();
        let [alone, pasted] =
            [alone, pasted].map(|all| backbone::embed(&self.layers, all.concat(), &Compute::default()));
        let alone = alone / TEMPERATURE;
        let true_pairs = (alone.clone() * pasted.clone()).sum_dim(1);
        let false_pairs = (alone.matmul(pasted.transpose()).exp() * self.false_pairs.clone()).sum().log();
        let loss = softplus(false_pairs.unsqueeze() - true_pairs, 1.0).mean();
        self.adam.step(&mut self.layers, &mut [loss.backward()], self.schedule.rate_at(self.done));
        self.done += 1;
        values(loss)[0]
    }

    pub fn backbone(&self) -> Backbone {
        Backbone(self.layers.in_mode(Mode::Frozen))
    }
}

fn fresh_picture(rng: &mut Rng) -> (Source, Field) {
    let [source, background] = [0.15, 0.7].map(|perlin_share| Noise {
        kind: if rng.random_bool(perlin_share) { Kind::Perlin } else { Kind::Spectral },
        cycles: rng.random_range(5.5..8.5),
        exponent: rng.random_range(2.5..3.5),
    });
    (Source::fresh(&source, rng), background.field(2 * HEIGHT_PX, HEIGHT_PX, rng))
}

/// Windows of patterns alone, and of the same patterns in noise, as far out of line as the nearest prototype can be.
fn pairs(source: &Source, background: &Field, rng: &mut Rng) -> (Vec<f32>, Vec<f32>) {
    let (mut alone, mut pasted) = (Vec::with_capacity(PAIRS * INPUTS), Vec::with_capacity(PAIRS * INPUTS));
    for _ in 0..PAIRS {
        let (pattern, view) = (source.cut(&random_mark(source, rng)), Augmentation::default().draw(rng));
        let near = View {
            angle: view.angle + 1.3 * PI / TURNS as f64 * rng.random_range(-1.0..1.0),
            scale: view.scale * MAX_SCALE.powf(rng.random_range(-1.0..1.0) / SCALES as f64),
            ..view
        };
        backbone::read_alone(&pattern, near, &mut alone);
        let [left, top] = [background.width, background.height].map(|size| rng.random_range(0..=size - WINDOW_PX));
        let mut noise = Field::from_fn(WINDOW_PX, WINDOW_PX, |x, y| background[(left + x, top + y)]);
        let [x, y] = [(); 2].map(|()| WINDOW_PX as f64 / 2.0 + STRIDE_PX as f64 * rng.random_range(-0.5..0.5));
        pattern.paste(&mut noise, HEIGHT_PX, Point { x, y }, view);
        backbone::read_noise(&noise, &mut pasted);
    }
    (alone, pasted)
}

/// Most people tap, and some draw an ellipse.
fn random_mark(source: &Source, rng: &mut Rng) -> Mark {
    let place = source.anywhere(rng);
    if rng.random_bool(0.75) {
        return Mark::Point(place);
    }
    let [rx, ry] = [(); 2].map(|()| Source::FRESH_HEIGHT_PX as f64 * rng.random_range(RADII[0]..RADII[1]));
    Mark::Ellipse(Ellipse { cx: place.x, cy: place.y, rx, ry, theta: rng.random_range(0.0..TAU) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_steps_lower_the_loss() {
        let mut trainer = BackboneTrainer::new(Schedule { steps: 40, batch: 4, rate: 1e-3 }, Seed(1));
        let losses: Vec<f32> = (0..40).map(|_| trainer.step()).collect();
        assert!(losses[35..].iter().sum::<f32>() < 0.7 * losses[..5].iter().sum::<f32>(), "{losses:?}");
    }
}
