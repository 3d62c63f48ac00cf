//! Where something lies in a picture, how large it is, and how it is turned or slanted.

use crate::vector::Vec2;

/// A thing's own coordinates. Its point `(u, v)` is at `origin + u·across + v·down` in the picture.
#[derive(Clone, Copy)]
pub struct Axes {
    pub origin: Vec2,
    pub across: Vec2,
    pub down: Vec2,
}

impl Axes {
    pub fn upright(origin: Vec2, unit_px: f32) -> Axes {
        Axes { origin, across: Vec2::new(unit_px, 0.0), down: Vec2::new(0.0, unit_px) }
    }

    #[inline]
    pub fn to_picture(self, point: Vec2) -> Vec2 {
        self.origin + self.across * point.x + self.down * point.y
    }

    /// Axes whose [`Axes::to_picture`] undoes these ones'.
    pub fn inverse(self) -> Axes {
        let area = self.across.cross(self.down);
        let across = Vec2::new(self.down.y, -self.across.y) / area;
        let down = Vec2::new(-self.down.x, self.across.x) / area;
        Axes { origin: across * -self.origin.x - down * self.origin.y, across, down }
    }

    /// With the origin at this point of their own.
    pub fn at(self, u: f32, v: f32) -> Axes {
        Axes { origin: self.to_picture(Vec2::new(u, v)), ..self }
    }

    /// A negative factor mirrors.
    pub fn stretched(self, across: f32, down: f32) -> Axes {
        Axes { across: self.across * across, down: self.down * down, ..self }
    }

    pub fn scaled(self, factor: f32) -> Axes {
        self.stretched(factor, factor)
    }

    pub fn turned(self, radians: f32) -> Axes {
        let (sin, cos) = radians.sin_cos();
        Axes { across: self.across * cos + self.down * sin, down: self.down * cos - self.across * sin, ..self }
    }

    /// As a surface looks from one side and above: its upright lines stay upright, and its level ones slope.
    pub fn sloped(self, slope: f32) -> Axes {
        Axes { across: self.across + self.down * slope, ..self }
    }

    /// The lengths of the two units, in pixels.
    pub fn units_px(self) -> Vec2 {
        Vec2::new(self.across.length(), self.down.length())
    }
}
