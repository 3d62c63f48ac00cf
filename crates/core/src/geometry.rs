//! Places in a picture, in picture pixels from its top left corner. Pixel `(0, 0)` has its centre at `(0.5, 0.5)`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ellipse {
    pub cx: f64,
    pub cy: f64,
    pub rx: f64,
    pub ry: f64,
    /// Radians, clockwise on screen.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub theta: f64,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

impl Ellipse {
    pub fn upright(cx: f64, cy: f64, rx: f64, ry: f64) -> Ellipse {
        Ellipse { cx, cy, rx, ry, theta: 0.0 }
    }

    pub fn centre(&self) -> Point {
        Point { x: self.cx, y: self.cy }
    }

    pub fn area(&self) -> f64 {
        std::f64::consts::PI * self.rx * self.ry
    }

    /// How far out a point lies: 0 at the centre and 1 on the outline.
    ///
    /// It is √((u / rx)² + (v / ry)²), where `u` and `v` are its distances from the centre along the ellipse's axes.
    pub fn reach(&self, point: Point) -> f64 {
        let (sin, cos) = self.theta.sin_cos();
        let dx = point.x - self.cx;
        let dy = point.y - self.cy;
        let u = dx * cos + dy * sin;
        let v = dy * cos - dx * sin;
        (u / self.rx).hypot(v / self.ry)
    }

    pub fn contains(&self, point: Point) -> bool {
        self.reach(point) <= 1.0
    }

    /// The point of the outline at an angle, in radians from the end of `rx`.
    pub fn on_outline(&self, angle: f64) -> Point {
        self.at(1.0, angle)
    }

    /// The point at an angle whose [`Ellipse::reach`] is `reach`.
    fn at(&self, reach: f64, angle: f64) -> Point {
        let (sin, cos) = self.theta.sin_cos();
        let u = self.rx * reach * angle.cos();
        let v = self.ry * reach * angle.sin();
        Point { x: self.cx + u * cos - v * sin, y: self.cy + u * sin + v * cos }
    }

    /// `count` points spread evenly over the inside, on a sunflower spiral.
    ///
    /// Point k lies at k golden angles, and at the reach √((k + ½) / count), so that each stands for an equal area.
    pub fn spread(&self, count: usize) -> impl Iterator<Item = Point> {
        let golden_angle = std::f64::consts::PI * (3.0 - 5f64.sqrt());
        (0..count).map(move |k| {
            let share_of_area = (k as f64 + 0.5) / count as f64;
            self.at(share_of_area.sqrt(), k as f64 * golden_angle)
        })
    }
}

/// Where someone saw a face.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "shape", rename_all = "lowercase")]
pub enum Mark {
    Point(Point),
    Ellipse(Ellipse),
}

impl Mark {
    pub fn centre(&self) -> Point {
        match self {
            Mark::Point(point) => *point,
            Mark::Ellipse(ellipse) => ellipse.centre(),
        }
    }
}
