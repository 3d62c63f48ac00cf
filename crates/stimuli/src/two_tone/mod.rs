//! Labelled two-tone pictures to train a face detector on: faces planted in noise, and portraits in the manner of
//! Mooney.
//!
//! Users bring two-tone faces that others made, so nearly everything varies: light, pose, size, framing, blur and
//! threshold. Upside-down faces are shown as what not to find, since people rarely see them either.

mod in_noise;
mod mooney;
mod sitters;
mod threshold;

use crate::Error;
use crate::faces::FaceFolder;
use crate::pattern::{Pattern, unmarked_patterns};
use crate::picture::GrayImage;
use pareido_core::geometry::Ellipse;
use pareido_core::seed::Seed;
use rand::RngExt;
pub(crate) use sitters::{Sitters, any_view};
pub(crate) use threshold::shadow_level;

const DECOYS: usize = 200;

/// An endless set of such pictures.
pub struct TwoTone {
    sitters: Sitters,
    /// Pieces of noise that are pasted as faces are, so that the detector cannot find a face by the traces of pasting.
    decoys: Vec<Pattern>,
}

impl TwoTone {
    /// Faces come from the built-in model, and half of them from `folder` if there is one.
    pub fn new(folder: Option<&FaceFolder>, seed: Seed) -> Result<TwoTone, Error> {
        Ok(TwoTone { sitters: Sitters::read(folder)?, decoys: unmarked_patterns(DECOYS, seed) })
    }

    /// A picture and its upright faces. Each kind of picture is as likely as the other.
    pub fn draw(&self, seed: Seed) -> (GrayImage, Vec<Ellipse>) {
        let rng = &mut seed.rng();
        if rng.random() { in_noise::draw(&self.sitters, &self.decoys, rng) } else { mooney::draw(&self.sitters, rng) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_follow_their_seed_and_come_with_and_without_faces() {
        let set = TwoTone::new(None, Seed(1)).unwrap();
        let drawn: Vec<_> = (0..60).map(|seed| set.draw(Seed(seed))).collect();
        assert_eq!(drawn[7], set.draw(Seed(7)));

        let without_faces = drawn.iter().filter(|(_, faces)| faces.is_empty()).count();
        assert!((12..40).contains(&without_faces));
        for (picture, faces) in &drawn {
            let is_inside = |face: &Ellipse| picture.get_pixel_checked(face.cx as u32, face.cy as u32).is_some();
            assert!(faces.iter().all(is_inside));
        }
    }
}
