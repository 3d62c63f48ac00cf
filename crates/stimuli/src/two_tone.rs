//! Labelled two-tone pictures to train a face detector on: faces planted in noise, and portraits in the manner of Mooney.
//!
//! Users bring two-tone faces that others made, so nearly everything varies: light, pose, size, framing, blur and
//! threshold. Upside-down faces are shown as what not to find, since people rarely see them either.

use crate::Error;
use crate::faces::{Face, FaceFolder, FaceModel, Head, Light, View};
use crate::field::{Field, lerp, smoothstep};
use crate::noise::{self, Kind, Noise, THRESHOLD_SD};
use crate::pattern::{Augmentation, Maker, Pattern};
use crate::picture::GrayImage;
use pareido_core::geometry::{Ellipse, Point};
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use std::f64::consts::PI;

const HEIGHT_PX: usize = 240;
/// Portraits are composed and blurred at this height, and enlarged before the threshold.
const SKETCH_PX: usize = 96;
const FACE_PX: usize = 128;
/// More portraits than this would take gigabytes.
const MAX_PORTRAITS: usize = 1000;
const DECOYS: usize = 200;

pub struct TwoTone {
    portraits: Vec<Head>,
    decoys: Vec<Pattern>,
}

impl TwoTone {
    /// Faces come from the built-in model, and half of them from `folder` if there is one.
    pub fn new(folder: Option<&FaceFolder>, seed: Seed) -> Result<TwoTone, Error> {
        let heads = |folder: &FaceFolder| {
            (0..folder.count().min(MAX_PORTRAITS)).into_par_iter().map(|index| folder.head(index)).collect()
        };
        Ok(TwoTone { portraits: folder.map_or(Ok(Vec::new()), heads)?, decoys: Maker::unmarked(DECOYS, seed) })
    }

    /// A picture and its upright faces.
    pub fn draw(&self, seed: Seed) -> (GrayImage, Vec<Ellipse>) {
        let rng = &mut seed.rng();
        if rng.random() { self.in_noise(rng) } else { self.portrait(rng) }
    }

    fn face(&self, view: &View, rng: &mut Rng) -> Face {
        match self.portraits.choose(rng).filter(|_| rng.random()) {
            Some(head) => head.render(view, FACE_PX),
            None => FaceModel::built_in().draw(Seed(rng.random())).render(view, FACE_PX),
        }
    }

    fn in_noise(&self, rng: &mut Rng) -> (GrayImage, Vec<Ellipse>) {
        let usual = rng.random_bool(0.65);
        let width = if usual { HEIGHT_PX * 4 / 3 } else { *[180, 240, 240, 320, 360].choose(rng).expect("widths") };
        let mut noise = Noise { kind: if rng.random() { Kind::Perlin } else { Kind::Spectral }, ..Noise::default() };
        if !usual {
            (noise.cycles, noise.exponent) = (rng.random_range(2.0..13.0), rng.random_range(1.8..3.6));
        }
        let mut field = noise.field(width, HEIGHT_PX, rng);
        let (mut taken, mut faces) = (Vec::<Ellipse>::new(), Vec::new());
        for _ in 0..rng.random_range(0..5) {
            let height =
                HEIGHT_PX as f64 * if usual { rng.random_range(0.25..0.44) } else { rng.random_range(0.18..0.7) };
            let [x, y] = [width, HEIGHT_PX].map(|size| rng.random_range(0.45 * height..size as f64 - 0.45 * height));
            if taken.iter().any(|other| (other.cx - x).hypot(other.cy - y) < other.ry + height / 2.0) {
                continue;
            }
            if rng.random_bool(0.25) {
                let (decoy, view) = (self.decoys.choose(rng).expect("decoys"), Augmentation::default().draw(rng));
                taken.push(decoy.paste(&mut field, HEIGHT_PX, Point { x, y }, view));
                continue;
            }
            let (region, upright) = self.plant(&mut field, Point { x, y }, height, rng);
            taken.push(region);
            faces.extend(upright.then_some(region));
        }
        let level = if usual { THRESHOLD_SD } else { rng.random_range(-0.6..0.3) };
        (thresholded(&field, level, rng.random_range(0.0..0.3)), faces)
    }

