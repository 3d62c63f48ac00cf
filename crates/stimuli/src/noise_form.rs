//! A noise pareidolia test (Mamiya et al. 2016): practice pictures, then two-tone noise with a face in some.
//!
//! The official pictures are not public, so these are our own and no published cut-off applies to them. Graded power
//! and lures are our additions.

use crate::Error;
use crate::dial::Dial;
use crate::faces::{Face, Faces};
use crate::field::Field;
use crate::form::{Draft, Form, MAX_ITEMS, NewForm};
use crate::noise::{self, FEATHER, Noise, THRESHOLD_SD};
use pareido_core::Progress;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::{Truth, form_kind};
use pareido_core::seed::Seed;
use pareido_files::Existing;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::Serialize;
use std::path::Path;

const FACE_PX: usize = 192;
/// Backgrounds are tried at this size.
const TRIAL_HEIGHT_PX: usize = 120;
const BACKGROUNDS_TRIED: usize = 24;

#[derive(Clone, Debug, Serialize)]
pub struct NoiseForm {
    /// Scored items, of which `signal` hold a face.
    pub items: usize,
    pub signal: usize,
    /// They come first. Two in three hold a face, at full power.
    pub practice: usize,
    /// The faces take its powers in turn.
    #[serde(flatten)]
    pub dial: Dial,
    /// How many of the other items hold a face too faint to count. They are scored as noise.
    pub lures: usize,
    pub lure_power: f32,
    pub width: usize,
    pub height: usize,
    /// From forehead to chin, as a share of the picture's shorter side.
    pub face_size: f32,
    pub noise: Noise,
    pub threshold_sd: f32,
    /// For the manifest, beside those of the faces.
    #[serde(skip)]
    pub credits: Vec<String>,
}

impl Default for NoiseForm {
    fn default() -> NoiseForm {
        NoiseForm {
            items: 40,
            signal: 8,
            practice: 3,
            dial: Dial::nominal(vec![1.0]),
            lures: 0,
            lure_power: 0.4,
            width: 1024,
            height: 768,
            face_size: 0.333,
            noise: Noise::default(),
            threshold_sd: THRESHOLD_SD,
            credits: Vec::new(),
        }
    }
}

/// What one item is to hold. `face` numbers the heads, so that none is used twice.
#[derive(Clone, Copy)]
enum Content {
    Blank,
    Face { face: usize, power: f32 },
    Lure { face: usize },
}

impl NoiseForm {
    pub fn write(
        &self,
        faces: &Faces,
        seed: Seed,
        folder: &Path,
        existing: Existing,
        progress: Progress,
    ) -> Result<Form, Error> {
        self.check()?;
        let credits = [faces.credits(), self.credits.clone()].concat();
        let about = NewForm { credits, ..NewForm::new(form_kind::NOISE, Some(seed), self) };
        about.write(folder, existing, self.practice + self.items, progress, self.drafter(faces, seed))
    }

    fn drafter(&self, faces: &Faces, seed: Seed) -> impl Fn(usize) -> Result<Draft, Error> {
        let (contents, of_item) = (self.contents(seed), move |index: usize| seed.named("items").at(index));
        let blanks: Vec<usize> =
            (self.practice..contents.len()).filter(|&index| matches!(contents[index], Content::Blank)).collect();
        move |index| {
            let twin = |face: usize| of_item(blanks.get(face % blanks.len().max(1)).copied().unwrap_or(index));
            let draft = self.draft(contents[index], faces, seed.named("faces"), of_item(index), twin)?;
            let draft = if self.dial.powers == [1.0] { draft } else { draft.with("kind", form_kind::NOISE) };
            Ok(Draft { practice: index < self.practice, ..draft })
        }
    }

    fn check(&self) -> Result<(), Error> {
        Error::unless_within("--practice", self.practice, 0..=100)?;
        Error::unless_within("--items", self.items, 1..=MAX_ITEMS - self.practice)?;
        Error::unless_within("--signal", self.signal, 0..=self.items)?;
        Error::unless_within("--lures", self.lures, 0..=self.items - self.signal)?;
        Error::unless_within("--lure-power", self.lure_power, 0.0..=1.0)?;
        self.dial.check()?;
        if self.dial.powers.len() > 1 {
            Error::unless_within("--signal, to use every power,", self.signal, self.dial.powers.len()..=MAX_ITEMS)?;
        }
        Error::unless_within("--width", self.width, 120..=8192)?;
        Error::unless_within("--height", self.height, 120..=4096)?;
        Error::unless_within("--width, for this height,", self.width, self.height / 4..=4 * self.height)?;
        Error::unless_within("--face-size", self.face_size, 0.1..=0.75)?;
        Error::unless_within("--cycles", self.noise.cycles, 1.0..=32.0)?;
        Error::unless_within("--exponent", self.noise.exponent, 1.0..=6.0)?;
        Error::unless_within("--threshold", self.threshold_sd, -1.5..=1.5)
    }

