//! What is worked into a photograph: a face's light and shade, or the same parts out of order.
//!
//! Places `(u, v)` are in radii of a region, from its middle: across and down, each from -1 to 1.

use crate::faces::Face;
use crate::field::{Field, smoothstep};
use pareido_core::geometry::Point;

/// A region's width over its height.
pub const ASPECT: f32 = 0.77;
/// A blend's region against the face's own: its soft edge has to fit inside.
const MARGIN: f32 = 1.08;
/// The features lie this far below the middle of a face, in radii.
const DROP: f32 = 0.06;

/// The shading is the face's detail between two blurs, whose standard deviations are its height divided by these.
const FINE_DIVISOR: f32 = 90.0;
const COARSE_DIVISOR: f32 = 7.0;
/// The share of the shading that is kept at the head's outline, and the further share that is kept in its middle.
const OUTLINE_WEIGHT: f32 = 0.35;
const MIDDLE_WEIGHT: f32 = 0.65;

/// Which version of a face a picture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// The face itself.
    None,
    /// Its eyes, nose and mouth, each moved and turned.
    Scrambled,
    /// The face upside down.
    Inverted,
}

impl Control {
    /// As a manifest records it.
    pub fn name(self) -> &'static str {
        match self {
            Control::None => "none",
            Control::Scrambled => "scrambled",
            Control::Inverted => "inverted",
        }
    }
}

pub struct Motif {
    face: Face,
    /// How much lighter or darker each pixel of the face is than the skin around it.
    shading: Field,
}

impl Motif {
    pub fn of(face: Face) -> Motif {
        const MIN_TOTAL_WEIGHT: f32 = 1e-4;
        let tones = face.emphasised();

        // The local mean is blur(weight · tone) / blur(weight), with weights that keep out the hair and the backdrop.
        let coarse_sigma_px = face.height_px() / COARSE_DIVISOR;
        let on_skin = soft_region(&face, 0.75, 1.0);
        let sums = tones.times(&on_skin).blurred(coarse_sigma_px);
        let totals = on_skin.blurred(coarse_sigma_px);
        let local_mean = sums.zip(&totals, |sum, total| sum / total.max(MIN_TOTAL_WEIGHT));
        let detail = tones.blurred(face.height_px() / FINE_DIVISOR).minus(&local_mean);

        // The head's outline is faded, since only the features should show.
        let in_middle = soft_region(&face, 0.65, 0.95);
        let shading = detail.zip(&in_middle, |detail, in_middle| detail * (OUTLINE_WEIGHT + MIDDLE_WEIGHT * in_middle));
        Motif { face, shading }
    }

    /// The shading over a region's bounding box, with mean 0 and variance 1 under [`window`].
    pub fn shading(&self, control: Control, width: usize, height: usize) -> Field {
        let shading = self.face.in_region(&self.shading);
        let drawn = over_box(width, height, |u, v| {
            let u = MARGIN * u;
            let v = MARGIN * v;
            match control {
                Control::None => shading(u, v + DROP),
                Control::Inverted => shading(-u, DROP - v),
                Control::Scrambled => scrambled(&shading, u * ASPECT, v + DROP),
            }
        });
        drawn.standardised_under(&window(width, height))
    }

    /// The mask of the eyes and mouth, over a region's bounding box.
    pub fn features(&self, width: usize, height: usize) -> Field {
        let features = self.face.features();
        let feature_at = self.face.in_region(&features);
        over_box(width, height, |u, v| feature_at(MARGIN * u, MARGIN * v + DROP))
    }
}

/// Over the face's picture: 1 out to `inner` radii of its region, falling to 0 at `outer`.
fn soft_region(face: &Face, inner: f32, outer: f32) -> Field {
    Field::from_fn(face.alpha.width, face.alpha.height, |x, y| {
        let radii = face.region.reach(Point { x: x as f64 + 0.5, y: y as f64 + 0.5 });
        smoothstep(outer, inner, radii as f32)
    })
}

/// An oval piece of a face and where scrambling puts it. Each pair is `(x, y)`, in half-heights of the face.
struct FacePart {
    from: (f32, f32),
    radii: (f32, f32),
    to: (f32, f32),
    turn_deg: f32,
}

/// Both eyes, the nose and the mouth. No two end up level, so they make no other face.
const FACE_PARTS: [FacePart; 4] = [
    FacePart { from: (-0.34, -0.29), radii: (0.33, 0.27), to: (0.02, -0.5), turn_deg: 55.0 },
    FacePart { from: (0.34, -0.29), radii: (0.33, 0.27), to: (0.1, 0.56), turn_deg: -130.0 },
    FacePart { from: (0.0, 0.13), radii: (0.26, 0.25), to: (0.36, 0.0), turn_deg: 110.0 },
    FacePart { from: (0.0, 0.53), radii: (0.4, 0.2), to: (-0.3, 0.1), turn_deg: 80.0 },
];

/// The shading of bare skin, which fills in between the scrambled parts.
const SKIN_SHADING: f32 = 0.08;

/// The scrambled face's shading at `(x, y)`, in half-heights of the face from its middle.
fn scrambled(shading: impl Fn(f32, f32) -> f32, x: f32, y: f32) -> f32 {
    SKIN_SHADING + FACE_PARTS.iter().map(|part| part.added_at(&shading, x, y)).sum::<f32>()
}

impl FacePart {
    /// What the moved part adds to bare skin at `(x, y)`.
    #[inline]
    fn added_at(&self, shading: impl Fn(f32, f32) -> f32, x: f32, y: f32) -> f32 {
        let FacePart { from: (from_x, from_y), radii: (rx, ry), to: (to_x, to_y), turn_deg } = *self;

        // The offset from the part's new place, turned back.
        let (sin, cos) = turn_deg.to_radians().sin_cos();
        let along = (x - to_x) * cos + (y - to_y) * sin;
        let across = (y - to_y) * cos - (x - to_x) * sin;

        let inside_oval = smoothstep(1.1, 0.75, (along / rx).hypot(across / ry));
        let original = shading((from_x + along) / ASPECT, from_y + across);
        inside_oval * (original - SKIN_SHADING)
    }
}

/// Over a region's bounding box: 1 in the middle, falling to 0 on the region's outline.
pub fn window(width: usize, height: usize) -> Field {
    const FULL_UP_TO_RADII: f32 = 0.68;
    over_box(width, height, |u, v| smoothstep(1.0, FULL_UP_TO_RADII, (u * u + v * v).sqrt()))
}

/// `value` is given the `(u, v)` of each pixel's centre.
fn over_box(width: usize, height: usize, value: impl Fn(f32, f32) -> f32) -> Field {
    let in_radii = |pixel: usize, size: usize| (2 * pixel + 1) as f32 / size as f32 - 1.0;
    Field::from_fn(width, height, |x, y| value(in_radii(x, width), in_radii(y, height)))
}
