//! Cleans each distinct text once, and checks what only a whole table can show.

use super::cells::is_missing;
use super::error::{Problem, shown};
use super::ids::{self, FileRows};
use super::rows::labels_of;
use super::{Loaded, Reading, visits, write};
use pareido_core::names::{self, Likeness};
use pareido_core::table::TrialTable;
use std::collections::HashSet;
use unicode_normalization::UnicodeNormalization;

pub fn tidy(loaded: &mut Loaded, reading: &Reading, files: &[FileRows]) -> Result<(), Problem> {
    let Loaded { table, notes, .. } = loaded;
    if table.is_empty() {
        return Err(if reading.filters.is_empty() { Problem::Empty } else { Problem::NoMatch });
    }
    let [participant, item, others @ ..] = labels_of(table);
    participant.rename(|id| write::unguarded(id).into());
    item.rename(as_typed);
    for labels in others {
        labels.rename(|text| or_missing(as_typed(text)));
    }
    visits::set_foreign_columns_apart(table);
    let exported = ids::exported_ids(table);
    // What an export of ours holds is read back to the letter.
    if exported.is_empty() {
        table.pattern_of.rename(names::tidy);
    }
    table.participant.rename(|id| if exported.contains(id) { id.into() } else { names::tidy(id) });
    for (name, labels) in &mut table.conditions {
        let is_note = !exported.is_empty() && crate::note_column::is_note(name);
        labels.rename(|text| if is_note { write::unguarded(text).into() } else { condition(text) });
    }
    table.unify_groups();
    visits::settle_dates(table, reading.date_order, notes);

    check_people(table, reading, &exported)?;
    let in_several_files = ids::check_files(table, files)?;
    if in_several_files > 0 {
        notes.push(format!("Ids that are in several files, and are taken as one person each: {in_several_files}."));
    }
    if let Some((participant, groups)) = ids::two_values(table, &table.group) {
        return Err(Problem::TwoGroups { participant: shown(participant), groups: groups.map(shown) });
    }
    visits::put_in_order(table)?;
    let look_alikes = [
        ("participants", ids::first_pair(&table.participant, Likeness::Alike, &exported)),
        ("groups", ids::first_pair(&table.group, Likeness::Alike, &HashSet::new())),
        ("items", ids::first_pair(&table.item, Likeness::Alike, &HashSet::new())),
    ];
    for (kind, pair) in look_alikes {
        if let Some([first, second]) = pair.map(|pair| pair.map(shown)) {
            notes.push(format!("`{first}` and `{second}` are taken as two {kind}; if they are one, spell them alike."));
        }
    }
    Ok(())
}

fn check_people(table: &TrialTable, reading: &Reading, exported: &HashSet<String>) -> Result<(), Problem> {
    if table.participant.levels().any(str::is_empty) {
        return Err(Problem::InvisibleId);
    }
    if !reading.distinct_ids
        && let Some(twins) = ids::first_pair(&table.participant, Likeness::Twin, exported)
    {
        return Err(Problem::Twins(twins.map(shown)));
    }
    ids::check_sites(table)?;
    ids::check_visit_ids(table)
}

pub fn condition(cell: &str) -> String {
    with_decimal_point(or_missing(as_typed(cell)))
}

/// macOS stores an accent apart from its letter, text from a web page has no-break spaces, and our own exports guard
/// text that looks like a formula.
fn as_typed(text: &str) -> String {
    let text = write::unguarded(text);
    if text.is_ascii() { text.into() } else { text.replace('\u{a0}', " ").nfc().collect() }
}

/// `None` is a likely level of a condition, so here it is not a missing value.
fn or_missing(text: String) -> String {
    if is_missing(&text) && text != "None" { String::new() } else { text }
}

fn with_decimal_point(text: String) -> String {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text.trim_start_matches('-').split_once(',');
    if parts.is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
        text.replace(',', ".")
    } else {
        text
    }
}
