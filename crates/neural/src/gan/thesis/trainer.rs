//! One step of CycleGAN. Equations are the thesis's.
//!
//! With a face `a`, a scene `b`, the generators `G` (to scenes) and `F` (to faces), and a discriminator `D` for each
//! domain:
//!
//! | Loss | For scenes | For faces | Weight | |
//! |---|---|---|---|---|
//! | Adversarial | `(D(G(a)) − 1)²` | `(D(F(b)) − 1)²` | 1 | Eq. 3.3 and 3.4, as least squares |
//! | Cycle | `‖G(F(b)) − b‖₁` | `‖F(G(a)) − a‖₁` | λ | Eq. 3.5 |
//! | Identity | `‖G(b) − b‖₁` | `‖F(a) − a‖₁` | λ/2 | Eq. 3.7, which prints `a` and `b` the other way round |
//!
//! The generators minimise the sum of these six. Then each discriminator minimises `((D(real) − 1)² + D(fake)²) / 2`.
//! Every term is a mean over pixels or patches.

use super::pool::FakePool;
use super::{discriminator, generator};
use crate::adam::Adam;
use crate::compute::Compute;
use crate::gan::loss::{FAKE, LossTerm, LossValue, Objective, REAL, l1, least_squares};
use crate::gan::networks::{self, CycleGan, Discriminators, Generators, Network};
use crate::gan::settings::TrainingSettings;
use crate::gan::trainer::{RecipeTrainer, TrainingStep};
use crate::layers::{Init, Layers, Spec, through};
use crate::weights::{Error, Weights};
use burn::tensor::Tensor;
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::picture::{self, Picture, RgbImage};
use rand::RngExt;
use rand::seq::SliceRandom;

const INITIAL_WEIGHT_SD: f32 = 0.02;
const ADAM_BETA1: f64 = 0.5;
const ADAM_BETA2: f64 = 0.999;
/// The reference implementation enlarges a picture to `LOAD_SIZE`, and crops it back to `CROP_SIZE`. At other sizes we
/// keep that ratio.
const LOAD_SIZE: u32 = 286;
const CROP_SIZE: u32 = 256;

// Where the pools lie in a checkpoint.
const SCENE_POOL_PREFIX: &str = "pool.scenes.";
const FACE_POOL_PREFIX: &str = "pool.faces.";

pub struct ThesisTrainer {
    networks: CycleGan,
    fake_scenes: FakePool,
    fake_faces: FakePool,
    size_px: usize,
    compute: Compute,
}

/// A picture of each domain.
struct FaceAndScene {
    face: Tensor<4>,
    scene: Tensor<4>,
}

#[derive(Clone, Copy)]
struct LossWeights {
    /// λ.
    cycle: f32,
    identity: f32,
}

impl ThesisTrainer {
    pub fn new(
        &TrainingSettings { width, blocks, .. }: &TrainingSettings,
        size_px: u32,
        seed: Seed,
        compute: &Compute,
    ) -> Self {
        let network = |name, specs| untrained_network(name, specs, seed, compute);
        let generators = Generators {
            to_scene: network(networks::TO_SCENE, generator::specs(width, blocks)),
            to_face: network(networks::TO_FACE, generator::specs(width, blocks)),
        };
        let discriminators = Discriminators {
            scene: network(networks::SCENE_DISCRIMINATOR, discriminator::specs(width)),
            face: network(networks::FACE_DISCRIMINATOR, discriminator::specs(width)),
        };
        ThesisTrainer {
            networks: CycleGan { generators, discriminators },
            fake_scenes: FakePool::default(),
            fake_faces: FakePool::default(),
            size_px: size_px as usize,
            compute: compute.clone(),
        }
    }

    /// One update of the generators, and then one of the discriminators.
    fn learn(&mut self, real: FaceAndScene, weights: LossWeights, rate: f32, rng: &mut Rng) -> Vec<LossValue> {
        let Generators { to_scene, to_face } = &self.networks.generators;
        let fake = FaceAndScene { scene: generate(to_scene, &real.face), face: generate(to_face, &real.scene) };

        let for_generators = self.generator_objective(&real, &fake, weights);
        self.networks.generators.update(&mut [for_generators.total.backward()], rate);

        let pooled_fake = FaceAndScene {
            scene: self.fake_scenes.exchange(fake.scene.without_autodiff(), rng),
            face: self.fake_faces.exchange(fake.face.without_autodiff(), rng),
        };
        let for_discriminators = self.discriminator_objective(real, pooled_fake);
        self.networks.discriminators.update(&mut [for_discriminators.total.backward()], rate);

        [for_generators.losses, for_discriminators.losses].concat()
    }