    /// Plants a face as `form noise` does, or one that was two-tone already.
    fn plant(&self, field: &mut Field, centre: Point, height: f64, rng: &mut Rng) -> (Ellipse, bool) {
        let (as_forms_do, upright) = (rng.random_bool(0.7), rng.random_bool(0.85));
        let face = self.face(&if as_forms_do { View::mild(rng) } else { any_view(rng) }, rng);
        let mut region = face.region_at(centre.x, centre.y, height);
        region.rx *= rng.random_range(0.92..1.08);
        region.theta += if upright { 0.0 } else { PI };
        if as_forms_do {
            face.plant(field, &region, rng.random_range(0.8..1.3f32).min(1.0));
        } else {
            let grey = face.luminance().blurred(rng.random_range(0.6..1.8));
            let distance = Field::signed_distance(&grey.threshold(shadow_level(&grey, &face.region, rng)));
            noise::mix(field, &region, 1.0, face.in_region(&distance.map(|px| (px / 2.5).clamp(-2.0, 2.0))));
        }
        (region, upright)
    }

    /// One face under hard light, which mostly fills the picture.
    fn portrait(&self, rng: &mut Rng) -> (GrayImage, Vec<Ellipse>) {
        let (face, tall) = (self.face(&any_view(rng), rng), SKETCH_PX as f64);
        let width = *[60, 64, 72, 72, 80, 96, 96, 96, 128].choose(rng).expect("widths");
        let height =
            tall * if rng.random_bool(0.8) { rng.random_range(0.5..1.05) } else { rng.random_range(0.25..0.5) };
        let [x, y] = [(width as f64, 0.75), (tall, 1.0)].map(|(size, extent)| {
            size / 2.0 + rng.random_range(-1.0..1.0) * (0.4 * (size - extent * height)).max(0.08 * size)
        });
        let mut region = face.region_at(x, y, height);
        region.rx *= rng.random_range(0.86..1.1);
        let sketch = sketch(&face, &region, width, rng).blurred(height as f32 * rng.random_range(0.004..0.032));
        let level = shadow_level(&sketch, &region, rng);
        let zoom = HEIGHT_PX as f64 / tall;
        let enlarged = sketch.resized((width as f64 * zoom) as usize, HEIGHT_PX);
        let mut picture = thresholded(&enlarged, level, rng.random_range(0.0..0.015));
        let region = Ellipse::upright(x * zoom, y * zoom, region.rx * zoom, region.ry * zoom);
        if rng.random_bool(0.15) {
            frame(&mut picture, &region, rng);
        }
        if rng.random_bool(0.6) {
            return (picture, vec![region]);
        }
        picture.reverse();
        (picture, Vec::new())
    }
}

fn any_view(rng: &mut Rng) -> View {
    let mut within = |least: f32, most: f32| rng.random_range(least..most);
    View {
        yaw_deg: within(-75.0, 75.0) * within(0.2, 1.0),
        pitch_deg: within(-25.0, 25.0) * within(0.3, 1.0),
        roll_deg: within(-30.0, 30.0) * within(0.2, 1.0),
        smile: within(-0.5, 1.0),
        gape: within(-1.0, 1.0).max(0.0),
        light: Light {
            azimuth_deg: within(-85.0, 85.0),
            elevation_deg: within(-5.0, 60.0),
            strength: within(0.3, 1.3),
        },
    }
}

