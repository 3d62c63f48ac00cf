//! Smiles and parted lips, made by moving the mesh. Lengths are in face units.

use super::landmarks::{LEFT_MOUTH_CORNER, LIP_LINE, Landmarks, RIGHT_MOUTH_CORNER};
use super::view::FaceView;
use crate::field::{lerp, smoothstep};
use crate::vector::Vec3;

/// How far a full smile draws each corner of the mouth out.
const SMILE_OUTWARD: f32 = 0.09;
/// How far a full smile draws each corner of the mouth up.
const SMILE_UPWARD: f32 = 0.13;
/// How far the jaw drops at a full gape.
const JAW_DROP: f32 = 0.22;
/// The share of light that is lost between parted lips.
const MOUTH_DARKNESS: f32 = 0.85;
/// Keeps odd landmarks from causing a division by zero.
const MIN_MOUTH_WIDTH: f32 = 0.2;

/// A view's smile and gape, on one head's mouth.
pub struct Expression {
    smile: f32,
    gape: f32,
    left_corner_x: f32,
    right_corner_x: f32,
    lips_y: f32,
}

impl Expression {
    pub fn new(view: &FaceView, landmarks: &Landmarks) -> Expression {
        Expression {
            smile: view.smile,
            gape: view.gape,
            left_corner_x: landmarks[LEFT_MOUTH_CORNER].x,
            right_corner_x: landmarks[RIGHT_MOUTH_CORNER].x,
            lips_y: landmarks[LIP_LINE].y,
        }
    }

    /// Where a vertex goes as the corners of the mouth are drawn up and out, and the jaw is lowered.
    #[inline]
    pub fn moved(&self, vertex: Vec3) -> Vec3 {
        let across = self.across_mouth(vertex.x);
        let outward = across.abs();
        let below_lips = vertex.y - self.lips_y;

        // A smile pulls hardest just outside each corner, and fades over the cheek.
        let near_corner = smoothstep(0.0, 1.1, outward) * smoothstep(2.6, 1.1, outward);
        let near_lips = smoothstep(0.75, 0.0, below_lips.abs());
        let pull = self.smile * near_corner * near_lips;

        // Between the corners the lips part at once; beside them the cheek stretches gradually.
        let stretch = lerp(0.02, 0.45, smoothstep(0.5, 1.5, outward));
        let under_lips = smoothstep(-stretch, stretch, below_lips);
        let within_cheeks = smoothstep(3.2, 0.0, outward);
        let above_neck = smoothstep(1.4, 0.6, below_lips);
        let on_jaw = under_lips * within_cheeks * above_neck;

        Vec3 {
            x: vertex.x + SMILE_OUTWARD * pull * across.signum(),
            y: vertex.y - SMILE_UPWARD * pull + JAW_DROP * self.gape * on_jaw,
            z: vertex.z,
        }
    }

    /// The share of light that reaches a vertex, given where it was before it moved. It is 1 except between parted
    /// lips.
    #[inline]
    pub fn light_reaching(&self, vertex: Vec3) -> f32 {
        let parted = smoothstep(0.0, 0.5, self.gape);
        let between_lips = smoothstep(0.09, 0.04, (vertex.y - self.lips_y).abs());
        let between_corners = smoothstep(1.05, 0.6, self.across_mouth(vertex.x).abs());
        1.0 - MOUTH_DARKNESS * parted * between_lips * between_corners
    }

    /// From -1 at the left corner of the mouth to 1 at the right.
    #[inline]
    fn across_mouth(&self, x: f32) -> f32 {
        let width = (self.right_corner_x - self.left_corner_x).max(MIN_MOUTH_WIDTH);
        (2.0 * x - self.left_corner_x - self.right_corner_x) / width
    }
}
