//! Template matching: the normalised correlation of a template with every place of a picture, at several sizes.

use crate::faces::Face;
use crate::field::{Field, for_each_within};
use crate::picture::{self, Picture};
use pareido_core::geometry::Ellipse;

/// A template spans a face's region.
const TEMPLATE_WIDTH: usize = 16;
const TEMPLATE_HEIGHT: usize = 21;
/// The heights of face that are looked for, as shares of the picture's shorter side.
const FACE_SIZES: [f32; 5] = [0.333, 0.4, 0.48, 0.58, 0.7];
/// Where a picture has less contrast than this, nothing much can be seen in it.
const FAINT_SD: f32 = 0.004;

/// The band in which templates and pictures are compared. It evens out the spectrum, which makes a match sharper.
fn detail(field: &Field) -> Field {
    field.band_passed(0.5, 1.3)
}

fn oval() -> Field {
    let (rx, ry) = (TEMPLATE_WIDTH as f64 / 2.0, TEMPLATE_HEIGHT as f64 / 2.0);
    let mut oval = Field::filled(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, 0.0);
    for_each_within(&Ellipse::upright(rx, ry, rx, ry), 0.95, [TEMPLATE_WIDTH, TEMPLATE_HEIGHT], |x, y, _, _| {
        oval[(x, y)] = 1.0
    });
    oval
}

/// Of mean 0 and length 1, inside an oval.
#[derive(Clone)]
pub struct Template(Field);

impl Template {
    fn new(field: &Field) -> Template {
        let oval = oval();
        let (mean, sd) = field.mean_and_sd_under(&oval);
        let length = sd * oval.values.iter().sum::<f32>().sqrt();
        Template(field.zip(&oval, |value, inside| inside * (value - mean) / length))
    }

    /// Of the middle of a picture in which a face's region would be [`TEMPLATE_HEIGHT`] pixels high.
    pub fn of_middle(picture: &Field) -> Template {
        let detail = detail(picture);
        let [left, top] =
            [picture.width - TEMPLATE_WIDTH, picture.height - TEMPLATE_HEIGHT].map(|spare| (spare + 1) as f32 / 2.0);
        Template::new(&Field::from_fn(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, |x, y| {
            detail.sample(left + x as f32, top + y as f32)
        }))
    }

    /// Of the face in two tones, where only its strongest features are left.
    pub fn of_face(face: &Face) -> Template {
        let size = (face.alpha.width as f64 * TEMPLATE_HEIGHT as f64 / (2.0 * face.region.ry)).round() as usize;
        Template::of_middle(&face.pattern().map(f32::tanh).resized(size, size))
    }

    pub fn mean(templates: impl Iterator<Item = Template>) -> Template {
        let none = Field::filled(TEMPLATE_WIDTH, TEMPLATE_HEIGHT, 0.0);
        Template::new(&templates.fold(none, |sum, one| sum.zip(&one.0, |a, b| a + b)))
    }

    pub fn plus(&self, other: &Template, share: f32) -> Template {
        Template::new(&self.0.zip(&other.0, |own, other| own + share * other))
    }

    pub fn inverted(&self) -> Template {
        Template(Field { values: self.0.values.iter().rev().copied().collect(), ..self.0 })
    }
}

#[derive(Clone, Copy)]
pub struct Match {
    pub correlation: f32,
    pub region: Ellipse,
}

/// A picture, prepared once for every observer.
pub struct Sight(Vec<Level>);

struct Level {
    detail: Field,
    /// One over the length of the picture's piece under the oval, at each place.
    gain: Field,
    picture_px_per_px: [f64; 2],
}

impl Sight {
    pub fn of(picture: &Picture) -> Sight {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let (luminance, oval) = (Field::luminance(&picture::at_most(picture.clone(), 256)), oval());
        let floor = FAINT_SD.powi(2) * oval.values.iter().sum::<f32>();
        let level = |face_size: f32| {
            let shrink = TEMPLATE_HEIGHT as f32 / (face_size * width.min(height));
            let [columns, rows] = [width, height].map(|side| ((side * shrink).round() as usize).min(1024));
            let detail = detail(&luminance.resized(columns, rows));
            let gain =
                detail.map(|value| value * value).slid_under(&oval).map(|energy| (energy + floor).sqrt().recip());
            Level { detail, gain, picture_px_per_px: [width / columns as f32, height / rows as f32].map(f64::from) }
        };
        Sight(FACE_SIZES.map(level).into())
    }

    /// The best `count` matches that do not overlap, best first.
    pub fn search(&self, templates: &[Template], count: usize) -> Vec<Match> {
        let mut peaks = Vec::new();
        for level in &self.0 {
            let best = templates
                .iter()
                .map(|template| level.detail.slid_under(&template.0))
                .reduce(|a, b| a.zip(&b, f32::max));
            let correlations = best.expect("at least one template").zip(&level.gain, |product, gain| product * gain);
            let least = 0.6 * correlations.values.iter().fold(0.0, |most: f32, &value| most.max(value));
            let high = correlations.values.iter().enumerate().filter(|&(_, &value)| value > least);
            peaks.extend(high.map(|(index, &correlation)| Match { correlation, region: level.region(index) }));
        }
        let mut found = Vec::new();
        while let Some(&best) =
            peaks.iter().max_by(|a, b| a.correlation.total_cmp(&b.correlation)).filter(|_| found.len() < count)
        {
            peaks.retain(|other| best.region.reach(other.region.centre()) > 1.6);
            found.push(best);
        }
        found
    }
}

impl Level {
    fn region(&self, index: usize) -> Ellipse {
        let (rx, ry, [across, down]) =
            (TEMPLATE_WIDTH as f64 / 2.0, TEMPLATE_HEIGHT as f64 / 2.0, self.picture_px_per_px);
        let (x, y) = ((index % self.gain.width) as f64, (index / self.gain.width) as f64);
        Ellipse::upright((x + rx) * across, (y + ry) * down, rx * across, ry * down)
    }
}
