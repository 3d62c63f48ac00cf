//! The pixels in and around an ellipse.

use pareido_core::geometry::Ellipse;
use std::ops::Range;

/// An ellipse's own coordinates `(u, v)`: along its two axes from its centre, in radii. Its outline is `u² + v² = 1`.
#[derive(Clone, Copy)]
pub(crate) struct EllipseAxes {
    cx: f32,
    cy: f32,
    rx: f32,
    ry: f32,
    sin: f32,
    cos: f32,
}

impl EllipseAxes {
    #[inline]
    pub fn of(ellipse: &Ellipse) -> EllipseAxes {
        let (sin, cos) = (ellipse.theta as f32).sin_cos();
        let Ellipse { cx, cy, rx, ry, .. } = *ellipse;
        EllipseAxes { cx: cx as f32, cy: cy as f32, rx: rx as f32, ry: ry as f32, sin, cos }
    }

    /// The `(u, v)` of a pixel's centre.
    #[inline]
    pub fn locate(&self, x: usize, y: usize) -> (f32, f32) {
        let dx = x as f32 + 0.5 - self.cx;
        let dy = y as f32 + 0.5 - self.cy;
        let u = (dx * self.cos + dy * self.sin) / self.rx;
        let v = (dy * self.cos - dx * self.sin) / self.ry;
        (u, v)
    }
}

/// Calls `visit(x, y, u, v)` for each pixel within `reach` radii of an ellipse's centre. See [`EllipseAxes`].
#[inline]
pub(crate) fn for_each_within(
    region: &Ellipse,
    reach: f32,
    (width, height): (usize, usize),
    mut visit: impl FnMut(usize, usize, f32, f32),
) {
    let axes = EllipseAxes::of(region);
    // Of the upright box that holds the turned ellipse.
    let half_width = (axes.rx * axes.cos).hypot(axes.ry * axes.sin);
    let half_height = (axes.rx * axes.sin).hypot(axes.ry * axes.cos);
    let columns = pixels_around(axes.cx, reach * half_width, width);

    for y in pixels_around(axes.cy, reach * half_height, height) {
        for x in columns.clone() {
            let (u, v) = axes.locate(x, y);
            if u * u + v * v < reach * reach {
                visit(x, y, u, v);
            }
        }
    }
}

/// Along an axis of `size` pixels, those that come within `radius` of `centre`. The cast stops at 0.
#[inline]
pub(crate) fn pixels_around(centre: f32, radius: f32, size: usize) -> Range<usize> {
    let first = (centre - radius) as usize;
    let end = (centre + radius + 1.0) as usize;
    first..end.min(size)
}
