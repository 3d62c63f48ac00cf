//! Invented landscapes, so that the built-in generator needs no photographs.
//!
//! They only have to look right once blurred: the generator supplies the texture. Every colour and size here was chosen
//! by eye, and places run from 0 to 1 across and down the picture.

mod forest;
mod paint;
mod sky;
mod terrain;

use crate::field::Field;
use crate::picture::RgbImage;
use pareido_core::seed::Seed;
use terrain::Country;

/// Detail finer than this would not survive the blur.
const CANVAS_SHARE: u32 = 2;

/// Landscape number `index` of the series that `seed` starts. The kinds of country take turns.
pub fn landscape(size_px: u32, index: usize, seed: Seed) -> RgbImage {
    let (side, rng) = ((size_px / CANVAS_SHARE) as usize, &mut seed.named("landscape").at(index).rng());
    let canvas = match index % 5 {
        0 => terrain::paint(Country::Alps, side, rng),
        1 => terrain::paint(Country::Farmland, side, rng),
        2 => forest::paint(side, rng),
        3 => terrain::paint(Country::Hills, side, rng),
        _ => terrain::paint(Country::Crags, side, rng),
    };
    Field::to_rgb(&std::array::from_fn(|channel| {
        let values = canvas.iter().map(|colour| colour.0[channel]).collect();
        Field { width: side, height: side, values }.resized(size_px as usize, size_px as usize)
    }))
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
            let halved = crate::picture::resized(&landscape(256, index, Seed(3)).into(), 128, 128).into_rgb8();
            assert!(correlation(&picture, &halved) > 0.9);
            assert_ne!(picture, landscape(128, index, Seed(4)));
        }
    }
}
