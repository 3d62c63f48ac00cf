//! A user's folder of portraits, in any of three layouts.

use super::alignment::Alignment;
use super::celeba;
use super::head::Head;
use super::landmarks::{LEFT_PUPIL, Landmarks, MOUTH, RIGHT_PUPIL};
use super::locate::{find_face, searchable};
use super::model::FaceModel;
use crate::field::Field;
use crate::{Error, picture};
use std::path::{Path, PathBuf};

/// The face in plain portraits is looked for in the sum of up to this many.
const PORTRAITS_SAMPLED: usize = 16;
/// Below this correlation with the mean face, plain pictures are taken not to be aligned portraits.
const MIN_CORRELATION: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortraitLayout {
    /// A `.tem` file of landmarks beside each portrait.
    WebMorph,
    /// CelebAMask-HQ's two folders. Portraits that lack a mask of either eye or of the mouth are passed over.
    CelebAMask,
    /// Portraits alone, all with the face in the same place.
    Plain,
}

/// What tells where the face is in each portrait.
#[derive(Clone, Copy)]
enum AlignedBy {
    LandmarkFiles,
    Masks,
    /// A search near the place that the portraits share, which is given for a picture one pixel wide.
    SearchNear(Alignment),
}

/// Whether the portrait at `index`, in order of name, is among every `every`th: with 5, those at 4, 9, 14 and so on.
pub fn is_held_out(index: usize, every: usize) -> bool {
    (index + 1).is_multiple_of(every)
}

/// Portraits are numbered from 0 in order of name.
#[derive(Clone)]
pub struct FaceFolder {
    path: PathBuf,
    portraits: Vec<PathBuf>,
    aligned_by: AlignedBy,
}

impl FaceFolder {
    /// Portraits are listed now, and each is read when its head is asked for.
    pub fn open(path: &Path) -> Result<FaceFolder, Error> {
        let (folder, skipped) = FaceFolder::open_skipping(path)?;
        // A CelebAMask portrait has no mask of a part that is hidden, so one that lacks a mask is no mistake.
        match skipped.into_iter().next() {
            Some(reason) if folder.layout() != PortraitLayout::CelebAMask => Err(reason),
            _ => Ok(folder),
        }
    }

    /// As [`FaceFolder::open`], but portraits that lack their masks or landmarks are left out, each with the reason.
    pub fn open_skipping(path: &Path) -> Result<(FaceFolder, Vec<Error>), Error> {
        let celeba_pictures = path.join(celeba::PICTURES);
        let is_celeba = celeba_pictures.is_dir();
        let mut portraits = picture::list(if is_celeba { &celeba_pictures } else { path })?;
        let has_landmarks = |portrait: &Path| landmark_file(portrait).is_file();

        let mut skipped = Vec::new();
        let aligned_by = if is_celeba && path.join(celeba::MASKS).is_dir() {
            for portrait in portraits.extract_if(.., |portrait| !celeba::has_masks(path, portrait)) {
                skipped.push(Error::unusable(&portrait, "lacks the mask of an eye or of the mouth"));
            }
            if portraits.is_empty() {
                let problem = "has no portrait with masks of both eyes and the mouth";
                return Err(Error::unusable(path, format!("{problem}; unpack all of {}", celeba::MASKS)));
            }
            AlignedBy::Masks
        } else if portraits.iter().any(|portrait| has_landmarks(portrait)) {
            let problem = "has no .tem file, though other portraits beside it do; add one, or move the picture away";
            for portrait in portraits.extract_if(.., |portrait| !has_landmarks(portrait)) {
                skipped.push(Error::unusable(&portrait, problem));
            }
            AlignedBy::LandmarkFiles
        } else {
            AlignedBy::SearchNear(shared_alignment(path, &portraits)?)
        };
        Ok((FaceFolder { path: path.into(), portraits, aligned_by }, skipped))
    }

    /// Only the portraits whose index passes the test.
    pub fn keeping(self, keep: impl Fn(usize) -> bool) -> FaceFolder {
        let kept = self.portraits.into_iter().enumerate().filter(|&(index, _)| keep(index));
        FaceFolder { portraits: kept.map(|(_, portrait)| portrait).collect(), ..self }
    }

    pub fn count(&self) -> usize {
        self.portraits.len()
    }

