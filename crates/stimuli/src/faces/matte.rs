//! Cuts a head from its backdrop, in a portrait that is aligned with the frame. A *matte* is the alpha that does so.

use super::frame;
use super::landmarks::{Landmarks, SKIN, SKULL};
use crate::field::{Field, lerp, smoothstep};
use crate::vector::Vec2;

/// The backdrop is read this far in from each side of the frame.
const MARGIN_PX: usize = 4;
/// Below this point, in face units, the frame's sides may be shoulders.
const BELOW_EARS: Vec2 = Vec2::new(0.0, 0.8);
/// A side of the backdrop is busy if its green changes by more than this from one row to the next, on average.
const BUSY_STEP: f32 = 0.006;
/// The blurs on the matte's edge, when it was found by colour and when it is only the skull's outline.
const FOUND_EDGE_SIGMA_PX: f32 = 1.0;
const OUTLINE_EDGE_SIGMA_PX: f32 = 2.0;

/// The skin, and whatever near it differs from a plain backdrop. On a busy backdrop, just the skull's outline.
pub fn matte(colour: &[Field; 3], landmarks: &Landmarks) -> Field {
    let [red, green, blue] = colour;
    let size = green.width;
    let backdrop = Backdrop::in_frame_of(size);
    if backdrop.is_busy(green) {
        let outline = landmarks.mask(&[SKULL, SKIN], size).map(|inside| inside.min(1.0));
        return outline.blurred(OUTLINE_EDGE_SIGMA_PX);
    }

    let skin = landmarks.mask(&[SKIN], size);
    let matte = Field::from_fn(size, size, |x, y| {
        let excess = |channel: &Field| channel[(x, y)] - backdrop.behind(channel, x, y);
        let unlike = unlike_backdrop(excess(red), excess(green), excess(blue));
        let near = near_head(frame::to_face_units(x, y, size));
        (unlike * near).max(skin[(x, y)])
    });
    matte.blurred(FOUND_EDGE_SIGMA_PX)
}

/// The two columns that are taken to show the backdrop, and how far down they do.
struct Backdrop {
    left: usize,
    right: usize,
    lowest_row: usize,
}

impl Backdrop {
    fn in_frame_of(size: usize) -> Backdrop {
        let lowest_row = frame::to_pixels(BELOW_EARS, size).y as usize;
        Backdrop { left: MARGIN_PX, right: size - 1 - MARGIN_PX, lowest_row }
    }

    /// Whether both sides are.
    fn is_busy(&self, channel: &Field) -> bool {
        [self.left, self.right].into_iter().all(|x| {
            let steps = (1..self.lowest_row).map(|y| (channel[(x, y)] - channel[(x, y - 1)]).abs());
            steps.sum::<f32>() > BUSY_STEP * self.lowest_row as f32
        })
    }

    /// What the backdrop would be at a pixel, by interpolation between the two sides.
    #[inline]
    fn behind(&self, channel: &Field, x: usize, y: usize) -> f32 {
        let y = y.min(self.lowest_row);
        lerp(channel[(self.left, y)], channel[(self.right, y)], x as f32 / channel.width as f32)
    }
}

/// From 0 for the backdrop's colour to 1 for one that is clearly not, given each channel less the backdrop's.
#[inline]
fn unlike_backdrop(red: f32, green: f32, blue: f32) -> f32 {
    // Lamps make a backdrop lighter in places, but do not change its hue. So these count less and more than darker
    // does.
    const LIGHTER_WEIGHT: f32 = 0.5;
    const HUE_WEIGHT: f32 = 1.5;
    const SAME_UP_TO: f32 = 0.1;
    const DIFFERENT_FROM: f32 = 0.22;

    let in_tone = (-green).max(LIGHTER_WEIGHT * green);
    let in_hue = HUE_WEIGHT * (red - blue).abs();
    smoothstep(SAME_UP_TO, DIFFERENT_FROM, in_tone + in_hue)
}

/// 1 over most of the frame. It fades to 0 just inside the sides and the bottom, which it meets sooner at the
/// shoulders.
#[inline]
fn near_head(place: Vec2) -> f32 {
    let within_sides = smoothstep(2.25, 2.05, place.x.abs());
    let beside_neck = (place.x.abs() - 1.0).max(0.0);
    let above_bottom = smoothstep(2.65, 2.45, place.y + 0.25 * beside_neck);
    within_sides * above_bottom
}

/// Replaces the backdrop with the nearest colours of the head, so that none of it shows at the head's edge.
pub fn with_backdrop_replaced(channel: &Field, alpha: &Field) -> Field {
    // Far from the head there is still some colour to take.
    const MIN_WEIGHT: f32 = 1e-4;
    const MIN_TOTAL_WEIGHT: f32 = 1e-6;

    // A normalised convolution, blur(weight · colour) / blur(weight), is the mean of the head's colours nearby.
    let weights = alpha.map(|alpha| alpha * alpha + MIN_WEIGHT);
    let sums = coarsely_blurred(&channel.times(&weights));
    let totals = coarsely_blurred(&weights);
    let nearby = sums.zip(&totals, |sum, total| (sum / (total + MIN_TOTAL_WEIGHT)).min(1.0));
    let nearby = nearby.resized(channel.width, channel.height);

    Field::from_fn(channel.width, channel.height, |x, y| {
        lerp(nearby[(x, y)], channel[(x, y)], alpha[(x, y)]).clamp(0.0, 1.0)
    })
}

/// A small, blurred copy. Resizing can undershoot at an edge, so negative values are cut off.
fn coarsely_blurred(field: &Field) -> Field {
    const COARSE_PX: usize = 32;
    const SIGMA_PX: f32 = 1.5;
    field.resized(COARSE_PX, COARSE_PX).map(|value| value.max(0.0)).blurred(SIGMA_PX)
}
