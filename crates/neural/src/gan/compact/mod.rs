//! Our own recipe: a CycleGAN that gives good pictures in minutes on a CPU.
//!
//! It keeps the two generators, the two critics and the two cycles at weight λ. It departs from the thesis thus:
//!
//! - It learns on small crops, with small networks that never work at full size, and its generator draws on noise.
//! - It cannot invent a scene, so a face that is not on one already is first laid on a blurred one.
//! - In place of the identity loss, the generator restores blurred scenes, which come in pairs for free.
//! - The cycle loss alone does not keep a face visible, so λ also weighs a loss on the features' contrast, and
//!   sets that contrast in the input (see [`Settings::strength`]).
//! - The face critic sees pictures without features. Otherwise the reverse generator would learn to paint faces, and
//!   the scene cycle would teach the forward one to erase them. That cycle trains the forward generator alone.
//! - The generator that is used is a running average of the one that is trained.

mod batch;
mod filters;
mod folded;
mod networks;
pub mod painter;
mod strips;

use super::planes::{batch, from_tensor, to_tensor};
use super::players::{Player, Players, Term, descend, mean_absolute, mean_squared, total};
use super::trainer::{Losses, Step, Trainer};
use super::{Generator, Settings};
use crate::compute::Compute;
use crate::layers::{Init, Layer, Layers, Mode, Spec, through};
use crate::weights::{Error, Weights};
use batch::{BATCH, Batch};
use burn::tensor::Tensor;
use folded::{doubled, sketch_of, to_rgb};
use networks::{SceneCritic, Sketcher, face_critic_specs};
use painter::Input;
use pareido_core::seed::Seed;

use pareido_stimuli::picture::RgbImage;

const RESTORATION_WEIGHT: f32 = 8.0;
const TEXTURE_WEIGHT: f32 = 5.0;
/// Of the losses on one picture of the batch, per unit of λ.
const CYCLE_SHARE: f32 = 1.0 / BATCH as f32;
const CONTRAST_SHARE: f32 = 0.02;
/// The average follows about the last 500 steps.
const LEAST_AVERAGING: f32 = 0.002;

pub struct Compact {
    players: Players,
    average: Layers,
    settings: Settings,
    sketcher: Sketcher,
    scene_critic: SceneCritic,
    quartering: Layer,
    compute: Compute,
}

impl Compact {
    pub fn new(settings: &Settings, seed: Seed, compute: &Compute) -> Compact {
        let player = |name: &str, specs: Vec<(Spec, f32)>| {
            let layer = |(spec, gain): &(Spec, f32)| {
                let deviation = gain * (2.0 / (spec.conv.inputs * spec.conv.kernel.pow(2)) as f32).sqrt();
                Layers::random([spec.clone()], Init::Normal(deviation), seed.named(name), compute)[0]
                    .in_mode(Mode::Train)
            };
            Player::new(
                specs.iter().map(|(spec, _)| spec.clone()).collect(),
                specs.iter().map(layer).collect(),
                [0.5, 0.99],
            )
        };
        let players = Players {
            to_scene: player("to_scene", painter::specs(settings.width, settings.blocks)),
            to_face: player("to_face", Sketcher::specs()),
            scene_critic: player("scene_critic", SceneCritic::specs(settings.width)),
            face_critic: player("face_critic", face_critic_specs()),
        };
        Compact {
            average: players.to_scene.layers.in_mode(Mode::Frozen),
            players,
            settings: settings.clone(),
            sketcher: Sketcher::new(compute),
            scene_critic: SceneCritic::new(compute),
            quartering: filters::quartering(compute),
            compute: compute.clone(),
        }
    }
}

