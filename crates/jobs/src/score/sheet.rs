//! The scores as a table, with a row for each picture and its strongest face.

use super::result::{OfItem, ScoredFace, ScoredPicture};
use indexmap::IndexSet;
use pareido_study::tables::{Sheet, SheetColumn, Value};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const PLACES: [&str; 10] =
    ["left", "top", "right", "bottom", "left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "mouth_x", "mouth_y"];

pub fn of(images: &[ScoredPicture]) -> Sheet<'_> {
    let mut fields = vec![
        SheetColumn::new("file", |row| Value::text(images[row].file.to_str().unwrap_or("(not Unicode)"))),
        SheetColumn::new("faceness", |row| Value::Number(images[row].faceness)),
    ];
    for (index, name) in PLACES.into_iter().enumerate() {
        fields.push(SheetColumn::new(name, move |row| in_tenths(places(&images[row].faces[0])[index])));
    }
    if images.iter().any(|image| image.share_of_yes.is_some()) {
        fields.push(SheetColumn::new("share_of_yes", |row| Value::number(images[row].share_of_yes)));
    }
    if images.iter().any(|image| image.mean_rating.is_some()) {
        fields.push(SheetColumn::new("mean_rating", |row| Value::number(images[row].mean_rating)));
    }
    if images.iter().all(|image| image.of_item.is_some()) {
        add_columns_of_items(&mut fields, images);
    }
    Sheet { fields, rows: images.len() }
}

/// Whether a file is such a table.
pub fn is_at(path: &Path) -> bool {
    const START: &[u8] = b"file,faceness,";
    let mut start = [0; START.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == START
}

fn places(face: &ScoredFace) -> Vec<f32> {
    [&face.corners[..], face.eyes.as_flattened(), &face.mouth].concat()
}

fn in_tenths(pixels: f32) -> Value<'static> {
    Value::Number((f64::from(pixels) * 10.0).round() / 10.0)
}

fn add_columns_of_items<'a>(fields: &mut Vec<SheetColumn<'a>>, images: &'a [ScoredPicture]) {
    let of_item = move |row: usize| -> &'a OfItem { images[row].of_item.as_ref().expect("they are a form's") };
    let flag = |is_set: bool| Value::Text(if is_set { "true" } else { "false" });
    fields.push(SheetColumn::new("item", move |row| Value::text(&of_item(row).item)));
    fields.push(SheetColumn::new("truth", move |row| Value::Text(of_item(row).truth.name())));
    fields.push(SheetColumn::new("role", move |row| Value::text(&of_item(row).role)));
    fields.push(SheetColumn::new("practice", move |row| flag(of_item(row).practice)));
    fields.push(SheetColumn::new("accidental", move |row| flag(of_item(row).accidental)));

    let conditions: IndexSet<&String> = (0..images.len()).flat_map(|row| of_item(row).conditions.keys()).collect();
    for name in conditions {
        let is_taken = fields.iter().any(|field| field.name == *name);
        let heading = if is_taken { format!("condition_{name}") } else { name.clone() };
        let cell = move |row| of_item(row).conditions.get(name).map_or(Value::Missing, |value| Value::text(value));
        fields.push(SheetColumn::new(&heading, cell));
    }
}