    /// Eq. 3.6, with the identity loss.
    fn generator_objective(&self, real: &FaceAndScene, fake: &FaceAndScene, weights: LossWeights) -> Objective {
        let Generators { to_scene, to_face } = &self.networks.generators;
        let discriminators = &self.networks.discriminators;

        let adversarial_scene = adversarial_loss(&discriminators.scene, &fake.scene);
        let adversarial_face = adversarial_loss(&discriminators.face, &fake.face);
        let cycle_face = l1(generate(to_face, &fake.scene), real.face.clone());
        let cycle_scene = l1(generate(to_scene, &fake.face), real.scene.clone());
        let identity_scene = self.identity_loss(to_scene, &real.scene, weights);
        let identity_face = self.identity_loss(to_face, &real.face, weights);

        Objective::sum_of([
            LossTerm::new("adversarial_scene", 1.0, adversarial_scene),
            LossTerm::new("adversarial_face", 1.0, adversarial_face),
            LossTerm::new("cycle_face", weights.cycle, cycle_face),
            LossTerm::new("cycle_scene", weights.cycle, cycle_scene),
            LossTerm::new("identity_scene", weights.identity, identity_scene),
            LossTerm::new("identity_face", weights.identity, identity_face),
        ])
    }

    /// How much a generator changes a picture that is already in its target domain. At a weight of 0 this is 0, which
    /// saves a pass through the generator.
    fn identity_loss(&self, generator: &Network, picture: &Tensor<4>, weights: LossWeights) -> Tensor<1> {
        if weights.identity > 0.0 {
            l1(generate(generator, picture), picture.clone())
        } else {
            self.compute.tensor(vec![0.0], [1])
        }
    }

    fn discriminator_objective(&self, real: FaceAndScene, fake: FaceAndScene) -> Objective {
        let discriminators = &self.networks.discriminators;
        Objective::sum_of([
            LossTerm::new("critic_scene", 1.0, discriminator_loss(&discriminators.scene, real.scene, fake.scene)),
            LossTerm::new("critic_face", 1.0, discriminator_loss(&discriminators.face, real.face, fake.face)),
        ])
    }

    /// An epoch shows each face once, in a new order, each with a random scene.
    fn real_pictures(&self, step: &TrainingStep, rng: &mut Rng) -> FaceAndScene {
        let faces = &step.pictures.faces;
        let epoch = step.number / faces.len();
        let mut order: Vec<usize> = (0..faces.len()).collect();
        order.shuffle(&mut step.seed.named("epoch").at(epoch).rng());
        let mut face: Picture = step.shown_face(&faces[order[step.number % faces.len()]], rng).into();

        let scenes = &step.pictures.scenes;
        let mut scene = scenes[rng.random_range(0..scenes.len())].clone();

        if step.settings.augment {
            face = augmented(&face, rng);
            scene = augmented(&scene, rng);
        }
        FaceAndScene {
            face: generator::input_tensor(&face.into_rgb8(), &self.compute),
            scene: generator::input_tensor(&scene.into_rgb8(), &self.compute),
        }
    }
}

fn untrained_network(name: &'static str, specs: Vec<Spec>, seed: Seed, compute: &Compute) -> Network {
    let layers = Layers::random(specs.clone(), Init::Normal(INITIAL_WEIGHT_SD), seed.named(name), compute);
    Network::new(name, specs, layers, Adam::new(ADAM_BETA1, ADAM_BETA2))
}

fn generate(network: &Network, picture: &Tensor<4>) -> Tensor<4> {
    generator::forward(&network.layers, picture.clone())
}

/// `(D(fake) − 1)²`. The discriminator is frozen, so that only the generator learns from it.
fn adversarial_loss(discriminator: &Network, fake: &Tensor<4>) -> Tensor<1> {
    least_squares(through(&discriminator.frozen(), fake.clone()), REAL)
}

/// `((D(real) − 1)² + D(fake)²) / 2`.
fn discriminator_loss(discriminator: &Network, real: Tensor<4>, fake: Tensor<4>) -> Tensor<1> {
    let on_real = least_squares(through(&discriminator.layers, real), REAL);
    let on_fake = least_squares(through(&discriminator.layers, fake), FAKE);
    (on_real + on_fake) / 2.0
}

/// Enlarged, cropped back at a random place, and flipped half the time.
fn augmented(picture: &Picture, rng: &mut Rng) -> Picture {
    let size = picture.width();
    let enlarged = size * LOAD_SIZE / CROP_SIZE;
    let left = rng.random_range(0..=enlarged - size);
    let top = rng.random_range(0..=enlarged - size);
    let cropped = picture::resized(picture, enlarged, enlarged).crop_imm(left, top, size, size);
    if rng.random() { cropped.fliph() } else { cropped }
}

