//! Photographs labelled as WIDER FACE is: a path, a count, and a row of `x y w h …` for each face.

use super::boxes::Bounds;
use super::train::Example;
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::{Error, picture};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::path::{Path, PathBuf};

const MAX_ANNOTATIONS_MB: u64 = 256;
/// A crop keeps at least this share of each side.
const MIN_CROP: f32 = 0.5;
/// The column in which WIDER FACE flags a face that could not be made out.
const INVALID_COLUMN: usize = 7;

/// A part of a photograph, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
struct PixelBox<T> {
    left: T,
    top: T,
    width: T,
    height: T,
}

#[derive(Debug)]
struct Photograph {
    path: PathBuf,
    faces: Vec<PixelBox<f32>>,
}

/// At least one photograph, each of which is read when it is drawn.
#[derive(Debug)]
pub struct WiderFace {
    photographs: Vec<Photograph>,
}

impl WiderFace {
    /// The annotations' paths start from `images`.
    pub fn open(annotations: &Path, images: &Path) -> Result<WiderFace, Error> {
        let bytes = pareido_files::read(annotations, MAX_ANNOTATIONS_MB)?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let photographs = parse(&text, images).map_err(|problem| {
            let layout = "each picture takes its path, its count of faces, and a line of `x y w h` for each";
            Error::unusable(annotations, format!("{problem}; {layout}"))
        })?;

        for photograph in &photographs {
            if !photograph.path.is_file() {
                let problem = "is listed but missing; give its folder with [[images]]";
                return Err(Error::unusable(&photograph.path, problem));
            }
        }
        Ok(WiderFace { photographs })
    }

    /// A random crop of a random photograph, mirrored half of the time. It keeps the faces whose centres it holds.
    pub fn example(&self, seed: Seed) -> Result<Example, Error> {
        let mut rng = seed.rng();
        let photograph = self.photographs.choose(&mut rng).expect("at least one photograph");
        let whole = picture::read(&photograph.path)?;
        let crop = random_crop(whole.width(), whole.height(), &mut rng);
        let mut picture = whole.crop_imm(crop.left, crop.top, crop.width, crop.height);
        let mut faces: Vec<Bounds> = photograph.faces.iter().filter_map(|face| bounds_in_crop(face, &crop)).collect();

        let is_mirrored: bool = rng.random();
        if is_mirrored {
            picture = picture.fliph();
            for face in &mut faces {
                face.cx = 1.0 - face.cx;
            }
        }
        Ok(Example { picture, faces })
    }
}

/// It has the photograph's proportions.
fn random_crop(whole_width: u32, whole_height: u32, rng: &mut Rng) -> PixelBox<u32> {
    let share = rng.random_range(MIN_CROP..=1.0);
    let kept_of = |side: u32| ((side as f32 * share).ceil() as u32).min(side);
    let width = kept_of(whole_width);
    let height = kept_of(whole_height);
    let left = rng.random_range(0..=whole_width - width);
    let top = rng.random_range(0..=whole_height - height);
    PixelBox { left, top, width, height }
}

/// `None` if the face's centre is outside the crop.
fn bounds_in_crop(face: &PixelBox<f32>, crop: &PixelBox<u32>) -> Option<Bounds> {
    let bounds = Bounds {
        cx: (face.left + face.width / 2.0 - crop.left as f32) / crop.width as f32,
        cy: (face.top + face.height / 2.0 - crop.top as f32) / crop.height as f32,
        width: face.width / crop.width as f32,
        height: face.height / crop.height as f32,
    };
    let is_inside = (0.0..1.0).contains(&bounds.cx) && (0.0..1.0).contains(&bounds.cy);
    is_inside.then_some(bounds)
}

