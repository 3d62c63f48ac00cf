//! Draws the mesh's triangles into a depth buffer.

use super::frame::{MESH, cell_corners, project};
use crate::vector::{Vec2, Vec3};
use std::ops::Range;

/// Lets neighbouring triangles overlap a little, so that rounding leaves no pixel between them.
const OVERLAP: f32 = 1e-3;

/// The nearest surface at a pixel.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// Larger is nearer. It is minus infinity where there is no surface.
    pub z: f32,
    /// Its place on the mesh, as in a field of [`MESH`] pixels a side.
    pub on_mesh: Vec2,
}

/// The fragments of a picture of `size` pixels a side, row by row.
///
/// `vertices` are in face units from the picture's middle. `cells` holds the top left vertex of each square to draw.
pub fn rasterise(vertices: impl Iterator<Item = Vec3>, cells: &[usize], size: usize) -> Vec<Fragment> {
    let vertices: Vec<Vec3> = vertices.map(|vertex| project(vertex, size)).collect();
    draw_cells(&vertices, cells, size)
}

fn draw_cells(vertices: &[Vec3], cells: &[usize], size: usize) -> Vec<Fragment> {
    let nothing = Fragment { z: f32::NEG_INFINITY, on_mesh: Vec2::new(0.0, 0.0) };
    let mut fragments = vec![nothing; size * size];
    for &cell in cells {
        let [top_left, top_right, bottom_left, bottom_right] = cell_corners(cell).map(|corner| vertices[corner]);
        let left = (cell % MESH) as f32 + 0.5;
        let top = (cell / MESH) as f32 + 0.5;

        let upper = [top_left, top_right, bottom_left];
        draw_triangle(&mut fragments, size, upper, |s, t| Vec2::new(left + s, top + t));
        let lower = [bottom_right, bottom_left, top_right];
        draw_triangle(&mut fragments, size, lower, |s, t| Vec2::new(left + 1.0 - s, top + 1.0 - t));
    }
    fragments
}

/// A pixel at `a + s·(b − a) + t·(c − a)` has the barycentric coordinates `(s, t)`, which `on_mesh` is given.
#[inline]
fn draw_triangle(fragments: &mut [Fragment], size: usize, [a, b, c]: [Vec3; 3], on_mesh: impl Fn(f32, f32) -> Vec2) {
    let ab = b - a;
    let ac = c - a;
    let per_area = ab.xy().cross(ac.xy()).recip();
    let columns = pixels_between([a.x, b.x, c.x], size);

    for y in pixels_between([a.y, b.y, c.y], size) {
        for x in columns.clone() {
            let from_a = Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - a.xy();
            let s = from_a.cross(ac.xy()) * per_area;
            let t = ab.xy().cross(from_a) * per_area;
            let z = a.z + s * ab.z + t * ac.z;

            // `&` makes one branch where `&&` would make four that are hard to predict.
            let is_inside = (s >= -OVERLAP) & (t >= -OVERLAP) & (s + t <= 1.0 + OVERLAP);
            let nearest = &mut fragments[y as usize * size + x as usize];
            if is_inside & (z > nearest.z) {
                *nearest = Fragment { z, on_mesh: on_mesh(s, t) };
            }
        }
    }
}

/// Along one axis, the pixels whose centres lie between a triangle's corners, or within a thousandth of a pixel.
#[inline]
fn pixels_between([a, b, c]: [f32; 3], size: usize) -> Range<i32> {
    let first = (a.min(b).min(c) + 0.499) as i32;
    let end = (a.max(b).max(c) + 0.501) as i32;
    first.max(0)..end.min(size as i32)
}
