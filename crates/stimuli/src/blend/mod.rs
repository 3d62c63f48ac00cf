//! Works a face into any photograph, at a chosen power.
//!
//! Endo proposes adjusting the power of existing pareidolia pictures; planting a face in any photograph is our extension.

mod motif;
mod site;
mod work;

use crate::Error;
use crate::dial::Dial;
use crate::faces::Faces;
use crate::field::Field;
use crate::form::{Draft, Form, NewForm};
use crate::picture::{self, GrayImage, Picture};
use image::imageops;
use motif::{Control, Motif};
use pareido_core::Progress;
use pareido_core::manifest::{Truth, form_kind};
use pareido_core::seed::Seed;
use pareido_files::Existing;
use serde::Serialize;
use site::Site;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const FACE_PX: usize = 256;
const LEAST_SIDE_PX: u32 = 64;
const MOST_ASPECT: u32 = 16;

#[derive(Clone, Debug, Serialize)]
pub struct BlendForm {
    #[serde(flatten)]
    pub dial: Dial,
    /// Adds a scrambled and an inverted face at each power above 0.
    pub controls: bool,
    /// The region's height as a share of the shorter side; by default, whichever of three suits the photograph.
    pub face_size: Option<f32>,
    /// Larger photographs are shrunk to this longest side.
    pub max_side_px: u32,
    /// For the manifest, beside those of the faces.
    #[serde(skip)]
    pub credits: Vec<String>,
}

impl BlendForm {
    /// Each photograph gets a face of its own, in one place at every power.
    pub fn write(
        &self,
        photos: &[PathBuf],
        faces: &Faces,
        seed: Seed,
        folder: &Path,
        existing: Existing,
        progress: Progress,
    ) -> Result<Form, Error> {
        self.dial.check()?;
        Error::unless_within("--face-size", self.face_size.unwrap_or(0.5), 0.2..=0.95)?;
        Error::unless_within("--max-size", self.max_side_px, LEAST_SIDE_PX..=8192)?;
        let controls =
            if self.controls { &[Control::None, Control::Scrambled, Control::Inverted][..] } else { &[Control::None] };
        let versions = controls.iter().flat_map(|&control| self.dial.powers.iter().map(move |&power| (control, power)));
        let versions: Vec<_> = versions.filter(|&(control, power)| control == Control::None || power > 0.0).collect();
        let (sources, sites) = (picture::distinct_stems(photos), vec![OnceLock::new(); photos.len()]);
        let names: Vec<_> =
            photos.iter().map(|photo| photo.file_name().unwrap_or_default().to_string_lossy()).collect();
        let credits =
            [faces.credits(), self.credits.clone(), vec![format!("Photographs: {}", names.join(", "))]].concat();
        let sheet_columns = if (2..=13).contains(&versions.len()) { versions.len() } else { 6 };
        let about =
            NewForm { credits, sheet_columns, shuffled: true, ..NewForm::new(form_kind::BLEND, Some(seed), self) };
        about.write(folder, existing, photos.len() * versions.len(), progress, |item| {
            let (index, (control, power)) = (item / versions.len(), versions[item % versions.len()]);
            let photo = self.read(&photos[index])?;
            let motif = Motif::of(faces.face(index, seed, FACE_PX)?);
            let sizes = self.face_size.map_or(site::SIZES.into(), |size| vec![size]);
            let site = *sites[index].get_or_init(|| Site::best(&photo, &motif, &sizes));
            let draft = blended(photo, &motif, site, control, power)
                .with("kind", form_kind::BLEND)
                .with("source", &sources[index])
                .with("power", power);
            Ok(if self.controls { draft.with("control", control.name()) } else { draft })
        })
    }

    fn read(&self, path: &Path) -> Result<Picture, Error> {
        let photo = picture::at_most(picture::read(path)?, self.max_side_px);
        let (width, height) = (photo.width(), photo.height());
        if width.min(height) < LEAST_SIDE_PX.max(width.max(height) / MOST_ASPECT) {
            let problem = format!(
                "is too small or narrow for a face at {width}×{height} pixels; give one of at least {LEAST_SIDE_PX} a side"
            );
            return Err(Error::unusable(path, problem));
        }
        Ok(photo)
    }
}

/// Every version records the region, though only an upright face at a power above 0 is a signal.
fn blended(photo: Picture, motif: &Motif, site: Site, control: Control, power: f32) -> Draft {
    let plain = |picture: Picture| Draft { regions: vec![site.region()], ..Draft::new(picture, Truth::Noise) };
    if power == 0.0 {
        return plain(photo);
    }
    let [left, top, width, height] = [site.left, site.top, site.width, site.height].map(|pixels| pixels as u32);
    let piece = Field::channels(&photo.crop_imm(left, top, width, height).into_rgb8());
    let worked = work::work(&piece, &motif.drawn(control, site.width, site.height), power);
    let (mut mask, mut picture) = (GrayImage::new(photo.width(), photo.height()), photo.into_rgb8());
    imageops::replace(&mut picture, &Field::to_rgb(&worked), left.into(), top.into());
    if control != Control::None {
        return plain(picture.into());
    }
    imageops::replace(&mut mask, &motif.features(site.width, site.height).threshold(0.5), left.into(), top.into());
    Draft { truth: Truth::Signal, mask: Some(mask), ..plain(picture.into()) }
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
            let (photo, motif) =
                (rough_photo(seed), Motif::of(Faces::open(None).unwrap().face(0, seed, FACE_PX).unwrap()));
            let site @ Site { left, top, width, height } = Site::best(&photo, &motif, &site::SIZES);
            let (window, face) = (motif::window(width, height), motif.drawn(Control::None, width, height));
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
        assert!(Field::luminance(&draft.picture).mean_and_sd_under(&Field::from_grey(&draft.mask.unwrap())).0 < 0.45);
    }
}
