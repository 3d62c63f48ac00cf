//! A visit that the study already has is not added again. It gains only the date, group and marks that it lacks.

use super::imported::Imported;
use crate::store::{Db, Participant, Result, Session, SessionSource, StoredAnswer};
use crate::tables::TableVisit;
use pareido_core::geometry::Mark;
use pareido_core::names;
use pareido_core::table::TrialTable;

/// `stored` has the same answers as `visit`.
pub fn pass_over(
    db: &Db,
    table: &TrialTable,
    visit: &TableVisit,
    stored: &Session,
    imported: &mut Imported,
) -> Result<()> {
    imported.sessions_known += 1;
    let dates_agree = fill_date(db, visit, stored)?;
    let groups_agree = fill_group(db, visit, stored)?;
    if !dates_agree || !groups_agree {
        imported.contradicted.insert(visit.participant.clone());
    }
    if stored.source == SessionSource::Table {
        imported.marks += fill_marks(db, table, visit, stored)?;
    }
    Ok(())
}

/// Returns `false` if the study has another date, which it keeps.
fn fill_date(db: &Db, visit: &TableVisit, stored: &Session) -> Result<bool> {
    if visit.date.is_none() {
        return Ok(true);
    }
    if stored.date.is_some() {
        return Ok(stored.date == visit.date);
    }
    db.update_session(&Session { date: visit.date, ..stored.clone() })?;
    Ok(true)
}

/// Returns `false` if the study has another group, which it keeps.
fn fill_group(db: &Db, visit: &TableVisit, stored: &Session) -> Result<bool> {
    if visit.group.is_empty() {
        return Ok(true);
    }
    let Some(person) = db.participant(stored.participant.unwrap_or_default())? else { return Ok(true) };
    if !person.group.is_empty() {
        return Ok(names::same_group(&visit.group, &person.group));
    }
    db.update_participant(&Participant { group: visit.group.clone(), ..person })?;
    Ok(true)
}

/// Answers are never changed, so one that gains marks is superseded. Returns how many marks were added.
fn fill_marks(db: &Db, table: &TrialTable, visit: &TableVisit, stored: &Session) -> Result<usize> {
    if visit.row_indices().all(|row| table.marks_of(row).next().is_none()) {
        return Ok(0);
    }
    let mut added = 0;
    for (answer, row) in db.answers_in_full(stored.key)?.into_iter().zip(visit.row_indices()) {
        let marks: Vec<Mark> = table.marks_of(row).copied().collect();
        if marks.is_empty() || !answer.marks.is_empty() {
            continue;
        }
        added += marks.len();
        db.supersede(stored.key, &answer)?;
        let marked = StoredAnswer { attempt: answer.attempt + 1, marks, score: table.get(row).score(), ..answer };
        db.add_answers(stored.key, &[marked])?;
    }
    Ok(added)
}