/// Why annotations cannot be read. It finishes a sentence about their file.
#[derive(Debug, thiserror::Error)]
enum AnnotationError {
    #[error("has \"{text:.40}\" on line {line}, where {wanted} belongs")]
    Unexpected { line: usize, text: String, wanted: &'static str },
    #[error("ends where {wanted} belongs")]
    Ends { wanted: &'static str },
    #[error("lists no faces")]
    NoFaces,
}

fn parse(text: &str, images: &Path) -> Result<Vec<Photograph>, AnnotationError> {
    let numbered_lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = numbered_lines.filter(|(_, line)| !line.is_empty()).peekable();

    let mut photographs = Vec::new();
    while let Some((_, path)) = lines.next() {
        let count: usize = parse_line(lines.next(), "a count", |text| text.parse().ok())?;
        let mut faces = Vec::new();
        for _ in 0..count {
            let row = parse_line(lines.next(), "a box", FaceRow::parse)?;
            if row.is_usable() {
                faces.push(row.face);
            }
        }
        if count == 0 {
            // WIDER FACE itself follows a count of 0 with a row of zeros.
            lines.next_if(|(_, line)| FaceRow::parse(line).is_some());
        }
        photographs.push(Photograph { path: images.join(path.replace('\\', "/")), faces });
    }

    if photographs.iter().all(|photograph| photograph.faces.is_empty()) {
        return Err(AnnotationError::NoFaces);
    }
    Ok(photographs)
}

/// What `parse` makes of a numbered line, which should hold what is `wanted`. There is no line at the end of the file.
fn parse_line<T>(
    line: Option<(usize, &str)>,
    wanted: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<T, AnnotationError> {
    let (line, text) = line.ok_or(AnnotationError::Ends { wanted })?;
    parse(text).ok_or_else(|| AnnotationError::Unexpected { line, text: text.into(), wanted })
}

/// One face's line.
struct FaceRow {
    face: PixelBox<f32>,
    is_flagged_invalid: bool,
}

impl FaceRow {
    /// `None` unless the line is four or more finite numbers.
    fn parse(line: &str) -> Option<FaceRow> {
        let finite_number = |word: &str| word.parse().ok().filter(|value: &f32| value.is_finite());
        let numbers: Vec<f32> = line.split_whitespace().map(finite_number).collect::<Option<_>>()?;
        let &[left, top, width, height] = numbers.first_chunk()?;
        let is_flagged_invalid = numbers.get(INVALID_COLUMN) == Some(&1.0);
        Some(FaceRow { face: PixelBox { left, top, width, height }, is_flagged_invalid })
    }

    fn is_usable(&self) -> bool {
        self.face.width > 0.0 && self.face.height > 0.0 && !self.is_flagged_invalid
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "a/one.jpg\r\n3\r\n1 2 30 40 0 0 0 0 0 0 \r\n5 5 0 9 0 0 0 0 0 0\r\n7 7 9 9 2 0 0 1 0 0\r\n\
                          empty.jpg\n0\n0 0 0 0 0 0 0 0 0 0\n\nbare.jpg\n0\nlast.jpg\n1\n9\t9\t20\t20\n";

    #[test]
    fn zero_rows_sizeless_boxes_and_invalid_faces_are_passed_over() {
        let faces: Vec<_> = parse(SAMPLE, Path::new("")).unwrap().into_iter().map(|one| one.faces).collect();
        let first = PixelBox { left: 1.0, top: 2.0, width: 30.0, height: 40.0 };
        let last = PixelBox { left: 9.0, top: 9.0, width: 20.0, height: 20.0 };
        assert_eq!(faces, [vec![first], vec![], vec![], vec![last]]);
    }

    #[test]
    fn a_wrong_count_is_reported_with_its_line() {
        let error = parse("one.jpg\n2\n1 2 3 4\ntwo.jpg\n", Path::new("")).unwrap_err();
        assert_eq!(error.to_string(), "has \"two.jpg\" on line 4, where a box belongs");
    }

    #[test]
    fn damaged_annotations_give_an_error_or_boxes_with_a_size() {
        let mut rng = Seed(1).rng();
        for _ in 0..3000 {
            let mut text = SAMPLE.to_owned();
            let at = rng.random_range(0..text.len());
            text.replace_range(at..=at, ["", "\n", "-", "99999999999", "nan", "顔"].choose(&mut rng).unwrap());
            for photograph in parse(&text, Path::new("")).unwrap_or_default() {
                assert!(photograph.faces.iter().all(|face| face.width > 0.0 && face.height > 0.0));
            }
        }
    }

    #[test]
    fn boxes_follow_the_crop_and_the_mirror() {
        let dir = tempfile::tempdir().unwrap();
        let lit = |x, y| picture::Luma([if (30..50).contains(&x) && (40..70).contains(&y) { 255 } else { 0 }]);
        let photograph = picture::GrayImage::from_fn(120, 100, lit);
        std::fs::write(dir.path().join("a.png"), picture::png(&photograph.into())).unwrap();
        std::fs::write(dir.path().join("boxes.txt"), "a.png\n1\n30 40 20 30\n").unwrap();
        let set = WiderFace::open(&dir.path().join("boxes.txt"), dir.path()).unwrap();

        let mut faces_checked = 0;
        for seed in 0..40 {
            let Example { picture, faces } = set.example(Seed(seed)).unwrap();
            let Some(face) = faces.first() else { continue };
            let centre = face.ellipse(picture.width() as usize, picture.height() as usize);
            assert_eq!(picture.into_luma8()[(centre.cx as u32, centre.cy as u32)][0], 255);
            faces_checked += 1;
        }
        assert!(faces_checked > 20);
    }
}
