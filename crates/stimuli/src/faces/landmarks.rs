//! The 189 points of WebMorph's FRL template, and its `.tem` files. Left and right are the picture's.

use super::frame;
use crate::Error;
use crate::field::Field;
use crate::vector::Vec2;
use serde::{Deserialize, Serialize};
use std::ops::Index;
use std::path::Path;

pub const COUNT: usize = 189;

pub const LEFT_PUPIL: usize = 0;
pub const RIGHT_PUPIL: usize = 1;
/// The outline of each eye.
pub const EYES: [&[usize]; 2] = [&[18, 19, 20, 21, 22, 30, 29, 28], &[23, 24, 25, 26, 27, 33, 32, 31]];
/// Either side of the top of the nose.
pub const NOSE_BRIDGE: &[usize] = &[50, 56];
pub const NOSE_BASE: usize = 55;
/// The outline of both lips.
pub const MOUTH: &[usize] = &[87, 88, 89, 90, 91, 92, 93, 108, 107, 106, 105, 104];
pub const LEFT_MOUTH_CORNER: usize = 87;
pub const RIGHT_MOUTH_CORNER: usize = 93;
/// The middle of the line between the lips.
pub const LIP_LINE: usize = 96;
pub const CHIN: usize = 129;
/// Round the jaw and over the hair, without the ears.
pub const SKULL: &[usize] =
    &[109, 110, 111, 125, 126, 127, 128, 129, 130, 131, 132, 133, 114, 113, 112, 154, 153, 152, 151, 150, 149, 148];
/// The jaw, the hairline and the neck: what is skin in anyone.
pub const SKIN: &[usize] = &[
    109, 111, 125, 126, 145, 183, 184, 157, 132, 133, 114, 112, 144, 143, 142, 141, 140, 139, 138, 137, 136, 135, 134,
];

const MAX_FILE_MB: u64 = 1;
const MAX_COORDINATE_PX: f32 = 1e5;
/// No point of a head is this far from between its eyes, in face units.
const MAX_COORDINATE: f32 = 6.0;
/// The lips are at least this far below the eyes, in face units.
const HIGHEST_LIPS: f32 = 0.5;
/// A mask is filled at this many heights in each row of pixels, for smooth edges.
const SCANLINES_PER_ROW: usize = 4;

/// The points in the template's order. They are in face units, except when just read from a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Landmarks(pub Vec<Vec2>);

impl Landmarks {
    /// In pixels of the portrait.
    pub fn read(path: &Path) -> Result<Landmarks, Error> {
        let bytes = pareido_files::read(path, MAX_FILE_MB)?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        Landmarks::parse(&text).map_err(|problem| {
            let remedy = format!("delineate the portrait with WebMorph's {COUNT}-point FRL template");
            Error::unusable(path, format!("{problem}; {remedy}"))
        })
    }

    /// A `.tem` file gives the number of points, then each point on a line of its own. What follows is not needed.
    pub fn parse(text: &str) -> Result<Landmarks, String> {
        // A line may also end in a carriage return alone.
        let lines = text.lines().flat_map(|line| line.split('\r'));
        let mut numbered_lines = (1usize..).zip(lines).filter(|(_, line)| !line.trim().is_empty());

        let count = numbered_lines.next().and_then(|(_, line)| line.trim().parse::<usize>().ok());
        let count = count.ok_or("does not start with the number of points")?;
        if count != COUNT {
            return Err(format!("has {count} points"));
        }

        let mut points = Vec::with_capacity(COUNT);
        for (number, line) in numbered_lines.take(COUNT) {
            points.push(parse_point(line).ok_or_else(|| format!("has no x and y on line {number}"))?);
        }
        if points.len() < COUNT {
            return Err(format!("ends after {} points", points.len()));
        }
        Ok(Landmarks(points))
    }

    /// From the x and y of each point in turn.
    pub fn from_coordinates(coordinates: &[f32]) -> Landmarks {
        let (pairs, _) = coordinates.as_chunks::<2>();
        Landmarks(pairs.iter().map(|&pair| pair.into()).collect())
    }

    /// The x and y of each point in turn.
    pub fn to_coordinates(&self) -> Vec<f32> {
        self.0.iter().flat_map(|point| [point.x, point.y]).collect()
    }

    pub fn map(&self, change: impl Fn(Vec2) -> Vec2) -> Landmarks {
        Landmarks(self.0.iter().map(|&point| change(point)).collect())
    }

    /// Whether points in face units lie as a face's do.
    pub fn are_plausible(&self) -> bool {
        let is_near = |point: &Vec2| point.x.abs() < MAX_COORDINATE && point.y.abs() < MAX_COORDINATE;
        self.0.len() == COUNT && self.0.iter().all(is_near) && (HIGHEST_LIPS..self[CHIN].y).contains(&self[LIP_LINE].y)
    }

    pub fn mean_of(&self, points: &[usize]) -> Vec2 {
        let sum_x = points.iter().map(|&point| self[point].x).sum();
        let sum_y = points.iter().map(|&point| self[point].y).sum();
        Vec2::new(sum_x, sum_y) / points.len() as f32
    }

    /// A field over the frame that is 1 inside an outline, with smooth edges. Where outlines overlap, they add.
    pub fn mask(&self, outlines: &[&[usize]], size: usize) -> Field {
        let mut mask = Field::filled(size, size, 0.0);
        for outline in outlines {
            let corners: Vec<Vec2> = outline.iter().map(|&point| frame::to_pixels(self[point], size)).collect();
            add_polygon(&mut mask, &corners);
        }
        mask
    }
}

impl Index<usize> for Landmarks {
    type Output = Vec2;

    fn index(&self, point: usize) -> &Vec2 {
        &self.0[point]
    }
}

/// `None` unless the line holds just two numbers.
fn parse_point(line: &str) -> Option<Vec2> {
    let coordinate = |word: &str| word.parse::<f32>().ok().filter(|value| value.abs() < MAX_COORDINATE_PX);
    let words: Vec<&str> = line.split_whitespace().collect();
    let [x, y] = words[..] else { return None };
    Some(Vec2::new(coordinate(x)?, coordinate(y)?))
}

/// Adds to each pixel the share of it that a polygon covers. Along a scanline, the inside runs from the first edge
/// crossed to the second, from the third to the fourth, and so on.
fn add_polygon(mask: &mut Field, corners: &[Vec2]) {
    let mut crossings = Vec::new();
    for scanline in 0..mask.height * SCANLINES_PER_ROW {
        let y = (scanline as f32 + 0.5) / SCANLINES_PER_ROW as f32;

        crossings.clear();
        let next_corners = corners.iter().cycle().skip(1);
        for (from, to) in corners.iter().zip(next_corners) {
            if (from.y < y) != (to.y < y) {
                crossings.push(from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y));
            }
        }
        crossings.sort_by(f32::total_cmp);

        let (spans, _) = crossings.as_chunks();
        for &[left, right] in spans {
            for x in left as usize..(right.ceil() as usize).min(mask.width) {
                let covered = right.min(x as f32 + 1.0) - left.max(x as f32);
                mask[(x, scanline / SCANLINES_PER_ROW)] += covered / SCANLINES_PER_ROW as f32;
            }
        }
    }
}
