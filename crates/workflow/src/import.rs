//! Adds a table to a study, after filling in what the study's forms can say about it.

use crate::{Result, Study};
use pareido_core::geometry::{Mark, Point};
use pareido_core::manifest::Item;
use pareido_core::scoring::Score;
use pareido_core::table::TrialTable;
use pareido_stimuli::form::Form;
use pareido_study::store::Imported;
use pareido_study::tables::TableWithVisits;
use std::collections::{HashMap, HashSet};

impl Study {
    /// Adds a table's participants and visits, marks included, all or nothing. Visits that the study already holds are
    /// passed over. The rows need no form or item in the study. With `distinct_ids`, an id that only looks like one in
    /// the study is a new person.
    pub fn import(&self, mut table: TrialTable, distinct_ids: bool) -> Result<Imported> {
        let forms = self.readable_forms()?;
        score_marks(&mut table, &forms)?;
        let mut answers = TableWithVisits::new(table);
        answers.judge_by_forms(&scored_items_by_form(&forms));
        Ok(self.store.write(|db| db.import(&answers, distinct_ids))?)
    }
}

fn scored_items_by_form(forms: &[Form]) -> HashMap<String, HashSet<&str>> {
    let mut items_by_form = HashMap::new();
    for form in forms {
        items_by_form.insert(form.name(), form.manifest.scored_items().map(|item| item.id.as_str()).collect());
    }
    items_by_form
}

/// Scores the marks on the study's own pictures, where the table gives no score.
fn score_marks(table: &mut TrialTable, forms: &[Form]) -> Result<()> {
    let mut items_by_id = HashMap::<&str, (&Form, &Item)>::new();
    for form in forms {
        for item in &form.manifest.items {
            items_by_id.insert(&item.id, (form, item));
        }
    }
    let mut marked_rows: Vec<usize> = table.marks.iter().map(|&(row, _)| row).collect();
    marked_rows.dedup();

    let mut features_by_item = HashMap::<&str, Vec<Point>>::new();
    for row in marked_rows {
        let trial = table.get(row);
        let Some(&(form, item)) = items_by_id.get(trial.item) else { continue };
        if trial.false_faces.is_some() || trial.truth != Some(item.truth) {
            continue;
        }
        let marks: Vec<Mark> = table.marks_of(row).copied().collect();
        // Only an ellipse is scored against the mask, which is slow to read.
        let has_ellipse = marks.iter().any(|mark| matches!(mark, Mark::Ellipse(_)));
        if has_ellipse && !features_by_item.contains_key(trial.item) {
            features_by_item.insert(&item.id, form.mask_points(item)?);
        }
        let features = features_by_item.get(trial.item).map(Vec::as_slice).unwrap_or_default();
        let score = fill_gaps(trial.score(), Score::of_marks(item, features, trial.response, &marks));
        table.set_score(row, score);
    }
    Ok(())
}

/// Where the table's own judgement differs from that of the marks, its false faces are left to follow from its own.
fn fill_gaps(stated: Score, of_marks: Score) -> Score {
    let count = stated.count.or(of_marks.count);
    let located = stated.located.or(of_marks.located);
    let agrees = count == of_marks.count && located == of_marks.located;
    Score { count, located, false_faces: if agrees { of_marks.false_faces } else { None } }
}
