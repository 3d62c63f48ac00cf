//! Makes a table of the columns that were read: cleans each distinct text once, and checks them as a whole.

use super::draft::FileRows;
use super::error::{Problem, shown};
use super::reading::Reading;
use super::{ids, sessions, spelling};
use crate::note_column;
use pareido_core::names::{self, Likeness};
use pareido_core::table::{Columns, TrialTable};
use std::collections::HashSet;

pub fn into_table(
    mut columns: Columns,
    files: &[FileRows],
    reading: &Reading,
    notes: &mut Vec<String>,
) -> Result<TrialTable, Problem> {
    if columns.is_empty() {
        return Err(if reading.filters.is_empty() { Problem::Empty } else { Problem::NoMatch });
    }
    clean_standard_columns(&mut columns);
    sessions::set_foreign_columns_apart(&mut columns);
    let exported = ids::exported_ids(&columns);
    clean_ids_and_conditions(&mut columns, &exported);
    columns.unify_groups();
    sessions::settle_dates(&mut columns, reading.date_order, notes);

    // These come before the table's own rules. One id in two groups is most often two people, and these say why.
    check_people(&columns, reading, &exported)?;
    let in_several_files = ids::check_files(&columns, files)?;
    if in_several_files > 0 {
        notes.push(format!("Ids that are in several files, and are taken as one person each: {in_several_files}."));
    }

    let table = sessions::put_in_order(TrialTable::from_columns(columns)?)?;
    note_look_alikes(&table, &exported, notes);
    Ok(table)
}

/// A participant or an item may be called `NA`. In the other columns that is a missing value.
fn clean_standard_columns(columns: &mut Columns) {
    columns.participant.rename(|id| spelling::unguarded(id).into());
    columns.item.rename(spelling::as_typed);
    columns.group.rename(spelling::as_label);
    columns.form.rename(spelling::as_label);
    columns.session.rename(spelling::as_label);
    columns.replicate.rename(spelling::as_label);
    columns.pattern_of.rename(spelling::as_label);
}

/// The ids and notes in an export of ours are read back to the letter.
fn clean_ids_and_conditions(columns: &mut Columns, exported: &HashSet<String>) {
    let has_exports = !exported.is_empty();
    if !has_exports {
        columns.pattern_of.rename(names::tidy);
    }
    columns.participant.rename(|id| if exported.contains(id) { id.into() } else { names::tidy(id) });
    for (name, labels) in &mut columns.conditions {
        if has_exports && note_column::is_note(name) {
            labels.rename(|text| spelling::unguarded(text).into());
        } else {
            labels.rename(spelling::as_condition);
        }
    }
}

fn check_people(columns: &Columns, reading: &Reading, exported: &HashSet<String>) -> Result<(), Problem> {
    // Cleaning leaves nothing of an invisible id, and the checks below could not name it.
    if columns.participant.code_of("").is_some() {
        return Err(Problem::InvisibleId);
    }
    if !reading.distinct_ids
        && let Some([first, second]) = ids::first_pair(&columns.participant, Likeness::Twin, exported)
    {
        return Err(Problem::Twins { first: shown(first), second: shown(second) });
    }
    ids::check_sites(columns)?;
    ids::check_visit_ids(columns)
}

fn note_look_alikes(table: &TrialTable, exported: &HashSet<String>, notes: &mut Vec<String>) {
    let look_alikes = [
        ("participants", ids::first_pair(&table.participant, Likeness::Alike, exported)),
        ("groups", ids::first_pair(&table.group, Likeness::Alike, &HashSet::new())),
        ("items", ids::first_pair(&table.item, Likeness::Alike, &HashSet::new())),
    ];
    for (kind, pair) in look_alikes {
        if let Some(pair) = pair {
            let [first, second] = pair.map(shown);
            notes.push(format!("`{first}` and `{second}` are taken as two {kind}; if they are one, spell them alike."));
        }
    }
}
