//! The 189 points of WebMorph's FRL template, and its `.tem` files.

use super::pixel;
use crate::Error;
use crate::field::Field;
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const COUNT: usize = 189;
pub const PUPILS: [usize; 2] = [0, 1];
pub const EYES: [&[usize]; 2] = [&[18, 19, 20, 21, 22, 30, 29, 28], &[23, 24, 25, 26, 27, 33, 32, 31]];
/// The outline of both lips.
pub const MOUTH: &[usize] = &[87, 88, 89, 90, 91, 92, 93, 108, 107, 106, 105, 104];
pub const MOUTH_CORNERS: [usize; 2] = [87, 93];
pub const LIP_LINE: usize = 96;
pub const CHIN: usize = 129;
/// Round the jaw and over the hair, without the ears.
pub const SKULL: &[usize] =
    &[109, 110, 111, 125, 126, 127, 128, 129, 130, 131, 132, 133, 114, 113, 112, 154, 153, 152, 151, 150, 149, 148];
/// The jaw, the hairline and the neck: what is skin in anyone.
pub const SKIN: &[usize] = &[
    109, 111, 125, 126, 145, 183, 184, 157, 132, 133, 114, 112, 144, 143, 142, 141, 140, 139, 138, 137, 136, 135, 134,
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmarks(pub Vec<[f32; 2]>);

impl Landmarks {
    /// In pixels of the portrait.
    pub fn read(path: &Path) -> Result<Landmarks, Error> {
        Landmarks::parse(&encoding_rs::UTF_8.decode(&pareido_files::read(path, 1)?).0).map_err(|problem| {
            Error::unusable(
                path,
                format!("{problem}; delineate the portrait with WebMorph's {COUNT}-point FRL template"),
            )
        })
    }

    pub fn parse(text: &str) -> Result<Landmarks, String> {
        let mut lines =
            (1..).zip(text.lines().flat_map(|line| line.split('\r'))).filter(|(_, line)| !line.trim().is_empty());
        match lines.next().map(|(_, line)| line.trim().parse::<usize>()) {
            Some(Ok(COUNT)) => (),
            Some(Ok(count)) => return Err(format!("has {count} points")),
            _ => return Err("does not start with the number of points".into()),
        }
        let point = |(number, line): (usize, &str)| {
            let values = line.split_whitespace().map(|word| word.parse::<f32>().ok().filter(|value| value.abs() < 1e5));
            let point = values.collect::<Option<Vec<f32>>>().and_then(|values| values.try_into().ok());
            point.ok_or_else(|| format!("has no x and y on line {number}"))
        };
        let points: Vec<[f32; 2]> = lines.take(COUNT).map(point).collect::<Result<_, _>>()?;
        if points.len() < COUNT { Err(format!("ends after {} points", points.len())) } else { Ok(Landmarks(points)) }
    }

    /// Whether points in face units lie as a face's do.
    pub fn are_plausible(&self) -> bool {
        self.0.len() == COUNT
            && self.0.iter().flatten().all(|value| value.abs() < 6.0)
            && (0.5..self.0[CHIN][1]).contains(&self.0[LIP_LINE][1])
    }

    pub fn mean_of(&self, points: &[usize]) -> [f32; 2] {
        [0, 1].map(|axis| points.iter().map(|&point| self.0[point][axis]).sum::<f32>() / points.len() as f32)
    }

    /// A field over the frame that is 1 inside the outlines, with smooth edges.
    pub fn filled(&self, outlines: &[&[usize]], size: usize) -> Field {
        const SUBROWS: usize = 4;
        let mut field = Field::filled(size, size, 0.0);
        let mut crossings = Vec::new();
        for outline in outlines {
            let corners: Vec<[f32; 2]> = outline.iter().map(|&point| pixel(self.0[point], size)).collect();
            for subrow in 0..size * SUBROWS {
                let y = (subrow as f32 + 0.5) / SUBROWS as f32;
                let edges =
                    corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(a, b)| (a[1] < y) != (b[1] < y));
                crossings.clear();
                crossings.extend(edges.map(|(a, b)| a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1])));
                crossings.sort_by(f32::total_cmp);
                for &[from, to] in crossings.as_chunks().0 {
                    for x in from as usize..(to.ceil() as usize).min(size) {
                        field[(x, subrow / SUBROWS)] += (to.min(x as f32 + 1.0) - from.max(x as f32)) / SUBROWS as f32;
                    }
                }
            }
        }
        field
    }
}

/// The shift, turn and scale between face units and a portrait's pixels.
#[derive(Clone, Copy)]
pub struct Alignment {
    pub origin: [f32; 2],
    /// From one pupil to the other.
    pub unit: [f32; 2],
}

impl Alignment {
    pub fn of_pupils(left: [f32; 2], right: [f32; 2]) -> Alignment {
        Alignment {
            origin: [0, 1].map(|axis| (left[axis] + right[axis]) / 2.0),
            unit: [0, 1].map(|axis| right[axis] - left[axis]),
        }
    }

    pub fn px_per_unit(&self) -> f32 {
        self.unit[0].hypot(self.unit[1])
    }

    pub fn scaled(self, by: f32) -> Alignment {
        Alignment { origin: self.origin.map(|value| value * by), unit: self.unit.map(|value| value * by) }
    }

    pub fn to_pixels(self, [x, y]: [f32; 2]) -> [f32; 2] {
        [self.origin[0] + x * self.unit[0] - y * self.unit[1], self.origin[1] + x * self.unit[1] + y * self.unit[0]]
    }

    pub fn to_units(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let ([dx, dy], [cos, sin]) = ([x - self.origin[0], y - self.origin[1]], self.unit);
        [dx * cos + dy * sin, dy * cos - dx * sin].map(|value| value / (cos * cos + sin * sin))
    }
}