    pub fn layout(&self) -> PortraitLayout {
        match self.aligned_by {
            AlignedBy::LandmarkFiles => PortraitLayout::WebMorph,
            AlignedBy::Masks => PortraitLayout::CelebAMask,
            AlignedBy::SearchNear(_) => PortraitLayout::Plain,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The last part of the folder's path.
    pub fn name(&self) -> String {
        crate::names::folder_name(&self.path)
    }

    /// The file of one portrait.
    pub fn path_of(&self, index: usize) -> &Path {
        &self.portraits[index]
    }

    /// Reads one portrait.
    pub fn head(&self, index: usize) -> Result<Head, Error> {
        let portrait = self.path_of(index);
        match self.aligned_by {
            AlignedBy::LandmarkFiles => landmarked_head(portrait),
            AlignedBy::Masks => celeba::head(&self.path, portrait),
            AlignedBy::SearchNear(shared) => plain_head(portrait, shared),
        }
    }

    /// Reads one portrait's `.tem` file, in face units.
    pub(super) fn landmarks(&self, index: usize) -> Result<Landmarks, Error> {
        let (_, landmarks) = read_aligned_landmarks(&landmark_file(self.path_of(index)))?;
        Ok(landmarks)
    }
}

fn landmark_file(portrait: &Path) -> PathBuf {
    let upper_case = portrait.with_extension("TEM");
    if upper_case.is_file() { upper_case } else { portrait.with_extension("tem") }
}

/// Where a `.tem` file puts the face in its portrait, and its points in face units.
fn read_aligned_landmarks(file: &Path) -> Result<(Alignment, Landmarks), Error> {
    let in_pixels = Landmarks::read(file)?;
    let alignment = Alignment::of_pupils(in_pixels[LEFT_PUPIL], in_pixels[RIGHT_PUPIL]);
    let landmarks = in_pixels.map(|point| alignment.to_face_units(point));
    if !landmarks.are_plausible() {
        return Err(Error::unusable(file, "has points that do not lie as a frontal face's do; check it in WebMorph"));
    }
    Ok((alignment, landmarks))
}

fn landmarked_head(path: &Path) -> Result<Head, Error> {
    let portrait = picture::read(path)?;
    let file = landmark_file(path);
    let (alignment, landmarks) = read_aligned_landmarks(&file)?;

    let mouth = alignment.to_pixels(landmarks.mean_of(MOUTH));
    let is_inside = |place: f32, side: u32| (0.0..side as f32).contains(&place);
    if !is_inside(mouth.x, portrait.width()) || !is_inside(mouth.y, portrait.height()) {
        return Err(Error::unusable(&file, "has points outside its portrait; resize the two together"));
    }
    Ok(Head::of_portrait(picture::stem(path), &portrait, alignment, landmarks))
}

/// With the average face's landmarks, at the best match near the place that the folder's portraits share.
fn plain_head(path: &Path, shared: Alignment) -> Result<Head, Error> {
    let portrait = picture::read(path)?;
    let found = searchable(&portrait).and_then(|small| find_face(&small, Some(shared)));
    let alignment = found.map_or(shared, |found| found.alignment).scaled(portrait.width() as f32);
    let landmarks = FaceModel::built_in().landmarks().clone();
    Ok(Head::of_portrait(picture::stem(path), &portrait, alignment, landmarks))
}

/// Where plain portraits have their faces. Their sum looks like a face only if they all have it in one place.
fn shared_alignment(folder: &Path, portraits: &[PathBuf]) -> Result<Alignment, Error> {
    let found = sum_of_sample(portraits).and_then(|sum| find_face(&sum, None));
    match found {
        Some(found) if found.correlation >= MIN_CORRELATION => Ok(found.alignment),
        _ => {
            let problem = "does not seem to hold frontal portraits with the face in the same place in each";
            Err(Error::unusable(folder, format!("{problem}; align them, or add WebMorph .tem files")))
        }
    }
}

/// Small grey copies of evenly spaced portraits, added up at the size of the first.
fn sum_of_sample(portraits: &[PathBuf]) -> Option<Field> {
    let mut sum: Option<Field> = None;
    for path in portraits.iter().step_by(portraits.len().div_ceil(PORTRAITS_SAMPLED)) {
        // A damaged portrait is reported when its head is asked for.
        let Ok(portrait) = picture::read(path) else { continue };
        let Some(small) = searchable(&portrait) else { continue };
        sum = Some(match sum {
            Some(sum) => sum.plus(&small.resized(sum.width, sum.height)),
            None => small,
        });
    }
    sum
}
