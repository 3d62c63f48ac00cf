//! A user's folder of portraits, in any of three layouts.

use super::landmarks::{Alignment, Landmarks, MOUTH, PUPILS};
use super::portrait::{aligned, find_face};
use super::{FaceModel, Head};
use crate::field::Field;
use crate::{Error, picture};
use std::path::{Path, PathBuf};

const CELEBA_PICTURES: &str = "CelebA-HQ-img";
const CELEBA_MASKS: &str = "CelebAMask-HQ-mask-anno";
const CELEBA_PER_SUBFOLDER: u32 = 2000;
/// Below this correlation with the mean face, plain pictures are taken not to be aligned portraits.
const LEAST_LIKENESS: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A `.tem` file of landmarks beside each portrait.
    WebMorph,
    /// CelebAMask-HQ's two folders. Portraits that lack a mask of either eye or of the mouth are passed over.
    CelebAMask,
    /// Portraits alone, all with the face in the same place.
    Plain,
}

/// Whether the portrait at `index`, in order of name, is among every `every`th: with 5, those at 4, 9, 14 and so on.
pub fn is_held_out(index: usize, every: usize) -> bool {
    (index + 1).is_multiple_of(every)
}

#[derive(Clone)]
pub struct FaceFolder {
    path: PathBuf,
    layout: Layout,
    portraits: Vec<PathBuf>,
    /// Of plain portraits, for a picture one pixel wide.
    shared_alignment: Option<Alignment>,
}

impl FaceFolder {
    /// Portraits are listed now, and each is read when its head is asked for.
    pub fn open(path: &Path) -> Result<FaceFolder, Error> {
        let (folder, mut skipped) = FaceFolder::open_skipping(path)?;
        if folder.layout == Layout::CelebAMask || skipped.is_empty() { Ok(folder) } else { Err(skipped.swap_remove(0)) }
    }

    /// As [`FaceFolder::open`], but portraits that lack their masks or landmarks are left out, each with the reason.
    pub fn open_skipping(path: &Path) -> Result<(FaceFolder, Vec<Error>), Error> {
        let is_celeba = path.join(CELEBA_PICTURES).is_dir();
        let portraits = picture::list(&if is_celeba { path.join(CELEBA_PICTURES) } else { path.into() })?;
        let mut folder = FaceFolder { path: path.into(), layout: Layout::Plain, portraits, shared_alignment: None };
        let mut skipped = Vec::new();
        if is_celeba && path.join(CELEBA_MASKS).is_dir() {
            folder.layout = Layout::CelebAMask;
            let bare = folder.portraits.extract_if(.., |portrait| {
                CELEBA_PARTS.iter().any(|parts| mask_files(path, portrait, parts).next().is_none())
            });
            skipped.extend(bare.map(|bare| Error::unusable(&bare, "lacks the mask of an eye or of the mouth")));
            if folder.portraits.is_empty() {
                return Err(Error::unusable(
                    path,
                    format!("has no portrait with masks of both eyes and the mouth; unpack all of {CELEBA_MASKS}"),
                ));
            }
        } else if folder.portraits.iter().any(|portrait| landmark_file(portrait).is_file()) {
            folder.layout = Layout::WebMorph;
            let bare = folder.portraits.extract_if(.., |portrait| !landmark_file(portrait).is_file());
            let problem = "has no .tem file, though other portraits beside it do; add one, or move the picture away";
            skipped.extend(bare.map(|bare| Error::unusable(&bare, problem)));
        } else {
            folder.shared_alignment = Some(folder.find_shared_alignment()?);
        }
        Ok((folder, skipped))
    }

    /// Of the portrait at `index`, in order of name.
    pub fn path_of(&self, index: usize) -> &Path {
        &self.portraits[index]
    }

    /// Only the portraits whose index passes the test.
    pub fn keeping(mut self, keep: impl Fn(usize) -> bool) -> FaceFolder {
        self.portraits =
            self.portraits.into_iter().enumerate().filter(|(index, _)| keep(*index)).map(|(_, path)| path).collect();
        self
    }

    pub fn count(&self) -> usize {
        self.portraits.len()
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn name(&self) -> String {
        crate::folder_name(&self.path)
    }

    /// Of the portrait at `index`, in order of name.
    pub fn head(&self, index: usize) -> Result<Head, Error> {
        let path = &self.portraits[index];
        let (source, portrait) = (picture::stem(path), picture::read(path)?);
        let (width, height) = (portrait.width() as f32, portrait.height() as f32);
        if let Some(shared) = self.shared_alignment {
            let found = searchable(&portrait).and_then(|small| find_face(&small, Some(shared)));
            let alignment = found.map_or(shared, |(own, _)| own);
            return Ok(Head::of_portrait(
                source,
                portrait,
                alignment.scaled(width),
                FaceModel::built_in().landmarks().clone(),
            ));
        }
        if self.layout == Layout::CelebAMask {
            return self.masked_head(path, portrait);
        }
        let (alignment, landmarks) = self.landmarks(index)?;
        let [x, y] = alignment.to_pixels(landmarks.mean_of(MOUTH));
        if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) {
            return Err(Error::unusable(
                &landmark_file(path),
                "has points outside its portrait; resize the two together",
            ));
        }
        Ok(Head::of_portrait(source, portrait, alignment, landmarks))
    }

