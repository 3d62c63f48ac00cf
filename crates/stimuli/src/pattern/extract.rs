//! Finds each participant's patterns from their marks.

use super::{Pattern, Source};
use crate::Error;
use crate::form::Form;
use crate::picture;
use indexmap::IndexMap;
use pareido_core::geometry::Mark;
use pareido_core::manifest::Item;
use pareido_core::scoring::{Response, is_false_face};
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use std::collections::HashMap;

/// A participant, with every piece of noise that they marked as a face.
#[derive(Clone, Debug)]
pub struct Marker {
    pub participant: String,
    pub group: String,
    pub simulated: bool,
    /// How many faces they reported where there was none.
    pub false_faces: usize,
    pub patterns: Vec<Pattern>,
}

impl Marker {
    /// Someone who saw false faces but marked none in noise has nothing to be emulated from. To give them the healthy
    /// detector would be to say that they saw none.
    pub fn can_be_emulated(&self) -> bool {
        self.false_faces == 0 || !self.patterns.is_empty()
    }
}

/// Everyone in the table, in order, with the patterns of all their sessions.
///
/// A mark on a planted face is no pattern, and nor is one on a photograph or a generated scene.
pub fn extract(table: &TrialTable, forms: &[Form]) -> Result<Vec<Marker>, Error> {
    let new_person = |id: &str| Marker {
        participant: id.into(),
        group: String::new(),
        simulated: table.simulated,
        false_faces: 0,
        patterns: Vec::new(),
    };
    let mut people: Vec<Marker> = table.participant.levels().map(new_person).collect();
    let person = |row: usize| table.participant.codes()[row] as usize;
    for row in 0..table.len() {
        let marker = &mut people[person(row)];
        if marker.group.is_empty() {
            marker.group = table.group.get(row).into();
        }
        marker.false_faces += usize::from(table.false_faces_in(row));
    }

    let items: HashMap<&str, (&Form, &Item)> =
        forms.iter().flat_map(|form| form.manifest.items.iter().map(move |item| (&*item.id, (form, item)))).collect();
    let mut by_item: IndexMap<&str, Vec<(usize, &Mark)>> = IndexMap::new();
    for (row, mark) in table.marks.iter().filter(|(row, _)| table.response[*row] == Response::Yes) {
        let id = table.item.get(*row);
        let Some((_, item)) = items.get(id) else {
            return Err(Error::Setting(format!(
                "{} marked item {id} of form {}, which is not in the study's forms folder; copy the form there",
                table.participant.get(*row),
                table.form.get(*row)
            )));
        };
        if is_false_face(mark, item.faces()) {
            by_item.entry(id).or_default().push((*row, mark));
        }
    }

    let cut = |(id, marks): &(&str, Vec<(usize, &Mark)>)| {
        let (form, item) = items[id];
        let picture = form.picture(item)?;
        let source = is_noise(&picture).then(|| Source::new(&picture));
        Ok(source.map(|source| marks.iter().map(|&(row, mark)| (row, source.cut(mark))).collect::<Vec<_>>()))
    };
    let cuts: Vec<_> = Vec::from_iter(by_item).par_iter().map(cut).collect::<Result<_, Error>>()?;
    let mut cuts: Vec<_> = cuts.into_iter().flatten().flatten().collect();
    // In the person's own order, so that their patterns do not depend on who else is in the study.
    cuts.sort_by_key(|(row, _)| *row);
    cuts.into_iter().for_each(|(row, pattern)| people[person(row)].patterns.push(pattern));
    Ok(people)
}

/// Mostly black and white, which allows for the grey edges of a scan.
fn is_noise(picture: &picture::Picture) -> bool {
    let grey = picture.to_luma8();
    4 * grey.iter().filter(|shade| (64..192).contains(*shade)).count() < grey.len()
}
