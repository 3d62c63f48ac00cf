//! The thesis's recipe (Endo, sections 4.2 and 5.1), with the defaults of the implementation that it names.
//!
//! That implementation departs from the thesis's printed objective (Eq. 3.6) in two ways, and so do we: the adversarial
//! loss is least squares, not the log loss, and there is an identity loss, `|G(b) − b| + |F(a) − a|` at weight λ/2.

pub mod networks;
mod pool;

use super::players::{Player, Players, Term, descend, mean_absolute, mean_squared, total};
use super::trainer::{Losses, Step, Trainer};
use super::{Generator, Settings};
use crate::compute::Compute;
use crate::layers::{Init, Layers, Mode, Spec, through};
use crate::weights::{Error, Weights};
use burn::tensor::Tensor;
use networks::{critic_specs, generator_specs, signed, translate, translate_picture};
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::picture::{self, Picture, RgbImage};
use pool::Pool;
use rand::RngExt;
use rand::seq::SliceRandom;

pub struct Thesis {
    players: Players,
    fake_scenes: Pool,
    fake_faces: Pool,
    size_px: u32,
    compute: Compute,
}

impl Thesis {
    pub fn new(&Settings { width, blocks, .. }: &Settings, size_px: u32, seed: Seed, compute: &Compute) -> Thesis {
        let player = |name: &str, specs: Vec<Spec>| {
            Player::new(
                specs.clone(),
                Layers::random(specs, Init::Normal(0.02), seed.named(name), compute),
                [0.5, 0.999],
            )
        };
        let players = Players {
            to_scene: player("to_scene", generator_specs(width, blocks)),
            to_face: player("to_face", generator_specs(width, blocks)),
            scene_critic: player("scene_critic", critic_specs(width)),
            face_critic: player("face_critic", critic_specs(width)),
        };
        Thesis { players, fake_scenes: Pool::default(), fake_faces: Pool::default(), size_px, compute: compute.clone() }
    }

    /// One update of the generators and one of the critics, on a face and a scene.
    fn learn(&mut self, [face, scene]: [Tensor<4>; 2], lambda: f32, identity: f32, rate: f32, rng: &mut Rng) -> Losses {
        let Players { to_scene, to_face, scene_critic, face_critic } = &self.players;
        let (to_scene, to_face) = (&to_scene.layers, &to_face.layers);
        let fooling = |critic: &Player, fake: &Tensor<4>| {
            mean_squared(through(&critic.layers.in_mode(Mode::Frozen), fake.clone()), 1.0)
        };
        let missing =
            |generator, from: &Tensor<4>, to: &Tensor<4>| mean_absolute(translate(generator, from.clone()), to.clone());
        let changing = |generator, own| {
            if identity > 0.0 { missing(generator, own, own) } else { self.compute.tensor(vec![0.0], [1]) }
        };
        let (fake_scene, fake_face) = (translate(to_scene, face.clone()), translate(to_face, scene.clone()));
        let (loss, generators) = total([
            Term("adversarial_scene", 1.0, fooling(scene_critic, &fake_scene)),
            Term("adversarial_face", 1.0, fooling(face_critic, &fake_face)),
            Term("cycle_face", lambda, missing(to_face, &fake_scene, &face)),
            Term("cycle_scene", lambda, missing(to_scene, &fake_face, &scene)),
            Term("identity_scene", identity, changing(to_scene, &scene)),
            Term("identity_face", identity, changing(to_face, &face)),
        ]);
        descend(&mut self.players.sides()[0], &mut [loss.backward()], rate);

        let fake_scene = self.fake_scenes.exchange(fake_scene.without_autodiff(), rng);
        let fake_face = self.fake_faces.exchange(fake_face.without_autodiff(), rng);
        let judging = |Player { layers, .. }: &Player, real, fake| {
            (mean_squared(through(layers, real), 1.0) + mean_squared(through(layers, fake), 0.0)) / 2.0
        };
        let (loss, critics) = total([
            Term("critic_scene", 1.0, judging(&self.players.scene_critic, scene, fake_scene)),
            Term("critic_face", 1.0, judging(&self.players.face_critic, face, fake_face)),
        ]);
        descend(&mut self.players.sides()[1], &mut [loss.backward()], rate);
        generators.into_iter().chain(critics).collect()
    }
}

