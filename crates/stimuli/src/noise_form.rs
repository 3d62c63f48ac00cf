//! A noise pareidolia test (Mamiya et al. 2016): practice pictures, then two-tone noise with a face in some.
//!
//! The official pictures are not public, so these are our own and no published cut-off applies to them. Graded power
//! and lures are our additions.

use crate::dial::Dial;
use crate::error::Error;
use crate::faces::{Face, Faces};
use crate::field::Field;
use crate::form::{Depicts, Design, Draft, FormPlan, Inputs, MAX_ITEMS};
use crate::noise::{self, FEATHER_OUTER, Noise, THRESHOLD_SD};
use crate::picture::GrayImage;
use pareido_core::fields::check_range;
use pareido_core::geometry::Ellipse;
use pareido_core::manifest::FormKind;
use pareido_core::seed::Seed;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

const FACE_PX: usize = 192;
/// Backgrounds are tried at this size.
const TRIAL_HEIGHT_PX: usize = 120;
const BACKGROUNDS_TRIED: usize = 24;
/// In matching a background, a difference of one edge counts as much as this many black pixels.
const EDGE_WEIGHT: u64 = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NoiseForm {
    /// Scored items.
    pub items: usize,
    /// How many of them hold a face. By default a fifth, and at least one for each power.
    pub signal: Option<usize>,
    /// They come first. Two in three hold a face, at full power.
    pub practice: usize,
    /// The faces take its powers in turn.
    #[serde(flatten)]
    pub dial: Dial,
    /// How many of the other items hold a face too faint to count. They are scored as noise.
    pub lures: usize,
    pub lure_power: f32,
    pub width: usize,
    /// By default three quarters of the width.
    pub height: Option<usize>,
    /// From forehead to chin, as a share of the picture's shorter side.
    pub face_size: f32,
    pub noise: Noise,
    pub threshold_sd: f32,
}

impl Default for NoiseForm {
    fn default() -> NoiseForm {
        NoiseForm {
            items: 40,
            signal: None,
            practice: 3,
            dial: Dial::default(),
            lures: 0,
            lure_power: 0.4,
            width: 1024,
            height: None,
            face_size: 0.333,
            noise: Noise::default(),
            threshold_sd: THRESHOLD_SD,
        }
    }
}

impl Design for NoiseForm {
    type Error = Error;

    fn kind() -> FormKind {
        FormKind::Noise
    }

    fn plan(&self, inputs: &Inputs, seed: Seed) -> Result<FormPlan, Error> {
        let faces = inputs.open_faces()?;
        self.check()?;
        let credits = [faces.credits(), inputs.credits.clone()].concat();
        let recorded = NoiseForm { signal: Some(self.signal()), height: Some(self.height()), ..self.clone() };

        let drafter = Drafter::new(self.clone(), faces, seed);
        let count = self.practice + self.items;
        let mut plan = FormPlan::new(Self::kind(), &recorded, Some(seed), count, move |index| drafter.draft(index))?;
        plan.credits = credits;
        Ok(plan)
    }

    fn set_dial(&mut self, dial: Dial) -> Result<(), Error> {
        self.dial = dial;
        Ok(())
    }
}

impl NoiseForm {
    fn signal(&self) -> usize {
        self.signal.unwrap_or(self.items.div_ceil(5).max(self.dial.powers.len()))
    }

    fn height(&self) -> usize {
        self.height.unwrap_or(self.width - self.width / 4)
    }

    fn check(&self) -> Result<(), Error> {
        check_range("practice", self.practice, 0..=100)?;
        check_range("items", self.items, 1..=MAX_ITEMS - self.practice)?;
        check_range("signal", self.signal(), 0..=self.items)?;
        check_range("lures", self.lures, 0..=self.items - self.signal())?;
        check_range("lure_power", self.lure_power, 0.0..=1.0)?;
        self.dial.check()?;
        if self.dial.powers.len() > 1 {
            Error::check_derived("[[signal]], to use every power,", self.signal(), self.dial.powers.len()..=MAX_ITEMS)?;
        }
        check_range("width", self.width, 120..=8192)?;
        check_range("height", self.height(), 120..=4096)?;
        Error::check_derived("[[width]], for this height,", self.width, self.height() / 4..=4 * self.height())?;
        check_range("face_size", self.face_size, 0.1..=0.75)?;
        check_range("cycles", self.noise.cycles, 1.0..=32.0)?;
        check_range("exponent", self.noise.exponent, 1.0..=6.0)?;
        check_range("threshold_sd", self.threshold_sd, -1.5..=1.5)?;
        Ok(())
    }

