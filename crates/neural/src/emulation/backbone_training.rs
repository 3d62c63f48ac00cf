//! Trains the backbone on fresh noise with InfoNCE (van den Oord et al. 2018).
//!
//! A pair is a pattern alone and a pattern pasted into noise. It is true if they are the same pattern.
//!
//! Each true pair is set against all the false pairs of its batch, not only its own row's, because one threshold has to
//! serve all of a person's patterns.

use super::backbone::{self, Backbone, HEIGHT_PX, INPUTS, STRIDE_PX, WINDOW_PX};
use super::prototype::{SCALES, TURNS};
use crate::adam::Adam;
use crate::compute::{Compute, values};
use crate::layers::{Init, Layers};
use crate::schedule::Schedule;
use burn::tensor::{Tensor, activation::softplus};
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::{Noise, NoiseKind};
use pareido_stimuli::pattern::{Augmentation, MAX_SCALE, Pattern, PatternView, RADII, Source};
use rand::RngExt;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

const TEMPERATURE: f32 = 0.04;
const ADAM_BETA1: f64 = 0.9;
const ADAM_BETA2: f64 = 0.99;
const WEIGHT_DECAY: f32 = 0.05;
const PAIRS_PER_PICTURE: usize = 32;
/// Pictures of a batch that are new at each step. Making one costs more than cutting from it.
const NEW_PICTURES_PER_STEP: usize = 2;
/// How often the noise that patterns are cut from is Perlin's, and not spectral.
const PERLIN_SHARE_OF_SOURCES: f64 = 0.15;
/// The same for the noise that they are pasted into.
const PERLIN_SHARE_OF_BACKGROUNDS: f64 = 0.7;
/// Most people tap, and the rest draw an ellipse.
const TAP_SHARE: f64 = 0.75;
/// The nearest prototype's angle is off by up to half the gap between two. Training goes this much further.
const ANGLE_MARGIN: f64 = 1.3;

/// A training run, advanced one step at a time. The schedule's batch counts pictures.
pub struct BackboneTrainer {
    layers: Layers,
    adam: Adam,
    schedule: Schedule,
    seed: Seed,
    steps_taken: usize,
    /// The oldest first.
    pictures: VecDeque<NoisePicture>,
    /// See [`false_pair_mask`].
    false_pair_mask: Tensor<2>,
    compute: Compute,
}

impl BackboneTrainer {
    pub fn new(schedule: Schedule, seed: Seed) -> BackboneTrainer {
        let compute = Compute::default();
        BackboneTrainer {
            layers: Layers::random(backbone::specs(), Init::He, seed.named("weights"), &compute),
            adam: Adam::new(ADAM_BETA1, ADAM_BETA2).with_weight_decay(WEIGHT_DECAY),
            schedule,
            seed,
            steps_taken: 0,
            pictures: VecDeque::new(),
            false_pair_mask: false_pair_mask(schedule.batch, &compute),
            compute,
        }
    }

    /// Learns from one batch and returns its loss.
    pub fn step(&mut self) -> f32 {
        let seed = self.seed.at(self.steps_taken);
        self.renew_pictures(seed.named("pictures"));

        let pictures = self.pictures.par_iter().enumerate();
        let (alone, pasted): (Vec<_>, Vec<_>) =
            pictures.map(|(index, picture)| picture.true_pairs(&mut seed.at(index).rng())).unzip();
        let alone = backbone::embed(&self.layers, alone.concat(), &self.compute);
        let pasted = backbone::embed(&self.layers, pasted.concat(), &self.compute);
        let loss = self.info_nce(alone, pasted);

        self.adam.step(&mut self.layers, &mut [loss.backward()], self.schedule.rate_at(self.steps_taken));
        self.steps_taken += 1;
        values(loss)[0]
    }

    /// Drops the oldest pictures, and fills the batch with new ones.
    fn renew_pictures(&mut self, seed: Seed) {
        self.pictures.drain(..NEW_PICTURES_PER_STEP.min(self.pictures.len()));
        let empty_places = (self.pictures.len()..self.schedule.batch).into_par_iter();
        self.pictures.par_extend(empty_places.map(|place| NoisePicture::random(&mut seed.at(place).rng())));
    }

    /// With `sᵢⱼ = aloneᵢ · pastedⱼ / temperature`, and `F` the sum of `exp(sᵢⱼ)` over the false pairs, the mean of
    /// `−ln(exp(sᵢᵢ) / (exp(sᵢᵢ) + F))`. That is the same as `softplus(ln F − sᵢᵢ)`.
    fn info_nce(&self, alone: Tensor<2>, pasted: Tensor<2>) -> Tensor<1> {
        let alone = alone / TEMPERATURE;
        let true_similarities = (alone.clone() * pasted.clone()).sum_dim(1);
        let all_similarities = alone.matmul(pasted.transpose());
        let log_false_sum = (all_similarities.exp() * self.false_pair_mask.clone()).sum().log();
        softplus(log_false_sum.unsqueeze() - true_similarities, 1.0).mean()
    }

