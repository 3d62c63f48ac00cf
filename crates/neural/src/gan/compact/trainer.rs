//! One step of the compact recipe.
//!
//! With a face `a`, scenes `b`, the generators `G` (to scenes) and `F` (to faces), and a discriminator `D` for each
//! domain, the generators minimise the sum of:
//!
//! | Loss | | Weight |
//! |---|---|---|
//! | `adversarial_scene` | `(D(G(·)) − 1)²`, on the whole batch | 1 |
//! | `adversarial_face` | `(D(F(b)) − 1)²` | 1/5 |
//! | `cycle_face` | `‖F(G(a)) − a‖₁` | λ/5 |
//! | `cycle_scene` | `‖G(F(b)) − b‖₁` | λ/5 |
//! | `lost_contrast` | `max(0, contrast(a) − contrast(G(a)))`, of the eyes and mouth | λ/50 |
//! | `restoration` | `‖G(blur(b)) − b‖₁` | 8 × 3/5 |
//! | `texture` | Feature matching of each generated scene with its `b` | 5 |
//!
//! The fifths are each loss's share of the batch of five. Each discriminator minimises
//! `((D(real) − 1)² + D(fake)²) / 2`, as in the thesis.

use super::batch::{BATCH_SIZE, BLURRED_SCENES, Batch, CYCLED_SCENE, FACE, FaceCrop};
use super::discriminators::{SceneDiscriminator, SceneScores, face_discriminator_inits};
use super::filters;
use super::folded::{Folded, sketch_of, to_rgb};
use super::generator::{self, GeneratorInput};
use super::init::untrained_network;
use super::resample::doubled;
use super::reverse::ReverseGenerator;
use crate::compute::Compute;
use crate::gan::loss::{FAKE, LossTerm, LossValue, Objective, REAL, l1, least_squares};
use crate::gan::networks::{self, CycleGan, Discriminators, Generators};
use crate::gan::settings::TrainingSettings;
use crate::gan::tensors::{PICTURE_AXIS, from_tensor, stack, to_tensor};
use crate::gan::trainer::{RecipeTrainer, TrainingStep};
use crate::layers::{Layer, Layers, Mode, through};
use crate::weights::{Error, Weights};
use burn::tensor::{Gradients, Tensor};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::picture::RgbImage;
use std::ops::Range;

/// One picture's share of the batch.
const PICTURE_SHARE: f32 = 1.0 / BATCH_SIZE as f32;
/// The share of all but the face and the cycled scene.
const BLURRED_SHARE: f32 = 1.0 - 2.0 * PICTURE_SHARE;
const CONTRAST_WEIGHT_PER_LAMBDA: f32 = 0.02;
const RESTORATION_WEIGHT: f32 = 8.0;
const TEXTURE_WEIGHT: f32 = 5.0;

/// In the end, the average follows about the last 500 steps.
const MIN_AVERAGING_SHARE: f32 = 0.002;
/// Until then, it follows about the last tenth of the steps so far, so that it soon forgets the random first weights.
const EARLY_AVERAGING_PARTS: usize = 10;
/// Where the average lies in a checkpoint.
const AVERAGE_PREFIX: &str = "average.";

pub struct CompactTrainer {
    networks: CycleGan,
    /// A running average of the face-to-scene generator.
    average: Layers,
    reverse_generator: ReverseGenerator,
    scene_discriminator: SceneDiscriminator,
    quartering: Layer,
    compute: Compute,
}

/// A batch's real pictures, as tensors.
struct RealPictures {
    /// Folded, one for each place of the batch.
    scenes: Tensor<4>,
    /// A sketch with an eye or the mouth.
    face: Tensor<4>,
    /// The same sketch without them.
    control: Tensor<4>,
    /// See [`FaceCrop::contrast_weights`].
    contrast_weights: Tensor<4>,
}

impl RealPictures {
    fn new(scenes: Vec<Folded>, face: &FaceCrop, compute: &Compute) -> RealPictures {
        RealPictures {
            scenes: stack(scenes, compute),
            face: to_tensor(&face.kept, compute),
            control: to_tensor(&face.removed, compute),
            contrast_weights: to_tensor(&face.contrast_weights, compute),
        }
    }
}

/// What the generators make of a batch.
struct FakePictures {
    /// Folded, one for each place of the batch.
    scenes: Tensor<4>,
    /// A sketch: `F(b)` of the cycled scene.
    face: Tensor<4>,
}

