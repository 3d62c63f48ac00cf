//! Works a face into any photograph, at a chosen power.
//!
//! Endo proposes adjusting the power of existing pareidolia pictures; planting a face in any photograph is our extension.

mod motif;
mod site;
mod work;

use crate::dial::Dial;
use crate::error::Error;
use crate::faces::Faces;
use crate::field::Field;
use crate::form::{Depicts, Design, Draft, FormPlan, Inputs};
use crate::picture::{self, GrayImage, Picture};
use image::imageops;
use motif::{Control, Motif};
use pareido_core::fields::check_range;
use pareido_core::manifest::FormKind;
use pareido_core::seed::Seed;
use serde::{Deserialize, Serialize};
use site::Site;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const FACE_PX: usize = 256;
const LEAST_SIDE_PX: u32 = 64;
const MOST_ASPECT: u32 = 16;
/// The contact sheet gives each photograph a row, if it has this many versions or fewer.
const MOST_SHEET_COLUMNS: usize = 13;

/// Each photograph gets a face of its own, in one place at every power.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BlendForm {
    #[serde(flatten)]
    pub dial: Dial,
    /// Adds a scrambled and an inverted face at each power above 0.
    pub controls: bool,
    /// The region's height as a share of the shorter side; by default, whichever of three suits the photograph.
    pub face_size: Option<f32>,
    /// Larger photographs are shrunk to this longest side.
    pub max_side_px: u32,
}

impl Default for BlendForm {
    fn default() -> BlendForm {
        let dial = Dial::nominal(vec![0.0, 0.25, 0.5, 0.75, 1.0]);
        BlendForm { dial, controls: false, face_size: None, max_side_px: 2048 }
    }
}

impl Design for BlendForm {
    type Error = Error;

    fn kind() -> FormKind {
        FormKind::Blend
    }

    fn plan(&self, inputs: &Inputs, seed: Seed) -> Result<FormPlan, Error> {
        let photos = inputs.picture_files()?;
        if photos.is_empty() {
            return Err(Error::Setting("a blend needs its photographs; give [[pictures]]".into()));
        }
        let faces = inputs.open_faces()?;
        self.check()?;

        let names: Vec<_> = photos.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
        let of_photos = vec![format!("Photographs: {}", names.join(", "))];
        let credits = [faces.credits(), inputs.credits.clone(), of_photos].concat();

        let versions = self.versions();
        let per_photo = versions.len();
        let count = photos.len() * per_photo;
        let drafter = Drafter {
            design: self.clone(),
            sources: picture::distinct_stems(&photos),
            sites: vec![OnceLock::new(); photos.len()],
            photos,
            versions,
            faces,
            seed,
        };
        let mut plan = FormPlan::new(Self::kind(), self, Some(seed), count, move |item| drafter.draft(item))?;
        plan.credits = credits;
        plan.sheet_columns = if (2..=MOST_SHEET_COLUMNS).contains(&per_photo) { per_photo } else { 6 };
        plan.shuffled = true;
        Ok(plan)
    }

    fn set_dial(&mut self, dial: Dial) -> Result<(), Error> {
        self.dial = dial;
        Ok(())
    }
}

/// One of the pictures that are made of each photograph.
#[derive(Clone, Copy)]
struct Version {
    control: Control,
    power: f32,
}

impl BlendForm {
    fn check(&self) -> Result<(), Error> {
        self.dial.check()?;
        if let Some(face_size) = self.face_size {
            check_range("face_size", face_size, 0.2..=0.95)?;
        }
        check_range("max_side_px", self.max_side_px, LEAST_SIDE_PX..=8192)?;
        Ok(())
    }

    fn versions(&self) -> Vec<Version> {
        let mut versions = Vec::new();
        for &power in &self.dial.powers {
            versions.push(Version { control: Control::None, power });
        }
        if self.controls {
            for control in [Control::Scrambled, Control::Inverted] {
                // At power 0 a control would be the untouched photograph again.
                for &power in self.dial.powers.iter().filter(|&&power| power > 0.0) {
                    versions.push(Version { control, power });
                }
            }
        }
        versions
    }
}

/// Draws every version of the first photograph, then of the second, and so on.
struct Drafter {
    design: BlendForm,
    photos: Vec<PathBuf>,
    /// Each photograph's name in the trial table.
    sources: Vec<String>,
    /// Where each photograph's face goes, found once for all its versions.
    sites: Vec<OnceLock<Site>>,
    versions: Vec<Version>,
    faces: Faces,
    seed: Seed,
}

impl Drafter {
    fn draft(&self, item: usize) -> Result<Draft, Error> {
        let index = item / self.versions.len();
        let Version { control, power } = self.versions[item % self.versions.len()];
        let photo = self.read(&self.photos[index])?;
        let motif = Motif::of(self.faces.face(index, self.seed, FACE_PX)?);
        let sizes = self.design.face_size.map_or(site::SIZES.into(), |size| vec![size]);
        let site = *self.sites[index].get_or_init(|| Site::best(&photo, &motif, &sizes));

        let draft = blended(photo, &motif, site, control, power)
            .with("kind", FormKind::Blend.name())
            .with("source", &self.sources[index])
            .with("power", power);
        Ok(if self.design.controls { draft.with("control", control.name()) } else { draft })
    }

