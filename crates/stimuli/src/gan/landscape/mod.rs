//! Invented landscapes, so that the built-in generator needs no photographs.
//!
//! They only have to look right once blurred: the generator supplies the texture. Every colour and size here was chosen
//! by eye. In the picture, `x` runs from 0 to 1 across and `y` from 0 to 1 down.
//!
//! Most of the painting is `colour.toward(other, smoothstep(a, b, value))`: the colour where the value is at `a`, the
//! other where it is at `b`, and a soft edge between them.

mod forest;
mod noise;
mod sky;
mod terrain;

use crate::picture::RgbImage;
use pareido_core::seed::Seed;
use terrain::Country;

/// A landscape is painted this many times smaller and then enlarged, as finer detail would not survive the blur.
const ENLARGEMENT: u32 = 2;

/// Landscape number `index` of the series that `seed` starts. The kinds of country take turns.
pub fn landscape(size_px: u32, index: usize, seed: Seed) -> RgbImage {
    let side = (size_px / ENLARGEMENT) as usize;
    let rng = &mut seed.named("landscape").at(index).rng();
    let canvas = match index % 5 {
        0 => terrain::paint(Country::Alps, side, rng),
        1 => terrain::paint(Country::Farmland, side, rng),
        2 => forest::paint(side, rng),
        3 => terrain::paint(Country::Hills, side, rng),
        _ => terrain::paint(Country::Crags, side, rng),
    };
    canvas.to_picture(size_px)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gan::statistics::{Statistics, correlation};

    #[test]
    fn landscapes_are_well_exposed_and_a_seed_gives_the_same_one_at_any_size() {
        for index in 0..20 {
            let picture = landscape(128, index, Seed(3));
            let Statistics { luminance, contrast, .. } = Statistics::of(&picture);
            assert!((0.2..0.8).contains(&luminance) && contrast > 0.04, "{index}: {luminance} {contrast}");

            let larger = landscape(256, index, Seed(3));
            let halved = crate::picture::resized(&larger.into(), 128, 128).into_rgb8();
            assert!(correlation(&picture, &halved) > 0.9);
            assert_ne!(picture, landscape(128, index, Seed(4)));
        }
    }
}