/// Enlarged as 256 is to 286, cropped back at a random place, and flipped half the time.
fn jittered(picture: Picture, rng: &mut Rng) -> Picture {
    let (size, enlarged) = (picture.width(), picture.width() * 286 / 256);
    let [left, top] = [(); 2].map(|()| rng.random_range(0..=enlarged - size));
    let cropped = picture::resized(&picture, enlarged, enlarged).crop_imm(left, top, size, size);
    if rng.random() { cropped.fliph() } else { cropped }
}

impl Trainer for Thesis {
    /// An epoch shows each face once, in a new order, each with a random scene.
    fn step(&mut self, step: &Step) -> Losses {
        let (faces, scenes, rng) = (&step.pictures.faces, &step.pictures.scenes, &mut step.rng());
        let mut order: Vec<usize> = (0..faces.len()).collect();
        order.shuffle(&mut step.seed.named("epoch").at(step.number / faces.len()).rng());
        let face = step.face(&faces[order[step.number % faces.len()]], rng).into();
        let pictures = [face, scenes[rng.random_range(0..scenes.len())].clone()].map(|picture| {
            let picture = if step.settings.augment { jittered(picture, rng) } else { picture };
            signed(&picture.into_rgb8(), &self.compute)
        });
        self.learn(pictures, step.lambda, step.settings.identity.unwrap_or(step.lambda / 2.0), step.rate, rng)
    }

    fn generator(&self) -> Generator {
        Generator::thesis(&self.players.to_scene.layers)
    }

    fn reconstruct(&self, scene: &RgbImage) -> RgbImage {
        translate_picture(&self.players.to_face.layers.in_mode(Mode::Frozen), scene)
    }

    fn export(&self) -> Weights {
        let mut state = self.players.export();
        state.insert_under("pool.scenes.", self.fake_scenes.export());
        state.insert_under("pool.faces.", self.fake_faces.export());
        state
    }

    fn restore(&mut self, mut state: Weights) -> Result<(), Error> {
        self.fake_scenes = Pool::load(&state.remove_under("pool.scenes."), self.size_px as usize, &self.compute)?;
        self.fake_faces = Pool::load(&state.remove_under("pool.faces."), self.size_px as usize, &self.compute)?;
        self.players.restore(&mut state, &self.compute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gan::Recipe;
    use std::path::Path;

    fn distance(found: &[f32], wanted: &[f32]) -> f32 {
        found.iter().zip(wanted).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
    }

    /// `reference/cyclegan_parity.py --fixture` makes the file.
    #[test]
    fn every_loss_and_gradient_of_a_step_is_pytorchs() {
        let bytes = include_bytes!("../../../fixtures/cyclegan_step.safetensors");
        let mut fixture = Weights::from_safetensors(bytes, Path::new("fixture")).unwrap();
        let (settings, compute) =
            (Settings { width: 2, blocks: 1, ..Settings::of(Recipe::Thesis) }, Compute::default());
        let mut thesis = Thesis::new(&settings, 32, Seed(1), &compute);
        let mut state = thesis.export();
        state.tensors.extend(fixture.remove_under("weights.").tensors);
        thesis.restore(state).unwrap();
        let pictures =
            ["face", "scene"].map(|name| compute.tensor(fixture.tensors[name].values.clone(), [1, 32, 32, 3]));
        for (name, loss) in thesis.learn(pictures, 10.0, 5.0, 2e-4, &mut Seed(1).rng()) {
            let wanted = fixture.tensors[&format!("loss.{name}")].values[0];
            assert!((loss - wanted).abs() < 1e-3 * wanted, "{name}: {loss}, not {wanted}");
        }
        let (state, gradients) = (thesis.export(), fixture.remove_under("gradient."));
        assert_eq!(gradients.tensors.len(), 52);
        for (name, wanted) in gradients.tensors {
            // After one step, Adam's first moment is half the gradient.
            let found: Vec<f32> =
                state.tensors[&format!("adam.{name}.exp_avg")].values.iter().map(|half| 2.0 * half).collect();
            let (error, norm) = (distance(&found, &wanted.values), distance(&vec![0.0; found.len()], &wanted.values));
            assert!(
                error < 1e-3 * norm || (name.ends_with("bias") && norm + error < 1e-3),
                "{name}: {error} of {norm}"
            );
        }
    }
}