    fn read(&self, path: &Path) -> Result<Picture, Error> {
        let photo = picture::at_most(picture::read(path)?, self.design.max_side_px);
        let (width, height) = (photo.width(), photo.height());
        let least_side = LEAST_SIDE_PX.max(width.max(height) / MOST_ASPECT);
        if width.min(height) < least_side {
            let problem = format!(
                "is too small or narrow for a face at {width}×{height} pixels; give one of at least {LEAST_SIDE_PX} a side"
            );
            return Err(Error::unusable(path, problem));
        }
        Ok(photo)
    }
}

/// Only an upright face at a power above 0 is a signal. Every other version records the site as a control's.
fn blended(photo: Picture, motif: &Motif, site: Site, control: Control, power: f32) -> Draft {
    let as_control = Depicts::Control { site: site.region() };
    if power == 0.0 {
        return Draft::new(photo, as_control);
    }
    let [left, top, width, height] = [site.left, site.top, site.width, site.height].map(|pixels| pixels as u32);
    let piece = Field::channels(&photo.crop_imm(left, top, width, height).into_rgb8());
    let worked = work::work(&piece, &motif.shading(control, site.width, site.height), power);
    let mut picture = photo.into_rgb8();
    imageops::replace(&mut picture, &Field::to_rgb(&worked), left.into(), top.into());
    if control != Control::None {
        return Draft::new(picture, as_control);
    }

    let mut mask = GrayImage::new(picture.width(), picture.height());
    let features = motif.features(site.width, site.height).threshold(0.5);
    imageops::replace(&mut mask, &features, left.into(), top.into());
    Draft::new(picture, Depicts::face(site.region(), mask))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::noise::Noise;

    fn rough_photo(seed: Seed) -> Picture {
        let field = Noise { cycles: 14.0, exponent: 1.2, ..Noise::default() }.field(320, 240, &mut seed.rng());
        Field::to_rgb(&[0.45, 0.5, 0.3].map(|mean| field.map(|value| mean + 0.1 * value))).into()
    }

    #[test]
    fn the_face_rises_with_power_while_tone_detail_and_surroundings_stay() {
        for seed in (0..3).map(Seed) {
            let photo = rough_photo(seed);
            let motif = Motif::of(Faces::open(None).unwrap().face(0, seed, FACE_PX).unwrap());
            let site @ Site { left, top, width, height } = Site::best(&photo, &motif, &site::SIZES);
            let window = motif::window(width, height);
            let face = motif.shading(Control::None, width, height);
            let measure = |control, power| {
                let picture = blended(photo.clone(), &motif, site, control, power).picture.into_rgb8();
                for (x, y, pixel) in picture.enumerate_pixels() {
                    let centre = pareido_core::geometry::Point { x: f64::from(x) + 0.5, y: f64::from(y) + 0.5 };
                    assert!(site.region().contains(centre) || *pixel == photo.as_rgb8().unwrap()[(x, y)]);
                }
                let tone = Field::luminance(&picture.into()).cropped(left, top, width, height);
                let likeness = tone.standardised_under(&window).zip(&face, |a, b| a * b).mean_and_sd_under(&window).0;
                [likeness, tone.mean_and_sd().0, tone.band_passed(0.0, 1.0).mean_and_sd().1.powi(2)]
            };
            let dial = [0.0, 0.3, 0.6, 1.0].map(|power| measure(Control::None, power));
            let controls = [Control::Scrambled, Control::Inverted].map(|control| measure(control, 1.0));
            assert!(dial.is_sorted_by(|a, b| a[0] < b[0]) && dial[3][0] > 0.75, "{dial:?}");
            assert!(controls.iter().all(|control| control[0] < 0.4), "{controls:?}");
            for [_, tone, detail] in dial.into_iter().chain(controls) {
                assert!((tone / dial[0][1] - 1.0).abs() < 0.01 && (detail / dial[0][2] - 1.0).abs() < 0.2, "{dial:?}");
            }
        }
    }

    #[test]
    fn a_photograph_of_one_tone_takes_a_face() {
        let motif = Motif::of(Faces::open(None).unwrap().face(0, Seed(1), FACE_PX).unwrap());
        let photo = Picture::from(Field::filled(64, 300, 0.5).to_grey());
        let draft = blended(photo.clone(), &motif, Site::best(&photo, &motif, &[0.95]), Control::None, 1.0);
        let features = Field::from_grey(&draft.depicts.into_mask().unwrap());
        assert!(Field::luminance(&draft.picture).mean_and_sd_under(&features).0 < 0.45);
    }
}
