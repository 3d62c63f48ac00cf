//! Checks a match that the backbone proposes, by laying the pattern exactly over the picture.
//!
//! A pattern holds only a few blobs, so among the million rough fits in a picture some are good by chance. Exact fits
//! are far rarer. Place, angle and size are refined by the inverse compositional method of Baker and Matthews (2004),
//! with the Hessian taken as diagonal.

use super::backbone::{ALIGNMENT_BLUR_PX, HEIGHT_PX, soft_thresholded};
use pareido_core::geometry::{Ellipse, Point};
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::THRESHOLD_SD;
use pareido_stimuli::pattern::{Pattern, PatternView};
use rustfft::num_complex::Complex32;

/// The points at which a pattern and a picture are compared.
const SAMPLES: usize = 192;
/// The share of the radius that is compared. Beyond it a pattern fades into its surroundings.
const CORE_SHARE: f64 = 0.95;
const ITERATIONS: usize = 6;
/// The side of a square that holds any pattern.
const CANVAS_PX: usize = 72;
/// Added to the Hessian's diagonal. It keeps a pattern with next to no edges from taking wild steps.
const DAMPING: f32 = 0.1;
/// Below this product of two sums of squares, one side is taken to be all one shade.
const MIN_SPREAD: f32 = 1e-3;

/// A pattern as shades at points, measured from its centre.
///
/// Points are complex numbers, so that one product turns and resizes them.
pub struct PatternTemplate {
    points: Vec<Complex32>,
    shades: Vec<f32>,
    updates: Vec<WarpUpdate>,
    radius_px: f64,
}

/// Lays a template's point `z` on a picture at `centre + similarity × z`.
#[derive(Clone, Copy)]
struct SimilarityWarp {
    centre: Complex32,
    /// Its argument is the angle, and its modulus the scale.
    similarity: Complex32,
}

/// What a unit difference in shade at one point says of the warp's error: the steepest-descent image at that point,
/// divided by the Hessian.
struct WarpUpdate {
    of_centre: Complex32,
    of_similarity: Complex32,
}

pub struct PatternFit {
    /// Between the shades of the pattern and those of the picture under it.
    pub correlation: f32,
    pub outline: Ellipse,
}

impl PatternTemplate {
    pub fn new(pattern: &Pattern, flipped: bool) -> PatternTemplate {
        let mut canvas = Field::filled(CANVAS_PX, CANVAS_PX, THRESHOLD_SD);
        let middle = CANVAS_PX as f64 / 2.0;
        let view = PatternView { angle: 0.0, flipped, scale: 1.0 };
        let outline = pattern.paste(&mut canvas, HEIGHT_PX, Point { x: middle, y: middle }, view);
        let canvas = soft_thresholded(&canvas).blurred(ALIGNMENT_BLUR_PX);
        let shade_at = |point: Complex32| canvas.sample(point.re + middle as f32, point.im + middle as f32);

        let core = Ellipse { cx: 0.0, cy: 0.0, rx: CORE_SHARE * outline.rx, ry: CORE_SHARE * outline.ry, ..outline };
        let points: Vec<Complex32> = core.spread(SAMPLES).map(complex).collect();
        let shades = points.iter().map(|&point| shade_at(point)).collect();
        let gradients: Vec<Complex32> = points.iter().map(|&point| gradient(shade_at, point)).collect();
        let updates = warp_updates(&points, &gradients);
        PatternTemplate { points, shades, updates, radius_px: outline.rx.max(outline.ry) }
    }

    /// The best fit near `centre` and `view`, in a picture blurred by [`ALIGNMENT_BLUR_PX`].
    pub fn fit(&self, picture: &Field, centre: Point, view: PatternView) -> PatternFit {
        let similarity = Complex32::from_polar(view.scale as f32, view.angle as f32);
        let mut warp = SimilarityWarp { centre: complex(centre), similarity };
        let mut seen = [0.0; SAMPLES];
        self.sample_under(warp, picture, &mut seen);
        for _ in 0..ITERATIONS {
            warp = self.refined(warp, &seen);
            self.sample_under(warp, picture, &mut seen);
        }

        let radius = self.radius_px * f64::from(warp.similarity.norm());
        PatternFit {
            correlation: correlation(&seen, &self.shades),
            outline: Ellipse::upright(warp.centre.re.into(), warp.centre.im.into(), radius, radius),
        }
    }

    /// Fills `seen` with the picture's shade under each point.
    #[inline]
    fn sample_under(&self, warp: SimilarityWarp, picture: &Field, seen: &mut [f32; SAMPLES]) {
        for (shade, point) in seen.iter_mut().zip(&self.points) {
            let in_picture = warp.centre + warp.similarity * point;
            *shade = picture.sample(in_picture.re, in_picture.im);
        }
    }

