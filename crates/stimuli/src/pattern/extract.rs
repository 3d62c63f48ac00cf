//! Finds each participant's patterns from their marks.

use super::cut::{Pattern, Source};
use crate::Error;
use crate::form::Form;
use crate::picture::Picture;
use indexmap::IndexMap;
use pareido_core::geometry::Mark;
use pareido_core::manifest::Item;
use pareido_core::scoring::{Response, is_false_face};
use pareido_core::table::TrialTable;
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;

/// The shades that are neither black nor white.
const GREYS: Range<u8> = 64..192;

/// A participant, with every piece of noise that they marked as a face.
#[derive(Clone, Debug)]
pub struct ParticipantPatterns {
    pub participant: String,
    pub group: String,
    pub simulated: bool,
    /// How many faces they reported where there was none.
    pub false_faces: usize,
    pub patterns: Vec<Pattern>,
}

impl ParticipantPatterns {
    /// Someone who saw false faces but marked none in noise has nothing to be emulated from. To give them the healthy
    /// detector would be to say that they saw none.
    pub fn can_be_emulated(&self) -> bool {
        self.false_faces == 0 || !self.patterns.is_empty()
    }
}

/// Everyone in the table, in order, with the patterns of all their sessions.
///
/// A mark on a planted face is no pattern, and nor is one on a photograph or a generated scene.
pub fn extract(table: &TrialTable, forms: &[Form]) -> Result<Vec<ParticipantPatterns>, Error> {
    let mut participants = participants_without_patterns(table);

    let marked_items = marked_items(table, forms)?;
    let by_item: Vec<Vec<CutPattern>> = marked_items.par_iter().map(MarkedItem::cut).collect::<Result<_, _>>()?;
    let mut cuts: Vec<CutPattern> = by_item.into_iter().flatten().collect();

    // In each participant's own order, so that their patterns do not depend on who else is in the study.
    cuts.sort_by_key(|cut| cut.row);
    for CutPattern { row, pattern } in cuts {
        participants[participant_index(table, row)].patterns.push(pattern);
    }
    Ok(participants)
}

/// Where a row's participant comes among the table's.
fn participant_index(table: &TrialTable, row: usize) -> usize {
    table.participant.codes()[row] as usize
}

/// Each has the first group that any of their rows gives.
fn participants_without_patterns(table: &TrialTable) -> Vec<ParticipantPatterns> {
    let mut participants = Vec::new();
    for id in table.participant.levels() {
        participants.push(ParticipantPatterns {
            participant: id.into(),
            group: String::new(),
            simulated: table.simulated,
            false_faces: 0,
            patterns: Vec::new(),
        });
    }
    for row in 0..table.len() {
        let participant = &mut participants[participant_index(table, row)];
        if participant.group.is_empty() {
            participant.group = table.group.get(row).into();
        }
        participant.false_faces += usize::from(table.false_faces_in(row));
    }
    participants
}

/// An item with everyone's false faces on it, so that its picture is read only once.
struct MarkedItem<'a> {
    form: &'a Form,
    item: &'a Item,
    /// Each with its row of the table.
    marks: Vec<(usize, &'a Mark)>,
}

/// A pattern, and the row of the table whose mark it lay under.
struct CutPattern {
    row: usize,
    pattern: Pattern,
}

/// The items on which anyone marked a false face, in the order in which they were first marked.
fn marked_items<'a>(table: &'a TrialTable, forms: &'a [Form]) -> Result<Vec<MarkedItem<'a>>, Error> {
    let mut items_by_id: HashMap<&str, (&Form, &Item)> = HashMap::new();
    for form in forms {
        for item in &form.manifest.items {
            items_by_id.insert(&item.id, (form, item));
        }
    }

    let mut marked: IndexMap<&str, MarkedItem> = IndexMap::new();
    for &(row, ref mark) in &table.marks {
        if table.response[row] != Response::Yes {
            continue;
        }
        let id = table.item.get(row);
        let &(form, item) = items_by_id.get(id).ok_or_else(|| missing_form(table, row))?;
        if is_false_face(mark, item.faces()) {
            let entry = marked.entry(id).or_insert_with(|| MarkedItem { form, item, marks: Vec::new() });
            entry.marks.push((row, mark));
        }
    }
    Ok(marked.into_values().collect())
}

fn missing_form(table: &TrialTable, row: usize) -> Error {
    Error::Setting(format!(
        "{} marked item {} of form {}, which is not in the study's forms folder; copy the form there",
        table.participant.get(row),
        table.item.get(row),
        table.form.get(row)
    ))
}

impl MarkedItem<'_> {
    /// A pattern for each mark, or none if the picture is not noise.
    fn cut(&self) -> Result<Vec<CutPattern>, Error> {
        let picture = self.form.picture(self.item)?;
        if !is_noise(&picture) {
            return Ok(Vec::new());
        }
        let source = Source::new(&picture);
        Ok(self.marks.iter().map(|&(row, mark)| CutPattern { row, pattern: source.cut(mark) }).collect())
    }
}

/// Whether under a quarter of the pixels are grey. So many allows for the edges in a scan.
fn is_noise(picture: &Picture) -> bool {
    let shades = picture.to_luma8();
    let grey_pixels = shades.iter().filter(|shade| GREYS.contains(shade)).count();
    4 * grey_pixels < shades.len()
}
