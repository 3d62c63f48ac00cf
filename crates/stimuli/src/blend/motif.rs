//! What is worked into a photograph: a face's light and shade, or the same parts out of order.

use crate::faces::Face;
use crate::field::{Field, smoothstep};
use pareido_core::geometry::Point;

/// A blend's region against the face's own: its soft edge has to fit inside.
const MARGIN: f32 = 1.08;
/// The features lie below the middle of a face. In radii.
const DROP: f32 = 0.06;
/// A region's width over its height.
pub const ASPECT: f32 = 0.77;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// The face itself.
    None,
    Scrambled,
    Inverted,
}

impl Control {
    pub fn name(self) -> &'static str {
        match self {
            Control::None => "none",
            Control::Scrambled => "scrambled",
            Control::Inverted => "inverted",
        }
    }
}

/// A feature and where scrambling puts it, in half-heights of the face from its middle.
struct Part {
    from: [f32; 2],
    radii: [f32; 2],
    to: [f32; 2],
    turn_deg: f32,
}

/// Both eyes, the nose and the mouth. No two end up level, so they make no other face.
const PARTS: [Part; 4] = [
    Part { from: [-0.34, -0.29], radii: [0.33, 0.27], to: [0.02, -0.5], turn_deg: 55.0 },
    Part { from: [0.34, -0.29], radii: [0.33, 0.27], to: [0.1, 0.56], turn_deg: -130.0 },
    Part { from: [0.0, 0.13], radii: [0.26, 0.25], to: [0.36, 0.0], turn_deg: 110.0 },
    Part { from: [0.0, 0.53], radii: [0.4, 0.2], to: [-0.3, 0.1], turn_deg: 80.0 },
];

pub struct Motif {
    face: Face,
    shading: Field,
}

impl Motif {
    pub fn of(face: Face) -> Motif {
        let (height_px, size, region) = (face.height_px(), face.alpha.width, face.region);
        let inside = |from: f32, to: f32| {
            let reach = |x: usize, y: usize| region.reach(Point { x: x as f64 + 0.5, y: y as f64 + 0.5 });
            Field::from_fn(size, size, |x, y| smoothstep(from, to, reach(x, y) as f32))
        };
        let (tones, skin) = (face.emphasised(), inside(1.0, 0.75));
        // Hair and backdrop are kept out of the local mean, and the head's outline is faded: only features should show.
        let [sum, total] =
            [tones.zip(&skin, |tone, weight| tone * weight), skin].map(|field| field.blurred(height_px / 7.0));
        let band =
            tones.blurred(height_px / 90.0).zip(&sum.zip(&total, |sum, total| sum / total.max(1e-4)), |a, b| a - b);
        Motif { shading: band.zip(&inside(0.95, 0.65), |value, weight| value * (0.35 + 0.65 * weight)), face }
    }

    /// Over a region's bounding box, with mean 0 and variance 1 under [`window`].
    pub fn drawn(&self, control: Control, width: usize, height: usize) -> Field {
        let shading = self.face.in_region(&self.shading);
        let at = |u: f32, v: f32| match control {
            Control::None => shading(u, v + DROP),
            Control::Inverted => shading(-u, DROP - v),
            Control::Scrambled => scrambled(&shading, u * ASPECT, v + DROP),
        };
        over_box(width, height, |u, v| at(MARGIN * u, MARGIN * v)).standardised_under(&window(width, height))
    }

    /// The eyes and mouth, over a region's bounding box.
    pub fn features(&self, width: usize, height: usize) -> Field {
        let features = self.face.features();
        let on_face = self.face.in_region(&features);
        over_box(width, height, |u, v| on_face(MARGIN * u, MARGIN * v + DROP))
    }
}

fn scrambled(shading: impl Fn(f32, f32) -> f32, x: f32, y: f32) -> f32 {
    const SKIN: f32 = 0.08;
    let moved = |Part { from, radii, to, turn_deg }: &Part| {
        let ((sin, cos), dx, dy) = (turn_deg.to_radians().sin_cos(), x - to[0], y - to[1]);
        let (along, across) = (dx * cos + dy * sin, dy * cos - dx * sin);
        let weight = smoothstep(1.1, 0.75, (along / radii[0]).hypot(across / radii[1]));
        weight * (shading((from[0] + along) / ASPECT, from[1] + across) - SKIN)
    };
    SKIN + PARTS.iter().map(moved).sum::<f32>()
}

/// 1 in the middle of a region, falling to 0 on its outline.
pub fn window(width: usize, height: usize) -> Field {
    over_box(width, height, |u, v| smoothstep(1.0, 0.68, (u * u + v * v).sqrt()))
}

/// `value` is given each pixel's place from -1 to 1 across and down.
fn over_box(width: usize, height: usize, value: impl Fn(f32, f32) -> f32) -> Field {
    let place = |pixel: usize, size: usize| (2 * pixel + 1) as f32 / size as f32 - 1.0;
    Field::from_fn(width, height, |x, y| value(place(x, width), place(y, height)))
}
