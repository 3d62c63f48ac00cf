//! Checks a match that the backbone proposes, by laying the pattern exactly over the picture.
//!
//! A pattern holds only a few blobs, so among the million rough fits in a picture some are good by chance. Exact fits
//! are far rarer. Place, angle and size are refined by the inverse compositional method of Baker and Matthews (2004),
//! with the Hessian taken as diagonal.

use super::backbone::{HEIGHT_PX, shades};
use pareido_core::geometry::{Ellipse, Point};
use pareido_stimuli::field::Field;
use pareido_stimuli::noise::THRESHOLD_SD;
use pareido_stimuli::pattern::{Pattern, View};
use rustfft::num_complex::Complex32;

/// Softer edges draw a fit in from further off.
pub const BLUR_PX: f32 = 1.0;
const SAMPLES: usize = 192;
/// The share of the radius that is compared. Beyond it a pattern fades into its surroundings.
const CORE: f64 = 0.95;
const ROUNDS: usize = 6;
const CANVAS_PX: usize = 72;

/// A pattern as shades at points. Points are complex numbers, so that one product turns and resizes them.
pub struct Template {
    points: Vec<Complex32>,
    shades: Vec<f32>,
    /// What a difference in shade at each point says of the error in place, and in angle and size.
    corrections: Vec<[Complex32; 2]>,
    radius_px: f64,
}

pub struct Fit {
    pub correlation: f32,
    pub outline: Ellipse,
}

impl Template {
    pub fn new(pattern: &Pattern, flipped: bool) -> Template {
        let (mut canvas, middle) = (Field::filled(CANVAS_PX, CANVAS_PX, THRESHOLD_SD), CANVAS_PX as f64 / 2.0);
        let view = View { angle: 0.0, flipped, scale: 1.0 };
        let place = pattern.paste(&mut canvas, HEIGHT_PX, Point { x: middle, y: middle }, view);
        let canvas = shades(&canvas).blurred(BLUR_PX);
        let shade = |at: Complex32| canvas.sample(at.re + middle as f32, at.im + middle as f32);
        let core = Ellipse { cx: 0.0, cy: 0.0, rx: CORE * place.rx, ry: CORE * place.ry, ..place };
        let points: Vec<_> = core.spread(SAMPLES).map(complex).collect();

        let slope = |at: Complex32| {
            let along = |step: Complex32| shade(at + step * 0.5) - shade(at - step * 0.5);
            Complex32::new(along(Complex32::ONE), along(Complex32::I))
        };
        let mut corrections: Vec<_> = points.iter().map(|&at| [slope(at), slope(at) * at.conj()]).collect();
        for part in 0..2 {
            let squares = |of: fn(Complex32) -> f32| corrections.iter().map(|c| of(c[part]).powi(2)).sum::<f32>();
            // The constant keeps a pattern with next to no edges from taking wild steps.
            let [re, im] = [squares(|c| c.re), squares(|c| c.im)].map(|sum| sum + 0.1);
            corrections.iter_mut().for_each(|c| c[part] = Complex32::new(c[part].re / re, c[part].im / im));
        }
        Template {
            shades: points.iter().map(|&at| shade(at)).collect(),
            points,
            corrections,
            radius_px: place.rx.max(place.ry),
        }
    }

    /// The best fit near `centre` and `view`, in a picture blurred by [`BLUR_PX`].
    pub fn fit(&self, picture: &Field, centre: Point, view: View) -> Fit {
        let (mut place, mut turn) = (complex(centre), Complex32::from_polar(view.scale as f32, view.angle as f32));
        let mut seen = [0.0; SAMPLES];
        for round in 0..=ROUNDS {
            for (shade, point) in seen.iter_mut().zip(&self.points) {
                let at = place + turn * point;
                *shade = picture.sample(at.re, at.im);
            }
            if round < ROUNDS {
                let (mut shift, mut twist) = (Complex32::ZERO, Complex32::ONE);
                for ((seen, own), [of_place, of_turn]) in seen.iter().zip(&self.shades).zip(&self.corrections) {
                    shift += of_place * (seen - own);
                    twist += of_turn * (seen - own);
                }
                turn /= twist;
                place -= turn * shift;
            }
        }
        let radius = self.radius_px * f64::from(turn.norm());
        Fit {
            correlation: correlation(&seen, &self.shades),
            outline: Ellipse::upright(place.re.into(), place.im.into(), radius, radius),
        }
    }
}

fn complex(point: Point) -> Complex32 {
    Complex32::new(point.x as f32, point.y as f32)
}

/// Pearson's, and 0 where either side is all one shade.
fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let [mean_a, mean_b] = [a, b].map(|shades| shades.iter().sum::<f32>() / shades.len() as f32);
    let centred = a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b));
    let [ab, aa, bb] = centred.fold([0.0; 3], |[ab, aa, bb], (a, b)| [ab + a * b, aa + a * a, bb + b * b]);
    if aa * bb > 1e-3 { ab / (aa * bb).sqrt() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use pareido_stimuli::noise::Noise;
    use pareido_stimuli::pattern::{Augmentation, Maker};

    #[test]
    fn a_rough_guess_is_drawn_onto_the_pattern_and_other_noise_fits_worse() {
        for (index, pattern) in Maker::unmarked(20, Seed(1)).iter().enumerate() {
            let mut rng = Seed(2).at(index).rng();
            let (mut noise, view) =
                (Noise::default().field(160, HEIGHT_PX, &mut rng), Augmentation::default().draw(&mut rng));
            let guess = View { angle: view.angle + 0.1, scale: view.scale * 1.06, ..view };
            let fit = |noise: &Field| {
                Template::new(pattern, view.flipped).fit(
                    &shades(noise).blurred(BLUR_PX),
                    Point { x: 81.5, y: 59.0 },
                    guess,
                )
            };
            assert!(fit(&noise).correlation < 0.75);
            pattern.paste(&mut noise, HEIGHT_PX, Point { x: 80.0, y: 60.0 }, view);
            let Fit { correlation, outline } = fit(&noise);
            assert!(
                correlation > 0.9 && (outline.cx - 80.0).hypot(outline.cy - 60.0) < 0.5,
                "{correlation} at {outline:?}"
            );
        }
    }
}
