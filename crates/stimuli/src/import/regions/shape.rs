//! Turns other shapes into ellipses.

use pareido_core::geometry::Ellipse;

/// The upright ellipse that fits the bounding box of points with these coordinates.
pub fn inscribed_in_bounds(xs: &[f64], ys: &[f64]) -> Ellipse {
    let (left, right) = least_and_most(xs);
    let (top, bottom) = least_and_most(ys);
    Ellipse::upright((left + right) / 2.0, (top + bottom) / 2.0, (right - left) / 2.0, (bottom - top) / 2.0)
}

/// Both are 0 if there are no values. That gives an ellipse with no size, which an import refuses.
fn least_and_most(values: &[f64]) -> (f64, f64) {
    let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
    let most = values.iter().copied().reduce(f64::max).unwrap_or(0.0);
    (least, most)
}