    /// One Gauss-Newton step. It finds the small warp of the template that would explain what is seen, and composes
    /// the inverse of that with `warp`.
    #[inline]
    fn refined(&self, warp: SimilarityWarp, seen: &[f32; SAMPLES]) -> SimilarityWarp {
        let mut small = SimilarityWarp { centre: Complex32::ZERO, similarity: Complex32::ONE };
        for ((seen, own), update) in seen.iter().zip(&self.shades).zip(&self.updates) {
            let difference = seen - own;
            small.centre += update.of_centre * difference;
            small.similarity += update.of_similarity * difference;
        }
        let similarity = warp.similarity / small.similarity;
        SimilarityWarp { centre: warp.centre - similarity * small.centre, similarity }
    }
}

fn complex(point: Point) -> Complex32 {
    Complex32::new(point.x as f32, point.y as f32)
}

/// `∂/∂x + i ∂/∂y` of the shade, by central differences over one pixel.
fn gradient(shade_at: impl Fn(Complex32) -> f32, point: Complex32) -> Complex32 {
    let along = |direction: Complex32| shade_at(point + direction * 0.5) - shade_at(point - direction * 0.5);
    Complex32::new(along(Complex32::ONE), along(Complex32::I))
}

/// With a gradient `g` at the point `z`, the steepest-descent image is `g` for the centre and `g z̄` for the
/// similarity.
fn warp_updates(points: &[Complex32], gradients: &[Complex32]) -> Vec<WarpUpdate> {
    let for_similarity: Vec<_> =
        gradients.iter().zip(points).map(|(gradient, point)| gradient * point.conj()).collect();
    let both = over_hessian(gradients).zip(over_hessian(&for_similarity));
    both.map(|(of_centre, of_similarity)| WarpUpdate { of_centre, of_similarity }).collect()
}

/// Divides the real and the imaginary parts, each by its own entry on the Hessian's diagonal: its sum of squares.
fn over_hessian(steepest_descent: &[Complex32]) -> impl Iterator<Item = Complex32> {
    let for_real = steepest_descent.iter().map(|value| value.re.powi(2)).sum::<f32>() + DAMPING;
    let for_imaginary = steepest_descent.iter().map(|value| value.im.powi(2)).sum::<f32>() + DAMPING;
    steepest_descent.iter().map(move |value| Complex32::new(value.re / for_real, value.im / for_imaginary))
}

/// Pearson's `r = Σab / √(Σa² Σb²)` of the centred shades, and 0 where either side is all one shade.
fn correlation(first: &[f32], second: &[f32]) -> f32 {
    let first_mean = mean(first);
    let second_mean = mean(second);
    let mut products = 0.0;
    let mut first_squares = 0.0;
    let mut second_squares = 0.0;
    for (a, b) in first.iter().zip(second) {
        let a = a - first_mean;
        let b = b - second_mean;
        products += a * b;
        first_squares += a * a;
        second_squares += b * b;
    }
    let spread: f32 = first_squares * second_squares;
    if spread > MIN_SPREAD { products / spread.sqrt() } else { 0.0 }
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use pareido_stimuli::noise::Noise;
    use pareido_stimuli::pattern::{Augmentation, unmarked_patterns};

    #[test]
    fn a_rough_guess_is_drawn_onto_the_pattern_and_other_noise_fits_worse() {
        let centre = Point { x: 80.0, y: 60.0 };
        let guessed_centre = Point { x: 81.5, y: 59.0 };
        for (index, pattern) in unmarked_patterns(20, Seed(1)).iter().enumerate() {
            let mut rng = Seed(2).at(index).rng();
            let mut noise = Noise::default().field(160, HEIGHT_PX, &mut rng);
            let view = Augmentation::default().draw(&mut rng);
            let guessed_view = PatternView { angle: view.angle + 0.1, scale: view.scale * 1.06, ..view };
            let template = PatternTemplate::new(pattern, view.flipped);
            let fit_in = |noise: &Field| {
                let picture = soft_thresholded(noise).blurred(ALIGNMENT_BLUR_PX);
                template.fit(&picture, guessed_centre, guessed_view)
            };
            assert!(fit_in(&noise).correlation < 0.75);

            pattern.paste(&mut noise, HEIGHT_PX, centre, view);
            let PatternFit { correlation, outline } = fit_in(&noise);
            let error_px = (outline.cx - centre.x).hypot(outline.cy - centre.y);
            assert!(correlation > 0.9 && error_px < 0.5, "{correlation} at {outline:?}");
        }
    }
}
