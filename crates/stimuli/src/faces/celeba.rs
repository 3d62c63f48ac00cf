//! Portraits in the layout of CelebAMask-HQ, which has a mask for each part of a face and no landmarks.

use super::alignment::Alignment;
use super::head::Head;
use super::landmarks::{Landmarks, MOUTH};
use super::model::FaceModel;
use super::portrait::aligned;
use crate::field::Field;
use crate::vector::Vec2;
use crate::{Error, picture};
use std::path::{Path, PathBuf};

/// The data set's two folders.
pub const PICTURES: &str = "CelebA-HQ-img";
pub const MASKS: &str = "CelebAMask-HQ-mask-anno";
const PORTRAITS_PER_SUBFOLDER: u32 = 2000;
const MASK_PX: usize = 512;

// The parts that make up each feature, as the masks' file names give them. Right and left are the sitter's.
const RIGHT_EYE_PARTS: &[&str] = &["r_eye"];
const LEFT_EYE_PARTS: &[&str] = &["l_eye"];
const MOUTH_PARTS: &[&str] = &["u_lip", "l_lip", "mouth"];

/// Whether a portrait has a mask of each eye and of some part of the mouth.
pub fn has_masks(root: &Path, portrait: &Path) -> bool {
    let features = [RIGHT_EYE_PARTS, LEFT_EYE_PARTS, MOUTH_PARTS];
    features.iter().all(|parts| parts.iter().any(|part| mask_file(root, portrait, part).is_some()))
}

/// Aligned by the masks of its eyes, with the average face's landmarks stretched to meet its mouth.
pub fn head(root: &Path, path: &Path) -> Result<Head, Error> {
    let portrait = picture::read(path)?;
    let right_eye = feature_mask(root, path, RIGHT_EYE_PARTS)?;
    let left_eye = feature_mask(root, path, LEFT_EYE_PARTS)?;
    let mouth = feature_mask(root, path, MOUTH_PARTS)?;

    // The eyes are told apart by where they are, whichever way round the masks are named.
    let mut pupils = [centroid(&right_eye), centroid(&left_eye)];
    pupils.sort_by(|a, b| a.x.total_cmp(&b.x));
    let [on_left, on_right] = pupils;
    let in_masks = Alignment::of_pupils(on_left, on_right);

    let landmarks = average_landmarks_with_mouth_at(in_masks.to_face_units(centroid(&mouth)));
    if !landmarks.are_plausible() {
        return Err(Error::unusable(path, "has masks that do not lie as a face's do; move the picture away"));
    }

    let in_portrait = in_masks.scaled(portrait.width() as f32 / MASK_PX as f32);
    let mut head = Head::of_portrait(picture::stem(path), &portrait, in_portrait, landmarks);
    head.texture.eyes = aligned(&right_eye.zip(&left_eye, f32::max), in_masks);
    head.texture.mouth = aligned(&mouth, in_masks);
    Ok(head)
}

/// Below the eyes, the average face is sheared and stretched until its mouth is at the place given.
fn average_landmarks_with_mouth_at(mouth: Vec2) -> Landmarks {
    let average = FaceModel::built_in().landmarks();
    let average_mouth_y = average.mean_of(MOUTH).y;
    average.map(|point| {
        if point.y > 0.0 {
            Vec2::new(point.x + mouth.x * point.y / average_mouth_y, point.y * mouth.y / average_mouth_y)
        } else {
            point
        }
    })
}

/// The union of the masks of those parts that the portrait has.
fn feature_mask(root: &Path, portrait: &Path, parts: &[&str]) -> Result<Field, Error> {
    let mut union = Field::filled(MASK_PX, MASK_PX, 0.0);
    for part in parts {
        if let Some(file) = mask_file(root, portrait, part) {
            let mask = picture::resized(&picture::read(&file)?, MASK_PX as u32, MASK_PX as u32);
            union = union.zip(&Field::luminance(&mask), f32::max);
        }
    }
    Ok(union)
}

/// `None` for a part that does not show, which has no file.
fn mask_file(root: &Path, portrait: &Path, part: &str) -> Option<PathBuf> {
    let number: u32 = picture::stem(portrait).parse().ok()?;
    let subfolder = number / PORTRAITS_PER_SUBFOLDER;
    let file = root.join(format!("{MASKS}/{subfolder}/{number:05}_{part}.png"));
    file.is_file().then_some(file)
}

/// A mask's centre of mass, in pixels.
pub fn centroid(mask: &Field) -> Vec2 {
    let x = Field::from_fn(mask.width, mask.height, |x, _| x as f32 + 0.5).mean_under(mask);
    let y = Field::from_fn(mask.width, mask.height, |_, y| y as f32 + 0.5).mean_under(mask);
    Vec2::new(x, y)
}