/// An objective after its backward pass.
struct BackwardPass {
    gradients: Gradients,
    losses: Vec<LossValue>,
}

impl BackwardPass {
    fn of(objective: Objective) -> BackwardPass {
        BackwardPass { gradients: objective.total.backward(), losses: objective.losses }
    }
}

/// The half of the discriminators' objective that is on real pictures, or the half that is on fakes.
struct DiscriminatorPass {
    scene_scores: SceneScores,
    backward: BackwardPass,
}

impl RecipeTrainer for CompactTrainer {
    fn step(&mut self, step: &TrainingStep) -> Vec<LossValue> {
        let rng = &mut step.rng();
        let batch = Batch::random(step, rng);
        let real = RealPictures::new(batch.real_scenes, &batch.face, &self.compute);

        // These layers are too small to share out well, so the generators and the discriminators work side by side.
        let (fake, on_real) = rayon::join(
            || self.generate(&real, batch.inputs, rng),
            || self.discriminate(&real.scenes, &real.control, REAL),
        );
        let (of_generators, on_fake) = rayon::join(
            || BackwardPass::of(self.generator_objective(&real, &fake, &on_real.scene_scores, step.lambda)),
            || self.discriminate(&fake.scenes, &fake.face, FAKE),
        );
        self.update(step, of_generators.gradients, [on_real.backward.gradients, on_fake.backward.gradients]);

        let mut losses = of_generators.losses;
        for (real_half, fake_half) in on_real.backward.losses.iter().zip(&on_fake.backward.losses) {
            losses.push(LossValue { name: real_half.name, value: real_half.value + fake_half.value });
        }
        losses
    }

    fn generator_layers(&self) -> &Layers {
        &self.average
    }

    fn reconstruct(&self, scene: &RgbImage) -> RgbImage {
        let quartered = to_tensor(&sketch_of(scene), &self.compute);
        let sketch = self.reverse_generator.forward(&self.networks.generators.to_face.frozen(), quartered);
        let full_size = from_tensor(sketch).map(|colour| doubled(&doubled(&colour)));
        to_rgb(&full_size)
    }

    fn export(&self) -> Weights {
        let mut state = self.networks.export();
        state.insert_under(AVERAGE_PREFIX, self.average.export());
        state
    }

    fn restore(&mut self, mut state: Weights) -> Result<(), Error> {
        let to_scene = &self.networks.generators.to_scene;
        self.average = to_scene.load_layers(&state.remove_under(AVERAGE_PREFIX), &self.compute)?.in_mode(Mode::Frozen);
        self.networks.restore(&mut state, &self.compute)
    }
}

impl CompactTrainer {
    pub fn new(
        &TrainingSettings { width, blocks, .. }: &TrainingSettings,
        seed: Seed,
        compute: &Compute,
    ) -> CompactTrainer {
        let network = |name, inits| untrained_network(name, inits, seed, compute);
        let generators = Generators {
            to_scene: network(networks::TO_SCENE, generator::inits(width, blocks)),
            to_face: network(networks::TO_FACE, ReverseGenerator::inits()),
        };
        let discriminators = Discriminators {
            scene: network(networks::SCENE_DISCRIMINATOR, SceneDiscriminator::inits(width)),
            face: network(networks::FACE_DISCRIMINATOR, face_discriminator_inits()),
        };
        CompactTrainer {
            average: generators.to_scene.frozen(),
            networks: CycleGan { generators, discriminators },
            reverse_generator: ReverseGenerator::new(compute),
            scene_discriminator: SceneDiscriminator::new(compute),
            quartering: filters::quartering(compute),
            compute: compute.clone(),
        }
    }

    /// `inputs` lacks the cycled scene's, which is made here.
    fn generate(&self, real: &RealPictures, mut inputs: Vec<GeneratorInput>, rng: &mut Rng) -> FakePictures {
        let Generators { to_scene, to_face } = &self.networks.generators;
        let cycled_scene = self.quartering.forward(pictures_at(&real.scenes, CYCLED_SCENE));
        let face = self.reverse_generator.forward(&to_face.layers, cycled_scene);

        // No gradient passes back through this input, so the scene cycle trains the forward generator alone.
        let sketch = from_tensor(face.clone().without_autodiff());
        inputs.insert(CYCLED_SCENE.start, GeneratorInput::new(&sketch, rng));
        FakePictures { scenes: generator::forward(&to_scene.layers, inputs), face }
    }

