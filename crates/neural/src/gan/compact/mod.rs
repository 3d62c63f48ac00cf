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

use super::planes::{from_tensor, to_tensor};
use super::players::{Player, Players, Term, mean_absolute, mean_squared, through, total};
use super::trainer::{Losses, Step, Trainer};
use super::{Generator, Settings};
use crate::compute::Compute;
use crate::layers::{Init, Layer, Layers, Mode, Spec};
use crate::weights::{Error, Weights};
use batch::{FaceCrop, SceneCrop};
use folded::{doubled, sketch_of, to_rgb};
use networks::{SceneCritic, Sketcher, face_critic_specs};
use painter::Painter;
use pareido_core::seed::Seed;

use pareido_stimuli::picture::RgbImage;

/// The generator's batch: a face, a scene as the reverse generator leaves it, and the rest blurred scenes.
const BATCH: usize = 5;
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
    painter: Painter,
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
            painter: Painter::new(settings.width, compute),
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
        let face = FaceCrop::random(step, rng);
        let scenes = [(); BATCH].map(|()| SceneCrop::random(step, rng));
        let real_scenes = to_tensor(&scenes.each_ref().map(SceneCrop::folded), compute);
        let [real_face, faceless, contrast_weights] =
            [&face.kept, &face.removed, &face.contrast_weights].map(|colours| to_tensor(&[colours], compute));

        let Players { to_scene, to_face, scene_critic, face_critic } = &self.players;
        let fake_face =
            self.sketcher.sketch(&to_face.layers, self.quartering.forward(real_scenes.clone().narrow(0, 1, 1)));
        let mut sketches = vec![face.kept, from_tensor(fake_face.clone().without_autodiff())];
        // These layers are too small to share out well, so the generators and the critics work side by side.
        let (fake_scenes, real) = rayon::join(
            || {
                sketches.extend(scenes[2..].iter().map(|scene| scene.sketch(rng)));
                self.painter.paint(&to_scene.layers, &sketches, rng)
            },
            || self.scene_critic.judge(&scene_critic.layers, real_scenes.clone()),
        );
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
        let critics_loss = || {
            let fake = self.scene_critic.judge(&scene_critic.layers, fake_scenes.clone().without_autodiff());
            let face_error = |picture, target| mean_squared(through(&face_critic.layers, picture), target);
            total([
                Term("critic_scene", 1.0, (real.distance_from(1.0) + fake.distance_from(0.0)) / 2.0),
                Term(
                    "critic_face",
                    1.0,
                    (face_error(faceless, 1.0) + face_error(fake_face.clone().without_autodiff(), 0.0)) / 2.0,
                ),
            ])
        };
        let ((generators_loss, generators), (critics_loss, critics)) = rayon::join(generators_loss, critics_loss);
        self.players.update_both([generators_loss, critics_loss], step.rate);
        self.average.move_toward(&self.players.to_scene.layers, LEAST_AVERAGING.max(10.0 / (step.number + 10) as f32));
        generators.into_iter().chain(critics).collect()
    }

    fn generator(&self) -> Generator {
        Generator::compact(&self.average, self.settings.width)
    }

    fn reconstruct(&self, scene: &RgbImage) -> RgbImage {
        let small = to_tensor(&[sketch_of(scene)], &self.compute);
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