    /// Each item's role: the practice items, and then the scored ones in a random order.
    fn roles(&self, seed: Seed) -> Vec<Role> {
        let faces_and_lures = self.signal() + self.lures;
        let mut scored = Vec::new();
        for head in 0..self.signal() {
            scored.push(Role::Face { head, power: self.dial.powers[head % self.dial.powers.len()] });
        }
        for head in self.signal()..faces_and_lures {
            scored.push(Role::Lure { head });
        }
        scored.resize(self.items, Role::Blank);
        scored.shuffle(&mut seed.named("order").rng());

        let mut roles = Vec::new();
        for index in 0..self.practice {
            let is_blank = index % 3 == 1;
            roles.push(if is_blank { Role::Blank } else { Role::Face { head: faces_and_lures + index, power: 1.0 } });
        }
        roles.append(&mut scored);
        roles
    }
}

/// What one item is to hold. `head` numbers the faces, so that none is used twice.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Blank,
    Face { head: usize, power: f32 },
    Lure { head: usize },
}

/// Draws the items of one form.
struct Drafter {
    design: NoiseForm,
    faces: Faces,
    seed: Seed,
    roles: Vec<Role>,
    /// The numbers of the scored items that are blank.
    blanks: Vec<usize>,
}

/// A face, and where and how strongly it goes into a picture.
struct Planting {
    face: Face,
    /// The face as a field that can be mixed with noise.
    pattern: Field,
    region: Ellipse,
    power: f32,
}

impl Drafter {
    fn new(design: NoiseForm, faces: Faces, seed: Seed) -> Drafter {
        let roles = design.roles(seed);
        let blanks = (design.practice..roles.len()).filter(|&index| roles[index] == Role::Blank).collect();
        Drafter { design, faces, seed, roles, blanks }
    }

    fn seed_of_item(&self, index: usize) -> Seed {
        self.seed.named("items").at(index)
    }

    fn draft(&self, index: usize) -> Result<Draft, Error> {
        let design = &self.design;
        let mut draft = match self.roles[index] {
            Role::Blank => {
                let noise = self.background(self.seed_of_item(index));
                Draft::new(noise.threshold(design.threshold_sd), Depicts::NoFace)
            }
            Role::Lure { head } => {
                let (picture, planting) = self.plant(index, head, design.lure_power)?;
                let draft = Draft::new(picture, Depicts::NoFace);
                draft.with("lure_power", design.lure_power).with("source", &planting.face.source)
            }
            Role::Face { head, power } => {
                let (picture, Planting { face, region, .. }) = self.plant(index, head, power)?;
                if power == 0.0 {
                    Draft::new(picture, Depicts::NoFace).with("power", power)
                } else {
                    let mask = face.mask_at(&region, design.width, design.height());
                    Draft::new(picture, Depicts::face(region, mask)).with("power", power).with("source", &face.source)
                }
            }
        };
        draft.practice = index < design.practice;
        // Only a graded form gives a psychometric curve, and curves are kept apart by kind.
        let is_graded = design.dial.powers != [1.0];
        Ok(if is_graded { draft.with("kind", FormKind::Noise.name()) } else { draft })
    }

    fn background(&self, seed: Seed) -> Field {
        self.design.noise.field(self.design.width, self.design.height(), &mut seed.rng())
    }

    /// The picture of item `index`, with a head mixed into its noise.
    fn plant(&self, index: usize, head: usize, power: f32) -> Result<(GrayImage, Planting), Error> {
        let seed = self.seed_of_item(index);
        let face = self.faces.face(head, self.seed.named("faces"), FACE_PX)?;
        let planting = Planting { pattern: face.pattern(), region: self.place(&face, seed), face, power };

        // The faces take the blanks in turn as their twins. With no blank, an item is its own.
        let twin = if self.blanks.is_empty() { index } else { self.blanks[head % self.blanks.len()] };
        let mut noise = self.background(self.matched_background(&planting, seed, self.seed_of_item(twin)));
        noise::mix(&mut noise, &planting.region, power, planting.face.in_region(&planting.pattern));
        Ok((noise.threshold(self.design.threshold_sd), planting))
    }

