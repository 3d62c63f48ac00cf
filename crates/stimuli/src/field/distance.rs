//! The exact Euclidean distance transform, by the lower envelope of parabolas (Felzenszwalb and Huttenlocher).

use super::Field;
use crate::picture::GrayImage;

impl Field {
    /// Pixels to the nearest edge of a two-tone picture: positive in white and negative in black.
    pub(crate) fn signed_distance(two_tone: &GrayImage) -> Field {
        let tones = Field::from_grey(two_tone);
        let [to_black, to_white] = [false, true].map(|white| squared_distances(&tones, white));
        // The edge lies half a pixel short of the nearest pixel of the other tone.
        to_black.zip(&to_white, |black, white| if black > 0.0 { black.sqrt() - 0.5 } else { 0.5 - white.sqrt() })
    }
}

fn squared_distances(tones: &Field, to_white: bool) -> Field {
    let (width, far) = (tones.width, (tones.width + tones.height) as f32);
    let mut field = tones.map(|tone| if (tone > 0.5) == to_white { 0.0 } else { far });
    let values = &mut field.values;
    (width..values.len()).for_each(|i| values[i] = values[i].min(values[i - width] + 1.0));
    (width..values.len()).rev().for_each(|i| values[i - width] = values[i - width].min(values[i] + 1.0));
    let mut envelope = Vec::with_capacity(width);
    values.chunks_exact_mut(width).for_each(|row| spread_along(row, &mut envelope));
    field
}

struct Parabola {
    x: f64,
    height: f64,
    lowest_from: f64,
}

/// Turns distances within each column into squared distances within the plane.
fn spread_along(row: &mut [f32], envelope: &mut Vec<Parabola>) {
    envelope.clear();
    for (x, &distance) in row.iter().enumerate() {
        let mut new = Parabola { x: x as f64, height: f64::from(distance).powi(2), lowest_from: f64::NEG_INFINITY };
        while let Some(last) = envelope.last() {
            new.lowest_from = (new.height - last.height) / (2.0 * (new.x - last.x)) + (new.x + last.x) / 2.0;
            if new.lowest_from > last.lowest_from {
                break;
            }
            envelope.pop();
        }
        envelope.push(new);
    }
    let mut lowest = 0;
    for (x, value) in row.iter_mut().enumerate() {
        while envelope.get(lowest + 1).is_some_and(|next| next.lowest_from < x as f64) {
            lowest += 1;
        }
        *value = ((x as f64 - envelope[lowest].x).powi(2) + envelope[lowest].height) as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(40))]

        #[test]
        fn it_equals_brute_force(dots in prop::collection::vec((0usize..13, 0usize..9), 1..30)) {
            let tones = Field::from_fn(13, 9, |x, y| f32::from(dots.contains(&(x, y))));
            let expected = Field::from_fn(13, 9, |x, y| {
                let others = (0..13 * 9).filter(|&i| tones.values[i] != tones[(x, y)]);
                let apart = |i: usize| ((i % 13) as f32 - x as f32).hypot((i / 13) as f32 - y as f32);
                (others.map(apart).fold(f32::MAX, f32::min) - 0.5) * (2.0 * tones[(x, y)] - 1.0)
            });
            let errors = Field::signed_distance(&tones.to_grey()).zip(&expected, |a, b| (a - b).abs());
            prop_assert!(errors.values.iter().all(|&error| error < 1e-4));
        }
    }
}
