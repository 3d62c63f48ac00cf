//! Photographs labelled as WIDER FACE is: a path, a count, and a row of `x y w h …` for each face.

use super::{Bounds, Example};
use pareido_core::seed::Seed;
use pareido_stimuli::{Error, picture};
use rand::RngExt;
use rand::seq::IndexedRandom;
use std::path::{Path, PathBuf};

const MAX_ANNOTATIONS_MB: u64 = 256;
/// A crop keeps at least this share of each side.
const MIN_CROP: f32 = 0.5;
/// The column in which WIDER FACE flags a face that could not be made out.
const INVALID_COLUMN: usize = 7;

#[derive(Debug, PartialEq)]
struct Photograph {
    path: PathBuf,
    /// `[x, y, width, height]` in pixels.
    faces: Vec<[f32; 4]>,
}

#[derive(Debug)]
pub struct WiderFace(Vec<Photograph>);

impl WiderFace {
    /// The annotations' paths start from `images`.
    pub fn open(annotations: &Path, images: &Path) -> Result<WiderFace, Error> {
        let bytes = pareido_files::read(annotations, MAX_ANNOTATIONS_MB)?;
        let photographs = parse(&encoding_rs::UTF_8.decode(&bytes).0, images).map_err(|problem| {
            let form = "each picture takes its path, its count of faces, and a line of `x y w h` for each";
            Error::unusable(annotations, format!("{problem}; {form}"))
        })?;
        match photographs.iter().find(|photograph| !photograph.path.is_file()) {
            Some(absent) => Err(Error::unusable(&absent.path, "is listed but missing; give its folder with --images")),
            None => Ok(WiderFace(photographs)),
        }
    }

    /// A random crop of a random photograph, mirrored half of the time. It keeps the faces whose centres it holds.
    pub fn example(&self, seed: Seed) -> Result<Example, Error> {
        let mut rng = seed.rng();
        let photograph = self.0.choose(&mut rng).expect("at least one photograph");
        let whole = picture::read(&photograph.path)?;
        let share = rng.random_range(MIN_CROP..=1.0);
        let [(left, width), (top, height)] = [whole.width(), whole.height()].map(|side| {
            let kept = ((side as f32 * share).ceil() as u32).min(side);
            (rng.random_range(0..=side - kept), kept)
        });
        let (crop, mirrored) = (whole.crop_imm(left, top, width, height), rng.random::<bool>());
        let [left, top, width, height] = [left, top, width, height].map(|px| px as f32);
        let bounds = |&[x, y, w, h]: &[f32; 4]| {
            let (cx, cy) = ((x + w / 2.0 - left) / width, (y + h / 2.0 - top) / height);
            let face = Bounds { cx: if mirrored { 1.0 - cx } else { cx }, cy, width: w / width, height: h / height };
            ((0.0..1.0).contains(&cx) && (0.0..1.0).contains(&cy)).then_some(face)
        };
        let faces = photograph.faces.iter().filter_map(bounds).collect();
        Ok(Example { picture: if mirrored { crop.fliph() } else { crop }, faces })
    }
}

fn parse(text: &str, images: &Path) -> Result<Vec<Photograph>, String> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()).peekable();
    let unexpected = |line: Option<(usize, &str)>, wanted: &str| match line {
        Some((number, line)) => format!("has \"{line:.40}\" on line {number}, where {wanted} belongs"),
        None => format!("ends where {wanted} belongs"),
    };
    let mut photographs = Vec::new();
    while let Some((_, path)) = lines.next() {
        let line = lines.next();
        let count: usize = line.and_then(|(_, line)| line.parse().ok()).ok_or_else(|| unexpected(line, "a count"))?;
        let mut faces = Vec::new();
        for _ in 0..count {
            let line = lines.next();
            let row = line.and_then(|(_, line)| numbers(line)).ok_or_else(|| unexpected(line, "a box"))?;
            if row[2] > 0.0 && row[3] > 0.0 && row.get(INVALID_COLUMN) != Some(&1.0) {
                faces.push([row[0], row[1], row[2], row[3]]);
            }
        }
        // A count of 0 is followed by a row of zeros.
        lines.next_if(|(_, line)| count == 0 && numbers(line).is_some());
        photographs.push(Photograph { path: images.join(path.replace('\\', "/")), faces });
    }
    if photographs.iter().all(|photograph| photograph.faces.is_empty()) {
        return Err("lists no faces".into());
    }
    Ok(photographs)
}

fn numbers(line: &str) -> Option<Vec<f32>> {
    let number = |word: &str| word.parse().ok().filter(|value: &f32| value.is_finite());
    line.split_whitespace().map(number).collect::<Option<Vec<_>>>().filter(|row| row.len() >= 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "a/one.jpg\r\n3\r\n1 2 30 40 0 0 0 0 0 0 \r\n5 5 0 9 0 0 0 0 0 0\r\n7 7 9 9 2 0 0 1 0 0\r\n\
                          empty.jpg\n0\n0 0 0 0 0 0 0 0 0 0\n\nbare.jpg\n0\nlast.jpg\n1\n9\t9\t20\t20\n";

    #[test]
    fn zero_rows_sizeless_boxes_and_invalid_faces_are_passed_over() {
        let faces: Vec<_> = parse(SAMPLE, Path::new("")).unwrap().into_iter().map(|one| one.faces).collect();
        assert_eq!(faces, [vec![[1.0, 2.0, 30.0, 40.0]], vec![], vec![], vec![[9.0, 9.0, 20.0, 20.0]]]);
    }

    #[test]
    fn a_wrong_count_is_reported_with_its_line() {
        let error = parse("one.jpg\n2\n1 2 3 4\ntwo.jpg\n", Path::new("")).unwrap_err();
        assert_eq!(error, "has \"two.jpg\" on line 4, where a box belongs");
    }

    #[test]
    fn damaged_annotations_give_an_error_or_boxes_with_a_size() {
        let mut rng = Seed(1).rng();
        for _ in 0..3000 {
            let mut text = SAMPLE.to_owned();
            let at = rng.random_range(0..text.len());
            text.replace_range(at..=at, ["", "\n", "-", "99999999999", "nan", "顔"].choose(&mut rng).unwrap());
            let mut faces = parse(&text, Path::new("")).into_iter().flatten().flat_map(|one| one.faces);
            assert!(faces.all(|face| face[2] > 0.0 && face[3] > 0.0));
        }
    }

    #[test]
    fn boxes_follow_the_crop_and_the_mirror() {
        let dir = tempfile::tempdir().unwrap();
        let lit = |x, y| picture::Luma([if (30..50).contains(&x) && (40..70).contains(&y) { 255 } else { 0 }]);
        std::fs::write(dir.path().join("a.png"), picture::png(&picture::GrayImage::from_fn(120, 100, lit).into()))
            .unwrap();
        std::fs::write(dir.path().join("boxes.txt"), "a.png\n1\n30 40 20 30\n").unwrap();
        let set = WiderFace::open(&dir.path().join("boxes.txt"), dir.path()).unwrap();
        let examples = (0..40).map(|seed| set.example(Seed(seed)).unwrap()).filter(|one| !one.faces.is_empty());
        let lit_centres = examples.map(|Example { picture, faces }| {
            let centre = faces[0].ellipse(picture.width() as usize, picture.height() as usize);
            assert_eq!(picture.into_luma8()[(centre.cx as u32, centre.cy as u32)][0], 255);
        });
        assert!(lit_centres.count() > 20);
    }
}
