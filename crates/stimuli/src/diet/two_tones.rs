//! Faces in noise, as forms show them, and portraits in the manner of Mooney.

use super::clutter::paint_backdrop;
use super::label::Label;
use super::material::Material;
use super::painter::Painter;
use super::portraits::{Shares, Sitter, wide_view};
use crate::canvas::Canvas;
use crate::colour::Colour;
use crate::faces::{FaceView, Head};
use crate::field::Field;
use crate::noise::{Noise, NoiseKind, THRESHOLD_SD};
use crate::two_tone::shadow_level;
use pareido_core::geometry::Ellipse;

/// Two-tone pictures are thresholded at this many times their size, and then shrunk as a real one would be.
const OVERSAMPLING: usize = 2;

pub fn draw_noise(painter: &mut Painter, heads: &[Head]) -> Vec<Label> {
    let view = FaceView::mild(&mut painter.dice.rng);
    let sitter =
        painter.dice.chance(0.5).then(|| Sitter::new(painter, heads, view, Shares { upright: 0.85, close_up: 0.0 }));
    let side_px = painter.canvas.side;
    let dice = &mut painter.dice;

    // A form's faces are two or three of its noise's cycles high.
    let cycle_px = match &sitter {
        Some(sitter) => 2.0 * sitter.axes.units_px().y / dice.size(1.3, 3.8),
        None => dice.size(6.0, 60.0),
    };
    let is_usual = dice.chance(0.7);
    let noise = Noise {
        kind: *dice.one_of(&[NoiseKind::Spectral, NoiseKind::Perlin]),
        cycles: (side_px as f32 / cycle_px).max(1.0),
        exponent: if is_usual { Noise::default().exponent } else { dice.between(1.8, 3.6) },
    };
    let mut field = noise.field(OVERSAMPLING * side_px, OVERSAMPLING * side_px, &mut dice.rng);

    let mut labels = Vec::new();
    if let Some(sitter) = sitter {
        let power = dice.between(0.45, 1.4).min(1.0);
        sitter.face.plant(&mut field, &region_of(&sitter, OVERSAMPLING as f32), power);
        labels = sitter.labels_of((power / 0.7).powi(2).min(1.0));
    }

    let level = if is_usual { THRESHOLD_SD } else { dice.between(-0.6, 0.4) };
    if dice.chance(0.12) {
        let grey = field.resized(side_px, side_px).map(|value| 0.5 + 0.2 * value);
        painter.canvas = Canvas::from_grey(&grey);
    } else {
        show_in_two_tones(painter, &field, level);
    }
    labels
}

pub fn draw_mooney(painter: &mut Painter, heads: &[Head]) -> Vec<Label> {
    match painter.dice.count(0, 9) {
        0..5 => painter.fill(Material::Plain(Colour::grey(0.0))),
        5..7 => painter.fill(Material::Plain(Colour::grey(1.0))),
        _ => paint_backdrop(painter),
    }
    let mut view = wide_view(&mut painter.dice);
    view.light.strength += 0.2;
    // The lamp is usually on the side that the sitter faces.
    if view.yaw_deg.abs() > 40.0 && painter.dice.chance(0.8) {
        view.light.azimuth_deg = view.yaw_deg.signum() * painter.dice.between(10.0, 120.0);
    }
    let sitter = Sitter::new(painter, heads, view, Shares { upright: 0.6, close_up: 0.22 });
    sitter.paint(painter);
    sitter.paint_extras(painter);

    let height_px = 2.0 * sitter.axes.units_px().y;
    let grey = painter.canvas.luminance().blurred(height_px * painter.dice.size(0.008, 0.03));
    let level = shadow_level(&grey, &region_of(&sitter, 1.0), &mut painter.dice.rng);
    // Some show only a few lit patches.
    let level = level * painter.dice.between(0.6, 1.18).max(1.0);
    let enlarged = grey.resized(OVERSAMPLING * grey.width, OVERSAMPLING * grey.height);
    show_in_two_tones(painter, &enlarged, level);
    sitter.labels()
}

/// In a picture that is this many times as large.
fn region_of(sitter: &Sitter, zoom: f32) -> Ellipse {
    let centre = sitter.axes.origin * zoom;
    let radii = sitter.axes.units_px() * zoom;
    let theta = sitter.axes.across.y.atan2(sitter.axes.across.x);
    Ellipse { cx: centre.x.into(), cy: centre.y.into(), rx: radii.x.into(), ry: radii.y.into(), theta: theta.into() }
}

fn show_in_two_tones(painter: &mut Painter, oversampled: &Field, level: f32) {
    let side_px = painter.canvas.side;
    let two_tone = oversampled.map(|value| f32::from(value > level));
    painter.canvas = Canvas::from_grey(&two_tone.resized(side_px, side_px));
}
