//! The sheets of a trial table: one of its trials, and one of its marks. Together they read back as the same table.

use super::column_names::{STANDARD, mark};
use super::sheet::{Sheet, SheetColumn, Value};
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_files::Existing;
use std::collections::HashMap;
use std::path::Path;

/// Writes a table's trials, whole or not at all. Its `simulated` and `emulated` flags become columns.
pub fn write_csv(table: &TrialTable, path: &Path, existing: Existing) -> Result<(), pareido_files::Error> {
    Sheet::trials(table).write_csv(path, existing)
}

impl<'a> Sheet<'a> {
    /// The table's columns, less those that no row fills. `simulated` is always there.
    pub fn trials(table: &'a TrialTable) -> Sheet<'a> {
        let mut fields = vec![
            text_field("participant", &table.participant),
            text_field("group", &table.group),
            text_field("form", &table.form),
            text_field("session", &table.session),
            text_field("replicate", &table.replicate),
            SheetColumn::new("trial", |row| Value::number(table.trial[row])),
            text_field("item", &table.item),
            text_field("pattern_of", &table.pattern_of),
            SheetColumn::new("truth", |row| Value::text(table.truth[row].map_or("", |truth| truth.name()))),
            SheetColumn::new("response", |row| Value::Text(table.response[row].name())),
            SheetColumn::new("count", |row| Value::number(table.count[row])),
            SheetColumn::new("located", |row| Value::number(table.located[row])),
            SheetColumn::new("false_faces", |row| Value::number(table.false_faces[row])),
            SheetColumn::new("rating", |row| Value::number(table.rating[row])),
            SheetColumn::new("rt_ms", |row| Value::number(table.rt_ms[row])),
        ];
        for (name, labels) in &table.conditions {
            let is_taken = STANDARD.contains(&column_key(name).as_str());
            let name = if is_taken { format!("{name}_condition") } else { name.clone() };
            fields.push(text_field(&name, labels));
        }
        fields.push(SheetColumn::new("simulated", |_| Value::number(Some(table.simulated))));
        fields.push(SheetColumn::new("emulated", |_| Value::number(table.emulated.then_some(1))));

        if !table.is_empty() {
            fields.retain(|field| (0..table.len()).any(|row| (field.cell)(row) != Value::Missing));
        }
        Sheet { fields, rows: table.len() }
    }

    /// One row per mark, with the columns that name its trial. A point has no radii.
    pub fn marks(table: &'a TrialTable) -> Sheet<'a> {
        let row_of = |index: usize| table.marks[index].0;
        let mark_at = |index: usize| table.marks[index].1;

        let mut fields = Vec::new();
        for SheetColumn { name, cell } in Sheet::trials(table).fields {
            if mark::KEYS.contains(&name.as_str()) || name == "simulated" || name == "emulated" {
                fields.push(SheetColumn::new(&name, move |index| cell(row_of(index))));
            }
        }
        fields.extend([
            SheetColumn::new(mark::X, move |index| Value::Number(place_of(mark_at(index)).x)),
            SheetColumn::new(mark::Y, move |index| Value::Number(place_of(mark_at(index)).y)),
            SheetColumn::new(mark::RX, move |index| if_ellipse(mark_at(index), |ellipse| ellipse.rx)),
            SheetColumn::new(mark::RY, move |index| if_ellipse(mark_at(index), |ellipse| ellipse.ry)),
            SheetColumn::new(mark::THETA, move |index| if_ellipse(mark_at(index), |ellipse| ellipse.theta)),
        ]);
        if let Some(showings) = showings(table) {
            fields.push(SheetColumn::new(mark::SHOWING, move |index| Value::number(Some(showings[row_of(index)]))));
        }
        Sheet { fields, rows: table.marks.len() }
    }
}

fn text_field<'a>(name: &str, labels: &'a Labels) -> SheetColumn<'a> {
    SheetColumn::new(name, |row| Value::text(labels.get(row)))
}

/// Adding 0 turns a point's −0 into 0.
fn place_of(mark: Mark) -> Point {
    match mark {
        Mark::Point(point) => Point { x: point.x + 0.0, y: point.y + 0.0 },
        Mark::Ellipse(ellipse) => ellipse.centre(),
    }
}

fn if_ellipse(mark: Mark, number_of: fn(Ellipse) -> f64) -> Value<'static> {
    match mark {
        Mark::Point(_) => Value::Missing,
        Mark::Ellipse(ellipse) => Value::Number(number_of(ellipse)),
    }
}

/// For each row, how many rows up to it have the same [`mark::KEYS`]. It is `None` if no two rows do.
fn showings(table: &TrialTable) -> Option<Vec<u32>> {
    let text_keys = [&table.participant, &table.form, &table.session, &table.replicate, &table.item];
    let mut count_by_key = HashMap::new();
    let mut showings = Vec::new();
    for row in 0..table.len() {
        let key = (text_keys.map(|labels| labels.codes()[row]), table.trial[row]);
        let count = count_by_key.entry(key).or_insert(0);
        *count += 1;
        showings.push(*count);
    }
    (count_by_key.len() < table.len()).then_some(showings)
}
