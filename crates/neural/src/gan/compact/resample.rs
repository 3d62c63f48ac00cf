//! Halves and doubles the sides of a field, far quicker than a general resize.

use pareido_stimuli::field::Field;

/// The mean of each 2×2 block.
pub fn halved(field: &Field) -> Field {
    let mut values = Vec::with_capacity(field.values.len() / 4);
    for y in 0..field.height / 2 {
        let upper = row_in_pairs(field, 2 * y);
        let lower = row_in_pairs(field, 2 * y + 1);
        values.extend(upper.iter().zip(lower).map(|([a, b], [c, d])| ((a + b) + (c + d)) / 4.0));
    }
    Field { width: field.width / 2, height: field.height / 2, values }
}

/// The mean of each 4×4 block.
pub fn quartered(field: &Field) -> Field {
    halved(&halved(field))
}

#[inline]
pub fn row_in_pairs(field: &Field, y: usize) -> &[[f32; 2]] {
    field.row(y).as_chunks().0
}

/// Bilinear. Beyond an edge, the edge's value goes on.
pub fn doubled(field: &Field) -> Field {
    let mut values = Vec::with_capacity(4 * field.values.len());
    for y in 0..2 * field.height {
        values.extend_from_slice(doubled_row(field, y).as_flattened());
    }
    Field { width: 2 * field.width, height: 2 * field.height, values }
}

/// Row `y` of [`doubled`], as the two new pixels of each old one.
pub fn doubled_row(field: &Field, y: usize) -> Vec<[f32; 2]> {
    // First between two old rows, with the end pixels repeated so that every pixel has both its neighbours.
    let near_row = y / 2;
    let far_row = if y.is_multiple_of(2) { near_row.saturating_sub(1) } else { (near_row + 1).min(field.height - 1) };
    let mut padded = Vec::with_capacity(field.width + 2);
    padded.push(0.0);
    padded.extend(field.row(near_row).iter().zip(field.row(far_row)).map(|(&near, &far)| interpolate(near, far)));
    padded.push(padded[field.width]);
    padded[0] = padded[1];

    // Then along the row.
    let with_neighbours = padded.iter().zip(&padded[1..]).zip(&padded[2..]);
    with_neighbours.map(|((&left, &near), &right)| [interpolate(near, left), interpolate(near, right)]).collect()
}

/// A new pixel's centre lies a quarter of the way from the nearest old one to the next.
#[inline]
fn interpolate(near: f32, far: f32) -> f32 {
    0.75 * near + 0.25 * far
}
