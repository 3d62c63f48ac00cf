//! Adds a table to a study, after filling in what the study's forms can say about it.

use crate::{Result, Study};
use pareido_core::geometry::Mark;
use pareido_core::manifest::Item;
use pareido_core::scoring::Score;
use pareido_core::table::{Labels, TrialTable};
use pareido_core::visit::{Visit, column};
use pareido_stimuli::form::Form;
use pareido_study::store::Imported;
use std::collections::HashMap;

impl Study {
    /// Adds a table's participants and visits, marks included, all or nothing. Visits that the study already holds are
    /// passed over. The rows need no form or item in the study. With `distinct_ids`, an id that only looks like one in
    /// the study is a new person.
    pub fn import(&self, table: &mut TrialTable, distinct_ids: bool) -> Result<Imported> {
        let forms = self.readable_forms()?;
        score_marks(table, &forms)?;
        state_statuses(table, &forms);
        Ok(self.store.write(|db| db.import(table, distinct_ids))?)
    }
}

/// Scores the marks on the study's own pictures, where the table gives no score.
fn score_marks(table: &mut TrialTable, forms: &[Form]) -> Result<()> {
    let mut items = HashMap::<&str, (&Form, &Item)>::new();
    for form in forms {
        items.extend(form.manifest.items.iter().map(|item| (item.id.as_str(), (form, item))));
    }
    let mut features = HashMap::new();
    for of_row in table.marks.chunk_by(|a, b| a.0 == b.0) {
        let row = of_row[0].0;
        let Some(&(form, item)) = items.get(table.item.get(row)) else { continue };
        if table.false_faces[row].is_some() || table.truth[row] != Some(item.truth) {
            continue;
        }
        let marks: Vec<Mark> = of_row.iter().map(|(_, mark)| *mark).collect();
        if marks.iter().any(|mark| matches!(mark, Mark::Ellipse(_))) && !features.contains_key(&item.id) {
            features.insert(&item.id, form.mask_points(item)?);
        }
        let score =
            Score::of_marks(item, features.get(&item.id).map_or(&[], Vec::as_slice), table.response[row], &marks);
        table.count[row] = table.count[row].or(score.count);
        table.located[row] = table.located[row].or(score.located);
        // Where the table's own judgement differs, its false faces follow from that.
        if (table.count[row], table.located[row]) == (score.count, score.located) {
            table.false_faces[row] = score.false_faces;
        }
    }
    Ok(())
}

/// A visit on one of the study's forms is judged by that form's length, if the table gives it no status.
fn state_statuses(table: &mut TrialTable, forms: &[Form]) {
    let items_of = |form: &'_ Form| form.manifest.scored_items().map(|item| item.id.clone()).collect();
    let forms: HashMap<String, std::collections::HashSet<String>> =
        forms.iter().map(|form| (form.name(), items_of(form))).collect();
    let mut statuses = vec![""; table.len()];
    for visit in Visit::all(table).iter().filter(|visit| !visit.status_is_stated) {
        let Some(items) = forms.get(visit.form) else { continue };
        if visit.rows.iter().all(|&row| items.contains(table.item.get(row as usize))) {
            let status = visit.extent.status_in_table(Some(items.len()));
            for &row in &visit.rows {
                statuses[row as usize] = status.name();
            }
        }
    }
    let mut judged = Labels::default();
    for status in statuses {
        judged.push(status);
    }
    let stated = table.conditions.get(column::STATUS).map(|stated| stated.or(&judged));
    table.conditions.insert(column::STATUS.into(), stated.unwrap_or(judged));
}