    /// The backbone as it stands.
    pub fn backbone(&self) -> Backbone {
        Backbone::from_layers(&self.layers)
    }
}

/// 1 at `[i, j]` where patterns `i` and `j` are from different pictures, and so surely differ. Two cuts from one
/// picture may be the same piece of noise.
fn false_pair_mask(pictures: usize, compute: &Compute) -> Tensor<2> {
    let patterns = pictures * PAIRS_PER_PICTURE;
    let mut mask = Vec::with_capacity(patterns * patterns);
    for i in 0..patterns {
        for j in 0..patterns {
            mask.push(f32::from(i / PAIRS_PER_PICTURE != j / PAIRS_PER_PICTURE));
        }
    }
    compute.tensor(mask, [patterns, patterns])
}

/// Noise to cut patterns from, with other noise to paste them into.
struct NoisePicture {
    source: Source,
    background: Field,
}

impl NoisePicture {
    fn random(rng: &mut Rng) -> NoisePicture {
        let source_noise = random_noise(PERLIN_SHARE_OF_SOURCES, rng);
        let background_noise = random_noise(PERLIN_SHARE_OF_BACKGROUNDS, rng);
        NoisePicture {
            source: Source::fresh(&source_noise, rng),
            background: background_noise.field(2 * HEIGHT_PX, HEIGHT_PX, rng),
        }
    }

    /// The windows of some patterns alone, and of the same patterns in noise. The two are as far out of line as a
    /// pattern and its nearest prototype can be.
    fn true_pairs(&self, rng: &mut Rng) -> (Vec<f32>, Vec<f32>) {
        let mut alone = Vec::with_capacity(PAIRS_PER_PICTURE * INPUTS);
        let mut pasted = Vec::with_capacity(PAIRS_PER_PICTURE * INPUTS);
        for _ in 0..PAIRS_PER_PICTURE {
            let pattern = self.source.cut(&random_mark(&self.source, rng));
            let view = Augmentation::default().draw(rng);
            backbone::push_pattern_window(&pattern, nearby_view(view, rng), &mut alone);
            backbone::push_noise_window(&self.window_holding(&pattern, view, rng), &mut pasted);
        }
        (alone, pasted)
    }

    /// A random window of the background, with the pattern pasted up to half a stride from its middle.
    fn window_holding(&self, pattern: &Pattern, view: PatternView, rng: &mut Rng) -> Field {
        let left = rng.random_range(0..=self.background.width - WINDOW_PX);
        let top = rng.random_range(0..=self.background.height - WINDOW_PX);
        let mut window = Field::from_fn(WINDOW_PX, WINDOW_PX, |x, y| self.background[(left + x, top + y)]);

        let middle = WINDOW_PX as f64 / 2.0;
        let x = middle + STRIDE_PX as f64 * rng.random_range(-0.5..0.5);
        let y = middle + STRIDE_PX as f64 * rng.random_range(-0.5..0.5);
        pattern.paste(&mut window, HEIGHT_PX, Point { x, y }, view);
        window
    }
}

fn random_noise(perlin_share: f64, rng: &mut Rng) -> Noise {
    Noise {
        kind: if rng.random_bool(perlin_share) { NoiseKind::Perlin } else { NoiseKind::Spectral },
        cycles: rng.random_range(5.5..8.5),
        exponent: rng.random_range(2.5..3.5),
    }
}

/// A view that differs by up to half the gap between two prototypes in size, and by a little more in angle.
fn nearby_view(view: PatternView, rng: &mut Rng) -> PatternView {
    let most_turn = ANGLE_MARGIN * PI / TURNS as f64;
    let turn = most_turn * rng.random_range(-1.0..1.0);
    let zoom = MAX_SCALE.powf(rng.random_range(-1.0..1.0) / SCALES as f64);
    PatternView { angle: view.angle + turn, scale: view.scale * zoom, ..view }
}

fn random_mark(source: &Source, rng: &mut Rng) -> Mark {
    let centre = source.anywhere(rng);
    if rng.random_bool(TAP_SHARE) {
        return Mark::Point(centre);
    }
    let [least_radius, greatest_radius] = RADII;
    let rx = Source::FRESH_HEIGHT_PX as f64 * rng.random_range(least_radius..greatest_radius);
    let ry = Source::FRESH_HEIGHT_PX as f64 * rng.random_range(least_radius..greatest_radius);
    Mark::Ellipse(Ellipse { cx: centre.x, cy: centre.y, rx, ry, theta: rng.random_range(0.0..TAU) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_steps_lower_the_loss() {
        let mut trainer = BackboneTrainer::new(Schedule { steps: 40, batch: 4, rate: 1e-3 }, Seed(1));
        let losses: Vec<f32> = (0..40).map(|_| trainer.step()).collect();
        let at_first: f32 = losses[..5].iter().sum();
        let at_last: f32 = losses[35..].iter().sum();
        assert!(at_last < 0.7 * at_first, "{losses:?}");
    }
}
