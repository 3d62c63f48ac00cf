//! How a head is shown: its pose, its expression and the light on it.

use pareido_core::seed::Rng;
use rand::RngExt;

/// A distant lamp, placed relative to the viewer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Light {
    /// Positive is from the picture's right; 90 is from the side.
    pub azimuth_deg: f32,
    /// Positive is from above.
    pub elevation_deg: f32,
    /// 0 keeps the portrait's own flat light; at 1 the lamp is the only light, and shadows are black.
    pub strength: f32,
}

/// The default is the portrait as it was taken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FaceView {
    /// Positive looks to the picture's right. The relief holds to about 60.
    pub yaw_deg: f32,
    /// Positive looks up.
    pub pitch_deg: f32,
    /// Positive is clockwise.
    pub roll_deg: f32,
    /// From -1, a frown, to 1, a broad smile.
    pub smile: f32,
    /// From 0, lips closed, to 1, wide apart.
    pub gape: f32,
    pub light: Light,
}

impl FaceView {
    /// The range that forms use, in which both eyes and the mouth always show.
    pub fn mild(rng: &mut Rng) -> FaceView {
        FaceView {
            yaw_deg: rng.random_range(-16.0..16.0),
            pitch_deg: rng.random_range(-7.0..7.0),
            roll_deg: rng.random_range(-10.0..10.0),
            smile: rng.random_range(-0.1..0.6),
            gape: rng.random_range(0.0..0.2),
            light: Light {
                azimuth_deg: rng.random_range(-35.0..35.0),
                elevation_deg: rng.random_range(10.0..40.0),
                strength: rng.random_range(0.35..0.65),
            },
        }
    }
}