impl Trainer for Compact {
    fn step(&mut self, step: &Step) -> Losses {
        let (rng, compute) = (&mut step.rng(), &self.compute);
        let Batch { face, scenes, mut inputs } = Batch::random(step, rng);
        let real_scenes = batch(scenes, compute);
        let [real_face, faceless, contrast_weights] =
            [&face.kept, &face.removed, &face.contrast_weights].map(|colours| to_tensor(colours, compute));

        let Players { to_scene, to_face, scene_critic, face_critic } = &self.players;
        // These layers are too small to share out well, so the generators and the critics work side by side.
        let translating = || {
            let fake_face =
                self.sketcher.sketch(&to_face.layers, self.quartering.forward(real_scenes.clone().narrow(0, 1, 1)));
            inputs.insert(1, Input::new(&from_tensor(fake_face.clone().without_autodiff()), rng));
            (painter::paint(&to_scene.layers, inputs), fake_face)
        };
        let judging = |scenes: Tensor<4>, face: Tensor<4>, target: f32| {
            let judgement = self.scene_critic.judge(&scene_critic.layers, scenes);
            let (loss, losses) = total([
                Term("critic_scene", 1.0, judgement.distance_from(target) / 2.0),
                Term("critic_face", 1.0, mean_squared(through(&face_critic.layers, face), target) / 2.0),
            ]);
            (judgement, loss.backward(), losses)
        };
        let ((fake_scenes, fake_face), (real, on_real, real_losses)) =
            rayon::join(translating, || judging(real_scenes.clone(), faceless, 1.0));
        let generators_loss = || {
            let face_as_scene = self.quartering.forward(fake_scenes.clone().narrow(0, 0, 1));
            let face_again = self.sketcher.sketch(&to_face.layers, face_as_scene.clone());

            let fake = self.scene_critic.judge(&scene_critic.layers.in_mode(Mode::Frozen), fake_scenes.clone());
            let errors = (fake_scenes.clone() - real_scenes).abs();
            let lost_contrast = ((real_face.clone() - face_as_scene) * contrast_weights).sum().clamp_min(0.0);
            // The face has no real partner.
            let texture_weights = (0..BATCH).map(|picture| f32::from(picture > 0)).collect();
            let face_verdict = through(&face_critic.layers.in_mode(Mode::Frozen), fake_face.clone());
            total([
                Term("adversarial_scene", 1.0, fake.distance_from(1.0)),
                Term("adversarial_face", CYCLE_SHARE, mean_squared(face_verdict, 1.0)),
                Term("cycle_face", step.lambda * CYCLE_SHARE, mean_absolute(face_again, real_face)),
                Term("cycle_scene", step.lambda * CYCLE_SHARE, errors.clone().narrow(0, 1, 1).mean()),
                Term("lost_contrast", step.lambda * CONTRAST_SHARE, lost_contrast),
                Term(
                    "restoration",
                    RESTORATION_WEIGHT * (1.0 - 2.0 * CYCLE_SHARE),
                    errors.narrow(0, 2, BATCH - 2).mean(),
                ),
                Term(
                    "texture",
                    TEXTURE_WEIGHT,
                    fake.texture_error(&real, compute.tensor(texture_weights, [BATCH, 1, 1, 1])),
                ),
            ])
        };
        let ((of_generators, generators), (_, on_fake, fake_losses)) = rayon::join(
            || {
                let (loss, losses) = generators_loss();
                (loss.backward(), losses)
            },
            || judging(fake_scenes.clone().without_autodiff(), fake_face.clone().without_autodiff(), 0.0),
        );
        let ([mut generating, mut criticising], average) = (self.players.sides(), &mut self.average);
        let updating_generators = || {
            descend(&mut generating, &mut [of_generators], step.rate);
            average.move_toward(&generating[0].layers, LEAST_AVERAGING.max(10.0 / (step.number + 10) as f32));
        };
        rayon::join(updating_generators, || descend(&mut criticising, &mut [on_real, on_fake], step.rate));
        let critics = real_losses.into_iter().zip(fake_losses).map(|((name, real), (_, fake))| (name, real + fake));
        generators.into_iter().chain(critics).collect()
    }

    fn generator(&self) -> Generator {
        Generator::compact(&self.average)
    }

    fn reconstruct(&self, scene: &RgbImage) -> RgbImage {
        let small = to_tensor(&sketch_of(scene), &self.compute);
        let sketch = self.sketcher.sketch(&self.players.to_face.layers.in_mode(Mode::Frozen), small);
        to_rgb(&from_tensor(sketch).map(|channel| doubled(&doubled(&channel))))
    }

    fn export(&self) -> Weights {
        let mut state = self.players.export();
        state.insert_under("average.", self.average.export());
        state
    }

    fn restore(&mut self, mut state: Weights) -> Result<(), Error> {
        let specs = painter::specs(self.settings.width, self.settings.blocks).into_iter().map(|(spec, _)| spec);
        self.average = Layers::load(specs, &state.remove_under("average."), &self.compute)?.in_mode(Mode::Frozen);
        self.players.restore(&mut state, &self.compute)
    }
}
