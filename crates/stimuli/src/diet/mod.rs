//! The pictures that the face-likeness network learns from. Each is drawn afresh, and none was labelled by a person.
//!
//! What matters most is that a picture without a face is made of the same stuff as one with a face, so that only the
//! arrangement tells them apart. Every range here was chosen by eye, to be wider than what photographs show.
//!
//! | Files | Draw |
//! |---|---|
//! | `things`, `arrangement`, `parts`, `clutter` | Objects whose holes and knobs lie as a face, or do not |
//! | `portraits` | People, in any pose and light |
//! | `two_tones`, `profile` | Faces in noise, portraits in the manner of Mooney, and silhouettes |
//! | `painter`, `shape`, `material`, `axes` | One lit shape at a time |
//! | `camera` | What a lens and a sensor do to all of these |

mod arrangement;
mod axes;
mod camera;
mod clutter;
mod dice;
mod label;
mod material;
mod painter;
mod parts;
mod portraits;
mod profile;
mod shape;
#[cfg(test)]
mod tests;
mod things;
mod two_tones;

use crate::Error;
use crate::faces::{FaceFolder, Head};
use crate::gan::landscape;
use crate::picture::{self, RgbImage};
use crate::two_tone::Sitters;
use dice::Dice;
pub use label::{FACE_SIZES_PX, FaceLayout, Label};
use painter::Painter;
use pareido_core::seed::Seed;
use rayon::prelude::*;
use std::path::PathBuf;

const INVENTED_HEADS: usize = 120;
const INVENTED_SCENES: usize = 40;
/// With more, or larger ones, the scenes would take gigabytes.
const MAX_SCENES: usize = 2000;
const SCENE_PX: u32 = 512;

#[derive(Clone, Copy)]
enum Subject {
    Things,
    Scenery,
    Portrait,
    DoubleExposure,
    Mooney,
    Noise,
    Profile,
}

/// In every hundred pictures.
const SUBJECTS: [(Subject, u32); 7] = [
    (Subject::Things, 55),
    (Subject::Scenery, 9),
    (Subject::Portrait, 10),
    (Subject::DoubleExposure, 2),
    (Subject::Mooney, 15),
    (Subject::Noise, 6),
    (Subject::Profile, 3),
];

/// An endless set of labelled pictures.
pub struct Diet {
    heads: Vec<Head>,
    /// Backdrops, and the textures of things. They are taken to hold no face.
    scenes: Vec<RgbImage>,
}

/// A square picture, and everything in it that is at all like a face.
#[derive(Debug, PartialEq)]
pub struct Lesson {
    pub picture: RgbImage,
    pub labels: Vec<Label>,
}

impl Diet {
    /// The built-in model's faces are added to any portraits. Without scenes, landscapes are invented.
    pub fn new(portraits: Option<&FaceFolder>, scene_files: &[PathBuf], seed: Seed) -> Result<Diet, Error> {
        Error::check_derived("the number of scenes", scene_files.len(), 0..=MAX_SCENES)?;
        let read = |file: &PathBuf| Ok(picture::at_most(picture::read(file)?, SCENE_PX).into_rgb8());
        let mut scenes: Vec<RgbImage> = scene_files.par_iter().map(read).collect::<Result<_, Error>>()?;
        if scenes.is_empty() {
            scenes = (0..INVENTED_SCENES).into_par_iter().map(|index| landscape(SCENE_PX / 2, index, seed)).collect();
        }
        let heads = Sitters::read(portraits)?.into_heads(INVENTED_HEADS, seed.named("heads"));
        Ok(Diet { heads, scenes })
    }

    pub fn draw(&self, side_px: usize, seed: Seed) -> Lesson {
        let mut dice = Dice::new(seed);
        let subject = dice.weighted(&SUBJECTS);
        let mut painter = Painter::new(side_px, &self.scenes, dice);
        let labels = match subject {
            Subject::Things => things::draw(&mut painter),
            Subject::Scenery => clutter::draw_scenery(&mut painter),
            Subject::Portrait => portraits::draw(&mut painter, &self.heads),
            Subject::DoubleExposure => portraits::draw_double_exposure(&mut painter, &self.heads),
            Subject::Mooney => two_tones::draw_mooney(&mut painter, &self.heads),
            Subject::Noise => two_tones::draw_noise(&mut painter, &self.heads),
            Subject::Profile => profile::draw(&mut painter),
        };
        let picture = match subject {
            Subject::Things | Subject::Scenery | Subject::Portrait | Subject::DoubleExposure => {
                camera::photograph(painter)
            }
            Subject::Mooney | Subject::Noise | Subject::Profile => camera::scan(painter),
        };
        Lesson { picture, labels }
    }
}
