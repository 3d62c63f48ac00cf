//! The paper's augmented pictures: fresh Perlin noise that holds patterns, faces or nothing (section 4.1).

use super::{Augmentation, MAX_SCALE, Marker, Pattern, RADIUS, Source};
use crate::Error;
use crate::faces::{Faces, View};
use crate::form::{Draft, Form, NewForm};
use crate::noise::{Kind, Noise, THRESHOLD_SD};
use crate::picture::Picture;
use pareido_core::Progress;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::manifest::{Truth, form_kind};
use pareido_core::seed::Seed;
use pareido_files::Existing;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde_json::json;
use std::path::Path;

/// The paper's size. A seventh hold a face, a seventh nothing, and the rest a pattern.
pub const TEST_ITEMS: usize = 420;
const FACE_PX: usize = 160;

/// Something to put in a picture.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Face,
    Pattern(&'a Pattern),
}

#[derive(Clone, Copy)]
pub struct Maker<'a> {
    pub faces: &'a Faces,
    pub augmentation: Augmentation,
    /// Pictures are 4:3.
    pub height_px: usize,
}

impl Maker<'_> {
    pub fn new(faces: &Faces, augmentation: Augmentation) -> Maker<'_> {
        Maker { faces, augmentation, height_px: 480 }
    }

    /// Pieces of noise that nobody marked, as nobody has seen them.
    pub fn unmarked(count: usize, seed: Seed) -> Vec<Pattern> {
        let cut = |index| {
            let mut rng = seed.at(index).rng();
            let source = Source::fresh(&Noise::default(), &mut rng);
            source.cut(&Mark::Point(source.anywhere(&mut rng)))
        };
        (0..count).into_par_iter().map(cut).collect()
    }

    /// A picture with its contents side by side, and where each lies.
    pub fn picture(&self, contents: &[Content], seed: Seed) -> Result<(Picture, Vec<Ellipse>), Error> {
        let (mut rng, width_px) = (seed.rng(), self.height_px * 4 / 3);
        let mut noise = Noise { kind: Kind::Perlin, ..Noise::default() }.field(width_px, self.height_px, &mut rng);
        let (height, column) = (self.height_px as f64, width_px as f64 / contents.len() as f64);
        let mut regions = Vec::new();
        for (index, content) in contents.iter().enumerate() {
            let radius = if let Content::Pattern(pattern) = content { pattern.radius() } else { RADIUS };
            let mut within = |size: f64| {
                let room = (size / 2.0 - radius * MAX_SCALE * height).max(0.0);
                size / 2.0 + room * rng.random_range(-1.0..1.0)
            };
            let centre = Point { x: index as f64 * column + within(column), y: within(height) };
            let view = self.augmentation.draw(&mut rng);
            regions.push(match content {
                Content::Pattern(pattern) => pattern.paste(&mut noise, self.height_px, centre, view),
                // Faces stay upright: few people see an inverted two-tone face.
                Content::Face => {
                    let face = self.faces.head(0, seed.at(index))?.render(&View::mild(&mut rng), FACE_PX);
                    let region = face.region_at(centre.x, centre.y, 2.0 * RADIUS * height * view.scale);
                    face.plant(&mut noise, &region, 1.0);
                    region
                }
            });
        }
        Ok((noise.threshold(THRESHOLD_SD).into(), regions))
    }

    /// Writes the test form. Its pattern pictures are shared equally among the people who have patterns.
    pub fn test_form(
        &self,
        folder: &Path,
        people: &[Marker],
        items: usize,
        seed: Seed,
        progress: Progress,
    ) -> Result<Form, Error> {
        Error::unless_within("the number of test pictures", items, 7..=10_000)?;
        let mut markers: Vec<&Marker> = people.iter().filter(|person| !person.patterns.is_empty()).collect();
        if markers.is_empty() {
            let problem = "nobody has marked a face in noise yet, so there are no patterns for a test form";
            return Err(Error::Setting(format!("{problem}; test more people, or name an existing form with --form")));
        }
        let mut rng = seed.named("order").rng();
        markers.shuffle(&mut rng);
        let mut slots: Vec<usize> = (0..items).collect();
        slots.shuffle(&mut rng);
        let draft = |index: usize| {
            let (slot, seventh) = (slots[index], items / 7);
            let make = |contents: &[Content]| self.picture(contents, seed.at(index));
            Ok(if slot < seventh {
                let (picture, regions) = make(&[Content::Face])?;
                Draft { regions, ..Draft::new(picture, Truth::Signal) }.with("content", "face")
            } else if slot < 2 * seventh {
                Draft::new(make(&[])?.0, Truth::Noise).with("content", "blank")
            } else {
                let owner = markers[slot % markers.len()];
                let pattern = &owner.patterns[slot / markers.len() % owner.patterns.len()];
                let draft = Draft::new(make(&[Content::Pattern(pattern)])?.0, Truth::Noise).with("content", "pattern");
                Draft { pattern_of: Some(owner.participant.clone()), ..draft }
            })
        };
        let settings = json!({ "items": items, "height_px": self.height_px, "augmentation": self.augmentation });
        let form =
            NewForm { credits: self.faces.credits(), ..NewForm::new(form_kind::EMULATION, Some(seed), &settings) };
        form.write(folder, Existing::Refuse, items, progress, draft)
    }
}
