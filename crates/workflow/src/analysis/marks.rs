//! Maps of where people saw faces, and crops of the faces that nobody planted.

use pareido_core::geometry::Mark;
use pareido_core::manifest::{Item, Truth};
use pareido_core::scoring::is_false_face;
use pareido_core::table::TrialTable;
use pareido_report::analysis::Materials;
use pareido_report::picture::AnnotatedPicture;
use pareido_stimuli::form::Form;
use pareido_stimuli::picture;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

/// These keep the report small enough to send.
const MAX_MAPS: usize = 240;
const MAX_CROPS: usize = 24;
const MAX_MARKS_DRAWN: usize = 60;
const MAX_MARKS_CLUSTERED: usize = 2000;
const THUMBNAIL_PIXELS: f64 = 6e6;
const MAX_THUMBNAIL_SIDE: u32 = 420;
const CROP_SIDE: u32 = 200;
/// A point is taken to mark a face of this share of the picture's shorter side, as in the noise test.
const FACE_SHARE: f64 = 0.4;
/// A drawn ellipse is cropped to this many of its longer radii, and to no less than this share of the shorter side.
const CROP_RADII: f64 = 2.4;
const LEAST_CROP_SHARE: f64 = 0.1;

#[derive(Clone, Copy)]
struct Sighting {
    mark: Mark,
    /// The code of the participant who made it.
    person: u32,
}

struct MarkedPicture<'a> {
    form: &'a Form,
    item: &'a Item,
    sightings: Vec<Sighting>,
}

/// What is drawn of one marked picture.
struct Drawn {
    map: AnnotatedPicture,
    caption: String,
    crop: Option<Crop>,
}

/// The place in a picture where the most people saw a face that nobody planted.
struct Crop {
    people: usize,
    picture: AnnotatedPicture,
    caption: String,
}

pub fn add_pictures(table: &TrialTable, forms: &BTreeMap<&str, Form>, materials: &mut Materials) {
    let (mut marked, mut missing) = marked_pictures(table, forms);
    marked.sort_by_cached_key(|picture| Reverse((people(picture.false_faces()), people(picture.sightings.iter()))));
    if marked.len() > MAX_MAPS {
        materials.notes.push(format!("Of {} marked pictures, the {MAX_MAPS} most marked are mapped.", marked.len()));
        marked.truncate(MAX_MAPS);
    }

    let pixels_each = THUMBNAIL_PIXELS / marked.len().max(1) as f64;
    let side = MAX_THUMBNAIL_SIDE.min(pixels_each.sqrt() as u32);
    let drawings: Vec<Option<Drawn>> = marked.par_iter().map(|picture| picture.draw(side)).collect();
    let mut crops = Vec::new();
    for drawing in drawings {
        let Some(Drawn { map, caption, crop }) = drawing else {
            missing += 1;
            continue;
        };
        materials.maps.push((map, caption));
        if let Some(crop) = crop {
            crops.push(crop);
        }
    }

    crops.sort_by_key(|crop| Reverse(crop.people));
    materials.crops = crops.into_iter().take(MAX_CROPS).map(|crop| (crop.picture, crop.caption)).collect();
    if missing > 0 {
        materials.notes.push(format!("Marked pictures that are missing from the study or have changed: {missing}."));
    }
}

/// Those of the forms' pictures that have marks, and how many other pictures have some.
fn marked_pictures<'a>(table: &TrialTable, forms: &'a BTreeMap<&str, Form>) -> (Vec<MarkedPicture<'a>>, usize) {
    let mut by_picture = HashMap::<(&str, &str), Vec<Sighting>>::new();
    for &(row, mark) in &table.marks {
        let sighting = Sighting { mark, person: table.participant.codes()[row] };
        by_picture.entry((table.form.get(row), table.item.get(row))).or_default().push(sighting);
    }
    let mut marked = Vec::new();
    for (&name, form) in forms {
        for item in &form.manifest.items {
            if let Some(sightings) = by_picture.remove(&(name, &item.id)) {
                marked.push(MarkedPicture { form, item, sightings });
            }
        }
    }
    (marked, by_picture.len())
}

fn people<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> usize {
    sightings.map(|sighting| sighting.person).collect::<HashSet<_>>().len()
}

impl MarkedPicture<'_> {
    /// The marks that are on no planted face. A face whose region is unknown could be anywhere, so then there are none.
    fn false_faces(&self) -> impl Iterator<Item = &Sighting> {
        let faces = self.item.faces();
        let are_faces_known = self.item.truth == Truth::Noise || !faces.is_empty();
        self.sightings.iter().filter(move |sighting| are_faces_known && is_false_face(&sighting.mark, faces))
    }

    fn caption(&self, people: usize) -> String {
        format!("{people} {} in {}", if people == 1 { "person" } else { "people" }, self.item.id)
    }

    /// `None` if the picture is missing or has changed.
    fn draw(&self, side: u32) -> Option<Drawn> {
        let whole = self.form.picture(self.item).ok()?;
        let crop = self.crop(&whole);
        let step = self.sightings.len().div_ceil(MAX_MARKS_DRAWN);
        let map = AnnotatedPicture {
            width: whole.width(),
            height: whole.height(),
            png: picture::png(&picture::at_most(whole, side)),
            regions: self.item.faces().into(),
            marks: self.sightings.iter().step_by(step).map(|sighting| sighting.mark).collect(),
            ..AnnotatedPicture::default()
        };
        let mut caption = self.caption(people(self.sightings.iter()));
        for (name, value) in self.item.condition_pairs().filter(|(_, value)| !value.is_empty()) {
            caption += &format!("; {name} {value}");
        }
        Some(Drawn { map, caption, crop })
    }

    fn crop(&self, whole: &picture::Picture) -> Option<Crop> {
        let shorter_side = f64::from(whole.width().min(whole.height()));
        let false_faces: Vec<&Sighting> = self.false_faces().take(MAX_MARKS_CLUSTERED).collect();
        // Two marks are on the same face if they lie within a third of its side.
        let people_near = |mark: &Mark| {
            let reach = face_side(mark, shorter_side) / 3.0;
            people(false_faces.iter().copied().filter(|other| distance(&other.mark, mark) <= reach))
        };
        let mark = false_faces.iter().map(|sighting| sighting.mark).max_by_key(people_near)?;

        let side = (face_side(&mark, shorter_side) as u32).max(1);
        let start = |centre: f64, length: u32| ((centre - f64::from(side) / 2.0) as u32).min(length - side);
        let left = start(mark.centre().x, whole.width());
        let top = start(mark.centre().y, whole.height());
        let png = picture::png(&picture::at_most(whole.crop_imm(left, top, side, side), CROP_SIDE));
        let picture = AnnotatedPicture { png, width: side, height: side, ..AnnotatedPicture::default() };
        let people = people_near(&mark);
        Some(Crop { people, picture, caption: self.caption(people) })
    }
}

/// The side of a square that holds the face that was marked.
fn face_side(mark: &Mark, shorter_side: f64) -> f64 {
    match mark {
        Mark::Point(_) => FACE_SHARE * shorter_side,
        Mark::Ellipse(drawn) => {
            (CROP_RADII * drawn.rx.max(drawn.ry)).clamp(LEAST_CROP_SHARE * shorter_side, shorter_side)
        }
    }
}

fn distance(one: &Mark, other: &Mark) -> f64 {
    (one.centre().x - other.centre().x).hypot(one.centre().y - other.centre().y)
}