impl RecipeTrainer for ThesisTrainer {
    fn step(&mut self, step: &TrainingStep) -> Vec<LossValue> {
        let rng = &mut step.rng();
        let real = self.real_pictures(step, rng);
        let weights = LossWeights { cycle: step.lambda, identity: step.settings.identity.unwrap_or(step.lambda / 2.0) };
        self.learn(real, weights, step.learning_rate, rng)
    }

    fn generator_layers(&self) -> &Layers {
        &self.networks.generators.to_scene.layers
    }

    fn reconstruct(&self, scene: &RgbImage) -> RgbImage {
        generator::translate(&self.networks.generators.to_face.frozen(), scene)
    }

    fn export(&self) -> Weights {
        let mut state = self.networks.export();
        state.insert_under(SCENE_POOL_PREFIX, self.fake_scenes.export());
        state.insert_under(FACE_POOL_PREFIX, self.fake_faces.export());
        state
    }

    fn restore(&mut self, mut state: Weights) -> Result<(), Error> {
        self.fake_scenes = FakePool::load(&state.remove_under(SCENE_POOL_PREFIX), self.size_px, &self.compute)?;
        self.fake_faces = FakePool::load(&state.remove_under(FACE_POOL_PREFIX), self.size_px, &self.compute)?;
        self.networks.restore(&mut state, &self.compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gan::recipe::Recipe;
    use std::path::Path;

    fn parameter_count(specs: Vec<Spec>) -> usize {
        let weights_and_biases = |spec: &Spec| spec.conv.weight_shape().iter().product::<usize>() + spec.conv.outputs;
        specs.iter().map(weights_and_biases).sum()
    }

    #[test]
    fn the_networks_have_the_published_numbers_of_parameters() {
        assert_eq!(parameter_count(generator::specs(64, 9)), 11_378_179);
        assert_eq!(parameter_count(discriminator::specs(64)), 2_764_737);
    }

    fn euclidean_norm(values: impl Iterator<Item = f32>) -> f32 {
        values.map(|value| value.powi(2)).sum::<f32>().sqrt()
    }

    /// Tiny networks for 32 px pictures, with the weights given and a fresh optimiser.
    fn trainer_with(weights: Weights, compute: &Compute) -> ThesisTrainer {
        let settings = TrainingSettings { width: 2, blocks: 1, ..TrainingSettings::of(Recipe::Thesis) };
        let mut trainer = ThesisTrainer::new(&settings, 32, Seed(1), compute);
        let mut state = trainer.export();
        state.tensors.extend(weights.tensors);
        trainer.restore(state).unwrap();
        trainer
    }

    /// `reference/cyclegan_parity.py --fixture` makes the file.
    #[test]
    fn every_loss_and_gradient_of_a_step_is_pytorchs() {
        let bytes = include_bytes!("../../../fixtures/cyclegan_step.safetensors");
        let mut fixture = Weights::from_safetensors(bytes, Path::new("fixture")).unwrap();
        let compute = Compute::default();
        let mut trainer = trainer_with(fixture.remove_under("weights."), &compute);
        let picture = |name: &str| compute.tensor(fixture.tensors[name].values.clone(), [1, 32, 32, 3]);
        let real = FaceAndScene { face: picture("face"), scene: picture("scene") };

        let losses = trainer.learn(real, LossWeights { cycle: 10.0, identity: 5.0 }, 2e-4, &mut Seed(1).rng());

        for LossValue { name, value } in losses {
            let wanted = fixture.tensors[&format!("loss.{name}")].values[0];
            assert!((value - wanted).abs() < 1e-3 * wanted, "{name}: {value}, not {wanted}");
        }

        let state = trainer.export();
        let gradients = fixture.remove_under("gradient.").tensors;
        assert_eq!(gradients.len(), 52);
        for (name, wanted) in gradients {
            // After one step, Adam's first moment is half the gradient.
            let moment = &state.tensors[&format!("adam.{name}.exp_avg")];
            let errors = moment.values.iter().zip(&wanted.values).map(|(moment, wanted)| 2.0 * moment - wanted);
            let error = euclidean_norm(errors);
            let norm = euclidean_norm(wanted.values.iter().copied());
            // An instance norm cancels the bias before it, whose gradient is then nothing but rounding.
            let is_cancelled_bias = name.ends_with("bias") && norm + error < 1e-3;
            assert!(error < 1e-3 * norm || is_cancelled_bias, "{name}: {error} of {norm}");
        }
    }
}