/// The face in grey: bent out of shape, on a cluttered ground, with uneven light, and hair that is lighter or darker.
fn sketch(face: &Face, region: &Ellipse, width: usize, rng: &mut Rng) -> Field {
    let mut blobs = |cycles: std::ops::Range<f32>, most: f32| {
        let noise =
            Noise { kind: Kind::Perlin, cycles: rng.random_range(cycles), exponent: rng.random_range(1.8..3.0) };
        let strength = rng.random_range(0.0..most);
        noise.field(width, SKETCH_PX, rng).map(|value| strength * value)
    };
    let [bend_x, bend_y] = [(); 2].map(|()| blobs(1.0..2.5, 0.06));
    let (ground, uneven, clutter) = (blobs(1.0..5.0, 0.3), blobs(1.0..4.0, 0.16), blobs(2.0..7.0, 0.7));
    let backdrop: f32 = *[0.0, 0.0, -0.5, 0.2, 0.5, 0.9, 1.4].choose(rng).expect("shades");
    let (hair, hairline) = (rng.random_range(-0.3..1.6f32).max(0.0), rng.random_range(0.75..1.25));
    let grey = face.luminance();
    let (grey, alpha) = (face.in_region(&grey), face.in_region(&face.alpha));
    let (sin, cos) = (region.theta as f32).sin_cos();
    Field::from_fn(width, SKETCH_PX, |x, y| {
        let (dx, dy) = (x as f32 + 0.5 - region.cx as f32, y as f32 + 0.5 - region.cy as f32);
        let u = (dx * cos + dy * sin) / region.rx as f32 + bend_x[(x, y)];
        let v = (dy * cos - dx * sin) / region.ry as f32 + bend_y[(x, y)];
        let reach = (u * u + v * v).sqrt();
        let outside = smoothstep(hairline - 0.1, hairline + 0.1, reach + uneven[(x, y)]);
        let shade = grey(u, v) * (1.0 + uneven[(x, y)]) * lerp(1.0, hair + clutter[(x, y)], outside);
        lerp(backdrop + ground[(x, y)], shade, alpha(u, v) * smoothstep(1.9, 1.5, reach))
    })
}

/// A level that leaves from a fifth to two thirds of the face in shadow.
fn shadow_level(grey: &Field, face: &Ellipse, rng: &mut Rng) -> f32 {
    let inner = Ellipse { rx: 0.8 * face.rx, ry: 0.8 * face.ry, ..*face };
    let mut shades: Vec<f32> = inner.spread(200).map(|at| grey.sample(at.x as f32, at.y as f32)).collect();
    shades.sort_by(f32::total_cmp);
    // A side that the lamp does not reach is all one shade, and should come out black.
    shades[rng.random_range(40..135)].max(lerp(shades[10], shades[190], 0.2))
}

/// `softness` greys the edges, as shrinking a larger picture does.
fn thresholded(field: &Field, level: f32, softness: f32) -> GrayImage {
    field.map(|value| 0.5 + (value - level) / (softness + 1e-6)).to_grey()
}

/// Cuts the picture down to a box or an oval around the face, on a plain mount.
fn frame(picture: &mut GrayImage, face: &Ellipse, rng: &mut Rng) {
    let (mount, oval) = (*[0, 128, 128, 190, 255].choose(rng).expect("shades"), rng.random_bool(0.3));
    let [rx, ry] = [face.rx, face.ry].map(|radius| radius * rng.random_range(1.0..1.45));
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let (u, v) = ((f64::from(x) - face.cx) / rx, (f64::from(y) - face.cy) / ry);
        if if oval { u * u + v * v } else { u.abs().max(v.abs()) } > 1.0 {
            pixel[0] = mount;
        }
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
        assert!((12..40).contains(&drawn.iter().filter(|(_, faces)| faces.is_empty()).count()));
        for (picture, faces) in &drawn {
            let inside = |face: &Ellipse| picture.get_pixel_checked(face.cx as u32, face.cy as u32).is_some();
            assert!(faces.iter().all(inside));
        }
    }
}
