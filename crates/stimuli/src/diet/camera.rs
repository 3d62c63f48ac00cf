//! What light, a lens and a sensor do to a picture.

use super::material::Cutting;
use super::painter::Painter;
use super::shape::wave;
use crate::colour::Colour;
use crate::field::{Field, lerp};
use crate::picture::RgbImage;
use crate::vector::Vec2;
use rand::RngExt;

pub fn photograph(mut painter: Painter) -> RgbImage {
    crumple(&mut painter);
    light_unevenly(&mut painter);
    let (mean, _) = painter.canvas.luminance().mean_and_sd();
    let dice = &mut painter.dice;
    // A camera brings a picture part of the way to a middling grey.
    let exposure = (0.5 / mean.max(0.1)).powf(dice.between(0.2, 1.0)) * dice.size(0.75, 1.3);
    let cast = Colour([dice.stray(0.25).exp(), dice.stray(0.12).exp(), dice.stray(0.35).exp()]) * exposure;
    let saturation = if dice.chance(0.12) { 0.0 } else { dice.between(0.5, 1.3) };
    // Less than no haze is more contrast.
    let haze = dice.between(-0.45, 0.3);
    let haze_colour = Colour::grey(mean * exposure).toward(dice.colour(), haze.max(0.0));
    painter.canvas.change(|_, colour| {
        let seen = (colour * cast).toward(haze_colour, haze);
        Colour::grey(seen.luminance()).toward(seen, saturation)
    });

    let mut channels = painter.canvas.channels();
    let dice = &mut painter.dice;
    if dice.chance(0.45) {
        // Past 1 this would blur twice over, and below 0 it sharpens.
        let softness = dice.between(-0.8, 1.0);
        let sigma_px = dice.between(0.6, 1.2);
        channels = channels.map(|sharp| sharp.zip(&sharp.blurred(sigma_px), |a, b| lerp(a, b, softness)));
    }
    if dice.chance(0.3) {
        let strength = dice.between(0.0, 0.1);
        let side = painter.canvas.side;
        let grain = Field::from_fn(side, side, |_, _| strength * (dice.rng.random::<f32>() - 0.5));
        channels = channels.map(|channel| channel.plus(&grain));
    }
    Field::to_rgb(&channels)
}

/// Moves each pixel a little, since no real edge is as true as a drawn one.
fn crumple(painter: &mut Painter) {
    if painter.dice.chance(0.6) {
        return;
    }
    let dice = &mut painter.dice;
    let wavelength_px = dice.size(9.0, 30.0);
    let amplitude_px = wavelength_px * dice.between(0.015, 0.045);
    let ripples = [(); 4].map(|()| Vec2::at_angle(dice.angle()) * dice.size(0.6, 1.6) / wavelength_px);
    let smooth = painter.canvas.channels();
    painter.canvas.change(|place, _| {
        let [a, b, c, d] = ripples.map(|ripple| amplitude_px * wave(ripple.dot(place)));
        let source = smooth[0].bilinear_at(place.x + a + b, place.y + c + d);
        Colour(smooth.each_ref().map(|channel| source.sample(channel)))
    });
}

/// Pools of light and shade, and reflections, both taken from a photograph.
fn light_unevenly(painter: &mut Painter) {
    if painter.dice.chance(0.4) {
        return;
    }
    let pattern = Cutting::random(painter.scenes, &mut painter.dice);
    let shade = painter.dice.between(0.0, 1.0);
    let reflection = painter.dice.between(-0.4, 0.25).max(0.0);
    painter.canvas.change(|place, colour| {
        let surroundings = pattern.colour_at(place);
        (colour * (1.0 + shade * (surroundings.luminance() - 0.45))).toward(surroundings, reflection)
    });
}

/// For a picture that is black and white. A few come out grey, as a print does.
pub fn scan(mut painter: Painter) -> RgbImage {
    let mut grey = painter.canvas.luminance();
    if painter.dice.chance(0.2) {
        let black = painter.dice.between(0.0, 0.3);
        let white = painter.dice.between(0.7, 1.0);
        grey = grey.blurred(painter.dice.between(0.3, 0.9)).map(|shade| lerp(black, white, shade));
    }
    Field::to_rgb(&[grey.clone(), grey.clone(), grey])
}