    /// In face units.
    pub(super) fn landmarks(&self, index: usize) -> Result<(Alignment, Landmarks), Error> {
        let path = landmark_file(&self.portraits[index]);
        let Landmarks(points) = Landmarks::read(&path)?;
        let alignment = Alignment::of_pupils(points[PUPILS[0]], points[PUPILS[1]]);
        let landmarks = Landmarks(points.iter().map(|&point| alignment.to_units(point)).collect());
        if !landmarks.are_plausible() {
            return Err(Error::unusable(
                &path,
                "has points that do not lie as a frontal face's do; check it in WebMorph",
            ));
        }
        Ok((alignment, landmarks))
    }

    /// Aligned by the masks of its eyes, with the average face's landmarks stretched to meet its mouth.
    fn masked_head(&self, path: &Path, portrait: picture::Picture) -> Result<Head, Error> {
        let union = |parts: &[&str]| {
            let mut union = Field::filled(512, 512, 0.0);
            for file in mask_files(&self.path, path, parts) {
                union = union.zip(&Field::luminance(&picture::resized(&picture::read(&file)?, 512, 512)), f32::max);
            }
            Ok::<_, Error>(union)
        };
        let [one_eye, other_eye, mouth] = [union(CELEBA_PARTS[0])?, union(CELEBA_PARTS[1])?, union(CELEBA_PARTS[2])?];
        let mut pupils = [centroid(&one_eye), centroid(&other_eye)];
        pupils.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let alignment = Alignment::of_pupils(pupils[0], pupils[1]);
        let average = FaceModel::built_in().landmarks();
        let ([shift, drop], usual_drop) = (alignment.to_units(centroid(&mouth)), average.mean_of(MOUTH)[1]);
        let stretched =
            |&[x, y]: &[f32; 2]| if y > 0.0 { [x + shift * y / usual_drop, y * drop / usual_drop] } else { [x, y] };
        let landmarks = Landmarks(average.0.iter().map(stretched).collect());
        if !landmarks.are_plausible() {
            return Err(Error::unusable(path, "has masks that do not lie as a face's do; move the picture away"));
        }
        let in_portrait = alignment.scaled(portrait.width() as f32 / 512.0);
        let mut head = Head::of_portrait(picture::stem(path), portrait, in_portrait, landmarks);
        head.texture.eyes = aligned(&one_eye.zip(&other_eye, f32::max), alignment);
        head.texture.mouth = aligned(&mouth, alignment);
        Ok(head)
    }

    fn find_shared_alignment(&self) -> Result<Alignment, Error> {
        const SAMPLE: usize = 16;
        let mut sum: Option<Field> = None;
        for path in self.portraits.iter().step_by(self.count().div_ceil(SAMPLE)) {
            // A damaged portrait is reported when its head is asked for.
            let Some(small) = picture::read(path).ok().as_ref().and_then(searchable) else { continue };
            sum = Some(
                sum.map_or_else(|| small.clone(), |sum| sum.zip(&small.resized(sum.width, sum.height), |a, b| a + b)),
            );
        }
        let found = sum.and_then(|sum| find_face(&sum, None));
        found.filter(|(_, likeness)| *likeness >= LEAST_LIKENESS).map(|(alignment, _)| alignment).ok_or_else(|| {
            let problem = "does not seem to hold frontal portraits with the face in the same place in each; align them, or add WebMorph .tem files";
            Error::unusable(&self.path, problem)
        })
    }
}

/// A small grey copy, unless the picture is too long and thin for a portrait.
fn searchable(portrait: &picture::Picture) -> Option<Field> {
    Some(Field::luminance(&picture::fitted(portrait, 192, 192))).filter(|small| small.width.min(small.height) >= 64)
}

const CELEBA_PARTS: [&[&str]; 3] = [&["r_eye"], &["l_eye"], &["u_lip", "l_lip", "mouth"]];

/// An absent part has no file.
fn mask_files(root: &Path, portrait: &Path, parts: &[&str]) -> impl Iterator<Item = PathBuf> {
    let number = picture::stem(portrait).parse::<u32>().ok();
    let file =
        move |part| number.map(|k| root.join(format!("{CELEBA_MASKS}/{}/{k:05}_{part}.png", k / CELEBA_PER_SUBFOLDER)));
    parts.iter().filter_map(file).filter(|file| file.is_file())
}

fn landmark_file(portrait: &Path) -> PathBuf {
    let upper = portrait.with_extension("TEM");
    if upper.is_file() { upper } else { portrait.with_extension("tem") }
}

pub fn centroid(mask: &Field) -> [f32; 2] {
    [0, 1]
        .map(|axis| Field::from_fn(mask.width, mask.height, |x, y| [x, y][axis] as f32 + 0.5).mean_and_sd_under(mask).0)
}