    fn contents(&self, seed: Seed) -> Vec<Content> {
        let mut scored: Vec<Content> = (0..self.items)
            .map(|face| match face {
                _ if face < self.signal => {
                    Content::Face { face, power: self.dial.powers[face % self.dial.powers.len()] }
                }
                _ if face < self.signal + self.lures => Content::Lure { face },
                _ => Content::Blank,
            })
            .collect();
        scored.shuffle(&mut seed.named("order").rng());
        let practice = (0..self.practice).map(|k| match k % 3 {
            1 => Content::Blank,
            _ => Content::Face { face: self.signal + self.lures + k, power: 1.0 },
        });
        practice.chain(scored).collect()
    }

    /// `twin` gives, for each face, the seed of the blank that its picture is matched to.
    fn draft(
        &self,
        content: Content,
        faces: &Faces,
        face_seed: Seed,
        seed: Seed,
        twin: impl Fn(usize) -> Seed,
    ) -> Result<Draft, Error> {
        let background = |seed: Seed| self.noise.field(self.width, self.height, &mut seed.rng());
        let (face, power) = match content {
            Content::Blank => return Ok(Draft::new(background(seed).threshold(self.threshold_sd), Truth::Noise)),
            Content::Face { face, power } => (face, power),
            Content::Lure { face } => (face, self.lure_power),
        };
        let (twin, face) = (twin(face), faces.face(face, face_seed, FACE_PX)?);
        let pattern = face.pattern();
        let region = self.place(&face, seed);
        let mut field = background(self.matched_background(&face, &pattern, &region, power, seed, twin));
        noise::mix(&mut field, &region, power, face.in_region(&pattern));
        let draft = Draft::new(field.threshold(self.threshold_sd), Truth::Noise);
        Ok(match content {
            Content::Lure { .. } => draft.with("lure_power", power).with("source", &face.source),
            _ if power == 0.0 => draft.with("power", power),
            _ => {
                let mask = face.mask_at(&region, self.width, self.height);
                let planted = Draft { truth: Truth::Signal, regions: vec![region], mask: Some(mask), ..draft };
                planted.with("power", power).with("source", &face.source)
            }
        })
    }

    /// Anywhere that leaves the whole face, with its soft edge, inside the picture.
    fn place(&self, face: &Face, seed: Seed) -> Ellipse {
        let face_px = (f64::from(self.face_size) * self.width.min(self.height) as f64).round();
        let (margin, rng) = (f64::from(FEATHER[1]) * face_px / 2.0, &mut seed.named("place").rng());
        let [cx, cy] = [self.width, self.height].map(|side| rng.random_range(margin..side as f64 - margin).round());
        face.region_at(cx, cy, face_px)
    }

    /// A face has more edge than the noise that it replaces. So of several backgrounds, this picks the one that, with
    /// the face in it, is nearest in share of black and length of edge to its twin, one of the form's blanks.
    fn matched_background(
        &self,
        face: &Face,
        pattern: &Field,
        region: &Ellipse,
        power: f32,
        seed: Seed,
        twin: Seed,
    ) -> Seed {
        let shrink = TRIAL_HEIGHT_PX as f64 / self.height as f64;
        let small = |seed: Seed| {
            self.noise.field((self.width as f64 * shrink).round() as usize, TRIAL_HEIGHT_PX, &mut seed.rng())
        };
        let region = face.region_at(region.cx * shrink, region.cy * shrink, 2.0 * region.ry * shrink);
        let (blank_black, blank_edges) = tones(&small(twin), self.threshold_sd);
        let mismatch = |&background: &Seed| {
            let mut planted = small(background);
            noise::mix(&mut planted, &region, power, face.in_region(pattern));
            let (black, edges) = tones(&planted, self.threshold_sd);
            black.abs_diff(blank_black).pow(2) + (8 * edges.abs_diff(blank_edges)).pow(2)
        };
        (0..BACKGROUNDS_TRIED).map(|k| seed.at(k)).min_by_key(mismatch).expect("at least one background")
    }
}

/// The number of black pixels, and of neighbouring pairs that differ.
fn tones(field: &Field, threshold: f32) -> (u64, u64) {
    let differing = |step: usize| {
        let pairs = field.values.iter().zip(&field.values[step..]);
        pairs.map(|(&a, &b)| u32::from((a > threshold) != (b > threshold))).sum::<u32>()
    };
    let black: u32 = field.values.iter().map(|&value| u32::from(value <= threshold)).sum();
    (black.into(), (differing(1) + differing(field.width)).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_black_nor_edge_length_tells_faces_from_noise() {
        let form = NoiseForm { items: 400, signal: 200, practice: 0, width: 320, height: 240, ..NoiseForm::default() };
        let faces = Faces::open(None).unwrap();
        let (mut signal, mut blank) = (Vec::new(), Vec::new());
        for draft in (0..400).map(form.drafter(&faces, Seed(2))).map(Result::unwrap) {
            let measures = <[u64; 2]>::from(tones(&Field::luminance(&draft.picture), 0.5));
            if draft.truth == Truth::Signal { signal.push(measures) } else { blank.push(measures) }
        }
        for statistic in 0..2 {
            let wins: usize = signal.iter().map(|a| blank.iter().filter(|b| a[statistic] > b[statistic]).count()).sum();
            assert!((0.4..0.6).contains(&(wins as f64 / 40_000.0)), "statistic {statistic}: {wins}");
        }
    }
}
