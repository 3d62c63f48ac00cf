//! The exact Euclidean distance transform, by the lower envelope of parabolas (Felzenszwalb and Huttenlocher).

use super::plane::Field;
use crate::picture::GrayImage;

impl Field {
    /// Pixels to the nearest edge of a two-tone picture: positive in white and negative in black.
    pub(crate) fn signed_distance(two_tone: &GrayImage) -> Field {
        let tones = Field::from_grey(two_tone);
        let to_black = squared_distances(&tones, |tone| tone <= 0.5);
        let to_white = squared_distances(&tones, |tone| tone > 0.5);
        // The edge lies half a pixel short of the nearest pixel of the other tone.
        to_black.zip(&to_white, |to_black, to_white| {
            let is_white = to_black > 0.0;
            if is_white { to_black.sqrt() - 0.5 } else { 0.5 - to_white.sqrt() }
        })
    }
}

/// From each pixel to the nearest whose tone is a target.
fn squared_distances(tones: &Field, is_target: impl Fn(f32) -> bool) -> Field {
    let width = tones.width;
    let beyond_reach = (tones.width + tones.height) as f32;
    let mut distances = tones.map(|tone| if is_target(tone) { 0.0 } else { beyond_reach });

    // Within each column, a pixel is at most one step further than the one above it, and than the one below.
    let values = &mut distances.values;
    for index in width..values.len() {
        values[index] = values[index].min(values[index - width] + 1.0);
    }
    for index in (width..values.len()).rev() {
        values[index - width] = values[index - width].min(values[index] + 1.0);
    }

    let mut envelope = Vec::with_capacity(width);
    for row in values.chunks_exact_mut(width) {
        find_lower_envelope(row, &mut envelope);
        read_envelope(&envelope, row);
    }
    distances
}

/// `(x − column)² + height`: the squared distance from each `x` of a row to the nearest target in one column.
struct Parabola {
    column: f64,
    height: f64,
    /// The `x` from which it is the lowest of all, until the next in the envelope takes over.
    lowest_from: f64,
}

impl Parabola {
    /// The `x` at which it meets one whose column is further left.
    fn crossing(&self, left: &Parabola) -> f64 {
        (self.height - left.height) / (2.0 * (self.column - left.column)) + (self.column + left.column) / 2.0
    }
}

/// Fills `envelope` with the parabolas that are somewhere the lowest, from left to right.
fn find_lower_envelope(distances_in_columns: &[f32], envelope: &mut Vec<Parabola>) {
    envelope.clear();
    for (column, &distance) in distances_in_columns.iter().enumerate() {
        let height = f64::from(distance).powi(2);
        let mut new = Parabola { column: column as f64, height, lowest_from: f64::NEG_INFINITY };
        while let Some(last) = envelope.last() {
            new.lowest_from = new.crossing(last);
            if new.lowest_from > last.lowest_from {
                break;
            }
            // The new one takes over before the last one would have, so that one is nowhere the lowest.
            envelope.pop();
        }
        envelope.push(new);
    }
}

/// Sets each pixel of a row to the envelope's height there.
fn read_envelope(envelope: &[Parabola], row: &mut [f32]) {
    let mut lowest = 0;
    for (x, value) in row.iter_mut().enumerate() {
        let x = x as f64;
        while envelope.get(lowest + 1).is_some_and(|next| next.lowest_from < x) {
            lowest += 1;
        }
        let parabola = &envelope[lowest];
        *value = ((x - parabola.column).powi(2) + parabola.height) as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn by_brute_force(tones: &Field, x: usize, y: usize) -> f32 {
        let own_tone = tones[(x, y)];
        let mut nearest = f32::MAX;
        for (index, &tone) in tones.values.iter().enumerate() {
            if tone != own_tone {
                let (other_x, other_y) = tones.pixel_of(index);
                nearest = nearest.min((other_x as f32 - x as f32).hypot(other_y as f32 - y as f32));
            }
        }
        if own_tone == 1.0 { nearest - 0.5 } else { 0.5 - nearest }
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(40))]

        #[test]
        fn it_equals_brute_force(dots in prop::collection::vec((0usize..13, 0usize..9), 1..30)) {
            let tones = Field::from_fn(13, 9, |x, y| f32::from(dots.contains(&(x, y))));
            let expected = Field::from_fn(13, 9, |x, y| by_brute_force(&tones, x, y));
            let errors = Field::signed_distance(&tones.to_grey()).minus(&expected);
            prop_assert!(errors.values.iter().all(|error| error.abs() < 1e-4));
        }
    }
}
