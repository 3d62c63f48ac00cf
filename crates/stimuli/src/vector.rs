//! Points in two and three dimensions, and rotations.

use serde::{Deserialize, Serialize};
use std::ops::{Add, Div, Mul, Sub};

/// Stored as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub struct Vec2 {
    pub x: f32,
    pub y: f32,
}

impl Vec2 {
    #[inline]
    pub const fn new(x: f32, y: f32) -> Vec2 {
        Vec2 { x, y }
    }

    #[inline]
    pub fn centre_of_pixel(x: usize, y: usize) -> Vec2 {
        // Casts go by way of `i32`, which converts to a float in one instruction.
        Vec2::new(x as i32 as f32 + 0.5, y as i32 as f32 + 0.5)
    }

    /// Of length 1, at this angle clockwise from the x axis.
    pub fn at_angle(radians: f32) -> Vec2 {
        let (sin, cos) = radians.sin_cos();
        Vec2::new(cos, sin)
    }

    #[inline]
    pub fn length(self) -> f32 {
        self.x.hypot(self.y)
    }

    #[inline]
    pub fn dot(self, other: Vec2) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The signed area of the parallelogram that the two span.
    #[inline]
    pub fn cross(self, other: Vec2) -> f32 {
        self.x * other.y - self.y * other.x
    }
}

impl From<[f32; 2]> for Vec2 {
    fn from([x, y]: [f32; 2]) -> Vec2 {
        Vec2 { x, y }
    }
}

impl From<Vec2> for [f32; 2] {
    fn from(point: Vec2) -> [f32; 2] {
        [point.x, point.y]
    }
}

impl Add for Vec2 {
    type Output = Vec2;

    #[inline]
    fn add(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Vec2;

    #[inline]
    fn sub(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vec2 {
    type Output = Vec2;

    #[inline]
    fn mul(self, factor: f32) -> Vec2 {
        Vec2::new(self.x * factor, self.y * factor)
    }
}

impl Div<f32> for Vec2 {
    type Output = Vec2;

    #[inline]
    fn div(self, divisor: f32) -> Vec2 {
        Vec2::new(self.x / divisor, self.y / divisor)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Vec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vec3 {
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Vec3 {
        Vec3 { x, y, z }
    }

    #[inline]
    pub fn xy(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    #[inline]
    pub fn dot(self, other: Vec3) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Vec3) -> Vec3 {
        Vec3 {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Scaled to length 1. The zero vector stays as it is.
    #[inline]
    pub fn normalised(self) -> Vec3 {
        const MIN_LENGTH: f32 = 1e-9;
        let length = self.dot(self).sqrt().max(MIN_LENGTH);
        Vec3::new(self.x / length, self.y / length, self.z / length)
    }
}

impl Add for Vec3 {
    type Output = Vec3;

    #[inline]
    fn add(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Vec3;

    #[inline]
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Vec3;

    #[inline]
    fn mul(self, factor: f32) -> Vec3 {
        Vec3::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// A rotation matrix. Each row gives one coordinate of a turned point.
#[derive(Clone, Copy)]
pub struct Rotation {
    x: Vec3,
    y: Vec3,
    z: Vec3,
}

impl Rotation {
    /// Pitch about x, then yaw about y, then roll about z.
    pub fn of_degrees(yaw: f32, pitch: f32, roll: f32) -> Rotation {
        let (sin_yaw, cos_yaw) = yaw.to_radians().sin_cos();
        let (sin_pitch, cos_pitch) = pitch.to_radians().sin_cos();
        let (sin_roll, cos_roll) = roll.to_radians().sin_cos();

        // The rows for pitch and yaw. Roll then mixes the first two.
        let x = Vec3::new(cos_yaw, sin_yaw * sin_pitch, sin_yaw * cos_pitch);
        let y = Vec3::new(0.0, cos_pitch, -sin_pitch);
        let z = Vec3::new(-sin_yaw, cos_yaw * sin_pitch, cos_yaw * cos_pitch);
        Rotation { x: x * cos_roll - y * sin_roll, y: x * sin_roll + y * cos_roll, z }
    }

    #[inline]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        Vec3::new(self.x.dot(point), self.y.dot(point), self.z.dot(point))
    }

    /// The transpose, which undoes a rotation.
    pub fn inverse(&self) -> Rotation {
        Rotation {
            x: Vec3::new(self.x.x, self.y.x, self.z.x),
            y: Vec3::new(self.x.y, self.y.y, self.z.y),
            z: Vec3::new(self.x.z, self.y.z, self.z.z),
        }
    }

    /// Where it takes `(0, 0, 1)`, which points at the viewer.
    pub fn turned_z_axis(&self) -> Vec3 {
        self.inverse().z
    }
}
