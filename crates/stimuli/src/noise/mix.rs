//! Plants a patch in noise without a seam.

use crate::field::{Field, for_each_within, smoothstep};
use pareido_core::geometry::Ellipse;

/// A planted patch has full weight out to this many radii of its ellipse.
const FEATHER_INNER: f32 = 0.8;
/// A planted patch has no weight beyond this many radii.
pub(crate) const FEATHER_OUTER: f32 = 1.2;

/// Mixes a patch of unit variance into noise as `(w·patch + (1−w)·noise) / √(w² + (1−w)²)`, which keeps the variance.
///
/// `w` is `power` times an ellipse with a soft edge. `patch` is asked for its value at `(u, v)`, measured along the
/// ellipse's own axes from its centre, in radii: it spans -1 to 1 across the ellipse and turns with it.
pub(crate) fn mix(noise: &mut Field, region: &Ellipse, power: f32, patch: impl Fn(f32, f32) -> f32) {
    for_each_within(region, FEATHER_OUTER, (noise.width, noise.height), |x, y, u, v| {
        let radii_from_centre = (u * u + v * v).sqrt();
        let patch_weight = power * smoothstep(FEATHER_OUTER, FEATHER_INNER, radii_from_centre);
        let noise_weight = 1.0 - patch_weight;
        let sd_of_sum = (patch_weight * patch_weight + noise_weight * noise_weight).sqrt();
        let value = &mut noise[(x, y)];
        *value = (patch_weight * patch(u, v) + noise_weight * *value) / sd_of_sum;
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::geometry::Point;

    #[test]
    fn mixing_replaces_the_centre_and_leaves_the_outside() {
        const UNTOUCHED: f32 = -1.0;
        let region = Ellipse { cx: 8.5, cy: 30.5, rx: 10.0, ry: 20.0, theta: 0.7 };
        let mut field = Field::filled(60, 60, UNTOUCHED);
        mix(&mut field, &region, 1.0, |u, v| 2.0 + u + v);

        assert_eq!(field[(8, 30)], 2.0);
        for (index, &value) in field.values.iter().enumerate() {
            let (x, y) = field.pixel_of(index);
            let reach = region.reach(Point { x: x as f64 + 0.5, y: y as f64 + 0.5 });
            if reach >= 1.201 {
                assert_eq!(value, UNTOUCHED);
            } else if reach <= 1.15 {
                assert_ne!(value, UNTOUCHED);
            }
        }
    }
}
