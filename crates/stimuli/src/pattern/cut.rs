//! Cuts a pattern out of the noise in which it was marked, and pastes it into other noise.

use super::view::PatternView;
use crate::field::Field;
use crate::noise::{self, Noise, THRESHOLD_SD};
use crate::picture::{self, Picture};
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::seed::Rng;
use rand::RngExt;
use std::sync::Arc;

/// The radius cut around a point, as a share of the picture's height: half a planted face's height.
pub const RADIUS: f64 = 1.0 / 6.0;
/// A drawn ellipse is held to these radii. Any less noise matches by chance in most pictures.
pub const RADII: [f64; 2] = [0.14, 0.24];
const MAX_SOURCE_HEIGHT_PX: u32 = 480;

/// A two-tone picture, ready to have patterns cut from it.
#[derive(Clone, Debug)]
pub struct Source {
    /// White above [`THRESHOLD_SD`], and of about unit variance.
    field: Arc<Field>,
    /// The field's pixels to one of the picture's.
    zoom: f64,
}

impl Source {
    pub const FRESH_HEIGHT_PX: usize = 240;

    pub fn new(picture: &Picture) -> Source {
        let height = picture.height().min(MAX_SOURCE_HEIGHT_PX);
        let zoom = f64::from(height) / f64::from(picture.height());
        let width = (f64::from(picture.width()) * zoom).ceil() as u32;
        // The blur takes the pixel grid's steps out of the edges.
        let distance = Field::signed_distance(&picture::resized(picture, width, height).into_luma8()).blurred(0.8);
        let sd = distance.mean_and_sd().1.max(f32::EPSILON);
        Source { field: Arc::new(distance.map(|px| px / sd + THRESHOLD_SD)), zoom }
    }

    /// Noise that nobody has seen.
    pub fn fresh(noise: &Noise, rng: &mut Rng) -> Source {
        let height = Source::FRESH_HEIGHT_PX;
        Source::new(&noise.field(height * 4 / 3, height, rng).threshold(THRESHOLD_SD).into())
    }

    /// What lies under a mark. Near an edge the cut moves inward, so that it is whole.
    pub fn cut(&self, mark: &Mark) -> Pattern {
        let width = self.field.width as f64;
        let height = self.field.height as f64;
        let [least, most] = RADII.map(|share| share * height);
        let mut region = match mark {
            Mark::Point(_) => Ellipse::upright(0.0, 0.0, RADIUS * height, RADIUS * height),
            Mark::Ellipse(drawn) => Ellipse {
                rx: (drawn.rx * self.zoom).clamp(least, most),
                ry: (drawn.ry * self.zoom).clamp(least, most),
                ..*drawn
            },
        };
        let margin = region.rx.max(region.ry);
        region.cx = (mark.centre().x * self.zoom).min(width - margin).max(margin);
        region.cy = (mark.centre().y * self.zoom).min(height - margin).max(margin);
        Pattern { field: self.field.clone(), region }
    }

    /// A place that no one chose.
    pub fn anywhere(&self, rng: &mut Rng) -> Point {
        let margin = RADIUS * self.field.height as f64;
        let [x, y] = [self.field.width, self.field.height].map(|size| rng.random_range(margin..size as f64 - margin));
        Point { x: x / self.zoom, y: y / self.zoom }
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    field: Arc<Field>,
    region: Ellipse,
}

impl Pattern {
    /// The longer radius, as a share of the picture's height.
    pub fn radius(&self) -> f64 {
        self.region.rx.max(self.region.ry) / self.field.height as f64
    }

    /// Mixes the pattern into `noise`, which is all or part of a picture `height_px` tall. Returns where it lies.
    pub fn paste(&self, noise: &mut Field, height_px: usize, centre: Point, view: PatternView) -> Ellipse {
        let Ellipse { cx, cy, rx, ry, theta } = self.region;
        let zoom = view.scale * height_px as f64 / self.field.height as f64;
        let side = if view.flipped { -1.0 } else { 1.0 };
        let place =
            Ellipse { cx: centre.x, cy: centre.y, rx: rx * zoom, ry: ry * zoom, theta: view.angle + side * theta };

        // The ellipse's two half-axes in the source. `mix` asks for the point `u` along the first and `v` along the second.
        let (sin, cos) = theta.sin_cos();
        let [cx, cy] = [cx as f32, cy as f32];
        let [ux, uy] = [(side * rx * cos) as f32, (side * rx * sin) as f32];
        let [vx, vy] = [(-ry * sin) as f32, (ry * cos) as f32];
        noise::mix(noise, &place, 1.0, |u, v| self.field.sample(cx + u * ux + v * vx, cy + u * uy + v * vy));
        place
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Augmentation;
    use pareido_core::seed::Seed;

    #[test]
    fn a_pasted_pattern_is_the_marked_noise_turned_flipped_and_resized() {
        for seed in 0..12 {
            let mut rng = Seed(seed).rng();
            let original = Noise::default().field(800, 600, &mut rng).threshold(THRESHOLD_SD);
            let drawn = Ellipse { cx: 300.0, cy: 280.0, rx: 90.0, ry: 130.0, theta: 0.4 };
            let pattern = Source::new(&original.clone().into()).cut(&Mark::Ellipse(drawn));
            let view = Augmentation::default().draw(&mut rng);
            let centre = Point { x: 400.0, y: 300.0 };
            let mut noise = Noise::default().field(800, 600, &mut rng);
            pattern.paste(&mut noise, 600, centre, view);
            let pasted = noise.threshold(THRESHOLD_SD);
            let (sin, cos) = view.angle.sin_cos();
            let agrees = |from: &Point| {
                let dx = (from.x - drawn.cx) * if view.flipped { -1.0 } else { 1.0 };
                let dy = from.y - drawn.cy;
                let x = centre.x + view.scale * (dx * cos - dy * sin);
                let y = centre.y + view.scale * (dx * sin + dy * cos);
                pasted[(x as u32, y as u32)] == original[(from.x as u32, from.y as u32)]
            };
            let agreeing = Ellipse { rx: 70.0, ry: 100.0, ..drawn }.spread(1000).filter(agrees).count();
            assert!(agreeing > 950, "seed {seed}: {agreeing} of 1000");
        }
    }

    #[test]
    fn each_augmentation_can_be_switched_off() {
        let none = Augmentation { rotate: false, flip: false, resize: false };
        let mut rng = Seed(1).rng();
        assert!((0..20).all(|_| none.draw(&mut rng) == PatternView { angle: 0.0, flipped: false, scale: 1.0 }));
    }

    #[test]
    fn a_mark_in_a_corner_gives_a_whole_pattern() {
        let source = Source::fresh(&Noise::default(), &mut Seed(1).rng());
        assert_eq!(source.cut(&Mark::Point(Point { x: 0.0, y: 240.0 })).region.centre(), Point { x: 40.0, y: 200.0 });
    }
}