    /// The table at the top of this file. The discriminators are frozen, so that only the generators learn from it.
    fn generator_objective(
        &self,
        real: &RealPictures,
        fake: &FakePictures,
        real_scores: &SceneScores,
        lambda: f32,
    ) -> Objective {
        let CycleGan { generators, discriminators } = &self.networks;
        let face_as_scene = self.quartering.forward(pictures_at(&fake.scenes, FACE));
        let cycled_face = self.reverse_generator.forward(&generators.to_face.layers, face_as_scene.clone());
        let scene_scores = self.scene_discriminator.forward(&discriminators.scene.frozen(), fake.scenes.clone());
        let scene_errors = (fake.scenes.clone() - real.scenes.clone()).abs();
        let contrast_drop = ((real.face.clone() - face_as_scene) * real.contrast_weights.clone()).sum();
        let face_scores = through(&discriminators.face.frozen(), fake.face.clone());

        let adversarial_scene = scene_scores.least_squares(REAL);
        let adversarial_face = least_squares(face_scores, REAL);
        let cycle_face = l1(cycled_face, real.face.clone());
        let cycle_scene = pictures_at(&scene_errors, CYCLED_SCENE).mean();
        let lost_contrast = contrast_drop.clamp_min(0.0);
        let restoration = pictures_at(&scene_errors, BLURRED_SCENES).mean();
        let texture = scene_scores.texture_loss(real_scores, self.texture_weights());

        Objective::sum_of([
            LossTerm::new("adversarial_scene", 1.0, adversarial_scene),
            LossTerm::new("adversarial_face", PICTURE_SHARE, adversarial_face),
            LossTerm::new("cycle_face", lambda * PICTURE_SHARE, cycle_face),
            LossTerm::new("cycle_scene", lambda * PICTURE_SHARE, cycle_scene),
            LossTerm::new("lost_contrast", lambda * CONTRAST_WEIGHT_PER_LAMBDA, lost_contrast),
            LossTerm::new("restoration", RESTORATION_WEIGHT * BLURRED_SHARE, restoration),
            LossTerm::new("texture", TEXTURE_WEIGHT, texture),
        ])
    }

    /// 1 for each picture of the batch, but 0 for the face, which has no real partner.
    fn texture_weights(&self) -> Tensor<4> {
        let weights = (0..BATCH_SIZE).map(|place| if FACE.contains(&place) { 0.0 } else { 1.0 }).collect();
        self.compute.tensor(weights, [BATCH_SIZE, 1, 1, 1])
    }

    /// `(D(x) − target)² / 2` for each domain, and its gradients. None of them reaches a generator.
    fn discriminate(&self, scenes: &Tensor<4>, face: &Tensor<4>, target: f32) -> DiscriminatorPass {
        let discriminators = &self.networks.discriminators;
        let scenes = scenes.clone().without_autodiff();
        let face = face.clone().without_autodiff();

        let scene_scores = self.scene_discriminator.forward(&discriminators.scene.layers, scenes);
        let on_scenes = scene_scores.least_squares(target) / 2.0;
        let on_face = least_squares(through(&discriminators.face.layers, face), target) / 2.0;
        let objective = Objective::sum_of([
            LossTerm::new("critic_scene", 1.0, on_scenes),
            LossTerm::new("critic_face", 1.0, on_face),
        ]);
        DiscriminatorPass { scene_scores, backward: BackwardPass::of(objective) }
    }

    /// One step of Adam for each network, and one of the running average.
    fn update(&mut self, step: &TrainingStep, of_generators: Gradients, mut of_discriminators: [Gradients; 2]) {
        let CycleGan { generators, discriminators } = &mut self.networks;
        let average = &mut self.average;
        rayon::join(
            || {
                generators.update(&mut [of_generators], step.learning_rate);
                average.move_toward(&generators.to_scene.layers, averaging_share(step.number));
            },
            move || discriminators.update(&mut of_discriminators, step.learning_rate),
        );
    }
}

/// Some places of a batch.
fn pictures_at(batch: &Tensor<4>, places: Range<usize>) -> Tensor<4> {
    batch.clone().narrow(PICTURE_AXIS, places.start, places.len())
}

/// How far the average moves toward the trained weights after a step: `max(10 / (step + 10), 0.002)`.
fn averaging_share(step: usize) -> f32 {
    let early_share = EARLY_AVERAGING_PARTS as f32 / (step + EARLY_AVERAGING_PARTS) as f32;
    early_share.max(MIN_AVERAGING_SHARE)
}
