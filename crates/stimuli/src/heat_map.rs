//! Shows a field in colour, over the picture that it is about.

use crate::colour::Colour;
use crate::field::{Field, byte, lerp, smoothstep};
use crate::picture::{Rgb, RgbImage};

/// From cold to hot. They grow lighter as they go, so the order holds for colour-blind eyes and in print.
const RAMP: [u32; 5] = [0x20114b, 0x6a176e, 0xbc3754, 0xf37819, 0xfcf488];

/// Both fields run from 0 to 1, and are of one size. Where there is no heat, the picture shows dimly.
pub fn over(grey: &Field, heat: &Field) -> RgbImage {
    RgbImage::from_fn(grey.width as u32, grey.height as u32, |x, y| {
        let pixel = (x as usize, y as usize);
        let picture = Colour::grey(lerp(0.05, 0.55, grey[pixel]));
        let opacity = 0.75 * smoothstep(0.0, 0.45, heat[pixel]);
        Rgb(picture.toward(colour_of(heat[pixel]), opacity).0.map(byte))
    })
}

fn colour_of(heat: f32) -> Colour {
    let place = heat.clamp(0.0, 1.0) * (RAMP.len() - 1) as f32;
    let colder = (place as usize).min(RAMP.len() - 2);
    Colour::hex(RAMP[colder]).toward(Colour::hex(RAMP[colder + 1]), place - colder as f32)
}
