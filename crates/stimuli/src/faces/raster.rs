//! Draws the mesh's triangles into a depth buffer.

use super::MESH;

/// The nearest surface at a pixel: its depth, and its place on the mesh as in a field of [`MESH`] pixels.
#[derive(Clone, Copy)]
pub struct Hit {
    pub z: f32,
    pub on_mesh: [f32; 2],
}

/// `vertices` are in pixels, with z toward the viewer. `cells` holds the top left vertex of each square to draw.
pub fn rasterise(vertices: &[[f32; 3]], cells: &[usize], size: usize) -> Vec<Hit> {
    let mut hits = vec![Hit { z: f32::NEG_INFINITY, on_mesh: [0.0; 2] }; size * size];
    for &cell in cells {
        let [u, v] = [cell % MESH, cell / MESH].map(|index| index as f32 + 0.5);
        let [top_left, top_right, bottom_left, bottom_right] = [0, 1, MESH, MESH + 1].map(|step| vertices[cell + step]);
        triangle(&mut hits, size, [top_left, top_right, bottom_left], |s, t| [u + s, v + t]);
        triangle(&mut hits, size, [bottom_right, bottom_left, top_right], |s, t| [u + 1.0 - s, v + 1.0 - t]);
    }
    hits
}

#[inline]
fn triangle(hits: &mut [Hit], size: usize, [a, b, c]: [[f32; 3]; 3], on_mesh: impl Fn(f32, f32) -> [f32; 2]) {
    /// Lets neighbours overlap a little, so that rounding leaves no pixel between them.
    const SLACK: f32 = 1e-3;
    let span = |axis: usize| {
        let (least, most) = (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]));
        ((least + 0.499) as i32).max(0)..((most + 0.501) as i32).min(size as i32)
    };
    let (ab, ac) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
    let per_area = (ab[0] * ac[1] - ab[1] * ac[0]).recip();
    let columns = span(0);
    for y in span(1) {
        for x in columns.clone() {
            let (dx, dy) = (x as f32 + 0.5 - a[0], y as f32 + 0.5 - a[1]);
            let (s, t) = ((dx * ac[1] - dy * ac[0]) * per_area, (dy * ab[0] - dx * ab[1]) * per_area);
            let z = a[2] + s * (b[2] - a[2]) + t * (c[2] - a[2]);
            let hit = &mut hits[y as usize * size + x as usize];
            if (s >= -SLACK) & (t >= -SLACK) & (s + t <= 1.0 + SLACK) & (z > hit.z) {
                *hit = Hit { z, on_mesh: on_mesh(s, t) };
            }
        }
    }
}
