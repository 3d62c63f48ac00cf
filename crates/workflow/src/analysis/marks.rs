//! Maps of where people saw faces, and crops of the faces that nobody planted.

use pareido_core::geometry::{Mark, Point};
use pareido_core::manifest::{Item, Truth};
use pareido_core::scoring::is_false_face;
use pareido_core::table::TrialTable;
use pareido_report::analysis::Materials;
use pareido_report::picture::Picture;
use pareido_stimuli::form::Form;
use pareido_stimuli::picture;
use rayon::prelude::*;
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

/// A mark, and the code of the participant who made it.
type Sighting = (Mark, u32);

struct Marked<'a> {
    form: &'a Form,
    item: &'a Item,
    sightings: Vec<Sighting>,
}

/// People, a picture and its caption.
type Crop = (usize, Picture, String);

pub fn add_pictures(table: &TrialTable, forms: &BTreeMap<&str, Form>, materials: &mut Materials) {
    let mut sightings = HashMap::<_, Vec<Sighting>>::new();
    for &(row, mark) in &table.marks {
        let picture = (table.form.get(row), table.item.get(row));
        sightings.entry(picture).or_default().push((mark, table.participant.codes()[row]));
    }
    let items = forms.iter().flat_map(|(&name, form)| form.manifest.items.iter().map(move |item| (name, form, item)));
    let marked = items
        .filter_map(|(name, form, item)| Some(Marked { form, item, sightings: sightings.remove(&(name, &*item.id))? }));
    let mut marked: Vec<_> = marked.collect();
    marked.sort_by_cached_key(|one| std::cmp::Reverse((people(strays(one)), people(one.sightings.iter()))));
    let mut left_out = sightings.len();
    if marked.len() > MAX_MAPS {
        materials.notes.push(format!("Of {} marked pictures, the {MAX_MAPS} most marked are mapped.", marked.len()));
        marked.truncate(MAX_MAPS);
    }

    let side = MAX_THUMBNAIL_SIDE.min((THUMBNAIL_PIXELS / marked.len().max(1) as f64).sqrt() as u32);
    let drawn: Vec<_> = marked.par_iter().map(|one| Some(draw(one, one.form.picture(one.item).ok()?, side))).collect();
    left_out += drawn.iter().filter(|drawn| drawn.is_none()).count();
    let (maps, crops): (Vec<_>, Vec<_>) = drawn.into_iter().flatten().unzip();
    let mut crops: Vec<Crop> = crops.into_iter().flatten().collect();
    crops.sort_by_key(|(people, ..)| std::cmp::Reverse(*people));
    materials.crops = crops.into_iter().take(MAX_CROPS).map(|(_, picture, caption)| (picture, caption)).collect();
    materials.maps = maps;
    if left_out > 0 {
        materials.notes.push(format!("Marked pictures that are missing from the study or have changed: {left_out}."));
    }
}

fn people<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> usize {
    sightings.map(|(_, person)| person).collect::<HashSet<_>>().len()
}

/// The marks that are on no planted face. A face whose region is unknown could be anywhere.
fn strays<'a>(marked: &'a Marked) -> impl Iterator<Item = &'a Sighting> {
    let faces = marked.item.faces();
    let is_known = marked.item.truth == Truth::Noise || !faces.is_empty();
    marked.sightings.iter().filter(move |(mark, _)| is_known && is_false_face(mark, faces))
}

fn caption(item: &Item, people: usize) -> String {
    format!("{people} {} in {}", if people == 1 { "person" } else { "people" }, item.id)
}

fn draw(marked: &Marked, whole: picture::Picture, side: u32) -> ((Picture, String), Option<Crop>) {
    let (crop, Marked { item, sightings, .. }) = (crop(marked, &whole), marked);
    let map = Picture {
        width: whole.width(),
        height: whole.height(),
        png: picture::png(&picture::at_most(whole, side)),
        regions: item.faces().into(),
        marks: sightings.iter().step_by(sightings.len().div_ceil(MAX_MARKS_DRAWN)).map(|(mark, _)| *mark).collect(),
        ..Picture::default()
    };
    let conditions = item.conditions.iter().filter(|(_, value)| !value.is_empty());
    let conditions: String = conditions.map(|(name, value)| format!("; {name} {value}")).collect();
    ((map, caption(item, people(sightings.iter())) + &conditions), crop)
}

/// The place where the most people saw a face that nobody planted.
fn crop(marked: &Marked, whole: &picture::Picture) -> Option<Crop> {
    let shorter = f64::from(whole.width().min(whole.height()));
    let strays: Vec<_> = strays(marked).take(MAX_MARKS_CLUSTERED).collect();
    let side_of = |mark: &Mark| match mark {
        Mark::Point(_) => FACE_SHARE * shorter,
        Mark::Ellipse(drawn) => (2.4 * drawn.rx.max(drawn.ry)).clamp(0.1 * shorter, shorter),
    };
    let near = |mark: Mark| {
        let (Point { x, y }, reach) = (mark.centre(), side_of(&mark) / 3.0);
        strays.iter().copied().filter(move |(other, _)| (other.centre().x - x).hypot(other.centre().y - y) <= reach)
    };
    let (people, mark) =
        strays.iter().map(|&&(mark, _)| (people(near(mark)), mark)).max_by_key(|(people, _)| *people)?;
    let side = (side_of(&mark) as u32).max(1);
    let start = |centre: f64, length: u32| ((centre - f64::from(side) / 2.0) as u32).min(length - side);
    let piece =
        whole.crop_imm(start(mark.centre().x, whole.width()), start(mark.centre().y, whole.height()), side, side);
    let png = picture::png(&picture::at_most(piece, CROP_SIDE));
    Some((people, Picture { png, width: side, height: side, ..Picture::default() }, caption(marked.item, people)))
}