    /// Anywhere that leaves the whole face, with its soft edge, inside the picture.
    fn place(&self, face: &Face, seed: Seed) -> Ellipse {
        let width = self.design.width as f64;
        let height = self.design.height() as f64;
        let face_px = (f64::from(self.design.face_size) * width.min(height)).round();
        let margin = f64::from(FEATHER_OUTER) * face_px / 2.0;
        let mut rng = seed.named("place").rng();
        let cx = rng.random_range(margin..width - margin).round();
        let cy = rng.random_range(margin..height - margin).round();
        face.region_at(cx, cy, face_px)
    }

    /// A face has more edge than the noise that it replaces. So of several backgrounds, this picks the one that, with
    /// the face in it, is nearest in share of black and length of edge to its twin, one of the form's blanks.
    fn matched_background(&self, planting: &Planting, seed: Seed, twin: Seed) -> Seed {
        let Planting { face, pattern, region, power } = planting;
        let design = &self.design;
        let shrink = TRIAL_HEIGHT_PX as f64 / design.height() as f64;
        let small_width = (design.width as f64 * shrink).round() as usize;
        let small_noise = |seed: Seed| design.noise.field(small_width, TRIAL_HEIGHT_PX, &mut seed.rng());
        let small_region = face.region_at(region.cx * shrink, region.cy * shrink, 2.0 * region.ry * shrink);

        let wanted = Tones::of(&small_noise(twin), design.threshold_sd);
        let candidates = (0..BACKGROUNDS_TRIED).map(|attempt| seed.at(attempt));
        let best = candidates.min_by_key(|&candidate| {
            let mut planted = small_noise(candidate);
            noise::mix(&mut planted, &small_region, *power, face.in_region(pattern));
            Tones::of(&planted, design.threshold_sd).squared_distance(&wanted)
        });
        best.expect("at least one background")
    }
}

/// What could give a face away without its being seen.
struct Tones {
    black_pixels: u64,
    /// Pairs of neighbouring pixels that differ.
    edges: u64,
}

impl Tones {
    fn of(field: &Field, threshold: f32) -> Tones {
        let differing = |step: usize| {
            let pairs = field.values.iter().zip(&field.values[step..]);
            pairs.map(|(&a, &b)| u32::from((a > threshold) != (b > threshold))).sum::<u32>()
        };
        let black_pixels: u32 = field.values.iter().map(|&value| u32::from(value <= threshold)).sum();
        Tones { black_pixels: black_pixels.into(), edges: (differing(1) + differing(field.width)).into() }
    }

    fn squared_distance(&self, other: &Tones) -> u64 {
        let black = self.black_pixels.abs_diff(other.black_pixels);
        let edges = EDGE_WEIGHT * self.edges.abs_diff(other.edges);
        black.pow(2) + edges.pow(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::manifest::Truth;

    #[test]
    fn neither_black_nor_edge_length_tells_faces_from_noise() {
        let design = NoiseForm { items: 400, signal: Some(200), practice: 0, width: 320, ..NoiseForm::default() };
        let plan = design.plan(&Inputs::default(), Seed(2)).unwrap();
        let mut signals = Vec::new();
        let mut blanks = Vec::new();
        for index in 0..400 {
            let draft = plan.draft(index).unwrap();
            let tones = Tones::of(&Field::luminance(&draft.picture), 0.5);
            let pile = if draft.depicts.truth() == Truth::Signal { &mut signals } else { &mut blanks };
            pile.push(tones);
        }
        let statistics: [fn(&Tones) -> u64; 2] = [|tones| tones.black_pixels, |tones| tones.edges];
        for statistic in statistics {
            let wins_of = |signal| blanks.iter().filter(|blank| statistic(signal) > statistic(blank)).count();
            let auc = signals.iter().map(wins_of).sum::<usize>() as f64 / (200.0 * 200.0);
            assert!((0.4..0.6).contains(&auc), "{auc}");
        }
    }
}
